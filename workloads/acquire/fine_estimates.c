#include "workloads/acquire/fine_estimates.h"

/* Returns the number of steps at which a search shifts the code anew. */
static int shift_steps(const ss_acquire_grid *grid)
{
    return grid->noncoherent * grid->coherent / ss_acquire_shift_periods(grid);
}

/* Says whether the peak's `beside` can be compared with the peak itself. They cannot if one is
 * missing, may belong to another hypothesis of the wipe-off sum, or has other code shifts. */
static bool neighbours_are_comparable(const ss_acquire_grid *grid, const ss_acquire_peak *peak)
{
    const double below = ss_acquire_step_drift(grid, peak->bin - 1),
                 above = ss_acquire_step_drift(grid, peak->bin + 1);
    bool alike = !grid->wipes_off && !isnan(peak->beside[0]) && !isnan(peak->beside[1]);
    for (int step = 0; alike && step < shift_steps(grid); step++)
        alike = ss_acquire_code_shift(below, step) == ss_acquire_code_shift(above, step);
    return alike;
}

/* Gives the cell at the peak's own delay and code shifts in the Doppler bin beside it. `side` is -1
 * or 1. */
static ss_status cell_in_next_bin(ss_acquire_receiver *receiver, const ss_acquire_peak *peak,
                                  int side, double *cell, ss_error *err)
{
    const int period = receiver->space.grid.period;
    ss_acquire_query query =
        ss_acquire_receiver_query(receiver, peak->prn, peak->bin + side, peak->bin + side + 1);
    query.drift_offset = -side; /* This leads back to the peak's own bin. */
    ss_acquire_bin_stats stats;
    float *row;
    if (ss_acquire_receiver_row(receiver, query, peak->delay / period, &stats, &row, err))
        return err->status;
    *cell = row[peak->delay % period];
    return SS_OK;
}

/* Gives the cell beside the peak that lies beyond the end of its row. There the same signal has the
 * neighbouring bit edge, or a neighbouring bit of its secondary code. */
static ss_status cell_beyond_row(ss_acquire_receiver *receiver, const ss_acquire_peak *peak,
                                 int side, double *cell, ss_error *err)
{
    const ss_acquire_grid *grid = &receiver->space.grid;
    const ss_acquire_query query =
        ss_acquire_receiver_query(receiver, peak->prn, peak->bin, peak->bin + 1);
    const ss_gnss_framing *framing = &query.code->framing;
    const int step = grid->wipes_off && framing->secondary_bits ? -side : side;
    const int hypothesis =
        (int)ss_mod(peak->delay / grid->period + step, ss_acquire_hypothesis_count(grid, framing));
    ss_acquire_bin_stats stats;
    float *row;
    if (ss_acquire_receiver_row(receiver, query, hypothesis, &stats, &row, err))
        return err->status;
    *cell = row[side < 0 ? grid->period - 1 : 0];
    return SS_OK;
}

/* Returns the offset in samples of the apex of a triangle through three amplitudes. If a front
 * end's filter has rounded the triangle into a parabola, this errs by less than 0.09. */
static double apex_offset(const ss_acquire_cfar_decision *decision)
{
    const double early = sqrt(fmax(0, decision->beside[0] - decision->noise)),
                 late = sqrt(fmax(0, decision->beside[1] - decision->noise));
    const double slope = sqrt(fmax(0, decision->cell - decision->noise)) - fmin(early, late);
    return slope > 0 ? fmax(-1, fmin(1, (late - early) / (2 * slope))) : 0;
}

/* Returns the mean number of samples by which the code has drifted beyond the search's code shifts,
 * which are whole samples and follow the Doppler bin. */
static double drift_beyond_shifts(const ss_acquire_grid *grid, const ss_gnss_framing *framing,
                                  const ss_acquire_peak *peak)
{
    const double followed = ss_acquire_step_drift(grid, peak->bin),
                 drift = ss_acquire_step_drift(grid, peak->fine_bin);
    const int first = grid->wipes_off
                          ? ss_acquire_hypothesis_start(grid, framing, peak->delay / grid->period)
                          : 0;
    const int steps = shift_steps(grid);
    double sum = 0;
    for (int step = first; step < first + steps; step++)
        sum += drift * (step + 0.5) - ss_acquire_code_shift(followed, step);
    return sum / steps;
}

ss_status ss_acquire_estimate_finely(ss_acquire_receiver *receiver,
                                     const ss_acquire_cfar_decision *decision,
                                     ss_acquire_peak *peak, ss_error *err)
{
    const ss_acquire_grid *grid = &receiver->space.grid;
    const bool recomputes = !neighbours_are_comparable(grid, peak);
    ss_acquire_cfar_decision cells = *decision;
    /* This copy gets the three cells that the parabola goes through. */
    ss_acquire_peak in_doppler = *peak;
    in_doppler.power = recomputes ? decision->cell : peak->power;
    for (int i = 0; i < 2; i++)
        if ((recomputes &&
             cell_in_next_bin(receiver, peak, 2 * i - 1, &in_doppler.beside[i], err)) ||
            (isnan(cells.beside[i]) &&
             cell_beyond_row(receiver, peak, 2 * i - 1, &cells.beside[i], err)))
            return err->status;
    const ss_gnss_framing framing = ss_gnss_framing_of(receiver->space.signal, peak->prn);
    peak->fine_bin = ss_acquire_interpolate_bin(&in_doppler);
    peak->fine_delay = ss_acquire_reported_delay(grid, peak->delay) + apex_offset(&cells) -
                       ss_acquire_replica_lead(grid) - drift_beyond_shifts(grid, &framing, peak);
    return SS_OK;
}
