#include "engines/link/channel.h"

#include <stdlib.h>

/* A retransmission comes this many slots later. A slot's mean length is 15 FFTs. */
enum { HARQ_SLOTS = 8, SLOT_FFTS = 15 };

/* The received samples have this RMS in LSB. Rounding them to int16 then adds noise 74 dB below
 * them, and they saturate only 27 dB above their mean power. */
static const double level = 2000;

static bool moves(const ss_link_scenario *scenario)
{
    return scenario->fades && scenario->propagation.multipath.fading.doppler > 0;
}

static int short_prefix(const ss_link_ofdm *ofdm)
{
    return ofdm->starts[2] - ofdm->starts[1] - ss_link_fft_size(ofdm);
}

bool ss_link_channel_needs_samples(const ss_link_scenario *scenario)
{
    const ss_channel_propagation *propagation = &scenario->propagation;
    return moves(scenario) || propagation->layout.length - 1 > short_prefix(&scenario->ofdm) ||
           propagation->impairments.cfo || propagation->impairments.white_phase_rad > 0 ||
           propagation->wiener_increment_rad > 0;
}

static int64_t first_sample(const ss_link_context *context)
{
    return (int64_t)context->transmission * HARQ_SLOTS * SLOT_FFTS *
           ss_link_fft_size(&context->scenario->ofdm);
}

/* ---- The response ---- */

static ss_status upload_filters(ss_link_channel *channel, ss_device *device,
                                const ss_channel_multipath *multipath, ss_error *err)
{
    const int taps = multipath->delay_filter_taps;
    const size_t bytes = sizeof(float) * multipath->fading.paths * (taps + 1);
    float *filters = ss_calloc(bytes, err), *next = filters;
    if (!filters)
        return err->status;
    for (int path = 0; path < multipath->fading.paths; path++) {
        const int first = (int)multipath->delays[path];
        *next++ = (float)(first - channel->ofdm.filter_delay);
        for (int tap = first; tap < first + taps; tap++)
            *next++ = (float)ss_channel_delay_tap(multipath, path, tap);
    }
    const ss_status status = ss_buffer_upload(device, &channel->filters, filters, bytes, err);
    free(filters);
    return status;
}

static ss_status prepare_paths(ss_link_channel *channel, const ss_link_engines *engines,
                               const ss_link_scenario *scenario, ss_error *err)
{
    const ss_channel_multipath *multipath = &scenario->propagation.multipath;
    const size_t values = (size_t)multipath->fading.paths * scenario->slot.subcarriers;
    if (ss_channel_fader_prepare(&channel->fader, multipath, err) ||
        upload_filters(channel, engines->device, multipath, err) ||
        ss_buffer_reserve(engines->device, &channel->path_spectra, values * sizeof(ss_complex),
                          err))
        return err->status;
    channel->paths = (ss_link_response_args){.rays.fading = multipath->fading,
                                             .subcarriers = scenario->slot.subcarriers,
                                             .fft_size = ss_link_fft_size(&channel->ofdm),
                                             .filters = channel->filters.data,
                                             .taps = multipath->delay_filter_taps,
                                             .spectra = channel->path_spectra.data,
                                             .times = moves(scenario) ? scenario->slot.symbols : 1};
    return engines->link->make_path_spectra(engines->device, &channel->paths, values, err);
}

ss_status ss_link_channel_prepare(ss_link_channel *channel, const ss_link_engines *engines,
                                  const ss_link_scenario *scenario, ss_error *err)
{
    const ss_channel_multipath *multipath = &scenario->propagation.multipath;
    const ss_channel_output_sums zeros = {0};
    channel->fader.device = engines->device;
    channel->fader.engine = engines->channel;
    channel->ofdm = scenario->ofdm;
    channel->ofdm.filter_delay = ss_channel_filter_delay(multipath);
    channel->ofdm.window_lag = ss_channel_strongest_taps(multipath, short_prefix(&channel->ofdm));
    if (ss_link_channel_needs_samples(scenario) &&
        ss_buffer_upload(engines->device, &channel->sums, &zeros, sizeof zeros, err))
        return err->status;
    return scenario->fades ? prepare_paths(channel, engines, scenario, err) : SS_OK;
}

ss_status ss_link_channel_response(ss_link_channel *channel, const ss_link_context *context,
                                   ss_link_response *response, ss_error *err)
{
    const ss_link_slot *slot = &context->scenario->slot;
    ss_link_response_args *args = &channel->paths;
    *response = (ss_link_response){0};
    if (!context->scenario->fades)
        return SS_OK;
    const size_t rows = (size_t)slot->rx * slot->layers * args->times, count = context->chunk.count;
    const size_t gains = rows * args->rays.fading.paths, values = rows * slot->subcarriers;
    if (ss_channel_fader_draw(&channel->fader, context->chunk.first, context->chunk.count, err) ||
        ss_link_reserve(context, &channel->gains, gains * sizeof(ss_complex), err) ||
        ss_link_reserve(context, &channel->response, values * sizeof(ss_complex), err))
        return err->status;
    args->rays = channel->fader.rays;
    args->gains = channel->gains.data;
    response->values = args->values = channel->response.data;
    response->times = args->times;
    for (int time = 0; time < args->times; time++) {
        response->symbol_times[time] = (uint8_t)time;
        args->samples[time] =
            (double)(first_sample(context) + ss_link_window_start(&channel->ofdm, time)) +
            (args->fft_size - 1) / 2.0;
    }
    const ss_link_engines *engines = &context->engines;
    return engines->link->make_path_gains(engines->device, args, count * gains, err)
               ? err->status
               : engines->link->add_paths(engines->device, args, count * values / 2, err);
}

/* ---- Samples ---- */

/* Gives the filter of a channel without fading. */
static ss_status make_identity(ss_link_channel *channel, const ss_link_context *context,
                               ss_channel_filter *filter, ss_error *err)
{
    const ss_link_slot *slot = &context->scenario->slot;
    const size_t links = (size_t)slot->rx * slot->layers;
    if (ss_link_reserve(context, &channel->identity, links * sizeof(ss_complex), err))
        return err->status;
    *filter = context->scenario->propagation.layout;
    filter->segments = 1;
    filter->antennas = slot->rx;
    filter->taps = channel->identity.data;
    const ss_link_expand_args args = {
        .slot = {.subcarriers = 1, .symbols = 1, .layers = slot->layers, .rx = slot->rx},
        .values = filter->taps};
    return context->engines.link->expand_response(context->engines.device, &args,
                                                  links * context->chunk.count, err);
}

static ss_status apply_channel(ss_link_channel *channel, const ss_link_context *context,
                               const ss_link_ofdm_args *ofdm, ss_error *err)
{
    /* No pilot or QAM symbol has a larger magnitude than this corner of 256-QAM. */
    const float largest_symbol = 1.63f;
    const ss_link_scenario *scenario = context->scenario;
    ss_channel_apply_args args = {
        .span = {.first_realization = context->chunk.first,
                 .realizations = context->chunk.count,
                 .antennas = scenario->slot.rx,
                 .first = first_sample(context),
                 .count = ofdm->received_samples},
        .realization_samples = ofdm->received_samples,
        .input = {.samples = ofdm->sent,
                  .first = first_sample(context),
                  .count = channel->ofdm.starts[ofdm->symbols],
                  .peak = largest_symbol * ofdm->scale * (float)ofdm->subcarriers},
        .impairments = scenario->propagation.impairments,
        .samples = channel->received.data,
        .sums = channel->sums.data,
        .summed_end = ofdm->received_samples};
    const ss_link_engines *engines = &context->engines;
    if ((scenario->fades ? ss_channel_fader_filter(&channel->fader, &args.span, &args.filter, err)
                         : make_identity(channel, context, &args.filter, err)) ||
        ss_channel_propagation_wiener_phase(&scenario->propagation, engines->device,
                                            engines->channel, &channel->phases, &args, err))
        return err->status;
    return engines->channel->apply(engines->device, &args, err);
}

static ss_status reserve_samples(ss_link_channel *channel, const ss_link_context *context,
                                 ss_link_ofdm_args *args, ss_error *err)
{
    const ss_link_slot *slot = &context->scenario->slot;
    const size_t points = (size_t)slot->symbols * ss_link_fft_size(&channel->ofdm);
    const int samples = channel->ofdm.starts[slot->symbols];
    *args = (ss_link_ofdm_args){.ofdm = channel->ofdm,
                                .subcarriers = slot->subcarriers,
                                .symbols = slot->symbols,
                                .scale = (float)(level / sqrt(slot->subcarriers * slot->layers)),
                                /* Whole vectors of four samples are quickest. */
                                .received_samples =
                                    4 * (int)ss_ceil_div(samples + channel->ofdm.window_lag, 4)};
    if (ss_link_reserve(context, &channel->spectra, sizeof(ss_complex) * slot->rx * points, err) ||
        ss_link_reserve(context, &channel->sent, sizeof(ss_complex) * slot->layers * samples,
                        err) ||
        ss_link_reserve(context, &channel->received,
                        2 * sizeof(int16_t) * slot->rx * args->received_samples, err))
        return err->status;
    args->spectra = channel->spectra.data;
    args->sent = channel->sent.data;
    args->received = channel->received.data;
    return SS_OK;
}

ss_status ss_link_channel_send(ss_link_channel *channel, const ss_link_context *context,
                               ss_link_receive_args *receive, ss_error *err)
{
    const ss_link_slot *slot = &context->scenario->slot;
    const ss_link_engine *link = context->engines.link;
    const ss_channel_engine *engine = context->engines.channel;
    ss_device *device = context->engines.device;
    const int size = ss_link_fft_size(&channel->ofdm);
    const size_t points = (size_t)context->chunk.count * slot->symbols * size;
    ss_link_ofdm_args args;
    if (reserve_samples(channel, context, &args, err))
        return err->status;
    args.grids = receive->sent;
    receive->spectra = args.spectra;
    receive->fft_size = size;
    receive->scale =
        1 / ((float)size * args.scale * sqrtf(context->scenario->fades ? (float)slot->layers : 1));
    if (link->place_subcarriers(device, &args, slot->layers * points, err) ||
        engine->fft(device, &channel->inverse_plans, args.spectra, slot->layers * points, size,
                    true, err) ||
        link->add_prefixes(device, &args, slot->layers * points, err) ||
        apply_channel(channel, context, &args, err) ||
        link->cut_windows(device, &args, slot->rx * points, err))
        return err->status;
    return engine->fft(device, &channel->forward_plans, args.spectra, slot->rx * points, size,
                       false, err);
}

double ss_link_channel_bytes(const ss_link_scenario *scenario)
{
    const ss_link_slot *slot = &scenario->slot;
    const ss_channel_propagation *propagation = &scenario->propagation;
    const double samples = ss_link_channel_needs_samples(scenario)
                               ? scenario->ofdm.starts[slot->symbols] + propagation->layout.length
                               : 0;
    const double responses = !scenario->fades ? 0 : moves(scenario) ? slot->symbols : 1;
    return sizeof(ss_complex) * ((slot->layers + 1.5 * slot->rx) * samples +
                                 responses * slot->rx * slot->layers *
                                     (slot->subcarriers + propagation->multipath.fading.paths)) +
           ss_channel_fader_workspace_bytes(&propagation->multipath, &propagation->layout,
                                            samples) +
           ss_channel_propagation_wiener_bytes(propagation, samples);
}

void ss_link_channel_release(ss_link_channel *channel, const ss_link_engines *engines)
{
    ss_buffer *const buffers[] = {&channel->filters,  &channel->path_spectra, &channel->gains,
                                  &channel->response, &channel->spectra,      &channel->sent,
                                  &channel->received, &channel->identity,     &channel->phases,
                                  &channel->sums};
    for (size_t i = 0; i < SS_COUNT(buffers); i++)
        ss_buffer_release(engines->device, buffers[i]);
    if (channel->inverse_plans)
        engines->channel->release_plans(engines->device, channel->inverse_plans);
    if (channel->forward_plans)
        engines->channel->release_plans(engines->device, channel->forward_plans);
    ss_channel_fader_release(&channel->fader);
}
