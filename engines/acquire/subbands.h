/* The sub-band planner decides how the Doppler bins of a search share their correlations over one
 * code period.
 *
 * Let x be the samples, fs their rate, and c the replica of the code, which has P samples. A
 * coherent sum at Doppler f adds T values of the correlation y_f, whose index t is called the lag:
 *
 *     y_f[t] = sum over n < P of x[t + n] c[n] exp(-2 pi i f n / fs)
 *
 * It is only one period long, so y_f changes slowly with f, and few frequencies need an FFT:
 *
 *   anchor bin        y_f for every t, computed by FFT. Identifiers say `anchor`.
 *   interpolated bin  y_f at another f, computed as a weighted sum of anchor bins. It serves one
 *                     Doppler bin, or in `fast` those within an eighth of a cycle per period.
 *                     Identifiers say `interp`.
 *   sub-band          The interpolated bins that are made from one set of anchor bins.
 */
#pragma once

#include "core/device.h"
#include "engines/acquire/grid.h"

SS_BEGIN_C

enum {
    SS_ACQUIRE_MAX_ANCHORS = 10, /* The most anchor bins in a sub-band. */
    SS_ACQUIRE_MAX_INTERPS = 64, /* The most interpolated bins in a sub-band. */
    SS_ACQUIRE_MAX_COMB_BINS = 5 /* The most Doppler bins in a comb, which caf.h defines. */
};

typedef enum { SS_ACQUIRE_FAST, SS_ACQUIRE_EXACT } ss_acquire_method;
extern const char *const ss_acquire_method_names[];

/* The sub-bands of a search follow each other upwards from `first_bin`, and all have this
 * layout. */
typedef struct {
    ss_acquire_grid grid; /* The grid and the method for which the plan was made. */
    ss_acquire_method method;
    int first_bin;
    int bins_per_interp; /* The Doppler bins that an interpolated bin serves. */
    int interps;         /* The interpolated bins in a sub-band. */
    int anchors;         /* The anchor bins in a sub-band. */
    /* The frequency of each anchor bin, in Doppler bins above the first of its sub-band. */
    double anchor_offsets[SS_ACQUIRE_MAX_ANCHORS];
    bool has_weights;
    /* Each interpolated bin is the sum of the anchor bins times its row of these weights. */
    float weights[SS_ACQUIRE_MAX_INTERPS][SS_ACQUIRE_MAX_ANCHORS];
} ss_acquire_subband_plan;

/* Plans the sub-bands for all Doppler bins of the grid. The plan depends only on the grid and the
 * method, so a bin's result does not depend on which other bins are searched with it. */
void ss_acquire_plan_subbands(ss_acquire_subband_plan *plan, const ss_acquire_grid *grid,
                              ss_acquire_method method);

/* These two do the work of ss_acquire_plan_subbands in two stages. The first is quick, and fills
 * everything but the weights. `plan` must start as zeros, and is kept if it already has this grid
 * and method. */
void ss_acquire_plan_layout(ss_acquire_subband_plan *plan, const ss_acquire_grid *grid,
                            ss_acquire_method method);
void ss_acquire_plan_weights(ss_acquire_subband_plan *plan);

/* Plans an exact search of one Doppler bin, which is then its own anchor bin. It does not set
 * `grid` or `method`. */
void ss_acquire_plan_single_bin(ss_acquire_subband_plan *plan, int bin);

/* Returns the number of Doppler bins in a sub-band. */
SS_INLINE int ss_acquire_subband_bins(const ss_acquire_subband_plan *plan)
{
    return plan->interps * plan->bins_per_interp;
}

/* The part of one sub-band that a query asks for. */
typedef struct {
    int first_bin; /* The first Doppler bin of the whole sub-band. */
    /* The interpolated bins that are needed, counted in the sub-band. */
    int interp_begin, interp_end;
    int bin_begin, bin_end; /* The Doppler bins that are asked for. */
} ss_acquire_subband;

/* Returns the part of a sub-band from `bin_begin` to the sub-band's end, or to `bin_end` if that
 * comes first. */
ss_acquire_subband ss_acquire_subband_at(const ss_acquire_subband_plan *plan, int bin_begin,
                                         int bin_end);

/* The blocks of an overlap-save correlation. Block b transforms `size` samples, starting at sample
 * b * hop, and yields `hop` lags. */
typedef struct {
    int size, hop, count;
} ss_acquire_fft_blocks;

/* Returns blocks of the default size, which is the least power of two that holds 2.5 code periods
 * and is at least 1024. */
ss_acquire_fft_blocks ss_acquire_fft_blocks_of(const ss_acquire_grid *grid);

/* Returns blocks of another size, for a back end that is faster with it. The size must be a power
 * of two that holds two code periods or more. */
ss_acquire_fft_blocks ss_acquire_fft_blocks_sized(const ss_acquire_grid *grid, int size);

/* Returns the workspace that the search of one snapshot needs on a device with this budget. It
 * leaves out the back ends' small buffers. */
double ss_acquire_workspace_bytes(const ss_acquire_subband_plan *plan,
                                  const ss_device_budget *budget);

SS_END_C
