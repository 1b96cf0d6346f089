/* What the two kernels for the sliding coherent sum on the tensor cores share. Their inputs are in
 * half precision, and their sums in single precision.
 *
 * As in engines/acquire/caf.h, y_j is an interpolated bin's value at one code phase in period j.
 * Let w = exp(-2 pi i f 1 ms), which is the conjugate of v there. The coherent sum at bit edge q,
 * which differs from Z_q only in phase, is
 *
 *     S_q = sum over q <= j < q + T of y_j w^j.
 *
 * A warp takes a tile of 16 code phases. Each lane gets the sums at two of them, and at one bit
 * edge in four. */
#pragma once

#include "gpu/acquire/coherent_sum.cuh"
#include "gpu/common/tensor.cuh"

namespace ss_acquire_tensor
{

constexpr int CODE_PHASES = 16; /* The code phases in a tile. */

/* Returns exp(-2 pi i cycles), as exactly as half precision needs. */
inline __device__ ss_complex conjugate_phasor(double cycles)
{
    const float angle = static_cast<float>(cycles - rint(cycles)) * static_cast<float>(2 * SS_PI);
    return {__cosf(angle), -__sinf(angle)};
}

/* Returns the carrier cycles in a code period by which neighbouring Doppler bins differ. */
inline __device__ double bin_cycles(const ss_acquire_grid *grid)
{
    return 1.0 / (grid->coherent * ss_acquire_comb_spacing(grid));
}

/* Returns a lane's word of a right factor that multiplies by w. Its columns are alternately the
 * real and the imaginary part of a sum. */
inline __device__ __half2 weight_word(ss_complex w)
{
    return threadIdx.x / 4 % 2 ? __floats2half2_rn(w.im, w.re) : __floats2half2_rn(w.re, -w.im);
}

/* The two cells take their parts in opposite orders, so that successive instructions read different
 * banks of registers. */
inline __device__ void add_power(float2 &cell, const ss_mma_sums &sum)
{
    cell.x = fmaf(sum.upper.re, sum.upper.re, fmaf(sum.upper.im, sum.upper.im, cell.x));
    cell.y = fmaf(sum.lower.im, sum.lower.im, fmaf(sum.lower.re, sum.lower.re, cell.y));
}

/* A lane's partial statistics. `peak` is a key: the bits of a cell, with the last few replaced by a
 * rank that falls with the cell's delay. So integer maxima alone find the highest cell, and the
 * first wins a tie. A Layout places a lane's cells in the tile, and ranks them. */
template <typename Layout> struct lane_stats {
    int peak, tile_begin;
    float sum, squares;

    __device__ ss_acquire_partial_stats unpack(const ss_acquire_grid &grid) const
    {
        return {peak ? __int_as_float(peak & -Layout::RANKS) : -1,
                tile_begin + Layout::delay_of_rank(peak & (Layout::RANKS - 1), grid.period), sum,
                squares};
    }
};

/* Says whether every cell of the tile counts, both for the peak and for the mean and variance. */
inline __device__ bool is_unmasked(const ss_acquire_sum_args &args, int tile_begin)
{
    const ss_acquire_query &query = args.query;
    return tile_begin + CODE_PHASES <= args.grid.period && query.guard_count == 0 &&
           query.delay_begin <= tile_begin &&
           (args.grid.coherent - 1) * args.grid.period + tile_begin + CODE_PHASES <=
               query.delay_end;
}

/* Adds a lane's cells of one tile to the statistics of each of its Doppler bins. UNMASKED is
 * the result of is_unmasked. */
template <bool UNMASKED, typename Layout, int BINS, int EDGES>
__device__ void add_stats_with(const ss_acquire_sum_args &args, int tile_begin,
                               const float2 (&cells)[BINS][EDGES],
                               lane_stats<Layout> (&partials)[BINS])
{
    /* This equals -RANKS. Hiding that from the compiler lets one instruction mask a cell and insert
     * its rank. */
    const int key_mask = -Layout::RANKS | args.grid.period >> 31;
    int peaks[BINS] = {};
#pragma unroll
    for (int i = 0; i < 2 * EDGES; i++) {
        const int bit_edge = Layout::bit_edge_at(i),
                  code_phase = tile_begin + Layout::code_phase_at(i);
        const bool exists = Layout::always_exists(i) || bit_edge < args.grid.coherent;
        const bool is_reference =
            exists && (UNMASKED || ss_acquire_is_reference(&args.query, &args.grid, code_phase));
        const bool in_limits =
            exists &&
            (UNMASKED ||
             (code_phase < args.grid.period &&
              ss_acquire_in_delay_limits(&args.query, bit_edge * args.grid.period + code_phase)));
        const int kept = in_limits ? key_mask : 0;
#pragma unroll
        for (int b = 0; b < BINS; b++) {
            const float cell = i % 2 ? cells[b][i / 2].y : cells[b][i / 2].x,
                        counted = is_reference ? cell : 0;
            partials[b].sum += counted;
            partials[b].squares = fmaf(counted, counted, partials[b].squares);
            peaks[b] =
                max(peaks[b], (__float_as_int(cell) & kept) | (in_limits ? Layout::rank_at(i) : 0));
        }
    }
#pragma unroll
    for (int b = 0; b < BINS; b++)
        if (peaks[b] > partials[b].peak) {
            partials[b].peak = peaks[b];
            partials[b].tile_begin = tile_begin;
        }
}

template <typename Layout, int BINS, int EDGES>
__device__ void add_tile_stats(const ss_acquire_sum_args &args, int tile_begin,
                               const float2 (&cells)[BINS][EDGES],
                               lane_stats<Layout> (&partials)[BINS])
{
    if (is_unmasked(args, tile_begin))
        add_stats_with<true>(args, tile_begin, cells, partials);
    else
        add_stats_with<false>(args, tile_begin, cells, partials);
}

} // namespace ss_acquire_tensor
