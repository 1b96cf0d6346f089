/* The vector code of the CPU's LDPC decoders, which is compiled at each vector level. A vector
 * holds neighbouring checks of a row. A column is stored twice over, so that a shift is only an
 * offset. */
#pragma once

#include "engines/ldpc/decoder.h"

/* Loops run on to a multiple of this many values, and the arrays have room for that. */
enum { SS_LDPC_CPU_PADDING = 16, SS_LDPC_CPU_COLUMN = 2 * SS_LDPC_MAX_LIFTING };

/* Returns how many blocks the layered decoder interleaves, so that a small Z fills the vectors.
 * With G of them, bit z of block g lies at z G + g. They then act as one code of the lifting size Z
 * G. */
static inline int ss_ldpc_cpu_group(int lifting)
{
    return (int)ss_max(1, 64 / lifting);
}

typedef struct {
    alignas(64) int16_t totals[SS_LDPC_MAX_SHARED_COLUMNS][SS_LDPC_CPU_COLUMN];
    /* What a row's bits send to its checks. The row's own column keeps its input in `messages`. */
    int16_t sent[SS_LDPC_MAX_ROW_ENTRIES * SS_LDPC_MAX_LIFTING];
    int16_t messages[SS_LDPC_MAX_ENTRIES * SS_LDPC_MAX_LIFTING];
} ss_ldpc_layered_memory;

typedef struct {
    alignas(64) float totals[SS_LDPC_MAX_SHARED_COLUMNS][SS_LDPC_CPU_COLUMN];
    float factors[SS_LDPC_MAX_ROW_ENTRIES][SS_LDPC_MAX_LIFTING];
    float inputs[(SS_LDPC_MAX_INFO_COLUMNS + SS_LDPC_MAX_ROWS) * SS_LDPC_MAX_LIFTING];
    float messages[SS_LDPC_MAX_ENTRIES * SS_LDPC_MAX_LIFTING];
} ss_ldpc_bp_memory;

/* A kernel decodes the blocks from `first` on that it takes at once. `memory` is one of the two
 * structs above. */
typedef void ss_ldpc_kernel(const ss_ldpc_decode_args *args, int first, void *memory);

extern ss_ldpc_kernel ss_ldpc_layered_baseline, ss_ldpc_layered_avx2, ss_ldpc_layered_avx512;
extern ss_ldpc_kernel ss_ldpc_bp_baseline, ss_ldpc_bp_avx2, ss_ldpc_bp_avx512;

static inline int ss_ldpc_cpu_padded(int count)
{
    return (count + SS_LDPC_CPU_PADDING - 1) / SS_LDPC_CPU_PADDING * SS_LDPC_CPU_PADDING;
}
