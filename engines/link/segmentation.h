/* The kernels that draw transport blocks, cut them into code blocks, and join the decoded ones
 * again. Bits are packed as math/bits.h describes. An item is a word of the output, unless it says
 * otherwise. */
#pragma once

#include "core/kernel.h"
#include "engines/link/transport.h"
#include "math/atomic.h"
#include "math/bits.h"
#include "math/random.h"

/* Returns the words of a row of this many bits. They are whole Philox draws, with a word to spare.
 */
SS_INLINE int ss_link_row_words(int bits)
{
    return (bits + 32 + 127) / 128 * 4;
}

SS_INLINE int ss_link_transport_words(const ss_link_transport *transport)
{
    return ss_link_row_words(transport->payload_bits + transport->crc_bits);
}

SS_INLINE int ss_link_block_words(const ss_link_transport *transport)
{
    return ss_link_row_words(transport->info_columns * transport->lifting);
}

/* What the comparison of a decoded transport block with the one that was sent has found. */
typedef struct {
    uint64_t bit_errors; /* They are counted in the payload alone. */
    uint64_t has_ones;   /* This is not 0 if any decoded bit is 1. */
} ss_link_comparison;

typedef struct {
    ss_link_transport transport;
    uint64_t seed, first_realization;
    const uint32_t *fixed_payload; /* The payload of every realization, or NULL for random ones. */
    uint32_t *sent, *decoded;      /* The transport blocks, as [realization][word]. */
    uint32_t *blocks;              /* The code blocks, as [realization][block][word]. */
    uint32_t *remainders;          /* Each kernel clears those of the rows that it makes. */
    const uint32_t *decisions;     /* The LDPC decoder's output. */
    ss_link_comparison *comparisons;
} ss_link_bits_args;

/* Makes the payloads, with zeros after them. An item is four words. */
SS_INLINE void ss_link_payload_item(const ss_link_bits_args *args, uint32_t item)
{
    uint32_t *words = args->sent + 4 * (size_t)item;
    const int draw = ss_take_index(&item, ss_link_transport_words(&args->transport) / 4);
    const ss_random_bits bits =
        ss_random(args->seed, SS_RANDOM_PAYLOAD, args->first_realization + item, draw);
    for (int i = 0, word = 4 * draw; i < 4; i++, word++)
        words[i] = ss_bits_low(args->fixed_payload ? args->fixed_payload[word] : bits.v[i],
                               args->transport.payload_bits - 32 * word);
    if (draw == 0)
        args->remainders[item] = 0;
}

/* Makes the code blocks, with zeros in place of their own CRCs. */
SS_INLINE void ss_link_segment_item(const ss_link_bits_args *args, uint32_t item)
{
    const ss_link_transport *transport = &args->transport;
    uint32_t rest = item;
    const int first = 32 * ss_take_index(&rest, ss_link_block_words(transport));
    if (first == 0)
        args->remainders[rest] = 0;
    const int block = ss_take_index(&rest, transport->blocks);
    args->blocks[item] =
        ss_bits_field(args->sent + (size_t)rest * ss_link_transport_words(transport),
                      block * transport->transport_bits_per_block + first,
                      transport->transport_bits_per_block - first);
}

/* Returns the 32 decoded bits of a transport block from a position on, with zeros after its end. */
SS_INLINE uint32_t ss_link_decoded_word(const ss_link_transport *transport,
                                        const uint32_t *decisions, int position)
{
    const int lifting = transport->lifting, per_block = transport->transport_bits_per_block;
    const int end = (int)ss_min(32, transport->blocks * per_block - position);
    uint32_t word = 0;
    for (int filled = 0; filled < end;) {
        const int block = (position + filled) / per_block,
                  in_block = (position + filled) % per_block;
        const int column = in_block / lifting, z = in_block % lifting;
        const uint32_t *from = decisions + block * lifting + z;
        for (const int stop = (int)ss_min(end, filled + ss_min(lifting - z, per_block - in_block));
             filled < stop; filled++)
            word |= (*from++ >> column & 1) << filled;
    }
    return word;
}

/* Makes the decoded transport blocks, and adds to their comparisons. */
SS_INLINE void ss_link_join_item(const ss_link_bits_args *args, uint32_t item)
{
    const ss_link_transport *transport = &args->transport;
    uint32_t realization = item;
    const int first = 32 * ss_take_index(&realization, ss_link_transport_words(transport));
    const uint32_t word = args->decoded[item] = ss_link_decoded_word(
        transport, args->decisions + (size_t)realization * transport->blocks * transport->lifting,
        first);
    const uint32_t errors = ss_bits_low(word ^ args->sent[item], transport->payload_bits - first);
    ss_link_comparison *comparison = &args->comparisons[realization];
    if (errors)
        ss_atomic_add(&comparison->bit_errors, ss_count_ones(errors));
    if (word)
        ss_atomic_set(&comparison->has_ones);
    if (first == 0)
        args->remainders[realization] = 0;
}

/* The arguments of the `unpack` kernel, which gives each of the first bits of a row a byte. An item
 * is a bit. */
typedef struct {
    const uint32_t *rows;
    int pitch, bits;
    const uint32_t *places; /* The place of each bit in its row, or NULL if they lie in order. */
    uint8_t *bytes;
} ss_link_unpack_args;

SS_INLINE void ss_link_unpack_item(const ss_link_unpack_args *args, uint32_t item)
{
    uint32_t row = item;
    const uint32_t bit = (uint32_t)ss_take_index(&row, args->bits);
    args->bytes[item] = (uint8_t)ss_bits_at(args->rows + (size_t)row * args->pitch,
                                            args->places ? args->places[bit] : bit);
}
