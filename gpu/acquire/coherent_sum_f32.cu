/* The sliding coherent sum of engines/acquire/caf.h, in single precision. A warp takes one comb of
 * up to BINS Doppler bins, at 32 code phases and BIT_EDGES bit edges. Each lane keeps its cells in
 * registers through all the coherent intervals. */
#include "gpu/acquire/coherent_sum_f32.cuh"

namespace
{

__device__ ss_complex fetch(const ss_complex *from)
{
    const float2 value = __ldg(reinterpret_cast<const float2 *>(from));
    return ss_complex_of(value.x, value.y);
}

/* Adds the power of every coherent interval to a lane's cells. ALL_EDGES says that T equals
 * BIT_EDGES. Every loop over periods then unrolls, and each value is loaded only once. */
template <int BIT_EDGES, int BINS, bool ALL_EDGES>
__device__ void accumulate(const ss_acquire_sum_args &args, const ss_acquire_lane_position &at,
                           float (&cells)[BINS][BIT_EDGES])
{
    const ss_acquire_grid *grid = &args.grid;
    const int period = grid->period, bit_edges = ALL_EDGES ? BIT_EDGES : grid->coherent;
    const double drift = ss_acquire_interp_drift(
        grid, ss_acquire_series::of_block().first_bin(args) + args.query.drift_offset,
        args.bins_per_interp);
    const ss_acquire_comb<BINS> comb(grid, at.bin);
    const ss_complex *interp = ss_acquire_series::of_block().values<ss_complex>(args) +
                               at.bit_edge * period + min(at.code_phase, period - 1);
#pragma unroll 1
    for (int k = 0; k < grid->noncoherent; k++, interp += bit_edges * period) {
        const ss_complex *leaving = interp + ss_acquire_code_shift(drift, k);
        const ss_complex *entering = leaving + bit_edges * period;
        comb.template add_interval<ALL_EDGES ? BIT_EDGES : 4>(
            bit_edges, bit_edges - 1 - (ALL_EDGES ? 0 : at.bit_edge),
            [=](int j) { return fetch(leaving + j * period); },
            [=](int j) { return fetch(entering + j * period); }, cells);
    }
}

template <int BIT_EDGES, int BINS, bool ALL_EDGES>
__global__ void __launch_bounds__(SS_ACQUIRE_SUM_WARPS *SS_WARP_SIZE, BINS > 1 ? 3 : 4)
    f32_sum_kernel(const __grid_constant__ ss_acquire_sum_args args)
{
    const int combs = ss_acquire_comb_count(&args.grid, args.bins_per_interp);
    const int edge_groups = ALL_EDGES ? 1 : (args.grid.coherent + BIT_EDGES - 1) / BIT_EDGES;
    /* An item is the work of one warp. `index` numbers its partial statistics within a Doppler
     * bin. */
    const int item = blockIdx.x * SS_ACQUIRE_SUM_WARPS + threadIdx.y, index = item / combs;
    if (index >= args.partials_per_bin)
        return;
    const ss_acquire_lane_position at = {
        ss_acquire_series::of_block().first_bin(args) + item % combs,
        index % edge_groups * BIT_EDGES,
        index / edge_groups * SS_WARP_SIZE + static_cast<int>(threadIdx.x)};
    float cells[BINS][BIT_EDGES] = {};
    accumulate<BIT_EDGES, BINS, ALL_EDGES>(args, at, cells);
#pragma unroll
    for (int b = 0; b < BINS; b++) {
        const int bin = at.bin + b * ss_acquire_comb_spacing(&args.grid);
        if (ss_acquire_series::of_block().is_wanted_for(args, bin))
            ss_acquire_partial_store(args, bin, index,
                                     ss_acquire_lane_stats(args, at, bin, cells[b]));
    }
}

template <int BIT_EDGES, int BINS, bool ALL_EDGES>
ss_acquire_sum_kernel kernel_for(const ss_acquire_grid &grid, int bins_per_interp)
{
    const int partials =
        ss_ceil_div(grid.coherent, BIT_EDGES) * ss_ceil_div(grid.period, SS_WARP_SIZE);
    const int blocks = ss_ceil_div(
        int64_t{partials} * ss_acquire_comb_count(&grid, bins_per_interp), SS_ACQUIRE_SUM_WARPS);
    return {f32_sum_kernel<BIT_EDGES, BINS, ALL_EDGES>, false, partials, blocks};
}

} // namespace

ss_acquire_sum_kernel ss_acquire_f32_sum_kernel(const ss_acquire_grid &grid, int bins_per_interp)
{
    if (bins_per_interp > ss_acquire_comb_spacing(&grid))
        return kernel_for<20, SS_ACQUIRE_MAX_COMB_BINS, false>(grid, bins_per_interp);
    switch (grid.coherent) {
    case 2:
        return kernel_for<2, 1, true>(grid, bins_per_interp);
    case 4:
        return kernel_for<4, 1, true>(grid, bins_per_interp);
    case 10:
        return kernel_for<10, 1, true>(grid, bins_per_interp);
    case 20:
        return kernel_for<20, 1, true>(grid, bins_per_interp);
    default:
        return grid.coherent <= 8 ? kernel_for<8, 1, false>(grid, bins_per_interp)
                                  : kernel_for<20, 1, false>(grid, bins_per_interp);
    }
}
