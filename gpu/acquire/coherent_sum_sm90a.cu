/* The sliding coherent sum of coherent_sum_tensor.cuh for T = 20, with Hopper's warpgroup products.
 *
 * The bit edges form four runs of five. Lane 4 g + t holds run t, which starts at bit edge 5 t, at
 * the code phases g and g + 8. For i < 5, its left factor number i has the periods 5 t + i and
 * 20 + 5 t + i. Five products, one with each left factor, give the initial sum of every run. One
 * more product with factor i then slides all runs on by a bit edge:
 *
 *     S_(q+1) = S_q - y_q w^q + y_(q+20) w^(q+20),    with q = 5 t + i
 *
 * A warpgroup takes a strip of four tiles, and each of its products serves ten Doppler bins. While
 * it slides through the runs of one coherent interval, it computes the initial sums of the next. */
#include "gpu/acquire/coherent_sum_tensor.cuh"
#include "gpu/acquire/strip_queue.cuh"
#include "gpu/common/wgmma.cuh"

#include <cuda_pipeline.h>

namespace
{

using namespace ss_acquire_tensor;
using namespace ss_acquire_strips;

constexpr int RUN = 5;   /* The bit edges in a run. */
constexpr int BINS = 10; /* The Doppler bins of a warpgroup. */
/* A CUDA block has this many warpgroups that sum, and one that loads. */
constexpr int SUMMERS = 2, WARPS = (SUMMERS + 1) * SS_WARPGROUP_WARPS;
static_assert(4 * RUN == PERIODS && SS_WARPGROUP_WARPS * CODE_PHASES == STRIP);

/* The right factor of a product, as [Doppler bin][period that leaves or enters][lane]. */
struct alignas(128) right_factor {
    __half2 words[BINS][2][SS_WARP_SIZE];
};

/* The right factors of the RUN products that give the initial sums, and then of those that slide
 * them. */
struct weights {
    right_factor factors[2 * RUN - 1];
};

struct shared_memory {
    weights of_summer[SUMMERS];
    queue inputs;
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/* ---- The work of a CUDA block ---- */

/* Some consecutive strips of a series, for as many Doppler bins as a CUDA block sums at once. */
struct task {
    ss_acquire_series series;
    int bin;        /* The first Doppler bin. */
    int begin, end; /* The code phases. */
    double drift;
};

/* Calls `visit` with each of this CUDA block's tasks. The blocks share the strips equally. */
template <typename Visit>
__device__ void for_each_task(const ss_acquire_sum_args &args, Visit visit)
{
    const int strips = (args.grid.period + STRIP - 1) / STRIP,
              groups = (args.bins_per_interp + SUMMERS * BINS - 1) / (SUMMERS * BINS);
    const ss_gpu_share own =
        ss_gpu_block_share(int64_t{args.subband.interp_end - args.subband.interp_begin} *
                           args.snapshots * groups * strips);
#pragma unroll 1
    for (int at = own.begin; at < own.end;) {
        const int strip = at % strips, count = min(strips - strip, own.end - at);
        const int group = at / strips % groups, index = at / strips / groups;
        const ss_acquire_series series = {index / args.snapshots, index % args.snapshots};
        const int first_bin = series.first_bin(args);
        visit(task{series, first_bin + group * SUMMERS * BINS, strip * STRIP,
                   (strip + count) * STRIP,
                   ss_acquire_interp_drift(&args.grid, first_bin, args.bins_per_interp)});
        at += count;
    }
}

/* ---- The warpgroup that loads ---- */

template <int VALUES> __device__ void load_slices(const ss_acquire_sum_args &args, queue &inputs)
{
    writer<VALUES> to = {inputs};
    for_each_task(args, [&](const task &work) {
#pragma unroll 1
        for (int strip_begin = work.begin; strip_begin < work.end; strip_begin += STRIP)
            to.put_strip(args, work.series.values<__half2>(args), strip_begin, work.drift);
    });
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

/* ---- The warpgroups that sum ---- */

/* Fills the weights of BINS Doppler bins. Lane 4 g + t weighs the periods of run t, in the sum of
 * run g / 2. */
__device__ void make_weights(const ss_acquire_grid *grid, int first_bin, weights &to)
{
    const int t = threadIdx.x % 4, run = threadIdx.x / 8;
    const __half2 zero = __floats2half2_rn(0, 0);
    for (int item = threadIdx.y % SS_WARPGROUP_WARPS; item < BINS * RUN;
         item += SS_WARPGROUP_WARPS) {
        const int b = item / RUN, i = item % RUN, period = RUN * t + i;
        const double cycles = (first_bin + b) * bin_cycles(grid);
        const __half2 leaving = weight_word(conjugate_phasor(cycles * period)),
                      entering = weight_word(conjugate_phasor(cycles * (period + PERIODS)));
        to.factors[i].words[b][0][threadIdx.x] = t >= run ? leaving : zero;
        to.factors[i].words[b][1][threadIdx.x] = t < run ? entering : zero;
        if (i < RUN - 1) {
            to.factors[RUN + i].words[b][0][threadIdx.x] = t == run ? __hneg2(leaving) : zero;
            to.factors[RUN + i].words[b][1][threadIdx.x] = t == run ? entering : zero;
        }
    }
    ss_wgmma_publish();
}

/* The places of a lane's cells in a tile. */
struct layout {
    static __device__ int bit_edge_at(int position)
    {
        return threadIdx.x % 4 * RUN + position / 2;
    }

    static __device__ int code_phase_at(int position)
    {
        return threadIdx.x / 4 + position % 2 * (CODE_PHASES / 2);
    }

    /* The ranks order all cells of the tile, so one maximum over the warp finds its peak. They cost
     * a peak 6e-5 at most, which is less than half precision does. */
    static constexpr int RANKS = 512;

    static __device__ int rank_at(int position)
    {
        return RANKS - 1 - (bit_edge_at(position) * CODE_PHASES + code_phase_at(position));
    }

    static __device__ int delay_of_rank(int rank, int period)
    {
        const unsigned cell = RANKS - 1 - rank;
        return static_cast<int>(cell / CODE_PHASES * period + cell % CODE_PHASES);
    }

    static __device__ bool always_exists(int)
    {
        return true;
    }
};

/* A coherent interval in a lane's registers. */
struct interval {
    ss_mma_sums sums[BINS];
    uint4 left[RUN];
};

/* A lane's state while it sums one strip. */
struct strip_sum {
    reader &from;
    unsigned right; /* The start of the first right factor. */
    /* The coherent intervals after the open one. This is -1 once the last has been read. */
    int unopened;
    float2 cells[BINS][RUN] = {};

    __device__ void read(interval &into, int i) const
    {
        into.left[i] = from.values(i, CODE_PHASES / 2);
    }

    __device__ ss_wgmma_factor weights_at(int i) const
    {
        constexpr unsigned BLOCK = sizeof(__half2) * SS_WARP_SIZE / ss_wgmma_factor::UNIT;
        return {right + i * BINS * 2 * BLOCK, BLOCK, 2 * BLOCK};
    }

    /* Starts product i of those that give the initial sums. */
    __device__ void start_initial(interval &of, int i) const
    {
        ss_wgmma_start(of.sums, of.left[i], weights_at(i), i > 0);
    }

    /* Starts the product that slides the runs on from place i. */
    __device__ void start_slide(interval &of, int i) const
    {
        ss_wgmma_start(of.sums, of.left[i], weights_at(RUN + i), true);
    }

    /* Goes from the open interval to the next. This is called while products run, which hides the
     * time that it takes. */
    __device__ void advance()
    {
        from.release();
        if (unopened-- > 0)
            from.open();
    }

    __device__ void add_powers(const interval &of, int i)
    {
#pragma unroll
        for (int b = 0; b < BINS; b++)
            add_power(cells[b][i], of.sums[b]);
    }

    /* Computes the initial sums of the open interval. */
    __device__ void begin(interval &now)
    {
#pragma unroll
        for (int i = 0; i < RUN; i++)
            read(now, i);
        ss_wgmma_fence();
#pragma unroll
        for (int i = 0; i < RUN; i++)
            start_initial(now, i);
        ss_wgmma_commit();
        advance();
        ss_wgmma_wait<0>(now.sums);
    }

    /* Starts the open interval's products that go with place i of the interval before it. */
    __device__ void prepare(interval &next, int i)
    {
        if (i == 1)
            start_initial(next, 0);
        start_initial(next, i);
        ss_wgmma_commit();
        if (i + 1 < RUN)
            read(next, i + 1);
        else
            advance();
    }

    /* Adds the powers of an interval that has its initial sums. If HAS_NEXT, it also computes those
     * of the open interval, which keeps the tensor cores busy during the powers. */
    template <bool HAS_NEXT> __device__ void add(interval &now, interval &next)
    {
        if (HAS_NEXT) {
            read(next, 0);
            read(next, 1);
        }
        add_powers(now, 0);
#pragma unroll
        for (int i = 1; i < RUN; i++) {
            ss_wgmma_fence();
            start_slide(now, i - 1);
            ss_wgmma_commit();
            if (HAS_NEXT)
                prepare(next, i);
            ss_wgmma_wait<HAS_NEXT ? 1 : 0>(now.sums);
            add_powers(now, i);
        }
        if (HAS_NEXT)
            ss_wgmma_wait<0>(next.sums);
    }

    /* Fills cells[Doppler bin][place in the run]. The two intervals alternate, because a product's
     * registers cannot be renamed. */
    __device__ void add_all()
    {
        interval even, odd;
        from.start_strip();
        begin(even);
#pragma unroll 1
        while (unopened > 0) {
            add<true>(even, odd);
            add<true>(odd, even);
        }
        if (unopened == 0) { /* Two intervals remain, and otherwise one. */
            add<true>(even, odd);
            add<false>(odd, even);
        } else {
            add<false>(even, odd);
        }
        from.release();
    }
};

/* Each tile has its own partial statistics, so no result depends on how the CUDA blocks share the
 * strips. Lane 2 b stores those of Doppler bin b. */
__device__ void store_tile(const ss_acquire_sum_args &args, ss_acquire_series series, int first_bin,
                           int tile_begin, const float2 (&cells)[BINS][RUN])
{
    lane_stats<layout> lanes[BINS] = {};
    add_tile_stats(args, tile_begin, cells, lanes);
    lane_stats<layout> own = {0, tile_begin, 0, 0};
    float moments[2 * BINS];
#pragma unroll
    for (int b = 0; b < BINS; b++) {
        const int peak = ss_warp_max(lanes[b].peak);
        own.peak = threadIdx.x == 2 * b ? peak : own.peak;
        moments[2 * b] = lanes[b].sum;
        moments[2 * b + 1] = lanes[b].squares;
    }
    own.sum = ss_warp_sum_each(moments);
    own.squares = __shfl_down_sync(SS_WARP_ALL_LANES, own.sum, 1);
    const int bin = first_bin + static_cast<int>(threadIdx.x / 2);
    if (threadIdx.x % 2 == 0 && threadIdx.x < 2 * BINS && series.is_wanted_for(args, bin))
        ss_acquire_partials_of(args, bin, series.snapshot)[tile_begin / CODE_PHASES] =
            own.unpack(args.grid);
}

__device__ void sum_slices(const ss_acquire_sum_args &args, int summer, shared_memory &shared)
{
    const unsigned right = ss_wgmma_factor::start_of(shared.of_summer[summer].factors);
    const int in_strip = threadIdx.y % SS_WARPGROUP_WARPS * CODE_PHASES;
    reader from(shared.inputs, layout::bit_edge_at(0), in_strip + layout::code_phase_at(0));
    for_each_task(args, [&](const task &work) {
        const int bin = work.bin + summer * BINS;
        ss_warpgroup_sync(summer);
        make_weights(&args.grid, bin, shared.of_summer[summer]);
        ss_warpgroup_sync(summer);
#pragma unroll 1
        for (int strip_begin = work.begin; strip_begin < work.end; strip_begin += STRIP) {
            const int tile_begin = strip_begin + in_strip;
            strip_sum sum = {from, right, args.grid.noncoherent - 1};
            sum.add_all();
            if (tile_begin < args.grid.period)
                store_tile(args, work.series, bin, tile_begin, sum.cells);
        }
    });
}

#endif

__global__ void __launch_bounds__(WARPS *SS_WARP_SIZE, 1)
    warpgroup_sum_kernel(const __grid_constant__ ss_acquire_sum_args args)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    extern __shared__ shared_memory shared[];
    /* The shuffle shows the compiler that a warp's lanes agree on this. */
    const int warpgroup = __shfl_sync(SS_WARP_ALL_LANES, threadIdx.y / SS_WARPGROUP_WARPS, 0);
    if (threadIdx.x == 0 && threadIdx.y == 0)
        shared->inputs.init(SUMMERS * SS_WARPGROUP_SIZE);
    __syncthreads();
    /* The CUDA block starts with 168 registers for each thread. */
    if (warpgroup < SUMMERS) {
        ss_warpgroup_take_registers<240>();
        sum_slices(args, warpgroup, *shared);
    } else {
        ss_warpgroup_give_registers<24>();
        /* Every code period must start at a multiple of a copy's size. */
        if (args.grid.period % 4 == 0)
            load_slices<4>(args, shared->inputs);
        else if (args.grid.period % 2 == 0)
            load_slices<2>(args, shared->inputs);
        else
            load_slices<1>(args, shared->inputs);
    }
#else
    (void)args;
    __trap();
#endif
}

/* Says whether a slice has room for the code drift of every interpolated bin of the grid. */
bool drift_fits(const ss_acquire_grid &grid, int bins_per_interp)
{
    return slice_width(ss_acquire_code_drift(&grid, ss_acquire_farthest_bin(&grid) +
                                                        bins_per_interp)) <= PITCH;
}

} // namespace

ss_acquire_sum_kernel ss_acquire_warpgroup_sum_kernel(const ss_device *device,
                                                      const ss_acquire_grid &grid,
                                                      int bins_per_interp)
{
    const ss_gpu *gpu = ss_gpu_of(device);
    if (!ss_gpu_runs_sm90a(gpu, sizeof(shared_memory)) || grid.coherent != PERIODS ||
        bins_per_interp <= ss_acquire_comb_spacing(&grid) || !drift_fits(grid, bins_per_interp))
        return {};
    return {warpgroup_sum_kernel,
            true,
            static_cast<int>(ss_ceil_div(grid.period, CODE_PHASES)),
            gpu->multiprocessors,
            WARPS,
            sizeof(shared_memory),
            true};
}
