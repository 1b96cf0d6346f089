/* Short paths in one kernel: a block draws a pair's spectrum, transforms it in shared memory and
 * sums its lags, so that nothing but the paths goes through device memory. */
#include "gpu/fgn_parts.cuh"

namespace
{

constexpr int POINTS = 16; /* that a thread holds, and the radix of all passes but the last */

using point = ss_two<float>;

__device__ point operator*(point a, point b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

__device__ point turn(float cycles)
{
    const ss_complex z = ss_half_turn(2 * cycles);
    return {z.re, z.im};
}

/* x exp(2 pi i k / 16), for a k below 8 that is constant once loops are unrolled. */
__device__ point rotate(point x, int k)
{
    constexpr float cosines[] = {1, 0.92387953251f, 0.70710678119f, 0.38268343237f, 0};
    if (k >= 4)
        x = {-x.im, x.re};
    return k % 4 ? x * point{cosines[k % 4], cosines[4 - k % 4]} : x;
}

/* The inverse DFT, in registers. */
template <int RADIX> __device__ void butterfly(point (&x)[RADIX])
{
    if constexpr (RADIX > 1) {
        point even[RADIX / 2], odd[RADIX / 2];
#pragma unroll
        for (int i = 0; i < RADIX / 2; i++) {
            even[i] = x[2 * i];
            odd[i] = x[2 * i + 1];
        }
        butterfly(even);
        butterfly(odd);
#pragma unroll
        for (int i = 0; i < RADIX / 2; i++) {
            const point t = rotate(odd[i], i * (POINTS / RADIX));
            x[i] = {even[i].re + t.re, even[i].im + t.im};
            x[i + RADIX / 2] = {even[i].re - t.re, even[i].im - t.im};
        }
    }
}

/* x[r] w^r */
template <int RADIX> __device__ void twiddle(point (&x)[RADIX], point w)
{
    point powers[RADIX];
#pragma unroll
    for (int r = 1; r < RADIX; r++) {
        powers[r] = r == 1 ? w : powers[r / 2] * powers[r - r / 2];
        x[r] = x[r] * powers[r];
    }
}

/* A gap after every 16 points keeps each pass's lanes on different banks. */
__host__ __device__ constexpr unsigned padded(unsigned index)
{
    return index + index / 16;
}

/* Stockham's passes, from transforms of DONE points up. The last keeps only the paths' half. */
template <int SIZE, int DONE> __device__ void transform(point *z)
{
    constexpr int RADIX = SIZE / DONE < POINTS ? SIZE / DONE : POINTS, COUNT = POINTS / RADIX;
    constexpr bool LAST = DONE * RADIX == SIZE;
    const point w = turn(static_cast<float>(threadIdx.x % DONE) / (DONE * RADIX));
    point x[COUNT][RADIX];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        x[i % COUNT][i / COUNT] = z[padded(threadIdx.x) + padded(i * (SIZE / POINTS))];
    if (!LAST) /* in the last pass a thread writes where it read */
        __syncthreads();
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        const unsigned j = threadIdx.x + i * (SIZE / POINTS), k = j % DONE;
        if (DONE > 1) /* only the last pass has several butterflies, each 1/16 of a turn further */
            twiddle(x[i], rotate(w, i));
        butterfly(x[i]);
#pragma unroll
        for (int r = 0; r < (LAST ? RADIX / 2 : RADIX); r++)
            z[padded((j - k) * RADIX + k) + padded(r * DONE)] = x[i][r];
    }
    if constexpr (!LAST)
        transform<SIZE, DONE * RADIX>(z);
}

template <int THREADS> __device__ void sum_lags(const ss_fgn_work &work, const point *z, int lag)
{
    constexpr int STEPS = POINTS / 2;
    __shared__ float by_warp[SS_LAG_GROUP][THREADS / SS_WARP];
    const int step = threadIdx.x * STEPS;
    float sums[SS_LAG_GROUP] = {};
    __syncthreads();
    if (step + lag < work.spec.length)
        ss_add_lags<STEPS>(
            work, blockIdx.x, step, lag,
            [=](int first, int i) { return z[padded(first + i / 8 * 8) + i % 8]; }, sums);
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
__global__ void __launch_bounds__(SIZE / POINTS,
                                  1024 * POINTS / SIZE > 16 ? 16 : 1024 * POINTS / SIZE)
    fused_kernel(const __grid_constant__ ss_fgn_work work, point *transforms)
{
    constexpr int THREADS = SIZE / POINTS;
    extern __shared__ point z[];
#pragma unroll
    for (int round = 0; round < POINTS / 4; round++)
        ss_draw_bins<float>(work, SIZE, blockIdx.x, round * THREADS + threadIdx.x % THREADS,
                            [](int, int k, point bin) { z[padded(k)] = bin; });
    transform<SIZE, 1>(z);
    for (int lag = 0; lag < work.spec.lags; lag += SS_LAG_GROUP)
        sum_lags<THREADS>(work, z, lag);
    for (int step = threadIdx.x; work.samples && step < work.spec.length; step += THREADS) {
        const point x = z[padded(step)];
        if (work.spec.cumulative)
            transforms[int64_t{blockIdx.x} * SIZE + step] = x;
        else
            ss_store_step<float>(work, blockIdx.x, step, x.re, x.im);
    }
}

} // namespace

ss_fused_fgn ss_fused_fgn_for(const ss_fgn_spec &spec)
{
    constexpr int LEAST = 512;
    static decltype(ss_fused_fgn::kernel)
        const kernels[] = {fused_kernel<LEAST>, fused_kernel<1024>, fused_kernel<2048>,
                           fused_kernel<4096>,  fused_kernel<8192>, fused_kernel<16384>};
    for (size_t i = 0; !spec.wide && i < SS_COUNT(kernels); i++) {
        const int bytes = padded(spec.size) * sizeof(point);
        if (spec.size != LEAST << i)
            continue;
        if (cudaFuncSetAttribute(kernels[i], cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) ==
            cudaSuccess)
            return {kernels[i], spec.size / POINTS, bytes};
        cudaGetLastError(); /* this model of GPU has too little shared memory */
    }
    return {};
}
