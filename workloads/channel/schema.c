#include "workloads/channel/schema.h"

static const char *const waveforms[] = {
    [SS_CHANNEL_CONSTANT] = "constant", [SS_CHANNEL_QPSK] = "qpsk",
    [SS_CHANNEL_16QAM] = "16qam",       [SS_CHANNEL_64QAM] = "64qam",
    [SS_CHANNEL_256QAM] = "256qam",     NULL};

static const char *const sample_types[] = {
    [SS_CHANNEL_INT16] = "int16", [SS_CHANNEL_FLOAT32] = "float32", NULL};

static const char *const roundings[] = {
    [SS_CHANNEL_NEAREST] = "nearest", [SS_CHANNEL_TRUNCATE] = "truncate", NULL};

#define FIELD(field) .name = #field, .offset = offsetof(ss_channel_params, field)
#define GIVEN(field) .given_offset = offsetof(ss_channel_params, field)
#define ANTENNAS                                                                                   \
    .type = SS_PARAM_INTEGER, .default_value = "1", .min = 1, .max = SS_CHANNEL_MAX_ANTENNAS
#define SWITCH(on) .type = SS_PARAM_BOOL, .default_value = (on), .not_sweepable = true

const ss_param ss_channel_param_table[] = {
    {FIELD(waveform), .type = SS_PARAM_CHOICE, .choices = waveforms, .default_value = "qpsk",
     .default_unless = "input",
     .help = "The modulation of the random Gray-coded symbols, one for each sample or subcarrier"},
    {FIELD(input), .type = SS_PARAM_INPUT, .array_offset = offsetof(ss_channel_params, input_array),
     .help =
         "A recording to send in place of a waveform, with one channel for each transmit antenna"},
    {FIELD(datatype), .type = SS_PARAM_TEXT,
     .help = "The SigMF sample type of a raw input file, such as cf32_le"},
    {FIELD(amplitude), .type = SS_PARAM_REAL, .default_value = "1000", .default_unless = "input",
     .max = 1e9, .unit = "steps",
     .help = "The RMS amplitude of all transmit antennas together. A step is one LSB of the int16 "
             "samples. By default, an input keeps its own amplitude"},
    {FIELD(length), .type = SS_PARAM_INTEGER, .default_value = "61440", .default_unless = "input",
     .min = 1, .max = 1e13,
     .help = "The number of samples in a realization. By default, the whole of an input is sent"},
    {FIELD(sample_rate), .type = SS_PARAM_REAL, .default_value = "30.72e6",
     .default_unless = "input", .min = 1, .max = 1e12, .unit = "Hz",
     .help = "The sample rate. By default, an input has the rate that it declares"},
    {FIELD(realizations), .type = SS_PARAM_INTEGER, .default_value = "1", .min = 1, .max = 1e15,
     GIVEN(realizations_given),
     .help = "The number of independent draws of the symbols, the fading and the noise"},
    {FIELD(offset), .type = SS_PARAM_INTEGER, .default_value = "0", .max = (double)INT64_MAX,
     .help = "The index of the first realization, counted from 0, so that a later job can add new "
             "ones"},
    {FIELD(tx_antennas), ANTENNAS, GIVEN(tx_antennas_given),
     .help = "The number of transmit antennas, each of which sends its own symbols"},
    {FIELD(rx_antennas), ANTENNAS,
     .help = "The number of receive antennas, each of which has its own noise"},
    {FIELD(subcarriers), .type = SS_PARAM_INTEGER, .default_value = "0", .max = 1 << 20,
     .help = "The number of OFDM subcarriers, all of which carry data; 0 means a single carrier"},
    {FIELD(cyclic_prefix), .type = SS_PARAM_INTEGER, .default_value = "0", .max = 1 << 20,
     .unit = "samples",
     .help = "The length of the OFDM cyclic prefix, which must cover the longest path and any "
             "filter_taps beyond 16"},
    {FIELD(allow_short_prefix), .type = SS_PARAM_BOOL, .default_value = "false",
     .help =
         "Allow a cyclic prefix shorter than the longest path, to study inter-symbol interference"},
    SS_CHANNEL_FADING_PARAMS(offsetof(ss_channel_params, propagation)),
    {FIELD(snr_db), .type = SS_PARAM_REAL, .default_value = "20", .default_unless = "noise_power",
     .min = -100, .max = 300, .unit = "dB",
     .help = "The SNR, which is the total transmitted power divided by the AWGN power at each "
             "receive antenna"},
    {FIELD(noise_power), .type = SS_PARAM_REAL, .max = 1e18, .unit = "steps^2",
     .help = "The complex variance of the AWGN, in place of snr_db. A step is one LSB of the int16 "
             "samples"},
    SS_CHANNEL_PHASE_NOISE_PARAMS(offsetof(ss_channel_params, propagation)),
    {FIELD(sample_type), .type = SS_PARAM_CHOICE, .choices = sample_types, .default_value = "int16",
     .not_sweepable = true,
     .help = "The type of the received samples: int16 is rounded and saturates, and float32 has "
             "the same scale but does neither"},
    {FIELD(rounding), .type = SS_PARAM_CHOICE, .choices = roundings, .default_value = "nearest",
     .help =
         "The rounding to int16: to the nearest integer, or truncated toward zero. Both saturate"},
    {FIELD(measure_ber), SWITCH("false"),
     .help = "Measure the BER and the EVM with a receiver that knows the fading. It needs a flat "
             "channel or OFDM"},
    {FIELD(min_errors), .type = SS_PARAM_INTEGER, .default_value = "0", .max = 1e15,
     .help = "End a point after the first whole units that hold this many bit errors, with "
             "realizations as the cap; 0 runs them all. It needs measure_ber, and store = false"},
    {FIELD(store), SWITCH("true"), .help = "Store the received samples"},
    {FIELD(store_transmitted), SWITCH("false"), .help = "Store the transmitted samples"},
    {FIELD(store_gains), SWITCH("false"), .help = "Store the complex gain of each path"},
    {FIELD(gain_step), .type = SS_PARAM_INTEGER, .default_value = "1024", .min = 1, .max = 1e13,
     .unit = "samples", .help = "The spacing in time of the stored path gains"},
    {FIELD(batch), .type = SS_PARAM_INTEGER, .min = 1, .max = 1e15,
     .help = "The number of realizations in a unit of work. Default: chosen from the size of the "
             "job, or with min_errors from that of one realization"},
    {0}};

const char *const ss_channel_axes[] = {[SS_CHANNEL_AXIS_REALIZATION] = "realization",
                                       [SS_CHANNEL_AXIS_RX] = "rx",
                                       [SS_CHANNEL_AXIS_TX] = "tx",
                                       [SS_CHANNEL_AXIS_SAMPLE] = "sample",
                                       [SS_CHANNEL_AXIS_IQ] = "iq",
                                       [SS_CHANNEL_AXIS_PATH] = "path",
                                       [SS_CHANNEL_AXIS_TIME] = "time",
                                       NULL};

const ss_array ss_channel_arrays[] = {
    [SS_CHANNEL_SAMPLES] = {.name = "samples",
                            .role = SS_ARRAY_HYPERSLABS,
                            .type = SS_TYPE_CHOSEN,
                            .ndim = 4,
                            .axes = {SS_CHANNEL_AXIS_REALIZATION, SS_CHANNEL_AXIS_RX,
                                     SS_CHANNEL_AXIS_SAMPLE, SS_CHANNEL_AXIS_IQ},
                            .units = "steps",
                            .long_name = "received samples, real part first (with store)"},
    [SS_CHANNEL_TRANSMITTED] = {.name = "transmitted",
                                .role = SS_ARRAY_HYPERSLABS,
                                .type = SS_TYPE_C64,
                                .ndim = 3,
                                .axes = {SS_CHANNEL_AXIS_REALIZATION, SS_CHANNEL_AXIS_TX,
                                         SS_CHANNEL_AXIS_SAMPLE},
                                .units = "steps",
                                .long_name = "transmitted samples (with store_transmitted)"},
    [SS_CHANNEL_GAINS] = {.name = "gains",
                          .role = SS_ARRAY_HYPERSLABS,
                          .type = SS_TYPE_C64,
                          .ndim = 5,
                          .axes = {SS_CHANNEL_AXIS_REALIZATION, SS_CHANNEL_AXIS_RX,
                                   SS_CHANNEL_AXIS_TX, SS_CHANNEL_AXIS_PATH, SS_CHANNEL_AXIS_TIME},
                          .units = "1",
                          .long_name =
                              "complex path gain at every gain_step samples (with store_gains)"},
    [SS_CHANNEL_BER] = {.name = "ber",
                        .type = SS_TYPE_F64,
                        .units = "1",
                        .long_name = "bit error rate (with measure_ber)",
                        .on_terminal = true},
    [SS_CHANNEL_BER_STDERR] = {.name = "ber_stderr",
                               .type = SS_TYPE_F64,
                               .units = "1",
                               .long_name = "standard error of the bit error rate, from its spread "
                                            "over two or more realizations (with measure_ber)",
                               .on_terminal = true},
    [SS_CHANNEL_BIT_ERRORS] =
        {.name = "bit_errors",
         .type = SS_TYPE_I64,
         .units = "1",
         .long_name = "number of bits that the receiver decided wrongly (with measure_ber)",
         .on_terminal = true},
    [SS_CHANNEL_BITS] = {.name = "bits",
                         .type = SS_TYPE_I64,
                         .units = "1",
                         .long_name =
                             "number of bits that the receiver decided (with measure_ber)"},
    [SS_CHANNEL_EVM] = {.name = "evm",
                        .type = SS_TYPE_F64,
                        .units = "1",
                        .long_name = "error vector magnitude (EVM): RMS error of the equalised "
                                     "symbols divided by the RMS of those sent (with measure_ber)",
                        .on_terminal = true},
    [SS_CHANNEL_OUTPUT_POWER] = {.name = "output_power",
                                 .type = SS_TYPE_F64,
                                 .units = "steps^2",
                                 .long_name = "mean power of the received samples",
                                 .on_terminal = true},
    [SS_CHANNEL_CLIPPED] =
        {.name = "clipped",
         .type = SS_TYPE_F64,
         .units = "1",
         .long_name = "fraction of the received real and imaginary parts that saturated int16",
         .on_terminal = true},
    [SS_CHANNEL_PATH_DELAY] = {.name = "path_delay_s",
                               .type = SS_TYPE_F64,
                               .ndim = 1,
                               .axes = {SS_CHANNEL_AXIS_PATH},
                               .units = "s",
                               .long_name = "delay of each path"},
    [SS_CHANNEL_FILTER_DELAY] = {.name = "filter_delay",
                                 .type = SS_TYPE_I32,
                                 .units = "samples",
                                 .long_name =
                                     "delay that the fractional-delay filter adds to every path"},
    [SS_CHANNEL_SAMPLE_RATE] = {.name = "sample_rate_hz",
                                .type = SS_TYPE_F64,
                                .units = "Hz",
                                .long_name = "sample rate of the job or of its input"},
    {0}};
