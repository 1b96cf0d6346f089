/* The sizes of the shared channel's coding, from 3GPP TS 38.212, sections 5.2.2, 5.4.2 and 7.2.
 *
 * A transport block is a payload of A bits and its cyclic redundancy check (CRC). It is cut into C
 * code blocks of K' bits, each with a CRC of its own if there are several. Zeros, called fillers,
 * pad a code block to the LDPC code's K bits. The codeword, without its first two columns and its
 * fillers, forms a circular buffer, from which rate matching reads E bits. */
#pragma once

#include "engines/ldpc/code.h"

enum { SS_LINK_VERSIONS = 4, SS_LINK_PUNCTURED_COLUMNS = 2, SS_LINK_LONG_CRC_BITS = 24 };

typedef struct {
    int payload_bits, crc_bits;   /* A, and the length of its CRC. */
    int blocks, block_bits;       /* C and K'. */
    int transport_bits_per_block; /* The bits of the transport block in each code block. */
    int graph, lifting, info_columns;
    int buffer_bits; /* The length of the circular buffer. */
    int coded_bits;  /* G, the bits of one transmission. */
    int bits_per_symbol, layers;
} ss_link_transport;

SS_BEGIN_C

/* Returns the sizes for a payload whose target code rate is rate_bits / rate_whole. They are usable
 * only if `blocks` times `transport_bits_per_block` is the payload with its CRC. */
ss_link_transport ss_link_transport_of(int payload_bits, int coded_bits, int64_t rate_bits,
                                       int64_t rate_whole, int bits_per_symbol, int layers);

/* Returns the position in the circular buffer at which a redundancy version starts. */
int ss_link_version_start(const ss_link_transport *transport, int version);

/* Returns the number of the LDPC code's rows that a redundancy version reaches. */
int ss_link_version_rows(const ss_link_transport *transport, int version);

SS_END_C

/* Returns where a code block starts among the G bits. The blocks get whole symbols on all layers,
 * and the last ones get what is left over. `block` may be C. */
SS_INLINE int ss_link_block_start(const ss_link_transport *transport, int block)
{
    const int group = transport->bits_per_symbol * transport->layers,
              groups = transport->coded_bits / group;
    const int longer = block - (transport->blocks - groups % transport->blocks);
    return group * (block * (groups / transport->blocks) + (longer > 0 ? longer : 0));
}

/* Returns the position in the circular buffer of the first bit at or after a codeword's position.
 */
SS_INLINE int ss_link_buffer_position(const ss_link_transport *transport, int position)
{
    const int first = SS_LINK_PUNCTURED_COLUMNS * transport->lifting;
    const int64_t fillers =
        ss_min(position, (int64_t)transport->info_columns * transport->lifting) -
        transport->block_bits;
    return position - first - (int)ss_max(0, fillers);
}

/* Returns the position in the codeword of a position in the circular buffer. */
SS_INLINE int ss_link_codeword_position(const ss_link_transport *transport, int position)
{
    const int info_bits = transport->info_columns * transport->lifting;
    const int parity = position - ss_link_buffer_position(transport, info_bits);
    return parity < 0 ? position + SS_LINK_PUNCTURED_COLUMNS * transport->lifting
                      : info_bits + parity;
}
