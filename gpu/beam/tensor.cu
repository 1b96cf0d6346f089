/* Sums tiles from their 16 element patterns on the tensor cores. Each f32 factor is split into a
 * high and a low half-precision part, and three products of those parts keep about 22 bits.
 *
 * In each matrix product, the left factor has 16 rows (the real and imaginary parts of one Jones
 * element in 8 directions) and a column for each dipole. The right factor has a row for each dipole
 * and 8 columns (the real and imaginary parts of the weights of 4 tiles). Lane 4 g + t, with g from
 * 0 to 7 and t from 0 to 3, supplies dipoles 4 t to 4 t + 3. For feed f, it receives tile t XOR f
 * in direction g. So two neighbouring lanes hold the two rows of a Jones matrix, and one store
 * writes its whole sector of memory. A tile in this file is always an MWA tile, and never a block
 * of a matrix. */
#include "gpu/beam/kernels.cuh"
#include "gpu/common/tensor.cuh"

namespace
{

constexpr int THREADS = 256, DIRECTIONS = THREADS / 4;
constexpr int TILES = 128; /* The number of tiles that a block takes. */

/* `up` is the power of two that takes the largest value of four lanes to between 2^13 and 2^14,
 * near the top of half precision's range. `down` is its inverse. */
struct half_scaling {
    float up, down;

    __device__ explicit half_scaling(float largest)
    {
        for (int distance = 1; distance < 4; distance *= 2)
            largest = fmaxf(largest, __shfl_xor_sync(SS_WARP_ALL_LANES, largest, distance));
        const int exponent = max((__float_as_int(largest) >> 23) - 13, 1);
        down = __int_as_float(exponent << 23);
        up = __int_as_float((254 - exponent) << 23);
    }
};

/* The scaled weights and the peak keys of a block's tiles, in shared memory. */
struct tile_group {
    /* Each lane's fragment of the right factor: two words of high parts, then two of low parts. */
    uint4 weights[TILES / 4][SS_BEAM_FEEDS][SS_WARP_SIZE];
    float scales_down[TILES][SS_BEAM_FEEDS];
    uint64_t peaks[TILES];

    /* Loads `count` tiles from `first` on. Four threads share one feed of a tile. */
    __device__ void load(const ss_beam_form_args &form, int first, int count)
    {
        const int t = threadIdx.x % 4, feed = threadIdx.x / 4 % SS_BEAM_FEEDS;
        for (int tile = threadIdx.x / (4 * SS_BEAM_FEEDS); tile < TILES;
             tile += THREADS / (4 * SS_BEAM_FEEDS)) {
            const float *w =
                static_cast<const float *>(form.weights) +
                ((first + min(tile, count - 1)) * SS_BEAM_FEEDS + feed) * 2 * SS_BEAM_DIPOLES +
                8 * t;
            float largest = 0;
            for (int i = 0; i < 8; i++)
                largest = fmaxf(largest, fabsf(w[i]));
            const half_scaling scaling(largest);
            for (int part = 0; part < 2; part++) {
                const ss_half2_split a =
                    ss_half2_split_of(w[part] * scaling.up, w[part + 2] * scaling.up);
                const ss_half2_split b =
                    ss_half2_split_of(w[part + 4] * scaling.up, w[part + 6] * scaling.up);
                weights[tile / 4][feed][4 * ((tile % 4 ^ feed) * 2 + part) + t] = {a.high, b.high,
                                                                                   a.low, b.low};
            }
            if (t == 0)
                scales_down[tile][feed] = scaling.down;
        }
        for (int i = threadIdx.x; i < TILES; i += THREADS)
            peaks[i] = 0;
    }
};

/* A lane's fragment of the left factor: four element patterns of one feed in one direction. */
struct dipole_fragment {
    uint4 high[2], low[2]; /* The high and the low parts, for each basis vector. */
    float down;

    __device__ dipole_fragment(const ss_beam_evaluate_args &eval, int direction, int feed)
    {
        ss_beam_feed_f32 values[4];
        float largest = 0;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            values[i] = static_cast<const ss_beam_feed_f32 *>(
                eval.values)[(size_t{SS_BEAM_DIPOLES} * direction + threadIdx.x % 4 * 4 + i) *
                                 SS_BEAM_FEEDS +
                             feed];
            if (eval.directions.parallactic)
                ss_beam_rotate_to_sky(&values[i], eval.directions.parallactic[direction]);
#pragma unroll
            for (const float part : values[i].parts)
                largest = fmaxf(largest, fabsf(part));
        }
        const half_scaling scaling(largest);
        down = scaling.down;
#pragma unroll
        for (int basis = 0; basis < 2; basis++) {
            ss_half2_split words[4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                const int part = 2 * basis + i % 2, dipole = i / 2 * 2;
                words[i] = ss_half2_split_of(values[dipole].parts[part] * scaling.up,
                                             values[dipole + 1].parts[part] * scaling.up);
            }
            high[basis] = {words[0].high, words[1].high, words[2].high, words[3].high};
            low[basis] = {words[0].low, words[1].low, words[2].low, words[3].low};
        }
    }

    /* Returns the feed's row for this lane's tile. All lanes of the warp must call this. */
    __device__ ss_beam_feed_f32 weighted_sum(uint4 weights, float weights_down) const
    {
        const float scale = down * weights_down;
        ss_beam_feed_f32 row;
#pragma unroll
        for (int basis = 0; basis < 2; basis++) {
            ss_complex from_re = {}, from_im = {};
            ss_mma(from_re, from_im, low[basis], weights.x, weights.y);
            ss_mma(from_re, from_im, high[basis], weights.z, weights.w);
            ss_mma(from_re, from_im, high[basis], weights.x, weights.y);
            row.parts[2 * basis] = (from_re.re - from_im.im) * scale;
            row.parts[2 * basis + 1] = (from_re.im + from_im.re) * scale;
        }
        return row;
    }
};

/* Stores a lane's two rows, which belong to `tiles`, and returns the power of the first tile. If
 * `swaps`, the lane stores its second row first. */
__device__ float store_rows(const ss_beam_form_args &form, const int (&tiles)[SS_BEAM_FEEDS],
                            int direction, const ss_beam_feed_f32 (&rows)[SS_BEAM_FEEDS],
                            bool swaps)
{
    float powers[SS_BEAM_FEEDS];
#pragma unroll
    for (int i = 0; i < SS_BEAM_FEEDS; i++) {
        ss_beam_feed_f32 row;
#pragma unroll
        for (int part = 0; part < SS_BEAM_FEED_REALS; part++)
            row.parts[part] = swaps ? rows[1 - i].parts[part] : rows[i].parts[part];
        const size_t tile = blockIdx.y * TILES + (swaps ? tiles[1 - i] : tiles[i]);
        powers[i] = ss_beam_store_feed(&form, tile * form.pitch + direction, i ^ swaps, row);
    }
    return (swaps ? powers[1] : powers[0]) +
           __shfl_xor_sync(SS_WARP_ALL_LANES, swaps ? powers[0] : powers[1], 1);
}

/* Forms the beams of one group of tiles. Lanes past the last direction or tile repeat it, because a
 * matrix product needs all lanes. */
template <bool STORES>
__global__ void __launch_bounds__(THREADS, 2)
    form_kernel(const __grid_constant__ ss_beam_evaluate_args eval, ss_beam_form_args form)
{
    __shared__ tile_group group;
    const int first_tile = blockIdx.y * TILES, tiles = min(TILES, form.tiles - first_tile),
              count = eval.directions.count;
    if (!STORES)
        form.jones = form.power = nullptr;
    group.load(form, first_tile, tiles);
    __syncthreads();
    for (int first = blockIdx.x * DIRECTIONS; first < count; first += gridDim.x * DIRECTIONS) {
        const int direction = min(first + static_cast<int>(threadIdx.x) / 4, count - 1);
        const dipole_fragment feeds[SS_BEAM_FEEDS] = {{eval, direction, 0}, {eval, direction, 1}};
#pragma unroll 2
        for (int quad = 0; 4 * quad < tiles; quad++) {
            int own_tiles[SS_BEAM_FEEDS];
            ss_beam_feed_f32 rows[SS_BEAM_FEEDS];
#pragma unroll
            for (int f = 0; f < SS_BEAM_FEEDS; f++) {
                own_tiles[f] = min(4 * quad + static_cast<int>(threadIdx.x % 4 ^ f), tiles - 1);
                rows[f] = feeds[f].weighted_sum(group.weights[quad][f][threadIdx.x % SS_WARP_SIZE],
                                                group.scales_down[own_tiles[f]][f]);
            }
            const int tile = own_tiles[0];
            const float power =
                store_rows(form, own_tiles, direction, rows, STORES && threadIdx.x % 2);
            const uint64_t key = ss_beam_peak_key(power, direction);
            if (key > *static_cast<volatile uint64_t *>(&group.peaks[tile]))
                ss_beam_atomic_max(&group.peaks[tile], key);
            __syncwarp();
        }
    }
    __syncthreads();
    for (int i = threadIdx.x; i < tiles; i += THREADS)
        ss_beam_atomic_max(&form.peaks[first_tile + i], group.peaks[i]);
}

} // namespace

ss_status ss_beam_form_on_tensor_cores(ss_device *device, const ss_beam_evaluate_args *eval,
                                       const ss_beam_form_args *form, ss_error *err)
{
    return ss_beam_launch_form(form->jones || form->power ? form_kernel<true> : form_kernel<false>,
                               {THREADS, DIRECTIONS, TILES}, device, eval, form, err);
}
