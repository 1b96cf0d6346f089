/* The tables hold what all realizations of a scenario share on the device. */
#pragma once

#include "engines/link/scenario.h"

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
