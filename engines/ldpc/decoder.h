/* What the LDPC decoders of both back ends share. docs/link.md describes the two algorithms.
 *
 * A soft bit is the log-likelihood ratio (LLR) ln P(0) / P(1), as an int16 with 8 fraction bits. */
#pragma once

#include "engines/ldpc/code.h"

enum {
    SS_LDPC_SOFT_ONE = 256, /* The soft bit of an LLR of 1. */
    /* The layered decoder counts in eighths of an LLR, and its inputs and messages fit a byte. Its
     * sums are then exact both as int16 and, below 2,048, in half precision. */
    SS_LDPC_LAYERED_ONE = 8,
    SS_LDPC_LAYERED_LIMIT = 127
};

typedef enum { SS_LDPC_LAYERED, SS_LDPC_BELIEF_PROPAGATION } ss_ldpc_algorithm;

typedef struct {
    ss_ldpc_algorithm algorithm;
    int iterations; /* The greatest number of iterations. */
    /* Stop once the checks hold. The layered decoder tests its core rows after an iteration, and an
     * extension row as it updates it. An extension check holds if the signs that it receives have
     * even parity, or if its message outweighs the bit of its own column. */
    bool early_stop;
    int offset; /* What min-sum takes off a message's magnitude, in the layered decoder's units. */
} ss_ldpc_decoder;

/* All pointers are to device memory. A block's results do not depend on the other blocks. */
typedef struct {
    ss_ldpc_code code;
    ss_ldpc_decoder decoder;
    int blocks;
    const int16_t *soft_bits; /* As [block][pitch], with all the code's columns from the first. */
    int pitch;
    /* If this is not NULL, it has a flag for each `blocks_per_flag` blocks. Those with a flag that
     * is not 0 are left out, and their outputs stay as they are. */
    const uint8_t *skipped;
    int blocks_per_flag;
    /* The decided information bits, as [block][z]. Bit c of a word is bit z of column c. */
    uint32_t *decisions;
    uint32_t *iterations; /* The iterations that each block has taken. */
} ss_ldpc_decode_args;

SS_INLINE bool ss_ldpc_is_wanted(const ss_ldpc_decode_args *args, int block)
{
    return block < args->blocks && !(args->skipped && args->skipped[block / args->blocks_per_flag]);
}

/* Returns a soft bit in the layered decoder's units. Halves round away from zero, so that neither
 * value of a bit is favoured. */
SS_INLINE int ss_ldpc_layered_input(int soft_bit)
{
    const int rounded = (soft_bit + 16 - (soft_bit < 0)) >> 5;
    return rounded > SS_LDPC_LAYERED_LIMIT    ? SS_LDPC_LAYERED_LIMIT
           : rounded < -SS_LDPC_LAYERED_LIMIT ? -SS_LDPC_LAYERED_LIMIT
                                              : rounded;
}

/* ---- Belief propagation. A check sends a bit 2 atanh of the product of tanh(q / 2) over the LLRs
 * q of its other bits. ---- */

/* Returns a soft bit as an LLR. Single precision limits a message to 16.6, and a wrong input must
 * not outweigh that. */
SS_INLINE float ss_ldpc_bp_input(int soft_bit)
{
    return ss_clampf((float)soft_bit / SS_LDPC_SOFT_ONE, -16, 16);
}

/* Returns tanh(q / 2). It is never 0, so that a product can be divided by it. */
SS_INLINE float ss_ldpc_bp_factor(float q)
{
    const float e = expf(-ss_clampf(fabsf(q), 1e-4f, 20));
    return copysignf((1 - e) / (1 + e), q);
}

/* Returns the message to the bit whose factor is `own`, from the product of all the factors. */
SS_INLINE float ss_ldpc_bp_message(float product, float own)
{
    const float others = ss_clampf(product / own, -1 + 0x1p-23f, 1 - 0x1p-23f);
    return logf((1 + others) / (1 - others));
}
