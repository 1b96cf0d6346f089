/* In the exact method every Doppler bin has its own interpolated bin, and writing those to device
 * memory would take most of the time. So a CUDA block makes them in shared memory, for a group of
 * Doppler bins and a strip of code phases. Its warps alternate between two steps:
 *
 *   1. Warp j interpolates code period j of a coherent interval, for all of the group's bins.
 *   2. Warp b slides the coherent sum of bin b from the previous interval through this one.
 *
 * The code shifts differ between the bins and between the intervals. A strip therefore starts at
 * the least of them, and its last few lanes only supply the sums that are shifted further. */
#include "gpu/acquire/exact_sum.cuh"

#include "gpu/acquire/coherent_sum_f32.cuh"

namespace
{

constexpr int PERIODS = 20, GROUP_BINS = 16, THREADS = PERIODS * SS_WARP_SIZE;
constexpr int LEAST_OWN_LANES = 24;
/* A whole sub-band has this many anchor bins at the default oversampling. */
constexpr int USUAL_ANCHORS = 7;
static_assert(SS_ACQUIRE_MAX_INTERPS % GROUP_BINS == 0);

/* The interpolated bins of one coherent interval. */
using strip = ss_complex[GROUP_BINS][PERIODS][SS_WARP_SIZE];

/* The weights of one interpolated bin, which a warp loads four at a time. */
struct alignas(16) weight_row {
    float of[SS_ACQUIRE_MAX_ANCHORS];
};

struct shared_memory {
    strip strips[2];
    weight_row weights[GROUP_BINS];
};

/* Returns the number of lanes whose cells a CUDA block computes, in the sub-band that starts at
 * `first_bin`. That leaves room for the greatest difference between the shifts in a strip. */
int own_lanes_of(const ss_acquire_grid &grid, int first_bin)
{
    const int farthest = ss_max(abs(first_bin), abs(first_bin + SS_ACQUIRE_MAX_INTERPS));
    const double difference = fabs(ss_acquire_code_drift(&grid, farthest)) +
                              fabs(ss_acquire_code_drift(&grid, GROUP_BINS)) * grid.noncoherent;
    return SS_WARP_SIZE - static_cast<int>(fmin(ceil(difference), SS_WARP_SIZE));
}

/* Returns the least code shift with which the group's bins read an interval. Each interval is read
 * by its own sums, and by those of the interval before it. */
__device__ int least_shift(const ss_acquire_grid &grid, int first_bin, int interval)
{
    /* Shifts fall as the Doppler rises, and their size grows with time. */
    const double drift = ss_acquire_code_drift(&grid, first_bin + GROUP_BINS - 1);
    return ss_acquire_code_shift(drift, drift < 0 ? interval : max(interval - 1, 0));
}

/* The anchor bins, as [anchor bin][snapshot][length]. */
struct anchor_series {
    const float2 *lags;
    size_t length;
};

/* One lag of each anchor bin. */
template <int ANCHORS> struct anchor_lags {
    ss_complex lags[ANCHORS] = {};

    __device__ void load(anchor_series all, int anchors, int lag)
    {
        const float2 *from =
            all.lags + blockIdx.z * all.length + min(lag, static_cast<int>(all.length) - 1);
#pragma unroll
        for (int i = 0; i < ANCHORS; i++, from += gridDim.z * all.length)
            if (i < anchors) {
                const float2 value = __ldg(from);
                lags[i] = {value.x, value.y};
            }
    }

    __device__ void interpolate(const weight_row (&weights)[GROUP_BINS], strip &to) const
    {
#pragma unroll
        for (int b = 0; b < GROUP_BINS; b++) {
            ss_complex sum = {};
#pragma unroll
            for (int i = 0; i < ANCHORS; i++)
                sum = ss_cscale_add(lags[i], weights[b].of[i], sum);
            to[b][threadIdx.y][threadIdx.x] = sum;
        }
    }
};

/* The CUDA grid is the groups of Doppler bins, by the strips, by the snapshots, so that the groups
 * of a strip find its anchor bins in the cache. */
template <int ANCHORS>
__global__ void __launch_bounds__(THREADS)
    exact_sum_kernel(const __grid_constant__ ss_acquire_sum_args args,
                     const __grid_constant__ ss_acquire_subband_plan plan, anchor_series series,
                     int own_lanes)
{
    extern __shared__ shared_memory shared[];
    auto &[strips, weights] = *shared;
    const ss_acquire_grid &grid = args.grid;
    const int lane = static_cast<int>(threadIdx.x), warp = static_cast<int>(threadIdx.y);
    const int first_interp = (args.subband.interp_begin / GROUP_BINS + blockIdx.x) * GROUP_BINS;
    const int first_bin = args.subband.first_bin + first_interp, bin = first_bin + warp;
    const bool sums =
        warp < GROUP_BINS && bin >= args.subband.bin_begin && bin < args.subband.bin_end;
    const int code_phase = blockIdx.y * own_lanes + lane, own_lane = min(lane, own_lanes - 1);
    const double drift = ss_acquire_code_drift(&grid, bin);
    const ss_acquire_comb<1> comb(&grid, bin);
    float cells[1][PERIODS] = {};
    anchor_lags<ANCHORS> anchors;
    anchors.load(series, plan.anchors, warp * grid.period + code_phase);
    if (warp < GROUP_BINS && lane < ANCHORS)
        weights[warp].of[lane] = plan.weights[first_interp + warp][lane];
    __syncthreads();
#pragma unroll 1
    for (int k = 0, previous_start = 0, start = 0; k <= grid.noncoherent; k++) {
        anchors.interpolate(weights, strips[k % 2]);
        const int next_start = least_shift(grid, first_bin, k + 1);
        anchors.load(series, k < grid.noncoherent ? plan.anchors : 0,
                     ((k + 1) * PERIODS + warp) * grid.period + next_start + code_phase);
        __syncthreads();
        if (sums && k > 0) {
            const int shifted = own_lane + ss_acquire_code_shift(drift, k - 1);
            const ss_complex *leaving = &strips[1 - k % 2][warp][0][shifted - previous_start],
                             *entering = &strips[k % 2][warp][0][shifted - start];
            comb.add_interval<PERIODS>(
                PERIODS, PERIODS - 1, [=](int j) { return leaving[j * SS_WARP_SIZE]; },
                [=](int j) { return entering[j * SS_WARP_SIZE]; }, cells);
        }
        previous_start = start;
        start = next_start;
        __syncthreads();
    }
    /* A code phase beyond the period drops the cells of a lane that is not the block's own. */
    const ss_acquire_lane_position at = {bin, 0, lane < own_lanes ? code_phase : grid.period};
    if (sums)
        ss_acquire_partial_store(args, bin, blockIdx.y,
                                 ss_acquire_lane_stats(args, at, bin, cells[0]));
}

} // namespace

bool ss_acquire_can_sum_exactly(const ss_acquire_anchor_bins &anchors,
                                const ss_acquire_subband_plan &plan)
{
    const ss_acquire_grid &grid = anchors.grid;
    const int least_own_lanes =
        ss_min(own_lanes_of(grid, grid.first_bin), own_lanes_of(grid, grid.first_bin + grid.bins));
    return plan.method == SS_ACQUIRE_EXACT && plan.anchors < plan.interps &&
           grid.coherent == PERIODS && !grid.wipes_off && anchors.path == SS_ACQUIRE_FFT_FUSED &&
           least_own_lanes >= LEAST_OWN_LANES &&
           sizeof(shared_memory) <= ss_gpu_of(anchors.device)->shared_bytes;
}

int ss_acquire_exact_sum_partials(const ss_acquire_sum_args &args)
{
    return ss_ceil_div(args.grid.period, own_lanes_of(args.grid, args.subband.first_bin));
}

ss_status ss_acquire_sum_exactly(const ss_acquire_anchor_bins &anchors,
                                 const ss_acquire_subband_plan &plan,
                                 const ss_acquire_sum_args &args, ss_error *err)
{
    const auto kernel = plan.anchors <= USUAL_ANCHORS ? exact_sum_kernel<USUAL_ANCHORS>
                                                      : exact_sum_kernel<SS_ACQUIRE_MAX_ANCHORS>;
    if (ss_gpu_allow_shared(kernel, sizeof(shared_memory), err))
        return err->status;
    const anchor_series series = {static_cast<const float2 *>(anchors.lags.data),
                                  static_cast<size_t>(anchors.blocks.count) * anchors.blocks.hop};
    const dim3 blocks(ss_ceil_div(args.subband.interp_end, GROUP_BINS) -
                          args.subband.interp_begin / GROUP_BINS,
                      args.partials_per_bin, anchors.snapshots);
    kernel<<<blocks, dim3(SS_WARP_SIZE, PERIODS), sizeof(shared_memory),
             ss_gpu_stream(anchors.device)>>>(args, plan, series,
                                              own_lanes_of(args.grid, args.subband.first_bin));
    return ss_gpu_check_launch("sum the correlations", err);
}
