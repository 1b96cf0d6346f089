/* Fractional Gaussian noise on the GPU: draw the spectra, transform them by cuFFT, sum and store.
 * Where a transform fits in shared memory, fgn_fused.cu does all that in one kernel.
 */
#include "gpu/fft.cuh"
#include "gpu/fgn_parts.cuh"

#include <cstdlib>
#include <initializer_list>

struct ss_fgn_generator {
    ss_device *device;
    ss_fgn_spec embedded; /* what the amplitudes are for */
    ss_fft_cache ffts;
    ss_buffer amplitudes, transforms, sums;
};

namespace
{

constexpr int THREADS = 256;
constexpr int LAG_TILE = 2048; /* steps that a warp sums */

__device__ unsigned thread_number()
{
    return blockIdx.x * THREADS + threadIdx.x;
}

__global__ void row_kernel(ss_fgn_spec spec, ss_two<double> *row)
{
    const int i = thread_number();
    if (i < spec.size)
        row[i] = {ss_fgn_row(spec.hurst, spec.size, i), 0};
}

template <typename Real>
__global__ void amplitude_kernel(int size, const ss_two<double> *eigenvalues, Real *amplitudes)
{
    const int k = thread_number();
    if (k <= size / 2)
        amplitudes[k] = static_cast<Real>(ss_fgn_amplitude(eigenvalues[k].re, size));
}

/* Bins change threads in shared memory, so that neighbouring lanes store neighbouring ones. */
template <typename Real>
__global__ void draw_kernel(const __grid_constant__ ss_fgn_work work, ss_two<Real> *spectra)
{
    __shared__ ss_two<Real> bins[4 * THREADS];
    __shared__ unsigned places[4 * THREADS];
    const unsigned size = work.spec.size, pair = thread_number() / (size / 4);
    ss_draw_bins<Real>(work, size, pair, thread_number() % (size / 4),
                       [=](int slot, int k, ss_two<Real> z) {
                           const int at = slot / 2 * 2 * THREADS + 2 * threadIdx.x + slot % 2;
                           bins[at] = z;
                           places[at] = pair * size + k;
                       });
    __syncthreads();
#pragma unroll
    for (int at = threadIdx.x; at < 4 * THREADS; at += THREADS)
        if (places[at] < ss_paths_pairs(work.paths) * size)
            spectra[places[at]] = bins[at];
}

/* A warp for each tile of each pair. */
template <typename Real>
__global__ void lag_kernel(const __grid_constant__ ss_fgn_work work, const ss_two<Real> *transforms,
                           int tiles, int lag)
{
    constexpr int STEPS = 4;
    struct alignas(16) run {
        ss_two<Real> steps[2];
    };
    const int entry = thread_number() / SS_WARP, entries = tiles * ss_paths_pairs(work.paths),
              pair = entry / tiles;
    if (entry >= entries)
        return;
    const run *x = reinterpret_cast<const run *>(transforms + int64_t{pair} * work.spec.size);
    const int first = entry % tiles * LAG_TILE, end = min(first + LAG_TILE, work.spec.length - lag);
    Real sums[SS_LAG_GROUP] = {};
    const auto get = [=](unsigned even, int i) {
        const run both = x[even / 2 + i / 2];
        return both.steps[i % 2];
    };
#pragma unroll 2
    for (int step = first + threadIdx.x % SS_WARP * STEPS; step < end; step += SS_WARP * STEPS)
        ss_add_lags<STEPS>(work, pair, step, lag, get, sums);
    const Real sum = ss_fold_lags(sums);
    if (threadIdx.x % SS_WARP < SS_LAG_GROUP)
        work.sums[threadIdx.x % SS_WARP * entries + entry] = sum;
}

/* A block for each lag. */
__global__ void total_kernel(const double *sums, int entries, double *lag_sums)
{
    double total[1] = {};
#pragma unroll 8
    for (int i = threadIdx.x; i < entries; i += 4 * THREADS)
        total[0] += sums[blockIdx.x * entries + i];
    ss_block_sum<4 * THREADS>(total);
    if (threadIdx.x == 0)
        lag_sums[blockIdx.x] += total[0];
}

template <typename Real>
__global__ void store_kernel(const __grid_constant__ ss_fgn_work work,
                             const ss_two<Real> *transforms)
{
    const int pair = thread_number() / work.spec.length, step = thread_number() % work.spec.length;
    if (pair < ss_paths_pairs(work.paths)) {
        const ss_two<Real> x = transforms[int64_t{pair} * work.spec.size + step];
        ss_store_step<Real>(work, pair, step, x.re, x.im);
    }
}

/* The sum of the values of this lane and those before it. */
__device__ double running_sum(double value)
{
    for (int distance = 1; distance < SS_WARP; distance *= 2) {
        const double before = __shfl_up_sync(SS_ALL_LANES, value, distance);
        value += threadIdx.x % SS_WARP >= distance ? before : 0;
    }
    return value;
}

/* A block for each pair. Its warps take turns of 32 steps, and pass on their totals. */
template <typename Real>
__global__ void cumulate_kernel(const __grid_constant__ ss_fgn_work work,
                                const ss_two<Real> *transforms)
{
    constexpr int WARPS = THREADS / SS_WARP;
    __shared__ ss_two<double> totals[WARPS];
    const int warp = threadIdx.x / SS_WARP, length = work.spec.length;
    ss_two<double> carried = {};
    for (int step = threadIdx.x; step - static_cast<int>(threadIdx.x) < length; step += THREADS) {
        const ss_two<Real> x = step < length
                                   ? transforms[int64_t{blockIdx.x} * work.spec.size + step]
                                   : ss_two<Real>{};
        const ss_two<double> own = {running_sum(x.re), running_sum(x.im)};
        if (threadIdx.x % SS_WARP == SS_WARP - 1)
            totals[warp] = own;
        __syncthreads();
        for (int w = 0; w < WARPS; w++) {
            if (w == warp && step < length)
                ss_store_step<Real>(work, blockIdx.x, step, carried.re + own.re,
                                    carried.im + own.im);
            carried = {carried.re + totals[w].re, carried.im + totals[w].im};
        }
        __syncthreads();
    }
}

unsigned blocks_for(int64_t threads)
{
    return ss_ceil_div(threads, THREADS);
}

/* Eigenvalues are found in double precision whatever the paths' is, or small ones would be lost. */
template <typename Real>
ss_status embed(ss_fgn_generator *g, const ss_fgn_spec &spec, ss_error *err)
{
    const cudaStream_t stream = ss_stream(g->device);
    if (ss_buffer_reserve(g->device, &g->transforms, sizeof(ss_two<double>) * spec.size, err) ||
        ss_buffer_reserve(g->device, &g->amplitudes, sizeof(Real) * (spec.size / 2 + 1), err))
        return err->status;
    auto *row = static_cast<ss_two<double> *>(g->transforms.data);
    row_kernel<<<blocks_for(spec.size), THREADS, 0, stream>>>(spec, row);
    if (ss_gpu_fft(g->device, &g->ffts, CUFFT_Z2Z, row, spec.size, 1, CUFFT_FORWARD, err))
        return err->status;
    amplitude_kernel<<<blocks_for(spec.size / 2 + 1), THREADS, 0, stream>>>(
        spec.size, row, static_cast<Real *>(g->amplitudes.data));
    g->embedded = spec;
    return ss_launched("embed the covariance", err);
}

template <typename Real>
ss_status run_with_cufft(ss_fgn_generator *g, const ss_fgn_work &work, int tiles, double *lag_sums,
                         ss_error *err)
{
    const ss_fgn_spec &spec = work.spec;
    const cudaStream_t stream = ss_stream(g->device);
    const int pairs = ss_paths_pairs(work.paths);
    auto *transforms = static_cast<ss_two<Real> *>(g->transforms.data);
    draw_kernel<<<blocks_for(int64_t{pairs} * spec.size / 4), THREADS, 0, stream>>>(work,
                                                                                    transforms);
    if (ss_gpu_fft(g->device, &g->ffts, spec.wide ? CUFFT_Z2Z : CUFFT_C2C, transforms, spec.size,
                   pairs, CUFFT_INVERSE, err))
        return err->status;
    for (int lag = 0; lag < ss_min(spec.lags, spec.length); lag += SS_LAG_GROUP) {
        lag_kernel<<<blocks_for(int64_t{pairs} * tiles * SS_WARP), THREADS, 0, stream>>>(
            work, transforms, tiles, lag);
        total_kernel<<<SS_LAG_GROUP, 4 * THREADS, 0, stream>>>(work.sums, pairs * tiles,
                                                               lag_sums + lag);
    }
    if (work.samples && !spec.cumulative)
        store_kernel<<<blocks_for(int64_t{pairs} * spec.length), THREADS, 0, stream>>>(work,
                                                                                       transforms);
    return SS_OK;
}

void run_fused(ss_fgn_generator *g, const ss_fgn_work &work, const ss_fused_fgn &fused,
               double *lag_sums)
{
    const cudaStream_t stream = ss_stream(g->device);
    const int pairs = ss_paths_pairs(work.paths);
    fused.kernel<<<pairs, fused.threads, fused.shared_bytes, stream>>>(
        work, static_cast<ss_two<float> *>(g->transforms.data));
    total_kernel<<<work.spec.lags, 4 * THREADS, 0, stream>>>(work.sums, pairs, lag_sums);
}

template <typename Real>
ss_status make_paths(ss_fgn_generator *g, ss_fgn_work work, double *lag_sums, ss_error *err)
{
    const ss_fgn_spec &spec = work.spec;
    const ss_fused_fgn fused = ss_fused_fgn_for(spec);
    const bool cumulates = work.samples && spec.cumulative;
    const int pairs = ss_paths_pairs(work.paths), tiles = ss_ceil_div(spec.length, LAG_TILE);
    const size_t points = fused.kernel && !cumulates ? 0 : static_cast<size_t>(pairs) * spec.size;
    const size_t pair_sums = fused.kernel ? spec.lags : SS_LAG_GROUP * tiles;
    if ((!ss_fgn_same_spectrum(&spec, &g->embedded) && embed<Real>(g, spec, err)) ||
        ss_buffer_reserve(g->device, &g->transforms, sizeof(ss_two<Real>) * points, err) ||
        ss_buffer_reserve(g->device, &g->sums, sizeof(double) * pairs * pair_sums, err))
        return err->status;
    work.amplitudes = g->amplitudes.data;
    work.sums = static_cast<double *>(g->sums.data);
    if (fused.kernel)
        run_fused(g, work, fused, lag_sums);
    else if (run_with_cufft<Real>(g, work, tiles, lag_sums, err))
        return err->status;
    if (cumulates)
        cumulate_kernel<<<pairs, THREADS, 0, ss_stream(g->device)>>>(
            work, static_cast<ss_two<Real> *>(g->transforms.data));
    return ss_launched("make fractional noise", err);
}

ss_status generate(ss_fgn_generator *g, const ss_fgn_spec *spec, ss_paths paths, void *samples,
                   double *lag_sums, ss_error *err)
{
    const ss_fgn_work work = {*spec, paths, nullptr, samples, nullptr};
    return spec->wide ? make_paths<double>(g, work, lag_sums, err)
                      : make_paths<float>(g, work, lag_sums, err);
}

ss_fgn_generator *create(ss_device *device, ss_error *err)
{
    auto *g = static_cast<ss_fgn_generator *>(ss_zeroed(sizeof(ss_fgn_generator), err));
    if (g)
        g->device = device;
    return g;
}

void destroy(ss_fgn_generator *g)
{
    ss_fft_cache_release(g->device, &g->ffts);
    for (ss_buffer *buffer : {&g->amplitudes, &g->transforms, &g->sums})
        ss_buffer_release(g->device, buffer);
    free(g);
}

} // namespace

const ss_fgn_engine ss_gpu_fgn = {create, destroy, generate};
