/* The description of a multipath channel, and the design of its filter: the layout, the
 * fractional-delay filters and the antenna correlation. All of this runs on the host. */
#pragma once

#include "engines/channel/fading.h"
#include "engines/channel/filter.h"

/* The longest delay that a path may have, in samples. */
enum { SS_CHANNEL_MAX_DELAY = 4096 };

/* A delay that is this close to a whole number of samples counts as whole. */
#define SS_CHANNEL_DELAY_TOLERANCE 1e-6

typedef struct {
    ss_channel_fading fading;
    double delays[SS_CHANNEL_MAX_PATHS]; /* The delay of each path, in samples. */
    int delay_filter_taps; /* The length of a fractional-delay filter, which is even. */
    /* The correlation between the first and the last antenna of each side, which is the alpha of
     * ss_channel_correlation_factor. The two sides are the transmitter and the receiver. */
    double tx_correlation, rx_correlation;
} ss_channel_multipath;

/* Returns the delay of the longest path, in samples. */
double ss_channel_longest_delay(const ss_channel_multipath *multipath);

/* Returns the delay in samples that the fractional-delay filters add to every path, so that they
 * are causal. It is 0 if all delays are whole numbers of samples. */
int ss_channel_filter_delay(const ss_channel_multipath *multipath);

/* Returns the layout of the channel's filter, without taps. Its polynomials miss the path gains by
 * at most 1e-4 of their RMS. The Doppler shift must not exceed half the sample rate. */
ss_channel_filter ss_channel_filter_layout(const ss_channel_multipath *multipath);

/* Returns tap l of a path's fractional-delay filter, which is a sinc under a Kaiser window. */
double ss_channel_delay_tap(const ss_channel_multipath *multipath, int path, int l);

/* Finds the `width` + 1 consecutive taps with the most mean power, and returns the first of them.
 * In a tie it takes the earliest. A cyclic prefix of `width` samples can cover that many taps. */
int ss_channel_strongest_taps(const ss_channel_multipath *multipath, int width);

/* Estimates the SNR in dB that the droop of the fractional-delay filters costs a signal whose band
 * reaches `edge` cycles per sample on each side. This is the band's mean of 1 / (mean power gain),
 * to which an error rate in Rayleigh fading is proportional at high SNR. */
double ss_channel_droop_db(const ss_channel_multipath *multipath, double edge);

/* Fills `factor`, as [antennas][antennas], with the lower Cholesky factor of 3GPP's correlation
 * matrix, R[i][k] = alpha^(((i - k) / (antennas - 1))^2). */
void ss_channel_correlation_factor(double alpha, int antennas, float *factor);
