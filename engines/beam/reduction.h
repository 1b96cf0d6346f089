/* The kernels that reduce the powers of a chunk: over the tiles to the array's mean beam, and over
 * the directions to each tile's sums on the sky. All pointers are to device memory. */
#pragma once

#include "engines/beam/evaluation.h"
#include "math/fixed_sum.h"

/* The powers of consecutive beams in a chunk, as [beam][direction][feed]. */
typedef struct {
    const void *values;
    bool f64;
    int beams, directions;
    size_t pitch; /* The directions from one beam to the next. */
} ss_beam_powers;

/* `item` is an index into [direction][feed]. */
SS_INLINE double ss_beam_power_at(const ss_beam_powers *powers, int beam, size_t item)
{
    return ss_beam_load_real(powers->values, SS_BEAM_FEEDS * powers->pitch * beam + item,
                             powers->f64);
}

/* ---- The mean over the tiles. An item is one feed in one direction. ---- */

typedef struct {
    ss_beam_powers powers;
    const double *shares; /* The weight of each beam in the mean. */
    const double *za;     /* The chunk's zenith angles. The mean is NaN where they are. */
    double *sums;         /* The weighted sums of the beams so far. */
    bool is_first;        /* No beams came before, so `sums` holds nothing yet. */
    void *mean; /* This is NULL unless these are the last beams. It has their precision. */
} ss_beam_average_args;

SS_INLINE void ss_beam_average_item(const ss_beam_average_args *args, uint32_t item)
{
    double sum = args->is_first ? 0 : args->sums[item];
    for (int beam = 0; beam < args->powers.beams; beam++)
        sum += args->shares[beam] * ss_beam_power_at(&args->powers, beam, item);
    if (args->mean)
        ss_beam_store_real(args->mean, item, args->powers.f64,
                           isnan(args->za[item / SS_BEAM_FEEDS]) ? NAN : sum);
    else
        args->sums[item] = sum;
}

/* ---- The sums over the sky ---- */

/* With P a feed's power and T the sky's temperature, the terms are P and P T. A fixed-point sum has
 * no sign, so the negative temperatures have a sum of their own. */
enum { SS_BEAM_SUM_POWER, SS_BEAM_SUM_POSITIVE, SS_BEAM_SUM_NEGATIVE, SS_BEAM_SKY_TERMS };

/* Each term is multiplied by this and rounded by itself, to 2^-60. So a sum has the same bits
 * wherever the directions are cut. */
#define SS_BEAM_SKY_SUM_SCALE 0x1p20

typedef struct {
    ss_fixed_sum of[SS_BEAM_FEEDS][SS_BEAM_SKY_TERMS];
} ss_beam_sky_sums;

SS_INLINE void ss_beam_sky_sums_add(ss_beam_sky_sums *sums, const ss_beam_sky_sums *more)
{
    for (int feed = 0; feed < SS_BEAM_FEEDS; feed++)
        for (int term = 0; term < SS_BEAM_SKY_TERMS; term++)
            sums->of[feed][term] = ss_fixed_sum_plus(sums->of[feed][term], more->of[feed][term]);
}

/* An item adds up one feed of one beam, in every LANES-th direction of a SPAN of directions. The
 * threads of a GPU's warp then read neighbouring values. */
enum { SS_BEAM_SUM_LANES = 16, SS_BEAM_SUM_SPAN = 2048 };

typedef struct {
    ss_beam_powers powers;
    const double *kelvin; /* Each direction's T, which is NaN if it is blank, or NULL for no sky. */
    ss_beam_sky_sums *sums; /* Each beam's sums so far. */
} ss_beam_integrate_args;

SS_INLINE size_t ss_beam_integrate_items(const ss_beam_powers *powers)
{
    return (size_t)ss_ceil_div(powers->directions, SS_BEAM_SUM_SPAN) * powers->beams *
           SS_BEAM_SUM_LANES * SS_BEAM_FEEDS;
}

SS_INLINE void ss_beam_integrate_item(const ss_beam_integrate_args *args, uint32_t item)
{
    uint32_t span = item;
    const int feed = ss_take_index(&span, SS_BEAM_FEEDS),
              lane = ss_take_index(&span, SS_BEAM_SUM_LANES),
              beam = ss_take_index(&span, args->powers.beams);
    const int first = (int)span * SS_BEAM_SUM_SPAN,
              end = (int)ss_min(first + SS_BEAM_SUM_SPAN, args->powers.directions);
    ss_fixed_sum sums[SS_BEAM_SKY_TERMS] = {{0, 0}};
    for (int i = first + lane; i < end; i += SS_BEAM_SUM_LANES) {
        const double power =
            SS_BEAM_SKY_SUM_SCALE *
            ss_beam_power_at(&args->powers, beam, (size_t)SS_BEAM_FEEDS * i + feed);
        const double kelvin = args->kelvin ? args->kelvin[i] : 0;
        if (power == 0 || isnan(kelvin))
            continue;
        sums[SS_BEAM_SUM_POWER] =
            ss_fixed_sum_plus(sums[SS_BEAM_SUM_POWER], ss_fixed_sum_of(power));
        if (kelvin > 0)
            sums[SS_BEAM_SUM_POSITIVE] =
                ss_fixed_sum_plus(sums[SS_BEAM_SUM_POSITIVE], ss_fixed_sum_of(power * kelvin));
        if (kelvin < 0)
            sums[SS_BEAM_SUM_NEGATIVE] =
                ss_fixed_sum_plus(sums[SS_BEAM_SUM_NEGATIVE], ss_fixed_sum_of(power * -kelvin));
    }
    for (int term = 0; term < SS_BEAM_SKY_TERMS; term++)
        ss_fixed_sum_add(&args->sums[beam].of[feed][term], sums[term]);
}
