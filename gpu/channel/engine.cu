/* The channel engine on the GPU. The files apply_*.cu hold the kernels of `apply`. */
#include "gpu/channel/engine.h"

#include "gpu/channel/apply.cuh"
#include "gpu/channel/ofdm.cuh"
#include "gpu/common/fft.cuh"
#include "gpu/common/kernel.cuh"

#include <cstdlib>

struct ss_channel_fft_plans {
    ss_gpu_fft_cache cache;
};

namespace
{

constexpr int THREADS = 256;

SS_CHANNEL_KERNELS(SS_GPU_KERNEL)

ss_status apply(ss_device *device, const ss_channel_apply_args *args, ss_error *err)
{
    if (args->unquantized || args->filter.length == 1 ||
        ss_channel_segment_samples(&args->filter) < SS_CHANNEL_TENSOR_TILE)
        return ss_channel_apply_direct(device, args, err);
    return ss_channel_suits_warpgroups(device, *args)
               ? ss_channel_apply_in_warpgroups(device, args, err)
               : ss_channel_apply_tensor(device, args, err);
}

/* Each thread decides the QAM symbols of one draw. A warp stays within one row, and each row takes
 * `warps` warps. A full band has a kernel of its own, which needs fewer registers. */
template <bool GUARDED>
__global__ void decide_kernel(const __grid_constant__ ss_channel_receive_args args, int warps)
{
    uint32_t row = blockIdx.x * (THREADS / SS_WARP_SIZE) + threadIdx.x / SS_WARP_SIZE;
    const int lane = static_cast<int>(threadIdx.x % SS_WARP_SIZE);
    const int draw = ss_take_index(&row, warps) * SS_WARP_SIZE + lane;
    ss_channel_error_sums sums = {};
    if (static_cast<int>(row) < ss_channel_span_rows(&args.sent) &&
        draw < ss_channel_row_draws(&args.sent))
        sums = ss_channel_decide_used(&args, row, draw, GUARDED);
    const unsigned bit_errors = ss_warp_sum(sums.bit_errors);
    if (lane == 0 && bit_errors)
        ss_atomic_add(&args.bit_errors[row / args.sent.antennas], bit_errors);
    double squares[] = {sums.squared_error};
    ss_block_sum<THREADS>(squares);
    if (threadIdx.x == 0)
        ss_fixed_sum_add(args.squared_error, ss_fixed_sum_of(squares[0]));
}

ss_status decide(ss_device *device, const ss_channel_receive_args *args, ss_error *err)
{
    const int64_t warps = ss_ceil_div(ss_channel_row_draws(&args->sent), SS_WARP_SIZE);
    const unsigned blocks =
        ss_ceil_div(warps * ss_channel_span_rows(&args->sent), THREADS / SS_WARP_SIZE);
    const auto kernel =
        args->waveform.guard_subcarriers > 0 ? decide_kernel<true> : decide_kernel<false>;
    kernel<<<blocks, THREADS, 0, ss_gpu_stream(device)>>>(*args, static_cast<int>(warps));
    return ss_gpu_check_launch("count bit errors", err);
}

ss_status fft(ss_device *device, ss_channel_fft_plans **plans, ss_complex *data, size_t items,
              int size, bool inverse, ss_error *err)
{
    if (!*plans)
        *plans = static_cast<ss_channel_fft_plans *>(ss_calloc(sizeof **plans, err));
    if (!*plans)
        return err->status;
    return ss_gpu_fft(device, &(*plans)->cache, CUFFT_C2C, data, size,
                      static_cast<int>(items / size), inverse ? CUFFT_INVERSE : CUFFT_FORWARD, err);
}

void release_plans(ss_device *device, ss_channel_fft_plans *plans)
{
    ss_gpu_fft_cache_release(device, &plans->cache);
    free(plans);
}

} // namespace

const ss_channel_engine ss_gpu_channel = {SS_CHANNEL_KERNELS(SS_KERNEL_INITIALIZER) apply,
                                          decide,
                                          fft,
                                          release_plans,
                                          ss_channel_can_fuse_ofdm,
                                          ss_channel_make_ofdm};
