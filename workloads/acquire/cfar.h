/* The constant false-alarm rate (CFAR) test of one peak. Its reference cells are the rest of the
 * peak's own Doppler bin, because interference raises those along with the peak.
 * docs/gnss-detector.md derives the test and its constants. */
#pragma once

#include "workloads/acquire/peak.h"

enum {
    /* The guard cells reach this many chips to either side of a peak, and so cover its main lobe.
     */
    SS_ACQUIRE_GUARD_CHIPS = 2,
    /* The most further peaks that the test leaves out of the reference cells. */
    SS_ACQUIRE_MAX_ECHOES = 16
};

typedef struct {
    bool passes;
    /* The peak lies so near the passing level that the decision could change if other satellites
     * were cancelled. */
    bool is_marginal;
    /* The peak's cell, and those one sample before and after it. Either of those is NaN if it lies
     * in another code period. */
    double cell, beside[2];
    double noise; /* The mean of the reference cells. */
    /* The satellite of the peak, and after it its echoes. An echo is a further peak of the same
     * satellite, as multipath, dropped samples or a drifting code cause. */
    ss_acquire_satellite satellites[1 + SS_ACQUIRE_MAX_ECHOES];
    size_t satellite_count;
} ss_acquire_cfar_decision;

/* Gives the mean of a peak's reference cells, in the samples as cancellation has left them so far.
 */
ss_status ss_acquire_cfar_noise(ss_acquire_receiver *receiver, const ss_acquire_peak *peak,
                                double *noise, ss_error *err);

/* Tests a peak in those samples. `cancelled_power` is the sum of the peaks of the satellites that
 * have been cancelled from them. */
ss_status ss_acquire_cfar_test(ss_acquire_receiver *receiver, const ss_acquire_peak *peak,
                               double cancelled_power, ss_acquire_cfar_decision *decision,
                               ss_error *err);
