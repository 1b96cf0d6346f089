/* A scenario describes one link in the engine's terms. Its tables hold what all its realizations
 * share on the device. */
#pragma once

#include "engines/channel/propagation.h"
#include "engines/link/engine.h"

enum { SS_LINK_MAX_TRANSMISSIONS = 16 };

typedef struct {
    uint64_t seed;
    ss_link_transport transport;
    const char *payload_hex; /* The digits of a fixed payload, or NULL for random ones. */
    uint32_t rnti, scrambling_id;
    int transmissions;                       /* The most that a transport block gets. */
    int versions[SS_LINK_MAX_TRANSMISSIONS]; /* The redundancy version of each. */
    ss_link_slot slot;                       /* Its pointers are NULL. */
    ss_link_ofdm ofdm;                       /* Its `window_lag` is 0. */
    ss_channel_propagation propagation;
    bool fades;         /* Otherwise the multipath of `propagation` is not used. */
    double noise_power; /* That of the AWGN, where the signal at an antenna has the power 1. */
    /* The pairs of pilots that the channel estimate averages, or 0 if the receiver knows the
     * fading. */
    int estimate_window;
    ss_ldpc_decoder decoder;
} ss_link_scenario;

/* Returns the OFDM of a frame's first slot, at a subcarrier spacing of 15 kHz times 2^numerology.
 */
ss_link_ofdm ss_link_ofdm_of(int subcarriers, int numerology);

/* Returns the LDPC code with the rows that the first `transmissions` reach. */
ss_ldpc_code ss_link_code_after(const ss_link_scenario *scenario, int transmissions);

/* Returns the soft bits that the decoder keeps for a code block. */
int ss_link_soft_pitch(const ss_ldpc_code *code);

/* Initialise the tables to {0}. */
typedef struct {
    ss_link_slot slot;
    ss_ldpc_code code; /* It has the rows of all transmissions. */
    ss_link_crc transport_crc, block_crc;
    const uint32_t *fixed_payload;
    ss_link_version versions[SS_LINK_VERSIONS]; /* Only those that are sent are filled. */
    ss_buffer words, version_memory[SS_LINK_VERSIONS];
} ss_link_tables;

ss_status ss_link_tables_make(ss_link_tables *tables, const ss_link_engines *engines,
                              const ss_link_scenario *scenario, ss_error *err);
void ss_link_tables_release(ss_link_tables *tables, ss_device *device);

/* What every stage is given. */
typedef struct {
    ss_link_engines engines;
    const ss_link_scenario *scenario;
    const ss_link_tables *tables;
    ss_link_chunk chunk;
    int transmission; /* It counts from 0. */
} ss_link_context;

static inline const ss_link_version *ss_link_version_of(const ss_link_context *context)
{
    return &context->tables->versions[context->scenario->versions[context->transmission]];
}

/* Makes a buffer hold `bytes` for each realization of the chunk. */
static inline ss_status ss_link_reserve(const ss_link_context *context, ss_buffer *buffer,
                                        size_t bytes, ss_error *err)
{
    return ss_buffer_reserve(context->engines.device, buffer, bytes * context->chunk.count, err);
}
