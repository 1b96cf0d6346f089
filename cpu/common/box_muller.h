/* The Box-Muller transform of math/box_muller.h over arrays, for the *_simd.c sources. The loops
 * are shaped so that the compiler vectorises them. Each function fills re[i] and im[i] with the
 * normal of radius_bits[i] and angle_bits[i], for i below `count`. */
#pragma once

#include "cpu/common/simd.h"
#include "math/box_muller.h"

/* The cosine and the sine of the transform's angle. */
#ifdef __aarch64__
#define SS_SIMD_COS_F32 ss_simd_cos_phase_f32
#define SS_SIMD_SIN_F32 ss_simd_sin_phase_f32
#define SS_SIMD_COS_F64 ss_simd_cos_phase_f64
#define SS_SIMD_SIN_F64 ss_simd_sin_phase_f64
#else
#define SS_SIMD_RADIANS(real, bits) ((real)(int32_t)(bits) * (real)(SS_PI * 0x1p-31))
#define SS_SIMD_COS_F32(bits) cosf(SS_SIMD_RADIANS(float, bits))
#define SS_SIMD_SIN_F32(bits) sinf(SS_SIMD_RADIANS(float, bits))
#define SS_SIMD_COS_F64(bits) cos(SS_SIMD_RADIANS(double, bits))
#define SS_SIMD_SIN_F64(bits) sin(SS_SIMD_RADIANS(double, bits))
#endif

/* NOLINTBEGIN(clang-analyzer-core.*): the analyzer cannot tell that the callers fill the arrays */

/* This one takes its phasors from the polynomials of ss_simd_phasor_pi, which is quickest. */
static inline void ss_simd_box_muller_fast(const uint32_t *radius_bits, const uint32_t *angle_bits,
                                           int count, float *re, float *im)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        re[i] = logf(SS_BOX_MULLER_UNIFORM(float, radius_bits[i]));
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const ss_complex phasor = ss_simd_phasor_pi(SS_BOX_MULLER_ANGLE(float, angle_bits[i]));
        const float radius = sqrtf(-re[i]);
        re[i] = radius * phasor.re;
        im[i] = radius * phasor.im;
    }
}

/* These two have phasors of full accuracy, in single and in double precision. The sines have a
 * loop of their own, because the compiler would join the C library's sine and cosine into a call of
 * sincos, which has no vector form. */
static inline void ss_simd_box_muller_f32(const uint32_t *radius_bits, const uint32_t *angle_bits,
                                          int count, float *re, float *im)
{
#pragma omp simd
    for (int i = 0; i < count; i++) {
        im[i] = sqrtf(-logf(SS_BOX_MULLER_UNIFORM(float, radius_bits[i])));
        re[i] = im[i] * SS_SIMD_COS_F32(angle_bits[i]);
    }
#pragma omp simd
    for (int i = 0; i < count; i++)
        im[i] *= SS_SIMD_SIN_F32(angle_bits[i]);
}

static inline void ss_simd_box_muller_f64(const uint32_t *radius_bits, const uint32_t *angle_bits,
                                          int count, double *re, double *im)
{
#pragma omp simd
    for (int i = 0; i < count; i++) {
        im[i] = sqrt(-log(SS_BOX_MULLER_UNIFORM(double, radius_bits[i])));
        re[i] = im[i] * SS_SIMD_COS_F64(angle_bits[i]);
    }
#pragma omp simd
    for (int i = 0; i < count; i++)
        im[i] *= SS_SIMD_SIN_F64(angle_bits[i]);
}

/* NOLINTEND(clang-analyzer-core.*) */
