/* The radio channel between a slot's layers and its receive antennas, without the AWGN. It
 * gives its true response, and sends slots through the channel engine as OFDM samples. */
#pragma once

#include "engines/channel/fader.h"
#include "engines/link/context.h"

/* Initialise it to {0}. */
typedef struct {
    ss_link_ofdm ofdm; /* This has the receiver's window. */
    ss_channel_fader fader;
    ss_link_response_args paths;
    ss_channel_fft_plans *inverse_plans, *forward_plans;
    ss_buffer filters, path_spectra, gains, response;
    ss_buffer spectra, sent, received, identity, phases, sums;
} ss_link_channel;

/* Says whether the subcarriers or the OFDM symbols can interfere with each other. If they cannot,
 * the channel only multiplies each resource element by its response, and no samples are needed. */
bool ss_link_channel_needs_samples(const ss_link_scenario *scenario);

ss_status ss_link_channel_prepare(ss_link_channel *channel, const ss_link_engines *engines,
                                  const ss_link_scenario *scenario, ss_error *err);

/* Gives the response in the middle of each FFT window. */
ss_status ss_link_channel_response(ss_link_channel *channel, const ss_link_context *context,
                                   ss_link_response *response, ss_error *err);

/* Sends `receive->sent` as samples, and sets its `spectra`, `fft_size` and `scale`. */
ss_status ss_link_channel_send(ss_link_channel *channel, const ss_link_context *context,
                               ss_link_receive_args *receive, ss_error *err);

double ss_link_channel_bytes(const ss_link_scenario *scenario);
void ss_link_channel_release(ss_link_channel *channel, const ss_link_engines *engines);
