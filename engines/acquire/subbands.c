#include "engines/acquire/subbands.h"

#include "math/cholesky.h"
#include "math/complex.h"

const char *const ss_acquire_method_names[] = {
    [SS_ACQUIRE_FAST] = "fast", [SS_ACQUIRE_EXACT] = "exact", NULL};

/* The planner narrows the sub-bands until the workspace fits in this. It always plans for a GPU's
 * workspace, so that every device gets the same sub-bands. */
static const double max_workspace_bytes = 2.5e9;

/* The widest sub-band that each number of evenly spaced anchor bins can serve, measured from its
 * first interpolated bin to its last. The widths are for a code period of 1 ms, and a longer period
 * divides them. tests/unit/acquire.c checks the bounds that the widths keep:
 *
 *   fast   A signal 125 Hz from its interpolated bin loses less than 0.28 dB. The offset alone
 *          costs 0.22 dB of that.
 *   exact  An interpolated bin errs by less than 1e-6 of its RMS, as a single-precision FFT does.
 */
static const double max_width_hz[2][SS_ACQUIRE_MAX_ANCHORS + 1] = {
    [SS_ACQUIRE_FAST] = {0, 0, 500, 1250, 2250, 3000, 4000, 5000, 5750, 6750, 7750},
    [SS_ACQUIRE_EXACT] = {0, 0, 0, 25, 100, 250, 500, 800, 1050, 1350, 1700}};

/* Returns the number of Doppler bins that share an interpolated bin in the fast method. They lie
 * within an eighth of a cycle per code period of it, and no comb has more than
 * SS_ACQUIRE_MAX_COMB_BINS of them. In the sliding sum they also share its code shifts, so over the
 * whole search they must stay within 32 carrier cycles of it, which is 0.02 chips of C/A. */
static int fast_bins_per_interp(const ss_acquire_grid *grid)
{
    enum { MAX_DRIFT_CYCLES = 32 };
    const double span_s =
        grid->wipes_off ? 0 : 1e-3 * ss_acquire_coherent_ms(grid) * (grid->noncoherent - 1);
    const double step_hz = ss_acquire_doppler_hz(grid, 1);
    const int in_quarter_cycle = grid->coherent * grid->oversampling / 2;
    const int bins =
        (int)ss_min(in_quarter_cycle, 2L * grid->oversampling * SS_ACQUIRE_MAX_COMB_BINS);
    const double within_drift =
        span_s > 0 ? 1 + 2 * MAX_DRIFT_CYCLES / (span_s * step_hz) : INFINITY;
    return (int)fmax(1, fmin(fmin(bins, grid->bins), within_drift));
}

/* Returns the number of anchor bins that a sub-band needs. This exceeds SS_ACQUIRE_MAX_ANCHORS if
 * the sub-band is too wide. */
static int anchors_needed(const ss_acquire_subband_plan *plan, const ss_acquire_grid *grid,
                          ss_acquire_method method)
{
    const double width_hz = ss_acquire_doppler_hz(
        grid, (plan->interps - 1) * plan->bins_per_interp * grid->modulation.period_ms);
    int anchors = 1;
    while (anchors <= SS_ACQUIRE_MAX_ANCHORS && max_width_hz[method][anchors] < width_hz)
        anchors++;
    return (int)ss_min(anchors, plan->interps);
}

/* Returns the correlation of two unit tones that lie `bins` Doppler bins apart, over a code period
 * that is centred on time 0. */
static long double tone_correlation(const ss_acquire_grid *grid, long double bins)
{
    const long double angle = bins * M_PIl / (2 * grid->coherent * grid->oversampling);
    return angle == 0 ? 1 : sinl(angle) / (grid->period * sinl(angle / grid->period));
}

/* Fits the tone of each interpolated bin to the tones of the anchor bins by least squares. The
 * fitted tone is scaled to unit power, so that noise keeps its level. Close anchor bins are nearly
 * dependent, which is why the fit needs long double and a ridge. */
static void fit_weights(ss_acquire_subband_plan *plan)
{
    const ss_acquire_grid *grid = &plan->grid;
    const int n = plan->anchors;
    const long double ridge = 1e-14L;
    long double gram[SS_ACQUIRE_MAX_ANCHORS * SS_ACQUIRE_MAX_ANCHORS];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            gram[i * n + j] = tone_correlation(grid, (long double)plan->anchor_offsets[i] -
                                                         plan->anchor_offsets[j]) +
                              (i == j ? ridge : 0);
    ss_cholesky_factor(gram, n);
    for (int interp = 0; interp < plan->interps; interp++) {
        const long double centre =
            interp * plan->bins_per_interp + (plan->bins_per_interp - 1) / 2.0L;
        long double target[SS_ACQUIRE_MAX_ANCHORS], weights[SS_ACQUIRE_MAX_ANCHORS], power = 0;
        for (int i = 0; i < n; i++)
            weights[i] = target[i] = tone_correlation(grid, centre - plan->anchor_offsets[i]);
        ss_cholesky_solve(gram, n, weights);
        for (int i = 0; i < n; i++)
            power += weights[i] * target[i];
        for (int i = 0; i < n; i++)
            plan->weights[interp][i] = (float)(weights[i] / sqrtl(power));
    }
}

void ss_acquire_plan_layout(ss_acquire_subband_plan *plan, const ss_acquire_grid *grid,
                            ss_acquire_method method)
{
    if (method == plan->method && ss_acquire_grids_are_equal(grid, &plan->grid))
        return;
    *plan = (ss_acquire_subband_plan){*grid, method, .first_bin = grid->first_bin,
                                      .bins_per_interp = 1};
    if (method == SS_ACQUIRE_FAST)
        plan->bins_per_interp = fast_bins_per_interp(grid);
    const int64_t total_interps = ss_ceil_div(grid->bins, plan->bins_per_interp);
    for (int64_t max_interps = SS_ACQUIRE_MAX_INTERPS; max_interps > 0; max_interps--) {
        const int64_t count = ss_max(1, ss_ceil_div(total_interps, max_interps));
        /* All sub-bands are equally wide. */
        plan->interps = (int)ss_ceil_div(total_interps, count);
        plan->anchors = anchors_needed(plan, grid, method);
        if (plan->anchors <= SS_ACQUIRE_MAX_ANCHORS &&
            ss_acquire_workspace_bytes(plan, &ss_device_budgets[SS_DEVICE_GPU]) <=
                max_workspace_bytes)
            break;
    }
    const double width = (plan->interps - 1) * plan->bins_per_interp;
    for (int anchor = 0; anchor < plan->anchors; anchor++)
        plan->anchor_offsets[anchor] =
            (plan->bins_per_interp - 1) / 2.0 + (anchor ? width * anchor / (plan->anchors - 1) : 0);
}

void ss_acquire_plan_weights(ss_acquire_subband_plan *plan)
{
    if (plan->has_weights)
        return;
    plan->has_weights = true;
    /* With as many anchor bins as interpolated bins, the two coincide and need no fit. */
    if (plan->anchors < plan->interps)
        fit_weights(plan);
    else
        for (int anchor = 0; anchor < plan->anchors; anchor++)
            plan->weights[anchor][anchor] = 1;
}

void ss_acquire_plan_subbands(ss_acquire_subband_plan *plan, const ss_acquire_grid *grid,
                              ss_acquire_method method)
{
    *plan = (ss_acquire_subband_plan){0};
    ss_acquire_plan_layout(plan, grid, method);
    ss_acquire_plan_weights(plan);
}

void ss_acquire_plan_single_bin(ss_acquire_subband_plan *plan, int bin)
{
    *plan = (ss_acquire_subband_plan){
        .first_bin = bin, .bins_per_interp = 1, .interps = 1, .anchors = 1, .weights = {{1}}};
}

ss_acquire_subband ss_acquire_subband_at(const ss_acquire_subband_plan *plan, int bin_begin,
                                         int bin_end)
{
    ss_acquire_subband subband = {.bin_begin = bin_begin};
    subband.first_bin = bin_begin - (bin_begin - plan->first_bin) % ss_acquire_subband_bins(plan);
    subband.bin_end = (int)ss_min(bin_end, subband.first_bin + ss_acquire_subband_bins(plan));
    subband.interp_begin = (bin_begin - subband.first_bin) / plan->bins_per_interp;
    subband.interp_end =
        (int)ss_ceil_div(subband.bin_end - subband.first_bin, plan->bins_per_interp);
    return subband;
}

ss_acquire_fft_blocks ss_acquire_fft_blocks_of(const ss_acquire_grid *grid)
{
    int size = 1024;
    while (size < 2.5 * grid->period)
        size *= 2;
    return ss_acquire_fft_blocks_sized(grid, size);
}

ss_acquire_fft_blocks ss_acquire_fft_blocks_sized(const ss_acquire_grid *grid, int size)
{
    enum { ALIGNMENT = 16 }; /* The hop is a multiple of this many samples. */
    ss_acquire_fft_blocks blocks = {.size = size};
    blocks.hop = (blocks.size - grid->period + 1) / ALIGNMENT * ALIGNMENT;
    /* The blocks must cover the largest code shift. That is at the centre of the last interpolated
     * bin, which can lie beyond the last Doppler bin. */
    const int overhang = 2 * grid->oversampling * SS_ACQUIRE_MAX_COMB_BINS;
    const int farthest = ss_acquire_farthest_bin(grid);
    const int max_shift =
        ss_acquire_code_shift(ss_acquire_code_drift(grid, -farthest - overhang), grid->noncoherent);
    blocks.count = (int)ss_ceil_div(ss_acquire_snapshot_samples(grid) + max_shift, blocks.hop);
    return blocks;
}

double ss_acquire_workspace_bytes(const ss_acquire_subband_plan *plan,
                                  const ss_device_budget *budget)
{
    const ss_acquire_grid *grid = &plan->grid;
    const ss_acquire_fft_blocks blocks = ss_acquire_fft_blocks_of(grid);
    const double spectra = (double)blocks.count * blocks.size;
    const double lags = (double)blocks.count * blocks.hop;
    /* A GPU stores the interpolated bins. It also stores partial statistics, as large as two
     * complex values, for every 32 code phases by 20 bit edges of a Doppler bin. A CPU interpolates
     * and sums within its cache. */
    const double partials =
        (double)ss_acquire_subband_bins(plan) *
        (double)(ss_ceil_div(grid->coherent, 20) * ss_ceil_div(grid->period, 32));
    const double work = budget->type == SS_DEVICE_GPU
                            ? plan->anchors * spectra + plan->interps * lags + 2 * partials
                            : plan->anchors * lags;
    return sizeof(ss_complex) * (spectra + work);
}
