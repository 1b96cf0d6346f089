/* Computes the anchor bins of engines/acquire/subbands.h, by overlap-save FFT. */
#pragma once

#include "engines/acquire/caf.h"
#include "gpu/common/fft.cuh"

#include <climits>
#include <cuda_fp16.h>

enum ss_acquire_fft_path { SS_ACQUIRE_FFT_FUSED, SS_ACQUIRE_FFT_FOUR_STEP, SS_ACQUIRE_FFT_CUFFT };

/* A range of Doppler bins, without its end. */
struct ss_acquire_bin_range {
    int begin, end;
};

/* Initialise this to zeros, and then set its device. */
struct ss_acquire_anchor_bins {
    ss_device *device;
    ss_acquire_grid grid;
    ss_acquire_fft_blocks blocks; /* The FFT blocks of one snapshot. */
    int snapshots;
    ss_acquire_fft_path path; /* The FFT size and the GPU's shared memory decide this. */
    ss_gpu_fft_cache ffts;
    ss_buffer spectra;  /* The samples' spectra, as [snapshot][block][size]. */
    ss_buffer replicas; /* The replicas' spectra, or for the four-step FFT the code's levels. */
    ss_buffer lags;     /* The output, as [anchor bin][snapshot][block][pitch]. */
    int search_end;     /* The Doppler bin at which the current search ends. */
    /* On the fused path, the Doppler bins whose sub-bands have spectra in `replicas`. */
    ss_acquire_bin_range with_replicas;
};

/* A request asks for the anchor bins of neighbouring sub-bands, numbered through all of them. */
struct ss_acquire_anchor_request {
    int first_bin; /* The first Doppler bin of the first sub-band. */
    int subbands, subband_bins;
    int anchors; /* The anchor bins in each sub-band. */
    double anchor_offsets[SS_ACQUIRE_MAX_ANCHORS];
    bool half_precision; /* The lags are __half2 instead of ss_complex. cuFFT cannot do that. */
};

/* Returns the frequency of a sub-band's anchor bin, in Doppler bins. */
inline __device__ double ss_acquire_anchor_frequency(const ss_acquire_anchor_request &request,
                                                     int subband, int anchor)
{
    return request.first_bin + subband * request.subband_bins + request.anchor_offsets[anchor];
}

/* Returns the FFT blocks of all snapshots, which lie one after another. */
inline ss_acquire_fft_blocks ss_acquire_all_blocks(const ss_acquire_anchor_bins &bins)
{
    return {bins.blocks.size, bins.blocks.hop, bins.blocks.count * bins.snapshots};
}

/* Returns the distance between the FFT blocks in `lags`. Each has `hop` valid lags. */
inline int ss_acquire_lag_pitch(const ss_acquire_anchor_bins &bins)
{
    return bins.path == SS_ACQUIRE_FFT_FUSED ? bins.blocks.hop : bins.blocks.size;
}

/* Returns the size in `lags` of one anchor bin. */
inline size_t ss_acquire_anchor_bytes(const ss_acquire_anchor_bins &bins, bool half_precision)
{
    return (half_precision ? sizeof(__half2) : sizeof(ss_complex)) * ss_acquire_lag_pitch(bins) *
           ss_acquire_all_blocks(bins).count;
}

/* These read and write a lag of either precision. */
inline __device__ ss_complex ss_acquire_lag_f32(ss_complex lag)
{
    return lag;
}

inline __device__ ss_complex ss_acquire_lag_f32(__half2 lag)
{
    return {__low2float(lag), __high2float(lag)};
}

inline __device__ void ss_acquire_lag_store(ss_complex lag, ss_complex *to)
{
    *to = lag;
}

inline __device__ void ss_acquire_lag_store(ss_complex lag, __half2 *to)
{
    *to = __floats2half2_rn(lag.re, lag.im);
}

/* Cuts the snapshots into FFT blocks, and keeps their spectra. */
ss_status ss_acquire_anchor_bins_load(ss_acquire_anchor_bins *bins, const ss_acquire_grid *grid,
                                      const ss_complex *samples, int snapshots, ss_error *err);

/* Starts a search up to a Doppler bin. Its requests must rise, and share one code and one plan. */
inline void ss_acquire_anchor_bins_start(ss_acquire_anchor_bins *bins, int bin_end)
{
    bins->search_end = bin_end;
    bins->with_replicas = {INT_MIN, INT_MIN};
}

/* Fills `lags`. An anchor bin's bits do not depend on the other sub-bands of the request. */
ss_status ss_acquire_anchor_bins_run(ss_acquire_anchor_bins *bins,
                                     const ss_acquire_anchor_request &request,
                                     const ss_gnss_code &code, ss_error *err);

void ss_acquire_anchor_bins_release(ss_acquire_anchor_bins *bins);
