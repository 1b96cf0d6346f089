/* The host functions that queue the kernels of the GPU's fGn engine, in the order in which
 * gpu/fgn/engine.cu calls them. */
#pragma once

#include "gpu/common/fft.cuh"
#include "gpu/fgn/args.cuh"

/* Fills `amplitudes` for the spec, in its precision and in the layout that its FFT variant reads.
 * It overwrites `scratch`. */
ss_status ss_fgn_embed(ss_device *device, const ss_fgn_spec &spec, ss_gpu_fft_cache *ffts,
                       ss_buffer *scratch, ss_buffer *amplitudes, ss_error *err);

/* Three FFT variants lead from the amplitudes to the increments. Each fills args.samples, unless
 * that is null or the spec is cumulative. Each also leaves the first half of every transform in
 * args.transforms, unless that is null. */

/* The fused variant makes short paths in one kernel. It also sums all lags, with one segment
 * for each pair. */
bool ss_fgn_fused_supports(const ss_device *device, const ss_fgn_spec &spec);
ss_status ss_fgn_fused_launch(ss_device *device, const ss_fgn_args &args, ss_error *err);

/* The four-step variant makes long f32 paths in two kernels, if the circulant's size is a power of
 * two. It also sums the first group of lags, with ss_fgn_four_step_segments segments for each pair.
 * It cuts the spectrum into C columns, and reads the amplitudes as [column][FFT point] for columns
 * 0 to C / 2. `columns` must have room for that many columns of both paths of every pair. */
constexpr int SS_FGN_COLUMN_POINTS = 8192;
bool ss_fgn_four_step_supports(const ss_device *device, const ss_fgn_spec &spec);
int ss_fgn_four_step_segments(const ss_fgn_spec &spec);
ss_status ss_fgn_four_step_launch(ss_device *device, const ss_fgn_args &args, ss_complex *columns,
                                  ss_error *err);

/* The cuFFT variant serves every spec, and sums no lags. It works in args.transforms, whose pitch
 * must be the circulant's size. */
ss_status ss_fgn_cufft_launch(ss_device *device, const ss_fgn_args &args, ss_gpu_fft_cache *ffts,
                              ss_error *err);

/* The lag sums that an FFT variant leaves in args.segment_sums. */
struct ss_fgn_summed {
    int lags;     /* The number of lags, from lag 0. */
    int segments; /* The number of segments of each pair. */
};

/* The most chunks whose lag sums one call can add up. */
constexpr int SS_FGN_MAX_CHUNKS = 8;

/* Returns the number of doubles that args.segment_sums needs for each pair. */
size_t ss_fgn_sums_per_pair(const ss_fgn_spec &spec, ss_fgn_summed summed);

/* Adds the call's lag sums to `lag_sums`. The lags that the FFT variant has not summed come from
 * args.transforms. The caller checks this launch and the next. */
void ss_fgn_lag_sums_launch(cudaStream_t stream, const ss_fgn_args &args, ss_fgn_summed summed,
                            double *lag_sums);

/* Fills args.samples with the scaled running sums of the increments in args.transforms. */
void ss_fgn_running_sum_launch(cudaStream_t stream, const ss_fgn_args &args);
