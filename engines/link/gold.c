#include "engines/link/gold.h"

enum { STAGES = 31, STEP = 16, SKIPPED_BITS = 1600 };

/* Bit i of a register is x(n + i). The feedback reaches only 3 ahead, so one shift makes STEP bits.
 */
static uint32_t next_bits(uint32_t *x1, uint32_t *x2)
{
    const uint32_t mask = (1U << STEP) - 1, bits = (*x1 ^ *x2) & mask;
    *x1 = *x1 >> STEP | ((*x1 ^ *x1 >> 3) & mask) << (STAGES - STEP);
    *x2 = *x2 >> STEP | ((*x2 ^ *x2 >> 1 ^ *x2 >> 2 ^ *x2 >> 3) & mask) << (STAGES - STEP);
    return bits;
}

void ss_link_gold_sequence(uint32_t start, int words, uint32_t *bits)
{
    uint32_t x1 = 1, x2 = start & INT32_MAX;
    for (int i = 0; i < SKIPPED_BITS / STEP; i++)
        next_bits(&x1, &x2);
    for (int i = 0; i < words; i++) {
        bits[i] = next_bits(&x1, &x2);
        bits[i] |= next_bits(&x1, &x2) << STEP;
    }
}
