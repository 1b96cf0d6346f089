/* Vectors of the width that the including *_simd.c file is being compiled for. */
#pragma once

#include "core/complex.h"

#include <string.h>

/* SS_AT_LEVEL(name) gives each compilation's export its own name. */
#if defined(SS_SIMD_avx512)
#define SS_AT_LEVEL(name) name##_avx512
enum { SS_LANES = 16 };
#elif defined(SS_SIMD_avx2)
#define SS_AT_LEVEL(name) name##_avx2
enum { SS_LANES = 8 };
#else
#define SS_AT_LEVEL(name) name##_baseline
enum { SS_LANES = 4 };
#endif

typedef float ss_vector __attribute__((vector_size(SS_LANES * sizeof(float))));

static inline ss_vector ss_load(const float *from)
{
    ss_vector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

static inline void ss_store(float *to, ss_vector vector)
{
    memcpy(to, &vector, sizeof vector);
}

typedef struct {
    ss_vector re, im;
} ss_complex_vector;

/* a b + c */
static inline ss_complex_vector ss_vector_mul_add(ss_complex_vector a, ss_complex b,
                                                  ss_complex_vector c)
{
    return (ss_complex_vector){a.re * b.re + (c.re - a.im * b.im),
                               a.re * b.im + (c.im + a.im * b.re)};
}
