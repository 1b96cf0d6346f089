/* The wipe-off sum of engines/acquire/hypotheses.h, in single precision. A warp takes one Doppler
 * bin at 32 code phases. Each lane keeps the cells of a group of hypotheses in registers through
 * all the coherent intervals. */
#include "gpu/acquire/coherent_sum.cuh"

namespace
{

constexpr int GROUP = SS_ACQUIRE_HYPOTHESIS_GROUP;

struct lane_position {
    int bin, code_phase;
    int hypothesis; /* The first of the group, counted among those of the query. */
};

/* Adds one period's value to the sums of a group, whose weights all lanes share. */
__device__ void add_period(ss_complex y, const float *weights, ss_complex (&sums)[GROUP])
{
#pragma unroll
    for (int i = 0; i < GROUP; i += 4) {
        const float4 weight = __ldg(reinterpret_cast<const float4 *>(weights + i));
        sums[i] = ss_cscale_add(y, weight.x, sums[i]);
        sums[i + 1] = ss_cscale_add(y, weight.y, sums[i + 1]);
        sums[i + 2] = ss_cscale_add(y, weight.z, sums[i + 2]);
        sums[i + 3] = ss_cscale_add(y, weight.w, sums[i + 3]);
    }
}

/* Computes the sums of one coherent interval. The lanes prepare the phasors and the positions of 32
 * periods at once, and then pass them round. */
__device__ void sum_interval(const ss_acquire_sum_args &args, const lane_position &at, int interval,
                             ss_complex (&sums)[GROUP])
{
    const ss_acquire_grid *grid = &args.grid;
    const ss_complex *interp = ss_acquire_series::of_block().values<ss_complex>(args) +
                               min(at.code_phase, grid->period - 1);
    const float *weights = ss_acquire_interval_weights(&args.hypotheses, interval) + at.hypothesis;
    const double drift = ss_acquire_step_drift(grid, at.bin + args.query.drift_offset);
    for (int first = 0; first < args.hypotheses.window; first += SS_WARP_SIZE) {
        const int own = first + static_cast<int>(threadIdx.x),
                  period = interval * grid->coherent + own;
        const int position = period * grid->period + ss_acquire_code_shift(drift, period);
        const ss_complex phasor = ss_acquire_wipe_off_phasor(grid, at.bin, own);
        const int count = min(SS_WARP_SIZE, args.hypotheses.window - first);
#pragma unroll 2
        for (int j = 0; j < count; j++, weights += args.hypotheses.pitch) {
            const ss_complex turn = {__shfl_sync(SS_WARP_ALL_LANES, phasor.re, j),
                                     __shfl_sync(SS_WARP_ALL_LANES, phasor.im, j)};
            add_period(ss_cmul(interp[__shfl_sync(SS_WARP_ALL_LANES, position, j)], turn), weights,
                       sums);
        }
    }
}

/* Computes the cells of a group, and adds them to the lane's partial statistics. */
__device__ void search_group(const ss_acquire_sum_args &args, const lane_position &at,
                             bool in_limits, ss_acquire_partial_stats &partial)
{
    float cells[GROUP] = {};
    for (int k = 0; k < args.grid.noncoherent; k++) {
        ss_complex sums[GROUP] = {};
        sum_interval(args, at, k, sums);
#pragma unroll
        for (int i = 0; i < GROUP; i++)
            cells[i] = fmaf(sums[i].re, sums[i].re, fmaf(sums[i].im, sums[i].im, cells[i]));
    }
    const bool is_reference = ss_acquire_is_reference(&args.query, &args.grid, at.code_phase);
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        if (at.hypothesis + i < args.hypotheses.count)
            ss_acquire_partial_add(partial, cells[i],
                                   (args.hypotheses.first + at.hypothesis + i) * args.grid.period +
                                       at.code_phase,
                                   is_reference, in_limits);
}

__global__ void __launch_bounds__(SS_ACQUIRE_SUM_WARPS *SS_WARP_SIZE, 4)
    wipe_off_kernel(const __grid_constant__ ss_acquire_sum_args args)
{
    /* An item is the work of one warp. `index` numbers its partial statistics within a Doppler bin.
     */
    const int item = blockIdx.x * SS_ACQUIRE_SUM_WARPS + threadIdx.y,
              index = item / args.bins_per_interp;
    lane_position at = {ss_acquire_series::of_block().first_bin(args) + item % args.bins_per_interp,
                        index * SS_WARP_SIZE + static_cast<int>(threadIdx.x), 0};
    if (index >= args.partials_per_bin ||
        !ss_acquire_series::of_block().is_wanted_for(args, at.bin))
        return;
    const ss_acquire_query &query = args.query;
    const bool in_limits = ss_acquire_in_delay_limits(&query, at.code_phase);
    ss_acquire_partial_stats partial = {-1, 0, 0, 0};
    for (; at.hypothesis < args.hypotheses.count; at.hypothesis += GROUP)
        search_group(args, at, in_limits, partial);
    if (in_limits && query.caf)
        query.caf[int64_t{at.bin - query.bin_begin} * (query.delay_end - query.delay_begin) +
                  at.code_phase - query.delay_begin] =
            static_cast<float>(partial.peak * query.caf_scale);
    ss_acquire_partial_store(args, at.bin, index, partial);
}

} // namespace

ss_acquire_sum_kernel ss_acquire_wipe_off_kernel(const ss_acquire_grid &grid, int bins_per_interp)
{
    const int partials = ss_ceil_div(grid.period, SS_WARP_SIZE);
    const int blocks = ss_ceil_div(int64_t{partials} * bins_per_interp, SS_ACQUIRE_SUM_WARPS);
    return {wipe_off_kernel, false, partials, blocks};
}
