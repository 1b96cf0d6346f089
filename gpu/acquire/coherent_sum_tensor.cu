/* The sliding coherent sum of coherent_sum_tensor.cuh for every GPU, and for 4 < T <= 20. With
 * d_j = y_(j+T) w^T - y_j, it is
 *
 *     S_q = sum over j < T of y_j w^j  +  sum over j < q of d_j w^j.
 *
 * A quad is four code periods or four bit edges, and QUADS = ceil(T / 4). One matrix product (the
 * mma instruction) takes a tile of 16 code phases by a quad of periods, and adds to the sums of
 * four bit edges. The quads of y and the first quad of d give bit edges 0 to 3. Parts of two
 * neighbouring quads of d then move each of these on by four.
 *
 * A warp takes one comb, whose Doppler bins share d, and keeps the weights in its registers. With g
 * < 8 and t < 4, lane 4 g + t holds the code phases 2 g and 2 g + 1. For those it holds period t of
 * each quad of inputs, and bit edge t of each quad of outputs.
 */
#include "gpu/acquire/coherent_sum_tensor.cuh"

#include <cuda_pipeline.h>

namespace
{

using namespace ss_acquire_tensor;

/* The coherent intervals that shared memory holds at once, enough to hide a load's latency. */
constexpr int STAGES = 4;
/* The stride between code periods in shared memory, in values. It avoids bank conflicts. */
constexpr int PITCH = 24;

/* A lane's two code phases in one code period. */
struct alignas(8) input {
    __half2 even, odd;
};

/* The places of a lane's cells in a tile. */
template <int QUADS> struct layout {
    static __device__ int bit_edge_at(int position)
    {
        return position / 2 * 4 + threadIdx.x % 4;
    }

    static __device__ int code_phase_at(int position)
    {
        return threadIdx.x / 4 * 2 + position % 2;
    }

    static constexpr int RANKS = 16;

    static __device__ int rank_at(int position)
    {
        return RANKS - 1 - position;
    }

    static __device__ int delay_of_rank(int rank, int period)
    {
        return bit_edge_at(RANKS - 1 - rank) * period + code_phase_at(RANKS - 1 - rank);
    }

    /* Only the last quad can have bit edges beyond T. */
    static __device__ bool always_exists(int position)
    {
        return position / 2 < QUADS - 1;
    }
};

/* A lane's part of the weight matrices of one Doppler bin. Lane 4 g + t weighs period t of each
 * quad for bit edge g / 2. */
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
        const __half2 weight = weight_word(w);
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

/* Returns w^T, which is the same for all Doppler bins of the comb that starts at this one. */
__device__ factor interval_phasor_of(const ss_acquire_grid *grid, int bin)
{
    const ss_complex phasor = conjugate_phasor(bin * bin_cycles(grid) * grid->coherent);
    return {__floats2half2_rn(phasor.re, phasor.im), __floats2half2_rn(-phasor.im, phasor.re)};
}

/* Computes sum += a wa, for one quad of periods. */
__device__ void multiply(ss_mma_sums &sum, input a, __half2 wa)
{
    ss_mma(sum.upper, sum.lower, ss_half2_bits_of(a.even), ss_half2_bits_of(a.odd),
           ss_half2_bits_of(wa));
}

/* Computes sum += a wa + b wb, for two quads of periods. */
__device__ void multiply(ss_mma_sums &sum, input a, __half2 wa, input b, __half2 wb)
{
    ss_mma(sum.upper, sum.lower,
           {ss_half2_bits_of(a.even), ss_half2_bits_of(a.odd), ss_half2_bits_of(b.even),
            ss_half2_bits_of(b.odd)},
           ss_half2_bits_of(wa), ss_half2_bits_of(wb));
}

/* Returns a copy of the value that the compiler cannot recognise as one. Each d serves two
 * products, and each product needs it in a different register. ptxas would copy it there again for
 * every Doppler bin. An XOR with a zero that ptxas cannot see makes it keep one copy. */
__device__ __half2 copy_of(__half2 value, unsigned zero)
{
    const ss_half2_bits word = ss_half2_bits_of(value) ^ zero;
    return *reinterpret_cast<const __half2 *>(&word);
}

/* Returns the number of tiles that a CUDA block takes one after another, with the same weights. */
__host__ __device__ int tiles_per_block(const ss_acquire_grid &grid)
{
    return grid.noncoherent < 4 ? 32 : grid.noncoherent < 8 ? 16 : 4;
}

/* One coherent interval of one tile. The periods that leave the sum come first, and then those that
 * enter it. */
template <int QUADS> using interval = __half2[8 * QUADS][PITCH];

/* The loader copies the CUDA block's coherent intervals into shared memory, tile by tile. Each
 * thread copies one period in eight, at one code phase. */
template <int QUADS> struct loader {
    const __half2 *periods[QUADS];
    double drift;
    int code_phase, k; /* The code phase and the coherent interval that are copied next. */

    __device__ loader(const ss_acquire_sum_args &args, int block_begin)
        : drift(ss_acquire_interp_drift(&args.grid, ss_acquire_series::of_block().first_bin(args),
                                        args.bins_per_interp)),
          code_phase(block_begin + threadIdx.x % CODE_PHASES), k(0)
    {
        const int bit_edges = args.grid.coherent;
#pragma unroll
        for (int i = 0; i < QUADS; i++) {
            /* Periods beyond the last reach only bit edges that are dropped. */
            const int j = slot(i) % (4 * QUADS);
            periods[i] =
                ss_acquire_series::of_block().values<__half2>(args) +
                (min(j, bit_edges - 1) + (slot(i) == j ? 0 : bit_edges)) * args.grid.period;
            /* This keeps the compiler from computing the address again in every interval. */
            asm("" : "+l"(periods[i]));
        }
    }

    /* Returns the row of an `interval` that this thread's copy number i fills. */
    static __device__ int slot(int i)
    {
        return 8 * i + 2 * threadIdx.y + threadIdx.x / CODE_PHASES;
    }

    /* Starts the copy of the next coherent interval. */
    __device__ void next(const ss_acquire_grid *grid, interval<QUADS> &to)
    {
        const unsigned start = k * grid->coherent * grid->period + ss_acquire_code_shift(drift, k) +
                               min(code_phase, grid->period - 1);
#pragma unroll
        for (int i = 0; i < QUADS; i++)
            __pipeline_memcpy_async(&to[slot(i)][threadIdx.x % CODE_PHASES], periods[i] + start,
                                    sizeof(__half2));
        __pipeline_commit();
        if (++k == grid->noncoherent) {
            k = 0;
            code_phase += CODE_PHASES;
        }
    }
};

/* Adds the power of one coherent interval to cells[Doppler bin][quad of bit edges]. A comb has no
 * more Doppler bins than there are quads. */
template <int QUADS>
__device__ void add_interval(const interval<QUADS> &from,
                             const bin_weights<QUADS> (&weights)[QUADS], factor interval_phasor,
                             unsigned zero, float2 (&cells)[QUADS][QUADS])
{
    input y[QUADS], d[QUADS], d_again[QUADS];
#pragma unroll
    for (int i = 0; i < QUADS; i++) {
        const int j = 4 * i + threadIdx.x % 4, code_phase = threadIdx.x / 4 * 2;
        const input entering = *reinterpret_cast<const input *>(&from[4 * QUADS + j][code_phase]);
        y[i] = *reinterpret_cast<const input *>(&from[j][code_phase]);
        d[i] = {interval_phasor.times_minus(entering.even, y[i].even),
                interval_phasor.times_minus(entering.odd, y[i].odd)};
        d_again[i] = {copy_of(d[i].even, zero), copy_of(d[i].odd, zero)};
    }
#pragma unroll
    for (int b = 0; b < QUADS; b++) {
        const bin_weights<QUADS> &w = weights[b];
        ss_mma_sums sum = {};
#pragma unroll
        for (int i = 0; i + 1 < QUADS; i += 2)
            multiply(sum, y[i], w.all[i], y[i + 1], w.all[i + 1]);
#pragma unroll
        for (int i = 0; i < QUADS; i++) {
            if (i > 0)
                multiply(sum, d_again[i - 1], w.after[i - 1], d[i], w.before[i]);
            else if (QUADS % 2)
                multiply(sum, y[QUADS - 1], w.all[QUADS - 1], d[0], w.before[0]);
            else
                multiply(sum, d[0], w.before[0]);
            add_power(cells[b][i], sum);
        }
    }
}

template <int QUADS>
__global__ void __launch_bounds__(SS_ACQUIRE_SUM_WARPS *SS_WARP_SIZE, QUADS > 3 ? 2 : 4)
    tensor_sum_kernel(const __grid_constant__ ss_acquire_sum_args args)
{
    __shared__ __align__(16) interval<QUADS> intervals[STAGES];
    const ss_acquire_grid *grid = &args.grid;
    const int index = blockIdx.x % args.partials_per_bin,
              block_begin = index * tiles_per_block(*grid) * CODE_PHASES;
    const int block_end = min(block_begin + tiles_per_block(*grid) * CODE_PHASES, grid->period);
    const int comb = blockIdx.x / args.partials_per_bin * SS_ACQUIRE_SUM_WARPS + threadIdx.y;
    const int bin = ss_acquire_series::of_block().first_bin(args) + comb,
              spacing = ss_acquire_comb_spacing(grid);

    loader<QUADS> load(args, block_begin);
    for (int stage = 0; stage < STAGES - 1; stage++)
        load.next(grid, intervals[stage]);

    const factor interval_phasor = interval_phasor_of(grid, bin);
    bin_weights<QUADS> weights[QUADS];
    lane_stats<layout<QUADS>> partials[QUADS] = {};
#pragma unroll
    for (int b = 0; b < QUADS; b++) {
        weights[b] = weights_of<QUADS>(grid, (bin + b * spacing) * bin_cycles(grid));
    }

    const unsigned zero = grid->period >> 31; /* This is the hidden zero that copy_of needs. */
    unsigned staged = 0;
#pragma unroll 1
    for (int tile_begin = block_begin; tile_begin < block_end; tile_begin += CODE_PHASES) {
        float2 cells[QUADS][QUADS] = {};
#pragma unroll 1
        for (int k = 0; k < grid->noncoherent; k++, staged++) {
            __pipeline_wait_prior(STAGES - 2);
            /* After this barrier the interval has arrived, and the place of the one before is
             * free. */
            __syncthreads();
            add_interval<QUADS>(intervals[staged % STAGES], weights, interval_phasor, zero, cells);
            load.next(grid, intervals[(staged + STAGES - 1) % STAGES]);
        }
        add_tile_stats(args, tile_begin, cells, partials);
    }
    __pipeline_wait_prior(0);
#pragma unroll
    for (int b = 0; b < QUADS; b++)
        if (comb < spacing && ss_acquire_series::of_block().is_wanted_for(args, bin + b * spacing))
            ss_acquire_partial_store(args, bin + b * spacing, index, partials[b].unpack(*grid));
}

} // namespace

ss_acquire_sum_kernel ss_acquire_tensor_sum_kernel(const ss_acquire_grid &grid, int bins_per_interp)
{
    /* The index is the number of quads. */
    static void (*const kernels[])(ss_acquire_sum_args) = {nullptr,
                                                           nullptr,
                                                           tensor_sum_kernel<2>,
                                                           tensor_sum_kernel<3>,
                                                           tensor_sum_kernel<4>,
                                                           tensor_sum_kernel<5>};
    const size_t quads = ss_ceil_div(grid.coherent, 4);
    if (quads >= SS_COUNT(kernels) || bins_per_interp <= ss_acquire_comb_spacing(&grid))
        return {};
    const int partials = ss_ceil_div(grid.period, tiles_per_block(grid) * CODE_PHASES);
    const int groups =
        ss_ceil_div(ss_acquire_comb_count(&grid, bins_per_interp), SS_ACQUIRE_SUM_WARPS);
    return {kernels[quads], true, partials, partials * groups};
}
