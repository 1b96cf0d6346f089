/* Reads a recording, and gives it to the channel as the transmitted signal. */
#pragma once

#include "engines/channel/apply.h"
#include "io/recording/recording.h"
#include "workloads/channel/schema.h"

/* An input with a larger sample than this was almost surely read as the wrong type. */
#define SS_CHANNEL_MAX_INPUT_PEAK 1e12

/* An input with less mean power than this counts as silent. */
#define SS_CHANNEL_MIN_INPUT_POWER 1e-40

/* An input is faint if no real or imaginary part reaches this many LSB. That is true of floats
 * between -1 and 1, and of floats of unit power. */
#define SS_CHANNEL_FAINT_PEAK 5

static inline bool ss_channel_peak_is_faint(double peak)
{
    return peak > 0 && peak < SS_CHANNEL_FAINT_PEAK;
}

static inline bool ss_channel_reads_file(const ss_channel_params *params)
{
    return params->input && !params->input_array;
}

/* Returns the factor that brings an input of this power to `amplitude`, or 1 if that is NaN. */
static inline float ss_channel_input_gain(double power, double amplitude)
{
    return isnan(amplitude) ? 1 : (float)(amplitude / sqrt(power));
}

/* Returns how many samples of a span's row come before sample `end`. */
static inline int ss_channel_samples_before(const ss_channel_span *span, int64_t end)
{
    return (int)ss_max(0, ss_min(span->count, end - span->first));
}

/* Initialise this to {0}. */
typedef struct {
    ss_recording recording;
    int64_t length; /* The number of samples that are sent, without any zeros that follow them. */

    /* The number of samples over which `power` and `peak` were measured. */
    int64_t measured_samples;
    double power; /* The mean power of all transmit antennas together, before the gain. */
    float peak;   /* The largest magnitude of a real or imaginary part, before the gain. */
    float gain;   /* The factor that brings the recording to the job's amplitude. */
    /* If this is not 0, so many samples from the start are known not to be faint. */
    int64_t loud_samples;

    ss_channel_span loaded; /* The span that `samples` holds. */
    ss_bytes host;          /* The samples that were read last, on the host. */
    ss_buffer samples;      /* The scaled samples on the device. */
} ss_channel_input;

/* Opens the point's recording, unless it is already open, and checks that it fits the job. */
ss_status ss_channel_input_select(ss_channel_input *input, const ss_channel_params *params,
                                  ss_error *err);

/* Measures the power and the peak of the samples that are sent, unless they are already known, and
 * sets the gain. */
ss_status ss_channel_input_measure(ss_channel_input *input, double amplitude, ss_error *err);

/* Says whether the samples that are sent are faint before any gain. It reads no further than the
 * first that is not, and returns false if they cannot be read. */
bool ss_channel_input_is_faint(ss_channel_input *input);

/* Loads a span of transmit antennas onto the device, with zeros after the recording's end.
 * ss_channel_input_measure must have been called. The signal stays valid until the next call. */
ss_status ss_channel_input_load(ss_channel_input *input, ss_device *device,
                                const ss_channel_span *span, ss_channel_signal *signal,
                                ss_error *err);

void ss_channel_input_release(ss_channel_input *input, ss_device *device);
