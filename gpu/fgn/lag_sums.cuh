/* The device functions that compute lag sums, one group of SS_FGN_LAG_GROUP lags at a time. */
#pragma once

#include "gpu/fgn/args.cuh"

/* Returns a pair's increments x at a step, as the lag sums must see them: they are zero past the
 * end of the paths, and in a path that was not asked for. */
template <typename Complex>
__device__ Complex ss_fgn_masked(const ss_fgn_args &args, int pair, int step, Complex x)
{
    const bool inside = step < args.spec.length;
    return {inside && ss_fgn_path_row(args.paths, pair, 0) >= 0 ? x.re : 0,
            inside && ss_fgn_path_row(args.paths, pair, 1) >= 0 ? x.im : 0};
}

/* Masks in place the thread's increments of steps first + i stride, which lie at address_of(i). The
 * loop runs backwards and stops early, because usually only the last few need it. */
template <typename AddressOf>
__device__ void ss_fgn_mask_increments(const ss_fgn_args &args, int pair, int first, int stride,
                                       int count, AddressOf address_of)
{
    const bool both =
        min(ss_fgn_path_row(args.paths, pair, 0), ss_fgn_path_row(args.paths, pair, 1)) >= 0;
#pragma unroll 1
    for (int i = count - 1; i >= 0 && first + i * stride >= (both ? args.spec.length : 0); i--)
        *address_of(i) = ss_fgn_masked(args, pair, first + i * stride, *address_of(i));
}

/* Adds to sums[k] the products x[j] x[j + lag + k] of both paths, for STEPS neighbouring steps j.
 * get(ahead, i) must return the masked increments that lie ahead + i steps after the first j. */
template <int STEPS, typename Real, typename Get>
__device__ void ss_fgn_add_lag_products(int lag, Get get, Real (&sums)[SS_FGN_LAG_GROUP])
{
    ss_fgn_complex<Real> later[STEPS + SS_FGN_LAG_GROUP - 1];
#pragma unroll
    for (int i = 0; i < STEPS + SS_FGN_LAG_GROUP - 1; i++)
        later[i] = get(lag, i);
#pragma unroll
    for (int i = 0; i < STEPS; i++) {
        const ss_fgn_complex<Real> x = lag ? get(0, i) : later[i];
#pragma unroll
        for (int k = 0; k < SS_FGN_LAG_GROUP; k++)
            sums[k] = fma(x.re, later[i + k].re, fma(x.im, later[i + k].im, sums[k]));
    }
}

/* Adds up the threads' sums for the group that starts at `lag`, and stores them as this CUDA
 * block's segment of args.segment_sums. */
template <int THREADS, typename Real>
__device__ void ss_fgn_store_lag_sums(const ss_fgn_args &args, int lag,
                                      Real (&sums)[SS_FGN_LAG_GROUP])
{
    __shared__ Real by_warp[SS_FGN_LAG_GROUP][THREADS / SS_WARP_SIZE];
    if (lag)
        __syncthreads(); /* Wait until the previous group's sums have been read. */
    const Real sum = ss_warp_sum_each(sums);
    if (threadIdx.x % SS_WARP_SIZE < SS_FGN_LAG_GROUP)
        by_warp[threadIdx.x % SS_WARP_SIZE][threadIdx.x / SS_WARP_SIZE] = sum;
    __syncthreads();
    if (threadIdx.x < SS_FGN_LAG_GROUP) {
        double total = 0;
        for (const Real part : by_warp[threadIdx.x])
            total += part;
        args.segment_sums[((lag + threadIdx.x) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] =
            total;
    }
}
