#include "workloads/acquire/peak.h"

#include "engines/acquire/threshold.h"

#include <stdlib.h>

double ss_acquire_receiver_threshold(ss_acquire_receiver *receiver, int prn, double false_alarm)
{
    const ss_acquire_search_space *space = &receiver->space;
    return ss_acquire_threshold(&space->grid,
                                ss_acquire_receiver_code(receiver, space->signal, prn),
                                space->delay_end - space->delay_begin, false_alarm);
}

int ss_acquire_highest_bin(const ss_acquire_bin_stats *bins, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        if (bins[i].peak > bins[best].peak)
            best = i;
    return best;
}

double ss_acquire_mean_cell(const ss_acquire_bin_stats *bins, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += bins[i].mean;
    return sum / count;
}

double ss_acquire_interpolate_bin(const ss_acquire_peak *peak)
{
    const double below = sqrtf((float)peak->beside[0]), above = sqrtf((float)peak->beside[1]);
    const double curvature = 2.0 * sqrtf((float)peak->power) - below - above;
    return peak->bin + (curvature > 0 ? fmax(-1, fmin(1, (above - below) / (2 * curvature))) : 0);
}

ss_acquire_peak ss_acquire_peak_of(const ss_acquire_grid *grid, int prn, double threshold,
                                   const ss_acquire_bin_stats *bins)
{
    const int best = ss_acquire_highest_bin(bins, grid->bins);
    const double mean = ss_acquire_mean_cell(bins, grid->bins);
    double variance = 0; /* This adds the variance within the Doppler bins to that between them. */
    for (int i = 0; i < grid->bins; i++)
        variance += (bins[i].variance + (bins[i].mean - mean) * (bins[i].mean - mean)) / grid->bins;
    ss_acquire_peak peak = {.prn = prn,
                            .bin = grid->first_bin + best,
                            .delay = bins[best].delay,
                            .fine_delay = ss_acquire_reported_delay(grid, bins[best].delay),
                            .power = bins[best].peak,
                            .bin_mean = bins[best].mean,
                            .beside = {best > 0 ? bins[best - 1].peak : NAN,
                                       best < grid->bins - 1 ? bins[best + 1].peak : NAN},
                            .mean = mean,
                            .deviation = sqrt(variance),
                            .threshold = threshold,
                            .signal = bins[best].peak - mean,
                            .noise = mean};
    peak.fine_bin = ss_acquire_interpolate_bin(&peak);
    return peak;
}

static int by_falling_power(const void *a, const void *b)
{
    const ss_acquire_peak *first = a, *second = b;
    if (first->power == second->power)
        return first->prn - second->prn;
    return first->power < second->power ? 1 : -1;
}

void ss_acquire_sort_peaks(ss_acquire_peak *peaks, size_t count)
{
    qsort(peaks, count, sizeof *peaks, by_falling_power);
}

ss_acquire_satellite ss_acquire_satellite_at(const ss_acquire_search_space *space,
                                             const ss_acquire_peak *peak, int delay)
{
    /* The replica keeps the nominal chip rate until the first code shift, so it lines up with the
     * signal half-way there. */
    const ss_acquire_grid *grid = &space->grid;
    const double code_start =
        ss_acquire_reported_delay(grid, delay) - ss_acquire_step_drift(grid, peak->fine_bin) / 2;
    return (ss_acquire_satellite){
        space->signal, peak->prn,
        ss_gnss_signal_params_of(&grid->modulation, ss_acquire_sample_rate_hz(grid),
                                 ss_acquire_doppler_hz(grid, peak->fine_bin), code_start)};
}
