/* The search with coherent sums of one code period. Its cells are the powers of the interpolated
 * bins, so one kernel goes from the anchor bins to the partial statistics. */
#pragma once

#include "gpu/acquire/anchor_bins.cuh"
#include "gpu/acquire/coherent_sum.cuh"

/* Returns the number of partial statistics that the kernel gives for each Doppler bin. */
inline int ss_acquire_one_period_partials(const ss_acquire_grid &grid)
{
    return ss_ceil_div(grid.period, SS_WARP_SIZE);
}

/* Fills `sum.partials` for the Doppler bins of `sum.subband`, which may reach through all the
 * sub-bands whose anchor bins `request` has made. It does not read `sum.interps`. */
ss_status ss_acquire_sum_one_period(const ss_acquire_anchor_bins &anchors,
                                    const ss_acquire_anchor_request &request,
                                    const ss_acquire_subband_plan &plan,
                                    const ss_acquire_sum_args &sum, ss_error *err);
