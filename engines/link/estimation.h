/* Estimates the channel's response from the pilots, by least squares.
 *
 * Two neighbouring pilots of a port form a pair, whose mean cancels the other port of their
 * subcarriers. A window of neighbouring pairs is averaged, and the subcarriers take the straight
 * line through the two nearest windows. The windows stay within the band, so at its edges the line
 * goes on, for at most half a PRB. Any further, it would add more noise than a wide window saves.
 */
#pragma once

#include "engines/link/response.h"

/* The arguments of the `estimate` kernel. An item is a value of `estimates`. */
typedef struct {
    ss_link_slot slot;
    int window; /* The pairs in a window, at most as many as a symbol has. */
    const ss_complex *received;
    /* The values of an ss_link_response, whose times are the DMRS symbols. */
    ss_complex *estimates;
} ss_link_estimate_args;

SS_INLINE ss_complex ss_link_pair_estimate(const ss_link_slot *slot, const ss_complex *received,
                                           int symbol, int layer, int pair)
{
    ss_complex sum = {0, 0};
    for (int m = 2 * pair; m < 2 * pair + 2; m++)
        sum = ss_cmul_add(received[2 * m + layer / 2],
                          ss_conj(ss_link_pilot(slot, symbol, layer, m)), sum);
    return ss_cscale(sum, 0.25f);
}

SS_INLINE void ss_link_estimate_item(const ss_link_estimate_args *args, uint32_t item)
{
    const ss_link_slot *slot = &args->slot;
    uint32_t row = item;
    const int subcarrier = ss_take_index(&row, slot->subcarriers);
    const int symbol = slot->dmrs_symbols[ss_take_index(&row, slot->dmrs_count)];
    const int layer = ss_take_index(&row, slot->layers), window = args->window;
    const ss_complex *received =
        args->received + (row * slot->symbols + symbol) * slot->subcarriers;
    /* The window that starts at pair j has its middle where `offset` is 4 j. */
    const int offset = subcarrier - (2 * window - 1 + layer / 2),
              last = slot->subcarriers / 4 - window;
    const int first = (int)ss_max(0, ss_min(offset / 4, last - 1));
    const float weight = last ? ss_clampf((float)(offset - 4 * first) / 4, -1.5f, 2.5f) : 0;
    ss_complex sum = {0, 0};
    for (int i = 0; i < window + (last > 0); i++)
        sum = ss_cscale_add(ss_link_pair_estimate(slot, received, symbol, layer, first + i),
                            i == 0        ? 1 - weight
                            : i == window ? weight
                                          : 1,
                            sum);
    args->estimates[item] = ss_cscale(sum, 1 / (float)window);
}
