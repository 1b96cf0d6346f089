/* What the two kernels for the sliding coherent sum in single precision share. In both, a lane
 * keeps the cells of one code phase in registers. */
#pragma once

#include "gpu/acquire/coherent_sum.cuh"

struct ss_acquire_lane_position {
    int bin;                  /* The first Doppler bin of the lane's comb. */
    int bit_edge, code_phase; /* The lane's first bit edge, and its one code phase. */
};

/* Returns the partial statistics of a lane's cells in one Doppler bin. It also stores the cells, if
 * the query asks for the CAF. */
template <int BIT_EDGES>
__device__ ss_acquire_partial_stats ss_acquire_lane_stats(const ss_acquire_sum_args &args,
                                                          const ss_acquire_lane_position &at,
                                                          int bin, const float (&cells)[BIT_EDGES])
{
    const ss_acquire_query &query = args.query;
    const bool is_reference = ss_acquire_is_reference(&query, &args.grid, at.code_phase);
    const int64_t stored =
        int64_t{bin - query.bin_begin} * (query.delay_end - query.delay_begin) - query.delay_begin;
    ss_acquire_partial_stats partial = {-1, 0, 0, 0};
#pragma unroll
    for (int q = 0; q < BIT_EDGES; q++) {
        const int delay = (at.bit_edge + q) * args.grid.period + at.code_phase;
        const bool in_limits =
            at.code_phase < args.grid.period && ss_acquire_in_delay_limits(&query, delay);
        ss_acquire_partial_add(partial, cells[q], delay,
                               is_reference && at.bit_edge + q < args.grid.coherent, in_limits);
        if (in_limits && query.caf)
            query.caf[stored + delay] = static_cast<float>(cells[q] * query.caf_scale);
    }
    return partial;
}
