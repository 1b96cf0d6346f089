/* Computes the anchor bins by a four-step FFT, whose size N = R M is too large for one CUDA block.
 * Row r of a spectrum Z holds its M points Z[R k + r]. With e(x) = exp(2 pi i x), the inverse FFT
 * is
 *
 *     y[j + M q] = sum over r < R of Y_r[j] e(r j / N) e(r q / R)
 *     Y_r[j] = sum over k < M of Z[R k + r] e(k j / M)
 *
 * The first kernel makes the rows Y_r, and the second turns each column j into lags, in place. */
#include "gpu/acquire/anchor_kernels.cuh"
#include "gpu/common/block_fft.cuh"

namespace
{

constexpr int ROW = 4096; /* M, the points in a row. */
constexpr int POINTS = ss_block_fft_points(ROW), THREADS = ss_block_fft_threads(ROW);
constexpr int MAX_ROWS = SS_TWIDDLE_ROOTS;

struct row_args {
    ss_acquire_grid grid;
    ss_acquire_anchor_request request;
    ss_acquire_fft_blocks blocks;
    int blocks_each; /* The FFT blocks that a CUDA block takes. */
    const __half *levels;
    const ss_complex *spectra;
    void *lags;
};

/* The CUDA grid is the FFT blocks by their points. */
__global__ void order_kernel(const ss_complex *__restrict__ natural, int rows,
                             ss_complex *__restrict__ by_row)
{
    const size_t first = size_t{blockIdx.x} * rows * ROW;
    const int i = blockIdx.y * THREADS + threadIdx.x;
    by_row[first + i] = natural[first + i % ROW * rows + i / ROW];
}

/* Gives the code's level at each sample of a period, and zeros after it. */
__global__ void level_kernel(const __grid_constant__ ss_gnss_code code, int period, __half *levels)
{
    const int64_t n = blockIdx.x * THREADS + threadIdx.x;
    levels[n] =
        n < period
            ? ss_gnss_subchip_level(&code, static_cast<int>(n * code.modulation.subchips / period))
            : 0.0f;
}

/* Computes a row of the conjugate spectrum of ss_acquire_replica_sample. For an anchor bin of f
 * cycles a sample, and with u = r / N - f, that row is the inverse FFT over j of
 *
 *     gain e(f (P - 1) / 2) sum over q of level[j + M q] e(u (j + M q)) */
__device__ void replica_row(const row_args &args, double bin, int row, ss_complex (&points)[POINTS],
                            ss_complex *shared)
{
    const ss_acquire_grid *grid = &args.grid;
    const double f = ss_acquire_doppler_hz(grid, bin) / ss_acquire_sample_rate_hz(grid);
    const double u = static_cast<double>(row) / args.blocks.size - f;
    /* A period has at most N / 2 samples, so these phasors reach its end. */
    static_assert(THREADS * THREADS >= MAX_ROWS * ROW / 2);
    shared[threadIdx.x] = ss_phasor_cycles(u * (THREADS * threadIdx.x));
    __syncthreads();
    for (int first = 0; first * THREADS < grid->period; first += POINTS)
#pragma unroll
        for (int i = 0; i < POINTS; i++)
            points[i] = ss_cscale_add(shared[first + i],
                                      args.levels[(first + i) * THREADS + threadIdx.x], points[i]);
    const ss_complex own = ss_cscale(ss_phasor_cycles(u * threadIdx.x + f * (grid->period - 1) / 2),
                                     ss_acquire_replica_gain(grid, args.blocks.size));
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        points[i] = ss_cmul(points[i], own);
    ss_block_fft<ROW>(points, shared);
}

__device__ void load_row(const ss_complex *from, ss_complex (&points)[POINTS])
{
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        points[i] = from[i * THREADS];
}

/* A CUDA block computes one row of a replica's spectrum, and keeps it in registers for that row of
 * several FFT blocks. The CUDA grid is the groups of FFT blocks, by the rows, by the anchor bins.
 */
template <typename Lag>
__global__ void __launch_bounds__(THREADS, 2) row_kernel(const __grid_constant__ row_args args)
{
    __shared__ ss_complex shared[ss_block_fft_padded(ROW, ROW)];
    const int anchors = args.request.anchors, size = args.blocks.size;
    const int begin = blockIdx.x * args.blocks_each,
              end = min(begin + args.blocks_each, args.blocks.count);
    const size_t first = size_t{1} * begin * size + blockIdx.y * ROW + threadIdx.x;
    const ss_complex *spectrum = args.spectra + first;
    Lag *lags =
        static_cast<Lag *>(args.lags) + size_t{blockIdx.z} * args.blocks.count * size + first;
    ss_complex replica[POINTS] = {}, next[POINTS];
    load_row(spectrum, next);
    replica_row(
        args, ss_acquire_anchor_frequency(args.request, blockIdx.z / anchors, blockIdx.z % anchors),
        blockIdx.y, replica, shared);
#pragma unroll 1
    for (int block = begin; block < end; block++, lags += size) {
        ss_complex points[POINTS];
#pragma unroll
        for (int i = 0; i < POINTS; i++)
            points[i] = ss_cmul(next[i], replica[i]);
        if (block + 1 < end)
            load_row(spectrum += size, next);
        ss_block_fft<ROW>(points, shared);
#pragma unroll
        for (int i = 0; i < POINTS; i++)
            ss_acquire_lag_store(points[i], lags + i * THREADS);
    }
}

/* A thread takes one column, and stores the lags that have not wrapped around. The FFT blocks go in
 * reverse, so that those which the first kernel wrote last are still in the cache. */
template <typename Lag, int ROWS> __global__ void column_kernel(Lag *lags, int hop)
{
    const unsigned group = gridDim.x - 1 - blockIdx.x;
    const int column = group % (ROW / THREADS) * THREADS + threadIdx.x;
    lags += size_t{group / (ROW / THREADS)} * ROWS * ROW + column;
    ss_complex points[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        points[r] = ss_acquire_lag_f32(lags[r * ROW]);
    ss_butterfly<true>(points,
                       ss_twiddle_powers<ROWS>(static_cast<float>(column), ROWS * ROW).powers);
#pragma unroll
    for (int q = 0; q < ROWS; q++)
        if (column + q * ROW < hop)
            ss_acquire_lag_store(points[q], lags + q * ROW);
}

template <typename Lag> auto column_kernel_for(int rows)
{
    return rows == 2    ? column_kernel<Lag, 2>
           : rows == 4  ? column_kernel<Lag, 4>
           : rows == 8  ? column_kernel<Lag, 8>
           : rows == 16 ? column_kernel<Lag, 16>
                        : column_kernel<Lag, MAX_ROWS>;
}

/* Each CUDA block pays one FFT for its replica. So it takes as many FFT blocks as it can while the
 * GPU stays full, which changes no bit. */
int choose_blocks_each(const ss_device *device, int blocks, int rows)
{
    enum { CUDA_BLOCKS_PER_MULTIPROCESSOR = 2, MOST = 16 };
    const int64_t groups =
        ss_max(1, CUDA_BLOCKS_PER_MULTIPROCESSOR * ss_gpu_of(device)->multiprocessors / rows);
    return ss_ceil_div(blocks, ss_max(groups, ss_ceil_div(blocks, MOST)));
}

template <typename Lag>
ss_status launch(const ss_acquire_anchor_bins &bins, const ss_acquire_anchor_request &request,
                 ss_error *err)
{
    const ss_acquire_fft_blocks blocks = ss_acquire_all_blocks(bins);
    const int rows = blocks.size / ROW, anchors = request.anchors * request.subbands;
    const row_args args = {bins.grid,
                           request,
                           blocks,
                           choose_blocks_each(bins.device, blocks.count, rows * anchors),
                           static_cast<const __half *>(bins.replicas.data),
                           static_cast<const ss_complex *>(bins.spectra.data),
                           bins.lags.data};
    const cudaStream_t stream = ss_gpu_stream(bins.device);
    row_kernel<Lag>
        <<<dim3(ss_ceil_div(blocks.count, args.blocks_each), rows, anchors), THREADS, 0, stream>>>(
            args);
    column_kernel_for<Lag>(rows)<<<anchors * blocks.count *(ROW / THREADS), THREADS, 0, stream>>>(
        static_cast<Lag *>(args.lags), blocks.hop);
    return ss_gpu_check_launch("compute the anchor bins", err);
}

} // namespace

bool ss_acquire_has_four_step(int size)
{
    return size > ROW && size <= MAX_ROWS * ROW;
}

ss_status ss_acquire_order_for_four_step(const ss_acquire_anchor_bins &bins,
                                         const ss_complex *spectra, ss_error *err)
{
    const ss_acquire_fft_blocks blocks = ss_acquire_all_blocks(bins);
    order_kernel<<<dim3(blocks.count, blocks.size / THREADS), THREADS, 0,
                   ss_gpu_stream(bins.device)>>>(spectra, blocks.size / ROW,
                                                 static_cast<ss_complex *>(bins.spectra.data));
    return ss_gpu_check_launch("reorder the spectra", err);
}

ss_status ss_acquire_run_four_step(ss_acquire_anchor_bins *bins,
                                   const ss_acquire_anchor_request &request,
                                   const ss_gnss_code &code, ss_error *err)
{
    const int levels = ss_ceil_div(bins->grid.period, ROW) * ROW;
    if (ss_buffer_reserve(bins->device, &bins->replicas, levels * sizeof(__half), err))
        return err->status;
    level_kernel<<<levels / THREADS, THREADS, 0, ss_gpu_stream(bins->device)>>>(
        code, bins->grid.period, static_cast<__half *>(bins->replicas.data));
    return (request.half_precision ? launch<__half2> : launch<ss_complex>)(*bins, request, err);
}
