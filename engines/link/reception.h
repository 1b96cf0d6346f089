/* The received slot is what the channel has made of the sent one, plus additive white Gaussian
 * noise (AWGN). An FFT leaves white noise white, so the noise is drawn for the used subcarriers
 * alone. */
#pragma once

#include "engines/link/response.h"

/* The arguments of the engine's `receive`. */
typedef struct {
    ss_link_slot slot;
    uint64_t seed, first_realization;
    int realizations, transmission;
    float noise; /* The RMS of the complex AWGN. */
    /* The FFTs of the received samples, as ss_link_ofdm_args has them. If this is NULL, each
     * resource element is instead the response times what was sent. */
    const ss_complex *spectra;
    int fft_size;
    float scale; /* The factor on `spectra`. */
    ss_link_response response;
    const ss_complex *sent;
    ss_complex *received; /* The output, as [realization][rx][symbol][subcarrier]. */
} ss_link_receive_args;

/* An OFDM symbol at one antenna. */
typedef struct {
    uint32_t realization; /* It counts from `first_realization`. */
    int antenna, symbol;
} ss_link_symbol_place;

SS_INLINE ss_link_symbol_place ss_link_symbol_place_of(const ss_link_slot *slot, uint32_t number)
{
    const int symbol = ss_take_index(&number, slot->symbols),
              antenna = ss_take_index(&number, slot->rx);
    const ss_link_symbol_place place = {number, antenna, symbol};
    return place;
}

/* Returns the Philox draw whose two normals are the noise on subcarriers 2 m and 2 m + 1. */
SS_INLINE ss_random_bits ss_link_noise_draw(const ss_link_receive_args *args,
                                            ss_link_symbol_place place, int m)
{
    const uint32_t symbol = args->transmission * SS_LINK_MAX_SYMBOLS + place.symbol;
    return ss_random(args->seed, SS_RANDOM_SLOT_AWGN, args->first_realization + place.realization,
                     ss_channel_draw_position(place.antenna, symbol << 16 | m));
}

/* Returns a resource element without its noise. */
SS_INLINE ss_complex ss_link_clean_element(const ss_link_receive_args *args,
                                           ss_link_symbol_place place, int subcarrier)
{
    const ss_link_slot *slot = &args->slot;
    const uint32_t row = place.realization * slot->rx + place.antenna;
    if (args->spectra)
        return ss_cscale(
            args->spectra[(row * slot->symbols + place.symbol) * args->fft_size +
                          ((subcarrier - slot->subcarriers / 2) & (args->fft_size - 1))],
            args->scale);
    const int elements = ss_link_slot_elements(slot);
    const ss_complex *sent = args->sent + (place.realization * slot->layers * elements +
                                           place.symbol * slot->subcarriers + subcarrier);
    if (!args->response.values)
        return sent[(slot->layers == 1 ? 0 : place.antenna % slot->layers) * elements];
    ss_complex sum = {0, 0};
    for (int layer = 0; layer < slot->layers; layer++)
        sum = ss_cmul_add(ss_link_response_at(&args->response, slot, row, place.antenna, layer,
                                              place.symbol, subcarrier),
                          sent[layer * elements], sum);
    return sum;
}
