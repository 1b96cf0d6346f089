#include "engines/channel/fader.h"

#include <stdlib.h>

enum { RX_SIDE, TX_SIDE };

/* Uploads each path's fractional-delay filter, in the order in which `make_taps` reads it. */
static ss_status upload_delay_taps(ss_channel_fader *fader, ss_error *err)
{
    const int paths = fader->multipath.fading.paths, groups = ss_channel_tap_groups(&fader->layout);
    const size_t bytes = sizeof(float) * paths * groups * SS_CHANNEL_TAPS_IN_ITEM;
    float(*delay_taps)[SS_CHANNEL_TAPS_IN_ITEM] = ss_calloc(bytes, err);
    if (!delay_taps)
        return err->status;
    for (int path = 0; path < paths; path++)
        for (int group = 0; group < groups; group++)
            for (int i = 0; i < SS_CHANNEL_TAPS_IN_ITEM; i++)
                delay_taps[path * groups + group][i] = (float)ss_channel_delay_tap(
                    &fader->multipath, path, ss_channel_tap_in_group(groups, group, i));
    const ss_status status =
        ss_buffer_upload(fader->device, &fader->delay_taps, delay_taps, bytes, err);
    free(delay_taps);
    return status;
}

static int antennas_of(const ss_channel_multipath *multipath, int side)
{
    return side == RX_SIDE ? multipath->fading.rx : multipath->fading.tx;
}

/* Returns the correlation between the first and the last antenna of a side, or 0 if it has only
 * one. */
static double correlation_of(const ss_channel_multipath *multipath, int side)
{
    return antennas_of(multipath, side) == 1 ? 0
           : side == RX_SIDE                 ? multipath->rx_correlation
                                             : multipath->tx_correlation;
}

static ss_status upload_cholesky_factor(ss_channel_fader *fader, int side, ss_error *err)
{
    float factor[SS_CHANNEL_MAX_ANTENNAS * SS_CHANNEL_MAX_ANTENNAS];
    const int antennas = antennas_of(&fader->multipath, side);
    if (correlation_of(&fader->multipath, side) == 0)
        return SS_OK;
    ss_channel_correlation_factor(correlation_of(&fader->multipath, side), antennas, factor);
    return ss_buffer_upload(fader->device, &fader->cholesky_factors[side], factor,
                            sizeof *factor * antennas * antennas, err);
}

/* Says whether two channels have the same fractional-delay filters and Cholesky factors. */
static bool same_tables(const ss_channel_multipath *a, const ss_channel_multipath *b)
{
    bool same = a->fading.paths == b->fading.paths && a->delay_filter_taps == b->delay_filter_taps;
    for (int path = 0; same && path < a->fading.paths; path++)
        same = a->delays[path] == b->delays[path];
    for (int side = RX_SIDE; same && side <= TX_SIDE; side++)
        same = antennas_of(a, side) == antennas_of(b, side) &&
               correlation_of(a, side) == correlation_of(b, side);
    return same;
}

ss_status ss_channel_fader_prepare(ss_channel_fader *fader, const ss_channel_multipath *multipath,
                                   ss_error *err)
{
    const bool kept = fader->has_tables && same_tables(&fader->multipath, multipath);
    fader->multipath = *multipath;
    fader->layout = ss_channel_filter_layout(multipath);
    fader->realizations = 0;
    fader->has_tables =
        kept || !(upload_delay_taps(fader, err) || upload_cholesky_factor(fader, RX_SIDE, err) ||
                  upload_cholesky_factor(fader, TX_SIDE, err));
    return fader->has_tables ? SS_OK : err->status;
}

/* Gives the rays' weights the correlation of one side's antennas. */
static ss_status correlate(ss_channel_fader *fader, int side, size_t weights, ss_error *err)
{
    const ss_channel_fading *fading = &fader->rays.fading;
    if (correlation_of(&fader->multipath, side) == 0)
        return SS_OK;
    /* The kernel cannot work in place, so it writes to the buffer that `rays` is not using. */
    ss_buffer *other = &fader->weights[fader->rays.weights == fader->weights[0].data];
    if (ss_buffer_reserve(fader->device, other, weights * sizeof(ss_complex), err))
        return err->status;
    const ss_channel_correlate_args args = {.rays = fading->rays,
                                            .paths = fading->paths,
                                            .antennas = antennas_of(&fader->multipath, side),
                                            .stride = ss_channel_link_rays(fading) *
                                                      (side == RX_SIDE ? fading->tx : 1),
                                            .factor = fader->cholesky_factors[side].data,
                                            .from = fader->rays.weights,
                                            .to = other->data};
    fader->rays.weights = other->data;
    return fader->engine->correlate(fader->device, &args, weights, err);
}

ss_status ss_channel_fader_draw(ss_channel_fader *fader, uint64_t first, int realizations,
                                ss_error *err)
{
    if (first == fader->rays.first_realization && realizations == fader->realizations)
        return SS_OK;
    const ss_channel_fading *fading = &fader->multipath.fading;
    const size_t rays = (size_t)realizations * ss_channel_link_rays(fading);
    const size_t weights = rays * fading->rx * fading->tx;
    fader->realizations = 0;
    if (ss_buffer_reserve(fader->device, &fader->weights[0], weights * sizeof(ss_complex), err) ||
        ss_buffer_reserve(fader->device, &fader->frequencies, rays * sizeof(double), err))
        return err->status;
    fader->rays =
        (ss_channel_rays){*fading, first, fader->weights[0].data, fader->frequencies.data};
    if (fader->engine->draw_rays(fader->device, &fader->rays, weights, err) ||
        correlate(fader, RX_SIDE, weights, err) || correlate(fader, TX_SIDE, weights, err))
        return err->status;
    fader->realizations = realizations;
    return SS_OK;
}

ss_status ss_channel_fader_filter(ss_channel_fader *fader, const ss_channel_span *span,
                                  ss_channel_filter *filter, ss_error *err)
{
    const ss_channel_fading *fading = &fader->multipath.fading;
    *filter = fader->layout;
    filter->first_segment = span->first >> filter->segment_bits;
    filter->segments = (int)(((span->first + span->count - 1) >> filter->segment_bits) -
                             filter->first_segment + 1);
    filter->antennas = span->antennas;
    const size_t segments = (size_t)span->realizations * filter->segments;
    const size_t rays = segments * ss_channel_link_rays(fading), item = sizeof(ss_complex);
    /* A row here is one term of one link in one segment. */
    const size_t rows = segments * filter->terms * span->antennas * fading->tx;
    /* A flat channel's only path gain is its only tap, so it needs no `make_taps`. */
    const bool gains_are_taps = fading->paths == 1 && filter->length == 1;
    if (ss_channel_fader_draw(fader, span->first_realization, span->realizations, err) ||
        ss_buffer_reserve(fader->device, &fader->phasors, rays * item, err) ||
        ss_buffer_reserve(fader->device, &fader->slopes, rays * sizeof(float), err) ||
        ss_buffer_reserve(fader->device, &fader->gains, rows * fading->paths * item, err) ||
        ss_buffer_reserve(fader->device, &fader->taps,
                          gains_are_taps ? 0 : rows * filter->pitch * item, err))
        return err->status;
    filter->taps = gains_are_taps ? fader->gains.data : fader->taps.data;
    const ss_channel_taps_args args = {fader->rays,
                                       *span,
                                       *filter,
                                       fader->delay_taps.data,
                                       fader->phasors.data,
                                       fader->slopes.data,
                                       fader->gains.data};
    const size_t gains = rows / filter->terms * ss_channel_term_groups(filter) * fading->paths;
    if (fader->engine->make_phasors(fader->device, &args, rays, err) ||
        fader->engine->expand_gains(fader->device, &args, gains, err))
        return err->status;
    const size_t items = rows * ss_channel_tap_groups(filter);
    return gains_are_taps ? SS_OK : fader->engine->make_taps(fader->device, &args, items, err);
}

ss_status ss_channel_fader_gains(ss_channel_fader *fader, const ss_channel_gain_range *range,
                                 const ss_complex **gains, ss_error *err)
{
    if (ss_channel_fader_draw(fader, range->first_realization, range->realizations, err) ||
        ss_buffer_reserve(fader->device, &fader->gains, range->items * sizeof **gains, err))
        return err->status;
    *gains = fader->gains.data;
    const ss_channel_sample_gains_args args = {fader->rays, range->spacing, range->times,
                                               range->first_item, fader->gains.data};
    return fader->engine->sample_gains(fader->device, &args, range->items, err);
}

double ss_channel_fader_workspace_bytes(const ss_channel_multipath *multipath,
                                        const ss_channel_filter *layout, double samples)
{
    const ss_channel_fading *fading = &multipath->fading;
    const double links = fading->rx * fading->tx, rays = ss_channel_link_rays(fading);
    const double copies =
        1 + (correlation_of(multipath, RX_SIDE) > 0 || correlation_of(multipath, TX_SIDE) > 0);
    const double segments = ceil(ldexp(samples, -layout->segment_bits)) + (fading->doppler > 0);
    /* In a segment, each ray has a phasor and a slope, which take the room of 1.5 complex
     * values. */
    const double in_segment = 1.5 * rays + layout->terms * links * (fading->paths + layout->pitch);
    return sizeof(ss_complex) * (rays * (1 + copies * links) + segments * in_segment);
}

void ss_channel_fader_release(ss_channel_fader *fader)
{
    ss_buffer *const buffers[] = {&fader->delay_taps,
                                  &fader->cholesky_factors[0],
                                  &fader->cholesky_factors[1],
                                  &fader->weights[0],
                                  &fader->weights[1],
                                  &fader->frequencies,
                                  &fader->phasors,
                                  &fader->slopes,
                                  &fader->gains,
                                  &fader->taps};
    for (size_t i = 0; i < SS_COUNT(buffers); i++)
        ss_buffer_release(fader->device, buffers[i]);
    fader->has_tables = false;
}
