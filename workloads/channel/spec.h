/* A spec is a point of the `channel` workload that has been checked and put into the engine's
 * terms. */
#pragma once

#include "engines/channel/waveform.h"
#include "workloads/channel/input.h"

typedef struct {
    const ss_channel_params *params;
    int64_t length; /* The number of samples in a realization. */
    double rate_hz; /* The sample rate. */
    ss_channel_waveform waveform;
    double power; /* The waveform's power in LSB^2, of all transmit antennas together. */
    ss_channel_propagation propagation;
} ss_channel_spec;

/* Checks a point's parameters and fills the spec. It also selects the input file, if the point has
 * one. An input array must have passed ss_channel_array_resolve. */
ss_status ss_channel_spec_make(ss_channel_spec *spec, const ss_channel_params *params,
                               uint64_t seed, ss_channel_input *input, ss_error *err);

/* Returns the complex variance of the AWGN in LSB^2, for this transmitted power. */
double ss_channel_noise_power(const ss_channel_spec *spec, double power);

/* Returns the number of whole OFDM symbols in a realization. The receiver decides only those. */
int64_t ss_channel_ofdm_symbols(const ss_channel_spec *spec);

/* Returns the type of a received sample's real and imaginary parts. */
ss_type ss_channel_output_type(const ss_channel_spec *spec);
