#include "workloads/acquire/coarse_scan.h"

#include "engines/acquire/threshold.h"
#include "workloads/acquire/cfar.h"

static const double scan_false_alarm = 1e-4; /* The false-alarm probability for each PRN. */
static const double scan_doppler_hz = 1e4; /* The scan reaches at least this far to either side. */

typedef struct {
    ss_acquire_receiver *receiver;
    ss_acquire_search_space own;      /* The point's own search. */
    const ss_acquire_peak *own_peaks; /* The `own_count` peaks of that search. */
    size_t own_count;
    ss_acquire_satellite interferers[SS_GNSS_PRN_COUNT];
    size_t interferer_count;
    double power; /* The sum of the peaks that the interferers would have in that search. */
} coarse_scan;

/* C/A's short codes interfere most, with every signal on their carrier. A code of more than 1 ms
 * would take far longer to scan than it interferes, and a frequency channel has only one code. */
const ss_gnss_signal *ss_acquire_scanned_signal(const ss_gnss_signal *own)
{
    if (own->modulation.carrier_hz == SS_GNSS_L1CA->modulation.carrier_hz)
        return SS_GNSS_L1CA;
    return own->modulation.period_ms == 1 && own->channel_spacing_hz == 0 ? own : NULL;
}

/* Returns the signal-to-noise ratio, in 1 ms, of the weakest interferer that matters.
 * Its false peaks reach a third of the point's threshold. C/A codes cross-correlate to -19 dB at
 * most, so it is itself at least 24 times that threshold. Longer codes raise this ratio in
 * proportion to their chips. */
static double weakest_interferer(const coarse_scan *scan, const ss_gnss_modulation *modulation)
{
    const double ratio = 24.0 * modulation->chips / SS_GNSS_L1CA->modulation.chips;
    return ratio * (scan->own_peaks[0].threshold - 1) / ss_acquire_coherent_ms(&scan->own.grid);
}

/* Returns the scan's search space. It has coherent sums of 1 ms, and covers +-10 kHz as
 * well as the point's own Doppler range. It takes enough noncoherent sums to detect the weakest
 * interferer, if the snapshot is long enough. */
static ss_acquire_search_space scan_space(const coarse_scan *scan, const ss_gnss_signal *signal)
{
    const ss_acquire_grid *own = &scan->own.grid;
    ss_acquire_grid grid = {
        .period = own->period / own->modulation.period_ms, .coherent = 1, .oversampling = 2};
    ss_acquire_set_signal(&grid, signal);
    const double step_hz = ss_acquire_doppler_hz(&grid, 1);
    const double low_hz = fmin(-scan_doppler_hz, ss_acquire_doppler_hz(own, own->first_bin));
    const double high_hz =
        fmax(scan_doppler_hz, ss_acquire_doppler_hz(own, own->first_bin + own->bins - 1));
    grid.first_bin = (int)floor(low_hz / step_hz);
    grid.bins = (int)ceil(high_hz / step_hz) - grid.first_bin + 1;
    const int max_intervals = ss_acquire_coherent_ms(own) * (own->noncoherent + 1) - 1;
    const ss_gnss_code *code = ss_acquire_receiver_code(scan->receiver, signal, 1);
    do
        grid.noncoherent = (int)ss_min(max_intervals, 3 + grid.noncoherent * 3 / 2);
    while (grid.noncoherent < max_intervals &&
           ss_acquire_threshold(&grid, code, grid.period, scan_false_alarm) - 1 >
               weakest_interferer(scan, &signal->modulation));
    return (ss_acquire_search_space){signal, grid, 0, grid.period};
}

/* Fills bins[PRN][Doppler bin] for `count` PRNs from `first_prn` on. Each search is short, so all
 * are queued before the host waits for the device. */
static ss_status search_prns(ss_acquire_receiver *receiver, const ss_acquire_subband_plan *plan,
                             int first_prn, size_t count, ss_acquire_bin_stats *bins, ss_error *err)
{
    const ss_acquire_grid *grid = &receiver->space.grid;
    if (ss_acquire_receiver_reserve(receiver, count * grid->bins, err))
        return err->status;
    for (size_t i = 0; i < count; i++) {
        const ss_acquire_query query = ss_acquire_receiver_query(
            receiver, first_prn + (int)i, grid->first_bin, grid->first_bin + grid->bins);
        if (ss_acquire_receiver_queue(receiver, plan, &query, i * grid->bins, err))
            return err->status;
    }
    return ss_acquire_receiver_collect(receiver, bins, count * grid->bins, err);
}

/* Finds the peaks of PRNs 1 to `count`. */
static ss_status find_peaks(ss_acquire_receiver *receiver, ss_acquire_peak *peaks, int count,
                            ss_error *err)
{
    enum { PRNS_AT_ONCE = 70 };
    const ss_acquire_grid *grid = &receiver->space.grid;
    const double threshold = ss_acquire_receiver_threshold(receiver, 1, scan_false_alarm);
    ss_acquire_subband_plan plan;
    ss_acquire_plan_subbands(&plan, grid, SS_ACQUIRE_FAST);
    ss_bytes bytes = {0};
    ss_status status =
        ss_bytes_resize(&bytes, sizeof(ss_acquire_bin_stats) * PRNS_AT_ONCE * grid->bins, err);
    ss_acquire_bin_stats *bins = (ss_acquire_bin_stats *)bytes.data;
    for (int done = 0; status == SS_OK && done < count; done += PRNS_AT_ONCE) {
        const size_t prns = ss_min(PRNS_AT_ONCE, count - done);
        status = search_prns(receiver, &plan, done + 1, prns, bins, err);
        for (size_t i = 0; status == SS_OK && i < prns; i++)
            peaks[done + i] =
                ss_acquire_peak_of(grid, done + 1 + (int)i, threshold, bins + i * grid->bins);
    }
    ss_bytes_free(&bytes);
    return status;
}

/* Returns the power that a peak of the scan would have in the point's own search. It grows in
 * proportion to the time that is summed. */
static double power_in_search(const coarse_scan *scan, double power)
{
    const ss_acquire_grid *own = &scan->own.grid;
    return power / scan->receiver->space.grid.noncoherent * ss_acquire_coherent_ms(own) *
           own->noncoherent;
}

/* Says whether the point's search has this satellite among its own peaks, and so tests it itself. A
 * peak matches if it has the same code, and its code phase is within the guard cells. But if the
 * satellite lies 100 Hz or more outside the Doppler range, and has at
 * least three times that peak's power, the peak is only its sidelobe and does not count. */
static bool is_among_own_peaks(const coarse_scan *scan, const ss_acquire_peak *satellite)
{
    const ss_acquire_search_space *space = &scan->receiver->space;
    const ss_acquire_grid *own = &scan->own.grid;
    const double max_outside_hz = 100, sidelobe_ratio = 3;
    const int reach = ss_acquire_samples_in_chips(own, SS_ACQUIRE_GUARD_CHIPS);
    const double middle_hz = ss_acquire_doppler_hz(own, own->first_bin + (own->bins - 1) / 2.0);
    const double outside_hz =
        fabs(ss_acquire_doppler_hz(&space->grid, satellite->fine_bin) - middle_hz) -
        ss_acquire_doppler_hz(own, (own->bins - 1) / 2.0);
    for (const ss_acquire_peak *peak = scan->own_peaks; peak < scan->own_peaks + scan->own_count;
         peak++)
        if (space->signal == scan->own.signal &&
            ss_gnss_prns_share_code(space->signal, peak->prn, satellite->prn) &&
            ss_mod(peak->delay - satellite->delay + reach, own->period) <= 2L * reach)
            return outside_hz < max_outside_hz ||
                   power_in_search(scan, satellite->signal) < sidelobe_ratio * peak->signal;
    return false;
}

static void add_interferer(coarse_scan *scan, const ss_acquire_peak *peak,
                           const ss_acquire_cfar_decision *decision)
{
    for (size_t i = 0;
         i < decision->satellite_count && scan->interferer_count < SS_COUNT(scan->interferers); i++)
        scan->interferers[scan->interferer_count++] = decision->satellites[i];
    scan->power += power_in_search(scan, peak->power);
}

/* Runs the CFAR test on the scan's peaks, from the highest down. Each satellite is cancelled as
 * soon as it is found, so that its cross-correlation is not taken for other satellites. The C/A
 * codes are all scanned, because SBAS and QZSS send them too. The longer codes cost more and
 * interfere less, so only their default PRNs are. */
static ss_status find_interferers(coarse_scan *scan, ss_error *err)
{
    ss_acquire_receiver *receiver = scan->receiver;
    const ss_gnss_signal *signal = receiver->space.signal;
    const int count = signal == SS_GNSS_L1CA ? signal->prns[0].last : signal->last_default_prn;
    ss_acquire_peak peaks[SS_GNSS_LAST_PRN];
    if (find_peaks(receiver, peaks, count, err))
        return err->status;
    ss_acquire_sort_peaks(peaks, count);
    double cancelled_power = 0;
    for (const ss_acquire_peak *peak = peaks; peak < peaks + count; peak++) {
        ss_acquire_cfar_decision decision;
        if (ss_acquire_cfar_test(receiver, peak, cancelled_power, &decision, err))
            return err->status;
        if (!decision.passes)
            continue;
        if (ss_acquire_receiver_cancel(receiver, decision.satellites, decision.satellite_count,
                                       err))
            return err->status;
        cancelled_power += peak->power;
        if (!is_among_own_peaks(scan, peak))
            add_interferer(scan, peak, &decision);
    }
    return SS_OK;
}

ss_status ss_acquire_coarse_scan(ss_acquire_receiver *receiver, const ss_acquire_peak *peaks,
                                 size_t count, double *power, ss_error *err)
{
    coarse_scan scan = {
        .receiver = receiver, .own = receiver->space, .own_peaks = peaks, .own_count = count};
    const ss_acquire_search_space space =
        scan_space(&scan, ss_acquire_scanned_signal(scan.own.signal));
    const bool failed = ss_acquire_receiver_load(receiver, err) ||
                        ss_acquire_receiver_set_space(receiver, space, err) ||
                        find_interferers(&scan, err);
    receiver->space = scan.own;
    receiver->loaded = false;
    *power = scan.power;
    if (failed || ss_acquire_receiver_load(receiver, err))
        return err->status;
    return ss_acquire_receiver_cancel(receiver, scan.interferers, scan.interferer_count, err);
}
