/* The decoder combines a chunk's transmissions, decodes the transport blocks that have not ended,
 * and counts those that now do. */
#pragma once

#include "engines/link/context.h"

/* Initialise a decoder to {0}. */
typedef struct {
    ss_buffer combined, ended; /* These two last from one transmission to the next. */
    ss_buffer workspace, decisions, iterations, decoded, remainders, comparisons;
} ss_link_decoder;

/* Decodes after a transmission with these soft bits, and compares with the transport blocks that
 * were `sent`. It adds to `counts`. All three lie on the device. */
ss_status ss_link_decoder_run(ss_link_decoder *decoder, const ss_link_context *context,
                              const int16_t *soft_bits, uint32_t *sent, ss_link_counts *counts,
                              ss_error *err);

double ss_link_decoder_bytes(const ss_link_scenario *scenario);
void ss_link_decoder_release(ss_link_decoder *decoder, ss_device *device);
