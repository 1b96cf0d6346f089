#include "engines/link/air.h"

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

bool ss_link_air_needs_samples(const ss_link_scenario *scenario)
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

static ss_status upload_filters(ss_link_air *air, ss_device *device,
                                const ss_channel_multipath *multipath, ss_error *err)
{
    const int taps = multipath->delay_filter_taps;
    const size_t bytes = sizeof(float) * multipath->fading.paths * (taps + 1);
    float *filters = ss_calloc(bytes, err), *next = filters;
    if (!filters)
        return err->status;
    for (int path = 0; path < multipath->fading.paths; path++) {
        const int first = (int)multipath->delays[path];
        *next++ = (float)(first - air->ofdm.filter_delay);
        for (int tap = first; tap < first + taps; tap++)
            *next++ = (float)ss_channel_delay_tap(multipath, path, tap);
    }
    const ss_status status = ss_buffer_upload(device, &air->filters, filters, bytes, err);
    free(filters);
    return status;
}

static ss_status prepare_paths(ss_link_air *air, const ss_link_engines *engines,
                               const ss_link_scenario *scenario, ss_error *err)
{
    const ss_channel_multipath *multipath = &scenario->propagation.multipath;
    const size_t values = (size_t)multipath->fading.paths * scenario->slot.subcarriers;
    if (ss_channel_fader_prepare(&air->fader, multipath, err) ||
        upload_filters(air, engines->device, multipath, err) ||
        ss_buffer_reserve(engines->device, &air->path_spectra, values * sizeof(ss_complex), err))
        return err->status;
    air->paths = (ss_link_response_args){.rays.fading = multipath->fading,
                                         .subcarriers = scenario->slot.subcarriers,
                                         .fft_size = ss_link_fft_size(&air->ofdm),
                                         .filters = air->filters.data,
                                         .taps = multipath->delay_filter_taps,
                                         .spectra = air->path_spectra.data,
                                         .times = moves(scenario) ? scenario->slot.symbols : 1};
    return engines->link->make_path_spectra(engines->device, &air->paths, values, err);
}

ss_status ss_link_air_prepare(ss_link_air *air, const ss_link_engines *engines,
                              const ss_link_scenario *scenario, ss_error *err)
{
    const ss_channel_multipath *multipath = &scenario->propagation.multipath;
    const ss_channel_output_sums zeros = {0};
    air->fader.device = engines->device;
    air->fader.engine = engines->channel;
    air->ofdm = scenario->ofdm;
    air->ofdm.filter_delay = ss_channel_filter_delay(multipath);
    air->ofdm.window_lag = ss_channel_strongest_taps(multipath, short_prefix(&air->ofdm));
    if (ss_link_air_needs_samples(scenario) &&
        ss_buffer_upload(engines->device, &air->sums, &zeros, sizeof zeros, err))
        return err->status;
    return scenario->fades ? prepare_paths(air, engines, scenario, err) : SS_OK;
}

ss_status ss_link_air_response(ss_link_air *air, const ss_link_context *context,
                               ss_link_response *response, ss_error *err)
{
    const ss_link_slot *slot = &context->scenario->slot;
    ss_link_response_args *args = &air->paths;
    *response = (ss_link_response){0};
    if (!context->scenario->fades)
        return SS_OK;
    const size_t rows = (size_t)slot->rx * slot->layers * args->times, count = context->chunk.count;
    const size_t gains = rows * args->rays.fading.paths, values = rows * slot->subcarriers;
    if (ss_channel_fader_draw(&air->fader, context->chunk.first, context->chunk.count, err) ||
        ss_link_reserve(context, &air->gains, gains * sizeof(ss_complex), err) ||
        ss_link_reserve(context, &air->response, values * sizeof(ss_complex), err))
        return err->status;
    args->rays = air->fader.rays;
    args->gains = air->gains.data;
    response->values = args->values = air->response.data;
    response->times = args->times;
    for (int time = 0; time < args->times; time++) {
        response->symbol_times[time] = (uint8_t)time;
        args->samples[time] =
            (double)(first_sample(context) + ss_link_window_start(&air->ofdm, time)) +
            (args->fft_size - 1) / 2.0;
    }
    const ss_link_engines *engines = &context->engines;
    return engines->link->make_path_gains(engines->device, args, count * gains, err)
               ? err->status
               : engines->link->add_paths(engines->device, args, count * values / 2, err);
}

/* ---- Samples ---- */

/* Gives the filter of a channel without fading. */
static ss_status make_identity(ss_link_air *air, const ss_link_context *context,
                               ss_channel_filter *filter, ss_error *err)
{
    const ss_link_slot *slot = &context->scenario->slot;
    const size_t links = (size_t)slot->rx * slot->layers;
    if (ss_link_reserve(context, &air->identity, links * sizeof(ss_complex), err))
        return err->status;
    *filter = context->scenario->propagation.layout;
    filter->segments = 1;
    filter->antennas = slot->rx;
    filter->taps = air->identity.data;
    const ss_link_expand_args args = {
        .slot = {.subcarriers = 1, .symbols = 1, .layers = slot->layers, .rx = slot->rx},
        .values = filter->taps};
    return context->engines.link->expand_response(context->engines.device, &args,
                                                  links * context->chunk.count, err);
}

static ss_status apply_channel(ss_link_air *air, const ss_link_context *context,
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
        .input = {.samples = ofdm->sent,
                  .first = first_sample(context),
                  .count = air->ofdm.starts[ofdm->symbols],
                  .peak = largest_symbol * ofdm->scale * (float)ofdm->subcarriers},
        .impairments = scenario->propagation.impairments,
        .samples = air->received.data,
        .sums = air->sums.data,
        .summed_end = ofdm->received_samples};
    const ss_link_engines *engines = &context->engines;
    if ((scenario->fades ? ss_channel_fader_filter(&air->fader, &args.span, &args.filter, err)
                         : make_identity(air, context, &args.filter, err)) ||
        ss_channel_propagation_wiener_phase(&scenario->propagation, engines->device,
                                            engines->channel, &air->phases, &args, err))
        return err->status;
    return engines->channel->apply(engines->device, &args, err);
}

static ss_status reserve_samples(ss_link_air *air, const ss_link_context *context,
                                 ss_link_ofdm_args *args, ss_error *err)
{
    const ss_link_slot *slot = &context->scenario->slot;
    const size_t points = (size_t)slot->symbols * ss_link_fft_size(&air->ofdm);
    const int samples = air->ofdm.starts[slot->symbols];
    *args = (ss_link_ofdm_args){.ofdm = air->ofdm,
                                .subcarriers = slot->subcarriers,
                                .symbols = slot->symbols,
                                .scale = (float)(level / sqrt(slot->subcarriers * slot->layers)),
                                /* Whole vectors of four samples are quickest. */
                                .received_samples =
                                    4 * (int)ss_ceil_div(samples + air->ofdm.window_lag, 4)};
    if (ss_link_reserve(context, &air->spectra, sizeof(ss_complex) * slot->rx * points, err) ||
        ss_link_reserve(context, &air->sent, sizeof(ss_complex) * slot->layers * samples, err) ||
        ss_link_reserve(context, &air->received,
                        2 * sizeof(int16_t) * slot->rx * args->received_samples, err))
        return err->status;
    args->spectra = air->spectra.data;
    args->sent = air->sent.data;
    args->received = air->received.data;
    return SS_OK;
}

ss_status ss_link_air_send(ss_link_air *air, const ss_link_context *context,
                           ss_link_receive_args *receive, ss_error *err)
{
    const ss_link_slot *slot = &context->scenario->slot;
    const ss_link_engine *link = context->engines.link;
    const ss_channel_engine *channel = context->engines.channel;
    ss_device *device = context->engines.device;
    const int size = ss_link_fft_size(&air->ofdm);
    const size_t points = (size_t)context->chunk.count * slot->symbols * size;
    ss_link_ofdm_args args;
    if (reserve_samples(air, context, &args, err))
        return err->status;
    args.grids = receive->sent;
    receive->spectra = args.spectra;
    receive->fft_size = size;
    receive->scale =
        1 / ((float)size * args.scale * sqrtf(context->scenario->fades ? (float)slot->layers : 1));
    if (link->place_subcarriers(device, &args, slot->layers * points, err) ||
        channel->fft(device, &air->inverse_plans, args.spectra, slot->layers * points, size, true,
                     err) ||
        link->add_prefixes(device, &args, slot->layers * points, err) ||
        apply_channel(air, context, &args, err) ||
        link->cut_windows(device, &args, slot->rx * points, err))
        return err->status;
    return channel->fft(device, &air->forward_plans, args.spectra, slot->rx * points, size, false,
                        err);
}

double ss_link_air_bytes(const ss_link_scenario *scenario)
{
    const ss_link_slot *slot = &scenario->slot;
    const ss_channel_propagation *propagation = &scenario->propagation;
    const double samples = ss_link_air_needs_samples(scenario)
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

void ss_link_air_release(ss_link_air *air, const ss_link_engines *engines)
{
    ss_buffer *const buffers[] = {&air->filters, &air->path_spectra, &air->gains,    &air->response,
                                  &air->spectra, &air->sent,         &air->received, &air->identity,
                                  &air->phases,  &air->sums};
    for (size_t i = 0; i < SS_COUNT(buffers); i++)
        ss_buffer_release(engines->device, buffers[i]);
    if (air->inverse_plans)
        engines->channel->release_plans(engines->device, air->inverse_plans);
    if (air->forward_plans)
        engines->channel->release_plans(engines->device, air->forward_plans);
    ss_channel_fader_release(&air->fader);
}
