/* The cyclic redundancy checks (CRC) of 3GPP TS 38.212, section 5.1, over rows of packed bits.
 *
 * A CRC is the remainder of the message times x^degree, divided by a polynomial. It is linear, so
 * each group of bits adds its own share, and the groups can be worked on at once. Polynomials are
 * reflected here: bit 0 is the highest power, which is also the bit that is sent first. */
#pragma once

#include "core/kernel.h"
#include "math/atomic.h"
#include "math/bits.h"

enum { SS_LINK_CRC_GROUP_BITS = 256 };

/* The standard's polynomials without their highest term, and not reflected. */
enum { SS_LINK_CRC_24A = 0x864cfb, SS_LINK_CRC_24B = 0x800063, SS_LINK_CRC_16 = 0x1021 };

typedef struct {
    uint32_t polynomial;
    int degree;
    int bits; /* The length of a message. */
    /* For each group, the remainder of x to the power of the bits that follow the group. */
    const uint32_t *weights;
} ss_link_crc;

SS_INLINE int ss_link_crc_groups(const ss_link_crc *crc)
{
    return (crc->bits + SS_LINK_CRC_GROUP_BITS - 1) / SS_LINK_CRC_GROUP_BITS;
}

/* Returns the remainder of a times x^count. Bits of `a` beyond the degree count as lower powers. */
SS_INLINE uint32_t ss_link_crc_shift(const ss_link_crc *crc, uint32_t a, int count)
{
    for (int i = 0; i < count; i++)
        a = a & 1 ? a >> 1 ^ crc->polynomial : a >> 1;
    return a;
}

SS_INLINE uint32_t ss_link_crc_multiply(const ss_link_crc *crc, uint32_t a, uint32_t b)
{
    uint32_t product = 0;
    for (int i = 0; i < crc->degree; i++)
        product = ss_link_crc_shift(crc, product, 1) ^ (b >> i & 1 ? a : 0);
    return product;
}

/* The arguments of both kernels. A row has a word to spare after its CRC. */
typedef struct {
    ss_link_crc crc;
    uint32_t *rows; /* As [row][pitch] words. */
    int pitch;
    uint32_t *remainders; /* One for each row. They must start as zeros. */
} ss_link_crc_args;

/* Adds a group's share to the remainder of its row's message. An item is a group. */
SS_INLINE void ss_link_divide_item(const ss_link_crc_args *args, uint32_t item)
{
    const ss_link_crc *crc = &args->crc;
    const int group = ss_take_index(&item, ss_link_crc_groups(crc));
    const uint32_t *row = args->rows + (size_t)item * args->pitch;
    const int end = (int)ss_min(crc->bits, (group + 1L) * SS_LINK_CRC_GROUP_BITS);
    uint32_t remainder = 0;
    int at = group * SS_LINK_CRC_GROUP_BITS;
    for (; at + 32 <= end; at += 32)
        remainder = ss_link_crc_shift(crc, remainder ^ row[at / 32], 32);
    remainder = ss_link_crc_shift(crc, remainder ^ ss_bits_low(row[at / 32], end - at), end - at);
    ss_atomic_xor(&args->remainders[item],
                  ss_link_crc_multiply(crc, remainder, crc->weights[group]));
}

/* Puts the remainder into the bits after the message. They must be zeros. An item is a row. */
SS_INLINE void ss_link_append_item(const ss_link_crc_args *args, uint32_t item)
{
    uint32_t *words = args->rows + (size_t)item * args->pitch + args->crc.bits / 32;
    const uint64_t shifted = (uint64_t)args->remainders[item] << args->crc.bits % 32;
    words[0] ^= (uint32_t)shifted;
    words[1] ^= (uint32_t)(shifted >> 32);
}
