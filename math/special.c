#include "math/special.h"

/* Returns ln P(X > x) for a gamma variable X of scale 1, where P(X > x) is e^-x times the sum of
 * x^j / j! over 0 <= j < shape. The sum is taken from its last term down. */
static double log_gamma_tail(int64_t shape, double x)
{
    double sum = 1, term = 1;
    for (int64_t j = shape - 1; j > 0 && term > 1e-17 * sum; j--) {
        term *= (double)j / x;
        sum += term;
    }
    int sign;
    return (double)(shape - 1) * log(x) - x - lgamma_r((double)shape, &sign) + log(sum);
}

double ss_gamma_threshold(int64_t shape, double probability)
{
    const double target = log(probability);
    double low = 0, high = (double)shape;
    while (log_gamma_tail(shape, high) > target)
        high *= 2;
    while (high - low > 1e-12 * high) {
        const double middle = (low + high) / 2;
        if (log_gamma_tail(shape, middle) > target)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static double log_poisson(double mean, int64_t count)
{
    int sign;
    return (double)count * log(mean) - mean - lgamma_r((double)count + 1, &sign);
}

/* The sum of the powers stays below the threshold with the probability that a Poisson count of mean
 * `threshold` exceeds one of mean `signal` by `shape` or more. The loop follows the first count to
 * eight standard deviations above its mean, and 20 further. */
double ss_noncentral_tail(int64_t shape, double signal, double threshold)
{
    const int64_t last = (int64_t)(threshold + 8 * sqrt(threshold) + 20);
    double below = 0, signal_up_to = 0;
    for (int64_t count = shape; count <= last; count++) {
        signal_up_to += exp(log_poisson(fmax(signal, 1e-300), count - shape));
        below += exp(log_poisson(threshold, count)) * signal_up_to;
    }
    return fmax(0, 1 - below);
}

void ss_wilson_interval(double proportion, double trials, double *low, double *high)
{
    /* z is the 97.5% quantile of the normal distribution. */
    const double z = 1.959963984540054, z2_per_trial = z * z / trials;
    const double centre = (proportion + z2_per_trial / 2) / (1 + z2_per_trial);
    const double half_width =
        sqrt(z2_per_trial * proportion * (1 - proportion) + z2_per_trial * z2_per_trial / 4) /
        (1 + z2_per_trial);
    *low = proportion > 0 ? centre - half_width : 0;
    *high = proportion < 1 ? centre + half_width : 1;
}
