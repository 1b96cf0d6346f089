/* The chain runs realizations through the link engine's stages on one device, chunk by chunk. */
#pragma once

#include "core/sink.h"
#include "engines/link/coder.h"
#include "engines/link/decoder.h"
#include "engines/link/radio.h"
#include "engines/link/receiver.h"

/* Initialise a chain to {0}. It keeps its buffers and FFT plans from one point to the next. */
typedef struct {
    ss_link_context context;
    ss_link_tables tables;
    ss_link_coder coder;
    ss_link_radio radio;
    ss_link_receiver receiver;
    ss_link_decoder decoder;
    ss_buffer counts, stored;
} ss_link_chain;

/* Sets the scenario, which must stay valid while the chain runs it. */
ss_status ss_link_chain_prepare(ss_link_chain *chain, ss_device *device,
                                const ss_link_scenario *scenario, ss_error *err);

/* Runs `count` realizations in chunks of `chunk_size`, and adds to `counts`. If `sink` is not NULL,
 * it gets the arrays of their first transmissions. */
ss_status ss_link_chain_run(ss_link_chain *chain, uint64_t first, int64_t count, int chunk_size,
                            ss_link_counts *counts, ss_sink *sink, ss_error *err);

/* Returns the device memory that each realization of a chunk needs. */
double ss_link_chain_bytes(const ss_link_scenario *scenario);

/* Returns the further memory that a realization needs if its arrays are stored. */
double ss_link_chain_stored_bytes(const ss_link_scenario *scenario);
void ss_link_chain_release(ss_link_chain *chain);
