#include "workloads/acquire/cfar.h"

#include "engines/acquire/threshold.h"

/* The mean u and the variance v of reference cells. */
typedef struct {
    double mean, variance;
} reference;

static int guard_samples(const ss_acquire_grid *grid)
{
    return ss_acquire_samples_in_chips(grid, SS_ACQUIRE_GUARD_CHIPS);
}

static ss_status measure(ss_acquire_receiver *receiver, const ss_acquire_peak *peak,
                         reference *measured, float **row, ss_error *err)
{
    const ss_acquire_grid *grid = &receiver->space.grid;
    ss_acquire_query query =
        ss_acquire_receiver_query(receiver, peak->prn, peak->bin, peak->bin + 1);
    query.guard_begin = (int)ss_mod(peak->delay - guard_samples(grid), grid->period);
    query.guard_count = 2 * guard_samples(grid) + 1;
    ss_acquire_bin_stats stats = {0};
    const ss_status status =
        ss_acquire_receiver_row(receiver, query, peak->delay / grid->period, &stats, row, err);
    *measured = (reference){stats.mean, stats.variance};
    return status;
}

ss_status ss_acquire_cfar_noise(ss_acquire_receiver *receiver, const ss_acquire_peak *peak,
                                double *noise, ss_error *err)
{
    reference measured;
    float *row;
    const ss_status status = measure(receiver, peak, &measured, &row, err);
    *noise = measured.mean;
    return status;
}

/* ---- The levels ---- */

/* A satellite raises the mean of any Doppler bin, including its own, by less than 3 times its peak
 * over the chips in a code period. That bounds how far cancellation can lower the mean. A peak is
 * ruled out only if, above that least mean, it reaches less than 90% of the way to the threshold.
 */
static bool cannot_pass(const ss_acquire_grid *grid, const ss_acquire_peak *peak,
                        double cancelled_power)
{
    const double max_lift = 3, safety_factor = 0.9;
    const double least_mean =
        peak->bin_mean - max_lift * (cancelled_power + peak->power) / grid->modulation.chips;
    return peak->power - least_mean < safety_factor * (peak->threshold - 1) * least_mean;
}

/* Returns the level that a cell exceeds as rarely as noise exceeds the threshold. The measured
 * variance is first moved by some of its standard errors. Noise cells have the variance u^2 / K and
 * the excess kurtosis 6 / K, and 1.5 of them in each subchip are independent. */
static double level_at(const ss_acquire_grid *grid, reference measured, double threshold,
                       double standard_errors)
{
    const double cells = fmin(grid->period, 1.5 * grid->modulation.subchips),
                 intervals = grid->noncoherent, u = measured.mean;
    const double excess = measured.variance / (u * u) -
                          (1 - standard_errors * sqrt((2 + 6 / intervals) / cells)) / intervals;
    return u * ss_acquire_threshold_with_interference(grid, threshold, excess);
}

/* Returns the level that a peak must exceed. It takes one standard error off the variance, so that
 * chance seldom raises it in noise. */
static double passing_level(const ss_acquire_grid *grid, reference measured, double threshold)
{
    return level_at(grid, measured, threshold, -1);
}

/* A peak is marginal if it lies above the threshold of noise, and near the level to which
 * interference has raised that. The margin of 20% trades the time of coarse scans against the
 * satellites that they uncover. */
static bool is_marginal(const ss_acquire_grid *grid, reference measured, double threshold,
                        double cell)
{
    const double margin = 0.2, in_noise = threshold * measured.mean,
                 highest = level_at(grid, measured, threshold, 1);
    return cell > fmax(in_noise, (1 - margin) * passing_level(grid, measured, threshold)) &&
           cell < highest + margin * (highest - in_noise);
}

/* ---- Censoring. A cell of a row that is left out is set to -1. ---- */

/* Leaves out the cells around a code phase, and returns the code phase of the highest that remains.
 */
static int censor(const ss_acquire_grid *grid, float *row, int code_phase, reference *rest)
{
    for (int i = -guard_samples(grid); i <= guard_samples(grid); i++)
        row[ss_mod(code_phase + i, grid->period)] = -1;
    double count = 0, sum = 0, squares = 0;
    int highest = 0;
    for (int i = 0; i < grid->period; i++)
        if (row[i] >= 0) {
            count++;
            sum += row[i];
            squares += (double)row[i] * row[i];
            highest = row[i] > row[highest] ? i : highest;
        }
    *rest = (reference){sum / count, squares / count - sum * sum / (count * count)};
    return highest;
}

/* Echoes raise the variance as interference does. So the highest reference cells are left out one
 * by one. If the last of them exceeds the passing level of those that remain, all so far are
 * echoes. */
static void censor_echoes(const ss_acquire_search_space *space, const ss_acquire_peak *peak,
                          float *row, reference *measured, ss_acquire_cfar_decision *decision)
{
    const ss_acquire_grid *grid = &space->grid;
    const int code_phase = peak->delay % grid->period;
    reference rest;
    int echo = censor(grid, row, code_phase, &rest);
    for (size_t n = 1; n <= SS_ACQUIRE_MAX_ECHOES && row[echo] > peak->threshold * rest.mean; n++) {
        const double cell = row[echo];
        decision->satellites[n] =
            ss_acquire_satellite_at(space, peak, peak->delay - code_phase + echo);
        echo = censor(grid, row, echo, &rest);
        if (cell > passing_level(grid, rest, peak->threshold)) {
            decision->satellite_count = n + 1;
            *measured = rest;
        }
    }
}

ss_status ss_acquire_cfar_test(ss_acquire_receiver *receiver, const ss_acquire_peak *peak,
                               double cancelled_power, ss_acquire_cfar_decision *decision,
                               ss_error *err)
{
    const ss_acquire_grid *grid = &receiver->space.grid;
    *decision = (ss_acquire_cfar_decision){
        .satellites = {ss_acquire_satellite_at(&receiver->space, peak, peak->delay)},
        .satellite_count = 1};
    if (cannot_pass(grid, peak, cancelled_power))
        return SS_OK;
    reference measured;
    float *row;
    if (measure(receiver, peak, &measured, &row, err))
        return err->status;
    const int code_phase = peak->delay % grid->period;
    decision->cell = row[code_phase];
    decision->beside[0] = code_phase > 0 ? row[code_phase - 1] : NAN;
    decision->beside[1] = code_phase < grid->period - 1 ? row[code_phase + 1] : NAN;
    if (fmin(decision->cell, passing_level(grid, measured, peak->threshold)) >
        peak->threshold * measured.mean)
        censor_echoes(&receiver->space, peak, row, &measured, decision);
    decision->noise = measured.mean;
    decision->passes = decision->cell > passing_level(grid, measured, peak->threshold);
    decision->is_marginal = is_marginal(grid, measured, peak->threshold, decision->cell);
    return SS_OK;
}
