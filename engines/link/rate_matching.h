/* Rate matching and bit interleaving, from 3GPP TS 38.212, section 5.4.2, and their reverse. They
 * move the bits of every realization alike, so a redundancy version has tables that say where. */
#pragma once

#include "engines/ldpc/encoder.h"
#include "engines/link/segmentation.h"

/* These mark a codeword's bit that has no soft bit among the G of a transmission. */
enum { SS_LINK_NOT_SENT = -1, SS_LINK_FILLER = -2 };

/* A codeword's soft bits are handled in groups, which each take one access to memory. */
enum { SS_LINK_SOFT_GROUP = 4 };

typedef struct {
    alignas(16) int32_t at[SS_LINK_SOFT_GROUP];
} ss_link_source_group;

typedef struct {
    alignas(8) int16_t at[SS_LINK_SOFT_GROUP];
} ss_link_soft_group;

/* The tables of a redundancy version, which are also the arguments of the two kernels that fill
 * them. */
typedef struct {
    ss_link_transport transport;
    int start;          /* Where the version starts in the circular buffer. */
    int codeword_words; /* The size of an encoded codeword. */
    int soft_pitch;     /* The soft bits of a codeword, which are whole groups. */
    /* For each of the G bits, its place among the codewords of its transport block, in bits. */
    uint32_t *places;
    /* For each of them, the next that repeats the same bit, or else SS_LINK_NOT_SENT. */
    int32_t *repeats;
    /* For each bit of a codeword, the first of the G that carries it, as [block][soft_pitch]. */
    int32_t *sources;
} ss_link_version;

/* Returns the number among the G bits of the bit that a block reads as its `read`th. */
SS_INLINE int ss_link_interleave(const ss_link_transport *transport, int block, int read)
{
    const int first = ss_link_block_start(transport, block), order = transport->bits_per_symbol;
    const int symbols = (ss_link_block_start(transport, block + 1) - first) / order;
    return read < symbols * order ? first + read % symbols * order + read / symbols
                                  : SS_LINK_NOT_SENT;
}

/* Fills `places` and `repeats`. An item is one of the G bits, before they are interleaved. */
SS_INLINE void ss_link_places_item(const ss_link_version *version, uint32_t item)
{
    const ss_link_transport *transport = &version->transport;
    int block = (int)((int64_t)item * transport->blocks / transport->coded_bits);
    while (ss_link_block_start(transport, block + 1) <= (int)item)
        block++;
    const int read = (int)item - ss_link_block_start(transport, block);
    const int bit = ss_link_interleave(transport, block, read);
    const int position =
        ss_link_codeword_position(transport, (version->start + read) % transport->buffer_bits);
    version->places[bit] =
        32 * block * version->codeword_words + ss_ldpc_bit_place(transport->lifting, position);
    version->repeats[bit] = ss_link_interleave(transport, block, read + transport->buffer_bits);
}

/* Fills `sources`. An item is one of them. */
SS_INLINE void ss_link_sources_item(const ss_link_version *version, uint32_t item)
{
    const ss_link_transport *transport = &version->transport;
    uint32_t block = item;
    const int position = ss_take_index(&block, version->soft_pitch);
    const int in_buffer = ss_link_buffer_position(transport, position);
    const bool is_filler = position >= transport->block_bits &&
                           position < transport->info_columns * transport->lifting;
    version->sources[item] =
        is_filler ? SS_LINK_FILLER
        : in_buffer < 0 || in_buffer >= transport->buffer_bits
            ? SS_LINK_NOT_SENT
            : ss_link_interleave(transport, (int)block,
                                 (int)ss_mod(in_buffer - version->start, transport->buffer_bits));
}

/* The arguments of the `recover` kernel, which adds a transmission's soft bits to those of the
 * codewords. So repeated bits and retransmissions combine. An item is a group. */
typedef struct {
    ss_link_version version;
    bool has_repeats;
    bool combines;                   /* The codewords' soft bits hold earlier transmissions. */
    const int16_t *received;         /* As [realization][G]. */
    ss_link_soft_group *groups;      /* As [realization][block][soft_pitch]. */
    ss_link_comparison *comparisons; /* They are cleared for the decoding that follows. */
} ss_link_recover_args;

SS_INLINE int ss_link_saturate(int sum)
{
    return sum > INT16_MAX ? INT16_MAX : sum < -INT16_MAX ? -INT16_MAX : sum;
}

SS_INLINE void ss_link_recover_item(const ss_link_recover_args *args, uint32_t item)
{
    const ss_link_version *version = &args->version;
    uint32_t realization = item;
    const int group = ss_take_index(&realization, version->transport.blocks * version->soft_pitch /
                                                      SS_LINK_SOFT_GROUP);
    const ss_link_source_group sources = ((const ss_link_source_group *)version->sources)[group];
    const int16_t *received = args->received + (size_t)realization * version->transport.coded_bits;
    ss_link_soft_group soft = {{0}};
    if (args->combines)
        soft = args->groups[item];
    int sums[SS_LINK_SOFT_GROUP];
    SS_UNROLL
    for (int i = 0; i < SS_LINK_SOFT_GROUP; i++)
        sums[i] = sources.at[i] >= 0                ? received[sources.at[i]]
                  : sources.at[i] == SS_LINK_FILLER ? INT16_MAX
                                                    : 0;
    SS_UNROLL
    for (int i = 0; i < SS_LINK_SOFT_GROUP; i++) {
        if (args->has_repeats && sources.at[i] >= 0)
            for (int bit = version->repeats[sources.at[i]]; bit >= 0; bit = version->repeats[bit])
                sums[i] = ss_link_saturate(sums[i] + received[bit]);
        soft.at[i] = (int16_t)ss_link_saturate(soft.at[i] + sums[i]);
    }
    args->groups[item] = soft;
    if (group == 0)
        args->comparisons[realization].bit_errors = args->comparisons[realization].has_ones = 0;
}
