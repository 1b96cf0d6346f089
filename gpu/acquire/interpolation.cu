#include "gpu/acquire/interpolation.cuh"

#include "gpu/common/runtime.cuh"

namespace
{

constexpr int THREADS = 256;

/* Two neighbouring lags, so that one instruction loads or stores both. */
template <typename Lag> struct alignas(2 * sizeof(Lag)) pair {
    Lag a, b;
};

/* A thread takes one pair of lags, counted through all FFT blocks. The lags that wrapped around lie
 * between `hop` and `pitch`, and are dropped. */
template <typename Anchor, typename Interp>
__global__ void interpolate_kernel(const pair<Anchor> *__restrict__ anchors,
                                   ss_acquire_fft_blocks blocks, int pitch,
                                   const __grid_constant__ ss_acquire_subband_plan plan,
                                   ss_acquire_subband subband, pair<Interp> *__restrict__ interps)
{
    const unsigned hop_pairs = blocks.hop / 2, interp_pairs = hop_pairs * blocks.count;
    const unsigned i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= interp_pairs)
        return;
    const size_t block_pairs = pitch / 2, anchor_pairs = block_pairs * blocks.count;
    anchors += i / hop_pairs * block_pairs + i % hop_pairs;
    pair<ss_complex> y[SS_ACQUIRE_MAX_ANCHORS] = {};
#pragma unroll
    for (int anchor = 0; anchor < SS_ACQUIRE_MAX_ANCHORS; anchor++)
        if (anchor < plan.anchors) {
            const pair<Anchor> lags = anchors[anchor * anchor_pairs];
            y[anchor] = {ss_acquire_lag_f32(lags.a), ss_acquire_lag_f32(lags.b)};
        }
    interps += i;
    for (int interp = subband.interp_begin; interp < subband.interp_end;
         interp++, interps += interp_pairs) {
        pair<ss_complex> sum = {};
#pragma unroll
        for (int anchor = 0; anchor < SS_ACQUIRE_MAX_ANCHORS; anchor++) {
            sum.a = ss_cscale_add(y[anchor].a, plan.weights[interp][anchor], sum.a);
            sum.b = ss_cscale_add(y[anchor].b, plan.weights[interp][anchor], sum.b);
        }
        pair<Interp> rounded;
        ss_acquire_lag_store(sum.a, &rounded.a);
        ss_acquire_lag_store(sum.b, &rounded.b);
        *interps = rounded;
    }
}

template <typename Anchor, typename Interp>
ss_status launch(const ss_acquire_anchor_bins &anchors, const ss_acquire_subband_plan &plan,
                 const ss_acquire_subband &subband, ss_buffer *interps, ss_error *err)
{
    const ss_acquire_fft_blocks blocks = ss_acquire_all_blocks(anchors);
    const int64_t lags = int64_t{blocks.hop} * blocks.count;
    if (ss_buffer_reserve(anchors.device, interps, plan.interps * lags * sizeof(Interp), err))
        return err->status;
    interpolate_kernel<<<ss_ceil_div(lags / 2, THREADS), THREADS, 0,
                         ss_gpu_stream(anchors.device)>>>(
        static_cast<const pair<Anchor> *>(anchors.lags.data), blocks, ss_acquire_lag_pitch(anchors),
        plan, subband, static_cast<pair<Interp> *>(interps->data));
    return ss_gpu_check_launch("make the interpolated bins", err);
}

} // namespace

ss_status ss_acquire_interpolate(const ss_acquire_anchor_bins &anchors,
                                 const ss_acquire_anchor_request &request,
                                 const ss_acquire_subband_plan &plan,
                                 const ss_acquire_subband &subband, bool half_precision,
                                 ss_buffer *interps, ss_error *err)
{
    const auto run = request.half_precision ? launch<__half2, __half2>
                     : half_precision       ? launch<ss_complex, __half2>
                                            : launch<ss_complex, ss_complex>;
    return run(anchors, plan, subband, interps, err);
}
