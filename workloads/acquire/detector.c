/* The peaks are tested from the highest down, and each detected satellite is cancelled before the
 * next peak is tested. If a peak is marginal, which cfar.h defines, a coarse scan finds and
 * cancels interferers, and all peaks are then tested again. */
#include "workloads/acquire/detector.h"

#include "workloads/acquire/coarse_scan.h"
#include "workloads/acquire/fine_estimates.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ss_acquire_receiver *receiver;
    double cancelled_power; /* The sum of the peaks of the satellites cancelled so far. */
    bool may_scan;          /* A coarse scan is possible, and has not run yet. */
    bool found_marginal;    /* The last peak that was tested is marginal. */
    ss_error *err;
} cfar_detector;

/* Tests one peak, and cancels its satellite if it passes and is not marginal. */
static ss_status test_peak(cfar_detector *detector, ss_acquire_peak *peak)
{
    ss_acquire_receiver *receiver = detector->receiver;
    ss_acquire_cfar_decision decision;
    if (ss_acquire_cfar_test(receiver, peak, detector->cancelled_power, &decision, detector->err))
        return detector->err->status;
    peak->detected = decision.passes;
    detector->found_marginal = decision.is_marginal && detector->may_scan;
    if (!peak->detected || detector->found_marginal)
        return SS_OK;
    peak->signal = decision.cell;
    detector->cancelled_power += peak->power;
    if (ss_acquire_estimate_finely(receiver, &decision, peak, detector->err))
        return detector->err->status;
    return ss_acquire_receiver_cancel(receiver, decision.satellites, decision.satellite_count,
                                      detector->err);
}

/* Tests the sorted peaks in order, and stops at a marginal one. PRNs that share a code have
 * equal peaks, so they are neighbours, and the second takes the result of the first. */
static ss_status test_peaks(cfar_detector *detector, ss_acquire_peak *peaks, size_t count)
{
    detector->found_marginal = false;
    for (size_t i = 0; i < count && !detector->found_marginal; i++) {
        const int prn = peaks[i].prn;
        if (i > 0 &&
            ss_gnss_prns_share_code(detector->receiver->space.signal, peaks[i - 1].prn, prn)) {
            peaks[i] = peaks[i - 1];
            peaks[i].prn = prn;
        } else if (test_peak(detector, &peaks[i])) {
            return detector->err->status;
        }
    }
    return SS_OK;
}

static ss_status test_and_scan(ss_acquire_receiver *receiver, ss_acquire_peak *peaks, size_t count,
                               ss_error *err)
{
    cfar_detector detector = {.receiver = receiver,
                              .may_scan = ss_acquire_scanned_signal(receiver->space.signal) != NULL,
                              .err = err};
    ss_acquire_peak untested[SS_GNSS_PRN_COUNT];
    memcpy(untested, peaks, count * sizeof *peaks);
    if (test_peaks(&detector, peaks, count))
        return err->status;
    if (!detector.found_marginal)
        return SS_OK;
    memcpy(peaks, untested, count * sizeof *peaks);
    detector.may_scan = false;
    if (ss_acquire_coarse_scan(receiver, peaks, count, &detector.cancelled_power, err))
        return err->status;
    return test_peaks(&detector, peaks, count);
}

static int by_prn(const void *a, const void *b)
{
    return ((const ss_acquire_peak *)a)->prn - ((const ss_acquire_peak *)b)->prn;
}

ss_status ss_acquire_run_detector(ss_acquire_receiver *receiver, ss_acquire_peak *peaks,
                                  size_t count, ss_error *err)
{
    ss_acquire_sort_peaks(peaks, count);
    if (test_and_scan(receiver, peaks, count, err))
        return err->status;
    qsort(peaks, count, sizeof *peaks, by_prn);
    /* All satellites have now been cancelled, so only noise is left in a detected peak's Doppler
     * bin. */
    for (ss_acquire_peak *peak = peaks; peak < peaks + count; peak++)
        if (peak->detected) {
            if (ss_acquire_cfar_noise(receiver, peak, &peak->noise, err))
                return err->status;
            peak->signal -= peak->noise;
        }
    return SS_OK;
}
