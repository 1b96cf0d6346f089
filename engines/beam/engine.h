/* The beam engine computes the Jones matrices of MWA tiles, for one chunk of directions at a time:
 *
 *  1. patterns.h prepares the patterns of one frequency on the device.
 *  2. The caller uploads the chunk's angles, or has a kernel of directions.h, import.h or sky.h
 *     fill them. For the sky's basis, it also calls `parallactic_angles`.
 *  3. `interpolate` or `evaluate_directly` gives each pattern's value in each direction.
 *  4. `form_beams` turns those values into the tiles' Jones matrices, powers and peak keys.
 *  5. `gather_peaks` merges those keys into the peaks of the chunks before.
 *  6. The kernels of reduction.h can average the powers over the tiles, and sum them over the sky.
 *
 * A pattern is a Jones matrix as a function of direction (evaluation.h). An analytic model
 * (analytic.h) is evaluated from its formula. The FEE model (fee.h) becomes a Fourier series
 * (series.h), which is summed directly or interpolated from a table (spline.h). docs/beam.md has
 * the formulas. */
#pragma once

#include "engines/beam/reduction.h"
#include "engines/beam/sky.h"

/* These kernels are written once for both devices, as core/kernel.h describes. */
#define SS_BEAM_KERNELS(X)                                                                         \
    X(generate_directions, ss_beam_directions, ss_beam_generate_item)                              \
    X(import_directions, ss_beam_import_args, ss_beam_import_item)                                 \
    X(import_j2000, ss_beam_import_args, ss_beam_import_j2000_item)                                \
    X(turn_j2000, ss_beam_sky_args, ss_beam_turn_item)                                             \
    X(place_image_pixels, ss_beam_sky_args, ss_beam_image_pixel_item)                              \
    X(place_map_pixels, ss_beam_sky_args, ss_beam_map_pixel_item)                                  \
    X(blank_off_sphere, ss_beam_blank_args, ss_beam_blank_item)                                    \
    X(add_jones, ss_beam_add_args, ss_beam_add_item)                                               \
    X(average_tiles, ss_beam_average_args, ss_beam_average_item)                                   \
    X(integrate_sky, ss_beam_integrate_args, ss_beam_integrate_item)                               \
    X(gather_peaks, ss_beam_gather_args, ss_beam_gather_item)                                      \
    X(parallactic_angles, ss_beam_directions, ss_beam_parallactic_item)                            \
    X(make_row_harmonics, ss_beam_patterns, ss_beam_row_harmonics_item)                            \
    X(fill_table, ss_beam_patterns, ss_beam_table_item)                                            \
    X(evaluate_directly, ss_beam_evaluate_args, ss_beam_evaluate_directly_item)

typedef struct {
    SS_BEAM_KERNELS(SS_KERNEL_MEMBER)
    /* Fills `eval->values` from the spline table, which the patterns must have. */
    ss_status (*interpolate)(ss_device *device, const ss_beam_evaluate_args *eval, ss_error *err);
    /* Computes the tiles' outputs from `eval->values`. If the directions have parallactic angles,
     * it rotates each Jones matrix to the sky's basis. */
    ss_status (*form_beams)(ss_device *device, const ss_beam_evaluate_args *eval,
                            const ss_beam_form_args *form, ss_error *err);
    /* Says whether `interpolate_and_form` can take these patterns. */
    bool (*can_fuse)(ss_device *device, const ss_beam_patterns *patterns);
    /* Does the work of `interpolate` and `form_beams` in one fused kernel. It does not use
     * `eval->values`, and it computes Sobol directions itself without reading their angles. */
    ss_status (*interpolate_and_form)(ss_device *device, const ss_beam_evaluate_args *eval,
                                      const ss_beam_form_args *form, ss_error *err);
    bool sorts_directions; /* `interpolate` can make use of `eval->sort_workspace`. */
} ss_beam_engine;
