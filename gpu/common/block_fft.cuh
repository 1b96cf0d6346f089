/* An unnormalised inverse FFT that one CUDA block computes in three Stockham passes. Before and
 * after it, thread t of T holds FFT points t + i T in its registers. Between the passes, the
 * threads exchange their points through shared memory. */
#pragma once

#include "gpu/common/butterfly.cuh"
#include "gpu/common/runtime.cuh"
#include "math/complex.h"

/* Returns the number of FFT points that each thread holds. This is also the radix of every pass
 * except the last. */
__host__ __device__ constexpr int ss_block_fft_points(int size)
{
    return size > 4096 ? 32 : 16;
}

__host__ __device__ constexpr int ss_block_fft_threads(int size)
{
    return size / ss_block_fft_points(size);
}

/* The launch bounds for a kernel that calls ss_block_fft. They ask for as many blocks on a
 * multiprocessor as leave each thread at least four registers for each of its FFT points. */
#define SS_BLOCK_FFT_BOUNDS(size) SS_BLOCK_FFT_BOUNDS_IN(size, float)
/* In double precision each point takes twice as many. */
#define SS_BLOCK_FFT_BOUNDS_IN(size, Real)                                                         \
    __launch_bounds__(ss_block_fft_threads(size),                                                  \
                      ((size) < 1024 ? 16 : 16384 / (size)) * sizeof(float) / sizeof(Real))

/* Returns the place of an FFT point in shared memory. The padding avoids bank conflicts at every
 * stride up to a thread's number of points. padded(a + b) equals padded(a) + padded(b) if a is a
 * multiple of twice the number of threads, or if a and b have no bit in common. */
__host__ __device__ constexpr int ss_block_fft_padded(int size, int index)
{
    return index + (index >> 4) + (ss_block_fft_points(size) > 16 ? index >> 8 : 0);
}

constexpr size_t ss_block_fft_shared_bytes(int size, size_t point_bytes = sizeof(ss_complex))
{
    return ss_block_fft_padded(size, size) * point_bytes;
}

/* Returns the place in shared memory of this thread's FFT point i. */
template <int SIZE> __device__ int ss_block_fft_shared_index(int i)
{
    return ss_block_fft_padded(SIZE, threadIdx.x) +
           ss_block_fft_padded(SIZE, i * ss_block_fft_threads(SIZE));
}

/* Transforms `points` in place. Each level of the recursion is one pass, which joins RADIX finished
 * transforms of SUB_SIZE points. Other threads may still be reading `shared` when the function
 * starts. They may also be doing so when it returns, so a caller that then overwrites their points
 * needs a barrier. */
template <int SIZE, int SUB_SIZE = 1, typename Complex, int POINTS>
__device__ void ss_block_fft(Complex (&points)[POINTS], Complex *shared)
{
    constexpr int RADIX = SIZE / SUB_SIZE < POINTS ? SIZE / SUB_SIZE : POINTS,
                  BUTTERFLIES = POINTS / RADIX;
    const int k = threadIdx.x % SUB_SIZE;
    const ss_twiddle_powers<RADIX, Complex> twiddles(static_cast<float>(k), SUB_SIZE * RADIX);
#pragma unroll
    for (int i = 0; i < BUTTERFLIES; i++) { /* Only the last pass has more than one. */
        Complex x[RADIX];
#pragma unroll
        for (int r = 0; r < RADIX; r++)
            x[r] = points[i + r * BUTTERFLIES];
        ss_butterfly<(SUB_SIZE > 1)>(x, twiddles.powers, i * (SS_TWIDDLE_ROOTS / POINTS));
#pragma unroll
        for (int r = 0; r < RADIX; r++)
            points[i + r * BUTTERFLIES] = x[r];
    }
    if constexpr (SUB_SIZE * RADIX < SIZE) {
        Complex *to = shared + ss_block_fft_padded(SIZE, (threadIdx.x - k) * RADIX + k);
        __syncthreads();
#pragma unroll
        for (int r = 0; r < RADIX; r++)
            to[ss_block_fft_padded(SIZE, r * SUB_SIZE)] = points[r];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < POINTS; i++)
            points[i] = shared[ss_block_fft_shared_index<SIZE>(i)];
        ss_block_fft<SIZE, SUB_SIZE * RADIX>(points, shared);
    }
}
