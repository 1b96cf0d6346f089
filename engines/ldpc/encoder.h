/* The LDPC encoder's kernels, which work on 32 bits at a time. Bits are packed as math/bits.h
 * describes.
 *
 * A codeword keeps each column in words of its own, and there repeats the column's Z bits until the
 * words are full. So the 32 bits from any position in a column follow each other, even where they
 * wrap around. */
#pragma once

#include "core/kernel.h"
#include "engines/ldpc/code.h"
#include "math/bits.h"

SS_INLINE int ss_ldpc_column_words(int lifting)
{
    return (lifting - 1) / 32 + 2;
}

SS_INLINE int ss_ldpc_codeword_words(const ss_ldpc_code *code)
{
    return ss_ldpc_columns(code) * ss_ldpc_column_words(code->lifting);
}

/* Returns the place among a codeword's words, in bits, of the codeword's bit `position`. */
SS_INLINE int ss_ldpc_bit_place(int lifting, int position)
{
    return position / lifting * 32 * ss_ldpc_column_words(lifting) + position % lifting;
}

/* A column of parity is the sum of the entries from `begin` to `end`, with their shifts lessened by
 * `unshift`. */
typedef struct {
    uint16_t begin, end, unshift, column;
} ss_ldpc_parity;

/* The arguments of both kernels. An item is one word of a column of a codeword. */
typedef struct {
    ss_ldpc_code code;
    int blocks;
    /* The information bits, as [block][pitch] words. A word must follow the last that is needed. */
    const uint32_t *info;
    int pitch;
    uint32_t *codewords;                       /* The output, as [block][ss_ldpc_codeword_words]. */
    ss_ldpc_parity parities[SS_LDPC_MAX_ROWS]; /* The columns that `add_parity` fills. */
} ss_ldpc_encode_args;

/* Copies the information bits into their columns. */
SS_INLINE void ss_ldpc_spread_item(const ss_ldpc_encode_args *args, uint32_t item)
{
    const int lifting = args->code.lifting, words = ss_ldpc_column_words(lifting);
    const int in_block = ss_take_index(&item, words * args->code.info_columns);
    const uint32_t *info = args->info + (size_t)item * args->pitch;
    uint32_t word = 0;
    for (int filled = 0, from = in_block % words * 32 % lifting; filled < 32;
         filled += lifting - from, from = 0)
        /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): from < lifting, so `filled` grows */
        word |= ss_bits_field(info, in_block / words * lifting + from, lifting - from) << filled;
    args->codewords[(size_t)item * ss_ldpc_codeword_words(&args->code) + in_block] = word;
}

/* Computes parity bits. Only the columns before the one that is being made count. */
SS_INLINE void ss_ldpc_parity_item(const ss_ldpc_encode_args *args, uint32_t item)
{
    const ss_ldpc_code *code = &args->code;
    const int lifting = code->lifting, words = ss_ldpc_column_words(lifting);
    const int word = ss_take_index(&item, words), block = ss_take_index(&item, args->blocks);
    const ss_ldpc_parity parity = args->parities[item];
    uint32_t *codeword = args->codewords + (size_t)block * ss_ldpc_codeword_words(code), sum = 0;
    const int first = (32 * word + lifting - parity.unshift) % lifting;
    for (int entry = parity.begin; entry < parity.end; entry++)
        if (code->columns[entry] < parity.column)
            sum ^= ss_bits_word(codeword + code->columns[entry] * words,
                                ss_ldpc_wrap(first + code->shifts[entry], lifting));
    codeword[parity.column * words + word] = sum;
}
