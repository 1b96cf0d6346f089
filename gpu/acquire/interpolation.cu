#include "gpu/acquire/interpolation.cuh"

#include "gpu/common/runtime.cuh"

#include <cstring>

namespace
{

constexpr int THREADS = 128;

/* Neighbouring lags, which move 16 bytes at a time. They are copied as plain words, because the
 * compiler would give each __half2 an instruction of its own. */
template <typename Lag, int LAGS> struct lag_group {
    static constexpr int WORDS = LAGS * sizeof(Lag) / sizeof(uint4);
    Lag lags[LAGS];

    __device__ void load(const Lag *from)
    {
#pragma unroll
        for (int i = 0; i < WORDS; i++) {
            const uint4 word = __ldg(reinterpret_cast<const uint4 *>(from) + i);
            memcpy(static_cast<void *>(lags + i * LAGS / WORDS), &word, sizeof word);
        }
    }

    __device__ void store(Lag *to) const
    {
        uint4 word;
        static_assert(sizeof word == sizeof lags);
        memcpy(&word, static_cast<const void *>(lags), sizeof word);
        *reinterpret_cast<uint4 *>(to) = word;
    }
};

/* The lags that a thread takes. */
template <typename Interp> constexpr int LAGS_OF = sizeof(uint4) / sizeof(Interp);

template <typename Interp, int LAGS>
__device__ void interpolate(const ss_complex (&y)[LAGS][SS_ACQUIRE_MAX_ANCHORS],
                            const float *weights, Interp *to)
{
    lag_group<Interp, LAGS> rounded;
#pragma unroll
    for (int n = 0; n < LAGS; n++) {
        ss_complex sum = {};
#pragma unroll
        for (int anchor = 0; anchor < SS_ACQUIRE_MAX_ANCHORS; anchor++)
            sum = ss_cscale_add(y[n][anchor], weights[anchor], sum);
        ss_acquire_lag_store(sum, &rounded.lags[n]);
    }
    rounded.store(to);
}

/* A thread takes one group of lags, counted through all FFT blocks. The lags that wrapped around
 * lie between `hop` and `pitch`, and are dropped. */
template <typename Anchor, typename Interp>
__global__ void __launch_bounds__(THREADS)
    interpolate_kernel(const Anchor *anchors, ss_acquire_fft_blocks blocks, int pitch,
                       const __grid_constant__ ss_acquire_subband_plan plan,
                       ss_acquire_subband subband, Interp *interps)
{
    constexpr int LAGS = LAGS_OF<Interp>;
    const unsigned hop = blocks.hop, interp_lags = hop * blocks.count;
    const unsigned first = (blockIdx.x * THREADS + threadIdx.x) * LAGS;
    if (first >= interp_lags)
        return;
    const size_t anchor_lags = size_t{1} * pitch * blocks.count;
    anchors += size_t{first / hop} * pitch + first % hop;
    lag_group<Anchor, LAGS> loaded[SS_ACQUIRE_MAX_ANCHORS] = {};
    ss_complex y[LAGS][SS_ACQUIRE_MAX_ANCHORS];
#pragma unroll
    for (int anchor = 0; anchor < SS_ACQUIRE_MAX_ANCHORS; anchor++, anchors += anchor_lags)
        if (anchor < plan.anchors)
            loaded[anchor].load(anchors);
#pragma unroll
    for (int i = 0; i < LAGS * SS_ACQUIRE_MAX_ANCHORS; i++)
        y[i % LAGS][i / LAGS] = ss_acquire_lag_f32(loaded[i / LAGS].lags[i % LAGS]);
    interps += first;
#pragma unroll 1
    for (int interp = subband.interp_begin; interp < subband.interp_end;
         interp++, interps += interp_lags)
        interpolate(y, plan.weights[interp], interps);
}

template <typename Anchor, typename Interp>
ss_status launch(const ss_acquire_anchor_bins &anchors, const ss_acquire_subband_plan &plan,
                 const ss_acquire_subband &subband, ss_buffer *interps, ss_error *err)
{
    const ss_acquire_fft_blocks blocks = ss_acquire_all_blocks(anchors);
    const int64_t lags = int64_t{blocks.hop} * blocks.count;
    if (ss_buffer_reserve(anchors.device, interps, plan.interps * lags * sizeof(Interp), err))
        return err->status;
    interpolate_kernel<<<ss_ceil_div(lags / LAGS_OF<Interp>, THREADS), THREADS, 0,
                         ss_gpu_stream(anchors.device)>>>(
        static_cast<const Anchor *>(anchors.lags.data), blocks, ss_acquire_lag_pitch(anchors), plan,
        subband, static_cast<Interp *>(interps->data));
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
