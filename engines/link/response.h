/* The channel's frequency response H, between each layer and each receive antenna. The true one is
 * the sum over the paths of a path's gain times the spectrum of its delay filter. */
#pragma once

#include "engines/channel/fading.h"
#include "engines/link/ofdm.h"

/* H at some times, from which that of each OFDM symbol is interpolated. */
typedef struct {
    /* As [realization][rx][layer][time][subcarrier]. If this is NULL, there is no fading, and
     * antenna r receives layer r modulo the layers alone. */
    const ss_complex *values;
    int times;
    /* An OFDM symbol has the value at its time, plus its weight times the change to the next. */
    uint8_t symbol_times[SS_LINK_MAX_SYMBOLS];
    float weights[SS_LINK_MAX_SYMBOLS];
} ss_link_response;

/* `row` counts the receive antennas through all realizations, and `antenna` within one. */
SS_INLINE ss_complex ss_link_response_at(const ss_link_response *response, const ss_link_slot *slot,
                                         uint32_t row, int antenna, int layer, int symbol,
                                         int subcarrier)
{
    if (!response->values)
        return ss_complex_of(antenna % slot->layers == layer, 0);
    const ss_complex *value =
        response->values +
        (((row * slot->layers + layer) * response->times + response->symbol_times[symbol]) *
             slot->subcarriers +
         subcarrier);
    const float weight = response->weights[symbol];
    return weight == 0
               ? *value
               : ss_cscale_add(value[slot->subcarriers], weight, ss_cscale(*value, 1 - weight));
}

/* The arguments of the three kernels that make the true response. */
typedef struct {
    ss_channel_rays rays;
    int subcarriers, fft_size;
    /* For each path, the delay in samples of its filter's first tap, and then `taps` taps. */
    const float *filters;
    int taps;
    ss_complex *spectra; /* The filters' spectra, as [path][subcarrier]. */
    int times;
    double samples[SS_LINK_MAX_SYMBOLS]; /* The sample of each time. */
    ss_complex *gains;                   /* As [realization][rx][layer][time][path]. */
    ss_complex *values;                  /* The output, as in ss_link_response. */
} ss_link_response_args;

/* An item is a value of `spectra`. The layers share the power, so each gets its part here. */
SS_INLINE void ss_link_path_spectra_item(const ss_link_response_args *args, uint32_t item)
{
    uint32_t path = item;
    const int spacings = ss_take_index(&path, args->subcarriers) - args->subcarriers / 2;
    const float *filter = args->filters + (size_t)path * (args->taps + 1);
    ss_complex sum = {0, 0};
    for (int tap = 0; tap < args->taps; tap++)
        sum =
            ss_cscale_add(ss_phasor_cycles(-((double)filter[0] + tap) * spacings / args->fft_size),
                          filter[1 + tap], sum);
    args->spectra[item] = ss_cscale(sum, 1 / sqrtf((float)args->rays.fading.tx));
}

/* An item is a value of `gains`. */
SS_INLINE void ss_link_path_gains_item(const ss_link_response_args *args, uint32_t item)
{
    uint32_t link = item;
    const int path = ss_take_index(&link, args->rays.fading.paths);
    const int time = ss_take_index(&link, args->times);
    args->gains[item] = ss_channel_path_gain(&args->rays, link, path, args->samples[time]);
}

/* An item is a pair of `values`. */
SS_INLINE void ss_link_add_paths_item(const ss_link_response_args *args, uint32_t item)
{
    const int paths = args->rays.fading.paths, pairs = args->subcarriers / 2;
    uint32_t row = item;
    const ss_link_element_pair *spectra =
        (const ss_link_element_pair *)args->spectra + ss_take_index(&row, pairs);
    const ss_complex *gains = args->gains + (size_t)row * paths;
    ss_link_element_pair sum = {{{0, 0}, {0, 0}}};
    for (int path = 0; path < paths; path++, spectra += pairs) {
        const ss_link_element_pair spectrum = *spectra;
        for (int i = 0; i < 2; i++)
            sum.at[i] = ss_cmul_add(gains[path], spectrum.at[i], sum.at[i]);
    }
    ((ss_link_element_pair *)args->values)[item] = sum;
}

/* The arguments of the `expand_response` kernel, which gives H at every resource element. With one
 * symbol and one subcarrier, that is also the filter of a channel without fading. An item is a
 * value. */
typedef struct {
    ss_link_slot slot;
    ss_link_response response;
    ss_complex *values; /* As [realization][rx][layer][symbol][subcarrier]. */
} ss_link_expand_args;

SS_INLINE void ss_link_expand_response_item(const ss_link_expand_args *args, uint32_t item)
{
    const ss_link_slot *slot = &args->slot;
    uint32_t row = item;
    const int subcarrier = ss_take_index(&row, slot->subcarriers);
    const int symbol = ss_take_index(&row, slot->symbols),
              layer = ss_take_index(&row, slot->layers);
    args->values[item] = ss_link_response_at(
        &args->response, slot, row, (int)(row % (uint32_t)slot->rx), layer, symbol, subcarrier);
}
