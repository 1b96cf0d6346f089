/* Finds the peak of a PRN's CAF from the statistics of its Doppler bins. */
#pragma once

#include "workloads/acquire/receiver.h"

/* The peak is the highest cell of one PRN. Powers are in the engine's units, which caf.h defines.
 */
typedef struct {
    int prn;
    int bin, delay;  /* The peak's Doppler bin, and its delay as in grid.h. */
    double fine_bin; /* The Doppler in bins, refined by a parabola. */
    /* The start of the code in samples. It is refined if the peak is detected. */
    double fine_delay;
    double power, bin_mean; /* The peak's cell, and the mean of its Doppler bin. */
    double beside[2]; /* The peaks of the Doppler bins below and above, or NaN beyond the grid. */
    double mean, deviation; /* The mean and standard deviation of all cells. */
    double threshold; /* The threshold for noise alone, as a multiple of a noise cell's mean. */
    bool detected;
    /* The powers of the signal and of the noise in the peak's cell. C/N0 is their ratio over T. */
    double signal, noise;
} ss_acquire_peak;

/* Returns a PRN's threshold in the receiver's search space. */
double ss_acquire_receiver_threshold(ss_acquire_receiver *receiver, int prn, double false_alarm);

/* Returns the first of the Doppler bins with the highest peak. */
int ss_acquire_highest_bin(const ss_acquire_bin_stats *bins, int count);

/* Returns the mean of all cells in these Doppler bins. */
double ss_acquire_mean_cell(const ss_acquire_bin_stats *bins, int count);

/* Returns the peak, from the statistics of all the grid's Doppler bins. */
ss_acquire_peak ss_acquire_peak_of(const ss_acquire_grid *grid, int prn, double threshold,
                                   const ss_acquire_bin_stats *bins);

/* Returns the peak's Doppler bin plus the offset of the vertex of a parabola through its amplitude
 * and those of `beside`. The offset is 0 if one of those is missing. */
double ss_acquire_interpolate_bin(const ss_acquire_peak *peak);

/* Returns the delay that the result gives for a cell. That of the wipe-off sum is its code phase.
 */
static inline int ss_acquire_reported_delay(const ss_acquire_grid *grid, int delay)
{
    return grid->wipes_off ? delay % grid->period : delay;
}

/* Sorts the peaks from the highest down, and equal ones by PRN. */
void ss_acquire_sort_peaks(ss_acquire_peak *peaks, size_t count);

/* Returns the satellite that would make a peak at this delay, with the PRN and the Doppler of
 * `peak`. */
ss_acquire_satellite ss_acquire_satellite_at(const ss_acquire_search_space *space,
                                             const ss_acquire_peak *peak, int delay);
