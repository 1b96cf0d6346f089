/* Makes a sub-band's interpolated bins, as weighted sums of its anchor bins. */
#pragma once

#include "gpu/acquire/anchor_bins.cuh"

/* Fills `interps` as [interpolated bin - subband.interp_begin][snapshot][block][hop], from the
 * anchor bins that `request` has made. With `half_precision` its values are __half2. */
ss_status ss_acquire_interpolate(const ss_acquire_anchor_bins &anchors,
                                 const ss_acquire_anchor_request &request,
                                 const ss_acquire_subband_plan &plan,
                                 const ss_acquire_subband &subband, bool half_precision,
                                 ss_buffer *interps, ss_error *err);
