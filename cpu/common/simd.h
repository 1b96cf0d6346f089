/* Vector types and operations at the SIMD level that the including *_simd.c file is being compiled
 * for. */
#pragma once

#include "math/bits.h"
#include "math/complex.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* SS_SIMD_NAME(name) adds the level to an exported name, so that the compilations do not clash.
 * SS_SIMD_LANES is the number of floats in a vector. */
#if defined(SS_SIMD_avx512)
#define SS_SIMD_NAME(name) name##_avx512
enum { SS_SIMD_LANES = 16 };
#elif defined(SS_SIMD_avx2)
#define SS_SIMD_NAME(name) name##_avx2
enum { SS_SIMD_LANES = 8 };
#else
#define SS_SIMD_NAME(name) name##_baseline
enum { SS_SIMD_LANES = 4 };
#endif

#if defined(__x86_64__) && defined(__GLIBC__)
/* glibc has vector forms of these functions, but it declares them only under -ffast-math. */
/* NOLINTBEGIN(readability-redundant-declaration) */
#pragma omp declare simd notinbranch
float logf(float);
#pragma omp declare simd notinbranch
double log(double);
#pragma omp declare simd notinbranch
float sinf(float);
#pragma omp declare simd notinbranch
double sin(double);
#pragma omp declare simd notinbranch
float cosf(float);
#pragma omp declare simd notinbranch
double cos(double);
#pragma omp declare simd notinbranch
float expf(float);
#pragma omp declare simd notinbranch
double exp(double);
/* NOLINTEND(readability-redundant-declaration) */
#elif defined(__aarch64__)
/* Here glibc has no vector forms before version 2.38, so ours take the functions' names. They reach
 * an engine's inline maths only if its header is included after this one. */
#include "cpu/common/elementary.h"
#define logf(x) ss_simd_log_f32(x)
#define log(x) ss_simd_log_f64(x)
#define expf(x) ss_simd_exp_f32(x)
#define exp(x) ss_simd_exp_f64(x)
#endif

typedef float ss_simd_vector __attribute__((vector_size(SS_SIMD_LANES * sizeof(float))));

static inline ss_simd_vector ss_simd_load(const float *from)
{
    ss_simd_vector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

/* Loads an unaligned vector that will be used twice. With a plain load, the compiler would read
 * memory again for each use. */
static inline ss_simd_vector ss_simd_load_once(const float *from)
{
    ss_simd_vector vector = ss_simd_load(from);
#ifdef __x86_64__
    __asm__("" : "+v"(vector));
#endif
    return vector;
}

static inline void ss_simd_store(float *to, ss_simd_vector vector)
{
    memcpy(to, &vector, sizeof vector);
}

/* Copies output that will not be read soon, with non-temporal stores. Bypassing the cache avoids
 * reading the old contents, which halves the memory traffic. Other threads see the data only after
 * ss_simd_stream_fence. */
static inline void ss_simd_stream_copy(void *to, const void *from, size_t bytes)
{
#ifdef __x86_64__
    if (((uintptr_t)to | bytes) % sizeof(__m128i) == 0) {
        for (size_t i = 0; i < bytes / sizeof(__m128i); i++)
            _mm_stream_si128((__m128i *)to + i, _mm_loadu_si128((const __m128i *)from + i));
        return;
    }
#endif
    memcpy(to, from, bytes);
}

static inline void ss_simd_stream_fence(void)
{
#ifdef __x86_64__
    _mm_sfence();
#endif
}

/* Reverses the bits of each word. AVX2 looks up each reversed half of a byte in a table. */
static inline void ss_simd_reverse_bits(uint32_t *words, int count)
{
    int i = 0;
#ifdef __AVX2__
    const __m256i halves = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15));
    const __m256i byte_order = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
    const __m256i mask = _mm256_set1_epi8(15);
    for (; i + 8 <= count; i += 8) {
        __m256i *at = (__m256i *)(words + i);
        const __m256i x = _mm256_shuffle_epi8(_mm256_loadu_si256(at), byte_order);
        _mm256_storeu_si256(at, _mm256_shuffle_epi8(_mm256_slli_epi32(halves, 4), x & mask) |
                                    _mm256_shuffle_epi8(halves, _mm256_srli_epi32(x, 4) & mask));
    }
#elif defined(__aarch64__)
    for (; i + 4 <= count; i += 4) {
        uint8_t *at = (uint8_t *)(words + i);
        vst1q_u8(at, vrbitq_u8(vrev32q_u8(vld1q_u8(at))));
    }
#endif
    for (; i < count; i++)
        words[i] = ss_reverse_bits(words[i]);
}

typedef struct {
    ss_simd_vector re, im;
} ss_simd_complex;

/* Returns a b + c in every lane. */
static inline ss_simd_complex ss_simd_cmul_add(ss_simd_complex a, ss_complex b, ss_simd_complex c)
{
    return (ss_simd_complex){a.re * b.re + (c.re - a.im * b.im),
                             a.re * b.im + (c.im + a.im * b.re)};
}

/* Returns exp(i pi x) within 2e-7, by arithmetic alone, so that a loop around it is vectorised. It
 * sums Taylor's polynomials for half the angle, and then doubles the angle. */
static inline ss_complex ss_simd_phasor_pi(float x)
{
    const float shifter = 0x1.8p24f; /* Adding this rounds a float to an even number. */
    const float half = (x - ((x + shifter) - shifter)) * (float)(SS_PI / 2);
    float sine = 1, cosine = 1;
#pragma GCC unroll 6
    for (int k = 12; k > 0; k -= 2) {
        sine = 1 - sine * (half * half * (1.0f / (float)(k * (k + 1))));
        cosine = 1 - cosine * (half * half * (1.0f / (float)(k * (k - 1))));
    }
    sine *= half;
    return ss_complex_of(cosine * cosine - sine * sine, 2 * sine * cosine);
}
