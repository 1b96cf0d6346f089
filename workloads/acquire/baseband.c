#include "workloads/acquire/baseband.h"

#include "workloads/acquire/notch_filter.h"
#include "workloads/acquire/pulse_blanker.h"

#include <soxr.h>
#include <string.h>

/* Applies `half_lsb` and then `conjugate`. */
static void correct_adc(const ss_recording *recording, const ss_acquire_snapshot_spec *snapshot,
                        ss_complex *samples)
{
    const ss_complex bias = ss_complex_of(0.5f, recording->type.complex ? 0.5f : 0);
    for (int64_t i = 0; snapshot->half_lsb && i < snapshot->count; i++)
        samples[i] = ss_cscale_add(bias, 1, samples[i]);
    for (int64_t i = 0; snapshot->conjugate && i < snapshot->count; i++)
        samples[i] = ss_conj(samples[i]);
}

/* Scales the samples by a power of two that brings their largest component into [1/2, 1). It
 * returns the factor that would undo this. */
static double normalise(ss_complex *samples, int64_t count)
{
    float largest = 0;
#pragma omp simd reduction(max : largest)
    for (int64_t i = 0; i < count; i++) {
        const float re = fabsf(samples[i].re), im = fabsf(samples[i].im), size = re > im ? re : im;
        largest = size > largest ? size : largest;
    }
    int exponent;
    frexpf(largest, &exponent);
    const double gain = ldexp(1, -exponent);
    for (int64_t i = 0; i < count; i++)
        samples[i] = ss_complex_of((float)(samples[i].re * gain), (float)(samples[i].im * gain));
    return 1 / gain;
}

/* Mixes the samples down from the intermediate frequency (IF) to 0 Hz. */
static void remove_if(ss_complex *samples, int64_t count, double cycles_per_sample)
{
    /* Each phasor is the product of one from a table and one for the start of its group of
     * samples. */
    enum { TABLE_LENGTH = 1024 };
    ss_complex within[TABLE_LENGTH];
    for (int i = 0; i < TABLE_LENGTH; i++)
        within[i] = ss_phasor_cycles(-cycles_per_sample * i);
    for (int64_t first = 0; first < count; first += TABLE_LENGTH) {
        const ss_complex start = ss_phasor_cycles(-cycles_per_sample * (double)first);
        for (int64_t i = 0; i < ss_min(TABLE_LENGTH, count - first); i++)
            samples[first + i] = ss_cmul(samples[first + i], ss_cmul(start, within[i]));
    }
}

/* Returns the end of a gap that starts at this sample, or the sample itself if none does. A gap is
 * a run of zeros that is too long for chance, as blanking or a recorder's padding leaves. */
static int64_t gap_end(const ss_complex *samples, int64_t first, int64_t count)
{
    enum { LEAST_GAP = 8 };
    int64_t end = first;
    while (end < count && samples[end].re == 0 && samples[end].im == 0)
        end++;
    return end - first >= LEAST_GAP ? end : first;
}

/* Subtracts the mean from the samples, and leaves their gaps at zero. */
static void remove_dc(ss_complex *samples, int64_t count)
{
    double re = 0, im = 0, present = 0;
    for (int64_t i = gap_end(samples, 0, count); i < count; i = gap_end(samples, i + 1, count)) {
        re += samples[i].re;
        im += samples[i].im;
        present++;
    }
    const ss_complex mean = ss_complex_of((float)(re / present), (float)(im / present));
    for (int64_t i = gap_end(samples, 0, count); i < count; i = gap_end(samples, i + 1, count))
        samples[i] = ss_cscale_add(mean, -1, samples[i]);
}

/* Blanking would cut gaps into a strong tone, and so spread it. So only pulses that dwarf
 * everything else go before the tones. The other pulses may hide weak tones, which a second round
 * then finds. */
static ss_status suppress_interference(const ss_acquire_snapshot_spec *snapshot,
                                       ss_complex *samples, ss_acquire_snapshot_levels *levels,
                                       ss_error *err)
{
    enum { DWARFING_RATIO = 1000, ROUNDS = 2 };
    const int64_t count = snapshot->count;
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(samples[i].re) || !isfinite(samples[i].im))
            samples[i] = ss_complex_of(0, 0);
    ss_acquire_blank_pulses(samples, count, snapshot->rate_hz, DWARFING_RATIO);
    const double first_scale = normalise(samples, count);
    remove_dc(samples, count);
    for (int round = 0; round < ROUNDS; round++) {
        if (ss_acquire_notch_tones(samples, count, snapshot->rate_hz, err))
            return err->status;
        ss_acquire_blank_pulses(samples, count, snapshot->rate_hz, SS_ACQUIRE_PULSE_RATIO);
    }
    *levels = (ss_acquire_snapshot_levels){.sample_scale = first_scale * normalise(samples, count)};
    return SS_OK;
}

static ss_status measure_interference(const ss_acquire_snapshot_spec *snapshot, ss_complex *samples,
                                      ss_acquire_snapshot_levels *levels, ss_error *err)
{
    double by_tones;
    levels->sample_scale = normalise(samples, snapshot->count);
    if (ss_acquire_tone_rise(samples, snapshot->count, snapshot->rate_hz, &snapshot->modulation,
                             snapshot->if_hz, &by_tones, err))
        return err->status;
    const double rise =
        by_tones * ss_acquire_pulse_rise(samples, snapshot->count, snapshot->rate_hz);
    levels->interference_db = round(100 * log10(fmax(1, rise))) / 10;
    return SS_OK;
}

/* Fills `samples` with the baseband at the recording's own rate. */
static ss_status read_and_mix(const ss_recording *recording,
                              const ss_acquire_snapshot_spec *snapshot, ss_complex *samples,
                              ss_acquire_snapshot_levels *levels, ss_error *err)
{
    if (ss_recording_read_unchecked(recording, snapshot->channel, snapshot->first, snapshot->count,
                                    samples, err) ||
        (!snapshot->suppress &&
         ss_recording_check_finite(recording, snapshot->first, snapshot->count, samples,
                                   ", which interference = \"suppress\" would count as zero", err)))
        return err->status;
    correct_adc(recording, snapshot, samples);
    if ((snapshot->suppress ? suppress_interference : measure_interference)(snapshot, samples,
                                                                            levels, err))
        return err->status;
    if (snapshot->if_hz != 0)
        remove_if(samples, snapshot->count, snapshot->if_hz / snapshot->rate_hz);
    return SS_OK;
}

/* Resamples to the output rate. soxr's filter has linear phase and its delay is removed, so the
 * code phase does not move. */
static ss_status resample(const ss_acquire_snapshot_spec *snapshot, const void *input,
                          ss_complex *samples, ss_error *err)
{
    const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ | SOXR_STEEP_FILTER, 0);
    size_t made = 0;
    const soxr_error_t fault =
        soxr_oneshot(snapshot->rate_hz, snapshot->output_rate_hz, 2, input, snapshot->count, NULL,
                     samples, snapshot->output_count, &made, NULL, &quality, NULL);
    memset(samples + made, 0, (snapshot->output_count - made) * sizeof *samples);
    return fault ? ss_fail(err, "cannot resample the recording: %s", fault) : SS_OK;
}

ss_status ss_acquire_baseband_read(const ss_recording *recording,
                                   const ss_acquire_snapshot_spec *snapshot, ss_complex *samples,
                                   ss_acquire_snapshot_levels *levels, ss_error *err)
{
    if (snapshot->rate_hz == snapshot->output_rate_hz && snapshot->count == snapshot->output_count)
        return read_and_mix(recording, snapshot, samples, levels, err);
    ss_bytes input = {0};
    const bool failed = ss_bytes_resize(&input, snapshot->count * sizeof *samples, err) ||
                        read_and_mix(recording, snapshot, (ss_complex *)input.data, levels, err) ||
                        resample(snapshot, input.data, samples, err);
    ss_bytes_free(&input);
    return failed ? err->status : SS_OK;
}
