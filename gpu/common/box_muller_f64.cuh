/* The Box-Muller transform of math/box_muller.h in double precision. Its inputs have only 32 bits
 * and no special cases, so it takes fewer instructions than CUDA's functions do, and no branch.
 * Each series ends where its next term is below 1e-16. */
#pragma once

#include "math/box_muller.h"

/* Converts an integer exactly, with an addition. That is four times as fast as a conversion. */
inline __device__ double ss_gpu_double_of(uint32_t bits, double minus)
{
    return __hiloint2double(0x43300000, static_cast<int>(bits)) - (0x1p52 + minus);
}

/* Returns -ln u. With u = m 2^e and m near 1, ln m = 2 atanh s for s = (m - 1) / (m + 1). */
inline __device__ double ss_gpu_box_muller_power(uint32_t radius_bits)
{
    constexpr int SQRT_HALF_HIGH_WORD = 0x3fe6a09e, TERMS = 10;
    const double scaled = ss_gpu_double_of(radius_bits, -1) - 0.5; /* This is u 2^32. */
    const int exponent = (__double2hiint(scaled) - SQRT_HALF_HIGH_WORD) >> 20;
    const double m =
        __hiloint2double(__double2hiint(scaled) - exponent * (1 << 20), __double2loint(scaled));
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(m + 1));
    const double error = fma(-inverse, m + 1, 1.0), rough = (m - 1) * inverse;
    const double s = fma(rough, fma(error, error, error), rough), square = s * s;
    double series = -2.0 / (2 * TERMS - 1);
#pragma unroll
    for (int i = TERMS - 2; i >= 0; i--)
        series = fma(series, square, -2.0 / (2 * i + 1));
    return fma(ss_gpu_double_of(32 - exponent, 0), M_LN2, s * series);
}

/* Returns the root of a normal positive number, from the hardware's 22 bits of its inverse. */
inline __device__ double ss_gpu_positive_root(double x)
{
    double inverse;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    const double rough = x * inverse, error = fma(-rough, inverse, 1.0);
    return fma(rough * error, fma(error, 0.375, 0.5), rough);
}

/* Returns the Taylor series in x^2 of cos x if FIRST is 0, and of sin(x) / x if it is 1. */
template <int FIRST, int TERMS> __device__ double ss_gpu_alternating_series(double square)
{
    double coefficients[TERMS] = {1};
#pragma unroll
    for (int i = 1; i < TERMS; i++)
        coefficients[i] = -coefficients[i - 1] / ((2 * i + FIRST - 1) * (2 * i + FIRST));
    double series = coefficients[TERMS - 1];
#pragma unroll
    for (int i = TERMS - 2; i >= 0; i--)
        series = fma(series, square, coefficients[i]);
    return series;
}

/* Negates a number if the top bit of `sign` is set, without the double-precision hardware. */
inline __device__ double ss_gpu_flip_sign(double x, uint32_t sign)
{
    return __hiloint2double(__double2hiint(x) ^ static_cast<int>(sign & 1u << 31),
                            __double2loint(x));
}

/* Returns a complex normal of power amplitude^2. Its angle is a whole number of quadrants, which
 * are the top two bits of `turned`, plus at most pi / 4 either way. */
inline __device__ ss_complex_f64 ss_gpu_box_muller(uint32_t radius_bits, uint32_t angle_bits,
                                                   double amplitude)
{
    constexpr uint32_t QUADRANT = 1u << 30;
    const double radius = amplitude * ss_gpu_positive_root(ss_gpu_box_muller_power(radius_bits));
    const uint32_t turned = angle_bits + QUADRANT / 2;
    const double x = ss_gpu_double_of(turned % QUADRANT, QUADRANT / 2.0) * (SS_PI * 0x1p-31);
    const double cosine = radius * ss_gpu_alternating_series<0, 9>(x * x),
                 sine = radius * x * ss_gpu_alternating_series<1, 8>(x * x);
    const bool swaps = turned & QUADRANT;
    return {ss_gpu_flip_sign(swaps ? sine : cosine, turned + QUADRANT),
            ss_gpu_flip_sign(swaps ? cosine : sine, turned)};
}
