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

static int highest_bin(const ss_acquire_bin_stats *bins, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        if (bins[i].peak > bins[best].peak)
            best = i;
    return best;
}

static double mean_cell(const ss_acquire_bin_stats *bins, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += bins[i].mean;
    return sum / count;
}

/* ---- Refinement ---- */

/* A rival is a Doppler bin whose approximate peak exceeds both the highest peak and the threshold
 * once it is multiplied by this factor, which is 0.8 dB. The approximation can lose 0.3 dB of a
 * cell's signal, and it changes the noise a little too. */
static const double rival_margin = 1.2;

/* A peak that reaches this fraction of the threshold may be a satellite. */
static const double near_threshold = 0.9;

enum {
    MAX_WITH_RIVALS = 8, /* No more rivals are refined once this many bins are exact. */
    MAX_REFINED = 256    /* The limit on all the bins that are refined for one PRN. */
};

typedef struct {
    const ss_acquire_bin_stats *bins;
    int bin_count;
    double threshold;       /* The threshold for noise alone, in the engine's units. */
    int exact[MAX_REFINED]; /* The bins that have been refined, counted from the grid's first. */
    int exact_count;
} refinement;

static bool is_approximate(const refinement *r, int bin)
{
    for (int i = 0; i < r->exact_count; i++)
        if (r->exact[i] == bin)
            return false;
    return bin >= 0 && bin < r->bin_count;
}

/* Returns the next Doppler bin to compute exactly, or -1 if none is left. The highest bin comes
 * first. If it may be a satellite, its neighbours follow, because they hold most of what the
 * satellite adds to the CAF's standard deviation. Its rivals come last. */
static int next_to_refine(const refinement *r)
{
    const ss_acquire_bin_stats *bins = r->bins;
    const int best = highest_bin(bins, r->bin_count);
    if (is_approximate(r, best))
        return best;
    for (int side = -1; bins[best].peak >= near_threshold * r->threshold && side <= 1; side += 2)
        if (is_approximate(r, best + side))
            return best + side;
    int rival = -1;
    double to_beat = fmax(r->threshold, bins[best].peak) / rival_margin;
    for (int i = 0; r->exact_count < MAX_WITH_RIVALS && i < r->bin_count; i++)
        if (bins[i].peak > to_beat && is_approximate(r, i)) {
            to_beat = bins[i].peak;
            rival = i;
        }
    return rival;
}

ss_status ss_acquire_queue_highest_bin(ss_acquire_receiver *receiver, int prn,
                                       const ss_acquire_bin_stats *bins, size_t place,
                                       ss_error *err)
{
    const int bin = receiver->space.grid.first_bin + highest_bin(bins, receiver->space.grid.bins);
    const ss_acquire_query query = ss_acquire_receiver_query(receiver, prn, bin, bin + 1);
    ss_acquire_subband_plan plan;
    ss_acquire_plan_single_bin(&plan, bin);
    return ss_acquire_receiver_queue(receiver, &plan, &query, place, err);
}

ss_status ss_acquire_refine_bins(ss_acquire_receiver *receiver, int prn, double threshold,
                                 ss_acquire_bin_stats highest, ss_acquire_bin_stats *bins,
                                 ss_error *err)
{
    refinement r = {.bins = bins,
                    .bin_count = receiver->space.grid.bins,
                    .threshold = threshold * mean_cell(bins, receiver->space.grid.bins),
                    .exact = {highest_bin(bins, receiver->space.grid.bins)},
                    .exact_count = 1};
    bins[r.exact[0]] = highest;
    ss_acquire_query query = ss_acquire_receiver_query(receiver, prn, 0, 0);
    for (int bin; r.exact_count < MAX_REFINED && (bin = next_to_refine(&r)) >= 0;) {
        query.bin_begin = receiver->space.grid.first_bin + bin;
        query.bin_end = query.bin_begin + 1;
        if (ss_acquire_receiver_exact_bin(receiver, &query, &bins[bin], err))
            return err->status;
        r.exact[r.exact_count++] = bin;
    }
    return SS_OK;
}

/* ---- The peak ---- */

double ss_acquire_interpolate_bin(const ss_acquire_peak *peak)
{
    const double below = sqrtf((float)peak->beside[0]), above = sqrtf((float)peak->beside[1]);
    const double curvature = 2.0 * sqrtf((float)peak->power) - below - above;
    return peak->bin + (curvature > 0 ? fmax(-1, fmin(1, (above - below) / (2 * curvature))) : 0);
}

ss_acquire_peak ss_acquire_peak_of(const ss_acquire_grid *grid, int prn, double threshold,
                                   const ss_acquire_bin_stats *bins)
{
    const int best = highest_bin(bins, grid->bins);
    const double mean = mean_cell(bins, grid->bins);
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
