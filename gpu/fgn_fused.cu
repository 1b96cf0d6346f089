/* Short paths in one kernel: a block draws a pair's spectrum, transforms it in shared memory and
 * sums its lags, so that nothing but the paths goes through device memory. */
#include "gpu/block_fft.cuh"
#include "gpu/fgn_parts.cuh"

namespace
{

constexpr int POINTS = SS_FFT_POINTS;

template <int THREADS>
__device__ void sum_lags(const ss_fgn_work &work, const ss_complex *z, int lag)
{
    constexpr int STEPS = POINTS / 2;
    __shared__ float by_warp[SS_LAG_GROUP][THREADS / SS_WARP];
    const int step = threadIdx.x * STEPS;
    float sums[SS_LAG_GROUP] = {};
    if (lag)
        __syncthreads(); /* the last group's sums have been read */
    if (step + lag < work.spec.length)
        ss_add_lags<STEPS>(
            work, blockIdx.x, step, lag,
            [=](int first, int i) { return z[ss_fft_padded(first + i / 8 * 8) + i % 8]; }, sums);
    const float sum = ss_fold_lags(sums);
    if (threadIdx.x % SS_WARP < SS_LAG_GROUP)
        by_warp[threadIdx.x % SS_WARP][threadIdx.x / SS_WARP] = sum;
    __syncthreads();
    if (threadIdx.x < SS_LAG_GROUP) {
        double total = 0;
        for (const float part : by_warp[threadIdx.x])
            total += part;
        work.sums[(lag + threadIdx.x) * gridDim.x + blockIdx.x] = total;
    }
}

template <int SIZE>
__global__ void SS_FFT_BOUNDS(SIZE)
    fused_kernel(const __grid_constant__ ss_fgn_work work, ss_complex *transforms)
{
    constexpr int THREADS = SIZE / POINTS;
    extern __shared__ ss_complex z[];
#pragma unroll
    for (int round = 0; round < POINTS / 4; round++)
        ss_draw_bins<float>(work, SIZE, blockIdx.x, round * THREADS + threadIdx.x % THREADS,
                            [](int, int k, ss_complex bin) { z[ss_fft_padded(k)] = bin; });
    __syncthreads();
    ss_complex points[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        points[i] = z[ss_fft_padded(threadIdx.x) + ss_fft_padded(i * THREADS)];
    ss_block_fft<SIZE>(points, z);
#pragma unroll
    for (int i = 0; i < POINTS / 2; i++) /* the paths' half, to where this thread alone has read */
        z[ss_fft_padded(threadIdx.x) + ss_fft_padded(i * THREADS)] = points[i];
    __syncthreads();
    for (int lag = 0; lag < work.spec.lags; lag += SS_LAG_GROUP)
        sum_lags<THREADS>(work, z, lag);
    for (int step = threadIdx.x; work.samples && step < work.spec.length; step += THREADS) {
        const ss_complex x = z[ss_fft_padded(step)];
        if (work.spec.cumulative)
            transforms[int64_t{blockIdx.x} * SIZE + step] = x;
        else
            ss_store_step<float>(work, blockIdx.x, step, x.re, x.im);
    }
}

using fused = void (*)(ss_fgn_work, ss_complex *);

fused kernel_for(int size)
{
    static const fused kernels[] = {fused_kernel<512>,  fused_kernel<1024>, fused_kernel<2048>,
                                    fused_kernel<4096>, fused_kernel<8192>, fused_kernel<16384>};
    for (size_t i = 0; i < SS_COUNT(kernels); i++)
        if (size == 512 << i)
            return kernels[i];
    return nullptr;
}

} // namespace

bool ss_fgn_can_fuse(const ss_device *device, const ss_fgn_spec &spec)
{
    constexpr size_t FOR_SUMS = sizeof(float) * SS_LAG_GROUP * SS_WARP;
    return !spec.wide && kernel_for(spec.size) &&
           ss_fft_shared_bytes(spec.size) + FOR_SUMS <= ss_gpu_of(device)->shared_bytes;
}

ss_status ss_fgn_fuse(ss_device *device, const ss_fgn_work &work, ss_complex *transforms,
                      ss_error *err)
{
    const int size = work.spec.size;
    const fused kernel = kernel_for(size);
    if (ss_allow_shared(kernel, ss_fft_shared_bytes(size), err))
        return err->status;
    kernel<<<ss_paths_pairs(work.paths), size / POINTS, ss_fft_shared_bytes(size),
             ss_stream(device)>>>(work, transforms);
    return ss_launched("make short paths", err);
}
