/* The radio turns a chunk's codewords into slots, and gives what the antennas receive of them. */
#pragma once

#include "engines/link/channel.h"

/* Initialise a radio to {0}, and prepare its `channel` for each scenario. */
typedef struct {
    ss_link_channel channel;
    ss_buffer sent;     /* As [realization][layer][symbol][subcarrier]. */
    ss_buffer received; /* As [realization][rx][symbol][subcarrier]. */
} ss_link_radio;

/* Fills the route's `map` and `receive` for a transmission, except for their slots. With
 * `wants_response`, the latter has the true response even if the radio does not need it. */
ss_status ss_link_radio_plan(ss_link_radio *radio, const ss_link_context *context,
                             const uint32_t *codewords, bool wants_response, ss_link_route *route,
                             ss_error *err);

/* Makes the sent and the received slots, and points the route at them. */
ss_status ss_link_radio_run(ss_link_radio *radio, const ss_link_context *context,
                            ss_link_route *route, ss_error *err);

double ss_link_radio_bytes(const ss_link_scenario *scenario);
void ss_link_radio_release(ss_link_radio *radio, const ss_link_engines *engines);
