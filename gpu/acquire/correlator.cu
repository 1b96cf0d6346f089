/* The GPU's correlator. For each sub-band it makes the anchor bins and the interpolated bins, runs
 * a coherent sum, and adds up the partial statistics of each Doppler bin. */
#include "gpu/acquire/correlator.cuh"

#include "gpu/acquire/exact_sum.cuh"
#include "gpu/acquire/interpolation.cuh"
#include "gpu/acquire/one_period_sum.cuh"

#include <cstdlib>
#include <cstring>
#include <initializer_list>

struct ss_acquire_correlator {
    ss_acquire_anchor_bins anchors;
    ss_buffer interps, partials, weights;
};

/* Adds up partial statistics. The CUDA grid is the Doppler bins by the snapshots, with one warp for
 * each. */
static __global__ void bin_stats_kernel(const __grid_constant__ ss_acquire_sum_args args,
                                        ss_acquire_bin_stats *bins)
{
    const ss_acquire_partial_stats *partials =
        args.partials + (int64_t{blockIdx.x} * gridDim.y + blockIdx.y) * args.partials_per_bin;
    ss_acquire_bin_totals totals = ss_acquire_totals_empty();
#pragma unroll 4
    for (int i = threadIdx.x; i < args.partials_per_bin; i += SS_WARP_SIZE) {
        const ss_acquire_partial_stats partial = partials[i];
        ss_acquire_totals_add(&totals, partial.peak, partial.delay, partial.sum, partial.squares);
    }
    for (int distance = SS_WARP_SIZE / 2; distance > 0; distance /= 2)
        ss_acquire_totals_add(&totals, __shfl_xor_sync(SS_WARP_ALL_LANES, totals.peak, distance),
                              __shfl_xor_sync(SS_WARP_ALL_LANES, totals.delay, distance),
                              __shfl_xor_sync(SS_WARP_ALL_LANES, totals.sum, distance),
                              __shfl_xor_sync(SS_WARP_ALL_LANES, totals.squares, distance));
    if (threadIdx.x == 0)
        bins[blockIdx.y * ss_acquire_query_bins(&args.query) + blockIdx.x] =
            ss_acquire_bin_stats_of(&totals, &args.grid, &args.query, args.hypotheses.count);
}

ss_acquire_correlator *ss_acquire_gpu_create(ss_device *device, ss_error *err)
{
    auto *correlator =
        static_cast<ss_acquire_correlator *>(ss_calloc(sizeof(ss_acquire_correlator), err));
    if (correlator)
        correlator->anchors.device = device;
    return correlator;
}

void ss_acquire_gpu_destroy(ss_acquire_correlator *correlator)
{
    ss_acquire_anchor_bins_release(&correlator->anchors);
    for (ss_buffer *buffer : {&correlator->interps, &correlator->partials, &correlator->weights})
        ss_buffer_release(correlator->anchors.device, buffer);
    free(correlator);
}

ss_status ss_acquire_gpu_load(ss_acquire_correlator *correlator, const ss_acquire_grid *grid,
                              const ss_complex *samples, int snapshots, ss_error *err)
{
    return ss_acquire_anchor_bins_load(&correlator->anchors, grid, samples, snapshots, err);
}

static ss_acquire_anchor_request request_for(const ss_acquire_subband_plan &plan,
                                             const ss_acquire_subband &first, bool half_precision)
{
    ss_acquire_anchor_request request = {first.first_bin, 1,  ss_acquire_subband_bins(&plan),
                                         plan.anchors,    {}, half_precision};
    memcpy(request.anchor_offsets, plan.anchor_offsets, sizeof request.anchor_offsets);
    return request;
}

static ss_status reserve_partials(ss_acquire_correlator *correlator, int partials_per_bin,
                                  const ss_acquire_anchor_request &request,
                                  ss_acquire_sum_args &args, ss_error *err)
{
    const size_t bytes = sizeof *args.partials * partials_per_bin * correlator->anchors.snapshots *
                         request.subbands * request.subband_bins;
    if (ss_buffer_reserve(correlator->anchors.device, &correlator->partials, bytes, err))
        return err->status;
    args.partials = static_cast<ss_acquire_partial_stats *>(correlator->partials.data);
    args.partials_per_bin = partials_per_bin;
    return SS_OK;
}

/* Sums of one code period are quick, so a launch needs several sub-bands to fill the GPU. This
 * widens `args.subband` to as many as the device's buffer holds. */
static ss_status sum_one_period(ss_acquire_correlator *correlator,
                                const ss_acquire_subband_plan &plan, ss_acquire_sum_args &args,
                                ss_error *err)
{
    ss_acquire_anchor_bins &anchors = correlator->anchors;
    /* Half precision errs far less than the interpolation of the fast method. */
    const bool half_precision = plan.method == SS_ACQUIRE_FAST && plan.anchors < plan.interps &&
                                anchors.path == SS_ACQUIRE_FFT_FOUR_STEP;
    ss_acquire_anchor_request request = request_for(plan, args.subband, half_precision);
    const size_t subband_bytes = plan.anchors * ss_acquire_anchor_bytes(anchors, half_precision);
    const size_t fitting =
        static_cast<size_t>(ss_device_budget_of(anchors.device)->buffer_bytes) / subband_bytes;
    request.subbands =
        ss_min(ss_max(1, fitting),
               ss_ceil_div(args.query.bin_end - request.first_bin, request.subband_bins));
    args.subband.bin_end =
        ss_min(args.query.bin_end, request.first_bin + request.subbands * request.subband_bins);
    if (reserve_partials(correlator, ss_acquire_one_period_partials(args.grid), request, args,
                         err) ||
        ss_acquire_anchor_bins_run(&anchors, request, *args.query.code, err))
        return err->status;
    return ss_acquire_sum_one_period(anchors, request, plan, args, err);
}

static ss_status sum_exactly(ss_acquire_correlator *correlator, const ss_acquire_subband_plan &plan,
                             ss_acquire_sum_args &args, ss_error *err)
{
    ss_acquire_anchor_bins &anchors = correlator->anchors;
    const ss_acquire_anchor_request request = request_for(plan, args.subband, false);
    if (reserve_partials(correlator, ss_acquire_exact_sum_partials(args), request, args, err) ||
        ss_acquire_anchor_bins_run(&anchors, request, *args.query.code, err))
        return err->status;
    return ss_acquire_sum_exactly(anchors, plan, args, err);
}

static ss_acquire_sum_kernel choose_kernel(const ss_device *device, const ss_acquire_grid &grid,
                                           int bins_per_interp)
{
    if (grid.wipes_off)
        return ss_acquire_wipe_off_kernel(grid, bins_per_interp);
    const ss_acquire_sum_kernel warpgroup =
        ss_acquire_warpgroup_sum_kernel(device, grid, bins_per_interp);
    if (warpgroup.kernel)
        return warpgroup;
    const ss_acquire_sum_kernel tensor = ss_acquire_tensor_sum_kernel(grid, bins_per_interp);
    return tensor.kernel ? tensor : ss_acquire_f32_sum_kernel(grid, bins_per_interp);
}

/* Makes the interpolated bins of `args.subband`, and points `args` at them. */
static ss_status make_interps(ss_acquire_correlator *correlator,
                              const ss_acquire_subband_plan &plan, const ss_acquire_sum_kernel &sum,
                              ss_acquire_sum_args &args, ss_error *err)
{
    ss_acquire_anchor_bins &anchors = correlator->anchors;
    const bool is_fused = anchors.path == SS_ACQUIRE_FFT_FUSED;
    const ss_acquire_anchor_request request =
        request_for(plan, args.subband, sum.half_precision && is_fused);
    if (reserve_partials(correlator, sum.partials_per_bin, request, args, err) ||
        ss_acquire_anchor_bins_run(&anchors, request, *args.query.code, err))
        return err->status;
    args.length = static_cast<size_t>(anchors.blocks.count) * anchors.blocks.hop;
    /* If every interpolated bin is an anchor bin, the fused kernel leaves nothing to do. */
    if (is_fused && plan.anchors == plan.interps) {
        args.interps =
            static_cast<char *>(anchors.lags.data) +
            args.subband.interp_begin * ss_acquire_anchor_bytes(anchors, sum.half_precision);
        return SS_OK;
    }
    const ss_status status = ss_acquire_interpolate(anchors, request, plan, args.subband,
                                                    sum.half_precision, &correlator->interps, err);
    args.interps = correlator->interps.data;
    return status;
}

static ss_status sum_several_periods(ss_acquire_correlator *correlator,
                                     const ss_acquire_subband_plan &plan, ss_acquire_sum_args &args,
                                     ss_error *err)
{
    const ss_device *device = correlator->anchors.device;
    const int interps = args.subband.interp_end - args.subband.interp_begin;
    const ss_acquire_sum_kernel sum = choose_kernel(device, args.grid, plan.bins_per_interp);
    if (make_interps(correlator, plan, sum, args, err) ||
        (sum.shared_bytes && ss_gpu_allow_shared(sum.kernel, sum.shared_bytes, err)))
        return err->status;
    const dim3 blocks = sum.is_persistent ? sum.blocks : dim3(sum.blocks, interps, args.snapshots);
    sum.kernel<<<blocks, dim3(SS_WARP_SIZE, sum.warps), sum.shared_bytes, ss_gpu_stream(device)>>>(
        args);
    return ss_gpu_check_launch("sum the correlations", err);
}

ss_status ss_acquire_gpu_search(ss_acquire_correlator *correlator,
                                const ss_acquire_subband_plan *plan, const ss_acquire_query *query,
                                ss_acquire_bin_stats *bins, ss_error *err)
{
    const ss_acquire_anchor_bins &anchors = correlator->anchors;
    const auto sum = anchors.grid.coherent == 1                   ? sum_one_period
                     : ss_acquire_can_sum_exactly(anchors, *plan) ? sum_exactly
                                                                  : sum_several_periods;
    ss_acquire_sum_args args = {};
    args.grid = anchors.grid;
    args.query = *query;
    args.bins_per_interp = plan->bins_per_interp;
    args.snapshots = anchors.snapshots;
    if (ss_acquire_hypotheses_make(&args.hypotheses, &args.grid, query, anchors.device,
                                   &correlator->weights, err))
        return err->status;
    ss_acquire_anchor_bins_start(&correlator->anchors, query->bin_end);
    for (int bin = query->bin_begin; bin < query->bin_end; bin = args.subband.bin_end) {
        args.subband = ss_acquire_subband_at(plan, bin, query->bin_end);
        if (sum(correlator, *plan, args, err))
            return err->status;
        bin_stats_kernel<<<dim3(args.subband.bin_end - bin, anchors.snapshots), SS_WARP_SIZE, 0,
                           ss_gpu_stream(anchors.device)>>>(args, bins + (bin - query->bin_begin));
    }
    return ss_gpu_check_launch("add up the statistics", err);
}
