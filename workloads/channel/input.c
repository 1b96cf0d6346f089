#include "workloads/channel/input.h"

#include "core/text.h"
#include "engines/channel/rows.h"

#include <inttypes.h>
#include <string.h>

static ss_status open_recording(ss_channel_input *input, const ss_channel_params *params,
                                ss_error *err)
{
    ss_recording *recording = &input->recording;
    if (ss_recording_is_open_as(recording, params->input, params->datatype, params->sample_rate))
        return SS_OK;
    input->measured_samples = input->loud_samples = input->loaded.count = 0;
    if (ss_recording_open(recording, params->input, params->datatype, params->sample_rate, err))
        return err->parameter[0] ? err->status : ss_error_set_parameter(err, "input");
    return SS_OK;
}

ss_status ss_channel_input_select(ss_channel_input *input, const ss_channel_params *params,
                                  ss_error *err)
{
    const ss_recording *recording = &input->recording;
    if (open_recording(input, params, err))
        return err->status;
    input->length =
        params->length ? ss_min(params->length, recording->samples) : recording->samples;
    if (recording->channels != params->tx_antennas)
        return ss_refuse_parameter(err, "input",
                                   "%s has %" PRId64 " channel%s, but "
                                   "tx_antennas is %" PRId64
                                   "; each antenna needs one channel, and only SigMF metadata can "
                                   "declare several (core:num_channels)",
                                   recording->path, recording->channels,
                                   ss_plural(recording->channels), params->tx_antennas);
    if (!(recording->rate_hz >= 1 && recording->rate_hz <= 1e12))
        return ss_refuse_parameter(err, "input",
                                   "%s: core:sample_rate must be from 1 to 1e12 Hz, not %g",
                                   recording->metadata_path, recording->rate_hz);
    if (recording->samples == 0)
        return ss_refuse_parameter(err, "input", "%s holds no samples, so there is nothing to send",
                                   recording->path);
    /* The centre frequency is not needed. This call refuses a recording that has a gap or is
     * retuned within the samples that are sent. */
    double centre_hz;
    if (ss_recording_centre_frequency(recording, 0, input->length, "set length to stop before it",
                                      &centre_hz, err))
        return ss_error_set_parameter(err, "input");
    return SS_OK;
}

/* Reads a span into `host`. Zeros follow the recording's last sample. */
static ss_status read_span(ss_channel_input *input, const ss_channel_span *span, ss_error *err)
{
    const int recorded = ss_channel_samples_before(span, input->recording.samples);
    ss_status status = ss_bytes_resize(
        &input->host, sizeof(ss_complex) * (size_t)span->antennas * span->count, err);
    for (int i = 0; status == SS_OK && i < span->antennas; i++) {
        ss_complex *row = (ss_complex *)input->host.data + (size_t)i * span->count;
        memset(row + recorded, 0, sizeof *row * (span->count - recorded));
        if (recorded > 0)
            status = ss_recording_read(&input->recording, span->first_antenna + i, span->first,
                                       recorded, row, err);
    }
    return status;
}

/* Adds the level of the next block of samples to `level`, and moves `next` past that block. */
static ss_status add_block(ss_channel_input *input, int64_t *next, ss_channel_level *level,
                           ss_error *err)
{
    enum { SAMPLES_AT_ONCE = 1 << 14 };
    const ss_channel_span span = {.antennas = (int)input->recording.channels,
                                  .first = *next,
                                  .count = (int)ss_min(SAMPLES_AT_ONCE, input->length - *next)};
    if (read_span(input, &span, err))
        return err->status;
    const float *parts = (const float *)input->host.data;
    for (size_t i = 0; i < input->host.size / sizeof *parts; i++) {
        const double magnitude = fabsf(parts[i]);
        level->energy += magnitude * magnitude;
        level->peak = magnitude > level->peak ? magnitude : level->peak;
    }
    *next += span.count;
    return SS_OK;
}

static void keep_level(ss_channel_input *input, ss_channel_level level)
{
    input->measured_samples = input->length;
    input->power = level.energy / (double)input->length;
    input->peak = (float)level.peak;
}

static ss_status measure(ss_channel_input *input, ss_error *err)
{
    ss_channel_level level = {0};
    for (int64_t next = 0; next < input->length;)
        if (add_block(input, &next, &level, err))
            return err->status;
    if (level.peak > SS_CHANNEL_MAX_INPUT_PEAK)
        return ss_fail(err, "%s has a sample of %.1e, far beyond int16's 32767; check its datatype",
                       input->recording.data.path, level.peak);
    keep_level(input, level);
    return SS_OK;
}

bool ss_channel_input_is_faint(ss_channel_input *input)
{
    if (input->loud_samples > 0 && input->loud_samples <= input->length)
        return false;
    if (input->measured_samples == input->length)
        return ss_channel_peak_is_faint(input->peak);
    ss_channel_level level = {0};
    ss_error ignored = {0};
    for (int64_t next = 0; next < input->length;) {
        if (add_block(input, &next, &level, &ignored))
            return false;
        if (level.peak >= SS_CHANNEL_FAINT_PEAK) {
            input->loud_samples = next;
            return false;
        }
    }
    keep_level(input, level);
    return ss_channel_peak_is_faint(level.peak);
}

ss_status ss_channel_input_measure(ss_channel_input *input, double amplitude, ss_error *err)
{
    if (input->measured_samples != input->length && measure(input, err))
        return err->status;
    if (!isnan(amplitude) && input->power < SS_CHANNEL_MIN_INPUT_POWER)
        return ss_fail(
            err, "%s is silent, so it cannot be scaled; remove amplitude, or use another input",
            input->recording.data.path);
    const float gain = ss_channel_input_gain(input->power, amplitude);
    if (gain != input->gain)
        input->loaded.count = 0;
    input->gain = gain;
    return SS_OK;
}

static ss_status upload_scaled(ss_channel_input *input, ss_device *device, ss_error *err)
{
    float *parts = (float *)input->host.data;
    for (size_t i = 0; i < input->host.size / sizeof *parts; i++)
        parts[i] *= input->gain;
    return ss_buffer_upload(device, &input->samples, parts, input->host.size, err);
}

ss_status ss_channel_input_load(ss_channel_input *input, ss_device *device,
                                const ss_channel_span *span, ss_channel_signal *signal,
                                ss_error *err)
{
    ss_channel_span *loaded = &input->loaded;
    if (span->first != loaded->first || span->count != loaded->count ||
        span->first_antenna != loaded->first_antenna || span->antennas != loaded->antennas) {
        loaded->count = 0;
        if (read_span(input, span, err) || upload_scaled(input, device, err))
            return err->status;
        *loaded = *span;
    }
    *signal = (ss_channel_signal){.samples = input->samples.data,
                                  .shared = true,
                                  .first = span->first,
                                  .count = span->count,
                                  .peak = input->peak * input->gain};
    return SS_OK;
}

void ss_channel_input_release(ss_channel_input *input, ss_device *device)
{
    ss_recording_close(&input->recording);
    ss_bytes_free(&input->host);
    ss_buffer_release(device, &input->samples);
}
