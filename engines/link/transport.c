#include "engines/link/transport.h"

static int choose_graph(int payload_bits, int64_t rate_bits, int64_t rate_whole)
{
    return payload_bits <= 292 || (payload_bits <= 3824 && 100 * rate_bits <= 67 * rate_whole) ||
                   4 * rate_bits <= rate_whole
               ? 2
               : 1;
}

/* Returns the number of columns that the code blocks may fill, which decides the lifting size. */
static int filled_columns(int graph, int bits)
{
    return graph == 1 ? 22 : bits > 640 ? 10 : bits > 560 ? 9 : bits > 192 ? 8 : 6;
}

ss_link_transport ss_link_transport_of(int payload_bits, int coded_bits, int64_t rate_bits,
                                       int64_t rate_whole, int bits_per_symbol, int layers)
{
    ss_link_transport t = {.payload_bits = payload_bits,
                           .crc_bits = payload_bits > 3824 ? SS_LINK_LONG_CRC_BITS : 16,
                           .graph = choose_graph(payload_bits, rate_bits, rate_whole),
                           .coded_bits = coded_bits,
                           .bits_per_symbol = bits_per_symbol,
                           .layers = layers};
    const ss_ldpc_code largest = ss_ldpc_code_of(t.graph, SS_LDPC_MAX_LIFTING);
    const int bits = payload_bits + t.crc_bits, most = largest.info_columns * SS_LDPC_MAX_LIFTING;
    t.info_columns = largest.info_columns;
    t.blocks = bits <= most ? 1 : (int)ss_ceil_div(bits, most - SS_LINK_LONG_CRC_BITS);
    t.transport_bits_per_block = bits / t.blocks;
    t.block_bits = t.transport_bits_per_block + (t.blocks > 1 ? SS_LINK_LONG_CRC_BITS : 0);
    t.lifting = ss_ldpc_lifting_from((int)ss_ceil_div(t.block_bits, filled_columns(t.graph, bits)));
    t.buffer_bits = ss_link_buffer_position(&t, ss_ldpc_columns(&largest) * t.lifting);
    return t;
}

int ss_link_version_start(const ss_link_transport *transport, int version)
{
    static const int columns[2][SS_LINK_VERSIONS] = {{0, 17, 33, 56}, {0, 13, 25, 43}};
    const int column = SS_LINK_PUNCTURED_COLUMNS + columns[transport->graph - 1][version];
    return ss_link_buffer_position(transport, column * transport->lifting);
}

int ss_link_version_rows(const ss_link_transport *transport, int version)
{
    const int longest =
        transport->coded_bits - ss_link_block_start(transport, transport->blocks - 1);
    const int end =
        (int)ss_min(transport->buffer_bits, ss_link_version_start(transport, version) + longest);
    const int last_column = ss_link_codeword_position(transport, end - 1) / transport->lifting;
    return (int)ss_max(SS_LDPC_CORE_ROWS, last_column + 1 - transport->info_columns);
}
