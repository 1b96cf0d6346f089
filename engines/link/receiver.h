/* The receiver turns a chunk's received slots into soft bits. */
#pragma once

#include "engines/link/context.h"

/* Initialise a receiver to {0}. */
typedef struct {
    ss_buffer estimates;
    ss_buffer soft_bits; /* As [realization][coded bit]. */
} ss_link_receiver;

/* Fills the route's `demap` from its `receive`, as for a receiver that knows the response. */
ss_status ss_link_receiver_plan(ss_link_receiver *receiver, const ss_link_context *context,
                                ss_link_route *route, ss_error *err);

/* Makes the soft bits of the route's received slots. It estimates the response if the scenario says
 * so. */
ss_status ss_link_receiver_run(ss_link_receiver *receiver, const ss_link_context *context,
                               ss_link_route *route, ss_error *err);

double ss_link_receiver_bytes(const ss_link_scenario *scenario);
void ss_link_receiver_release(ss_link_receiver *receiver, ss_device *device);
