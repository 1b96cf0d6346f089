/* A CUDA block draws the QAM symbols of one OFDM symbol, transforms them in shared memory, and
 * stores the samples with their cyclic prefix. */
#include "gpu/channel/ofdm.cuh"

#include "gpu/common/block_fft.cuh"

namespace
{

constexpr int LEAST_SIZE = 512;

/* Leaves the OFDM symbol's draws in shared memory, in their own order. */
template <int SIZE>
__device__ void draw_symbols(uint64_t seed, const ss_channel_span &symbols, uint4 *draws)
{
    constexpr int DRAWS = SIZE / SS_CHANNEL_DRAW_SYMBOLS;
    const int ofdm_symbols = symbols.count / SIZE;
#pragma unroll
    for (int first = 0; first < DRAWS; first += ss_block_fft_threads(SIZE)) {
        const ss_random_bits bits =
            ss_channel_qam_draw_of(seed, &symbols, blockIdx.x / ofdm_symbols,
                                   blockIdx.x % ofdm_symbols * DRAWS + first + threadIdx.x)
                .bits;
        draws[first + threadIdx.x] = {bits.v[0], bits.v[1], bits.v[2], bits.v[3]};
    }
    __syncthreads();
}

/* Returns the QAM symbol of an FFT bin, which is 0 in the guard band. */
__device__ ss_complex symbol_at(const ss_channel_waveform &waveform, const uint4 *draws,
                                unsigned bin)
{
    const unsigned in_period = bin % SS_CHANNEL_DRAW_PERIOD;
    const uint8_t byte = reinterpret_cast<const uint8_t *>(
        draws)[bin - in_period + bin % SS_CHANNEL_DRAW_STRIDE * SS_CHANNEL_DRAW_SYMBOLS +
               in_period / SS_CHANNEL_DRAW_STRIDE];
    const bool is_guard =
        bin - ss_channel_first_guard(&waveform) < static_cast<unsigned>(waveform.guard_subcarriers);
    return ss_cscale(ss_channel_qam_of_byte(byte, waveform.levels), is_guard ? 0 : waveform.scale);
}

template <int SIZE>
__global__ void SS_BLOCK_FFT_BOUNDS(SIZE)
    ofdm_kernel(const __grid_constant__ ss_channel_span symbols,
                const __grid_constant__ ss_channel_prefix_args args)
{
    constexpr int POINTS = ss_block_fft_points(SIZE), THREADS = ss_block_fft_threads(SIZE);
    extern __shared__ uint4 shared[];
    draw_symbols<SIZE>(args.waveform.seed, symbols, shared);
    ss_complex points[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        points[i] = symbol_at(args.waveform, shared, threadIdx.x % THREADS + i * THREADS);
    ss_block_fft<SIZE>(points, reinterpret_cast<ss_complex *>(shared));
    uint32_t row = blockIdx.x;
    const int prefix = args.waveform.cyclic_prefix, own = static_cast<int>(threadIdx.x);
    /* This is the place in the row of the thread's first point. */
    const int first =
        ss_take_index(&row, args.row_symbols) * (SIZE + prefix) + prefix - args.skipped + own;
    ss_complex *samples =
        ss_gpu_keep_in_registers(args.samples + static_cast<int64_t>(row) * args.count + first);
    const auto count = static_cast<unsigned>(args.count);
#pragma unroll
    for (int i = 0; i < POINTS; i++) {
        if (static_cast<unsigned>(first + i * THREADS) < count)
            samples[i * THREADS] = points[i];
        if (own + i * THREADS >= SIZE - prefix &&
            static_cast<unsigned>(first + i * THREADS - SIZE) < count)
            samples[i * THREADS - SIZE] = points[i];
    }
}

using kernel_pointer = void (*)(ss_channel_span, ss_channel_prefix_args);

/* Returns the kernel for an FFT size, or null if there is none. */
kernel_pointer kernel_for(int size)
{
    static const kernel_pointer kernels[] = {ofdm_kernel<512>, ofdm_kernel<1024>, ofdm_kernel<2048>,
                                             ofdm_kernel<4096>, ofdm_kernel<8192>};
    for (size_t i = 0; i < SS_COUNT(kernels); i++)
        if (size == LEAST_SIZE << i)
            return kernels[i];
    return nullptr;
}

} // namespace

bool ss_channel_can_fuse_ofdm(const ss_device *device, int fft_size)
{
    return kernel_for(fft_size) &&
           ss_block_fft_shared_bytes(fft_size) <= ss_gpu_of(device)->shared_bytes;
}

ss_status ss_channel_make_ofdm(ss_device *device, const ss_channel_span *symbols,
                               const ss_channel_prefix_args *args, ss_error *err)
{
    const int size = args->waveform.fft_size;
    const kernel_pointer kernel = kernel_for(size);
    if (ss_gpu_allow_shared(kernel, ss_block_fft_shared_bytes(size), err))
        return err->status;
    kernel<<<ss_channel_span_rows(symbols) * args->row_symbols, ss_block_fft_threads(size),
             ss_block_fft_shared_bytes(size), ss_gpu_stream(device)>>>(*symbols, *args);
    return ss_gpu_check_launch("make OFDM symbols", err);
}
