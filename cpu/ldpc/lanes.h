/* Vectors of 16-bit integers, at the vector level of the including *_simd.c file. AVX-512's
 * foundation has no such lanes, so that level uses those of AVX2. */
#pragma once

#include "cpu/common/simd.h"

#ifdef __AVX2__
enum { SS_LDPC_LANES = 16 };
#else
enum { SS_LDPC_LANES = 8 };
#endif

typedef int16_t ss_ldpc_lanes __attribute__((vector_size(SS_LDPC_LANES * sizeof(int16_t))));

static inline ss_ldpc_lanes ss_ldpc_lanes_of(int value)
{
    return (ss_ldpc_lanes){0} + (int16_t)value;
}

static inline ss_ldpc_lanes ss_ldpc_lanes_load(const int16_t *from)
{
    ss_ldpc_lanes lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

static inline void ss_ldpc_lanes_store(int16_t *to, ss_ldpc_lanes lanes)
{
    memcpy(to, &lanes, sizeof lanes);
}

static inline ss_ldpc_lanes ss_ldpc_lanes_min(ss_ldpc_lanes a, ss_ldpc_lanes b)
{
#ifdef __AVX2__
    return (ss_ldpc_lanes)_mm256_min_epi16((__m256i)a, (__m256i)b);
#elif defined(__aarch64__)
    return (ss_ldpc_lanes)vminq_s16((int16x8_t)a, (int16x8_t)b);
#else
    return b ^ ((a ^ b) & (a < b));
#endif
}

static inline ss_ldpc_lanes ss_ldpc_lanes_max(ss_ldpc_lanes a, ss_ldpc_lanes b)
{
#ifdef __AVX2__
    return (ss_ldpc_lanes)_mm256_max_epi16((__m256i)a, (__m256i)b);
#elif defined(__aarch64__)
    return (ss_ldpc_lanes)vmaxq_s16((int16x8_t)a, (int16x8_t)b);
#else
    return a ^ ((a ^ b) & (a < b));
#endif
}

/* Returns a, negated where `signs` is negative. */
static inline ss_ldpc_lanes ss_ldpc_lanes_flip(ss_ldpc_lanes a, ss_ldpc_lanes signs)
{
    return (a ^ signs >> 15) - (signs >> 15);
}

static inline ss_ldpc_lanes ss_ldpc_lanes_abs(ss_ldpc_lanes a)
{
#ifdef __AVX2__
    return (ss_ldpc_lanes)_mm256_abs_epi16((__m256i)a);
#elif defined(__aarch64__)
    return (ss_ldpc_lanes)vabsq_s16((int16x8_t)a);
#else
    return ss_ldpc_lanes_flip(a, a);
#endif
}
