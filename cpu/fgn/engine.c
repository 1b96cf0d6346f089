/* Fractional Gaussian noise on the CPU. One thread draws, transforms and sums a whole pair of
 * paths. The pairs' lag sums are then added in order, so they do not depend on the number of
 * threads. */
#include "cpu/fgn/engine.h"

#include "cpu/common/device.h"
#include "cpu/common/fft.h"
#include "cpu/fgn/kernels.h"

#include <omp.h>
#include <stdlib.h>

/* A circulant's row of up to this size is too little work to share among threads. */
enum { MAX_SERIAL_SIZE = 4096 };

/* FFTW is faster out of place. That is worth a second array up to this size, which fits a cache. */
enum { MAX_OUT_OF_PLACE_SIZE = 1 << 18 };

struct ss_fgn_generator {
    ss_device *device;
    ss_fgn_spec embedded; /* The spec that `amplitudes` was computed for. */
    ss_buffer amplitudes;
    ss_cpu_fft row_fft, path_fft;
    ss_buffer workspace; /* One or two arrays of `size` complex values for each thread. */
    ss_buffer pair_sums; /* The lag sums of each pair, as [pair][lag]. */
};

static ss_fgn_generator *create(ss_device *device, ss_error *err)
{
    ss_fgn_generator *generator = ss_calloc(sizeof *generator, err);
    if (generator)
        generator->device = device;
    return generator;
}

static void destroy(ss_fgn_generator *generator)
{
    ss_cpu_fft_release(&generator->row_fft);
    ss_cpu_fft_release(&generator->path_fft);
    ss_buffer_release(generator->device, &generator->amplitudes);
    ss_buffer_release(generator->device, &generator->workspace);
    ss_buffer_release(generator->device, &generator->pair_sums);
    free(generator);
}

/* Computes the amplitudes. The circulant's eigenvalues are the FFT of its first row. They are found
 * in f64 whatever the paths' precision, because f32 would lose the small ones. */
static ss_status embed(ss_fgn_generator *generator, const ss_fgn_spec *spec, ss_error *err)
{
    const int size = spec->size, half = size / 2;
    if (ss_buffer_reserve(generator->device, &generator->workspace, 2 * sizeof(double) * size,
                          err) ||
        ss_buffer_reserve(generator->device, &generator->amplitudes,
                          (half + 1) * ss_fgn_real_bytes(spec), err) ||
        ss_cpu_fft_plan(&generator->row_fft, (ss_cpu_fft_spec){.size = size, .f64 = true},
                        generator->workspace.data, generator->workspace.data, err))
        return err->status;
    double(*row)[2] = generator->workspace.data;
#pragma omp parallel for num_threads(ss_cpu_threads(generator->device)) if (size > MAX_SERIAL_SIZE)
    for (int i = 0; i < size; i++) {
        row[i][0] = ss_fgn_circulant_row(spec->hurst, size, i);
        row[i][1] = 0;
    }
    ss_cpu_fft_run(&generator->row_fft, row, row);
    for (int k = 0; k <= half; k++)
        if (spec->f64)
            ((double *)generator->amplitudes.data)[k] = ss_fgn_amplitude(row[k][0], size);
        else
            ((float *)generator->amplitudes.data)[k] = (float)ss_fgn_amplitude(row[k][0], size);
    generator->embedded = *spec;
    return SS_OK;
}

static ss_status generate(ss_fgn_generator *generator, const ss_fgn_spec *spec, ss_fgn_paths paths,
                          void *samples, double *lag_sums, ss_error *err)
{
    if (!ss_fgn_same_embedding(spec, &generator->embedded) && embed(generator, spec, err))
        return err->status;
    const ss_fgn_kernels *kernels =
        &(*SS_SIMD_SELECT(generator->device, ss_fgn_kernels))[spec->f64];
    const int pairs = ss_fgn_pairs(paths),
              threads = (int)ss_min(pairs, ss_cpu_threads(generator->device));
    const size_t bytes = 2 * ss_fgn_real_bytes(spec) * spec->size,
                 output_offset = spec->size <= MAX_OUT_OF_PLACE_SIZE ? bytes : 0;
    const ss_cpu_fft_spec fft_spec = {.size = spec->size, .inverse = true, .f64 = spec->f64};
    if (ss_buffer_reserve(generator->device, &generator->workspace,
                          threads * (bytes + output_offset), err) ||
        ss_buffer_reserve(generator->device, &generator->pair_sums,
                          sizeof(double) * pairs * spec->lags, err) ||
        ss_cpu_fft_plan(&generator->path_fft, fft_spec, generator->workspace.data,
                        (char *)generator->workspace.data + output_offset, err))
        return err->status;
    double *pair_sums = generator->pair_sums.data;
#pragma omp parallel for schedule(guided) num_threads(threads)
    for (int pair = 0; pair < pairs; pair++) {
        char *spectrum =
            (char *)generator->workspace.data + omp_get_thread_num() * (bytes + output_offset);
        kernels->draw_spectrum(spec, generator->amplitudes.data, paths, pair, spectrum);
        ss_cpu_fft_run(&generator->path_fft, spectrum, spectrum + output_offset);
        kernels->store_and_sum(spec, paths, pair, spectrum + output_offset, samples,
                               pair_sums + (size_t)pair * spec->lags);
    }
    for (int pair = 0; pair < pairs; pair++)
        for (int lag = 0; lag < spec->lags; lag++)
            lag_sums[pair / ss_fgn_group_pairs(paths) * spec->lags + lag] += *pair_sums++;
    return SS_OK;
}

static bool takes_groups(const ss_fgn_generator *generator, const ss_fgn_spec *spec)
{
    (void)generator, (void)spec;
    return true;
}

/* A call costs a CPU nothing beside its chunk, and a longer one would delay a stop request. */
static int most_chunks(const ss_fgn_generator *generator, const ss_fgn_spec *spec)
{
    (void)generator, (void)spec;
    return 1;
}

const ss_fgn_engine ss_cpu_fgn = {.create = create,
                                  .destroy = destroy,
                                  .generate = generate,
                                  .takes_groups = takes_groups,
                                  .most_chunks = most_chunks};
