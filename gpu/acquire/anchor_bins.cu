#include "gpu/acquire/anchor_kernels.cuh"
#include "gpu/common/runtime.cuh"

#include <initializer_list>

constexpr int THREADS = 256; /* The threads of a CUDA block. This divides any FFT size. */

/* Cuts the samples into overlapping FFT blocks, padded with zeros. The CUDA grid is the FFT blocks,
 * by their samples, by the snapshots. */
static __global__ void cut_kernel(const ss_complex *samples, int64_t count,
                                  ss_acquire_fft_blocks blocks, ss_complex *spectra)
{
    const int n = blockIdx.y * THREADS + threadIdx.x;
    const int64_t sample = int64_t{blockIdx.x} * blocks.hop + n;
    spectra[(int64_t{blockIdx.z} * blocks.count + blockIdx.x) * blocks.size + n] =
        sample < count ? samples[blockIdx.z * count + sample] : ss_complex_of(0, 0);
}

/* Makes the replica of each anchor bin. The CUDA grid is the samples, by a sub-band's anchor bins,
 * by the sub-bands. */
static __global__ void replica_kernel(const __grid_constant__ ss_gnss_code code,
                                      ss_acquire_grid grid,
                                      const __grid_constant__ ss_acquire_anchor_request request,
                                      int size, ss_complex *replicas)
{
    const int n = blockIdx.x * THREADS + threadIdx.x;
    replicas[(int64_t{blockIdx.z} * gridDim.y + blockIdx.y) * size + n] = ss_acquire_replica_sample(
        &code, &grid, size, ss_acquire_anchor_frequency(request, blockIdx.z, blockIdx.y), n);
}

/* Multiplies the spectra by the conjugate spectrum of each replica. A thread takes one FFT point,
 * counted through all FFT blocks. */
static __global__ void product_kernel(const ss_complex *__restrict__ spectra,
                                      const ss_complex *__restrict__ replicas, size_t size,
                                      int anchors, ss_complex *__restrict__ products)
{
    const size_t i = size_t{blockIdx.x} * THREADS + threadIdx.x;
    const size_t anchor_points = size_t{gridDim.x} * THREADS;
    const ss_complex x = spectra[i];
    replicas += i & (size - 1);
#pragma unroll 5
    for (int anchor = 0; anchor < anchors; anchor++)
        products[anchor * anchor_points + i] = ss_cmul(x, ss_conj(replicas[anchor * size]));
}

/* Transforms `calls` batches of FFT blocks. They are separate calls because cuFFT's bits can depend
 * on the size of a batch. */
static ss_status transform(ss_acquire_anchor_bins *bins, const ss_buffer &buffer, int calls,
                           int batch, int direction, ss_error *err)
{
    auto *blocks = static_cast<ss_complex *>(buffer.data);
    for (int call = 0; call < calls; call++, blocks += int64_t{batch} * bins->blocks.size)
        if (ss_gpu_fft(bins->device, &bins->ffts, CUFFT_C2C, blocks, bins->blocks.size, batch,
                       direction, err))
            return err->status;
    return SS_OK;
}

static ss_acquire_fft_path path_for(const ss_device *device, int size)
{
    return ss_acquire_can_fuse_anchors(device, size) ? SS_ACQUIRE_FFT_FUSED
           : ss_acquire_has_four_step(size)          ? SS_ACQUIRE_FFT_FOUR_STEP
                                                     : SS_ACQUIRE_FFT_CUFFT;
}

/* Halves the FFT size if that gives a faster path. Smaller blocks overlap more, but that costs less
 * than another pass through memory. */
static void choose_blocks(ss_acquire_anchor_bins *bins)
{
    int size = ss_acquire_fft_blocks_of(&bins->grid).size;
    if (size / 2 >= 2 * bins->grid.period &&
        path_for(bins->device, size / 2) < path_for(bins->device, size))
        size /= 2;
    bins->blocks = ss_acquire_fft_blocks_sized(&bins->grid, size);
    bins->path = path_for(bins->device, size);
}

ss_status ss_acquire_anchor_bins_load(ss_acquire_anchor_bins *bins, const ss_acquire_grid *grid,
                                      const ss_complex *samples, int snapshots, ss_error *err)
{
    bins->grid = *grid;
    bins->snapshots = snapshots;
    choose_blocks(bins);
    const int count = ss_acquire_all_blocks(*bins).count;
    const size_t bytes = sizeof(ss_complex) * count * bins->blocks.size;
    const bool reorders = bins->path == SS_ACQUIRE_FFT_FOUR_STEP;
    ss_buffer *natural = reorders ? &bins->lags : &bins->spectra;
    if (ss_buffer_reserve(bins->device, &bins->spectra, bytes, err) ||
        ss_buffer_reserve(bins->device, natural, bytes, err))
        return err->status;
    auto *spectra = static_cast<ss_complex *>(natural->data);
    cut_kernel<<<dim3(bins->blocks.count, bins->blocks.size / THREADS, snapshots), THREADS, 0,
                 ss_gpu_stream(bins->device)>>>(samples, ss_acquire_snapshot_samples(grid),
                                                bins->blocks, spectra);
    if (ss_gpu_check_launch("cut the samples into blocks", err) ||
        transform(bins, *natural, 1, count, CUFFT_FORWARD, err))
        return err->status;
    return reorders ? ss_acquire_order_for_four_step(*bins, spectra, err) : SS_OK;
}

static ss_status make_replicas(ss_acquire_anchor_bins *bins,
                               const ss_acquire_anchor_request &request, const ss_gnss_code &code,
                               ss_error *err)
{
    const int size = bins->blocks.size;
    if (ss_buffer_reserve(bins->device, &bins->replicas,
                          sizeof(ss_complex) * size * request.anchors * request.subbands, err))
        return err->status;
    replica_kernel<<<dim3(size / THREADS, request.anchors, request.subbands), THREADS, 0,
                     ss_gpu_stream(bins->device)>>>(code, bins->grid, request, size,
                                                    static_cast<ss_complex *>(bins->replicas.data));
    return ss_gpu_check_launch("make the replicas", err);
}

static ss_status run_cufft(ss_acquire_anchor_bins *bins, const ss_acquire_anchor_request &request,
                           const ss_gnss_code &code, ss_error *err)
{
    const ss_acquire_fft_blocks blocks = ss_acquire_all_blocks(*bins);
    if (make_replicas(bins, request, code, err) ||
        transform(bins, bins->replicas, request.subbands, request.anchors, CUFFT_FORWARD, err))
        return err->status;
    product_kernel<<<blocks.size / THREADS * blocks.count, THREADS, 0,
                     ss_gpu_stream(bins->device)>>>(static_cast<ss_complex *>(bins->spectra.data),
                                                    static_cast<ss_complex *>(bins->replicas.data),
                                                    blocks.size, request.anchors * request.subbands,
                                                    static_cast<ss_complex *>(bins->lags.data));
    if (ss_gpu_check_launch("multiply the spectra", err))
        return err->status;
    return transform(bins, bins->lags, request.subbands, request.anchors * blocks.count,
                     CUFFT_INVERSE, err);
}

/* A replica's FFT occupies only one multiprocessor, so the idle ones transform the replicas of the
 * search's later sub-bands.
 */
static ss_status run_fused(ss_acquire_anchor_bins *bins, const ss_acquire_anchor_request &request,
                           const ss_gnss_code &code, ss_error *err)
{
    const int width = request.subband_bins;
    if (request.first_bin + request.subbands * width > bins->with_replicas.end) {
        ss_acquire_anchor_request ahead = request;
        ahead.subbands = ss_max(request.subbands,
                                ss_min(ss_ceil_div(bins->search_end - request.first_bin, width),
                                       ss_gpu_of(bins->device)->multiprocessors / request.anchors));
        if (make_replicas(bins, ahead, code, err) ||
            ss_acquire_transform_replicas(*bins, ahead.subbands * ahead.anchors, err))
            return err->status;
        bins->with_replicas = {ahead.first_bin, ahead.first_bin + ahead.subbands * width};
    }
    const int64_t before = (request.first_bin - bins->with_replicas.begin) / width;
    return ss_acquire_run_fused_anchors(*bins, request,
                                        static_cast<ss_complex *>(bins->replicas.data) +
                                            before * request.anchors * bins->blocks.size,
                                        err);
}

ss_status ss_acquire_anchor_bins_run(ss_acquire_anchor_bins *bins,
                                     const ss_acquire_anchor_request &request,
                                     const ss_gnss_code &code, ss_error *err)
{
    const size_t bytes =
        ss_acquire_anchor_bytes(*bins, request.half_precision) * request.anchors * request.subbands;
    if (ss_buffer_reserve(bins->device, &bins->lags, bytes, err))
        return err->status;
    const auto run = bins->path == SS_ACQUIRE_FFT_FUSED       ? run_fused
                     : bins->path == SS_ACQUIRE_FFT_FOUR_STEP ? ss_acquire_run_four_step
                                                              : run_cufft;
    return run(bins, request, code, err);
}

void ss_acquire_anchor_bins_release(ss_acquire_anchor_bins *bins)
{
    ss_gpu_fft_cache_release(bins->device, &bins->ffts);
    for (ss_buffer *buffer : {&bins->spectra, &bins->replicas, &bins->lags})
        ss_buffer_release(bins->device, buffer);
}
