/* Hard decisions on the equalised QAM symbols, and the error sums for the BER and the EVM. The
 * receiver draws the transmitted symbols again from the seed, so they need not be kept. */
#pragma once

#include "engines/channel/demodulate.h"

typedef struct {
    unsigned bit_errors;
    float squared_error; /* The sum of |equalised symbol - transmitted symbol|^2. */
} ss_channel_error_sums;

/* Makes a hard decision on one axis, and returns the number of wrong bits. `sent` is the index of
 * the transmitted PAM level.
 *
 * The Gray code of index d is d ^ (d >> 1), so the codes of two indices differ by the code of their
 * XOR. Nibble d of the constant is the number of ones in the code of d. */
SS_INLINE unsigned ss_channel_pam_bit_errors(float estimate, int levels, int sent)
{
    const float level = (estimate + (float)levels) / 2, top = (float)(levels - 1);
    const int decided = (int)(level > 0 ? level < top ? level : top : 0);
    return (unsigned)(UINT64_C(0x1232343212321210) >> 4 * (decided ^ sent)) & 15;
}

/* Equalises and decides the QAM symbols of draw `number` in a row of `sent`, and returns their
 * errors. `guarded` says whether the waveform has a guard band to leave out. */
SS_INLINE ss_channel_error_sums ss_channel_decide_used(const ss_channel_receive_args *args,
                                                       uint32_t row, int number, bool guarded)
{
    const ss_channel_qam_draw draw =
        ss_channel_qam_draw_of(args->waveform.seed, &args->sent, row, number);
    const int rx = args->received.antennas, levels = args->waveform.levels;
    const int count = args->sent.count;
    const int tx = ss_take_index(&row, args->sent.antennas);
    const size_t antenna_stride = (size_t)args->sent.antennas * args->elements;
    const ss_complex *spectra = args->spectra + (size_t)row * rx * count;
    const ss_complex *weights =
        args->responses + row * rx * antenna_stride + (size_t)tx * args->elements;
    ss_channel_error_sums sums = {0, 0};
    SS_UNROLL
    for (int i = 0; i < SS_CHANNEL_DRAW_SYMBOLS; i++) {
        const int at = draw.first + i * SS_CHANNEL_DRAW_STRIDE;
        if (at < 0 || at >= count || (guarded && ss_channel_is_guard(&args->waveform, at)))
            continue;
        const uint32_t element = args->elements == 1 ? 0 : (uint32_t)at % (uint32_t)args->elements;
        ss_complex x = {0, 0};
        for (int r = 0; r < rx; r++)
            x = ss_cmul_add(weights[r * antenna_stride + element], spectra[(size_t)r * count + at],
                            x);
        const ss_complex error_vector =
            ss_cscale_add(ss_channel_qam_symbol(&draw, levels, i), -1, x);
        sums.squared_error += error_vector.re * error_vector.re + error_vector.im * error_vector.im;
        sums.bit_errors +=
            ss_channel_pam_bit_errors(x.re, levels, ss_channel_pam_level(&draw, levels, i, 0)) +
            ss_channel_pam_bit_errors(x.im, levels, ss_channel_pam_level(&draw, levels, i, 1));
    }
    return sums;
}

/* Does the same for any waveform. The constants spare a full band the test of each symbol. */
SS_INLINE ss_channel_error_sums ss_channel_decide_draw(const ss_channel_receive_args *args,
                                                       uint32_t row, int number)
{
    return args->waveform.guard_subcarriers > 0 ? ss_channel_decide_used(args, row, number, true)
                                                : ss_channel_decide_used(args, row, number, false);
}
