#include "engines/detect/theory.h"

#include "math/special.h"

/* Returns the fraction of a signal's amplitude that reaches a cell whose delay is wrong by
 * `samples`. The part of a sample that lies in the next subchip counts with the code's
 * autocorrelation at one subchip. */
static double delay_response(const ss_detect_scenario *scenario, double samples)
{
    enum { MAX_POSITIONS = 256 };
    const int subchips = scenario->code.modulation.subchips;
    const int positions =
        (int)ss_min(ss_acquire_positions_in_subchip(&scenario->grid), MAX_POSITIONS);
    const double width = (double)subchips / scenario->grid.period;
    double inside = 0, with_next = 0;
    for (int position = 0; position < positions; position++) {
        const double middle = (position + 0.5) / positions + samples * width;
        inside += (fmin(1, middle + width / 2) - fmax(0, middle - width / 2)) / (width * positions);
    }
    for (int i = 0; i < subchips; i++)
        with_next += ss_gnss_subchip_level(&scenario->code, i) *
                     ss_gnss_subchip_level(&scenario->code, (i + 1) % subchips);
    return inside + (1 - inside) * with_next / subchips;
}

/* Returns the mean probability of detection for a signal that lies up to half a sample and up to
 * `bins` Doppler bins away from the cell. */
static double straddling_pd(const ss_detect_scenario *scenario, double bins)
{
    enum { NODES = 12 }; /* The nodes of the midpoint rule along each axis. */
    const ss_acquire_grid *grid = &scenario->grid;
    const double intervals = grid->noncoherent;
    const double signal =
        pow(scenario->amplitude, 2) * (double)ss_acquire_interval_energy(grid) * intervals;
    double sum = 0;
    for (int i = 0; i < NODES; i++) {
        const double in_delay = delay_response(scenario, (i + 0.5) / NODES / 2);
        for (int j = 0; j < NODES; j++) {
            const double in_doppler = ss_sinc((j + 0.5) / NODES * bins / (2 * grid->oversampling));
            sum += ss_noncentral_tail(grid->noncoherent, signal * pow(in_delay * in_doppler, 2),
                                      scenario->threshold * intervals);
        }
    }
    return sum / (NODES * NODES);
}

/* The signal's Doppler lies either between two Doppler bins, or in the rest of the range beyond the
 * outermost bin. `between` is the probability of the first case. The grid is symmetric, so its last
 * bin is minus its first. */
double ss_detect_nearest_cell_pd(const ss_detect_scenario *scenario)
{
    const double max_bin = scenario->doppler_max_hz / ss_acquire_doppler_hz(&scenario->grid, 1);
    const double last = -scenario->grid.first_bin, between = last > 0 ? fmin(1, last / max_bin) : 0;
    return (between > 0 ? between * straddling_pd(scenario, 0.5) : 0) +
           (between < 1 ? (1 - between) * straddling_pd(scenario, max_bin - last) : 0);
}
