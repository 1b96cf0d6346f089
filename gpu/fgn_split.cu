/* Long paths in two kernels, which pass through device memory once.
 *
 * With C columns, bin c + C j lies in column c. The first kernel draws a column of one path and
 * transforms it in shared memory. A path is real, so columns 0 to C / 2 are enough. The second
 * transforms across the columns of a pair: their points n give steps n, n + 8192, and so on. */
#include "gpu/block_fft.cuh"
#include "gpu/fgn_parts.cuh"

namespace
{

constexpr int HEIGHT = SS_FGN_COLUMN, POINTS = SS_FFT_POINTS, HALF = POINTS / 2;
constexpr int THREADS = HEIGHT / POINTS;
constexpr size_t COLUMN_BYTES = ss_fft_shared_bytes(HEIGHT) + HEIGHT / 2 * sizeof(uint2);

/* A Philox position serves two neighbouring bins, and so two columns. The lower half of a column
 * has bins k, which pair with the next column if c is even; the upper half mirrors bins size - k,
 * which do so if c is odd. So a block draws one half for each column, and keeps the other words. */
struct column_drawer {
    const ss_fgn_work &work;
    uint2 *kept; /* [i][thread] */
    int columns;

    __device__ int bin(int column, int i) const
    {
        const int k = column + columns * (i * THREADS + static_cast<int>(threadIdx.x));
        return i < HALF ? k : columns * HEIGHT - k;
    }

    __device__ ss_draw draw(int position) const
    {
        return ss_fgn_draw(work.spec.seed, work.paths, blockIdx.y / 2, blockIdx.y % 2, position);
    }

    /* For an even column, as if the one before had been drawn. Bin size / 2 is made with bin 0. */
    __device__ void begin(int column) const
    {
#pragma unroll 2
        for (int i = 0; i < HALF; i++) {
            const ss_draw words = draw(bin(column, HALF + i) % (columns * HEIGHT / 2) / 2);
            kept[i * THREADS] = {words.v[0], words.v[1]};
        }
    }

    template <bool ODD> __device__ void fill(int column, ss_complex (&points)[POINTS]) const
    {
        const float *amplitudes =
            static_cast<const float *>(work.amplitudes) + column * HEIGHT + threadIdx.x;
#pragma unroll
        for (int i = 0; i < HALF; i++) {
            const ss_draw words = draw(bin(column, ODD ? HALF + i : i) / 2);
            const uint2 first = {words.v[0], words.v[1]}, second = {words.v[2], words.v[3]};
            const uint2 old = kept[i * THREADS], lower = ODD ? old : first,
                        upper = ODD ? second : old;
            kept[i * THREADS] = ODD ? first : second;
            points[i] = ss_normal(lower.x, lower.y, amplitudes[i * THREADS]);
            points[HALF + i] =
                ss_conj(ss_normal(upper.x, upper.y, amplitudes[(HALF + i) * THREADS]));
        }
        if (!ODD && column == 0 && threadIdx.x == 0) {
            points[0] = {static_cast<float>(M_SQRT2) * points[0].re, 0};
            points[HALF] = {static_cast<float>(-M_SQRT2) * points[HALF].im, 0};
        }
    }
};

/* Grid: runs of columns, then paths. It fills transforms[pair][path][column][n]. */
__global__ void SS_FFT_BOUNDS(HEIGHT)
    column_kernel(const __grid_constant__ ss_fgn_work work, int run, ss_complex *transforms)
{
    extern __shared__ ss_complex shared[];
    const int columns = work.spec.size / HEIGHT, count = columns / 2 + 1;
    const column_drawer drawer = {
        work, reinterpret_cast<uint2 *>(shared + ss_fft_padded(HEIGHT)) + threadIdx.x, columns};
    const int first = blockIdx.x * run, end = blockIdx.x + 1 < gridDim.x ? first + run : count;
    drawer.begin(first);
#pragma unroll 1
    for (int column = first; column < end; column++) {
        ss_complex points[POINTS];
        if (column % 2)
            drawer.fill<true>(column, points);
        else
            drawer.fill<false>(column, points);
        ss_block_fft<HEIGHT>(points, shared);
        ss_complex *to = transforms + (size_t{blockIdx.y} * count + column) * HEIGHT + threadIdx.x;
#pragma unroll
        for (int i = 0; i < POINTS; i++)
            to[i * THREADS] = points[i];
    }
}

constexpr int WIDTH = SS_WARP; /* neighbouring points n in a block of the second kernel */

/* a + i b of the two paths, in a column from -C / 2 to C / 2. Negative ones are conjugates. */
template <int COLUMNS>
__device__ ss_complex pair_at(const ss_complex *points, int column, bool negative)
{
    const int at = (negative ? -column : column) * HEIGHT;
    const ss_complex a = points[at], b = points[at + (COLUMNS / 2 + 1) * HEIGHT];
    return negative ? ss_complex{a.re + b.im, b.re - a.im} : ss_complex{a.re - b.im, b.re + a.im};
}

/* The transform of columns g + GROUPS i, for i from -RADIX / 2 on, each turned by w^i. */
template <int COLUMNS, int RADIX>
__device__ void transform_group(const ss_complex *points, int group, ss_complex w,
                                ss_complex (&x)[RADIX])
{
    constexpr int GROUPS = COLUMNS / RADIX;
    ss_complex powers[RADIX / 2 + 1];
    x[0] = pair_at<COLUMNS>(points, group, false);
#pragma unroll
    for (int i = 1; i <= RADIX / 2; i++) {
        powers[i] = i == 1 ? w : ss_mul(powers[i / 2], powers[i - i / 2]);
        x[RADIX - i] =
            ss_mul(pair_at<COLUMNS>(points, group - GROUPS * i, true), ss_conj(powers[i]));
        if (i < RADIX / 2)
            x[i] = ss_mul(pair_at<COLUMNS>(points, group + GROUPS * i, false), powers[i]);
    }
    ss_fft_butterfly(x);
}

/* Grid: runs of n, then pairs. The paths take the place of the pair's first columns. */
template <int COLUMNS>
__global__ void __launch_bounds__(COLUMNS <= POINTS ? 256 : WIDTH * COLUMNS / POINTS)
    across_kernel(ss_complex *transforms)
{
    constexpr int RADIX = COLUMNS < POINTS ? COLUMNS : POINTS, GROUPS = COLUMNS / RADIX;
    extern __shared__ ss_complex by_group[]; /* [r][group][lane] */
    const int n = blockIdx.x * blockDim.x + threadIdx.x;
    ss_complex *points = transforms + size_t{blockIdx.y} * (COLUMNS + 2) * HEIGHT + n;
    ss_complex x[RADIX];
    transform_group<COLUMNS>(points, GROUPS > 1 ? threadIdx.y : 0,
                             ss_half_turn(static_cast<float>(n) * (2.0f / (RADIX * HEIGHT))), x);
    if constexpr (GROUPS == 1) {
#pragma unroll
        for (int r = 0; r < RADIX / 2; r++)
            points[r * HEIGHT] = x[r];
    } else {
#pragma unroll
        for (int r = 0; r < RADIX; r++)
            by_group[(r * GROUPS + threadIdx.y) * WIDTH + threadIdx.x] = x[r];
        __syncthreads();
        for (int r = threadIdx.y; r < RADIX; r += GROUPS) {
            ss_complex y[GROUPS];
#pragma unroll
            for (int group = 0; group < GROUPS; group++)
                y[group] = by_group[(r * GROUPS + group) * WIDTH + threadIdx.x];
            ss_fft_twiddle(
                y, ss_half_turn(static_cast<float>(n + r * HEIGHT) * (2.0f / (COLUMNS * HEIGHT))));
            ss_fft_butterfly(y);
#pragma unroll
            for (int s = 0; s < GROUPS / 2; s++)
                points[(r + RADIX * s) * HEIGHT] = y[s];
        }
    }
}

using across = void (*)(ss_complex *);

across across_for(int size)
{
    static const across kernels[] = {across_kernel<4>,  across_kernel<8>,  across_kernel<16>,
                                     across_kernel<32>, across_kernel<64>, across_kernel<128>,
                                     across_kernel<256>};
    for (size_t i = 0; i < SS_COUNT(kernels); i++)
        if (size == 4 * HEIGHT << i)
            return kernels[i];
    return nullptr;
}

} // namespace

bool ss_fgn_can_split(const ss_device *device, const ss_fgn_spec &spec)
{
    return !spec.wide && across_for(spec.size) && COLUMN_BYTES <= ss_gpu_of(device)->shared_bytes;
}

ss_status ss_fgn_split(ss_device *device, const ss_fgn_work &work, ss_complex *transforms,
                       ss_error *err)
{
    const int columns = work.spec.size / HEIGHT, pairs = ss_paths_pairs(work.paths);
    const int run = ss_min(16, columns / 2), groups = ss_max(1, columns / POINTS);
    const int width = groups > 1 ? WIDTH : 256;
    const size_t across_bytes = groups > 1 ? sizeof(ss_complex) * columns * WIDTH : 0;
    const across kernel = across_for(work.spec.size);
    if (ss_allow_shared(column_kernel, COLUMN_BYTES, err) ||
        ss_allow_shared(kernel, across_bytes, err))
        return err->status;
    column_kernel<<<dim3(columns / 2 / run, 2 * pairs), THREADS, COLUMN_BYTES, ss_stream(device)>>>(
        work, run, transforms);
    kernel<<<dim3(HEIGHT / width, pairs), dim3(width, groups), across_bytes, ss_stream(device)>>>(
        transforms);
    return ss_launched("make long paths", err);
}
