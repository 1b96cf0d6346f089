/* The beam engine on the CPU. It shares blocks of directions among the OpenMP threads. */
#include "cpu/beam/engine.h"

#include "cpu/beam/kernels.h"
#include "cpu/common/kernel.h"

/* Waking the threads takes some microseconds, so fewer items than these are left to
 * the calling thread. */
enum {
    LEAST_SHARED_generate_directions = 512,
    LEAST_SHARED_import_directions = 4096,
    LEAST_SHARED_import_j2000 = 256,
    LEAST_SHARED_turn_j2000 = 256,
    LEAST_SHARED_place_image_pixels = 256,
    LEAST_SHARED_place_map_pixels = 256,
    LEAST_SHARED_blank_off_sphere = 4096,
    LEAST_SHARED_add_jones = 16384,
    LEAST_SHARED_average_tiles = 512,
    LEAST_SHARED_integrate_sky = 64,
    LEAST_SHARED_gather_peaks = 4096,
    LEAST_SHARED_parallactic_angles = 256,
    LEAST_SHARED_make_row_harmonics = 64,
    LEAST_SHARED_fill_table = 64,
    LEAST_SHARED_evaluate_directly = 8
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and a type */
#define KERNEL(name, type, item)                                                                   \
    SS_CPU_KERNEL(name##_shared, type, item)                                                       \
    static ss_status name(ss_device *device, const type *args, size_t items, ss_error *err)        \
    {                                                                                              \
        if (items >= LEAST_SHARED_##name)                                                          \
            return name##_shared(device, args, items, err);                                        \
        for (uint32_t i = 0; i < items; i++)                                                       \
            item(args, i);                                                                         \
        return SS_OK;                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

SS_BEAM_KERNELS(KERNEL)

static const ss_beam_kernels *kernels_for(const ss_device *device,
                                          const ss_beam_evaluate_args *eval)
{
    return &(*SS_SIMD_SELECT(device, ss_beam_kernels))[eval->patterns.f64];
}

static ss_status interpolate(ss_device *device, const ss_beam_evaluate_args *eval, ss_error *err)
{
    (void)err;
    const ss_beam_kernels *kernels = kernels_for(device, eval);
#pragma omp parallel for num_threads(ss_cpu_threads(device))
    for (int first = 0; first < eval->directions.count; first += SS_BEAM_CPU_BLOCK)
        kernels->interpolate(eval, first);
    return SS_OK;
}

static ss_status form_beams(ss_device *device, const ss_beam_evaluate_args *eval,
                            const ss_beam_form_args *form, ss_error *err)
{
    (void)err;
    const ss_beam_kernels *kernels = kernels_for(device, eval);
    if (eval->directions.count <= SS_BEAM_CPU_BLOCK) {
        kernels->form_beams(eval, form, 0);
        return SS_OK;
    }
#pragma omp parallel for num_threads(ss_cpu_threads(device))
    for (int first = 0; first < eval->directions.count; first += SS_BEAM_CPU_BLOCK)
        kernels->form_beams(eval, form, first);
    return SS_OK;
}

static bool never_fuses(ss_device *device, const ss_beam_patterns *patterns)
{
    (void)device, (void)patterns;
    return false;
}

const ss_beam_engine ss_cpu_beam = {SS_BEAM_KERNELS(SS_KERNEL_INITIALIZER) interpolate, form_beams,
                                    never_fuses, NULL, false};
