/* One satellite's signal in a stretch of samples: to simulate it, and to subtract it. */
#pragma once

#include "core/acquire/ca_code.h"
#include "core/random.h"

typedef struct {
    ss_ca_code code;
    double origin;            /* the sample at which chip 0 of a code period begins */
    double chips_per_sample;  /* with code Doppler */
    double cycles_per_sample; /* of the carrier */
} ss_track;

SS_INLINE ss_track ss_track_of(const ss_ca_code *code, double rate_hz, double doppler_hz,
                               double origin)
{
    const ss_track track = {*code, origin, SS_CHIP_RATE_HZ * (1 + doppler_hz / SS_L1_HZ) / rate_hz,
                            doppler_hz / rate_hz};
    return track;
}

/* ---- Simulation. Samples are numbered from the start of the simulated sky. ---- */

typedef struct {
    ss_track track; /* its origin is a bit edge */
    float amplitude;
    bool data_bits;
    uint64_t seed, item; /* choose the bits */
} ss_emitter;

SS_INLINE ss_complex ss_sky_noise(uint64_t seed, int64_t sample)
{
    const ss_draw draw = ss_random(seed, SS_DRAW_SKY_NOISE, 0, (uint64_t)sample >> 1);
    return sample & 1 ? ss_complex_normal(draw.v[2], draw.v[3])
                      : ss_complex_normal(draw.v[0], draw.v[1]);
}

/* Chips count from the track's origin. */
SS_INLINE float ss_emitter_level(const ss_emitter *emitter, int64_t chip)
{
    enum { BIT_CHIPS = SS_CHIPS * SS_PERIODS_PER_BIT };
    const int in_bit = (int)ss_wrap(chip, BIT_CHIPS);
    const float level = emitter->amplitude * ss_ca_chip(&emitter->track.code, in_bit % SS_CHIPS);
    const uint64_t bit = (uint64_t)((chip - in_bit) / BIT_CHIPS);
    const bool flipped = emitter->data_bits &&
                         ss_random(emitter->seed, SS_DRAW_DATA_BITS, emitter->item, bit).v[0] & 1;
    return flipped ? -level : level;
}

/* The signal at the sample's instant. */
SS_INLINE ss_complex ss_emitter_sample(const ss_emitter *emitter, int64_t sample)
{
    const ss_track *track = &emitter->track;
    const int64_t chip = (int64_t)floor(((double)sample - track->origin) * track->chips_per_sample);
    return ss_scale(ss_turn((double)sample * track->cycles_per_sample),
                    ss_emitter_level(emitter, chip));
}

/* With the chips averaged over half a sample to either side, for a sample a chip or more. */
SS_INLINE ss_complex ss_emitter_mean_sample(const ss_emitter *emitter, int64_t sample)
{
    const ss_track *track = &emitter->track;
    const double end = ((double)sample + 0.5 - track->origin) * track->chips_per_sample;
    const int64_t last = (int64_t)floor(end);
    const float in_last = fminf(1, (float)(end - floor(end)) / (float)track->chips_per_sample);
    const float level = in_last * ss_emitter_level(emitter, last) +
                        (in_last < 1 ? (1 - in_last) * ss_emitter_level(emitter, last - 1) : 0);
    return ss_scale(ss_turn((double)sample * track->cycles_per_sample), level);
}

/* ---- Subtraction. In each code period, three replicas a quarter chip apart are fitted by least
 * squares; that follows data bits, the front end's filter and errors in delay and Doppler. ---- */

enum { SS_TAPS = 3 };

typedef struct {
    float chips[SS_TAPS];
    ss_complex carrier;
} ss_taps;

/* Sums over one code period. Plain floats, so that a GPU can reduce them as an array. */
enum {
    SS_FIT_RE = 0, /* [tap]: the samples' correlation with it */
    SS_FIT_IM = SS_FIT_RE + SS_TAPS,
    SS_FIT_CROSS = SS_FIT_IM + SS_TAPS, /* [tap]: the correlation between the other two */
    SS_FIT_SUMS = SS_FIT_CROSS + SS_TAPS
};

/* Code periods are numbered from the one that holds sample 0. */
SS_INLINE int64_t ss_track_period_start(const ss_track *track, int64_t period, int64_t samples)
{
    const double length = SS_CHIPS / track->chips_per_sample;
    const double start = track->origin + ((double)period - ceil(track->origin / length)) * length;
    return ss_max(0, ss_min(samples, (int64_t)ceil(start)));
}

SS_INLINE int64_t ss_track_periods(const ss_track *track, int64_t samples)
{
    return (int64_t)((double)samples * track->chips_per_sample / SS_CHIPS) + 2;
}

SS_INLINE ss_taps ss_track_taps(const ss_track *track, int64_t sample)
{
    const double chips = ((double)sample - track->origin) * track->chips_per_sample;
    const double in_period = chips - SS_CHIPS * floor(chips * (1.0 / SS_CHIPS));
    const int quarter = (int)(4 * (in_period + SS_CHIPS));
    ss_taps taps;
    for (int tap = 0; tap < SS_TAPS; tap++)
        taps.chips[tap] = ss_ca_chip(&track->code, (quarter + tap - 1) / 4 % SS_CHIPS);
    taps.carrier = ss_turn((double)sample * track->cycles_per_sample);
    return taps;
}

SS_INLINE void ss_fit_add(float sums[SS_FIT_SUMS], const ss_taps *taps, ss_complex sample)
{
    const ss_complex z = ss_mul(sample, ss_conj(taps->carrier));
    for (int tap = 0; tap < SS_TAPS; tap++) {
        sums[SS_FIT_RE + tap] += z.re * taps->chips[tap];
        sums[SS_FIT_IM + tap] += z.im * taps->chips[tap];
        sums[SS_FIT_CROSS + tap] += taps->chips[(tap + 1) % 3] * taps->chips[(tap + 2) % 3];
    }
}

/* Solves the normal equations by cofactors. At two samples a chip or fewer, taps coincide: the
 * ridge on the diagonal shares the amplitude between them. */
SS_INLINE void ss_fit_solve(const float sums[SS_FIT_SUMS], int64_t count, ss_complex gains[SS_TAPS])
{
    const double d = 1.001 * (double)count;
    const float *cross = sums + SS_FIT_CROSS;
    const double a = cross[0], b = cross[1], c = cross[2];
    const double determinant = d * (d * d - a * a - b * b - c * c) + 2 * a * b * c;
    for (int i = 0; i < SS_TAPS; i++) {
        double re = 0, im = 0;
        for (int j = 0; j < SS_TAPS; j++) {
            const double product = (double)cross[i] * cross[j];
            const double cofactor = i == j ? d * d - product : product - d * cross[3 - i - j];
            re += cofactor * sums[SS_FIT_RE + j];
            im += cofactor * sums[SS_FIT_IM + j];
        }
        gains[i] = ss_complex_of((float)(re / determinant), (float)(im / determinant));
    }
}

SS_INLINE ss_complex ss_fit_residual(const ss_complex gains[SS_TAPS], const ss_taps *taps,
                                     ss_complex sample)
{
    ss_complex model = ss_complex_of(0, 0);
    for (int tap = 0; tap < SS_TAPS; tap++)
        model = ss_scale_add(gains[tap], -taps->chips[tap], model);
    return ss_mul_add(model, taps->carrier, sample);
}
