/* The kernels on either side of the FFTs that turn a slot into samples and back, with the cyclic
 * prefixes of 3GPP TS 38.211, section 5.3.1. Subcarrier k of K lies k - K / 2 spacings from 0 Hz.
 */
#pragma once

#include "engines/link/slot.h"

typedef struct {
    int size_bits; /* The FFT has 2^size_bits points. */
    /* The sample at which each OFDM symbol's cyclic prefix starts, and then the slot's end. */
    int starts[SS_LINK_MAX_SYMBOLS + 1];
    /* The receiver's FFT window starts this many samples after the end of a cyclic prefix. */
    int window_lag;
    /* The receiver takes this many samples off every delay, which the delay filters have added. */
    int filter_delay;
} ss_link_ofdm;

SS_INLINE int ss_link_fft_size(const ss_link_ofdm *ofdm)
{
    return 1 << ofdm->size_bits;
}

SS_INLINE int ss_link_window_start(const ss_link_ofdm *ofdm, int symbol)
{
    return ofdm->starts[symbol + 1] - ss_link_fft_size(ofdm) + ofdm->window_lag;
}

/* The arguments of all three kernels. A row is a layer or an antenna of a realization. */
typedef struct {
    ss_link_ofdm ofdm;
    int subcarriers, symbols;
    float scale;             /* The amplitude in LSB of a symbol of unit power. */
    const ss_complex *grids; /* As [row][symbol][subcarrier]. */
    ss_complex *spectra;     /* The FFTs' data, as [row][symbol][point]. */
    ss_complex *sent;        /* As [row][sample]. */
    const int16_t *received; /* As [row][received_samples][iq]. */
    int received_samples;
} ss_link_ofdm_args;

/* Puts the subcarriers between their guard bands. An item is a point of `spectra`. */
SS_INLINE void ss_link_place_subcarriers_item(const ss_link_ofdm_args *args, uint32_t item)
{
    const int subcarrier =
        (int)((item + args->subcarriers / 2) & (ss_link_fft_size(&args->ofdm) - 1));
    const ss_complex *symbol =
        args->grids + (size_t)(item >> args->ofdm.size_bits) * args->subcarriers;
    args->spectra[item] = subcarrier < args->subcarriers
                              ? ss_cscale(symbol[subcarrier], args->scale)
                              : ss_complex_of(0, 0);
}

/* Copies a point of `spectra`, which is the item, to its samples: one, or two if the prefix has it.
 */
SS_INLINE void ss_link_add_prefixes_item(const ss_link_ofdm_args *args, uint32_t item)
{
    const int size = ss_link_fft_size(&args->ofdm), *starts = args->ofdm.starts;
    uint32_t row = item >> args->ofdm.size_bits;
    const int symbol = ss_take_index(&row, args->symbols);
    const int at = starts[symbol + 1] - size + (int)(item & (size - 1));
    ss_complex *samples = args->sent + (size_t)row * starts[args->symbols];
    const ss_complex sample = samples[at] = args->spectra[item];
    if (at - size >= starts[symbol])
        samples[at - size] = sample;
}

/* Copies the FFT windows out of the received samples. Each is rotated so that a path without delay
 * leaves the phases of its subcarriers alone. An item is a point of `spectra`. */
SS_INLINE void ss_link_cut_windows_item(const ss_link_ofdm_args *args, uint32_t item)
{
    const ss_link_ofdm *ofdm = &args->ofdm;
    uint32_t row = item >> ofdm->size_bits;
    const int symbol = ss_take_index(&row, args->symbols);
    const int within =
        (int)((item + ofdm->filter_delay - ofdm->window_lag) & (ss_link_fft_size(ofdm) - 1));
    const int16_t *sample = args->received + 2 * ((size_t)row * args->received_samples +
                                                  ss_link_window_start(ofdm, symbol) + within);
    args->spectra[item] = ss_complex_of(sample[0], sample[1]);
}
