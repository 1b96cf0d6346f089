/* Applying the channel to a signal. For each receive antenna and sample n, the output is
 *
 *     r[n] = (y[n] exp(2 pi i cfo n) + w[n]) exp(i phi[n])
 *
 * where y is the output of the multipath filter (filter.h), cfo is the carrier frequency offset
 * (CFO), w is additive white Gaussian noise (AWGN) and phi is phase noise. The output is then
 * rounded to int16, which saturates, or else left as floats. Amplitudes are in LSB of that int16.
 * Each back end has its own code for this, and this header holds what they share. */
#pragma once

#include "engines/channel/filter.h"
#include "engines/channel/wiener.h"
#include "math/fixed_sum.h"

/* The transmitted signal over a range of samples. It counts as zero outside that range. */
typedef struct {
    const ss_complex *samples; /* The samples, as [realization][tx][count]. */
    bool shared;               /* `samples` holds only one realization, which serves for all. */
    int64_t first;             /* The number of the first sample. */
    int count;                 /* The number of samples in each row. */
    float peak; /* An upper bound on the magnitude of every real and imaginary part. */
    /* If `quantum` is not 0, every real and imaginary part is `quantum` times an integer of
     * magnitude below 2,048. Half precision holds such integers exactly, which saves the GPU
     * work. */
    float quantum;
} ss_channel_signal;

/* Returns the samples that antenna `tx`, of `tx_count`, sends in a realization. */
SS_INLINE const ss_complex *ss_channel_signal_row(const ss_channel_signal *signal, int realization,
                                                  int tx_count, int tx)
{
    return signal->samples +
           (size_t)((signal->shared ? 0 : realization * tx_count) + tx) * (size_t)signal->count;
}

/* What happens to the signal after the multipath filter. */
typedef struct {
    uint64_t seed;
    uint64_t cfo;          /* The CFO in cycles per sample, times 2^64 and modulo 2^64. */
    float noise;           /* The RMS of the complex AWGN, in LSB. */
    float white_phase_rad; /* The standard deviation of the white phase noise, in radians. */
    bool truncate;         /* Round toward zero, instead of to the nearest integer. */
} ss_channel_impairments;

/* Sums over the int16 output. */
typedef struct {
    ss_fixed_sum power;   /* The sum of |sample|^2, in LSB^2. */
    ss_fixed_sum clipped; /* The number of real and imaginary parts that saturated. */
} ss_channel_output_sums;

/* The arguments of the engine's `apply`. All pointers are to device memory. */
typedef struct {
    /* The receive antennas and samples to compute. The first sample must be a multiple of
     * SS_CHANNEL_BRIDGE_SAMPLES. */
    ss_channel_span span;
    /* The samples in a whole realization, or 0 if that is unknown. A GPU chooses its kernel by this
     * and not by the span, so that every span gives the same bits. */
    int64_t realization_samples;
    ss_channel_signal input;
    ss_channel_filter filter;
    ss_channel_impairments impairments;
    /* The phase noise that all antennas share, such as Wiener phase noise, or NULL for none. It is
     * in radians, as [realization][ss_channel_phase_pitch]. */
    const float *phases;
    /* If this is not NULL, it receives the output as [realization][antenna][sample] without
     * rounding, and the members below are not used. */
    ss_complex *unquantized;
    int16_t *samples; /* The output as [realization][antenna][sample][iq], or NULL to drop it. */
    /* The samples of each row from `summed_first` to before `summed_end` are added to these sums.
     * Both count from the span's first sample. */
    ss_channel_output_sums *sums;
    int summed_first, summed_end;
} ss_channel_apply_args;

/* Returns the CFO's phase at a sample, as a multiple of pi from -1 to 1. The integer product wraps
 * around once in each cycle, so the phase stays accurate however late the sample is. */
SS_INLINE float ss_channel_cfo_angle(const ss_channel_impairments *impairments, int64_t sample)
{
    return (float)(int32_t)(impairments->cfo * (uint64_t)sample >> 32) * 0x1p-31f;
}

/* Returns an antenna's Philox draw `number`, which gives two complex normals. For SS_RANDOM_AWGN
 * they are the noise of two samples. For SS_RANDOM_WHITE_PHASE_NOISE their real and imaginary parts
 * are the phases of four samples. `realization` and `antenna` count from the span's first. */
SS_INLINE ss_random_bits ss_channel_noise_draw(const ss_channel_apply_args *args,
                                               ss_random_purpose purpose, int realization,
                                               int antenna, int64_t number)
{
    return ss_random(args->impairments.seed, purpose,
                     args->span.first_realization + (uint64_t)realization,
                     ss_channel_draw_position(args->span.first_antenna + antenna, number));
}
