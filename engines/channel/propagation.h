/* Propagation is what happens to a signal between the antennas, apart from the AWGN: multipath
 * fading, a carrier frequency offset (CFO) and phase noise. This header gives a workload the
 * parameters that describe it, and puts them into the engine's terms. */
#pragma once

#include "core/params.h"
#include "engines/channel/engine.h"
#include "engines/channel/multipath.h"
#include "engines/channel/profiles.h"

/* The choices of `profile` are those of ss_channel_flat_fading, followed by ss_channel_profiles. */
enum { SS_CHANNEL_FIRST_TDL = SS_CHANNEL_RICE + 1 };

typedef enum {
    SS_CHANNEL_NO_PHASE_NOISE,
    SS_CHANNEL_WHITE_PHASE,
    SS_CHANNEL_WIENER_PHASE
} ss_channel_phase_noise;

extern const char *const ss_channel_profile_names[];
extern const char *const ss_channel_phase_noise_names[];

#define SS_CHANNEL_DEFAULT_DELAY_SPREAD 100e-9

/* The two macros below describe these. A real parameter that is not given and has no default is
 * NaN. */
typedef struct {
    double rice_k_db, delay_spread_s, doppler_hz, tx_correlation, rx_correlation;
    double frequency_offset_hz, phase_std_rad, linewidth_hz;
    int64_t sinusoids, filter_taps;
    int profile, phase_noise;
    bool profile_given, phase_noise_given; /* The job itself sets the choice, even if to "none". */
} ss_channel_propagation_params;

#define SS_CHANNEL_OFFSET_OF(base, field) ((base) + offsetof(ss_channel_propagation_params, field))
#define SS_CHANNEL_FIELD(base, field) .name = #field, .offset = SS_CHANNEL_OFFSET_OF(base, field)

/* These two macros give rows of a workload's parameter table, from `profile` to
 * `frequency_offset_hz` and from `phase_noise` to `linewidth_hz`. A workload needs both. `base` is
 * the offset of the ss_channel_propagation_params within its own parameters. */
/* clang-format off */
#define SS_CHANNEL_FADING_PARAMS(base)                                                             \
    {SS_CHANNEL_FIELD(base, profile), .type = SS_PARAM_CHOICE,                                     \
     .choices = ss_channel_profile_names, .default_value = "none",                                 \
     .given_offset = SS_CHANNEL_OFFSET_OF(base, profile_given),                                    \
     .help = "The fading model and power delay profile of each link, scaled to a mean power gain " \
             "of 1"},                                                                              \
    {SS_CHANNEL_FIELD(base, rice_k_db), .type = SS_PARAM_REAL, .min = -100, .max = 100,            \
     .unit = "dB",                                                                                 \
     .help = "The K-factor of the rice profile, which is the line-of-sight power divided by the "  \
             "diffuse power"},                                                                     \
    {SS_CHANNEL_FIELD(base, delay_spread_s), .type = SS_PARAM_REAL,                                \
     .default_value = SS_PARAM_DEFAULT(SS_CHANNEL_DEFAULT_DELAY_SPREAD), .max = 0.01, .unit = "s", \
     .help = "The RMS delay spread of the profiles TDL-A to TDL-E",                                \
     .hint = "it is in seconds, so 100 ns is 100e-9"},                                             \
    {SS_CHANNEL_FIELD(base, doppler_hz), .type = SS_PARAM_REAL, .default_value = "0", .max = 1e9,  \
     .unit = "Hz",                                                                                 \
     .help = "The maximum Doppler shift, which is the speed times the carrier frequency divided "  \
             "by the speed of light"},                                                             \
    {SS_CHANNEL_FIELD(base, tx_correlation), .type = SS_PARAM_REAL, .default_value = "0",          \
     .max = 1,                                                                                     \
     .help = "The correlation between the first and the last transmit antenna, which is 3GPP's "   \
             "alpha or beta"},                                                                     \
    {SS_CHANNEL_FIELD(base, rx_correlation), .type = SS_PARAM_REAL, .default_value = "0",          \
     .max = 1,                                                                                     \
     .help = "The correlation between the first and the last receive antenna, which is 3GPP's "    \
             "alpha or beta"},                                                                     \
    {SS_CHANNEL_FIELD(base, sinusoids), .type = SS_PARAM_INTEGER, .default_value = "32", .min = 1, \
     .max = 1024,                                                                                  \
     .help = "The number of sinusoids that are summed for the gain of a time-varying path"},       \
    {SS_CHANNEL_FIELD(base, filter_taps), .type = SS_PARAM_INTEGER, .default_value = "16",         \
     .min = 4, .max = 256,                                                                         \
     .help = "The length of each path's fractional-delay filter, which must be even. A longer "    \
             "filter loses less at the edges of the band"},                                        \
    {SS_CHANNEL_FIELD(base, frequency_offset_hz), .type = SS_PARAM_REAL, .default_value = "0",     \
     .min = -5e11, .max = 5e11, .unit = "Hz",                                                      \
     .help = "The carrier frequency offset (CFO), at most half the sample rate either way"}

#define SS_CHANNEL_PHASE_NOISE_PARAMS(base)                                                        \
    {SS_CHANNEL_FIELD(base, phase_noise), .type = SS_PARAM_CHOICE,                                 \
     .choices = ss_channel_phase_noise_names, .default_value = "none",                             \
     .given_offset = SS_CHANNEL_OFFSET_OF(base, phase_noise_given),                                \
     .help = "The phase noise model: white is independent at each sample and antenna, and wiener " \
             "is a random walk that all antennas share"},                                          \
    {SS_CHANNEL_FIELD(base, phase_std_rad), .type = SS_PARAM_REAL, .max = 10, .unit = "rad",       \
     .help = "The standard deviation of white phase noise. Default: sqrt(2 pi 0.003 / the sample " \
             "rate)"},                                                                             \
    {SS_CHANNEL_FIELD(base, linewidth_hz), .type = SS_PARAM_REAL, .max = 1e12, .unit = "Hz",       \
     .help = "The linewidth of Wiener phase noise, as the full width at half power"}
/* clang-format on */

/* What the rest of a point decides about its propagation. */
typedef struct {
    uint64_t seed;
    double rate_hz; /* The sample rate. */
    /* The parameter with which the sample rate rises and falls, for a message to name. */
    const char *rate_name;
    int tx, rx; /* The numbers of transmit and receive antennas. */
} ss_channel_setup;

typedef struct {
    ss_channel_multipath multipath;
    double path_delays_s[SS_CHANNEL_MAX_PATHS];
    ss_channel_filter layout; /* The filter's layout, without taps. */
    /* `noise` and `truncate` are left 0, for the workload to set. */
    ss_channel_impairments impairments;
    /* The standard deviation of the Wiener phase noise from one sample to the next, or 0 for
     * none. */
    double wiener_increment_rad;
} ss_channel_propagation;

/* Fills `propagation`. It refuses parameters that contradict each other or have no effect,
 * frequencies beyond half the sample rate, and paths later than SS_CHANNEL_MAX_DELAY. */
ss_status ss_channel_propagation_make(ss_channel_propagation *propagation,
                                      const ss_channel_propagation_params *params,
                                      const ss_channel_setup *setup, ss_error *err);

/* Makes the Wiener phase noise over `args->span` in the buffer `phases`, and points `args->phases`
 * at it. It does nothing if there is no such noise. */
ss_status ss_channel_propagation_wiener_phase(const ss_channel_propagation *propagation,
                                              ss_device *device, const ss_channel_engine *engine,
                                              ss_buffer *phases, ss_channel_apply_args *args,
                                              ss_error *err);

/* Returns the size of that buffer for one realization, over this many samples. */
double ss_channel_propagation_wiener_bytes(const ss_channel_propagation *propagation,
                                           double samples);
