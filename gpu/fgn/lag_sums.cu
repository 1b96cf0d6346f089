/* Completes the lag sums of a call. It sums the lags that the FFT variant left out, and adds up the
 * segments in a fixed order. */
#include "gpu/fgn/lag_sums.cuh"
#include "gpu/fgn/launch.cuh"

namespace
{

constexpr int SEGMENT_STEPS = 2048;
constexpr int TOTAL_THREADS = 1024;

/* Sums the group of lags that starts at `lag`, with a warp for each segment of each pair. */
template <typename Real>
__global__ void lag_sum_kernel(const __grid_constant__ ss_fgn_args args, int segments, int lag)
{
    constexpr int STEPS = 4;
    /* The increments of two neighbouring steps, which are loaded together. */
    struct alignas(16) two_steps {
        ss_fgn_complex<Real> steps[2];
    };
    const int entry = ss_fgn_thread_index() / SS_WARP_SIZE,
              entries = segments * ss_fgn_pairs(args.paths), pair = entry / segments;
    if (entry >= entries)
        return;
    const auto *x = reinterpret_cast<const two_steps *>(ss_fgn_increments<Real>(args, pair));
    const unsigned last = args.pitch / 2 - 1;
    const int first = entry % segments * SEGMENT_STEPS,
              end = min(first + SEGMENT_STEPS, args.spec.length - lag);
    Real sums[SS_FGN_LAG_GROUP] = {};
#pragma unroll 2
    for (int step = first + threadIdx.x % SS_WARP_SIZE * STEPS; step < end;
         step += SS_WARP_SIZE * STEPS) {
        const auto get = [&](unsigned ahead, int i) {
            const two_steps both = x[min((step + ahead) / 2 + i / 2, last)];
            return ss_fgn_masked(args, pair, step + ahead + i, both.steps[i % 2]);
        };
        ss_fgn_add_lag_products<STEPS>(lag, get, sums);
    }
    const Real sum = ss_warp_sum_each(sums);
    if (threadIdx.x % SS_WARP_SIZE < SS_FGN_LAG_GROUP)
        args.segment_sums[threadIdx.x % SS_WARP_SIZE * entries + entry] = sum;
}

/* Adds the `entries` segment sums of each lag to the totals, which are `lags` apart for each group.
 * A CUDA block takes one lag of one group. The group has up to CHUNKS chunks of `chunk_entries`,
 * whose sums are added one after the other. */
template <int CHUNKS>
__global__ void __launch_bounds__(TOTAL_THREADS)
    total_kernel(const double *sums, int entries, int chunk_entries, int lags, double *lag_sums)
{
    const int group = blockIdx.x, lag = blockIdx.y;
    double totals[CHUNKS] = {};
#pragma unroll 8 / CHUNKS
    for (int i = threadIdx.x; i < chunk_entries; i += TOTAL_THREADS)
#pragma unroll
        for (int chunk = 0; chunk < CHUNKS; chunk++) {
            const int entry = (group * CHUNKS + chunk) * chunk_entries + i;
            totals[chunk] += entry < entries ? sums[lag * entries + entry] : 0;
        }
    ss_block_sum<TOTAL_THREADS>(totals);
    if (threadIdx.x == 0)
        for (const double total : totals)
            lag_sums[group * lags + lag] += total;
}

/* Adds up the segment sums of `lags` lags, of which each pair has `segments`. */
void launch_totals(cudaStream_t stream, const ss_fgn_args &args, int lags, int segments,
                   double *lag_sums)
{
    const int pairs = ss_fgn_pairs(args.paths), group_pairs = ss_fgn_group_pairs(args.paths);
    const int chunk_pairs = args.paths.chunk_pairs ? args.paths.chunk_pairs : group_pairs;
    const auto kernel = args.paths.chunk_pairs ? total_kernel<SS_FGN_MAX_CHUNKS> : total_kernel<1>;
    kernel<<<dim3(ss_ceil_div(pairs, group_pairs), lags), TOTAL_THREADS, 0, stream>>>(
        args.segment_sums, pairs * segments, chunk_pairs * segments, args.spec.lags, lag_sums);
}

} // namespace

size_t ss_fgn_sums_per_pair(const ss_fgn_spec &spec, ss_fgn_summed summed)
{
    return ss_max(summed.lags * summed.segments,
                  SS_FGN_LAG_GROUP * ss_ceil_div(spec.length, SEGMENT_STEPS));
}

void ss_fgn_lag_sums_launch(cudaStream_t stream, const ss_fgn_args &args, ss_fgn_summed summed,
                            double *lag_sums)
{
    const int pairs = ss_fgn_pairs(args.paths);
    if (summed.lags)
        launch_totals(stream, args, summed.lags, summed.segments, lag_sums);
    const auto kernel = args.spec.f64 ? lag_sum_kernel<double> : lag_sum_kernel<float>;
    const int segments = ss_ceil_div(args.spec.length, SEGMENT_STEPS);
    const unsigned blocks = ss_fgn_blocks_for(int64_t{pairs} * segments * SS_WARP_SIZE);
    for (int lag = summed.lags; lag < ss_min(args.spec.lags, args.spec.length);
         lag += SS_FGN_LAG_GROUP) {
        kernel<<<blocks, SS_FGN_THREADS, 0, stream>>>(args, segments, lag);
        launch_totals(stream, args, SS_FGN_LAG_GROUP, segments, lag_sums + lag);
    }
}
