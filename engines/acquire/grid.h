/* The grid of a search has a cell for each Doppler bin and delay. docs/acquire.md defines the
 * values of the cells, which are the cross-ambiguity function (CAF). */
#pragma once

#include "engines/acquire/signals.h"

enum {
    SS_ACQUIRE_MAX_BINS = 1 << 17,
    SS_ACQUIRE_MAX_PERIOD = 3000000 /* The most samples in a code period. */
};

/* T counts code periods. Doppler bin b turns the carrier by b / (2 T Q) cycles in each of them. A
 * coherent sum needs a hypothesis about the signs of its code periods, and the delay of a cell is
 *
 *     delay = hypothesis P + code_phase,    with code_phase < P
 *
 * In the sliding sum of caf.h, the hypothesis is the bit edge, which is less than T. That is the
 * code period at which the sums start, because a data bit may begin there. The wipe-off sum has the
 * hypotheses of hypotheses.h instead.
 */
typedef struct {
    int period;       /* P, the samples in a code period. */
    int coherent;     /* T, the code periods in a coherent interval. */
    int noncoherent;  /* K, the coherent intervals whose powers are added noncoherently. */
    int oversampling; /* Q, the oversampling in Doppler. */
    /* The lowest Doppler bin, which may be negative, and the number of bins. */
    int first_bin, bins;
    int replica_energy; /* The samples of a code period in which the replica is not zero. */
    bool wipes_off;     /* The search uses the wipe-off sum. */
    ss_gnss_modulation modulation;
} ss_acquire_grid;

/* Completes a grid of which P, T, K and Q are set. */
static inline void ss_acquire_set_signal(ss_acquire_grid *grid, const ss_gnss_signal *signal)
{
    /* The samples fall evenly on P / repeats positions in a chip, of which the first is its start.
     */
    const int repeats = (int)ss_gcd(signal->modulation.chips, grid->period);
    grid->replica_energy = signal->modulation.shape == SS_GNSS_CHIP_FIRST_HALF
                               ? repeats * (int)ss_ceil_div(grid->period / repeats, 2)
                               : grid->period;
    grid->wipes_off = grid->coherent > 1 && !signal->delay_spans_interval;
    grid->modulation = signal->modulation;
}

static inline bool ss_acquire_grids_are_equal(const ss_acquire_grid *a, const ss_acquire_grid *b)
{
    const ss_gnss_modulation *first = &a->modulation, *second = &b->modulation;
    return a->period == b->period && a->coherent == b->coherent &&
           a->noncoherent == b->noncoherent && a->oversampling == b->oversampling &&
           a->first_bin == b->first_bin && a->bins == b->bins && a->wipes_off == b->wipes_off &&
           first->carrier_hz == second->carrier_hz && first->period_ms == second->period_ms &&
           first->chips == second->chips && first->shape == second->shape;
}

SS_INLINE double ss_acquire_sample_rate_hz(const ss_acquire_grid *grid)
{
    return 1000.0 * grid->period / grid->modulation.period_ms;
}

SS_INLINE int ss_acquire_coherent_ms(const ss_acquire_grid *grid)
{
    return grid->coherent * grid->modulation.period_ms;
}

/* Returns the frequency of a Doppler bin. `bin` may lie between two bins. */
SS_INLINE double ss_acquire_doppler_hz(const ss_acquire_grid *grid, double bin)
{
    return bin * 500 / (ss_acquire_coherent_ms(grid) * grid->oversampling);
}

/* Gives the grid all the Doppler bins in this range. A bin that misses it only by rounding is
 * included. */
SS_INLINE void ss_acquire_cover_doppler(ss_acquire_grid *grid, double min_hz, double max_hz)
{
    const double step_hz = ss_acquire_doppler_hz(grid, 1);
    grid->first_bin = (int)ceil(min_hz / step_hz - 1e-6);
    grid->bins = (int)floor(max_hz / step_hz + 1e-6) - grid->first_bin + 1;
}

/* Returns the distance from 0 Hz to the farther end of the grid, in Doppler bins. */
SS_INLINE int ss_acquire_farthest_bin(const ss_acquire_grid *grid)
{
    return (int)ss_max(-grid->first_bin, grid->first_bin + grid->bins);
}

/* Returns N = P T, the number of samples in a coherent interval. */
SS_INLINE int64_t ss_acquire_interval_samples(const ss_acquire_grid *grid)
{
    return (int64_t)grid->period * grid->coherent;
}

/* Returns the number of delays that a search can be limited to, and at which it can store the CAF.
 * For the wipe-off sum they are the code phases. */
SS_INLINE int64_t ss_acquire_delay_count(const ss_acquire_grid *grid)
{
    return grid->wipes_off ? grid->period : ss_acquire_interval_samples(grid);
}

/* Returns the energy of the replica over a coherent interval. It is N unless the replica has zeros.
 */
SS_INLINE int64_t ss_acquire_interval_energy(const ss_acquire_grid *grid)
{
    return (int64_t)grid->replica_energy * grid->coherent;
}

/* Returns (K + 1) N, the number of samples that a search reads. */
SS_INLINE int64_t ss_acquire_snapshot_samples(const ss_acquire_grid *grid)
{
    return ss_acquire_interval_samples(grid) * (grid->noncoherent + 1);
}

/* Returns the number of samples that this many chips last, rounded up. */
SS_INLINE int ss_acquire_samples_in_chips(const ss_acquire_grid *grid, int chips)
{
    return (int)ss_ceil_div((int64_t)chips * grid->period, grid->modulation.chips);
}

/* Returns the number of different positions within a subchip on which the replica's samples fall.
 * They are evenly spaced, and one of them is the start of the subchip. */
SS_INLINE int ss_acquire_positions_in_subchip(const ss_acquire_grid *grid)
{
    return grid->period / (int)ss_gcd(grid->modulation.subchips, grid->period);
}

/* Returns the mean number of samples by which the replica's chips lead ideal ones. They lead
 * because a sample can fall on the start of a subchip, but never on its end. */
SS_INLINE double ss_acquire_replica_lead(const ss_acquire_grid *grid)
{
    return 0.5 / ss_acquire_positions_in_subchip(grid) * grid->period / grid->modulation.subchips;
}

/* Returns the code drift, which is the number of samples by which code Doppler moves the code from
 * one coherent interval to the next. It is -N f / fc, for the Doppler f of `bin` and the carrier
 * frequency fc. */
SS_INLINE double ss_acquire_code_drift(const ss_acquire_grid *grid, double bin)
{
    return -500 * bin * grid->period /
           (grid->oversampling * grid->modulation.period_ms * grid->modulation.carrier_hz);
}

/* Returns the number of code periods after which a search shifts the code anew. The sliding sum
 * does so in each coherent interval, and the wipe-off sum in each period. */
SS_INLINE int ss_acquire_shift_periods(const ss_acquire_grid *grid)
{
    return grid->wipes_off ? 1 : grid->coherent;
}

/* Returns the code drift over that many periods. */
SS_INLINE double ss_acquire_step_drift(const ss_acquire_grid *grid, double bin)
{
    return ss_acquire_code_drift(grid, bin) / (grid->wipes_off ? grid->coherent : 1);
}

/* Returns the code shift s = round(k drift) after k steps of that drift, with halves rounded away
 * from zero. Exact halves do occur, for example at 2.046 MHz, and no other value comes within 1e-8
 * of a half. So the small excess makes every device round them alike. */
SS_INLINE int ss_acquire_code_shift(double drift, int steps)
{
    return (int)(steps * drift + copysign(0.5 + 1e-9, drift));
}
