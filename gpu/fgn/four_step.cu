/* The FFT variant for long paths: a four-step FFT in two kernels, whose data passes through device
 * memory once.
 *
 * The spectrum z is a matrix of C columns of HEIGHT bins, with bin c + C j in column c. Then
 *
 *     y[c][n]         = sum over j of z[c + C j] exp(2 pi i j n / HEIGHT)
 *     x[n + HEIGHT r] = sum over c of y[c][n] exp(2 pi i c n / size) exp(2 pi i c r / C)
 *
 * The column kernel draws a column of one path, and transforms it in shared memory to get y. A path
 * is real, so y[-c] is the conjugate of y[c], and columns 0 to C / 2 are enough. The cross-column
 * kernel joins the two paths of a pair, applies the twiddles and transforms over c. Its outputs
 * with the same r form row r of the increments x. It also sums the first group of lags, so the
 * increments need not be written to device memory for that. */
#include "gpu/common/block_fft.cuh"
#include "gpu/fgn/lag_sums.cuh"
#include "gpu/fgn/launch.cuh"
#include "gpu/fgn/spectrum.cuh"
#include "gpu/fgn/store.cuh"

#include <cuda_pipeline.h>

namespace
{

constexpr int HEIGHT = SS_FGN_COLUMN_POINTS, POINTS = ss_block_fft_points(HEIGHT),
              HALF = POINTS / 2;
constexpr int THREADS = HEIGHT / POINTS;
constexpr int MAX_BLOCK_COLUMNS = 16; /* The columns for one CUDA block of the column kernel. */

/* The column kernel's shared memory holds the FFT's exchange buffer and the saved random words. A
 * thread keeps its last two words in registers, so that the rest fit the consumer GPUs. */
constexpr size_t COLUMN_BYTES =
    ss_block_fft_shared_bytes(HEIGHT) + (HALF - 1) * THREADS * sizeof(uint2);
static_assert(COLUMN_BYTES <= 99 * 1024);

/* Draws the bins of consecutive columns. A Philox position serves two neighbouring bins, which lie
 * in neighbouring columns. The lower half of column c holds bins k, which share their positions
 * with the next column if c is even. The upper half mirrors bins size - k, which do so if c is odd.
 * So each column calls Philox for only one half, and saves the unused words for the next column. */
struct column_source {
    const ss_fgn_args &args;
    uint2 *saved_words; /* It points at [0][this thread] of a shared array [i][thread]. */
    int columns;
    uint2 last_saved_words;

    __device__ uint2 &saved_for(int i)
    {
        return i < HALF - 1 ? saved_words[i * THREADS] : last_saved_words;
    }

    /* Returns the bin, up to size / 2, that the thread's FFT point i holds or mirrors. */
    __device__ int bin(int column, int i) const
    {
        const int k = column + columns * (i * THREADS + static_cast<int>(threadIdx.x));
        return i < HALF ? k : columns * HEIGHT - k;
    }

    __device__ ss_random_bits draw(int position) const
    {
        return args.draw(blockIdx.y / 2, blockIdx.y % 2, position);
    }

    /* Prepares to start at an even column, by saving the words that the previous column would have
     * left. Bin size / 2 takes the words of bin 0. */
    __device__ void begin(int column)
    {
#pragma unroll 2
        for (int i = 0; i < HALF; i++) {
            const ss_random_bits words = draw(bin(column, HALF + i) % (columns * HEIGHT / 2) / 2);
            last_saved_words = {words.v[0], words.v[1]};
            if (i < HALF - 1)
                saved_words[i * THREADS] = last_saved_words;
        }
    }

    /* Fills the thread's FFT points of a column. ODD says whether the column's number is odd. */
    template <bool ODD> __device__ void fill(int column, ss_complex (&points)[POINTS])
    {
        const float *amplitudes =
            static_cast<const float *>(args.amplitudes) + column * HEIGHT + threadIdx.x;
#pragma unroll
        for (int i = 0; i < HALF; i++) {
            const ss_random_bits words = draw(bin(column, ODD ? HALF + i : i) / 2);
            const uint2 first = {words.v[0], words.v[1]}, second = {words.v[2], words.v[3]};
            const uint2 saved = saved_for(i), lower = ODD ? saved : first,
                        upper = ODD ? second : saved;
            saved_for(i) = ODD ? first : second;
            points[i] = ss_gpu_box_muller(lower.x, lower.y, amplitudes[i * THREADS]);
            points[HALF + i] =
                ss_conj(ss_gpu_box_muller(upper.x, upper.y, amplitudes[(HALF + i) * THREADS]));
        }
        /* Bins 0 and size / 2 are real. */
        if (!ODD && column == 0 && threadIdx.x == 0) {
            points[0] = {static_cast<float>(M_SQRT2) * points[0].re, 0};
            points[HALF] = {static_cast<float>(-M_SQRT2) * points[HALF].im, 0};
        }
    }
};

/* Fills all_columns[pair][path][column][n] with y. blockIdx.y selects the path, and blockIdx.x a
 * range of `block_columns` columns. The last range also takes column C / 2. */
__global__ void SS_BLOCK_FFT_BOUNDS(HEIGHT)
    column_kernel(const __grid_constant__ ss_fgn_args args, int block_columns,
                  ss_complex *all_columns)
{
    extern __shared__ ss_complex exchange[];
    const int columns = args.spec.size / HEIGHT, count = columns / 2 + 1;
    column_source source = {
        args,
        reinterpret_cast<uint2 *>(exchange + ss_block_fft_padded(HEIGHT, HEIGHT)) + threadIdx.x,
        columns,
        {}};
    const int first = blockIdx.x * block_columns,
              end = blockIdx.x + 1 < gridDim.x ? first + block_columns : count;
    source.begin(first);
#pragma unroll 1
    for (int column = first; column < end; column++) {
        ss_complex points[POINTS];
        if (column % 2)
            source.fill<true>(column, points);
        else
            source.fill<false>(column, points);
        ss_block_fft<HEIGHT>(points, exchange);
        ss_complex *to = all_columns + (size_t{blockIdx.y} * count + column) * HEIGHT + threadIdx.x;
#pragma unroll
        for (int i = 0; i < POINTS; i++)
            to[i * THREADS] = points[i];
    }
}

/* A panel is the work of one CUDA block of the cross-column kernel: WIDTH consecutive values of n,
 * called slots, in all columns. The columns form GROUPS groups of RADIX, and a thread takes one
 * slot of one group. A block owns only its first OWNED slots. The rest supply the later increments
 * of the lag products, and the next block computes them again. */
template <int COLUMNS> struct panel {
    static constexpr int RADIX = COLUMNS < 16 ? COLUMNS : 16, GROUPS = COLUMNS / RADIX;
    static constexpr int WIDTH = GROUPS > 1 ? 512 / GROUPS : 256, OWNED = WIDTH - SS_FGN_LAG_GROUP;
    static constexpr int THREADS = WIDTH * GROUPS;
    /* The increments lie in shared memory as [ROWS][PITCH]. */
    static constexpr int ROWS = COLUMNS / 2, PITCH = WIDTH + 1;
    static constexpr int SHARED_POINTS = (COLUMNS + 2) * WIDTH;
};

/* Copies the panel of a pair into shared[path][column][slot], two slots at a time. y is periodic in
 * n, so slots past HEIGHT wrap around, and they give the increments of the next row. */
template <int COLUMNS> __device__ void load_panel(const ss_complex *all_columns, ss_complex *shared)
{
    using Panel = panel<COLUMNS>;
    constexpr int COPIES_PER_COLUMN = Panel::WIDTH / 2,
                  COLUMNS_AT_ONCE = Panel::THREADS / COPIES_PER_COLUMN;
    const unsigned first = threadIdx.x / COPIES_PER_COLUMN,
                   slot = threadIdx.x % COPIES_PER_COLUMN * 2;
    const ss_complex *from = all_columns + (size_t{blockIdx.y} * (COLUMNS + 2) + first) * HEIGHT +
                             (blockIdx.x * Panel::OWNED + slot) % HEIGHT;
#pragma unroll
    for (int column = 0; column < COLUMNS + 2; column += COLUMNS_AT_ONCE)
        if (column < COLUMNS || first < 2)
            __pipeline_memcpy_async(shared + (first + column) * Panel::WIDTH + slot,
                                    from + column * HEIGHT, 2 * sizeof(ss_complex));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
}

/* Returns a + i b, where a and b are the two paths' y in a column from -C / 2 to C / 2. A negative
 * column is the conjugate of the positive one. */
template <int COLUMNS>
__device__ ss_complex pair_at(const ss_complex *points, int column, bool negative)
{
    constexpr int WIDTH = panel<COLUMNS>::WIDTH;
    const int at = (negative ? -column : column) * WIDTH;
    const ss_complex a = points[at], b = points[at + (COLUMNS / 2 + 1) * WIDTH];
    return negative ? ss_complex{a.re + b.im, b.re - a.im} : ss_complex{a.re - b.im, b.re + a.im};
}

/* Fills x with the twiddled DFT of columns group + GROUPS i, for -RADIX / 2 <= i < RADIX / 2. */
template <int COLUMNS, int RADIX>
__device__ void transform_group(const ss_complex *points, int group, int n, ss_complex (&x)[RADIX])
{
    constexpr int GROUPS = COLUMNS / RADIX;
#pragma unroll
    for (int i = 0; i < RADIX / 2; i++) {
        x[i] = pair_at<COLUMNS>(points, group + GROUPS * i, false);
        x[RADIX / 2 + i] = pair_at<COLUMNS>(points, group + GROUPS * (i - RADIX / 2), true);
    }
    ss_twiddle_powers<RADIX> twiddles(static_cast<float>(n), RADIX * HEIGHT);
    /* The upper half of x holds the negative columns, so its twiddle is conjugated. */
    twiddles.powers[twiddles.COUNT - 1].im *= -1;
    ss_butterfly<true>(x, twiddles.powers);
    __syncthreads(); /* Wait until every thread has read the panel. */
}

/* Completes the transform with DFTs across the groups. For each j, the thread takes output r of
 * every group, and keeps the first half of that DFT, which holds the paths:
 *
 *     r = group + GROUPS j,    x[j + s RADIX / GROUPS] = row r + RADIX s of the increments
 *
 * So x[i] ends up as row group + GROUPS i. */
template <int COLUMNS, int RADIX>
__device__ void transform_across_groups(ss_complex *shared, int group, int slot, int n,
                                        ss_complex (&x)[RADIX])
{
    constexpr int GROUPS = COLUMNS / RADIX, WIDTH = panel<COLUMNS>::WIDTH;
#pragma unroll
    for (int r = 0; r < RADIX; r++)
        shared[(r * GROUPS + group) * WIDTH + slot] = x[r];
    __syncthreads();
#pragma unroll
    for (int j = 0; j < RADIX / GROUPS; j++) {
        const int r = group + GROUPS * j;
        ss_complex y[GROUPS];
#pragma unroll
        for (int i = 0; i < GROUPS; i++)
            y[i] = shared[(r * GROUPS + i) * WIDTH + slot];
        const ss_twiddle_powers<GROUPS> twiddles(static_cast<float>(n + r * HEIGHT),
                                                 COLUMNS * HEIGHT);
        ss_butterfly<true>(y, twiddles.powers);
#pragma unroll
        for (int s = 0; s < GROUPS / 2; s++)
            x[j + s * (RADIX / GROUPS)] = y[s];
    }
    __syncthreads();
}

/* Sums the first group of lags from increments[row][slot]. Neighbouring threads take neighbouring
 * rows, which the odd pitch puts on different banks. */
template <int COLUMNS>
__device__ void sum_lags(const ss_fgn_args &args, const ss_complex *increments)
{
    using Panel = panel<COLUMNS>;
    constexpr int STEPS = 8;
    float sums[SS_FGN_LAG_GROUP] = {};
    const int row = threadIdx.x % Panel::ROWS, first_n = blockIdx.x * Panel::OWNED;
    for (int slot = threadIdx.x / Panel::ROWS * STEPS; slot < min(Panel::OWNED, HEIGHT - first_n);
         slot += Panel::THREADS / Panel::ROWS * STEPS)
        ss_fgn_add_lag_products<STEPS>(
            0, [=](int, int i) { return increments[row * Panel::PITCH + slot + i]; }, sums);
    ss_fgn_store_lag_sums<Panel::THREADS>(args, 0, sums);
}

/* Computes the increments from y. blockIdx.y selects the pair, and blockIdx.x the panel. */
template <int COLUMNS>
__global__ void __launch_bounds__(panel<COLUMNS>::THREADS, 1024 / panel<COLUMNS>::THREADS)
    cross_column_kernel(const __grid_constant__ ss_fgn_args args, const ss_complex *all_columns)
{
    using Panel = panel<COLUMNS>;
    extern __shared__ __align__(16) ss_complex shared[];
    const int slot = threadIdx.x % Panel::WIDTH, group = threadIdx.x / Panel::WIDTH % Panel::GROUPS;
    const int n = blockIdx.x * Panel::OWNED + slot;
    ss_complex x[Panel::RADIX];
    load_panel<COLUMNS>(all_columns, shared);
    transform_group<COLUMNS>(shared + slot, group, n, x);
    if constexpr (Panel::GROUPS > 1)
        transform_across_groups<COLUMNS>(shared, group, slot, n, x);
    if (slot < Panel::OWNED && n < HEIGHT)
        ss_fgn_store_increments<Panel::RADIX / 2>(args, blockIdx.y, group * HEIGHT + n,
                                                  Panel::GROUPS * HEIGHT, x);
    if (!args.spec.lags)
        return;
    const auto address_of = [=](int i) {
        return shared + (group + Panel::GROUPS * i) * Panel::PITCH + slot;
    };
#pragma unroll
    for (int i = 0; i < Panel::RADIX / 2; i++)
        *address_of(i) = x[i];
    ss_fgn_mask_increments(args, blockIdx.y, group * HEIGHT + n, Panel::GROUPS * HEIGHT,
                           Panel::RADIX / 2, address_of);
    __syncthreads();
    sum_lags<COLUMNS>(args, shared);
}

struct cross_column_launch {
    void (*kernel)(ss_fgn_args, const ss_complex *);
    int blocks, threads; /* The CUDA blocks for each pair, and the threads in each block. */
    size_t shared_bytes;
};

/* Returns the launch for a circulant of this size. Its kernel is null unless the size is 4 to 256
 * columns, and a power of two. */
template <int COLUMNS = 256> cross_column_launch cross_column_launch_for(int size)
{
    using Panel = panel<COLUMNS>;
    if (size == COLUMNS * HEIGHT)
        return {cross_column_kernel<COLUMNS>, static_cast<int>(ss_ceil_div(HEIGHT, Panel::OWNED)),
                Panel::THREADS, sizeof(ss_complex) * Panel::SHARED_POINTS};
    if constexpr (COLUMNS > 4)
        return cross_column_launch_for<COLUMNS / 2>(size);
    return {};
}

} // namespace

bool ss_fgn_four_step_supports(const ss_device *device, const ss_fgn_spec &spec)
{
    return !spec.f64 && cross_column_launch_for(spec.size).kernel &&
           COLUMN_BYTES <= ss_gpu_of(device)->shared_bytes;
}

int ss_fgn_four_step_segments(const ss_fgn_spec &spec)
{
    return cross_column_launch_for(spec.size).blocks;
}

ss_status ss_fgn_four_step_launch(ss_device *device, const ss_fgn_args &args, ss_complex *columns,
                                  ss_error *err)
{
    const int half = args.spec.size / HEIGHT / 2, block_columns = ss_min(MAX_BLOCK_COLUMNS, half);
    const int pairs = ss_fgn_pairs(args.paths);
    const cross_column_launch cross_column = cross_column_launch_for(args.spec.size);
    if (ss_gpu_allow_shared(column_kernel, COLUMN_BYTES, err) ||
        ss_gpu_allow_shared(cross_column.kernel, cross_column.shared_bytes, err))
        return err->status;
    const cudaStream_t stream = ss_gpu_stream(device);
    column_kernel<<<dim3(half / block_columns, 2 * pairs), THREADS, COLUMN_BYTES, stream>>>(
        args, block_columns, columns);
    cross_column.kernel<<<dim3(cross_column.blocks, pairs), cross_column.threads,
                          cross_column.shared_bytes, stream>>>(args, columns);
    return ss_gpu_check_launch("make long paths", err);
}
