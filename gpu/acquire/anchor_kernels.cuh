/* The project's own kernels for the anchor bins. They multiply the spectra and take the inverse FFT
 * in shared memory, where cuFFT would need further passes through the device's memory. */
#pragma once

#include "gpu/acquire/anchor_bins.cuh"

/* ---- FFTs that one CUDA block can hold ---- */

/* Says whether there is a fused kernel for this FFT size that fits the GPU's shared memory. */
bool ss_acquire_can_fuse_anchors(const ss_device *device, int size);

/* Turns the first `count` of `bins.replicas` into their spectra. */
ss_status ss_acquire_transform_replicas(const ss_acquire_anchor_bins &bins, int count,
                                        ss_error *err);

/* Computes the lags of a request from the replicas' spectra, which lie as [anchor bin][size]. It
 * stores only the lags that have not wrapped around. */
ss_status ss_acquire_run_fused_anchors(const ss_acquire_anchor_bins &bins,
                                       const ss_acquire_anchor_request &request,
                                       const ss_complex *replicas, ss_error *err);

/* ---- Longer FFTs, which take two kernels ---- */

bool ss_acquire_has_four_step(int size);

/* Copies the samples' spectra into `bins.spectra`, in the order that the four-step FFT reads. */
ss_status ss_acquire_order_for_four_step(const ss_acquire_anchor_bins &bins,
                                         const ss_complex *spectra, ss_error *err);

/* Computes the lags of a request, with the replicas' spectra too. */
ss_status ss_acquire_run_four_step(ss_acquire_anchor_bins *bins,
                                   const ss_acquire_anchor_request &request,
                                   const ss_gnss_code &code, ss_error *err);
