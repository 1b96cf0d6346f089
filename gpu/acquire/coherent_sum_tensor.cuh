/* The sliding coherent sum as matrix products on the tensor cores, for 4 < T <= 20. The inputs are
 * in half precision, and the sums in single precision.
 *
 * As in engines/acquire/caf.h, y_j is an interpolated bin's value at one code phase in period j.
 * Let w = exp(-2 pi i f 1 ms), which is the conjugate of v there, and d_j = y_(j+T) w^T - y_j. The
 * coherent sum at bit edge q, which differs from Z_q only in phase, is
 *
 *     S_q = sum over j < T of y_j w^j  +  sum over j < q of d_j w^j.
 *
 * A quad is four code periods or four bit edges, and QUADS = ceil(T / 4). One matrix product (the
 * mma instruction) takes a tile of 16 code phases by a quad of periods, and adds to the sums of
 * four bit edges. The quads of y and the first quad of d give bit edges 0 to 3. Parts of two
 * neighbouring quads of d then move each of these on by four.
 *
 * A warp takes one comb, whose Doppler bins share d. With g < 8 and t < 4, lane 4 g + t holds the
 * code phases 2 g and 2 g + 1. For those it holds period t of each quad of inputs, and bit edge t
 * of each quad of outputs.
 */
#pragma once

#include "gpu/acquire/coherent_sum.cuh"
#include "gpu/common/tensor.cuh"

namespace ss_acquire_tensor
{

constexpr int CODE_PHASES = 16; /* The code phases in a tile. */

/* A lane's two code phases in one code period. */
struct alignas(8) input {
    __half2 even, odd;
};

/* The coherent sums at a lane's two code phases. */
struct output {
    ss_complex even, odd;
};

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

/* A lane's part of the weight matrices of one Doppler bin. Lane 4 g + t weighs period t of each
 * quad for bit edge g / 2. It serves the real part if g is even, and the imaginary part
 * otherwise. */
template <int QUADS> struct bin_weights {
    __half2 all[QUADS];    /* The weights w^j, for j < T. */
    __half2 before[QUADS]; /* The same for the quad's periods before the bit edge, else zero. */
    __half2 after[QUADS];  /* The same for the quad's other periods, else zero. */
};

template <int QUADS>
__device__ bin_weights<QUADS> weights_of(const ss_acquire_grid *grid, double period_cycles)
{
    const int t = threadIdx.x % 4, g = threadIdx.x / 4;
    const ss_complex quad_phasor = conjugate_phasor(4 * period_cycles);
    const __half2 zero = __floats2half2_rn(0, 0);
    ss_complex w = conjugate_phasor(t * period_cycles);
    bin_weights<QUADS> weights;
#pragma unroll
    for (int i = 0; i < QUADS; i++, w = ss_cmul(w, quad_phasor)) {
        const __half2 weight =
            g % 2 ? __floats2half2_rn(w.im, w.re) : __floats2half2_rn(w.re, -w.im);
        weights.all[i] = 4 * i + t < grid->coherent ? weight : zero;
        weights.before[i] = t < g / 2 ? weight : zero;
        weights.after[i] = t < g / 2 ? zero : weight;
    }
    return weights;
}

/* A complex factor for half-precision values, held as what multiplies their real and imaginary
 * parts. */
struct factor {
    __half2 of_re, of_im;

    /* Returns y times the factor, minus `other`. */
    __device__ __half2 times_minus(__half2 y, __half2 other) const
    {
        return __hfma2(__low2half2(y), of_re, __hfma2(__high2half2(y), of_im, __hneg2(other)));
    }
};

inline __device__ void add_power(float2 &cell, const output &sum)
{
    cell.x = fmaf(sum.even.re, sum.even.re, fmaf(sum.even.im, sum.even.im, cell.x));
    cell.y = fmaf(sum.odd.re, sum.odd.re, fmaf(sum.odd.im, sum.odd.im, cell.y));
}

/* A lane's partial statistics. `peak` is a key: the bits of a cell, with the last four replaced by
 * 15 minus the cell's position among the lane's cells of the tile. So integer maxima alone find the
 * highest cell, and the first wins a tie. */
struct lane_stats {
    int peak, tile_begin;
    float sum, squares;

    __device__ ss_acquire_partial_stats unpack(const ss_acquire_grid &grid) const
    {
        const int position = 15 - peak % 16;
        return {peak ? __int_as_float(peak & ~15) : -1,
                bit_edge_at(position) * grid.period + tile_begin + code_phase_at(position), sum,
                squares};
    }

    static __device__ int bit_edge_at(int position)
    {
        return position / 2 * 4 + threadIdx.x % 4;
    }

    static __device__ int code_phase_at(int position)
    {
        return threadIdx.x / 4 * 2 + position % 2;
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

/* Adds a lane's cells of one tile to the statistics of each Doppler bin of its comb. UNMASKED is
 * the result of is_unmasked. */
template <bool UNMASKED, int QUADS>
__device__ void add_tile_stats(const ss_acquire_sum_args &args, int tile_begin,
                               const float2 (&cells)[QUADS][QUADS], lane_stats (&partials)[QUADS])
{
    int peaks[QUADS] = {};
#pragma unroll
    for (int i = 0; i < 2 * QUADS; i++) {
        const int bit_edge = lane_stats::bit_edge_at(i),
                  code_phase = tile_begin + lane_stats::code_phase_at(i);
        const bool exists = i / 2 < QUADS - 1 || bit_edge < args.grid.coherent;
        const bool is_reference =
            exists && (UNMASKED || ss_acquire_is_reference(&args.query, &args.grid, code_phase));
        const bool in_limits =
            exists &&
            (UNMASKED ||
             (code_phase < args.grid.period &&
              ss_acquire_in_delay_limits(&args.query, bit_edge * args.grid.period + code_phase)));
        int kept = in_limits ? ~15 : 0;
        /* This keeps the mask in a register. Otherwise each key takes two instructions. */
        asm("" : "+r"(kept));
#pragma unroll
        for (int b = 0; b < QUADS; b++) {
            const float cell = i % 2 ? cells[b][i / 2].y : cells[b][i / 2].x,
                        counted = is_reference ? cell : 0;
            partials[b].sum += counted;
            partials[b].squares = fmaf(counted, counted, partials[b].squares);
            peaks[b] = max(peaks[b], (__float_as_int(cell) & kept) | (in_limits ? 15 - i : 0));
        }
    }
#pragma unroll
    for (int b = 0; b < QUADS; b++)
        if (peaks[b] > partials[b].peak) {
            partials[b].peak = peaks[b];
            partials[b].tile_begin = tile_begin;
        }
}

/* Returns w^T, which is the same for all Doppler bins of the comb that starts at this one. */
inline __device__ factor interval_phasor_of(const ss_acquire_grid *grid, int bin)
{
    const ss_complex phasor = conjugate_phasor(bin * bin_cycles(grid) * grid->coherent);
    return {__floats2half2_rn(phasor.re, phasor.im), __floats2half2_rn(-phasor.im, phasor.re)};
}

} // namespace ss_acquire_tensor
