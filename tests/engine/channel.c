/* Checks the channel engine against direct formulas, on buffers that the caller owns. */
#include "tests/check.h"
#include "tests/rig.h"

#include <complex.h>
#include <stdlib.h>

static test_rig rig;
static ss_error err;

static double complex to_f64(ss_complex z)
{
    return z.re + I * z.im;
}

static ss_complex *random_values(size_t count, float size, uint64_t sequence)
{
    ss_complex *values = test_malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const ss_random_bits draw = ss_philox(1, sequence, i);
        values[i] = ss_cscale(ss_box_muller(draw.v[0], draw.v[1]), size);
    }
    return values;
}

static void *on_device(ss_buffer *buffer, const void *from, size_t bytes)
{
    assert_ok(ss_buffer_upload(rig.device, buffer, from, bytes, &err), &err);
    return buffer->data;
}

/* Makes Wiener phase noise on the device, and returns a copy on the host. */
static float *wiener_phases(const ss_channel_span *span, double increment_rad)
{
    const size_t count = (size_t)span->realizations * ss_channel_phase_pitch(span);
    float *phases = test_malloc(count * sizeof *phases);
    ss_buffer buffer = {0};
    assert_ok(ss_buffer_reserve(rig.device, &buffer, count * sizeof *phases, &err), &err);
    const ss_channel_wiener_args wiener = {9, increment_rad, *span, buffer.data};
    assert_ok(rig.channel->make_wiener_phase(rig.device, &wiener, count / SS_CHANNEL_BRIDGE_SAMPLES,
                                             &err),
              &err);
    assert_ok(rig.device->download(rig.device, phases, buffer.data, count * sizeof *phases, &err),
              &err);
    ss_buffer_release(rig.device, &buffer);
    return phases;
}

/* Returns the filter's output at sample n. The arrays of `args` are on the host. */
static double complex filtered(const ss_channel_apply_args *args, int realization, int antenna,
                               int64_t n)
{
    const ss_channel_filter *f = &args->filter;
    const int64_t segment = n / ss_channel_segment_samples(f);
    const double tau = ldexp((double)n + 0.5, 1 - f->segment_bits) - 2 * (double)segment - 1;
    double complex sum = 0;
    for (int term = 0; term < f->terms; term++)
        for (int tx = 0; tx < f->tx; tx++) {
            const int64_t set = (realization * f->segments + segment - f->first_segment) * f->terms;
            const ss_complex *taps =
                f->taps + (((set + term) * f->antennas + antenna) * f->tx + tx) * f->pitch;
            const ss_complex *x =
                args->input.samples + (realization * f->tx + tx) * args->input.count;
            for (int l = 0; l < f->length && n - l >= args->input.first; l++)
                sum += pow(tau, term) * to_f64(taps[l]) * to_f64(x[n - l - args->input.first]);
        }
    return sum;
}

/* Returns an antenna's complex normal `number`, by the Box-Muller formula in double precision. */
static double complex normal(const ss_channel_apply_args *args, ss_random_purpose purpose,
                             int realization, int antenna, int64_t number)
{
    const ss_random_bits draw =
        ss_channel_noise_draw(args, purpose, realization, antenna, number / 2);
    const uint32_t *bits = draw.v + number % 2 * 2;
    return sqrt(-log((bits[0] + 0.5) * 0x1p-32)) * cexp(2 * SS_PI * I * bits[1] * 0x1p-32);
}

/* Returns the output at the span's sample `at`, with the CFO, AWGN and phase noise, before
 * rounding. */
static double complex unrounded(const ss_channel_apply_args *args, int realization, int antenna,
                                int at)
{
    const int64_t n = args->span.first + at;
    const double complex white =
        M_SQRT2 * normal(args, SS_RANDOM_WHITE_PHASE_NOISE, realization, antenna, n / 2);
    const double phase = args->impairments.white_phase_rad * (n % 2 ? cimag(white) : creal(white)) +
                         args->phases[realization * ss_channel_phase_pitch(&args->span) + at];
    const double cycles = (double)(args->impairments.cfo * (uint64_t)n) * 0x1p-64;
    return (filtered(args, realization, antenna, n) * cexp(2 * SS_PI * I * cycles) +
            args->impairments.noise * normal(args, SS_RANDOM_AWGN, realization, antenna, n)) *
           cexp(I * phase);
}

static size_t tap_count(const ss_channel_apply_args *args)
{
    return (size_t)args->span.realizations * args->filter.segments * args->filter.terms *
           ss_channel_term_stride(&args->filter);
}

static void run_on_device(ss_channel_apply_args args, int16_t *samples,
                          ss_channel_output_sums *sums)
{
    const size_t inputs = (size_t)args.span.realizations * args.filter.tx * args.input.count;
    const size_t phases = (size_t)args.span.realizations * ss_channel_phase_pitch(&args.span);
    const size_t bytes = 2 * sizeof *samples * ss_channel_span_items(&args.span);
    ss_buffer buffers[5] = {0};
    args.input.samples = on_device(&buffers[0], args.input.samples, inputs * sizeof(ss_complex));
    args.filter.taps =
        on_device(&buffers[1], args.filter.taps, tap_count(&args) * sizeof(ss_complex));
    args.phases = on_device(&buffers[2], args.phases, phases * sizeof(float));
    args.samples = on_device(&buffers[3], samples, bytes);
    args.sums = on_device(&buffers[4], sums, sizeof *sums);
    assert_ok(rig.channel->apply(rig.device, &args, &err), &err);
    assert_ok(rig.device->download(rig.device, samples, args.samples, bytes, &err), &err);
    assert_ok(rig.device->download(rig.device, sums, args.sums, sizeof *sums, &err), &err);
    for (size_t i = 0; i < SS_COUNT(buffers); i++)
        ss_buffer_release(rig.device, &buffers[i]);
}

/* Checks the device's samples and sums. A sample may be off by `tolerance` LSB more than rounding
 * explains. */
static void check_apply(const ss_channel_apply_args *args, double tolerance)
{
    int16_t(*samples)[2] = test_calloc(ss_channel_span_items(&args->span), sizeof *samples);
    ss_channel_output_sums sums = {0};
    run_on_device(*args, samples[0], &sums);
    double power = 0, clipped = 0;
    for (uint32_t i = 0; i < ss_channel_span_items(&args->span); i++) {
        uint32_t rest = i;
        const int at = ss_take_index(&rest, args->span.count);
        const int antenna = ss_take_index(&rest, args->span.antennas);
        const double complex y = unrounded(args, (int)rest, antenna, at);
        const bool summed = at >= args->summed_first && at < args->summed_end;
        for (int part = 0; part < 2; part++) {
            const double wanted = part ? cimag(y) : creal(y);
            assert_near(samples[i][part], fmax(-32768, fmin(32767, wanted)), 0.5 + tolerance);
            power += summed * pow(samples[i][part], 2);
            clipped += summed && fabs(wanted + 0.5) > 32768;
        }
    }
    assert_near(ss_fixed_sum_value(sums.power), power, 0);
    assert_near(ss_fixed_sum_value(sums.clipped), clipped, 1);
    test_free(samples);
}

/* Returns random taps, whose later terms fall off as the filter's max_slope says. */
static ss_complex *random_taps(const ss_channel_apply_args *args)
{
    const ss_channel_filter *f = &args->filter;
    ss_complex *taps = random_values(tap_count(args), 1 / sqrtf((float)(f->tx * f->length)), 1);
    for (size_t i = 0; i < tap_count(args); i++) {
        const int term = (int)(i / ss_channel_term_stride(f) % f->terms);
        const double size = pow(f->max_slope, term) / tgamma(term + 1);
        taps[i] = ss_cscale(taps[i], (int)(i % f->pitch) < f->length ? (float)size : 0);
    }
    return taps;
}

TEST(applying_the_channel_follows_its_formula)
{
    const struct {
        int tx, rx, length, terms, segment_bits, count;
        float max_slope;
    } cases[] = {{1, 3, 1, 1, 44, 1030, 0},       {3, 1, 1, 1, 44, 5, 0},
                 {1, 2, 1, 9, 2, 131, 1.2f},      {2, 2, 17, 4, 5, 300, 0.2f},
                 {1, 1, 2, 1, 44, 129, 0},        {4, 4, 45, 1, 44, 640, 0},
                 {3, 7, 83, 3, 8, 517, 0.06f},    {2, 5, 300, 6, 7, 259, 0.6f},
                 {4, 4, 45, 1, 44, 2900, 0},      {4, 3, 48, 3, 11, 2051, 0.06f},
                 {7, 5, 101, 3, 10, 2048, 0.15f}, {3, 1, 2, 2, 12, 4100, 0.01f}};
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        const int64_t first = (INT64_C(1) << 40) * (int64_t)(i % 2) + SS_CHANNEL_BRIDGE_SAMPLES;
        const int length = cases[i].length, count = cases[i].count,
                  segment_bits = cases[i].segment_bits;
        ss_channel_apply_args args = {
            .span = {UINT64_C(1) << 50, 2, 3, cases[i].rx, first, count},
            .realization_samples = count,
            .input = {.first = first - 20, .count = count + 20, .peak = 8e4f},
            .filter = {cases[i].tx, length, length == 1 ? 1 : (length + 15) / 16 * 16,
                       cases[i].terms, segment_bits, cases[i].max_slope, first >> segment_bits,
                       (int)(((first + count - 1) >> segment_bits) - (first >> segment_bits) + 1),
                       cases[i].rx, NULL},
            .impairments = {.seed = 5,
                            .cfo = UINT64_MAX / 7,
                            .noise = 300,
                            .white_phase_rad = 0.1f},
            .summed_first = (int)i % 3,
            .summed_end = count - (int)i % 2};
        ss_complex *input = random_values((size_t)2 * args.filter.tx * args.input.count, 16000, 0);
        float *phases = wiener_phases(&args.span, 0.05);
        args.input.samples = input;
        args.filter.taps = random_taps(&args);
        args.phases = phases;
        check_apply(&args, args.filter.terms > 1 ? 1.2 : 0.2);
        /* The second check has an input on a grid, as QAM symbols on a single carrier are. */
        args.input.quantum = 3000.7f;
        for (int k = 0; k < 2 * args.filter.tx * args.input.count; k++)
            input[k] =
                ss_cscale(ss_complex_of(rintf(input[k].re / 3000), rintf(input[k].im / 3000)),
                          args.input.quantum);
        check_apply(&args, args.filter.terms > 1 ? 1.2 : 0.2);
        test_free(input);
        test_free(args.filter.taps);
        test_free(phases);
    }
}

/* Returns the samples of one realization in a part of the span of `args`, as [antenna][sample][iq].
 */
static int16_t *samples_in(ss_channel_apply_args args, int first, int count)
{
    args.span.first = first;
    args.span.count = args.summed_end = count;
    args.phases = test_calloc(ss_channel_phase_pitch(&args.span), sizeof(float));
    int16_t *samples = test_calloc(2 * ss_channel_span_items(&args.span), sizeof *samples);
    run_on_device(args, samples, &(ss_channel_output_sums){0});
    test_free((void *)args.phases);
    return samples;
}

TEST(a_sample_has_the_same_bits_in_every_span)
{
    enum { TX = 4, RX = 3, LENGTH = 4000, FIRST = 7 * SS_CHANNEL_BRIDGE_SAMPLES, COUNT = 900 };
    ss_complex *input = random_values((size_t)TX * LENGTH, 9000, 0);
    ss_channel_apply_args args = {.span = {.realizations = 1, .antennas = RX},
                                  .realization_samples = LENGTH,
                                  .input = {.samples = input, .count = LENGTH, .peak = 8e4f},
                                  .filter = {TX, 45, 48, 3, 12, 0.06f, 0, 1, RX, NULL},
                                  .impairments = {.noise = 300}};
    args.filter.taps = random_taps(&args);
    int16_t *whole = samples_in(args, 0, LENGTH), *part = samples_in(args, FIRST, COUNT);
    for (size_t rx = 0; rx < RX; rx++)
        assert_memory_equal(part + 2 * rx * COUNT, whole + 2 * (rx * LENGTH + FIRST),
                            sizeof *part * 2 * COUNT);
    test_free(whole);
    test_free(part);
    test_free(args.filter.taps);
    test_free(input);
}

TEST(wiener_phase_noise_is_continuous_from_any_sample)
{
    const double increment_rad = 0.01;
    const ss_channel_span whole = {7,
                                   200,
                                   0,
                                   1,
                                   (INT64_C(1) << 43) - 2 * SS_CHANNEL_BRIDGE_SAMPLES,
                                   4 * SS_CHANNEL_BRIDGE_SAMPLES};
    const ss_channel_span part = {8, 1, 0, 1, whole.first + 3 * SS_CHANNEL_BRIDGE_SAMPLES, 5};
    float *phases = wiener_phases(&whole, increment_rad),
          *again = wiener_phases(&part, increment_rad);
    assert_memory_equal(again, phases + whole.count + 3 * SS_CHANNEL_BRIDGE_SAMPLES,
                        part.count * sizeof *again);
    for (int at = 1; at < whole.count; at++) {
        double variance = 0;
        for (int i = at; i < whole.realizations * whole.count; i += whole.count)
            variance += pow(remainder(phases[i] - phases[i - 1], 2 * SS_PI) / increment_rad, 2);
        assert_near(variance / whole.realizations, 1, 0.5);
    }
    test_free(phases);
    test_free(again);
}

TEST(a_fixed_sum_carries_and_keeps_small_parts)
{
    ss_fixed_sum sum = ss_fixed_sum_of_count(UINT64_C(1) << 62);
    for (int i = 0; i < 1000; i++)
        ss_fixed_sum_add(&sum, ss_fixed_sum_of(0x1p23 + 0x1p-29));
    assert_int_equal(sum.high, (UINT64_C(1) << 38) + 500);
    assert_int_equal(sum.low, 1000 << 11);
    assert_near(ss_fixed_sum_value(ss_fixed_sum_of(1e20)), 1e20, 0);
}

int main(int argc, char **argv)
{
    rig = test_rig_open(argc > 1 ? argv[1] : "cpu", 2);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(applying_the_channel_follows_its_formula),
        cmocka_unit_test(a_sample_has_the_same_bits_in_every_span),
        cmocka_unit_test(wiener_phase_noise_is_continuous_from_any_sample),
        cmocka_unit_test(a_fixed_sum_carries_and_keeps_small_parts)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rig.device->close(rig.device);
    return failures;
}
