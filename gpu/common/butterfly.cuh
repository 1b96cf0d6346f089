/* Inverse DFTs of up to 32 points in registers, in either precision. The twiddles are folded into
 * the radix-2 butterflies, so that each butterfly takes six fused multiply-adds. */
#pragma once

#include "math/complex.h"

/* The constant twiddles are the roots of unity of this order. */
constexpr int SS_TWIDDLE_ROOTS = 32;

/* Returns x exp(2 pi i root / 32), for a root from 0 to 15. The root is a constant once the
 * caller's loops are unrolled, so the table and the branches cost nothing. */
template <typename Complex> __device__ Complex ss_twiddle_rotate(Complex x, int root)
{
    using Real = decltype(x.re);
    /* Entry j is cos(2 pi j / 32). */
    constexpr double cosines[] = {1,
                                  0.9807852804032304,
                                  0.9238795325112867,
                                  0.8314696123025452,
                                  0.7071067811865476,
                                  0.5555702330196023,
                                  0.38268343236508984,
                                  0.19509032201612833,
                                  0};
    const int in_quadrant = root % 8;
    const auto c = static_cast<Real>(cosines[in_quadrant]),
               s = static_cast<Real>(cosines[8 - in_quadrant]);
    const Complex y = in_quadrant ? Complex{x.re * c - x.im * s, x.re * s + x.im * c} : x;
    return root < 8 ? y : Complex{-y.im, y.re};
}

/* Holds the twiddles w, w^2, w^4 ... w^(RADIX / 2), for w = exp(2 pi i k / size). The angle of the
 * last must not be much above pi. In that range the special-function units err by 4e-7, which is no
 * more than repeated squaring of w would. Double precision does square it. */
template <int RADIX, typename Complex = ss_complex> struct ss_twiddle_powers {
    static constexpr int COUNT = 1 + (RADIX > 2) + (RADIX > 4) + (RADIX > 8) + (RADIX > 16);
    Complex powers[COUNT];

    __device__ ss_twiddle_powers(float k, int size)
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            if constexpr (sizeof(Complex) == sizeof(ss_complex)) {
                const float radians = k * static_cast<float>(2 * SS_PI * (1 << i) / size);
                powers[i] = {__cosf(radians), __sinf(radians)};
            } else if (i == 0) {
                sincospi(k * (2.0 / size), &powers[0].im, &powers[0].re);
            } else {
                powers[i] = ss_cmul_f64(powers[i - 1], powers[i - 1]);
            }
    }
};

/* Computes a twiddled inverse DFT in place, by decimation in time:
 *
 *     x[m] = sum over r of x[r] w^r exp(2 pi i r m / RADIX)
 *
 * If TWIDDLED, w is powers[0] exp(2 pi i root / 32), and `powers` comes from an ss_twiddle_powers.
 * Otherwise w is 1. */
template <bool TWIDDLED, typename Complex, int RADIX>
__device__ void ss_butterfly(Complex (&x)[RADIX], const Complex *powers, int root = 0)
{
    if constexpr (RADIX > 1) {
        constexpr int HALF = RADIX / 2;
        constexpr decltype(x[0].re) two = 2;
        Complex even[HALF], odd[HALF];
#pragma unroll
        for (int i = 0; i < HALF; i++) {
            even[i] = x[2 * i];
            odd[i] = x[2 * i + 1];
        }
        ss_butterfly<TWIDDLED>(even, powers + 1, 2 * root);
        ss_butterfly<TWIDDLED>(odd, powers + 1, 2 * root);
#pragma unroll
        for (int i = 0; i < HALF; i++) {
            const int output_root = root + i * (SS_TWIDDLE_ROOTS / RADIX);
            const Complex e = even[i];
            if (TWIDDLED || output_root % 8) {
                const Complex w =
                    ss_twiddle_rotate(TWIDDLED ? *powers : Complex{1, 0}, output_root);
                const Complex o = odd[i];
                x[i] = {fma(w.re, o.re, fma(-w.im, o.im, e.re)),
                        fma(w.re, o.im, fma(w.im, o.re, e.im))};
                x[i + HALF] = {fma(two, e.re, -x[i].re), fma(two, e.im, -x[i].im)};
            } else {
                const Complex o = ss_twiddle_rotate(odd[i], output_root);
                x[i] = {e.re + o.re, e.im + o.im};
                x[i + HALF] = {e.re - o.re, e.im - o.im};
            }
        }
    }
}
