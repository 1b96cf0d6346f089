/* Computes the anchor bins in one fused kernel. It multiplies the spectra, takes the inverse FFT in
 * shared memory, and stores the lags that have not wrapped around. */
#include "gpu/acquire/anchor_kernels.cuh"
#include "gpu/common/block_fft.cuh"

namespace
{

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
    const int left = args.blocks.hop - static_cast<int>(threadIdx.x);
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        if (i * THREADS < left)
            ss_acquire_lag_store(points[i], lags + i * THREADS);
}

/* A CUDA block computes one FFT block of one anchor bin. The anchor bins of an FFT block follow
 * each other, so that its spectrum stays in the cache. */
template <int SIZE>
__global__ void SS_BLOCK_FFT_BOUNDS(SIZE) anchor_kernel(const __grid_constant__ fused_args args)
{
    constexpr int POINTS = ss_block_fft_points(SIZE), THREADS = ss_block_fft_threads(SIZE);
    extern __shared__ ss_complex shared[];
    const unsigned block = blockIdx.x / args.anchors, anchor = blockIdx.x % args.anchors;
    const ss_complex *spectrum = args.spectra + size_t{block} * SIZE + threadIdx.x;
    const ss_complex *replica = args.replicas + anchor * SIZE + threadIdx.x;
    ss_complex points[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        points[i] = ss_cmul(spectrum[i * THREADS], ss_conj(replica[i * THREADS]));
    ss_block_fft<SIZE>(points, shared);
    const size_t first =
        (size_t{anchor} * args.blocks.count + block) * args.blocks.hop + threadIdx.x;
    if (args.half_precision)
        store_lags<__half2, THREADS>(points, args, first);
    else
        store_lags<ss_complex, THREADS>(points, args, first);
}

/* Returns the kernel for this FFT size, or null if there is none. */
auto kernel_for(int size)
{
    return size == 4096    ? anchor_kernel<4096>
           : size == 8192  ? anchor_kernel<8192>
           : size == 16384 ? anchor_kernel<16384>
                           : nullptr;
}

} // namespace

bool ss_acquire_can_fuse_anchors(const ss_device *device, int size)
{
    return kernel_for(size) && ss_block_fft_shared_bytes(size) <= ss_gpu_of(device)->shared_bytes;
}

ss_status ss_acquire_run_fused_anchors(const ss_acquire_anchor_bins &bins,
                                       const ss_acquire_anchor_request &request, ss_error *err)
{
    const fused_args args = {ss_acquire_all_blocks(bins),
                             request.anchors * request.subbands,
                             static_cast<const ss_complex *>(bins.spectra.data),
                             static_cast<const ss_complex *>(bins.replicas.data),
                             bins.lags.data,
                             request.half_precision};
    const int size = args.blocks.size;
    const auto kernel = kernel_for(size);
    if (ss_gpu_allow_shared(kernel, ss_block_fft_shared_bytes(size), err))
        return err->status;
    kernel<<<args.blocks.count * args.anchors, ss_block_fft_threads(size),
             ss_block_fft_shared_bytes(size), ss_gpu_stream(bins.device)>>>(args);
    return ss_gpu_check_launch("compute the anchor bins", err);
}
