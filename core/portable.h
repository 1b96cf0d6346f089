/* Macros and small helpers for code that compiles both as C11 and as CUDA C++. */
#pragma once

#include <math.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define SS_INLINE static inline __host__ __device__
#else
#define SS_INLINE static inline
#endif

/* Declare a function with this if its arguments must become constants, so that its loops can be
 * unrolled. */
#define SS_ALWAYS_INLINE SS_INLINE __attribute__((always_inline))

/* Put this before a loop over an array that must stay in registers. */
#if defined(__CUDA_ARCH__)
#define SS_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SS_UNROLL
#else
#define SS_UNROLL _Pragma("GCC unroll 16")
#endif

#ifdef __cplusplus
#define SS_BEGIN_C extern "C" {
#define SS_END_C }
#else
#define SS_BEGIN_C
#define SS_END_C
#endif

#define SS_PI 3.14159265358979323846
#define SS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

SS_INLINE float ss_clampf(float value, float low, float high)
{
    const float raised = value > low ? value : low;
    return raised < high ? raised : high;
}

SS_INLINE int64_t ss_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

SS_INLINE int64_t ss_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Returns a / b rounded up, for a >= 0 and b > 0. */
SS_INLINE int64_t ss_ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

/* Returns a mod b in [0, b), whatever the sign of a. */
SS_INLINE int64_t ss_mod(int64_t a, int64_t b)
{
    const int64_t rest = a % b;
    return rest < 0 ? rest + b : rest;
}

/* Returns the greatest common divisor of two positive numbers. */
SS_INLINE int64_t ss_gcd(int64_t a, int64_t b)
{
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return ss_max(1, a);
}
