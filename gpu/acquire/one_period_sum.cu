/* A warp takes 32 code phases of up to 32 interpolated bins of one sub-band. While it sums, a lane
 * holds the cells of one code phase. For the code shifts and the statistics, it takes one
 * interpolated bin instead. */
#include "gpu/acquire/one_period_sum.cuh"

#include <cstring>

namespace
{

constexpr int INTERPS = SS_WARP_SIZE, ANCHORS = SS_ACQUIRE_MAX_ANCHORS;

struct kernel_args {
    ss_acquire_sum_args sum;
    const void *lags;
    int hop, pitch;
    size_t snapshot_lags, subband_lags; /* These are distances in `lags`. */
    size_t anchor_starts[ANCHORS];      /* An unused anchor bin has 0 here, and no weight. */
    int subband_bins;
    int first_interp, interps; /* The interpolated bins of each sub-band that this launch takes. */
    float weights[INTERPS][ANCHORS];
};

template <typename Lag>
__device__ void load_anchors(const kernel_args &args, const Lag *lags, unsigned lag,
                             ss_complex (&y)[ANCHORS])
{
    lags += lag + lag / args.hop * (args.pitch - args.hop);
#pragma unroll
    for (int anchor = 0; anchor < ANCHORS; anchor++)
        y[anchor] = ss_acquire_lag_f32(lags[args.anchor_starts[anchor]]);
}

/* Adds the powers of the interpolated bins whose bits are set in `chosen`. Four at a time give the
 * pipeline independent work. */
__device__ void add_powers(const kernel_args &args, const ss_complex (&y)[ANCHORS], unsigned chosen,
                           float (&cells)[INTERPS])
{
#pragma unroll
    for (int first = 0; first < INTERPS; first += 4)
        if (chosen >> first & 0xf)
#pragma unroll
            for (int i = first; i < first + 4; i++) {
                ss_complex sum = ss_cscale(y[0], args.weights[i][0]);
#pragma unroll
                for (int anchor = 1; anchor < ANCHORS; anchor++)
                    sum = ss_cscale_add(y[anchor], args.weights[i][anchor], sum);
                const float added = fmaf(sum.re, sum.re, fmaf(sum.im, sum.im, cells[i]));
                cells[i] = chosen >> i & 1 ? added : cells[i];
            }
}

/* Adds the power of every code period. The interpolated bins that have the same code shift share
 * their anchor bins' lags, and a sub-band has few different shifts. */
template <typename Lag>
__device__ void accumulate(const kernel_args &args, int code_phase, int lane_bin, unsigned wanted,
                           float (&cells)[INTERPS])
{
    const ss_acquire_grid *grid = &args.sum.grid;
    const Lag *lags = static_cast<const Lag *>(args.lags) + blockIdx.y * args.subband_lags +
                      blockIdx.z * args.snapshot_lags;
    const double drift = ss_acquire_interp_drift(grid, lane_bin + args.sum.query.drift_offset,
                                                 args.sum.bins_per_interp);
    for (int k = 0, lag = min(code_phase, grid->period - 1); k < grid->noncoherent;
         k++, lag += grid->period) {
        const int lane_shift = ss_acquire_code_shift(drift, k);
        for (unsigned left = wanted; left;) {
            const int shift = __shfl_sync(SS_WARP_ALL_LANES, lane_shift, __ffs(left) - 1);
            const unsigned chosen = __ballot_sync(SS_WARP_ALL_LANES, lane_shift == shift) & left;
            ss_complex y[ANCHORS];
            load_anchors(args, lags, lag + shift, y);
            add_powers(args, y, chosen, cells);
            left ^= chosen;
        }
    }
}

/* Returns the partial statistics of one interpolated bin's cells at 32 code phases. */
__device__ ss_acquire_partial_stats partial_stats_of(const ss_acquire_sum_args &sum,
                                                     const float *cells, int first_code_phase)
{
    const int own = first_code_phase + static_cast<int>(threadIdx.x);
    const unsigned references =
        __ballot_sync(SS_WARP_ALL_LANES, ss_acquire_is_reference(&sum.query, &sum.grid, own));
    const unsigned in_limits =
        __ballot_sync(SS_WARP_ALL_LANES, ss_acquire_in_delay_limits(&sum.query, own));
    ss_acquire_partial_stats partial = {-1, 0, 0, 0};
#pragma unroll
    for (int i = 0; i < SS_WARP_SIZE; i++)
        ss_acquire_partial_add(partial, cells[i], first_code_phase + i, references >> i & 1,
                               in_limits >> i & 1);
    return partial;
}

/* Only the exact method stores the CAF, and each of its interpolated bins is one Doppler bin. */
__device__ void store_caf(const ss_acquire_query &query, int first_bin, unsigned wanted,
                          int code_phase, const float (&cells)[INTERPS][SS_WARP_SIZE + 1])
{
    for (int i = 0; i < INTERPS; i++)
        if (wanted >> i & 1 && ss_acquire_in_delay_limits(&query, code_phase))
            query.caf[int64_t{first_bin + i - query.bin_begin} *
                          (query.delay_end - query.delay_begin) +
                      code_phase - query.delay_begin] =
                static_cast<float>(cells[i][threadIdx.x] * query.caf_scale);
}

/* The CUDA grid is the groups of code phases, by the sub-bands, by the snapshots. */
template <typename Lag>
__global__ void __launch_bounds__(SS_ACQUIRE_SUM_WARPS *SS_WARP_SIZE, 6)
    one_period_kernel(const __grid_constant__ kernel_args args)
{
    __shared__ float by_warp[SS_ACQUIRE_SUM_WARPS][INTERPS][SS_WARP_SIZE + 1];
    const ss_acquire_sum_args &sum = args.sum;
    const int lane = static_cast<int>(threadIdx.x);
    const int index = blockIdx.x * SS_ACQUIRE_SUM_WARPS + threadIdx.y;
    const int first_bin = sum.subband.first_bin + static_cast<int>(blockIdx.y) * args.subband_bins +
                          args.first_interp * sum.bins_per_interp;
    const int lane_bin = first_bin + lane * sum.bins_per_interp;
    const int begin = max(lane_bin, sum.subband.bin_begin),
              end = lane < args.interps ? min(lane_bin + sum.bins_per_interp, sum.subband.bin_end)
                                        : begin;
    const unsigned wanted = __ballot_sync(SS_WARP_ALL_LANES, begin < end);
    if (index >= sum.partials_per_bin)
        return;
    float cells[INTERPS] = {};
    accumulate<Lag>(args, index * SS_WARP_SIZE + lane, lane_bin, wanted, cells);
    auto &tile = by_warp[threadIdx.y];
#pragma unroll
    for (int i = 0; i < INTERPS; i++)
        tile[i][lane] = cells[i];
    __syncwarp();
    if (sum.query.caf)
        store_caf(sum.query, first_bin, wanted, index * SS_WARP_SIZE + lane, tile);
    const ss_acquire_partial_stats partial =
        partial_stats_of(sum, tile[lane], index * SS_WARP_SIZE);
    for (int bin = begin; bin < end; bin++)
        ss_acquire_partials_of(sum, bin, static_cast<int>(blockIdx.z))[index] = partial;
}

} // namespace

ss_status ss_acquire_sum_one_period(const ss_acquire_anchor_bins &anchors,
                                    const ss_acquire_anchor_request &request,
                                    const ss_acquire_subband_plan &plan,
                                    const ss_acquire_sum_args &sum, ss_error *err)
{
    kernel_args args = {};
    args.sum = sum;
    args.lags = anchors.lags.data;
    args.hop = anchors.blocks.hop;
    args.pitch = ss_acquire_lag_pitch(anchors);
    args.snapshot_lags = size_t{1} * args.pitch * anchors.blocks.count;
    args.subband_lags = args.snapshot_lags * anchors.snapshots * plan.anchors;
    args.subband_bins = request.subband_bins;
    for (int anchor = 0; anchor < plan.anchors; anchor++)
        args.anchor_starts[anchor] = args.snapshot_lags * anchors.snapshots * anchor;
    const auto kernel =
        request.half_precision ? one_period_kernel<__half2> : one_period_kernel<ss_complex>;
    const dim3 blocks(ss_ceil_div(sum.partials_per_bin, SS_ACQUIRE_SUM_WARPS), request.subbands,
                      anchors.snapshots);
    for (; args.first_interp < plan.interps; args.first_interp += INTERPS) {
        args.interps = ss_min(INTERPS, plan.interps - args.first_interp);
        memcpy(args.weights, plan.weights[args.first_interp], sizeof args.weights);
        kernel<<<blocks, dim3(SS_WARP_SIZE, SS_ACQUIRE_SUM_WARPS), 0,
                 ss_gpu_stream(anchors.device)>>>(args);
    }
    return ss_gpu_check_launch("sum the correlations", err);
}
