/* The cross-ambiguity function (CAF): the query that asks for its cells, the statistics that come
 * back, and the maths that both back ends share.
 *
 * The engine's cells are the CAF divided by the replica's energy, which keeps their squares within
 * single precision. In noise of unit power, their mean is K. grid.h defines N, K and the other
 * symbols.
 */
#pragma once

#include "engines/acquire/subbands.h"
#include "math/complex.h"

/* A query says which code to search for, and in which cells. Its ranges exclude their ends. */
typedef struct {
    const ss_gnss_code *code; /* It lies on the host. */
    int bin_begin, bin_end;   /* The Doppler bins to search. */
    /* The delays in samples at which the peak may lie, and which `caf` receives. */
    int delay_begin, delay_end;
    /* The wipe-off sum tries only this hypothesis, instead of all. */
    bool one_hypothesis;
    int hypothesis;
    /* An exact search of a single Doppler bin takes the code shifts of the bin this far above it.
     */
    int drift_offset;
    /* The guard cells of the CFAR detector. The `guard_count` code phases from `guard_begin` on,
     * modulo P, are left out of the mean and the variance. The other cells are the reference
     * cells. */
    int guard_begin, guard_count;
    /* This device memory receives the cells as [Doppler bin][delay], unless it is NULL. Only the
     * exact method can store them. The wipe-off sum stores the highest among its hypotheses. */
    float *caf;
    double caf_scale; /* The factor on the stored cells. The statistics are not scaled. */
} ss_acquire_query;

SS_INLINE int ss_acquire_query_bins(const ss_acquire_query *query)
{
    return query->bin_end - query->bin_begin;
}

/* The statistics of one Doppler bin: its highest cell, that cell's delay in samples, and the mean
 * and variance of its reference cells. Among equal peaks, the one with the least delay is kept. */
typedef struct {
    float peak;
    int32_t delay;
    float mean, variance;
} ss_acquire_bin_stats;

/* The partial statistics of some of a Doppler bin's cells. `sum` and `squares` add the reference
 * cells and their squares. */
typedef struct {
    alignas(16) float peak;
    int32_t delay;
    float sum, squares;
} ss_acquire_partial_stats;

/* The total of a Doppler bin's partial statistics, which are added in double precision. */
typedef struct {
    float peak;
    int32_t delay;
    double sum, squares;
} ss_acquire_bin_totals;

/* Returns the totals of no cells. Their peak is negative, so that any cell replaces it. */
SS_INLINE ss_acquire_bin_totals ss_acquire_totals_empty(void)
{
    const ss_acquire_bin_totals totals = {-1.0f, 0, 0, 0};
    return totals;
}

SS_INLINE void ss_acquire_totals_add(ss_acquire_bin_totals *totals, float peak, int delay,
                                     double sum, double squares)
{
    if (peak > totals->peak || (peak == totals->peak && delay < totals->delay)) {
        totals->peak = peak;
        totals->delay = delay;
    }
    totals->sum += sum;
    totals->squares += squares;
}

SS_INLINE ss_acquire_bin_stats ss_acquire_bin_stats_of(const ss_acquire_bin_totals *totals,
                                                       const ss_acquire_grid *grid,
                                                       const ss_acquire_query *query,
                                                       int hypotheses)
{
    const double cells = (double)(grid->period - query->guard_count) * hypotheses;
    const double mean = totals->sum / cells;
    const ss_acquire_bin_stats stats = {totals->peak, totals->delay, (float)mean,
                                        (float)fmax(0.0, totals->squares / cells - mean * mean)};
    return stats;
}

/* Says whether the query allows the peak to lie at this delay. */
SS_INLINE bool ss_acquire_in_delay_limits(const ss_acquire_query *query, int delay)
{
    return delay >= query->delay_begin && delay < query->delay_end;
}

/* Says whether the cells at this code phase are reference cells, which count towards the mean and
 * the variance. The guard cells are not, and neither are code phases of P or more, which only pad a
 * tile or a warp. */
SS_INLINE bool ss_acquire_is_reference(const ss_acquire_query *query, const ss_acquire_grid *grid,
                                       int code_phase)
{
    const int offset = code_phase - query->guard_begin;
    return code_phase < grid->period &&
           (offset < 0 ? offset + grid->period : offset) >= query->guard_count;
}

/* Returns the factor on a replica that undoes the gain of the FFTs, and divides the cells by the
 * replica's energy. */
SS_INLINE float ss_acquire_replica_gain(const ss_acquire_grid *grid, int fft_size)
{
    return 1 / ((float)fft_size * sqrtf((float)ss_acquire_interval_energy(grid)));
}

/* Returns sample n of the zero-padded replica for an anchor bin, whose frequency in Doppler bins is
 * `bin`. The carrier's phase is zero in the middle of the code period, which makes the
 * interpolation weights real. */
SS_INLINE ss_complex ss_acquire_replica_sample(const ss_gnss_code *code,
                                               const ss_acquire_grid *grid, int fft_size,
                                               double bin, int n)
{
    if (n >= grid->period)
        return ss_complex_of(0, 0);
    const float level =
        ss_gnss_subchip_level(code, (int)((int64_t)n * grid->modulation.subchips / grid->period));
    const float gain = ss_acquire_replica_gain(grid, fft_size);
    const double time_s = (n - (grid->period - 1) / 2.0) / ss_acquire_sample_rate_hz(grid);
    return ss_cscale(ss_phasor_cycles(ss_acquire_doppler_hz(grid, bin) * time_s), level * gain);
}

/* The sliding coherent sum. Let v be the phasor by which the carrier advances in one code period,
 * and let y_j be an interpolated bin's value at one code phase in period j. Apart from its phase,
 * the coherent sum that starts at bit edge q is
 *
 *     Z_q = sum over j < T of y_(q+j) v^(T-1-j),    so    Z_(q+1) = Z_q v + (y_(q+T) - y_q v^T)
 *
 * Doppler bins that lie 2 Q bins, or 1 / T, apart have the same v^T, so they share the bracket. The
 * Doppler bins of one interpolated bin that are spaced in this way are called a comb.
 */

/* Returns v for a Doppler bin. */
SS_INLINE ss_complex ss_acquire_period_phasor(const ss_acquire_grid *grid, int bin)
{
    return ss_phasor_cycles(bin / (2.0 * grid->coherent * grid->oversampling));
}

/* Returns -v^T, which removes the oldest period from a coherent sum. */
SS_INLINE ss_complex ss_acquire_interval_phasor(const ss_acquire_grid *grid, int bin)
{
    return ss_phasor_cycles(bin / (2.0 * grid->oversampling) + 0.5);
}

/* Returns the distance between the neighbours in a comb, in Doppler bins. */
SS_INLINE int ss_acquire_comb_spacing(const ss_acquire_grid *grid)
{
    return 2 * grid->oversampling;
}

/* Returns the number of combs that an interpolated bin serves. */
SS_INLINE int ss_acquire_comb_count(const ss_acquire_grid *grid, int bins_per_interp)
{
    return (int)ss_min(ss_acquire_comb_spacing(grid), bins_per_interp);
}

/* Returns the code drift at the centre of an interpolated bin. All the Doppler bins that it serves
 * share this drift, and `first_bin` is the first of them. */
SS_INLINE double ss_acquire_interp_drift(const ss_acquire_grid *grid, int first_bin,
                                         int bins_per_interp)
{
    return ss_acquire_code_drift(grid, first_bin + (bins_per_interp - 1) / 2.0);
}
