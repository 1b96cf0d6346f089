/* The channel engine on the CPU. OpenMP shares the work between threads, and kernels_simd.c holds
 * the vector code. */
#include "cpu/channel/engine.h"

#include "cpu/channel/kernels.h"
#include "cpu/common/fft.h"
#include "cpu/common/kernel.h"

#include <stdlib.h>

SS_CHANNEL_KERNELS(SS_CPU_KERNEL)

static ss_status apply(ss_device *device, const ss_channel_apply_args *args, ss_error *err)
{
    (void)err;
    const ss_channel_kernels *kernels = SS_SIMD_SELECT(device, ss_channel_kernels);
    const int tiles = (int)ss_ceil_div(args->span.count, SS_CHANNEL_CPU_TILE);
    uint64_t power = 0, clipped = 0;
#pragma omp parallel for schedule(guided) reduction(+ : power, clipped)                            \
    num_threads(ss_cpu_threads(device))
    for (int i = 0; i < args->span.realizations * tiles; i++) {
        const ss_channel_tile_sums sums =
            kernels->apply_tile(args, i / tiles, i % tiles * SS_CHANNEL_CPU_TILE);
        power += sums.power;
        clipped += sums.clipped;
    }
    if (!args->unquantized) {
        ss_fixed_sum_add(&args->sums->power, ss_fixed_sum_of_count(power));
        ss_fixed_sum_add(&args->sums->clipped, ss_fixed_sum_of_count(clipped));
    }
    return SS_OK;
}

/* A thread decides the QAM symbols of this many draws at a time. */
enum { TASK_DRAWS = 64 };

/* Decides up to TASK_DRAWS draws of a row, from draw `first` on, and adds their errors to the
 * sums. */
static void decide_draws(const ss_channel_receive_args *args, int row, int first,
                         ss_fixed_sum *squared_error)
{
    uint64_t bit_errors = 0;
    double squares = 0;
    for (int i = first, end = (int)ss_min(first + TASK_DRAWS, ss_channel_row_draws(&args->sent));
         i < end; i++) {
        const ss_channel_error_sums sums = ss_channel_decide_draw(args, row, i);
        bit_errors += sums.bit_errors;
        squares += sums.squared_error;
    }
    if (bit_errors)
        ss_atomic_add(&args->bit_errors[row / args->sent.antennas], bit_errors);
    ss_fixed_sum_add(squared_error, ss_fixed_sum_of(squares));
}

static ss_status decide(ss_device *device, const ss_channel_receive_args *args, ss_error *err)
{
    (void)err;
    const int row_tasks = (int)ss_ceil_div(ss_channel_row_draws(&args->sent), TASK_DRAWS);
#pragma omp parallel num_threads(ss_cpu_threads(device))
    {
        ss_fixed_sum own = {0};
#pragma omp for nowait
        for (int i = 0; i < ss_channel_span_rows(&args->sent) * row_tasks; i++)
            decide_draws(args, i / row_tasks, i % row_tasks * TASK_DRAWS, &own);
        ss_fixed_sum_add(args->squared_error, own);
    }
    return SS_OK;
}

struct ss_channel_fft_plans {
    ss_cpu_fft fft;
};

static ss_status fft(ss_device *device, ss_channel_fft_plans **plans, ss_complex *data,
                     size_t items, int size, bool inverse, ss_error *err)
{
    if (!*plans)
        *plans = ss_calloc(sizeof **plans, err);
    const ss_cpu_fft_spec spec = {.size = size, .inverse = inverse};
    if (!*plans || ss_cpu_fft_plan(&(*plans)->fft, spec, data, data, err))
        return err->status;
#pragma omp parallel for num_threads(ss_cpu_threads(device))
    for (size_t first = 0; first < items; first += size)
        ss_cpu_fft_run(&(*plans)->fft, data + first, data + first);
    return SS_OK;
}

static void release_plans(ss_device *device, ss_channel_fft_plans *plans)
{
    (void)device;
    ss_cpu_fft_release(&plans->fft);
    free(plans);
}

const ss_channel_engine ss_cpu_channel = {
    SS_CHANNEL_KERNELS(SS_KERNEL_INITIALIZER) apply, decide, fft, release_plans, NULL, NULL};
