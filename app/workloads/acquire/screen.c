/* Tells satellites from noise, tones and the cross-correlation of other satellites.
 *
 * Peaks are taken from the highest down. Each is judged by the rest of its own Doppler row, which
 * interference lifts along with it, and a satellite is subtracted before the next is judged.
 */
#include "app/workloads/acquire/peak.h"

#include "core/numerics.h"

#include <stdlib.h>
#include <string.h>

double ss_noise_threshold(const ss_searcher *s, double false_alarm)
{
    const double cells = (double)s->grid.rows * (s->delay_end - s->delay_begin);
    return ss_gamma_threshold(s->grid.noncoherent, false_alarm / cells) / s->grid.noncoherent;
}

/* The peak's own cell, and the moments of its row without two chips to either side of it. */
static ss_status measure(ss_searcher *s, const ss_peak *peak, ss_row *row, ss_error *err)
{
    const int period = s->grid.period, reach = (int)ss_ceil_div(2L * period, SS_CHIPS);
    ss_query query = ss_searcher_query(s, peak->prn, peak->row, peak->row + 1);
    query.delay_begin = peak->delay;
    query.delay_end = peak->delay + 1;
    query.skip_begin = (int)ss_wrap(peak->delay - reach, period);
    query.skip_count = 2 * reach + 1;
    return ss_searcher_row(s, &query, row, err);
}

/* In noise a row of mean u has variance v = u^2 / K, and the threshold lies (threshold - 1) u above
 * u.
 *
 * Interference that changes from window to window still has a gamma law, whose scale is v / u.
 * A satellite that was not subtracted instead adds the same pattern in every window, of deviation
 * sqrt(v - u^2 / K). That pattern's highest cells are few, so less is allowed for the noise on
 * them.
 */
static bool stands_out(const ss_row *row, int windows, double threshold)
{
    const double pattern_peak = getenv("TC") ? atof(getenv("TC")) : 14,
                 noise_share = getenv("TS") ? atof(getenv("TS")) : 0.6;
    const double u = row->mean, v = row->variance, over_noise = (threshold - 1) * u;
    const double over_gamma = (threshold - 1) * windows * v / u;
    const double over_pattern =
        pattern_peak * sqrt(fmax(0, v - u * u / windows)) + noise_share * over_noise;
    if (getenv("TD"))
        fprintf(stderr, "ROW %g %g %g\n", (row->peak - u) / over_noise, over_gamma / over_noise,
                sqrt(fmax(0, v - u * u / windows)) / over_noise);
    return row->peak - u > fmax(over_noise, fmax(over_gamma, over_pattern));
}

static ss_track track_of(const ss_grid *grid, const ss_peak *peak)
{
    /* A window's replica keeps the nominal chip rate, so it meets the signal in mid-window. */
    const double origin = peak->delay - ss_grid_drift(grid, peak->fine_row) / 2;
    const ss_ca_code code = ss_ca_code_of(peak->prn);
    return ss_track_of(&code, ss_grid_rate_hz(grid), ss_grid_doppler_hz(grid, peak->fine_row),
                       origin);
}

static ss_status judge(ss_searcher *s, double threshold, ss_peak *peak, ss_error *err)
{
    ss_row row;
    if (measure(s, peak, &row, err))
        return err->status;
    peak->detected = stands_out(&row, s->grid.noncoherent, threshold);
    if (!peak->detected)
        return SS_OK;
    peak->signal = row.peak;
    const ss_track track = track_of(&s->grid, peak);
    return ss_searcher_subtract(s, &track, err);
}

/* With every satellite gone, itself included, what is left of a peak's row is its noise. */
static ss_status separate_noise(ss_searcher *s, ss_peak *peak, ss_error *err)
{
    ss_row row;
    if (measure(s, peak, &row, err))
        return err->status;
    peak->noise = row.mean;
    peak->signal -= row.mean;
    return SS_OK;
}

static int by_falling_power(const void *a, const void *b)
{
    const ss_peak *first = *(ss_peak *const *)a, *second = *(ss_peak *const *)b;
    return first->power == second->power  ? first->prn - second->prn
           : first->power < second->power ? 1
                                          : -1;
}

/* PRNs 34 and 37 are one code, so nothing can tell them apart. */
static bool share_code(const ss_peak *a, const ss_peak *b)
{
    return (a->prn == 34 && b->prn == 37) || (a->prn == 37 && b->prn == 34);
}

ss_status ss_peaks_screen(ss_searcher *s, double threshold, ss_peak *peaks, size_t count,
                          ss_error *err)
{
    ss_peak *order[SS_LAST_PRN];
    for (size_t i = 0; i < count; i++)
        order[i] = &peaks[i];
    qsort((void *)order, count, sizeof *order, by_falling_power);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && share_code(order[i - 1], order[i])) {
            order[i]->detected = order[i - 1]->detected;
            order[i]->signal = order[i - 1]->signal;
        } else if (judge(s, threshold, order[i], err)) {
            return err->status;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (peaks[i].detected && separate_noise(s, &peaks[i], err))
            return err->status;
    return SS_OK;
}
