/* What the two kernels for the sliding coherent sum in single precision share. In both, a lane
 * keeps the cells of one code phase in registers. */
#pragma once

#include "gpu/acquire/coherent_sum.cuh"

struct ss_acquire_lane_position {
    int bin;                  /* The first Doppler bin of the lane's comb. */
    int bit_edge, code_phase; /* The lane's first bit edge, and its one code phase. */
};

/* The phasors of engines/acquire/caf.h for a comb of BINS Doppler bins. */
template <int BINS> struct ss_acquire_comb {
    ss_complex period_phasors[BINS], interval_phasor;

    __device__ ss_acquire_comb(const ss_acquire_grid *grid, int first_bin)
        : interval_phasor(ss_acquire_interval_phasor(grid, first_bin))
    {
#pragma unroll
        for (int b = 0; b < BINS; b++)
            period_phasors[b] =
                ss_acquire_period_phasor(grid, first_bin + b * ss_acquire_comb_spacing(grid));
    }

    /* Adds the powers of one coherent interval of `periods` code periods. `leaving(j)` is the value
     * in its period j, and `entering(j)` is the value a whole interval later. Bit edges beyond
     * `last_edge` are dropped later, and read no further than it does. The sum over the periods is
     * unrolled UNROLLED times. */
    template <int UNROLLED, int BIT_EDGES, typename Leaving, typename Entering>
    __device__ void add_interval(int periods, int last_edge, Leaving leaving, Entering entering,
                                 float (&cells)[BINS][BIT_EDGES]) const
    {
        ss_complex sums[BINS] = {};
#pragma unroll UNROLLED
        for (int j = 0; j < periods; j++) {
            const ss_complex y = leaving(j);
#pragma unroll
            for (int b = 0; b < BINS; b++)
                sums[b] = ss_cmul_add(sums[b], period_phasors[b], y);
        }
#pragma unroll
        for (int q = 0; q < BIT_EDGES; q++) {
            const int j = min(q, last_edge);
            const ss_complex change = ss_cmul_add(leaving(j), interval_phasor, entering(j));
#pragma unroll
            for (int b = 0; b < BINS; b++) {
                cells[b][q] =
                    fmaf(sums[b].re, sums[b].re, fmaf(sums[b].im, sums[b].im, cells[b][q]));
                sums[b] = ss_cmul_add(sums[b], period_phasors[b], change);
            }
        }
    }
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
