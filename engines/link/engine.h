/* The link engine has the stages of a 5G NR shared channel that lie around the LDPC engine and the
 * channel engine. Each stage works on a chunk of realizations, and has buffers of its own kind:
 *
 *   coder.h     bits       payload, CRC, code blocks, LDPC encoding
 *   radio.h     symbols    rate matching, scrambling, QAM, OFDM, the channel (channel.h) and AWGN
 *   receiver.h  soft bits  channel estimation, LMMSE, demapping
 *   decoder.h   bits       soft combining, LDPC decoding, CRC, HARQ
 *
 * This header is the interface that each back end implements. docs/link.md has the formulas. */
#pragma once

#include "engines/channel/engine.h"
#include "engines/ldpc/engine.h"
#include "engines/link/crc.h"
#include "engines/link/demapping.h"
#include "engines/link/estimation.h"
#include "engines/link/harq.h"
#include "engines/link/rate_matching.h"
#include "engines/link/reception.h"

/* These kernels are written once for both devices, as core/kernel.h describes. */
#define SS_LINK_KERNELS(X)                                                                         \
    X(make_payloads, ss_link_bits_args, ss_link_payload_item)                                      \
    X(divide, ss_link_crc_args, ss_link_divide_item)                                               \
    X(append, ss_link_crc_args, ss_link_append_item)                                               \
    X(segment, ss_link_bits_args, ss_link_segment_item)                                            \
    X(make_places, ss_link_version, ss_link_places_item)                                           \
    X(make_sources, ss_link_version, ss_link_sources_item)                                         \
    X(map, ss_link_map_args, ss_link_map_item)                                                     \
    X(place_subcarriers, ss_link_ofdm_args, ss_link_place_subcarriers_item)                        \
    X(add_prefixes, ss_link_ofdm_args, ss_link_add_prefixes_item)                                  \
    X(cut_windows, ss_link_ofdm_args, ss_link_cut_windows_item)                                    \
    X(make_path_spectra, ss_link_response_args, ss_link_path_spectra_item)                         \
    X(make_path_gains, ss_link_response_args, ss_link_path_gains_item)                             \
    X(add_paths, ss_link_response_args, ss_link_add_paths_item)                                    \
    X(expand_response, ss_link_expand_args, ss_link_expand_response_item)                          \
    X(estimate, ss_link_estimate_args, ss_link_estimate_item)                                      \
    X(demap_1, ss_link_demap_args, ss_link_demap_1_item)                                           \
    X(demap_2, ss_link_demap_args, ss_link_demap_2_item)                                           \
    X(demap_3, ss_link_demap_args, ss_link_demap_3_item)                                           \
    X(demap_4, ss_link_demap_args, ss_link_demap_4_item)                                           \
    X(recover, ss_link_recover_args, ss_link_recover_item)                                         \
    X(join, ss_link_bits_args, ss_link_join_item)                                                  \
    X(score, ss_link_score_args, ss_link_score_item)                                               \
    X(unpack, ss_link_unpack_args, ss_link_unpack_item)                                            \
    X(make_llrs, ss_link_llr_args, ss_link_llr_item)

/* The arguments of the three stages from codewords to soft bits. */
typedef struct {
    ss_link_map_args map;
    ss_link_receive_args receive;
    ss_link_demap_args demap;
} ss_link_route;

typedef struct {
    SS_LINK_KERNELS(SS_KERNEL_MEMBER)
    /* Makes the received slots, as reception.h describes. */
    ss_status (*receive)(ss_device *device, const ss_link_receive_args *args, ss_error *err);
    /* Does the work of `map`, `receive` and `demap_1` in one kernel, and keeps only the soft bits.
     * That needs one layer, no OFDM samples and a known response. It is NULL where it would gain
     * little. */
    ss_status (*send_directly)(ss_device *device, const ss_link_route *route, ss_error *err);
} ss_link_engine;

/* A device, with its back ends of the three engines. */
typedef struct {
    ss_device *device;
    const ss_link_engine *link;
    const ss_ldpc_engine *ldpc;
    const ss_channel_engine *channel;
} ss_link_engines;

/* The realizations that pass through the stages together. Each of their arrays has fewer than 2^31
 * items. */
typedef struct {
    uint64_t first;
    int count;
} ss_link_chunk;
