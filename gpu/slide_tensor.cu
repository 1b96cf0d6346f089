/* The sliding sum as matrix products, for 4 < T <= 20: half-precision inputs, single-precision
 * sums.
 *
 * With w = exp(-2 pi i f 1 ms) and d_j = y_(j+T) w^T - y_j, the coherent sum at edge q is
 *
 *     S_q = sum over j < T of y_j w^j  +  sum over j < q of d_j w^j.
 *
 * Periods and edges come in QUADS groups of four. A product (mma) takes 16 code phases by a quad
 * of periods, and adds to the sums of four edges. The quads of y and the first of d give edges 0 to
 * 3. Parts of two neighbouring quads of d then move each of these on by four.
 *
 * A warp takes one strand, whose rows share d. Lane 4 g + t holds phases 2 g and 2 g + 1: of the
 * inputs period t of each quad, and of the outputs edge t.
 */
#include "gpu/slide.cuh"

#include <cuda_fp16.h>
#include <cuda_pipeline.h>

namespace
{

constexpr int PHASES = 16; /* in a tile */
constexpr int TILES = 4;   /* that a block takes in turn, with the same weights */
constexpr int STAGES = 4;  /* windows in shared memory, which covers the latency of a load */
constexpr int PITCH = 24;  /* from period to period there; it keeps lanes on different banks */

/* A lane's two phases in one period. */
struct alignas(8) input {
    __half2 even, odd;
};

struct output {
    float even_re, even_im, odd_re, odd_im;
};

__device__ unsigned bits(__half2 value)
{
    return *reinterpret_cast<const unsigned *>(&value);
}

/* sum += a wa, for a quad of periods */
__device__ void multiply(output &sum, input a, __half2 wa)
{
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sum.even_re), "+f"(sum.even_im), "+f"(sum.odd_re), "+f"(sum.odd_im)
        : "r"(bits(a.even)), "r"(bits(a.odd)), "r"(bits(wa)));
}

/* sum += a wa + b wb. It is cheaper than two, if a and b can lie side by side in registers. */
__device__ void multiply(output &sum, input a, __half2 wa, input b, __half2 wb)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum.even_re), "+f"(sum.even_im), "+f"(sum.odd_re), "+f"(sum.odd_im)
        : "r"(bits(a.even)), "r"(bits(a.odd)), "r"(bits(b.even)), "r"(bits(b.odd)), "r"(bits(wa)),
          "r"(bits(wb)));
#else
    multiply(sum, a, wa);
    multiply(sum, b, wb);
#endif
}

/* A lane's part of the matrices of one row. Lane 4 g + t weighs period t of each quad for edge
 * g / 2: for its real part if g is even, and for its imaginary part otherwise. */
template <int QUADS> struct row_weights {
    __half2 whole[QUADS];  /* w^j, for j < T */
    __half2 before[QUADS]; /* w^j, for the periods of the quad that come before the edge */
    __half2 after[QUADS];  /* and for the others */
};

template <int QUADS> __device__ row_weights<QUADS> weigh(const ss_grid *grid, int row)
{
    const int t = threadIdx.x % 4, g = threadIdx.x / 4;
    const ss_complex quad_turn = ss_conj(ss_period_turn(grid, 4 * row));
    const __half2 zero = __floats2half2_rn(0, 0);
    ss_complex w = ss_conj(ss_period_turn(grid, t * row));
    row_weights<QUADS> weights;
#pragma unroll
    for (int i = 0; i < QUADS; i++, w = ss_mul(w, quad_turn)) {
        const __half2 weight =
            g % 2 ? __floats2half2_rn(w.im, w.re) : __floats2half2_rn(w.re, -w.im);
        weights.whole[i] = 4 * i + t < grid->coherent ? weight : zero;
        weights.before[i] = t < g / 2 ? weight : zero;
        weights.after[i] = t < g / 2 ? zero : weight;
    }
    return weights;
}

/* A complex factor, for half-precision values. */
struct factor {
    __half2 of_re, of_im;

    /* y times the factor, less `other` */
    __device__ __half2 times_less(__half2 y, __half2 other) const
    {
        return __hfma2(__low2half2(y), of_re, __hfma2(__high2half2(y), of_im, __hneg2(other)));
    }
};

/* One window of one tile: the leaving periods, then the entering ones. */
template <int QUADS> using window = __half2[8 * QUADS][PITCH];

/* Copies the block's windows into shared memory, tile after tile, a thread one value in 8 periods.
 */
template <int QUADS> struct loader {
    const __half2 *series;
    double drift;
    unsigned offsets[QUADS];
    int phase, k;

    __device__ loader(const ss_slide_work &work, int first_phase)
        : series(ss_own_series<__half2>(work)),
          drift(ss_series_drift(&work.grid, ss_series_row(work), work.series_rows)),
          phase(first_phase + threadIdx.x % PHASES), k(0)
    {
        const int edges = work.grid.coherent;
#pragma unroll
        for (int i = 0; i < QUADS;
             i++) { /* periods past the last only reach edges that are dropped */
            const int j = slot(i) % (4 * QUADS);
            offsets[i] = (min(j, edges - 1) + (slot(i) == j ? 0 : edges)) * work.grid.period;
        }
    }

    static __device__ int slot(int i)
    {
        return 8 * i + 2 * threadIdx.y + threadIdx.x / PHASES;
    }

    __device__ void next(const ss_grid *grid, window<QUADS> &to)
    {
        const unsigned start = k * grid->coherent * grid->period + ss_window_shift(drift, k) +
                               min(phase, grid->period - 1);
#pragma unroll
        for (int i = 0; i < QUADS; i++)
            __pipeline_memcpy_async(&to[slot(i)][threadIdx.x % PHASES],
                                    series + (start + offsets[i]), sizeof(__half2));
        __pipeline_commit();
        if (++k == grid->noncoherent) {
            k = 0;
            phase += PHASES;
        }
    }
};

__device__ void add_power(float2 &cell, const output &sum)
{
    cell.x = fmaf(sum.even_re, sum.even_re, fmaf(sum.even_im, sum.even_im, cell.x));
    cell.y = fmaf(sum.odd_re, sum.odd_re, fmaf(sum.odd_im, sum.odd_im, cell.y));
}

/* A strand has no more rows than there are quads. `cells` is [row][quad of edges]. */
template <int QUADS>
__device__ void add_window(const window<QUADS> &from, const row_weights<QUADS> (&weights)[QUADS],
                           factor window_turn, float2 (&cells)[QUADS][QUADS])
{
    input y[QUADS], d[QUADS];
#pragma unroll
    for (int i = 0; i < QUADS; i++) {
        const int j = 4 * i + threadIdx.x % 4, phase = threadIdx.x / 4 * 2;
        const input entering = *reinterpret_cast<const input *>(&from[4 * QUADS + j][phase]);
        y[i] = *reinterpret_cast<const input *>(&from[j][phase]);
        d[i] = {window_turn.times_less(entering.even, y[i].even),
                window_turn.times_less(entering.odd, y[i].odd)};
    }
#pragma unroll
    for (int r = 0; r < QUADS; r++) {
        const row_weights<QUADS> &w = weights[r];
        output sum = {};
#pragma unroll
        for (int i = 0; i + 1 < QUADS; i += 2)
            multiply(sum, y[i], w.whole[i], y[i + 1], w.whole[i + 1]);
        if (QUADS % 2)
            multiply(sum, y[QUADS - 1], w.whole[QUADS - 1]);
#pragma unroll
        for (int i = 0; i < QUADS; i++) {
            if (i % 2) {
                multiply(sum, d[i - 1], w.after[i - 1], d[i], w.before[i]);
            } else {
                if (i > 0)
                    multiply(sum, d[i - 1], w.after[i - 1]);
                multiply(sum, d[i], w.before[i]);
            }
            add_power(cells[r][i], sum);
        }
    }
}

template <int QUADS>
__device__ void tally_tile(const ss_slide_work &work, int first_phase,
                           const float2 (&cells)[QUADS][QUADS], ss_tally (&tallies)[QUADS])
{
#pragma unroll
    for (int i = 0; i < 2 * QUADS; i++) {
        const int edge = i / 2 * 4 + threadIdx.x % 4,
                  phase = first_phase + threadIdx.x / 4 * 2 + i % 2;
        const int delay = edge * work.grid.period + phase;
        const bool counts =
            edge < work.grid.coherent && ss_query_counts(&work.query, &work.grid, phase);
        const bool inside = phase < work.grid.period && ss_query_holds(&work.query, delay);
#pragma unroll
        for (int r = 0; r < QUADS; r++)
            ss_tally_add(tallies[r], i % 2 ? cells[r][i / 2].y : cells[r][i / 2].x, delay, counts,
                         inside);
    }
}

template <int QUADS>
__global__ void __launch_bounds__(SS_SLIDE_WARPS *SS_WARP, 2)
    tensor_slide_kernel(const __grid_constant__ ss_slide_work work)
{
    __shared__ __align__(16) window<QUADS> windows[STAGES];
    const ss_grid *grid = &work.grid;
    const int index = blockIdx.x % work.row_tallies, first_phase = index * TILES * PHASES;
    const int strand = blockIdx.x / work.row_tallies * SS_SLIDE_WARPS + threadIdx.y;
    const int row = ss_series_row(work) + strand, spacing = ss_strand_spacing(grid);

    loader<QUADS> load(work, first_phase);
    for (int stage = 0; stage < STAGES - 1; stage++)
        load.next(grid, windows[stage]);

    const ss_complex turn = ss_scale(ss_conj(ss_window_turn(grid, row)), -1); /* w^T */
    const factor window_turn = {__floats2half2_rn(turn.re, turn.im),
                                __floats2half2_rn(-turn.im, turn.re)};
    row_weights<QUADS> weights[QUADS];
    ss_tally tallies[QUADS];
#pragma unroll
    for (int r = 0; r < QUADS; r++) {
        weights[r] = weigh<QUADS>(grid, row + r * spacing);
        tallies[r] = {-1, 0, 0, 0};
    }

    unsigned step = 0;
#pragma unroll 1
    for (int tile = 0; tile < TILES; tile++) {
        float2 cells[QUADS][QUADS] = {};
#pragma unroll 1
        for (int k = 0; k < grid->noncoherent; k++, step++) {
            __pipeline_wait_prior(STAGES - 2);
            __syncthreads(); /* this window has arrived, and the last one's place is free */
            load.next(grid, windows[(step + STAGES - 1) % STAGES]);
            add_window<QUADS>(windows[step % STAGES], weights, window_turn, cells);
        }
        tally_tile(work, first_phase + tile * PHASES, cells, tallies);
    }
    __pipeline_wait_prior(0);
#pragma unroll
    for (int r = 0; r < QUADS; r++)
        if (strand < spacing && ss_row_is_wanted(work, row + r * spacing))
            ss_tally_store(work, row + r * spacing, index, tallies[r]);
}

} // namespace

ss_slider ss_tensor_slider(const ss_grid &grid, int series_rows)
{
    static void (*const kernels[])(ss_slide_work) = {nullptr,
                                                     nullptr,
                                                     tensor_slide_kernel<2>,
                                                     tensor_slide_kernel<3>,
                                                     tensor_slide_kernel<4>,
                                                     tensor_slide_kernel<5>};
    const size_t quads = ss_ceil_div(grid.coherent, 4);
    if (quads >= SS_COUNT(kernels) || series_rows <= ss_strand_spacing(&grid))
        return {};
    const int tallies = ss_ceil_div(grid.period, TILES * PHASES);
    const int groups = ss_ceil_div(ss_strands(&grid, series_rows), SS_SLIDE_WARPS);
    return {kernels[quads], true, tallies, tallies * groups};
}
