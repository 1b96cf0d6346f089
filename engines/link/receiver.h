/* The receiver turns a chunk's received slots into soft bits. */
#pragma once

#include "engines/link/scenario.h"

/* Initialise a receiver to {0}. */
typedef struct {
    ss_buffer estimates;
    ss_buffer soft_bits; /* As [realization][coded bit]. */
} ss_link_receiver;

/* It reads the true response `known` only if the scenario has no channel estimate. */
ss_status ss_link_receiver_run(ss_link_receiver *receiver, const ss_link_step *step,
                               const ss_complex *received, const ss_link_response *known,
                               ss_error *err);

double ss_link_receiver_bytes(const ss_link_scenario *scenario);
void ss_link_receiver_release(ss_link_receiver *receiver, ss_device *device);
