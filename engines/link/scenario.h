/* A scenario describes one link in the engine's terms. */
#pragma once

#include "engines/channel/propagation.h"
#include "engines/link/engine.h"

enum { SS_LINK_MAX_TRANSMISSIONS = 16 };

typedef struct {
    uint64_t seed;
    ss_link_transport transport;
    const char *payload_hex; /* The digits of a fixed payload, or NULL for random ones. */
    uint32_t rnti, scrambling_id;
    int transmissions;                       /* The most times that a block is sent. */
    int versions[SS_LINK_MAX_TRANSMISSIONS]; /* The redundancy version of each transmission. */
    ss_link_slot slot;                       /* Its pointers are NULL. */
    ss_link_ofdm ofdm;                       /* Its `window_lag` is 0. */
    ss_channel_propagation propagation;
    bool fades;         /* Otherwise the multipath of `propagation` is not used. */
    double noise_power; /* The power of the AWGN, if the signal at an antenna has the power 1. */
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
