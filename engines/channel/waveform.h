/* The transmitted waveform: random square QAM, on a single carrier or as OFDM with a cyclic prefix
 * (CP-OFDM). A QAM symbol is a PAM level on the real axis and another on the imaginary axis. */
#pragma once

#include "engines/channel/span.h"
#include "math/random.h"

/* An OFDM symbol is the inverse FFT of `fft_size` QAM symbols, preceded by a copy of its last
 * `cyclic_prefix` samples. A single carrier is treated as OFDM with an FFT of one point. */
typedef struct {
    uint64_t seed;
    /* The number of PAM levels on each axis, which lie at the odd integers around 0. With one
     * level, every symbol is the constant 1. */
    int levels;
    int fft_size, cyclic_prefix;
    /* The number of subcarriers around half the sample rate that carry nothing. Their QAM symbols
     * are drawn and then dropped, so the others do not depend on this number. */
    int guard_subcarriers;
    float scale; /* The amplitude in LSB at which the PAM level 1 is sent. */
} ss_channel_waveform;

/* Returns the number of samples in an OFDM symbol, with its cyclic prefix. */
SS_INLINE int ss_channel_ofdm_period(const ss_channel_waveform *waveform)
{
    return waveform->fft_size + waveform->cyclic_prefix;
}

SS_INLINE int ss_channel_used_subcarriers(const ss_channel_waveform *waveform)
{
    return waveform->fft_size - waveform->guard_subcarriers;
}

/* Returns the FFT bin at which the guard band starts. An even number of used subcarriers has one
 * more below 0 Hz than above it. */
SS_INLINE int ss_channel_first_guard(const ss_channel_waveform *waveform)
{
    return (ss_channel_used_subcarriers(waveform) + 1) / 2;
}

/* Says whether QAM symbol `at` of a row of whole OFDM symbols lies in the guard band. */
SS_INLINE bool ss_channel_is_guard(const ss_channel_waveform *waveform, int at)
{
    return (uint32_t)(at % waveform->fft_size - ss_channel_first_guard(waveform)) <
           (uint32_t)waveform->guard_subcarriers;
}

/* One Philox draw gives 16 QAM symbols, which lie 8 apart in their row. So 8 consecutive draws are
 * interleaved over a period of 128 symbols, and neighbouring threads touch neighbouring memory. */
enum {
    SS_CHANNEL_DRAW_SYMBOLS = 16,
    SS_CHANNEL_DRAW_STRIDE = 8,
    SS_CHANNEL_DRAW_PERIOD = SS_CHANNEL_DRAW_SYMBOLS * SS_CHANNEL_DRAW_STRIDE
};

/* The QAM symbols of one draw. Some of them may lie outside the span. */
typedef struct {
    int first; /* The position of the draw's first symbol, counted from the span's first. */
    ss_random_bits bits; /* A byte for each symbol, with four bits for each axis. */
} ss_channel_qam_draw;

/* Returns the number of draws that cover each row of a span of QAM symbols. */
SS_INLINE int ss_channel_row_draws(const ss_channel_span *span)
{
    return SS_CHANNEL_DRAW_STRIDE * (((int)(span->first % SS_CHANNEL_DRAW_PERIOD) + span->count +
                                      SS_CHANNEL_DRAW_PERIOD - 1) /
                                     SS_CHANNEL_DRAW_PERIOD);
}

/* Returns draw `number` of those that cover a row of a span of QAM symbols. */
SS_INLINE ss_channel_qam_draw ss_channel_qam_draw_of(uint64_t seed, const ss_channel_span *span,
                                                     uint32_t row, int number)
{
    const int antenna = span->first_antenna + ss_take_index(&row, span->antennas);
    const int64_t position = span->first / SS_CHANNEL_DRAW_PERIOD * SS_CHANNEL_DRAW_STRIDE + number;
    const ss_channel_qam_draw draw = {
        number / SS_CHANNEL_DRAW_STRIDE * SS_CHANNEL_DRAW_PERIOD + number % SS_CHANNEL_DRAW_STRIDE -
            (int)(span->first % SS_CHANNEL_DRAW_PERIOD),
        ss_random(seed, SS_RANDOM_QAM_SYMBOLS, span->first_realization + row,
                  ss_channel_draw_position(antenna, position))};
    return draw;
}

/* Returns the index of the PAM level of a draw's `symbol` (0 to 15), on the real (0) or the
 * imaginary (1) `axis`. The lowest level has the index 0. */
SS_INLINE int ss_channel_pam_level(const ss_channel_qam_draw *draw, int levels, int symbol,
                                   int axis)
{
    return (int)(draw->bits.v[symbol / 4] >> (8 * (symbol % 4) + 4 * axis)) & (levels - 1);
}

/* Returns the QAM symbol of a draw's byte, which is the lowest of `bits`, before it is scaled. */
SS_INLINE ss_complex ss_channel_qam_of_byte(uint32_t bits, int levels)
{
    const int re = 2 * ((int)bits & (levels - 1)) + 1 - levels;
    const int im = 2 * ((int)(bits >> 4) & (levels - 1)) + 1 - levels;
    return ss_complex_of((float)(re + (levels == 1)), (float)im);
}

/* Returns one of a draw's QAM symbols, before it is scaled. */
SS_INLINE ss_complex ss_channel_qam_symbol(const ss_channel_qam_draw *draw, int levels, int symbol)
{
    return ss_channel_qam_of_byte(draw->bits.v[symbol / 4] >> 8 * (symbol % 4), levels);
}

/* Returns the mean power of the QAM symbols, before they are scaled. */
SS_INLINE double ss_channel_mean_symbol_power(int levels)
{
    return levels == 1 ? 1 : 2 * (levels * levels - 1) / 3.0;
}

/* The arguments of the `make_symbols` kernel. An item is a draw. */
typedef struct {
    ss_channel_waveform waveform;
    ss_channel_span span; /* The span of QAM symbols to make. */
    ss_complex *symbols;
} ss_channel_symbols_args;

SS_INLINE void ss_channel_symbols_item(const ss_channel_symbols_args *args, uint32_t item)
{
    const int number = ss_take_index(&item, ss_channel_row_draws(&args->span));
    const ss_channel_qam_draw draw =
        ss_channel_qam_draw_of(args->waveform.seed, &args->span, item, number);
    ss_complex *row = args->symbols + (size_t)item * args->span.count;
    SS_UNROLL
    for (int i = 0; i < SS_CHANNEL_DRAW_SYMBOLS; i++) {
        const int at = draw.first + i * SS_CHANNEL_DRAW_STRIDE;
        if (at >= 0 && at < args->span.count)
            row[at] = ss_cscale(ss_channel_qam_symbol(&draw, args->waveform.levels, i),
                                args->waveform.scale);
    }
}

/* The `clear_guard_band` kernel takes the same arguments, for a span of whole OFDM symbols. An item
 * is one guard subcarrier of one OFDM symbol. */
SS_INLINE void ss_channel_guard_item(const ss_channel_symbols_args *args, uint32_t item)
{
    const int bin = ss_channel_first_guard(&args->waveform) +
                    ss_take_index(&item, args->waveform.guard_subcarriers);
    args->symbols[(size_t)item * args->waveform.fft_size + bin] = ss_complex_of(0, 0);
}

/* The arguments of the `add_cyclic_prefix` kernel. An item is an output sample. */
typedef struct {
    ss_channel_waveform waveform;
    const ss_complex *ofdm_symbols; /* The inverse FFTs, as [row][OFDM symbol][fft_size]. */
    int row_symbols;                /* The number of OFDM symbols in each row. */
    int skipped; /* The samples of the first OFDM symbol that come before the output starts. */
    int count;   /* The number of output samples in each row. */
    ss_complex *samples;
} ss_channel_prefix_args;

SS_INLINE void ss_channel_prefix_item(const ss_channel_prefix_args *args, uint32_t item)
{
    uint32_t row = item, ofdm_symbol = (uint32_t)(args->skipped + ss_take_index(&row, args->count));
    const int size = args->waveform.fft_size;
    const int at = ss_take_index(&ofdm_symbol, ss_channel_ofdm_period(&args->waveform)) -
                   args->waveform.cyclic_prefix;
    args->samples[item] =
        args->ofdm_symbols[((size_t)row * args->row_symbols + ofdm_symbol) * size +
                           (at < 0 ? at + size : at)];
}
