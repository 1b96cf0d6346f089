/* Decibels, sinc, the tails of the distributions that detection thresholds need, and a confidence
 * interval. The last two are computed on the host. */
#pragma once

#include "core/portable.h"

/* Converts decibels to a ratio of powers. */
SS_INLINE double ss_from_db(double db)
{
    return pow(10, db / 10);
}

/* Returns sin(pi x) / (pi x). */
SS_INLINE double ss_sinc(double x)
{
    return x == 0 ? 1 : sin(SS_PI * x) / (SS_PI * x);
}

/* Returns the value that a gamma variable of scale 1 and integer `shape` exceeds with this
 * probability. */
double ss_gamma_threshold(int64_t shape, double probability);

/* Returns the tail of the noncentral chi-square distribution, within 1e-9. That is the probability
 * that the powers of `shape` complex normals of unit variance add up to more than `threshold`, if
 * the powers of their means add up to `signal`. */
double ss_noncentral_tail(int64_t shape, double signal, double threshold);

/* Gives Wilson's 95% interval for a probability, from the proportion of trials that succeeded. */
void ss_wilson_interval(double proportion, double trials, double *low, double *high);
