/* Peaks are judged from the highest down, and a satellite is subtracted before the next is judged.
 * If a verdict is in doubt, a short survey of all codes first clears away the strong satellites
 * that the search did not cover. */
#include "app/workloads/acquire/screen.h"

#include "app/workloads/acquire/verdict.h"

#include <stdlib.h>

typedef struct {
    ss_searcher *searcher;
    double threshold;
    const ss_peak *peaks; /* of the search */
    size_t count;
    double subtracted_power; /* as the search's cells would show it */
    bool surveyed;
    ss_error *err;
} screening;

static int by_falling_power(const void *a, const void *b)
{
    const ss_peak *first = a, *second = b;
    if (first->power == second->power)
        return first->prn - second->prn;
    return first->power < second->power ? 1 : -1;
}

static int by_prn(const void *a, const void *b)
{
    return ((const ss_peak *)a)->prn - ((const ss_peak *)b)->prn;
}

/* PRNs 34 and 37 are one code, so nothing can tell them apart. */
static bool share_code(int a, int b)
{
    return a == b || (a == 34 && b == 37) || (a == 37 && b == 34);
}

static ss_status subtract(ss_searcher *s, const ss_peak *peak, ss_error *err)
{
    const ss_grid *grid = &s->view.grid;
    /* A window's replica keeps the nominal chip rate, so it meets the signal in mid-window. */
    const double origin = peak->delay - ss_grid_drift(grid, peak->fine_row) / 2;
    const ss_ca_code code = ss_ca_code_of(peak->prn);
    const ss_track track =
        ss_track_of(&code, ss_grid_rate_hz(grid), ss_grid_doppler_hz(grid, peak->fine_row), origin);
    return ss_searcher_subtract(s, &track, err);
}

/* ---- The survey ---- */

static const double survey_false_alarm = 1e-4;

/* Sums of 1 ms, over +-10 kHz and the search's own range. Codes correlate to -19 dB at most, so a
 * satellite that gives a third of the threshold is 24 times above it: there are sums enough for
 * that. */
static ss_view survey_view(const ss_grid *searched, double threshold)
{
    ss_view view = {
        {.period = searched->period, .coherent = 1, .oversampling = 2}, 0, searched->period};
    const double step_hz = ss_grid_doppler_hz(&view.grid, 1);
    const double low_hz = fmin(-1e4, ss_grid_doppler_hz(searched, searched->first_row));
    const double high_hz =
        fmax(1e4, ss_grid_doppler_hz(searched, searched->first_row + searched->rows - 1));
    view.grid.first_row = (int)floor(low_hz / step_hz);
    view.grid.rows = (int)ceil(high_hz / step_hz) - view.grid.first_row + 1;
    const int most = searched->coherent * (searched->noncoherent + 1) - 1;
    const double weakest = 24 * (threshold - 1) / searched->coherent; /* over noise, in 1 ms */
    do
        view.grid.noncoherent = (int)ss_min(most, 3 + view.grid.noncoherent * 3 / 2);
    while (view.grid.noncoherent < most &&
           ss_noise_threshold(&view, survey_false_alarm) - 1 > weakest);
    return view;
}

static ss_status find_all_peaks(ss_searcher *s, ss_peak peaks[SS_LAST_PRN], ss_error *err)
{
    const ss_grid *grid = &s->view.grid;
    ss_bands bands;
    ss_bands_plan(&bands, grid, SS_SEARCH_FAST);
    ss_bytes rows = {0};
    ss_status status = ss_bytes_resize(&rows, grid->rows * sizeof(ss_row), err);
    for (int prn = 1; status == SS_OK && prn <= SS_LAST_PRN; prn++) {
        const ss_query query =
            ss_searcher_query(s, prn, grid->first_row, grid->first_row + grid->rows);
        status = ss_searcher_search(s, &bands, query, (ss_row *)rows.data, NULL, err);
        if (status == SS_OK)
            peaks[prn - 1] = ss_peak_of(grid, prn, (ss_row *)rows.data);
    }
    ss_bytes_free(&rows);
    return status;
}

/* Whether the search has this signal among its own peaks, and so judges it itself. */
static bool was_found(const screening *c, const ss_peak *stranger)
{
    const ss_grid *grid = &c->searcher->view.grid;
    const int reach = ss_samples_in_chips(grid, 2);
    for (const ss_peak *peak = c->peaks; peak < c->peaks + c->count; peak++)
        if (share_code(peak->prn, stranger->prn) &&
            ss_wrap(peak->delay - stranger->delay + reach, grid->period) <= 2L * reach)
            return true;
    return false;
}

/* A signal's cell, as engines scale it, grows with the periods summed: T K in the search. */
static ss_status subtract_strangers(screening *c, int search_periods)
{
    ss_searcher *s = c->searcher;
    const double threshold = ss_noise_threshold(&s->view, survey_false_alarm);
    ss_peak strangers[SS_LAST_PRN];
    if (find_all_peaks(s, strangers, c->err))
        return c->err->status;
    qsort(strangers, SS_LAST_PRN, sizeof *strangers, by_falling_power);
    double subtracted_power = 0;
    for (const ss_peak *peak = strangers; peak < strangers + SS_LAST_PRN; peak++) {
        ss_row row;
        if (was_found(c, peak) || ss_peak_is_hopeless(peak, threshold, subtracted_power))
            continue;
        if (ss_peak_measure(s, peak, &row, c->err))
            return c->err->status;
        if (!ss_peak_stands_out(&s->view.grid, &row, threshold))
            continue;
        if (subtract(s, peak, c->err))
            return c->err->status;
        subtracted_power += peak->power;
        c->subtracted_power += peak->power / s->view.grid.noncoherent * search_periods;
    }
    return SS_OK;
}

static ss_status survey(screening *c)
{
    ss_searcher *s = c->searcher;
    const ss_view own = s->view;
    c->surveyed = true;
    if (ss_searcher_look(s, survey_view(&own.grid, c->threshold), c->err) ||
        subtract_strangers(c, own.grid.coherent * own.grid.noncoherent))
        return c->err->status;
    return ss_searcher_look(s, own, c->err);
}

/* ---- The search's peaks ---- */

static ss_status judge(screening *c, ss_peak *peak)
{
    ss_searcher *s = c->searcher;
    const ss_grid *grid = &s->view.grid;
    ss_row row;
    if (ss_peak_is_hopeless(peak, c->threshold, c->subtracted_power))
        return SS_OK;
    if (ss_peak_measure(s, peak, &row, c->err))
        return c->err->status;
    if (!c->surveyed && ss_peak_stands_out(grid, &row, c->threshold) &&
        ss_peak_is_doubtful(grid, &row))
        if (survey(c) || ss_peak_measure(s, peak, &row, c->err))
            return c->err->status;
    peak->detected = ss_peak_stands_out(grid, &row, c->threshold);
    if (!peak->detected)
        return SS_OK;
    peak->signal = row.peak;
    c->subtracted_power += peak->power;
    return subtract(s, peak, c->err);
}

/* With every satellite gone, itself included, what is left of a peak's row is its noise. */
static ss_status separate_noise(ss_searcher *s, ss_peak *peak, ss_error *err)
{
    ss_row row;
    if (ss_peak_measure(s, peak, &row, err))
        return err->status;
    peak->noise = row.mean;
    peak->signal -= row.mean;
    return SS_OK;
}

ss_status ss_peaks_screen(ss_searcher *s, double threshold, ss_peak *peaks, size_t count,
                          ss_error *err)
{
    screening c = {
        .searcher = s, .threshold = threshold, .peaks = peaks, .count = count, .err = err};
    qsort(peaks, count, sizeof *peaks, by_falling_power);
    for (size_t i = 0; i < count; i++)
        if (i > 0 && share_code(peaks[i - 1].prn, peaks[i].prn)) {
            peaks[i].detected = peaks[i - 1].detected;
            peaks[i].signal = peaks[i - 1].signal;
        } else if (judge(&c, &peaks[i])) {
            return err->status;
        }
    qsort(peaks, count, sizeof *peaks, by_prn);
    for (size_t i = 0; i < count; i++)
        if (peaks[i].detected && separate_noise(s, &peaks[i], err))
            return err->status;
    return SS_OK;
}
