#include "workloads/acquire/input.h"

#include "core/text.h"
#include "workloads/acquire/simulator.h"

#include <inttypes.h>
#include <string.h>

static int64_t needed_ms(const ss_acquire_input *input)
{
    return (input->params->noncoherent + 1) * input->coherent_ms;
}

static ss_status check_length(const ss_acquire_input *input, int64_t samples, ss_error *err)
{
    if (samples <= SS_ACQUIRE_MAX_SAMPLES)
        return SS_OK;
    return ss_refuse_parameter(err, "noncoherent",
                               "(noncoherent + 1) * coherent_ms is %" PRId64 " ms, or %" PRId64
                               " samples; the limit is %d samples",
                               needed_ms(input), samples, SS_ACQUIRE_MAX_SAMPLES);
}

/* Chooses the rate of the search for the wanted one, and sets the length of the snapshot at that
 * rate. */
static ss_status set_output_rate(ss_acquire_input *input, double rate_hz, ss_error *err)
{
    const int per_ms = ss_gnss_search_samples_per_ms(input->signal, rate_hz);
    input->period = per_ms * input->signal->modulation.period_ms;
    input->snapshot = (ss_acquire_snapshot_spec){.output_rate_hz = 1000.0 * per_ms,
                                                 .output_count = needed_ms(input) * per_ms};
    if (input->period > SS_ACQUIRE_MAX_PERIOD)
        return ss_refuse_parameter(
            err, "signal", "a code period of %s would have %d samples, and the limit is %d; %s",
            input->signal->name, input->period, SS_ACQUIRE_MAX_PERIOD,
            input->params->simulated ? "lower simulate.sample_rate"
                                     : "set resample_hz to a lower rate");
    return check_length(input, input->snapshot.output_count, err);
}

static ss_status select_simulation(ss_acquire_input *input, ss_error *err)
{
    const ss_acquire_params *params = input->params;
    const double default_hz =
        fmax(SS_ACQUIRE_DEFAULT_SIMULATED_RATE_HZ, ss_gnss_least_default_rate_hz(input->signal));
    input->rate_hz =
        isnan(params->simulate.sample_rate) ? default_hz : params->simulate.sample_rate;
    input->if_hz = 0;
    if (ss_acquire_simulator_check(input, err) || set_output_rate(input, input->rate_hz, err))
        return err->status;
    input->snapshot.first = llround(params->start_s * input->snapshot.output_rate_hz);
    return SS_OK;
}

static ss_status open_recording(ss_acquire_input *input, ss_error *err)
{
    const ss_acquire_params *params = input->params;
    ss_recording *recording = &input->recording;
    if (params->recording_array && params->datatype)
        return ss_refuse_parameter(
            err, "datatype", "datatype is for files, and recording is an array; remove datatype");
    if (params->recording_array)
        return ss_recording_open_array(recording, params->recording_array, params->sample_rate,
                                       err);
    if (!ss_recording_is_open_as(recording, params->recording, params->datatype,
                                 params->sample_rate) &&
        ss_recording_open(recording, params->recording, params->datatype, params->sample_rate, err))
        return err->parameter[0] ? err->status : ss_error_set_parameter(err, "recording");
    return SS_OK;
}

static ss_status set_packing(const ss_acquire_params *params, ss_recording *recording,
                             ss_error *err)
{
    const ss_param_list levels = params->packing.levels;
    ss_recording_packing packing = {.bits = levels.count == 2    ? 1
                                            : levels.count == 4  ? 2
                                            : levels.count == 16 ? 4
                                                                 : 0,
                                    .high_first =
                                        params->packing.first == SS_ACQUIRE_PACKED_HIGH_FIRST};
    if (params->packed && !packing.bits)
        return ss_refuse_parameter(
            err, "packing.levels",
            "packing.levels has %zu value%s, but codes of 1, 2 or 4 bits need 2, 4 or 16",
            levels.count, ss_plural(levels.count));
    if (params->packed && params->half_lsb)
        return ss_refuse_parameter(
            err, "half_lsb",
            "half_lsb and packing exclude each other; give the true values in packing.levels");
    bool varies = false;
    for (size_t i = 0; i < levels.count; i++) {
        packing.levels[i] = (float)levels.items[i];
        varies |= packing.levels[i] != packing.levels[0];
    }
    if (params->packed && !varies)
        return ss_refuse_parameter(
            err, "packing.levels",
            "packing.levels are all equal, so the samples would hold no signal");
    return ss_recording_set_packing(recording, &packing, err);
}

static ss_status check_format(const ss_acquire_params *params, const ss_recording *recording,
                              ss_error *err)
{
    if (!(recording->rate_hz >= SS_ACQUIRE_MIN_RATE_HZ &&
          recording->rate_hz <= SS_ACQUIRE_MAX_RATE_HZ))
        return ss_refuse_parameter(
            err, "recording", "%s: %s must be from %g to %g Hz, not %g", recording->metadata_path,
            recording->is_wav ? "the sample rate" : "core:sample_rate", SS_ACQUIRE_MIN_RATE_HZ,
            SS_ACQUIRE_MAX_RATE_HZ, recording->rate_hz);
    if (params->input_channel >= recording->channels)
        return ss_refuse_parameter(err, "input_channel",
                                   "input_channel is %" PRId64 ", but %s has %" PRId64
                                   " channel%s, numbered from 0",
                                   params->input_channel, recording->path, recording->channels,
                                   ss_plural(recording->channels));
    if (params->half_lsb && recording->type.kind != 'i')
        return ss_refuse_parameter(err, "half_lsb",
                                   "half_lsb is for signed integers, which %s does not hold",
                                   recording->path);
    return SS_OK;
}

/* Finds the snapshot's samples in the recording, and refuses a recording that is too short. It may
 * lack the few samples that only a fast clock adds. */
static ss_status place_snapshot(ss_acquire_input *input, ss_error *err)
{
    const ss_acquire_params *params = input->params;
    const ss_recording *recording = &input->recording;
    ss_acquire_snapshot_spec *snapshot = &input->snapshot;
    snapshot->rate_hz = recording->rate_hz * (1 + params->clock_ppm / 1e6);
    snapshot->first = llround(params->start_s * snapshot->rate_hz);
    const double per_ms = recording->rate_hz / 1000;
    const int64_t available = ss_max(0, recording->samples - snapshot->first);
    snapshot->count =
        ss_min(available, llround((double)needed_ms(input) * (snapshot->rate_hz / 1000)));
    if (available < llround((double)needed_ms(input) * fmin(per_ms, snapshot->rate_hz / 1000)))
        return ss_refuse_parameter(err, params->start_s > 0 ? "start_s" : "recording",
                                   "the search needs %" PRId64
                                   " ms of signal, (noncoherent + 1) * coherent_ms, but %s "
                                   "has %.10g ms%s",
                                   needed_ms(input), recording->path, (double)available / per_ms,
                                   params->start_s > 0 ? " after start_s" : "");
    return check_length(input, snapshot->count, err);
}

static double stated_if_hz(const ss_acquire_input *input, int prn)
{
    return input->if_hz + prn * input->signal->channel_spacing_hz;
}

bool ss_acquire_input_has_carrier(const ss_acquire_input *input, int prn)
{
    return fabs(stated_if_hz(input, prn)) <= input->rate_hz / 2;
}

/* Takes the intermediate frequency (IF) from `if_hz`, or else from the recording's metadata. */
static ss_status choose_if(ss_acquire_input *input, ss_error *err)
{
    const ss_recording *recording = &input->recording;
    const ss_gnss_signal *signal = input->signal;
    const double given = input->params->if_hz;
    double centre;
    if (ss_recording_centre_frequency(recording, input->snapshot.first, input->snapshot.count,
                                      "move start_s or shorten the search", &centre, err))
        return ss_error_set_parameter(err, "recording");
    input->if_hz = !isnan(given)   ? given
                   : isnan(centre) ? 0
                                   : signal->modulation.carrier_hz - centre;
    for (int prn = signal->prns[0].first; prn <= signal->prns[0].last; prn++)
        if (ss_acquire_input_has_carrier(input, prn))
            return SS_OK;
    if (!isnan(given))
        return ss_refuse_parameter(
            err, "if_hz",
            "if_hz is %s, beyond half the sample rate (%s Hz), which puts %s outside the band",
            ss_format_real(given).text, ss_format_real(recording->rate_hz / 2).text, signal->name);
    return ss_refuse_parameter(err, "recording",
                               "%s: core:frequency is %s Hz, which puts %s at %s Hz outside the "
                               "band; if the signal is in it, set if_hz to say where",
                               recording->metadata_path, ss_format_real(centre).text, signal->name,
                               ss_format_real(signal->modulation.carrier_hz).text);
}

static ss_status select_recording(ss_acquire_input *input, ss_error *err)
{
    const ss_acquire_params *params = input->params;
    ss_recording *recording = &input->recording;
    if (!params->recording)
        return ss_refuse(err, "acquire needs a recording = \"...\" or a simulate = { ... } group");
    if (open_recording(input, err) || set_packing(params, recording, err) ||
        check_format(params, recording, err) ||
        set_output_rate(
            input, isnan(params->resample_hz) ? recording->rate_hz : params->resample_hz, err) ||
        place_snapshot(input, err))
        return err->status;
    input->rate_hz = recording->rate_hz;
    input->snapshot.channel = params->input_channel;
    input->snapshot.half_lsb = params->half_lsb;
    input->snapshot.conjugate = params->conjugate;
    input->snapshot.suppress = params->interference == SS_ACQUIRE_INTERFERENCE_SUPPRESS;
    return choose_if(input, err);
}

ss_status ss_acquire_input_select(ss_acquire_input *input, const ss_acquire_params *params,
                                  uint64_t seed, ss_error *err)
{
    const ss_gnss_signal *signal = &ss_gnss_signals[params->signal];
    const int default_ms = ss_gnss_default_coherent_ms(signal, SS_ACQUIRE_DEFAULT_COHERENT_MS);
    input->params = params;
    input->seed = seed;
    input->signal = signal;
    input->coherent_ms = params->coherent_ms ? (int)params->coherent_ms : default_ms;
    return params->simulated ? select_simulation(input, err) : select_recording(input, err);
}

double ss_acquire_input_start_error_s(const ss_acquire_input *input)
{
    const ss_acquire_snapshot_spec *snapshot = &input->snapshot;
    return (double)snapshot->first /
               (input->params->simulated ? snapshot->output_rate_hz : snapshot->rate_hz) -
           input->params->start_s;
}

/* Sets the snapshot's carrier. The receiver is tuned to the carrier minus the stated IF, and a fast
 * clock raises that frequency. */
static void tune(ss_acquire_input *input, int prn)
{
    ss_acquire_snapshot_spec *snapshot = &input->snapshot;
    snapshot->modulation = ss_gnss_modulation_of(input->signal, prn);
    const double tuning_hz = snapshot->modulation.carrier_hz - stated_if_hz(input, prn);
    snapshot->if_hz = stated_if_hz(input, prn) - tuning_hz * input->params->clock_ppm / 1e6;
}

ss_status ss_acquire_input_load(ss_acquire_input *input, int prn, ss_device *device,
                                const ss_acquire_engine *engine, ss_complex *samples,
                                ss_acquire_snapshot_levels *levels, ss_error *err)
{
    *levels = (ss_acquire_snapshot_levels){.sample_scale = 1};
    if (input->params->simulated)
        return ss_acquire_simulate(input, prn, device, engine, samples, err);
    tune(input, prn);
    if (device->shares_host_memory)
        return ss_acquire_baseband_read(&input->recording, &input->snapshot, samples, levels, err);
    ss_bytes *host = &input->host_samples;
    if (ss_bytes_resize(host, input->snapshot.output_count * sizeof *samples, err) ||
        ss_acquire_baseband_read(&input->recording, &input->snapshot, (ss_complex *)host->data,
                                 levels, err))
        return err->status;
    return device->upload(device, samples, host->data, host->size, err);
}

void ss_acquire_input_release(ss_acquire_input *input)
{
    ss_recording_close(&input->recording);
    ss_bytes_free(&input->host_samples);
}
