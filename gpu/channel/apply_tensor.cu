/* Applies the channel with its filter on the tensor cores. One matrix product (mma) convolves 8
 * taps with the input of one transmit antenna, and adds the result to 16 output samples of each of
 * 4 receive antennas. gpu/common/tensor.cuh describes how the lanes of a warp hold the matrices,
 * and splitting.cuh how the factors keep their precision.
 *
 * A warp takes a tile of 128 samples. Lane 4 g + t, with g from 0 to 7 and t from 0 to 3, sums
 * samples 16 g to 16 g + 15 of receive antenna t. It supplies the input that those samples need for
 * the t-th quarter of the taps, so that a few registers serve all products. It also supplies that
 * quarter's weights, which are the factors that take the input's two parts to the real (even g) or
 * the imaginary (odd g) part of the output of antenna g / 2. */
#include "gpu/channel/apply.cuh"
#include "gpu/channel/splitting.cuh"

namespace
{

constexpr int WARPS = 4, THREADS = WARPS * SS_WARP_SIZE;
constexpr int TILES = 4;         /* The tiles that a warp takes, one after another. */
constexpr int ANTENNAS = 4;      /* The receive antennas in a tile. */
constexpr int LANE_SAMPLES = 16; /* The samples that a lane sums. */
/* The taps are taken LONG_TAPS at a time, and those left over SHORT_TAPS at a time. */
constexpr int LONG_TAPS = 48, SHORT_TAPS = SS_CHANNEL_TAP_ALIGN;

/* A warp's shared memory, which holds the staged input and later the output. The output's rows are
 * padded to keep lanes on different banks. */
union alignas(16) tile_memory {
    struct {
        ss_half2_bits high[SS_CHANNEL_TENSOR_TILE + 2 * SS_WARP_SIZE],
            low[SS_CHANNEL_TENSOR_TILE + 2 * SS_WARP_SIZE];
    } input;
    float4 output[ANTENNAS][SS_CHANNEL_TENSOR_TILE / LANE_SAMPLES * (LANE_SAMPLES / 2 + 1) + 2];
};

/* The input that two consecutive output samples need for two consecutive taps. `first` and `second`
 * are for the first tap, and the samples before them are for the second. */
struct input_fragment {
    ss_half2_bits first, second, before_first, before_second;

    /* A product needs these in four neighbouring registers. Fragments overlap, so ptxas would copy
     * them there for every product. Combining them with a zero that it cannot see at compile time
     * makes them values of their own. */
    __device__ input_fragment(const ss_half2_bits *x, unsigned zero)
        : first(x[0] ^ zero), second(x[1] ^ zero), before_first(x[-1] + zero),
          before_second(x[0] + zero)
    {
    }
};

__device__ void multiply(ss_complex &first, ss_complex &second, const input_fragment &x,
                         ss_half2_bits weight, ss_half2_bits next_weight)
{
    ss_mma(first, second, {x.first, x.second, x.before_first, x.before_second}, weight,
           next_weight);
}

/* The tile that a warp is working on, as one of its lanes sees it. */
template <bool INTEGER_INPUT> struct tile {
    const ss_channel_keyed_args &args;
    tile_memory &memory;
    /* This factor turns the input into integers, or brings it into the range of half precision. */
    float scale;
    unsigned zero; /* This is always 0. input_fragment explains why it is a variable. */
    int lane, realization, first_antenna, at;
    ss_complex sums[LANE_SAMPLES];

    /* Stages the input in shared memory, as high parts and, with LOW, as low parts too. It starts
     * TAPS samples before the one that tap l multiplies for the tile's first output. */
    template <int TAPS, bool LOW> __device__ void stage(const ss_complex *row, int l)
    {
        constexpr int ROUNDS = (SS_CHANNEL_TENSOR_TILE + TAPS + SS_WARP_SIZE - 1) / SS_WARP_SIZE;
        const ss_channel_signal &input = args.input;
        const int first = static_cast<int>(args.span.first - input.first) + at - l - TAPS;
        ss_complex x[ROUNDS];
        if (first >= 0 && first + ROUNDS * SS_WARP_SIZE <= input.count) {
#pragma unroll
            for (int i = 0; i < ROUNDS; i++)
                x[i] = (row + first + lane)[i * SS_WARP_SIZE];
        } else {
#pragma unroll
            for (int i = 0; i < ROUNDS; i++) {
                const unsigned from = first + lane + i * SS_WARP_SIZE;
                x[i] = from < static_cast<unsigned>(input.count) ? row[from] : ss_complex{};
            }
        }
        __syncwarp();
#pragma unroll
        for (int i = 0; i < ROUNDS; i++) {
            const ss_half2_split halves = ss_half2_split_of(x[i].re * scale, x[i].im * scale);
            memory.input.high[lane + i * SS_WARP_SIZE] = halves.high;
            if (LOW)
                memory.input.low[lane + i * SS_WARP_SIZE] = halves.low;
        }
        __syncwarp();
    }

    /* Loads the lane's quarter of the taps, as weights of the input's real and imaginary parts. */
    template <int LANE_TAPS>
    __device__ void load_weights(const ss_complex *taps, ss_half2_split (&weights)[LANE_TAPS]) const
    {
        const auto *pairs = reinterpret_cast<const float4 *>(taps + lane % 4 * LANE_TAPS);
        const bool imaginary = lane / 4 % 2;
#pragma unroll
        for (int i = 0; i < LANE_TAPS / 2; i++) {
            const float4 h = pairs[i];
            weights[2 * i] = ss_channel_weight_of({h.x, h.y}, imaginary);
            weights[2 * i + 1] = ss_channel_weight_of({h.z, h.w}, imaginary);
        }
    }

    /* Adds the products of one part of the input with the high weights, and, if WITH_LOW is set,
     * with the low weights too. */
    template <bool WITH_LOW, int LANE_TAPS>
    __device__ void add_products(const ss_half2_bits *staged,
                                 const ss_half2_split (&weights)[LANE_TAPS])
    {
        uint4 vectors[(LANE_SAMPLES + LANE_TAPS) / 4];
#pragma unroll
        for (int i = 0; i < (LANE_SAMPLES + LANE_TAPS) / 4; i++)
            vectors[i] = reinterpret_cast<const uint4 *>(staged + lane / 4 * LANE_SAMPLES +
                                                         (3 - lane % 4) * LANE_TAPS)[i];
        const ss_half2_bits *x = reinterpret_cast<const ss_half2_bits *>(vectors) + LANE_TAPS;
/* `lead` is the number of an output sample minus the number of a tap. */
#pragma unroll
        for (int lead = 2 - LANE_TAPS; lead < LANE_SAMPLES; lead += 2) {
            const input_fragment fragment(x + lead, zero);
#pragma unroll
            for (int part = 0; part <= WITH_LOW; part++)
#pragma unroll
                for (int l = 0; l < LANE_TAPS; l += 2)
                    if (const int n = lead + l; n >= 0 && n < LANE_SAMPLES)
                        multiply(sums[n], sums[n + 1], fragment,
                                 part ? weights[l].low : weights[l].high,
                                 part ? weights[l + 1].low : weights[l + 1].high);
        }
    }

    /* Adds TAPS taps of one transmit antenna, from tap l on. SPLIT includes the low parts. */
    template <int TAPS, bool SPLIT>
    __device__ void add_taps(const ss_complex *taps, const ss_complex *row, int l)
    {
        stage<TAPS, SPLIT && !INTEGER_INPUT>(row, l);
        ss_half2_split weights[TAPS / 4];
        load_weights(taps + l, weights);
        add_products<SPLIT>(memory.input.high, weights);
        if (SPLIT && !INTEGER_INPUT)
            add_products<false>(memory.input.low, weights);
    }

    template <bool SPLIT> __device__ void add_term(const ss_complex *taps)
    {
        const int pitch = args.filter.pitch;
        const ss_complex *row = ss_channel_signal_row(&args.input, realization, args.filter.tx, 0);
        for (int tx = 0; tx < args.filter.tx; tx++, taps += pitch, row += args.input.count) {
            int l = 0;
#pragma unroll 1
            for (; l + LONG_TAPS <= pitch; l += LONG_TAPS)
                add_taps<LONG_TAPS, SPLIT>(taps, row, l);
#pragma unroll 1
            for (; l < pitch; l += SHORT_TAPS)
                add_taps<SHORT_TAPS, SPLIT>(taps, row, l);
        }
    }

    /* Filters the tile, and combines the terms by Horner's rule. The first `split_terms` terms
     * include the low parts, and the last step undoes `scale`. Lanes whose antenna lies beyond the
     * span repeat its last antenna. */
    __device__ void filter(int split_terms)
    {
        const ss_channel_filter &f = args.filter;
        const int64_t sample = args.span.first + at;
        const int antenna = min(first_antenna + lane / 8, args.span.antennas - 1);
        const ss_complex *taps = ss_channel_taps_at(&f, realization, antenna, sample);
        for (int term = f.terms - 1; term >= 0; term--) {
            if (term < split_terms)
                add_term<true>(taps + term * ss_channel_term_stride(&f));
            else
                add_term<false>(taps + term * ss_channel_term_stride(&f));
            const float start =
                term ? ss_channel_tau(&f, sample + lane / 4 * LANE_SAMPLES) : 1 / scale;
            const float tau_step = term ? ss_channel_tau_step(&f) : 0;
#pragma unroll
            for (int i = 0; i < LANE_SAMPLES; i++)
                sums[i] = ss_cscale(sums[i], start + tau_step * static_cast<float>(i));
        }
    }

    /* Exchanges the sums between lanes, so that each has one vector of every antenna, and finishes
     * those vectors. */
    __device__ void finish(ss_channel_thread_sums &totals)
    {
        constexpr int PITCH = LANE_SAMPLES / 2 + 1;
        __syncwarp();
#pragma unroll
        for (int i = 0; i < LANE_SAMPLES; i += 2)
            memory.output[lane % 4][lane / 4 * PITCH + i / 2] = {sums[i].re, sums[i].im,
                                                                 sums[i + 1].re, sums[i + 1].im};
        __syncwarp();
        const int own = at + SS_CHANNEL_VECTOR_SAMPLES * lane;
        const int antennas = min(ANTENNAS, args.span.antennas - first_antenna);
#pragma unroll 1
        for (int i = 0; i < antennas && own < args.span.count; i++) {
            const float4 *pairs = &memory.output[i][lane / 4 * PITCH + lane % 4 * 2];
            const float4 a = pairs[0], b = pairs[1];
            ss_channel_vector y = {{a.x, a.y}, {a.z, a.w}, {b.x, b.y}, {b.z, b.w}};
            ss_channel_finish_vector(args, {realization, first_antenna + i, own}, y, totals);
        }
    }
};

template <bool INTEGER_INPUT>
__global__ void __launch_bounds__(THREADS, 4)
    tensor_kernel(const __grid_constant__ ss_channel_keyed_args args, float scale, int split_terms,
                  unsigned zero)
{
    __shared__ tile_memory memory[WARPS];
    const int warp = static_cast<int>(threadIdx.x / SS_WARP_SIZE);
    const int lane = static_cast<int>(threadIdx.x % SS_WARP_SIZE);
    ss_channel_thread_sums totals = {};
#pragma unroll 1
    for (int round = 0; round < TILES; round++) {
        uint32_t item = (blockIdx.x * TILES + round) * WARPS + warp;
        const int group = ss_take_index(&item, (args.span.antennas + ANTENNAS - 1) / ANTENNAS);
        const int at = SS_CHANNEL_TENSOR_TILE *
                       ss_take_index(&item, (args.span.count + SS_CHANNEL_TENSOR_TILE - 1) /
                                                SS_CHANNEL_TENSOR_TILE);
        const int realization = static_cast<int>(item);
        if (realization >= args.span.realizations)
            break;
        tile<INTEGER_INPUT> t = {args,        memory[warp],     scale, zero, lane,
                                 realization, group * ANTENNAS, at,    {}};
        t.filter(split_terms);
        t.finish(totals);
    }
    ss_channel_add_to_output_sums<THREADS>(args, totals);
}

} // namespace

ss_status ss_channel_apply_tensor(ss_device *device, const ss_channel_apply_args *args,
                                  ss_error *err)
{
    const ss_channel_span &span = args->span;
    const ss_channel_splitting splitting(*args);
    const int64_t tiles = span.realizations * ss_ceil_div(span.count, SS_CHANNEL_TENSOR_TILE) *
                          ss_ceil_div(span.antennas, ANTENNAS);
    const unsigned blocks = ss_ceil_div(tiles, WARPS * TILES);
    const auto kernel = splitting.integer_input ? tensor_kernel<true> : tensor_kernel<false>;
    kernel<<<blocks, THREADS, 0, ss_gpu_stream(device)>>>(
        ss_channel_keyed_args(*args), splitting.scale, splitting.split_terms, 0);
    return ss_gpu_check_launch("apply the channel", err);
}
