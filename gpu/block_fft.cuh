/* An inverse FFT within a block. Of SIZE points, thread t holds those at t + i SIZE / 16 in its
 * registers, before and after; between passes they change threads in shared memory. */
#pragma once

#include "core/complex.h"
#include "gpu/runtime.cuh"

constexpr int SS_FFT_POINTS =
    16; /* that a thread holds, and the radix of all passes but the last */

/* For kernels with 64 registers a thread. */
#define SS_FFT_BOUNDS(size)                                                                        \
    __launch_bounds__((size) / SS_FFT_POINTS, (size) < 1024 ? 16 : 16384 / (size))

/* A gap after every 16 points keeps each pass's lanes on different banks. */
__host__ __device__ constexpr unsigned ss_fft_padded(unsigned index)
{
    return index + index / 16;
}

constexpr size_t ss_fft_shared_bytes(int size)
{
    return ss_fft_padded(size) * sizeof(ss_complex);
}

/* x exp(2 pi i k / 16), for a k below 8 that is constant once loops are unrolled. */
inline __device__ ss_complex ss_fft_rotate(ss_complex x, int k)
{
    constexpr float cosines[] = {1, 0.92387953251f, 0.70710678119f, 0.38268343237f, 0};
    if (k >= 4)
        x = {-x.im, x.re};
    return k % 4 ? ss_mul(x, {cosines[k % 4], cosines[4 - k % 4]}) : x;
}

/* The inverse DFT, in registers. */
template <int RADIX> __device__ void ss_fft_butterfly(ss_complex (&x)[RADIX])
{
    if constexpr (RADIX > 1) {
        ss_complex even[RADIX / 2], odd[RADIX / 2];
#pragma unroll
        for (int i = 0; i < RADIX / 2; i++) {
            even[i] = x[2 * i];
            odd[i] = x[2 * i + 1];
        }
        ss_fft_butterfly(even);
        ss_fft_butterfly(odd);
#pragma unroll
        for (int i = 0; i < RADIX / 2; i++) {
            const ss_complex t = ss_fft_rotate(odd[i], i * (SS_FFT_POINTS / RADIX));
            x[i] = {even[i].re + t.re, even[i].im + t.im};
            x[i + RADIX / 2] = {even[i].re - t.re, even[i].im - t.im};
        }
    }
}

/* x[r] w^r */
template <int RADIX> __device__ void ss_fft_twiddle(ss_complex (&x)[RADIX], ss_complex w)
{
    ss_complex powers[RADIX];
#pragma unroll
    for (int r = 1; r < RADIX; r++) {
        powers[r] = r == 1 ? w : ss_mul(powers[r / 2], powers[r - r / 2]);
        x[r] = ss_mul(x[r], powers[r]);
    }
}

/* Stockham's passes, from transforms of DONE points up. Other threads may be reading `shared` when
 * it starts, and when it ends. */
template <int SIZE, int DONE = 1>
__device__ void ss_block_fft(ss_complex (&points)[SS_FFT_POINTS], ss_complex *shared)
{
    constexpr int RADIX = SIZE / DONE < SS_FFT_POINTS ? SIZE / DONE : SS_FFT_POINTS;
    constexpr int COUNT = SS_FFT_POINTS / RADIX, THREADS = SIZE / SS_FFT_POINTS;
    const unsigned k = threadIdx.x % DONE;
    const ss_complex w = ss_half_turn(static_cast<float>(k) * (2.0f / (DONE * RADIX)));
#pragma unroll
    for (int i = 0; i < COUNT; i++) { /* only the last pass has several, each 1/16 turn further */
        ss_complex x[RADIX];
#pragma unroll
        for (int r = 0; r < RADIX; r++)
            x[r] = points[i + r * COUNT];
        if (DONE > 1)
            ss_fft_twiddle(x, ss_fft_rotate(w, i));
        ss_fft_butterfly(x);
#pragma unroll
        for (int r = 0; r < RADIX; r++)
            points[i + r * COUNT] = x[r];
    }
    if constexpr (DONE * RADIX < SIZE) {
        __syncthreads();
#pragma unroll
        for (int r = 0; r < RADIX; r++)
            shared[ss_fft_padded((threadIdx.x - k) * RADIX + k) + ss_fft_padded(r * DONE)] =
                points[r];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < SS_FFT_POINTS; i++)
            points[i] = shared[ss_fft_padded(threadIdx.x) + ss_fft_padded(i * THREADS)];
        ss_block_fft<SIZE, DONE * RADIX>(points, shared);
    }
}
