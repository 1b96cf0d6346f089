/* The parameters, axes and arrays of the `channel` workload. */
#pragma once

#include "core/workload.h"
#include "engines/channel/propagation.h"

/* The choices of `waveform`. Choice m has 2^m PAM levels on each axis. */
typedef enum {
    SS_CHANNEL_CONSTANT,
    SS_CHANNEL_QPSK,
    SS_CHANNEL_16QAM,
    SS_CHANNEL_64QAM,
    SS_CHANNEL_256QAM
} ss_channel_modulation;

typedef enum { SS_CHANNEL_NEAREST, SS_CHANNEL_TRUNCATE } ss_channel_rounding;

typedef enum { SS_CHANNEL_INT16, SS_CHANNEL_FLOAT32 } ss_channel_sample_type;

/* The default of sample_rate, which must equal that in the parameter table. */
#define SS_CHANNEL_DEFAULT_SAMPLE_RATE 30.72e6

/* ss_channel_param_table describes these. A parameter that is not given and has no default that
 * applies is NaN if it is real, 0 if it is an integer, -1 if it is a choice, and NULL if it is
 * text. */
typedef struct {
    const char *input, *datatype;
    const ss_input_array *input_array; /* If this is not NULL, `input` names no file. */
    ss_channel_propagation_params propagation;
    double amplitude, sample_rate, snr_db, noise_power;
    int64_t length, realizations, offset, tx_antennas, rx_antennas;
    int64_t subcarriers, cyclic_prefix, gain_step, batch, min_errors;
    int waveform, sample_type, rounding;
    bool allow_short_prefix, measure_ber, store, store_transmitted, store_gains;
    bool realizations_given, tx_antennas_given; /* The job sets the number, even if to 1. */
} ss_channel_params;

enum {
    SS_CHANNEL_AXIS_REALIZATION,
    SS_CHANNEL_AXIS_RX,
    SS_CHANNEL_AXIS_TX,
    SS_CHANNEL_AXIS_SAMPLE,
    SS_CHANNEL_AXIS_IQ,
    SS_CHANNEL_AXIS_PATH,
    SS_CHANNEL_AXIS_TIME
};

enum {
    SS_CHANNEL_SAMPLES,
    SS_CHANNEL_TRANSMITTED,
    SS_CHANNEL_GAINS,
    SS_CHANNEL_BER,
    SS_CHANNEL_BER_STDERR,
    SS_CHANNEL_BIT_ERRORS,
    SS_CHANNEL_BITS,
    SS_CHANNEL_EVM,
    SS_CHANNEL_OUTPUT_POWER,
    SS_CHANNEL_CLIPPED,
    SS_CHANNEL_PATH_DELAY,
    SS_CHANNEL_FILTER_DELAY,
    SS_CHANNEL_SAMPLE_RATE
};

extern const ss_param ss_channel_param_table[];
extern const char *const ss_channel_axes[];
extern const ss_array ss_channel_arrays[];
