/* The channel engine sends a signal through a MIMO fading channel, for one span (span.h) at a time:
 *
 *  1. transmitter.h makes the signal (waveform.h), unless the caller has its own (rows.h).
 *  2. fader.h draws the rays (fading.h) of a multipath channel (multipath.h), and turns them
 *     (taps.h) into a time-varying filter (filter.h).
 *  3. `apply` filters the signal, adds the impairments and may round to int16 (apply.h, wiener.h).
 *  4. receiver.h demodulates (demodulate.h), equalises (lmmse.h) and counts the errors
 *     (decisions.h).
 *
 * This header is the interface that each back end implements. The transmitter, the fader and the
 * receiver chain its calls in the same way on every device. docs/channel.md has the formulas. */
#pragma once

#include "core/device.h"
#include "engines/channel/adc.h"
#include "engines/channel/apply.h"
#include "engines/channel/decisions.h"
#include "engines/channel/fading.h"
#include "engines/channel/lmmse.h"
#include "engines/channel/rows.h"
#include "engines/channel/taps.h"

/* These kernels are written once for both devices, as core/kernel.h describes. */
#define SS_CHANNEL_KERNELS(X)                                                                      \
    X(make_symbols, ss_channel_symbols_args, ss_channel_symbols_item)                              \
    X(clear_guard_band, ss_channel_symbols_args, ss_channel_guard_item)                            \
    X(add_cyclic_prefix, ss_channel_prefix_args, ss_channel_prefix_item)                           \
    X(draw_rays, ss_channel_rays, ss_channel_rays_item)                                            \
    X(correlate, ss_channel_correlate_args, ss_channel_correlate_item)                             \
    X(sample_gains, ss_channel_sample_gains_args, ss_channel_sample_gains_item)                    \
    X(make_phasors, ss_channel_taps_args, ss_channel_phasors_item)                                 \
    X(expand_gains, ss_channel_taps_args, ss_channel_expand_gains_item)                            \
    X(make_taps, ss_channel_taps_args, ss_channel_taps_item)                                       \
    X(make_wiener_phase, ss_channel_wiener_args, ss_channel_wiener_item)                           \
    X(quantize, ss_channel_quantize_args, ss_channel_quantize_item)                                \
    X(scale_rows, ss_channel_scale_args, ss_channel_scale_item)                                    \
    X(measure_runs, ss_channel_measure_args, ss_channel_measure_item)                              \
    X(add_energy, ss_channel_energy_args, ss_channel_energy_item)                                  \
    X(cut_fft_windows, ss_channel_receive_args, ss_channel_cut_fft_windows_item)                   \
    X(wrap_taps, ss_channel_receive_args, ss_channel_wrap_taps_item)                               \
    X(make_lmmse_weights, ss_channel_receive_args, ss_channel_lmmse_item)

/* A back end's FFT plans. The caller's pointer to them starts as NULL, and `fft` creates them. */
typedef struct ss_channel_fft_plans ss_channel_fft_plans;

typedef struct {
    SS_CHANNEL_KERNELS(SS_KERNEL_MEMBER)
    /* Applies the channel to a signal, as apply.h describes. */
    ss_status (*apply)(ss_device *device, const ss_channel_apply_args *args, ss_error *err);
    /* Makes a hard decision on every QAM symbol that was sent, and adds up the errors. */
    ss_status (*decide)(ss_device *device, const ss_channel_receive_args *args, ss_error *err);
    /* Cuts the `items` values of `data` into rows of `size`, and replaces each row by its FFT,
     * without scaling. */
    ss_status (*fft)(ss_device *device, ss_channel_fft_plans **plans, ss_complex *data,
                     size_t items, int size, bool inverse, ss_error *err);
    void (*release_plans)(ss_device *device, ss_channel_fft_plans *plans);
    /* Says whether `make_ofdm` takes OFDM symbols of this size. Both may be NULL. */
    bool (*can_fuse_ofdm)(const ss_device *device, int fft_size);
    /* Does the work of `make_symbols`, `clear_guard_band`, `fft` and `add_cyclic_prefix` in one
     * kernel. It draws the span of QAM symbols itself, and does not read `args->ofdm_symbols`. */
    ss_status (*make_ofdm)(ss_device *device, const ss_channel_span *symbols,
                           const ss_channel_prefix_args *args, ss_error *err);
} ss_channel_engine;
