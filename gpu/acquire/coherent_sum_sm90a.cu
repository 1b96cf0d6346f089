/* The sliding coherent sum of coherent_sum_tensor.cuh for T = 20, with Hopper's warpgroup products
 * (the wgmma instruction). They take the weights from shared memory, which leaves registers for
 * twice as many warps, and they overlap with the other warps' powers.
 *
 * A warpgroup is four warps. It takes a strip of four tiles of one comb, and one product serves all
 * five Doppler bins of the comb. A CUDA block takes four combs, which share their inputs. */
#include "gpu/acquire/coherent_sum_tensor.cuh"

#include <cuda_pipeline.h>

namespace
{

using namespace ss_acquire_tensor;

constexpr int QUADS = 5, PERIODS = 4 * QUADS, COMBS = 4, GROUP_WARPS = 4;
constexpr int WARPS = COMBS * GROUP_WARPS, THREADS = WARPS * SS_WARP_SIZE;
constexpr int STRIP = GROUP_WARPS * CODE_PHASES; /* The code phases in a strip. */
constexpr int PITCH = STRIP + 8; /* The stride between code periods. It avoids bank conflicts. */
constexpr int STAGES = 4;        /* The coherent intervals that shared memory holds at once. */

/* Each product takes two quads of periods, in this order:
 *
 *     (y0, y1), (y2, y3), (y4, d0), (d1, d0), (d1, d2), (d3, d2), (d3, d4)
 *
 * So each d keeps its registers for both of its products. From the third on, each product completes
 * a quad of bit edges. */
constexpr int PRODUCTS = QUADS + 2;

/* The right factor of a product. This is wgmma's layout without swizzling. */
using weight_matrix = __half2[QUADS][2][SS_WARP_SIZE]; /* [Doppler bin][quad of the two][lane] */

/* One coherent interval of a strip: the periods that leave the sum, and then those that enter. */
using interval = __half2[2 * PERIODS][PITCH];

struct alignas(128) shared_memory {
    weight_matrix weights[COMBS][PRODUCTS];
    interval intervals[STAGES];
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/* Fills a comb's weights. The warps of its warpgroup share the Doppler bins. */
__device__ void make_weights(const ss_acquire_grid *grid, int first_bin,
                             weight_matrix (&to)[PRODUCTS])
{
    for (int b = threadIdx.y % GROUP_WARPS; b < QUADS; b += GROUP_WARPS) {
        const bin_weights<QUADS> w = weights_of<QUADS>(
            grid, (first_bin + b * ss_acquire_comb_spacing(grid)) * bin_cycles(grid));
#pragma unroll
        for (int i = 0; i < QUADS; i++) {
            to[i / 2][b][i % 2][threadIdx.x] = w.all[i];
            to[2 + i][b][1 - i % 2][threadIdx.x] = w.before[i];
            if (i + 1 < QUADS)
                to[3 + i][b][1 - i % 2][threadIdx.x] = w.after[i];
        }
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/* Returns the low word of wgmma's descriptor of a matrix. It has the matrix's address, and the
 * distance between its two quads, in units of 16 bytes. */
__device__ unsigned descriptor_of(const weight_matrix &matrix)
{
    return static_cast<unsigned>(__cvta_generic_to_shared(matrix)) / 16 | sizeof matrix[0][0] / 16
                                                                              << 16;
}

/* Starts product number PRODUCT of a comb, which adds to the sums unless it is the first. */
template <int PRODUCT>
__device__ void start_product(output (&sums)[QUADS], input a, input b, unsigned descriptor)
{
    constexpr uint64_t BIN_DISTANCE = uint64_t{sizeof(weight_matrix) / QUADS / 16} << 32;
#define BIN(b)                                                                                     \
    "+f"(sums[b].even.re), "+f"(sums[b].even.im), "+f"(sums[b].odd.re), "+f"(sums[b].odd.im)
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n40k16.f32.f16.f16 "
        "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
        "%19}, "
        "{%20, %21, %22, %23}, %24, %25, 1, 1, 0;"
        : BIN(0), BIN(1), BIN(2), BIN(3), BIN(4)
        : "r"(ss_half2_bits_of(a.even)), "r"(ss_half2_bits_of(a.odd)),
          "r"(ss_half2_bits_of(b.even)), "r"(ss_half2_bits_of(b.odd)),
          "l"(BIN_DISTANCE | (descriptor + PRODUCT * unsigned{sizeof(weight_matrix) / 16})),
          "n"(PRODUCT > 0 ? 1 : 0));
}

/* This must come between a thread's own use of registers and a product that takes them. */
__device__ void fence_registers()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

/* Waits for the products, and adds the power of the quad of bit edges that they have completed. */
__device__ void finish_quad(output (&sums)[QUADS], int quad, float2 (&cells)[QUADS][QUADS])
{
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : BIN(0), BIN(1), BIN(2), BIN(3), BIN(4)::"memory");
#undef BIN
#pragma unroll
    for (int b = 0; b < QUADS; b++)
        add_power(cells[b][quad], sums[b]);
}

/* Adds the power of one coherent interval to cells[Doppler bin][quad of bit edges]. `from` is the
 * lane's place in the interval's first quad. */
__device__ void add_interval(const __half2 *from, unsigned descriptor, factor interval_phasor,
                             output (&sums)[QUADS], float2 (&cells)[QUADS][QUADS])
{
    const auto quad = [=](int i) { return *reinterpret_cast<const input *>(from + 4 * i * PITCH); };
    const input y[QUADS] = {quad(0), quad(1), quad(2), quad(3), quad(4)};
    const auto difference = [&](int i) {
        const input entering = quad(QUADS + i);
        return input{interval_phasor.times_minus(entering.even, y[i].even),
                     interval_phasor.times_minus(entering.odd, y[i].odd)};
    };
    input even = difference(0), odd = difference(1);
    fence_registers();
    start_product<0>(sums, y[0], y[1], descriptor);
    start_product<1>(sums, y[2], y[3], descriptor);
    start_product<2>(sums, y[4], even, descriptor);
    finish_quad(sums, 0, cells);
    fence_registers();
    start_product<3>(sums, odd, even, descriptor);
    finish_quad(sums, 1, cells);
    even = difference(2);
    fence_registers();
    start_product<4>(sums, odd, even, descriptor);
    finish_quad(sums, 2, cells);
    odd = difference(3);
    fence_registers();
    start_product<5>(sums, odd, even, descriptor);
    finish_quad(sums, 3, cells);
    even = difference(4);
    fence_registers();
    start_product<6>(sums, odd, even, descriptor);
    finish_quad(sums, 4, cells);
}

/* The loader copies the CUDA block's coherent intervals into shared memory, strip by strip. Each
 * thread copies one period in ROWS, at one code phase. */
struct loader {
    static constexpr int ROWS = THREADS / STRIP;
    const __half2 *first_period;
    double drift;
    int code_phase, k; /* The code phase and the coherent interval that are copied next. */

    __device__ loader(const ss_acquire_sum_args &args, int block_begin)
        : first_period(ss_acquire_block_interp<__half2>(args) +
                       thread() / STRIP * args.grid.period),
          drift(ss_acquire_interp_drift(&args.grid, ss_acquire_block_first_bin(args),
                                        args.bins_per_interp)),
          code_phase(block_begin + thread() % STRIP), k(0)
    {
    }

    static __device__ int thread()
    {
        return threadIdx.y * SS_WARP_SIZE + threadIdx.x;
    }

    /* Starts the copy of the next coherent interval. */
    __device__ void next(const ss_acquire_grid *grid, interval &to)
    {
        const __half2 *from =
            first_period + (k * PERIODS * grid->period + ss_acquire_code_shift(drift, k) +
                            min(code_phase, grid->period - 1));
#pragma unroll
        for (int row = 0; row < 2 * PERIODS; row += ROWS)
            __pipeline_memcpy_async(&to[row + thread() / STRIP][thread() % STRIP],
                                    from + row * grid->period, sizeof(__half2));
        __pipeline_commit();
        if (++k == grid->noncoherent) {
            k = 0;
            code_phase += STRIP;
        }
    }
};

/* Each tile has its own partial statistics, so no result depends on how the blocks share the
 * strips. */
__device__ void store_tile(const ss_acquire_sum_args &args, int bin, int tile_begin,
                           const float2 (&cells)[QUADS][QUADS])
{
    lane_stats partials[QUADS] = {};
    if (is_unmasked(args, tile_begin))
        add_tile_stats<true>(args, tile_begin, cells, partials);
    else
        add_tile_stats<false>(args, tile_begin, cells, partials);
#pragma unroll
    for (int b = 0; b < QUADS; b++, bin += ss_acquire_comb_spacing(&args.grid))
        if (ss_acquire_bin_is_wanted(args, bin))
            ss_acquire_partial_store(args, bin, tile_begin / CODE_PHASES,
                                     partials[b].unpack(args.grid));
}

/* The blocks of the grid's first axis are the groups of combs, by their shares of the strips. */
__device__ void sum_strips(const ss_acquire_sum_args &args, shared_memory &shared)
{
    const ss_acquire_grid *grid = &args.grid;
    const int combs = ss_acquire_comb_count(grid, args.bins_per_interp),
              groups = (combs + COMBS - 1) / COMBS;
    const int strips = (grid->period + STRIP - 1) / STRIP, shares = gridDim.x / groups,
              share = blockIdx.x / groups;
    const int begin = share * strips / shares * STRIP, end = (share + 1) * strips / shares * STRIP;
    /* The shuffle shows the compiler that a warp's lanes agree on this. */
    const int warpgroup = __shfl_sync(SS_WARP_ALL_LANES, threadIdx.y / GROUP_WARPS, 0);
    const int comb = blockIdx.x % groups * COMBS + warpgroup,
              bin = ss_acquire_block_first_bin(args) + comb;
    const int in_strip = threadIdx.y % GROUP_WARPS * CODE_PHASES;

    loader load(args, begin);
    for (int stage = 0; stage < STAGES - 1; stage++)
        load.next(grid, shared.intervals[stage]);
    make_weights(grid, bin, shared.weights[warpgroup]);
    const unsigned descriptor = descriptor_of(shared.weights[warpgroup][0]);
    const factor interval_phasor = interval_phasor_of(grid, bin);
    output sums[QUADS] = {};
    unsigned staged = 0;
#pragma unroll 1
    for (int tile_begin = begin + in_strip, strip = begin; strip < end;
         strip += STRIP, tile_begin += STRIP) {
        float2 cells[QUADS][QUADS] = {};
#pragma unroll 1
        for (int k = 0; k < grid->noncoherent; k++, staged++) {
            __pipeline_wait_prior(STAGES - 2);
            /* After this barrier the interval has arrived, and the place of the one before is free.
             */
            __syncthreads();
            add_interval(
                &shared.intervals[staged % STAGES][threadIdx.x % 4][in_strip + threadIdx.x / 4 * 2],
                descriptor, interval_phasor, sums, cells);
            load.next(grid, shared.intervals[(staged + STAGES - 1) % STAGES]);
        }
        if (comb < combs && tile_begin < grid->period)
            store_tile(args, bin, tile_begin, cells);
    }
    __pipeline_wait_prior(0);
}

#endif

__global__ void __launch_bounds__(THREADS, 1)
    warpgroup_sum_kernel(const __grid_constant__ ss_acquire_sum_args args)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    extern __shared__ shared_memory shared[];
    sum_strips(args, *shared);
#else
    (void)args;
    __trap();
#endif
}

/* Returns the number of blocks that should share the strips of each of `series` series. A
 * multiprocessor runs one block at a time, and a block's start costs a third of a strip. */
int choose_shares(int strips, int series, int multiprocessors)
{
    const auto cost = [=](int shares) {
        return ss_ceil_div(int64_t{shares} * series, multiprocessors) *
               (3 * ss_ceil_div(strips, shares) + 1);
    };
    int best = 1;
    for (int shares = 2; shares <= ss_min(strips, multiprocessors); shares++)
        best = cost(shares) < cost(best) ? shares : best;
    return best;
}

} // namespace

ss_acquire_sum_kernel ss_acquire_warpgroup_sum_kernel(const ss_device *device,
                                                      const ss_acquire_grid &grid,
                                                      int bins_per_interp, int series)
{
    const ss_gpu *gpu = ss_gpu_of(device);
    if (CUDART_VERSION < 12000 || gpu->capability != 90 ||
        gpu->shared_bytes < sizeof(shared_memory) || grid.coherent != PERIODS ||
        bins_per_interp <= ss_acquire_comb_spacing(&grid))
        return {};
    const int groups = ss_ceil_div(ss_acquire_comb_count(&grid, bins_per_interp), COMBS);
    const int shares =
        choose_shares(ss_ceil_div(grid.period, STRIP), series * groups, gpu->multiprocessors);
    return {warpgroup_sum_kernel, true,  static_cast<int>(ss_ceil_div(grid.period, CODE_PHASES)),
            shares * groups,      WARPS, sizeof(shared_memory)};
}
