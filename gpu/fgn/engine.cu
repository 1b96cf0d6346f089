/* Fractional Gaussian noise on the GPU. This file owns the workspace, chooses the FFT variant that
 * is fastest for a spec, and queues the kernels that gpu/fgn/launch.cuh declares. */
#include "gpu/fgn/engine.h"

#include "gpu/fgn/launch.cuh"

#include <cstdlib>
#include <initializer_list>

struct ss_fgn_generator {
    ss_device *device;
    ss_fgn_spec embedded; /* The spec that `amplitudes` was computed for. */
    ss_gpu_fft_cache ffts;
    ss_buffer amplitudes, transforms, segment_sums; /* ss_fgn_args describes these three. */
    ss_buffer columns; /* What the four-step variant's first kernel passes to its second. */
};

namespace
{

struct fft_variant {
    ss_status (*launch)(ss_fgn_generator *generator, const ss_fgn_args &args, ss_error *err);
    ss_fgn_summed summed;
    size_t pitch;          /* The pitch of ss_fgn_args.transforms. */
    bool needs_transforms; /* The variant needs that buffer even if no later kernel reads it. */
};

ss_status launch_fused(ss_fgn_generator *generator, const ss_fgn_args &args, ss_error *err)
{
    return ss_fgn_fused_launch(generator->device, args, err);
}

ss_status launch_four_step(ss_fgn_generator *generator, const ss_fgn_args &args, ss_error *err)
{
    const size_t pairs = ss_fgn_pairs(args.paths);
    const size_t points = pairs * (args.spec.size + 2 * SS_FGN_COLUMN_POINTS);
    if (ss_buffer_reserve(generator->device, &generator->columns, sizeof(ss_complex) * points, err))
        return err->status;
    return ss_fgn_four_step_launch(generator->device, args,
                                   static_cast<ss_complex *>(generator->columns.data), err);
}

ss_status launch_cufft(ss_fgn_generator *generator, const ss_fgn_args &args, ss_error *err)
{
    return ss_fgn_cufft_launch(generator->device, args, &generator->ffts, err);
}

fft_variant choose_variant(const ss_device *device, const ss_fgn_spec &spec)
{
    const size_t size = spec.size;
    if (ss_fgn_fused_supports(device, spec))
        return {launch_fused, {spec.lags, 1}, size / 2, false};
    if (ss_fgn_four_step_supports(device, spec)) {
        const int lags = spec.lags ? SS_FGN_LAG_GROUP : 0;
        return {launch_four_step, {lags, ss_fgn_four_step_segments(spec)}, size / 2, false};
    }
    return {launch_cufft, {0, 0}, size, true};
}

/* Computes the amplitudes, unless those of the previous call still serve. */
ss_status update_amplitudes(ss_fgn_generator *generator, const ss_fgn_spec &spec, ss_error *err)
{
    if (ss_fgn_same_embedding(&spec, &generator->embedded))
        return SS_OK;
    if (ss_fgn_embed(generator->device, spec, &generator->ffts, &generator->transforms,
                     &generator->amplitudes, err))
        return err->status;
    generator->embedded = spec;
    return SS_OK;
}

ss_status generate(ss_fgn_generator *generator, const ss_fgn_spec *spec, ss_fgn_paths paths,
                   void *samples, double *lag_sums, ss_error *err)
{
    ss_device *device = generator->device;
    const fft_variant variant = choose_variant(device, *spec);
    const bool stores_running_sum = samples && spec->cumulative;
    const bool keeps_increments =
        variant.needs_transforms || stores_running_sum || variant.summed.lags < spec->lags;
    const size_t pairs = ss_fgn_pairs(paths);
    const size_t transform_bytes =
        keeps_increments ? 2 * ss_fgn_real_bytes(spec) * pairs * variant.pitch : 0;
    const size_t sum_bytes = sizeof(double) * pairs * ss_fgn_sums_per_pair(*spec, variant.summed);
    if (update_amplitudes(generator, *spec, err) ||
        ss_buffer_reserve(device, &generator->transforms, transform_bytes, err) ||
        ss_buffer_reserve(device, &generator->segment_sums, sum_bytes, err))
        return err->status;
    const ss_fgn_args args = {*spec,
                              paths,
                              generator->amplitudes.data,
                              transform_bytes ? generator->transforms.data : nullptr,
                              variant.pitch,
                              samples,
                              static_cast<double *>(generator->segment_sums.data),
                              ss_gpu_philox(spec->seed)};
    if (variant.launch(generator, args, err))
        return err->status;
    const cudaStream_t stream = ss_gpu_stream(device);
    ss_fgn_lag_sums_launch(stream, args, variant.summed, lag_sums);
    if (stores_running_sum)
        ss_fgn_running_sum_launch(stream, args);
    return ss_gpu_check_launch("make fractional noise", err);
}

/* cuFFT may choose another algorithm for another number of paths, which would change their bits. */
bool takes_groups(const ss_fgn_generator *generator, const ss_fgn_spec *spec)
{
    return choose_variant(generator->device, *spec).launch != launch_cufft;
}

/* The GPU idles between calls, and while a call's last CUDA blocks end. The fused variant can take
 * longer calls, because its transforms need no workspace. */
int most_chunks(const ss_fgn_generator *generator, const ss_fgn_spec *spec)
{
    return ss_fgn_fused_supports(generator->device, *spec) ? SS_FGN_MAX_CHUNKS : 1;
}

ss_fgn_generator *create(ss_device *device, ss_error *err)
{
    auto *generator = static_cast<ss_fgn_generator *>(ss_calloc(sizeof(ss_fgn_generator), err));
    if (generator)
        generator->device = device;
    return generator;
}

void destroy(ss_fgn_generator *generator)
{
    ss_gpu_fft_cache_release(generator->device, &generator->ffts);
    for (ss_buffer *buffer : {&generator->amplitudes, &generator->columns, &generator->transforms,
                              &generator->segment_sums})
        ss_buffer_release(generator->device, buffer);
    free(generator);
}

} // namespace

const ss_fgn_engine ss_gpu_fgn = {create, destroy, generate, takes_groups, most_chunks};
