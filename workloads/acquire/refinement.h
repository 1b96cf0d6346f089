/* After a fast search, refinement computes exactly those Doppler bins that could hold a PRN's peak.
 */
#pragma once

#include "workloads/acquire/peak.h"

enum { SS_ACQUIRE_MAX_REFINED = 256 }; /* The limit on the bins that are refined for one PRN. */

/* The refinement of one PRN. The caller sets the first three members, and zeros the others. */
typedef struct {
    int prn;
    const ss_acquire_bin_stats *searched; /* The search's statistics of all Doppler bins. */
    double threshold; /* The threshold for noise alone, as a multiple of a noise cell's mean. */
    double level;     /* The same in the engine's units. */
    bool is_done;
    int count;                           /* The number of Doppler bins that have been refined. */
    int refined[SS_ACQUIRE_MAX_REFINED]; /* Those bins, counted from the grid's first. */
    ss_acquire_bin_stats exact[SS_ACQUIRE_MAX_REFINED];
} ss_acquire_refinement;

/* Refines `count` PRNs of one carrier, which are at most SS_GNSS_PRN_COUNT. `scratch` has room for
 * the statistics of all Doppler bins.
 */
ss_status ss_acquire_refine(ss_acquire_receiver *receiver, ss_acquire_refinement *prns,
                            size_t count, ss_acquire_bin_stats *scratch, ss_error *err);

/* Gives the statistics of all Doppler bins, with the exact ones in place of the search's. */
void ss_acquire_refined_bins(const ss_acquire_refinement *refinement, const ss_acquire_grid *grid,
                             ss_acquire_bin_stats *bins);
