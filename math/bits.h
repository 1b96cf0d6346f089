/* Operations on the bits of an integer, and on packed bits. Bit i of those is bit i % 32 of word
 * i / 32. */
#pragma once

#include "core/portable.h"

#include <string.h>

/* Returns x with its 32 bits in the opposite order. */
SS_INLINE uint32_t ss_reverse_bits(uint32_t x)
{
#ifdef __CUDA_ARCH__
    return __brev(x);
#else
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    x = (x & 0x00ff00ff) << 8 | (x >> 8 & 0x00ff00ff);
    return x << 16 | x >> 16;
#endif
}

SS_INLINE int ss_count_ones(uint32_t x)
{
#ifdef __CUDA_ARCH__
    return __popc(x);
#else
    return __builtin_popcount(x);
#endif
}

/* Returns x, negated if the lowest of `bits` is 1. A branch on a random bit would be slow. */
SS_INLINE float ss_flip_sign(float x, uint32_t bits)
{
    uint32_t word;
    memcpy(&word, &x, sizeof word);
    word ^= bits << 31;
    memcpy(&x, &word, sizeof x);
    return x;
}

/* Returns the lowest `count` bits of a word. The count may be below 0 or above 32. */
SS_INLINE uint32_t ss_bits_low(uint32_t word, int count)
{
    return count >= 32 ? word : count <= 0 ? 0 : word & ((UINT32_C(1) << count) - 1);
}

SS_INLINE uint32_t ss_bits_at(const uint32_t *words, uint32_t position)
{
    return words[position / 32] >> position % 32 & 1;
}

/* Returns the 32 packed bits from a position on. It always reads two words. */
SS_INLINE uint32_t ss_bits_word(const uint32_t *words, uint32_t position)
{
    words += position / 32;
    return (uint32_t)(((uint64_t)words[1] << 32 | words[0]) >> position % 32);
}

/* Does the same, but keeps no more than `count` bits. */
SS_INLINE uint32_t ss_bits_field(const uint32_t *words, uint32_t position, int count)
{
    return count > 0 ? ss_bits_low(ss_bits_word(words, position), count) : 0;
}
