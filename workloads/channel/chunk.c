#include "workloads/channel/chunk.h"

#include "core/text.h"
#include "engines/channel/fader.h"
#include "engines/channel/receiver.h"
#include "engines/channel/transmitter.h"

#include <inttypes.h>

/* This limit keeps every array of a chunk below 2^31 items. */
#define MAX_CHUNK_BYTES 2e9

/* A realization of several chunks is stored antenna by antenna, which repeats the transmitter's
 * work for each. To make that rare, a chunk may exceed the budget, up to this many bytes times the
 * lesser of tx_antennas and rx_antennas. */
#define BYTES_PER_ANTENNA 0x1p23

/* Returns the device memory that `count` samples of one realization need. */
static double realization_bytes(const ss_channel_spec *spec, int64_t count)
{
    const ss_channel_fading *fading = &spec->propagation.multipath.fading;
    const ss_channel_waveform *waveform = &spec->waveform;
    const double samples = (double)count;
    const double history = count < spec->length ? spec->propagation.layout.length : 0;
    const double transmitter =
        fading->tx * ss_channel_transmitter_workspace_bytes(waveform, samples + history);
    const double fader = ss_channel_fader_workspace_bytes(&spec->propagation.multipath,
                                                          &spec->propagation.layout, samples);
    const double phases = ss_channel_propagation_wiener_bytes(&spec->propagation, samples);
    const double output =
        2.0 * (double)ss_type_size(ss_channel_output_type(spec)) * fading->rx * samples;
    const double receiver = spec->params->measure_ber
                                ? ss_channel_receiver_workspace_bytes(waveform, fading, samples)
                                : 0;
    return transmitter + fader + phases + output + receiver;
}

/* Returns the number of samples in the smallest chunk. That is one OFDM symbol rounded up to whole
 * bridges (wiener.h), because `apply` can only start where a bridge does. */
static int64_t fewest_samples(const ss_channel_spec *spec)
{
    const int64_t bridges =
        ss_ceil_div(ss_channel_ofdm_period(&spec->waveform), SS_CHANNEL_BRIDGE_SAMPLES);
    return ss_min(spec->length, bridges * SS_CHANNEL_BRIDGE_SAMPLES);
}

ss_status ss_channel_chunk_check(const ss_channel_spec *spec, ss_error *err)
{
    const int64_t samples = fewest_samples(spec);
    const double bytes = realization_bytes(spec, samples);
    if (bytes > MAX_CHUNK_BYTES)
        return ss_refuse_parameter(err, "rx_antennas",
                                   "%" PRId64 " samples of one realization would take %s, and the "
                                   "limit is 2 GB; lower tx_antennas, rx_antennas, subcarriers, "
                                   "delay_spread_s, doppler_hz or sinusoids",
                                   samples, ss_format_bytes(bytes).text);
    return SS_OK;
}

/* Doubles the smallest chunk for as long as it fits, and returns its number of samples. */
static int64_t choose_samples(const ss_channel_spec *spec, const ss_device_budget *budget)
{
    int64_t samples = fewest_samples(spec);
    const double antennas = (double)ss_min(spec->params->tx_antennas, spec->params->rx_antennas);
    const double wanted = fmax(budget->buffer_bytes, BYTES_PER_ANTENNA * antennas);
    const double allowed =
        fmin(MAX_CHUNK_BYTES, fmax(wanted, 2 * realization_bytes(spec, samples)));
    while (samples < spec->length &&
           realization_bytes(spec, ss_min(2 * samples, spec->length)) <= allowed)
        samples = ss_min(2 * samples, spec->length);
    return samples;
}

ss_channel_chunk ss_channel_chunk_for(const ss_channel_spec *spec, int64_t batch,
                                      const ss_device_budget *budget)
{
    const int64_t samples = choose_samples(spec, budget);
    const double bytes = realization_bytes(spec, samples);
    const int64_t most_realizations =
        samples < spec->length ? 1 : ss_max(1, (int64_t)(budget->buffer_bytes / bytes));
    /* The unit's realizations are spread evenly over as few chunks as possible. */
    const int64_t realizations = ss_ceil_div(batch, ss_ceil_div(batch, most_realizations));
    return (ss_channel_chunk){(int)realizations, (int)samples, (double)realizations * bytes};
}

bool ss_channel_chunk_matters(const ss_channel_spec *spec)
{
    return spec->waveform.fft_size > 1 || spec->params->measure_ber;
}

ss_channel_range ss_channel_chunk_around(const ss_channel_spec *spec, int64_t batch,
                                         const ss_channel_chunk *chunk, int64_t realization)
{
    const int64_t in_unit = realization % batch,
                  first = realization - in_unit % chunk->realizations;
    const int64_t unit_end = ss_min(realization - in_unit + batch, spec->params->realizations);
    return (ss_channel_range){first, ss_min(first + chunk->realizations, unit_end)};
}
