/* Simulating and subtracting satellites on the GPU. */
#include "core/acquire/engine.h"
#include "gpu/runtime.cuh"

constexpr int THREADS = 256;

static __global__ void noise_kernel(uint64_t seed, int64_t first, int64_t count,
                                    ss_complex *samples)
{
    const int64_t i = int64_t{blockIdx.x} * THREADS + threadIdx.x;
    if (i < count)
        samples[i] = ss_sky_noise(seed, first + i);
}

static __global__ void add_kernel(const __grid_constant__ ss_emitter emitter, int64_t first,
                                  int64_t count, ss_complex *samples)
{
    const int64_t i = int64_t{blockIdx.x} * THREADS + threadIdx.x;
    if (i < count)
        samples[i] = ss_scale_add(ss_emitter_sample(&emitter, first + i), 1, samples[i]);
}

/* One block for each code period. */
static __global__ void subtract_kernel(const __grid_constant__ ss_track track, int64_t count,
                                       ss_complex *samples)
{
    const int64_t begin = ss_track_period_start(&track, blockIdx.x, count);
    const int64_t end = ss_track_period_start(&track, blockIdx.x + 1, count);
    if (begin == end)
        return;
    float sums[SS_FIT_SUMS] = {};
    for (int64_t i = begin + threadIdx.x; i < end; i += THREADS) {
        const ss_taps taps = ss_track_taps(&track, i);
        ss_fit_add(sums, &taps, samples[i]);
    }
    ss_block_sum<THREADS>(sums);
    ss_complex gains[SS_TAPS];
    ss_fit_solve(sums, end - begin, gains);
    for (int64_t i = begin + threadIdx.x; i < end; i += THREADS) {
        const ss_taps taps = ss_track_taps(&track, i);
        samples[i] = ss_fit_residual(gains, &taps, samples[i]);
    }
}

static ss_status noise(ss_device *device, uint64_t seed, int64_t first, int64_t count,
                       ss_complex *samples, ss_error *err)
{
    const unsigned blocks = ss_ceil_div(count, THREADS);
    noise_kernel<<<blocks, THREADS, 0, ss_stream(device)>>>(seed, first, count, samples);
    return ss_launched("draw noise", err);
}

static ss_status add(ss_device *device, const ss_emitter *emitter, int64_t first, int64_t count,
                     ss_complex *samples, ss_error *err)
{
    const unsigned blocks = ss_ceil_div(count, THREADS);
    add_kernel<<<blocks, THREADS, 0, ss_stream(device)>>>(*emitter, first, count, samples);
    return ss_launched("simulate a satellite", err);
}

static ss_status subtract(ss_device *device, const ss_track *track, int64_t count,
                          ss_complex *samples, ss_error *err)
{
    const unsigned blocks = ss_track_periods(track, count);
    subtract_kernel<<<blocks, THREADS, 0, ss_stream(device)>>>(*track, count, samples);
    return ss_launched("subtract a satellite", err);
}

const ss_sky_engine ss_gpu_sky = {noise, add, subtract};
