#include "engines/channel/multipath.h"

#include "math/cholesky.h"

/* The Taylor series of a path gain may miss it by this fraction of its RMS. */
#define MAX_SERIES_ERROR 1e-4

/* The shape parameter of the fractional-delay filter's Kaiser window. */
#define KAISER_BETA 6.0

double ss_channel_longest_delay(const ss_channel_multipath *multipath)
{
    double longest = 0;
    for (int path = 0; path < multipath->fading.paths; path++)
        longest = fmax(longest, multipath->delays[path]);
    return longest;
}

static bool delays_are_whole(const ss_channel_multipath *multipath)
{
    bool whole = true;
    for (int path = 0; path < multipath->fading.paths; path++)
        whole = whole && fabs(multipath->delays[path] - rint(multipath->delays[path])) <
                             SS_CHANNEL_DELAY_TOLERANCE;
    return whole;
}

int ss_channel_filter_delay(const ss_channel_multipath *multipath)
{
    return delays_are_whole(multipath) ? 0 : multipath->delay_filter_taps / 2 - 1;
}

static int filter_length(const ss_channel_multipath *multipath)
{
    const double longest = ss_channel_longest_delay(multipath);
    return delays_are_whole(multipath) ? (int)lrint(longest) + 1
                                       : (int)longest + multipath->delay_filter_taps;
}

/* Returns a bound on the error of the Taylor series of exp(i slope) with this many terms. */
static double series_error(double slope, int terms)
{
    double error = 1;
    for (int k = 1; k <= terms; k++)
        error *= slope / k;
    return error;
}

/* Chooses the number of terms and the segments' length, for a maximum Doppler shift in cycles per
 * sample. Each term costs one convolution, and each segment costs a new set of taps. So this takes
 * the fewest terms that allow long segments, and then the longest segments that those terms allow.
 * Long means at least 2^11 samples for one term, and half as many for each further term, down to
 * 128. Only fading so fast that it needs more than USUAL_TERMS terms gets shorter segments. */
static void choose_segments(double doppler, ss_channel_filter *filter)
{
    enum { LONGEST_BITS = 44, SHORTEST_BITS = 2, USUAL_TERMS = 8 };
    for (filter->terms = 1;; filter->terms++) {
        const int least_bits =
            filter->terms > USUAL_TERMS ? SHORTEST_BITS : (int)ss_max(7, 12 - filter->terms);
        for (filter->segment_bits = LONGEST_BITS; filter->segment_bits >= least_bits;
             filter->segment_bits--) {
            const double slope = ldexp(SS_PI * doppler, filter->segment_bits);
            filter->max_slope = (float)slope;
            if (series_error(slope, filter->terms) <= MAX_SERIES_ERROR)
                return;
        }
    }
}

ss_channel_filter ss_channel_filter_layout(const ss_channel_multipath *multipath)
{
    ss_channel_filter filter = {.tx = multipath->fading.tx, .length = filter_length(multipath)};
    filter.pitch = filter.length == 1 ? 1
                                      : (int)ss_ceil_div(filter.length, SS_CHANNEL_TAP_ALIGN) *
                                            SS_CHANNEL_TAP_ALIGN;
    choose_segments(multipath->fading.doppler, &filter);
    return filter;
}

/* Returns the modified Bessel function I0(x) by its power series, for x up to 6. */
static double bessel_i0(double x)
{
    double sum = 1, term = 1;
    for (int k = 1; k < 20; k++) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

double ss_channel_delay_tap(const ss_channel_multipath *multipath, int path, int l)
{
    /* Most taps of a long channel are far from the path, and this spares them the work below. */
    if (fabs(l - multipath->delays[path]) >= multipath->delay_filter_taps)
        return 0;
    const double lag = l - ss_channel_filter_delay(multipath) - multipath->delays[path];
    /* `across` goes from -1 to 1 across the window. */
    const double across = 2 * lag / multipath->delay_filter_taps;
    if (fabs(lag - rint(lag)) < SS_CHANNEL_DELAY_TOLERANCE)
        return rint(lag) == 0;
    if (fabs(across) >= 1)
        return 0;
    return sin(SS_PI * lag) / (SS_PI * lag) * bessel_i0(KAISER_BETA * sqrt(1 - across * across)) /
           bessel_i0(KAISER_BETA);
}

/* Returns the mean power of tap l of a link. */
static double tap_power(const ss_channel_multipath *multipath, int l)
{
    double power = pow(multipath->fading.specular * ss_channel_delay_tap(multipath, 0, l), 2);
    for (int path = 0; path < multipath->fading.paths; path++)
        power += pow(multipath->fading.diffuse[path] * ss_channel_delay_tap(multipath, path, l), 2);
    return power;
}

int ss_channel_strongest_taps(const ss_channel_multipath *multipath, int width)
{
    int best = 0;
    double gained = 0; /* The power gained since the best position. */
    for (int first = 1, end = filter_length(multipath) - width; first < end; first++) {
        gained += tap_power(multipath, first + width) - tap_power(multipath, first - 1);
        if (gained > 0) {
            best = first;
            gained = 0;
        }
    }
    return best;
}

/* Returns the mean of sin^2(pi delay) over the paths, weighted by their power. This is the share of
 * the power that the fractional-delay filters lose at half the sample rate. */
static double loss_at_band_edge(const ss_channel_multipath *multipath)
{
    double loss = pow(multipath->fading.specular * sin(SS_PI * multipath->delays[0]), 2);
    for (int path = 0; path < multipath->fading.paths; path++)
        loss += pow(multipath->fading.diffuse[path] * sin(SS_PI * multipath->delays[path]), 2);
    return loss;
}

/* The window smears the edge of the sinc's band, so a share `alias` of a frequency's response comes
 * from its alias. A path then has the power gain 1 - 4 alias (1 - alias) sin^2(pi delay). The
 * window's transform is close to a Gaussian of the standard deviation `width`. */
double ss_channel_droop_db(const ss_channel_multipath *multipath, double edge)
{
    enum { STEPS = 16 };
    const double width = sqrt(KAISER_BETA) / (SS_PI * multipath->delay_filter_taps);
    const double flat = fmax(0, 0.5 - 4 * width), step = (edge - flat) / STEPS;
    if (edge <= flat)
        return 0;
    const double loss = loss_at_band_edge(multipath);
    double integral = flat;
    for (int i = 0; i < STEPS; i++) {
        const double alias = erfc((0.5 - flat - (i + 0.5) * step) / (M_SQRT2 * width)) / 2;
        integral += step / (1 - 4 * alias * (1 - alias) * loss);
    }
    return 10 * log10(integral / edge);
}

void ss_channel_correlation_factor(double alpha, int antennas, float *factor)
{
    /* The matrix can be nearly singular, so it is moved slightly toward the identity. */
    const long double ridge = 1e-9L;
    long double matrix[SS_CHANNEL_MAX_ANTENNAS * SS_CHANNEL_MAX_ANTENNAS];
    for (int i = 0; i < antennas; i++)
        for (int k = 0; k <= i; k++)
            matrix[i * antennas + k] =
                k == i ? 1 : pow(alpha, pow((i - k) / (antennas - 1.0), 2)) / (1 + ridge);
    ss_cholesky_factor(matrix, antennas);
    for (int i = 0; i < antennas; i++)
        for (int k = 0; k < antennas; k++)
            factor[i * antennas + k] = k <= i ? (float)matrix[i * antennas + k] : 0;
}
