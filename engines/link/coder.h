/* The coder draws the payloads of a chunk, and turns them into LDPC codewords. */
#pragma once

#include "engines/link/context.h"

/* Initialise a coder to {0}. */
typedef struct {
    ss_buffer transport_blocks; /* As [realization][ss_link_transport_words]. */
    ss_buffer codewords;        /* As [realization][block][ss_ldpc_codeword_words]. */
    ss_buffer code_blocks, remainders;
} ss_link_coder;

ss_status ss_link_coder_run(ss_link_coder *coder, const ss_link_context *context, ss_error *err);

/* Returns the device memory that a realization needs. The other stages have the same function. */
double ss_link_coder_bytes(const ss_link_scenario *scenario);
void ss_link_coder_release(ss_link_coder *coder, ss_device *device);
