/* The beam engine's `can_fuse` and `fuse`, and what their kernel shares with the others. */
#pragma once

#include "core/beam/feeds.h"
#include "gpu/runtime.cuh"

bool ss_beam_can_fuse(ss_device *device, const ss_patterns *patterns);
ss_status ss_beam_fuse(ss_device *device, const ss_evaluation *e, const ss_collection *c,
                       ss_error *err);

/* Raises a peak to the greatest key of a warp. All its lanes must call this. */
__device__ inline void ss_raise_peak(uint64_t *peak, uint64_t key)
{
    key = ss_warp_fold(key, [](uint64_t a, uint64_t b) { return a > b ? a : b; });
    if (threadIdx.x % SS_WARP == 0)
        atomicMax(reinterpret_cast<unsigned long long *>(peak), key);
}
