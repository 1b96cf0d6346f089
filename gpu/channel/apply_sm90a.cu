/* Applies the channel with its filter in Hopper's warpgroup products, which read both factors from
 * shared memory. splitting.cuh describes how they keep their precision.
 *
 * A CUDA block is one warpgroup, and takes a tile of 64 runs of 16 samples, for 4 receive antennas.
 * It works through the filter in stages, each of 4 transmit antennas and up to 48 taps. With x as
 * the input from 48 samples before the tile, and h as the stage's taps, sample p of run m gains
 *
 *     sum over i < 64 of x[16 m + i] h[48 + p - i]
 *
 * One product adds two values of i. Its rows are the runs, and its group q of columns is the
 * receive antennas at p = 15 - q. The weights then depend only on q + i, so all products read them
 * from one table. Lane 4 g + t receives antenna t, in the runs g and g + 8 of its warp. */
#include "gpu/channel/apply.cuh"
#include "gpu/channel/splitting.cuh"
#include "gpu/common/wgmma.cuh"

namespace
{

constexpr int THREADS = SS_WARPGROUP_SIZE, RUN = 16, RUNS = 64, TILE = RUN * RUNS;
constexpr int ANTENNAS = 4, STAGE_TAPS = 48;
constexpr int INPUT_RUNS = RUNS + STAGE_TAPS / RUN; /* This is odd, which avoids bank conflicts. */
constexpr int WEIGHT_BLOCKS = STAGE_TAPS + 2 * RUN - 1;

/* The high or the low parts of a stage's factors. Each uint4 has the 4 transmit antennas. */
struct alignas(128) parts {
    /* The weights, as [q + i][receive antenna][real or imaginary part]. The ends hold zeros. */
    uint4 weights[WEIGHT_BLOCKS][ANTENNAS][2];
    uint4 input[RUN][INPUT_RUNS]; /* x[n] is at [n % RUN][n / RUN]. */
};

struct shared_memory {
    parts high, low;
};

/* Tiles start at multiples of TILE in the realization, so that none crosses the end of a segment.
 * This returns the samples by which the first tile starts before the span. */
__host__ __device__ int lead_of(const ss_channel_span &span)
{
    return static_cast<int>(span.first % TILE);
}

__host__ __device__ int tiles_in_row(const ss_channel_span &span)
{
    return (lead_of(span) + span.count + TILE - 1) / TILE;
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

constexpr int RUN_VECTORS = RUN / SS_CHANNEL_VECTOR_SAMPLES;
constexpr int LOWER_RUN = 8 * RUN; /* The samples from a lane's upper run to its lower one. */

struct stage {
    int first_tx, first_tap;
};

/* Stores the high parts of four values, and their low parts too if they are wanted. */
__device__ void store_parts(const ss_half2_split (&values)[ANTENNAS], bool with_low, uint4 &high,
                            uint4 &low)
{
    high = {values[0].high, values[1].high, values[2].high, values[3].high};
    if (with_low)
        low = {values[0].low, values[1].low, values[2].low, values[3].low};
}

/* The distances from a block of weights to the next, and from a high part to its low part. */
constexpr unsigned BLOCK = sizeof(parts::weights[0]) / ss_wgmma_factor::UNIT,
                   LOW = sizeof(parts) / ss_wgmma_factor::UNIT;

/* Starts the products for two values of i. The arguments are the starts of the high parts. */
template <bool LOW_INPUT, bool LOW_WEIGHTS>
__device__ void start_products(ss_mma_sums (&sums)[RUN], unsigned input, unsigned weights)
{
    const auto start = [&](unsigned left, unsigned right) {
        ss_wgmma_start(sums, {left, INPUT_RUNS, 8}, {right, BLOCK, BLOCK});
    };
    if (LOW_WEIGHTS)
        start(input, weights + LOW);
    start(input, weights);
    if (LOW_INPUT)
        start(input + LOW, weights);
}

/* Adds a stage's products, from the first i that meets a tap, rounded down to AT_ONCE. */
template <bool LOW_INPUT, bool LOW_WEIGHTS>
__device__ void add_products(ss_mma_sums (&sums)[RUN], const parts &high, int taps)
{
    constexpr unsigned AT_ONCE = 4; /* The values of i in one pass of the loop. */
    unsigned i = (STAGE_TAPS + 1 - taps) / AT_ONCE * AT_ONCE;
    const unsigned input = ss_wgmma_factor::start_of(high.input),
                   weights = ss_wgmma_factor::start_of(high.weights);
    /* This settles the sums in their registers. Without it, the compiler makes each product wait
     * for the one before. */
    ss_wgmma_wait<0>(sums);
#pragma unroll 1
    do {
        ss_wgmma_fence();
#pragma unroll
        for (unsigned j = 0; j < AT_ONCE; j += 2)
            start_products<LOW_INPUT, LOW_WEIGHTS>(
                sums, input + i % RUN * INPUT_RUNS + i / RUN + j * INPUT_RUNS,
                weights + i * BLOCK + j * BLOCK);
        ss_wgmma_commit();
        i += AT_ONCE;
    } while (i < STAGE_TAPS + RUN);
    ss_wgmma_wait<0>(sums);
}

/* The tile that a CUDA block is working on, as one of its threads sees it. */
template <bool INTEGER_INPUT> struct tile {
    const ss_channel_keyed_args &args;
    const ss_channel_splitting &splitting;
    shared_memory &shared;
    int realization, first_antenna;
    int at; /* The first sample, counted from the start of the span. */
    ss_mma_sums sums[RUN];

    /* Stores ROUNDS values of x for each thread, from x[n] on. They are zero outside the input. */
    template <int ROUNDS> __device__ void load_input_from(int n, stage of)
    {
        const ss_channel_signal &input = args.input;
        const int first =
            static_cast<int>(args.span.first - input.first) + at - of.first_tap - STAGE_TAPS + n;
        const ss_complex *row =
            ss_channel_signal_row(&input, realization, args.filter.tx, of.first_tx) + first;
        ss_complex x[ROUNDS][ANTENNAS] = {};
#pragma unroll
        for (int tx = 0; tx < ANTENNAS; tx++, row += input.count)
#pragma unroll
            for (int i = 0; i < ROUNDS; i++)
                if (of.first_tx + tx < args.filter.tx && n + i * THREADS < RUN * INPUT_RUNS &&
                    static_cast<unsigned>(first + i * THREADS) < static_cast<unsigned>(input.count))
                    x[i][tx] = ss_gpu_keep_in_registers(row)[i * THREADS];
#pragma unroll
        for (int i = 0; i < ROUNDS; i++) {
            const unsigned place = n % RUN, run = n / RUN + i * THREADS / RUN;
            ss_half2_split values[ANTENNAS];
#pragma unroll
            for (int tx = 0; tx < ANTENNAS; tx++)
                values[tx] =
                    ss_half2_split_of(x[i][tx].re * splitting.scale, x[i][tx].im * splitting.scale);
            if (run < INPUT_RUNS)
                store_parts(values, !INTEGER_INPUT, shared.high.input[place][run],
                            shared.low.input[place][run]);
        }
    }

    /* There are registers for about half of a thread's loads at once. */
    __device__ void load_input(stage of)
    {
        static_assert(9 * THREADS >= RUN * INPUT_RUNS);
        const int thread = static_cast<int>(threadIdx.x % THREADS);
        load_input_from<4>(thread, of);
        load_input_from<5>(thread + 4 * THREADS, of);
    }

    /* Receive antennas beyond the span repeat its last. */
    __device__ void load_weights(stage of, int term)
    {
        const ss_channel_filter &f = args.filter;
        const int rx = threadIdx.x % ANTENNAS;
        const ss_complex *taps =
            ss_channel_taps_at(&f, realization, min(first_antenna + rx, args.span.antennas - 1),
                               args.span.first + at) +
            (term * ss_channel_term_stride(&f) + of.first_tx * f.pitch + of.first_tap);
        constexpr int ROUND_TAPS = THREADS / ANTENNAS,
                      ROUNDS = (STAGE_TAPS + ROUND_TAPS - 1) / ROUND_TAPS;
        const int first = threadIdx.x / ANTENNAS, end = min(STAGE_TAPS, f.length - of.first_tap);
        ss_complex h[ROUNDS][ANTENNAS] = {};
#pragma unroll
        for (int i = 0; i < ROUNDS * ANTENNAS; i++)
            if (const int l = first + i / ANTENNAS * ROUND_TAPS, tx = i % ANTENNAS;
                l < end && of.first_tx + tx < f.tx)
                h[i / ANTENNAS][tx] = taps[tx * f.pitch + l];
#pragma unroll
        for (int i = 0; i < ROUNDS; i++)
            if (const int l = first + i * ROUND_TAPS; l < STAGE_TAPS)
                store_weights(h[i], STAGE_TAPS + RUN - 1 - l, rx, term < splitting.split_terms);
    }

    __device__ void store_weights(const ss_complex (&h)[ANTENNAS], int block, int rx, bool with_low)
    {
#pragma unroll
        for (int part = 0; part < 2; part++) {
            ss_half2_split values[ANTENNAS];
#pragma unroll
            for (int tx = 0; tx < ANTENNAS; tx++)
                values[tx] = ss_channel_weight_of(h[tx], part);
            store_parts(values, with_low, shared.high.weights[block][rx][part],
                        shared.low.weights[block][rx][part]);
        }
    }

    /* Adds one stage of a term. A filter of a single stage keeps its input for all terms. */
    __device__ void add_stage(stage of, int term)
    {
        const ss_channel_filter &f = args.filter;
        const int taps = min(STAGE_TAPS, f.length - of.first_tap);
        __syncthreads();
        load_weights(of, term);
        if (term == f.terms - 1 || f.tx > ANTENNAS || f.length > STAGE_TAPS)
            load_input(of);
        ss_wgmma_publish();
        __syncthreads();
        if (term < splitting.split_terms)
            add_products<!INTEGER_INPUT, true>(sums, shared.high, taps);
        else
            add_products<false, false>(sums, shared.high, taps);
    }

    /* Returns the first sample of the lane's upper run, counted from the start of the span. */
    __device__ int upper_run() const
    {
        return at + RUN * static_cast<int>(threadIdx.x / SS_WARP_SIZE * 16 +
                                           threadIdx.x % SS_WARP_SIZE / 4);
    }

    /* Filters the tile, and combines the terms by Horner's rule. */
    __device__ void filter()
    {
        const ss_channel_filter &f = args.filter;
        for (int term = f.terms - 1;; term--) {
#pragma unroll 1
            for (int tx = 0; tx < f.tx; tx += ANTENNAS)
#pragma unroll 1
                for (int tap = 0; tap < f.length; tap += STAGE_TAPS)
                    add_stage({tx, tap}, term);
            if (term == 0)
                return;
            const float tau = ss_channel_tau(&f, args.span.first +
                                                     ss_gpu_keep_in_registers(upper_run())),
                        step = ss_channel_tau_step(&f);
#pragma unroll
            for (int p = 0; p < RUN; p++) {
                ss_mma_sums &sum = sums[RUN - 1 - p];
                sum = {ss_cscale(sum.upper, tau + step * static_cast<float>(p)),
                       ss_cscale(sum.lower, tau + step * static_cast<float>(p + LOWER_RUN))};
            }
        }
    }

    /* Gives the lane's vector `index`. The first four are in its upper run. Registers
     * cannot be indexed, so this tries each INDEX. */
    template <int INDEX = 0> __device__ void get_vector(int index, ss_channel_vector &y) const
    {
        if (index == INDEX || INDEX == 2 * RUN_VECTORS - 1) {
#pragma unroll
            for (int i = 0; i < SS_CHANNEL_VECTOR_SAMPLES; i++) {
                const ss_mma_sums &sum =
                    sums[RUN - 1 - INDEX % RUN_VECTORS * SS_CHANNEL_VECTOR_SAMPLES - i];
                y[i] = INDEX < RUN_VECTORS ? sum.upper : sum.lower;
            }
        } else if constexpr (INDEX < 2 * RUN_VECTORS - 1) {
            get_vector<INDEX + 1>(index, y);
        }
    }

    /* Finishes the lane's samples that lie in the span. */
    __device__ void finish(ss_channel_thread_sums &totals) const
    {
        const int antenna = first_antenna + static_cast<int>(threadIdx.x % ANTENNAS);
        if (antenna >= args.span.antennas)
            return;
#pragma unroll 1
        for (int i = 0; i < 2 * RUN_VECTORS; i++) {
            const int own = upper_run() + i / RUN_VECTORS * LOWER_RUN +
                            i % RUN_VECTORS * SS_CHANNEL_VECTOR_SAMPLES;
            ss_channel_vector y;
            get_vector(i, y);
#pragma unroll
            for (ss_complex &sample : y)
                sample = ss_cscale(sample, splitting.unscale);
            if (static_cast<unsigned>(own) < static_cast<unsigned>(args.span.count))
                ss_channel_finish_vector(args, {realization, antenna, own}, y, totals);
        }
    }
};

/* Clears both ends of the table. */
__device__ void clear_weights(parts &of)
{
    auto *words = &of.weights[0][0][0];
    static_assert(RUN * BLOCK == THREADS);
    words[threadIdx.x] = words[WEIGHT_BLOCKS * BLOCK - 1 - threadIdx.x] = {};
}

#endif

template <bool INTEGER_INPUT>
__global__ void __launch_bounds__(THREADS, 4)
    warpgroup_kernel(const __grid_constant__ ss_channel_keyed_args args,
                     const __grid_constant__ ss_channel_splitting splitting)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    extern __shared__ shared_memory shared[];
    clear_weights(shared->high);
    clear_weights(shared->low);
    uint32_t item = blockIdx.x;
    const int group = ss_take_index(&item, (args.span.antennas + ANTENNAS - 1) / ANTENNAS);
    const int at = TILE * ss_take_index(&item, tiles_in_row(args.span)) - lead_of(args.span);
    tile<INTEGER_INPUT> t = {args, splitting, *shared, static_cast<int>(item), group * ANTENNAS,
                             at,   {}};
    t.filter();
    ss_channel_thread_sums totals = {};
    t.finish(totals);
    ss_channel_add_to_output_sums<THREADS>(args, totals);
#else
    (void)args;
    (void)splitting;
    __trap();
#endif
}

} // namespace

/* With fewer antennas or samples, too much of a stage would be empty. */
bool ss_channel_suits_warpgroups(const ss_device *device, const ss_channel_apply_args &args)
{
    return ss_gpu_runs_sm90a(ss_gpu_of(device), sizeof(shared_memory)) && args.filter.tx > 2 &&
           args.realization_samples >= 2 * TILE && ss_channel_segment_samples(&args.filter) >= TILE;
}

ss_status ss_channel_apply_in_warpgroups(ss_device *device, const ss_channel_apply_args *args,
                                         ss_error *err)
{
    const ss_channel_span &span = args->span;
    const ss_channel_splitting splitting(*args);
    const auto kernel = splitting.integer_input ? warpgroup_kernel<true> : warpgroup_kernel<false>;
    if (ss_gpu_allow_shared(kernel, sizeof(shared_memory), err))
        return err->status;
    const unsigned tiles =
        ss_ceil_div(span.antennas, ANTENNAS) * span.realizations * tiles_in_row(span);
    kernel<<<tiles, THREADS, sizeof(shared_memory), ss_gpu_stream(device)>>>(
        ss_channel_keyed_args(*args), splitting);
    return ss_gpu_check_launch("apply the channel", err);
}
