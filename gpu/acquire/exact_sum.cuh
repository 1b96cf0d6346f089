/* The exact method's sliding coherent sum for T = 20, in one kernel that also interpolates. */
#pragma once

#include "gpu/acquire/anchor_bins.cuh"
#include "gpu/acquire/coherent_sum.cuh"

/* Says whether the kernel serves a plan on this GPU. The answer does not depend on the query. */
bool ss_acquire_can_sum_exactly(const ss_acquire_anchor_bins &anchors,
                                const ss_acquire_subband_plan &plan);

/* Returns the number of partial statistics that the kernel makes for each Doppler bin of
 * `args.subband`. */
int ss_acquire_exact_sum_partials(const ss_acquire_sum_args &args);

/* Fills `args.partials` from the sub-band's anchor bins, which must be in single precision. */
ss_status ss_acquire_sum_exactly(const ss_acquire_anchor_bins &anchors,
                                 const ss_acquire_subband_plan &plan,
                                 const ss_acquire_sum_args &args, ss_error *err);
