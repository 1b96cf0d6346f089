/* Each refined Doppler bin decides which comes next. So the PRNs advance in rounds of one bin each,
 * and the host waits for the device only once in a round. */
#include "workloads/acquire/refinement.h"

#include <string.h>

/* A rival is a Doppler bin whose approximate peak exceeds both the highest peak and the threshold
 * once it is multiplied by this factor, which is 0.8 dB. The approximation can lose 0.3 dB of a
 * cell's signal, and it changes the noise a little too. */
static const double rival_margin = 1.2;

/* A peak that reaches this fraction of the threshold may be a satellite. */
static const double near_threshold = 0.9;

enum { MAX_WITH_RIVALS = 8 }; /* No more rivals are refined once this many bins are exact. */

void ss_acquire_refined_bins(const ss_acquire_refinement *refinement, const ss_acquire_grid *grid,
                             ss_acquire_bin_stats *bins)
{
    memcpy(bins, refinement->searched, grid->bins * sizeof *bins);
    for (int i = 0; i < refinement->count; i++)
        bins[refinement->refined[i]] = refinement->exact[i];
}

static bool is_approximate(const ss_acquire_refinement *r, const ss_acquire_grid *grid, int bin)
{
    for (int i = 0; i < r->count; i++)
        if (r->refined[i] == bin)
            return false;
    return bin >= 0 && bin < grid->bins;
}

/* Returns the next Doppler bin to compute exactly, or -1 if none is left. The highest bin comes
 * first. If it may be a satellite, its neighbours follow, because they hold most of what the
 * satellite adds to the CAF's standard deviation. Its rivals come last. */
static int next_to_refine(const ss_acquire_refinement *r, const ss_acquire_grid *grid,
                          const ss_acquire_bin_stats *bins)
{
    const int best = ss_acquire_highest_bin(bins, grid->bins);
    if (is_approximate(r, grid, best))
        return best;
    for (int side = -1; bins[best].peak >= near_threshold * r->level && side <= 1; side += 2)
        if (is_approximate(r, grid, best + side))
            return best + side;
    int rival = -1;
    double to_beat = fmax(r->level, bins[best].peak) / rival_margin;
    for (int i = 0; r->count < MAX_WITH_RIVALS && i < grid->bins; i++)
        if (bins[i].peak > to_beat && is_approximate(r, grid, i)) {
            to_beat = bins[i].peak;
            rival = i;
        }
    return rival;
}

/* Queues the exact search of a PRN's next Doppler bin, for `place` among the receiver's statistics,
 * or else marks the PRN as done. */
static ss_status queue_next(ss_acquire_receiver *receiver, ss_acquire_refinement *r, size_t place,
                            ss_acquire_bin_stats *scratch, ss_error *err)
{
    const ss_acquire_grid *grid = &receiver->space.grid;
    if (r->count == 0)
        r->level = r->threshold * ss_acquire_mean_cell(r->searched, grid->bins);
    ss_acquire_refined_bins(r, grid, scratch);
    const int next = r->count < SS_ACQUIRE_MAX_REFINED ? next_to_refine(r, grid, scratch) : -1;
    r->is_done = next < 0;
    if (r->is_done)
        return SS_OK;
    r->refined[r->count] = next;
    const int bin = grid->first_bin + next;
    const ss_acquire_query query = ss_acquire_receiver_query(receiver, r->prn, bin, bin + 1);
    ss_acquire_subband_plan plan;
    ss_acquire_plan_single_bin(&plan, bin);
    return ss_acquire_receiver_queue(receiver, &plan, &query, place, err);
}

ss_status ss_acquire_refine(ss_acquire_receiver *receiver, ss_acquire_refinement *prns,
                            size_t count, ss_acquire_bin_stats *scratch, ss_error *err)
{
    if (ss_acquire_receiver_reserve(receiver, count, err))
        return err->status;
    for (;;) {
        ss_acquire_bin_stats exact[SS_GNSS_PRN_COUNT];
        size_t queued = 0;
        for (ss_acquire_refinement *r = prns; r < prns + count; r++) {
            if (!r->is_done && queue_next(receiver, r, queued, scratch, err))
                return err->status;
            queued += !r->is_done;
        }
        if (queued == 0)
            return SS_OK;
        if (ss_acquire_receiver_collect(receiver, exact, queued, err))
            return err->status;
        for (size_t i = 0, place = 0; i < count; i++)
            if (!prns[i].is_done)
                prns[i].exact[prns[i].count++] = exact[place++];
    }
}
