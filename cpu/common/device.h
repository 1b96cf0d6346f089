/* The CPU device, which is this process's OpenMP threads. */
#pragma once

#include "core/device.h"
#include "core/process.h"

/* A SIMD level is a set of vector instructions. Sources named *_simd.c are compiled once for each
 * level. */
typedef enum { SS_SIMD_BASELINE, SS_SIMD_AVX2, SS_SIMD_AVX512 } ss_simd_level;

typedef struct {
    ss_device base;
    ss_simd_level level;
    int threads;
} ss_cpu;

/* Opens the device at the highest SIMD level that the processor has, or at the one that the
 * environment variable SIGSWEEP_VECTOR names. It returns NULL, with `err` filled, on failure. */
ss_device *ss_cpu_open(int threads, ss_error *err);

/* Gives the address of `name`_baseline, `name`_avx2 or `name`_avx512, whichever is for the device's
 * level. */
#ifdef __x86_64__
#define SS_SIMD_SELECT(device, name)                                                               \
    (((const ss_cpu *)(device))->level == SS_SIMD_AVX512 ? &name##_avx512                          \
     : ((const ss_cpu *)(device))->level == SS_SIMD_AVX2 ? &name##_avx2                            \
                                                         : &name##_baseline)
#else
#define SS_SIMD_SELECT(device, name) ((void)(device), &name##_baseline)
#endif

/* Makes a copy within the host's memory. A large one is shared among up to `threads` threads,
 * because one alone is slow to fault in fresh pages. */
void ss_cpu_copy(const ss_copy *copy, int threads);

/* OpenMP's threads do not survive a fork, and a child that asks for them hangs. */
static inline int ss_cpu_threads(const ss_device *device)
{
    return ss_process_is_forked() ? 1 : ((const ss_cpu *)device)->threads;
}
