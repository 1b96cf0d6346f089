/* Computes the anchor bins in one fused kernel. It multiplies the spectra, takes the inverse FFT in
 * shared memory, and stores the lags that have not wrapped around. */
#include "gpu/acquire/anchor_kernels.cuh"
#include "gpu/common/block_fft.cuh"

namespace
{

extern __shared__ ss_complex shared[];

struct fused_args {
    ss_acquire_fft_blocks blocks;
    int anchors;
    const ss_complex *spectra, *replicas;
    void *lags;
    bool half_precision;
};

template <typename Lag, int THREADS, int POINTS>
__device__ void store_lags(const ss_complex (&points)[POINTS], const fused_args &args, size_t first)
{
    Lag *lags = ss_gpu_keep_in_registers(static_cast<Lag *>(args.lags) + first);
    const int remaining = args.blocks.hop - static_cast<int>(threadIdx.x);
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        if (i * THREADS < remaining)
            ss_acquire_lag_store(points[i], lags + i * THREADS);
}

/* Returns this thread's first point of an FFT block's spectrum. */
template <int SIZE> __device__ const ss_complex *spectrum_of(const fused_args &args, unsigned block)
{
    return ss_gpu_keep_in_registers(args.spectra + size_t{block} * SIZE + threadIdx.x);
}

/* Computes one FFT block of one anchor bin. `spectrum(i)` is the thread's point i of the block's
 * spectrum. */
template <int SIZE, typename Spectrum>
__device__ void correlate(const fused_args &args, unsigned block, unsigned anchor,
                          Spectrum spectrum)
{
    constexpr int POINTS = ss_block_fft_points(SIZE), THREADS = ss_block_fft_threads(SIZE);
    const ss_complex *replica =
        ss_gpu_keep_in_registers(args.replicas + anchor * SIZE + threadIdx.x);
    ss_complex points[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        points[i] = ss_cmul(spectrum(i), ss_conj(replica[i * THREADS]));
    ss_block_fft<SIZE>(points, shared);
    const size_t first =
        (size_t{anchor} * args.blocks.count + block) * args.blocks.hop + threadIdx.x;
    if (args.half_precision)
        store_lags<__half2, THREADS>(points, args, first);
    else
        store_lags<ss_complex, THREADS>(points, args, first);
}

/* A CUDA block computes one FFT block of one anchor bin. The anchor bins of an FFT block follow
 * each other, so that its spectrum stays in the cache. */
template <int SIZE>
__global__ void SS_BLOCK_FFT_BOUNDS(SIZE) anchor_kernel(const __grid_constant__ fused_args args)
{
    const unsigned block = blockIdx.x / args.anchors;
    const ss_complex *spectrum = spectrum_of<SIZE>(args, block);
    correlate<SIZE>(args, block, blockIdx.x % args.anchors,
                    [=](int i) { return spectrum[i * ss_block_fft_threads(SIZE)]; });
}

/* A multiprocessor holds only one of the longest FFTs, so nothing hides the time of its loads.
 * Where shared memory allows, the next kernel saves nearly half of them. Its CUDA blocks each take
 * a range of the same work, and keep an FFT block's spectrum from one anchor bin to the next. A
 * thread keeps KEPT_POINTS of it in shared memory, and the others in registers. */
constexpr int LONGEST = 16384, KEPT_POINTS = 21;
constexpr size_t KEEPING_BYTES = ss_block_fft_shared_bytes(LONGEST) +
                                 sizeof(ss_complex) * KEPT_POINTS * ss_block_fft_threads(LONGEST);

__global__ void SS_BLOCK_FFT_BOUNDS(LONGEST)
    keeping_anchor_kernel(const __grid_constant__ fused_args args)
{
    constexpr int POINTS = ss_block_fft_points(LONGEST), THREADS = ss_block_fft_threads(LONGEST);
    ss_complex *kept = shared + ss_block_fft_padded(LONGEST, LONGEST) + threadIdx.x;
    ss_complex others[POINTS - KEPT_POINTS] = {};
    const auto point = [&](int i) -> ss_complex & {
        return i < KEPT_POINTS ? kept[i * THREADS] : others[i - KEPT_POINTS];
    };
    const ss_gpu_share own = ss_gpu_block_share(args.blocks.count * args.anchors);
#pragma unroll 1
    for (int at = own.begin; at < own.end; at++) {
        const int block = at / args.anchors, anchor = at % args.anchors;
        if (at == own.begin || anchor == 0) {
            const ss_complex *spectrum = spectrum_of<LONGEST>(args, block);
#pragma unroll
            for (int i = 0; i < POINTS; i++)
                point(i) = spectrum[i * THREADS];
        }
        correlate<LONGEST>(args, block, anchor, point);
    }
}

/* Turns replicas into their spectra, one in each CUDA block. Conjugates on both sides make the
 * inverse FFT a forward one. */
template <int SIZE> __global__ void SS_BLOCK_FFT_BOUNDS(SIZE) spectrum_kernel(ss_complex *replicas)
{
    constexpr int POINTS = ss_block_fft_points(SIZE), THREADS = ss_block_fft_threads(SIZE);
    replicas += blockIdx.x * SIZE + threadIdx.x;
    ss_complex points[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        points[i] = ss_conj(replicas[i * THREADS]);
    ss_block_fft<SIZE>(points, shared);
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        replicas[i * THREADS] = ss_conj(points[i]);
}

struct kernels {
    void (*spectrum)(ss_complex *);
    void (*anchor)(fused_args);
};

/* Returns the kernels for this FFT size, or nulls if there are none. */
kernels kernels_for(int size)
{
    return size == 4096      ? kernels{spectrum_kernel<4096>, anchor_kernel<4096>}
           : size == 8192    ? kernels{spectrum_kernel<8192>, anchor_kernel<8192>}
           : size == LONGEST ? kernels{spectrum_kernel<LONGEST>, anchor_kernel<LONGEST>}
                             : kernels{};
}

template <typename Args>
ss_status launch(const ss_acquire_anchor_bins &bins, void (*kernel)(Args), int blocks,
                 size_t shared_bytes, Args args, ss_error *err)
{
    if (ss_gpu_allow_shared(kernel, shared_bytes, err))
        return err->status;
    kernel<<<blocks, ss_block_fft_threads(bins.blocks.size), shared_bytes,
             ss_gpu_stream(bins.device)>>>(args);
    return ss_gpu_check_launch("compute the anchor bins", err);
}

} // namespace

bool ss_acquire_can_fuse_anchors(const ss_device *device, int size)
{
    return kernels_for(size).anchor &&
           ss_block_fft_shared_bytes(size) <= ss_gpu_of(device)->shared_bytes;
}

ss_status ss_acquire_transform_replicas(const ss_acquire_anchor_bins &bins, int count,
                                        ss_error *err)
{
    const int size = bins.blocks.size;
    return launch(bins, kernels_for(size).spectrum, count, ss_block_fft_shared_bytes(size),
                  static_cast<ss_complex *>(bins.replicas.data), err);
}

ss_status ss_acquire_run_fused_anchors(const ss_acquire_anchor_bins &bins,
                                       const ss_acquire_anchor_request &request,
                                       const ss_complex *replicas, ss_error *err)
{
    const fused_args args = {ss_acquire_all_blocks(bins),
                             request.anchors * request.subbands,
                             static_cast<const ss_complex *>(bins.spectra.data),
                             replicas,
                             bins.lags.data,
                             request.half_precision};
    const ss_gpu *gpu = ss_gpu_of(bins.device);
    const int size = args.blocks.size, ffts = args.blocks.count * args.anchors;
    if (size == LONGEST && request.anchors > 1 && KEEPING_BYTES <= gpu->shared_bytes)
        return launch(bins, keeping_anchor_kernel, ss_min(ffts, gpu->multiprocessors),
                      KEEPING_BYTES, args, err);
    return launch(bins, kernels_for(size).anchor, ffts, ss_block_fft_shared_bytes(size), args, err);
}
