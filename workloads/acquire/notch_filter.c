/* The samples are cut into segments that overlap by half, under Hann windows, which add up to 1.
 * The segments' power spectra are averaged as in Welch's method. The bins of the tones are then
 * transformed back, and subtracted. */
#include "workloads/acquire/notch_filter.h"

#include "core/memory.h"
#include "cpu/common/fft.h"
#include "math/median.h"
#include "math/special.h"

#include <string.h>

enum {
    BAND_BINS = 128, /* The noise floor is the median of this many bins. */
    /* This many segments share their notches, so the notches follow a drifting tone. */
    GROUP_SEGMENTS = 64,
    PROBED_SEGMENTS = 8 /* The estimate of the rise looks at this many. */
};

/* Noise exceeds the limit of a tone with this probability. The limit is also at least `least_ratio`
 * times the floor, which keeps the spectral lines of a strong C/A signal. */
static const double noise_tail = 1e-6, least_ratio = 4;

typedef struct {
    const ss_complex *samples;
    int64_t count;
    int size; /* The samples in a segment. */
    ss_pool pool;
    ss_cpu_fft forward, inverse;
    float *window;
    ss_complex *segment;
    ss_complex *overlap; /* The tones in the second half of the segment before. */
    double *power;       /* The power in each bin, summed over some segments. */
    double *medians;     /* The median of that power in each band. */
    bool *is_notched;
} notch_filter;

static ss_status open_filter(notch_filter *f, double rate_hz, ss_error *err)
{
    for (f->size = 2 * BAND_BINS; f->size < rate_hz / 1000 && f->size < 1 << 16;)
        f->size *= 2;
    f->window = ss_pool_alloc(&f->pool, f->size, sizeof *f->window, err);
    f->segment = ss_pool_alloc(&f->pool, f->size, sizeof *f->segment, err);
    f->overlap = ss_pool_alloc(&f->pool, f->size / 2, sizeof *f->overlap, err);
    f->power = ss_pool_alloc(&f->pool, f->size, sizeof *f->power, err);
    f->medians = ss_pool_alloc(&f->pool, f->size / BAND_BINS, sizeof *f->medians, err);
    f->is_notched = ss_pool_alloc(&f->pool, f->size, sizeof *f->is_notched, err);
    if (!f->window || !f->segment || !f->overlap || !f->power || !f->medians || !f->is_notched)
        return SS_FAILED;
    for (int i = 0; i < f->size; i++)
        f->window[i] = 0.5f - 0.5f * cosf((float)(2 * SS_PI * i / f->size));
    return ss_cpu_fft_plan(&f->forward, (ss_cpu_fft_spec){.size = f->size}, f->segment, f->segment,
                           err);
}

static void close_filter(notch_filter *f)
{
    ss_cpu_fft_release(&f->forward);
    ss_cpu_fft_release(&f->inverse);
    ss_pool_free(&f->pool);
}

/* Puts the spectrum of the segment that starts at `first` into `segment`. It may reach beyond the
 * samples. */
static void transform(notch_filter *f, int64_t first)
{
    const int64_t begin = ss_max(0, -first), end = ss_min(f->size, f->count - first);
    if (end - begin < f->size)
        memset(f->segment, 0, f->size * sizeof *f->segment);
#pragma omp simd
    for (int64_t i = begin; i < end; i++)
        f->segment[i] = ss_cscale(f->samples[first + i], f->window[i]);
    ss_cpu_fft_run(&f->forward, f->segment, f->segment);
}

/* Returns the noise floor at a bin. It is the highest of three bands' medians, so that the edge of
 * a front end's passband is not taken for a tone. */
static double floor_at(const notch_filter *f, int bin)
{
    const int last = f->size / BAND_BINS - 1, band = bin / BAND_BINS;
    return fmax(f->medians[band], fmax(f->medians[band < last ? band + 1 : 0],
                                       f->medians[band > 0 ? band - 1 : last]));
}

/* Marks the tones of these segments with their neighbouring bins, and returns whether there are
 * any. */
static bool find_tones(notch_filter *f, int64_t first, int64_t stride, int segments)
{
    memset(f->power, 0, f->size * sizeof *f->power);
    for (int i = 0; i < segments; i++) {
        transform(f, first + i * stride);
        for (int bin = 0; bin < f->size; bin++)
            f->power[bin] +=
                f->segment[bin].re * f->segment[bin].re + f->segment[bin].im * f->segment[bin].im;
    }
    for (int bin = 0; bin < f->size; bin += BAND_BINS) {
        double band[BAND_BINS];
        f->medians[bin / BAND_BINS] =
            ss_median(memcpy(band, f->power + bin, sizeof band), BAND_BINS);
    }
    const double ratio = fmax(least_ratio, ss_gamma_threshold(segments, noise_tail) /
                                               ss_gamma_threshold(segments, 0.5));
    memset(f->is_notched, false, f->size * sizeof *f->is_notched);
    for (int bin = 0; bin < f->size; bin++)
        if (f->power[bin] > ratio * floor_at(f, bin))
            f->is_notched[bin] = f->is_notched[(bin + 1) % f->size] =
                f->is_notched[(bin + f->size - 1) % f->size] = true;
    return memchr(f->is_notched, true, f->size) != NULL;
}

/* Subtracts the tones from the first half of a segment, which no later segment reads. */
static void subtract_tones(notch_filter *f, int64_t first, bool has_tones, ss_complex *samples)
{
    const int half = f->size / 2;
    memset(f->segment, 0, f->size * sizeof *f->segment);
    if (has_tones) {
        transform(f, first);
        for (int bin = 0; bin < f->size; bin++)
            f->segment[bin] =
                ss_cscale(f->segment[bin], f->is_notched[bin] ? 1.0f / (float)f->size : 0);
        ss_cpu_fft_run(&f->inverse, f->segment, f->segment);
    }
    for (int64_t i = ss_max(0, -first); i < ss_min(half, f->count - first); i++)
        samples[first + i] =
            ss_cscale_add(ss_cscale_add(f->segment[i], 1, f->overlap[i]), -1, samples[first + i]);
    memcpy(f->overlap, f->segment + half, half * sizeof *f->overlap);
}

static void notch_all(notch_filter *f, ss_complex *samples)
{
    const int64_t half = f->size / 2, segments = ss_ceil_div(f->count, half) + 1,
                  groups = ss_ceil_div(segments, GROUP_SEGMENTS);
    for (int64_t group = 0; group < groups; group++) {
        const int64_t begin = segments * group / groups, end = segments * (group + 1) / groups;
        const bool has_tones = find_tones(f, (begin - 1) * half, half, (int)(end - begin));
        for (int64_t segment = begin; segment < end; segment++)
            subtract_tones(f, (segment - 1) * half, has_tones, samples);
    }
}

ss_status ss_acquire_notch_tones(ss_complex *samples, int64_t count, double rate_hz, ss_error *err)
{
    notch_filter f = {.samples = samples, .count = count};
    const bool failed =
        open_filter(&f, rate_hz, err) ||
        ss_cpu_fft_plan(&f.inverse, (ss_cpu_fft_spec){.size = f.size, .inverse = true}, f.segment,
                        f.segment, err);
    if (!failed)
        notch_all(&f, samples);
    close_filter(&f);
    return failed ? err->status : SS_OK;
}

/* Returns the power spectrum of a chip, with which a search weights the spectrum of the samples. */
static double chip_spectrum(const ss_gnss_modulation *modulation, double offset_hz)
{
    const double cycles = offset_hz / ss_gnss_subchip_rate_hz(modulation);
    return pow(ss_sinc(cycles) * (modulation->shape == SS_GNSS_CHIP_BOC ? sin(SS_PI * cycles) : 1),
               2);
}

static double weighted_rise(const notch_filter *f, double rate_hz,
                            const ss_gnss_modulation *modulation, double if_hz)
{
    double all = 0, quiet = 0;
    for (int bin = 0; bin < f->size; bin++) {
        const double weight =
            chip_spectrum(modulation, remainder(rate_hz * bin / f->size - if_hz, rate_hz));
        all += weight * f->power[bin];
        quiet += weight * (f->is_notched[bin] ? floor_at(f, bin) : f->power[bin]);
    }
    return quiet > 0 ? all / quiet : 1;
}

ss_status ss_acquire_tone_rise(const ss_complex *samples, int64_t count, double rate_hz,
                               const ss_gnss_modulation *modulation, double if_hz, double *rise,
                               ss_error *err)
{
    notch_filter f = {.samples = samples, .count = count};
    const bool failed = open_filter(&f, rate_hz, err);
    const int segments = (int)ss_max(1, ss_min(PROBED_SEGMENTS, count / f.size));
    *rise = !failed && find_tones(&f, 0, count / segments, segments)
                ? weighted_rise(&f, rate_hz, modulation, if_hz)
                : 1;
    close_filter(&f);
    return failed ? err->status : SS_OK;
}
