/* The FFT variant for short paths, which takes one kernel. A CUDA block draws a pair's spectrum,
 * transforms it in shared memory and sums its lags, so only the results go to device memory. */
#include "gpu/common/block_fft.cuh"
#include "gpu/fgn/lag_sums.cuh"
#include "gpu/fgn/launch.cuh"
#include "gpu/fgn/spectrum.cuh"
#include "gpu/fgn/store.cuh"

namespace
{

/* Draws the pair's spectrum into z, in the padded layout of ss_block_fft_shared_index. */
template <int SIZE, typename Complex>
__device__ void draw_spectrum(const ss_fgn_args &args, Complex *z)
{
    constexpr int THREADS = ss_block_fft_threads(SIZE), ROUNDS = SIZE / 4 / THREADS;
    /* A round fills one band of bins in each half of the spectrum. A thread's four places within
     * those bands are the same in every round. */
    constexpr int BAND = 2 * THREADS;
    const int t = threadIdx.x % THREADS;
    const auto at = [=](int bin) { return z + ss_block_fft_padded(SIZE, bin); };
    Complex *const places[] = {at(2 * t), at(2 * t) + 1, at(BAND - 2 * t), at(BAND - 2 * t - 1)};
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        const auto put = [&](int slot, int k, Complex bin) {
            const int band = slot < 2 ? round : 2 * ROUNDS - 1 - round;
            if (round == 0 && k == SIZE / 2)
                *at(k) = bin;
            else
                places[slot][ss_block_fft_padded(SIZE, band * BAND)] = bin;
        };
        ss_fgn_draw_bins<decltype(z->re)>(args, SIZE, blockIdx.x, t, round * THREADS, put);
    }
    __syncthreads();
}

/* Sums the group of lags that starts at `lag`, from the masked increments in z. */
template <int SIZE, typename Complex>
__device__ void sum_lags(const ss_fgn_args &args, const Complex *z, int lag)
{
    constexpr int STEPS = ss_block_fft_points(SIZE) / 2;
    const int step = threadIdx.x * STEPS;
    decltype(Complex::re) sums[SS_FGN_LAG_GROUP] = {};
    /* The padding never separates the 8 increments of an aligned group, so they share one
     * lookup. */
    if (step + lag < args.spec.length)
        ss_fgn_add_lag_products<STEPS>(
            lag,
            [=](int ahead, int i) {
                return z[ss_block_fft_padded(SIZE, step + ahead + i / 8 * 8) + i % 8];
            },
            sums);
    ss_fgn_store_lag_sums<ss_block_fft_threads(SIZE)>(args, lag, sums);
}

template <int SIZE, typename Real>
__global__ void SS_BLOCK_FFT_BOUNDS_IN(SIZE, Real)
    fused_kernel(const __grid_constant__ ss_fgn_args args)
{
    constexpr int POINTS = ss_block_fft_points(SIZE);
    using Complex = ss_fgn_complex<Real>;
    extern __shared__ uint4 shared[];
    auto *z = reinterpret_cast<Complex *>(shared);
    draw_spectrum<SIZE>(args, z);
    Complex points[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        points[i] = z[ss_block_fft_shared_index<SIZE>(i)];
    ss_block_fft<SIZE>(points, z);
    /* The first half of the transform holds the paths. It can go back to shared memory without a
     * barrier, because each thread overwrites only what it alone has read. */
#pragma unroll
    for (int i = 0; i < POINTS / 2; i++)
        z[ss_block_fft_shared_index<SIZE>(i)] = points[i];
    /* The lag sums read a little past the first half, so one more FFT point is masked. */
    ss_fgn_mask_increments(args, blockIdx.x, threadIdx.x, ss_block_fft_threads(SIZE),
                           POINTS / 2 + 1,
                           [=](int i) { return z + ss_block_fft_shared_index<SIZE>(i); });
    ss_fgn_store_increments<POINTS / 2>(args, blockIdx.x, threadIdx.x, ss_block_fft_threads(SIZE),
                                        points);
    __syncthreads();
    /* Most jobs have only the first group. Its constant lag lets it read each increment once. */
    if (args.spec.lags)
        sum_lags<SIZE>(args, z, 0);
    for (int lag = SS_FGN_LAG_GROUP; lag < args.spec.lags; lag += SS_FGN_LAG_GROUP)
        sum_lags<SIZE>(args, z, lag);
}

using kernel_pointer = void (*)(ss_fgn_args);

/* Returns the kernel for a spec, or null if there is none. */
kernel_pointer kernel_for(const ss_fgn_spec &spec)
{
    static const kernel_pointer kernels[][2] = {
        {fused_kernel<512, float>, fused_kernel<512, double>},
        {fused_kernel<1024, float>, fused_kernel<1024, double>},
        {fused_kernel<2048, float>, fused_kernel<2048, double>},
        {fused_kernel<4096, float>, fused_kernel<4096, double>},
        {fused_kernel<8192, float>, fused_kernel<8192, double>},
        {fused_kernel<16384, float>, nullptr}};
    for (size_t i = 0; i < SS_COUNT(kernels); i++)
        if (spec.size == SS_FGN_MIN_FUSED_SIZE << i)
            return kernels[i][spec.f64];
    return nullptr;
}

size_t shared_bytes(const ss_fgn_spec &spec)
{
    return ss_block_fft_shared_bytes(spec.size, 2 * ss_fgn_real_bytes(&spec));
}

} // namespace

bool ss_fgn_fused_supports(const ss_device *device, const ss_fgn_spec &spec)
{
    constexpr size_t LAG_SUM_BYTES = sizeof(float) * SS_FGN_LAG_GROUP * SS_WARP_SIZE;
    return kernel_for(spec) &&
           shared_bytes(spec) + LAG_SUM_BYTES <= ss_gpu_of(device)->shared_bytes;
}

ss_status ss_fgn_fused_launch(ss_device *device, const ss_fgn_args &args, ss_error *err)
{
    const kernel_pointer kernel = kernel_for(args.spec);
    if (ss_gpu_allow_shared(kernel, shared_bytes(args.spec), err))
        return err->status;
    kernel<<<ss_fgn_pairs(args.paths), ss_block_fft_threads(args.spec.size),
             shared_bytes(args.spec), ss_gpu_stream(device)>>>(args);
    return ss_gpu_check_launch("make short paths", err);
}
