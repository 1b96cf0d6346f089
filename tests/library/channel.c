/* Tests what only the library asks of `channel`: arrays as its input, joined units, batches, and a
 * state that lives from one job to the next. */
#include "tests/library/harness.h"

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REALIZATIONS = 5, TX = 2, LENGTH = 2501, ITEMS = REALIZATIONS * TX * LENGTH };

/* Returns samples that do not repeat, in rows of `length` that are each stronger than the last. */
static float complex *make_signal(size_t rows, size_t length)
{
    float complex *signal = malloc(rows * length * sizeof *signal);
    for (size_t i = 0; i < rows * length; i++) {
        const size_t row = i / length;
        const double n = (double)i;
        signal[i] = (float complex)((double)(row + 1) * (sin(0.001 * n * n) + I * cos(0.7 * n)));
    }
    return signal;
}

/* Describes a complex64 input. With 0 realizations, its shape is [tx, sample]. */
static sigsweep_array input_of(void *data, uint64_t realizations, uint64_t tx, uint64_t length)
{
    sigsweep_array input = {.name = "input", .data = data, .type = SIGSWEEP_COMPLEX64};
    if (realizations)
        input.shape[input.ndim++] = realizations;
    input.shape[input.ndim++] = tx;
    input.shape[input.ndim++] = length;
    return input;
}

/* Sets the job whose `channel` group has these settings. `input` may be NULL. */
static sigsweep_status set_job(sigsweep *handle, const char *settings, const sigsweep_array *input)
{
    char text[1024];
    snprintf(text, sizeof text, "channel = { %s };", settings);
    return sigsweep_set_job(handle, text, NULL, input, input != NULL);
}

static test_results run(sigsweep *handle, const char *settings, const sigsweep_array *input)
{
    assert_done(set_job(handle, settings, input));
    return test_compute_point(handle, 0);
}

static const float complex *items(const test_results *results, const char *name)
{
    return test_array(results, name)->data;
}

static double summary(const test_results *results, const char *name)
{
    return *(const double *)test_array(results, name)->data;
}

static void assert_complex_near(double complex got, double complex wanted, double tolerance)
{
    if (!(cabs(got - wanted) <= tolerance))
        fail_msg("%g%+gi is not %g%+gi", creal(got), cimag(got), creal(wanted), cimag(wanted));
}

/* Returns the mean power of the first `length` samples of rows that lie `pitch` apart. */
static double mean_power(const float complex *signal, size_t rows, size_t pitch, size_t length)
{
    double energy = 0;
    for (size_t row = 0; row < rows; row++)
        for (size_t n = 0; n < length; n++) {
            const double complex z = signal[row * pitch + n];
            energy += creal(z) * creal(z) + cimag(z) * cimag(z);
        }
    return energy / (double)(rows * length);
}

/* Checks that a job gives the bits of `wanted`, whether its input lies on the host or the device,
 * and that it leaves the host's array as it was. */
static void check_input(const char *settings, sigsweep_array input, const test_results *wanted)
{
    const size_t bytes = sigsweep_array_bytes(&input);
    void *places[] = {input.data, test_upload(input.data, bytes)};
    void *before = memcpy(malloc(bytes), input.data, bytes);
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(places); i++) {
        input.data = places[i];
        test_results got = run(handle, settings, &input);
        test_assert_same(&got, wanted);
        test_results_free(&got);
    }
    assert_memory_equal(places[0], before, bytes);
    sigsweep_close(handle);
    test_release(places[1]);
    free(before);
}

TEST(each_realization_sends_its_own_signal_through_its_own_gains)
{
    float complex *sent = make_signal((size_t)REALIZATIONS * TX, LENGTH);
    const sigsweep_array input = input_of(sent, REALIZATIONS, TX, LENGTH);
    sigsweep *handle = test_open(NULL);
    test_results out =
        run(handle,
            "profile = \"rayleigh\"; noise_power = 0; sample_type = \"float32\"; offset = 77; "
            "batch = 2; store_gains = true; gain_step = 10000;",
            &input);
    const sigsweep_array *samples = test_array(&out, "samples");
    assert_int_equal(samples->type, SIGSWEEP_FLOAT32);
    assert_memory_equal(samples->shape, ((uint64_t[]){REALIZATIONS, 1, LENGTH, 2}),
                        4 * sizeof(uint64_t));
    const float complex *y = samples->data, *h = items(&out, "gains");
    for (size_t r = 0; r < REALIZATIONS; r++)
        for (size_t n = 0; n < LENGTH; n++)
            assert_complex_near(y[r * LENGTH + n],
                                h[r * TX] * sent[r * TX * LENGTH + n] +
                                    h[r * TX + 1] * sent[(r * TX + 1) * LENGTH + n],
                                1e-4);
    assert_near(summary(&out, "output_power") / mean_power(y, REALIZATIONS, LENGTH, LENGTH), 1,
                1e-12);
    assert_near(summary(&out, "sample_rate_hz"), 30.72e6, 0);
    test_results_free(&out);
    sigsweep_close(handle);
    free(sent);
}

/* Checks the levels of a job that sends the first `length` samples of rows of `pitch`. */
static void check_levels(size_t realizations, size_t pitch, size_t length)
{
    float complex *given = make_signal(realizations * TX, pitch);
    const sigsweep_array input = input_of(given, realizations, TX, pitch);
    char settings[200];
    snprintf(settings, sizeof settings,
             "length = %zu; amplitude = 3; snr_db = 10; sample_type = \"float32\"; "
             "store_transmitted = true;",
             length);
    sigsweep *handle = test_open(NULL);
    test_results out = run(handle, settings, &input);
    const float complex *x = items(&out, "transmitted"), *y = items(&out, "samples");
    const double gain = 3 / sqrt(TX * mean_power(given, realizations * TX, pitch, length));
    double noise = 0;
    for (size_t r = 0; r < realizations; r++)
        for (size_t n = 0; n < length; n++) {
            double complex rest = y[r * length + n];
            for (size_t row = r * TX; row < (r + 1) * TX; row++) {
                assert_complex_near(x[row * length + n], gain * given[row * pitch + n], 2e-6);
                rest -= x[row * length + n];
            }
            noise += creal(rest * conj(rest));
        }
    const double count = (double)(realizations * length);
    assert_near(noise / count / 0.9, 1, 4 / sqrt(count));
    check_input(settings, input, &out);
    test_results_free(&out);
    sigsweep_close(handle);
    free(given);
}

TEST(amplitude_and_snr_go_by_the_power_of_all_that_is_sent)
{
    check_levels(REALIZATIONS, LENGTH, LENGTH);
    check_levels(REALIZATIONS, LENGTH, 1999);
    check_levels(40000, 3, 2);       /* So many rows are measured in two pieces. */
    check_levels(2, 700001, 700000); /* On a CPU, each realization takes several chunks. */
}

TEST(an_input_of_several_pieces_is_measured_in_full)
{
    const size_t length = (1 << 24) + 5;
    float complex *given = calloc(length, sizeof *given);
    given[0] = 3;
    given[length - 1] = 4 * I;
    const sigsweep_array input = input_of(given, 0, 1, length);
    sigsweep *handle = test_open(NULL);
    test_results out =
        run(handle, "amplitude = 2; noise_power = 0; sample_type = \"float32\"; store = false;",
            &input);
    assert_near(summary(&out, "output_power"), 4, 2e-6);
    test_results_free(&out);
    sigsweep_close(handle);
    free(given);
}

TEST(the_type_and_the_alignment_of_an_input_change_nothing)
{
    float complex *sent = make_signal((size_t)REALIZATIONS * TX, LENGTH);
    double complex *doubles = malloc(ITEMS * sizeof *doubles);
    float *shifted = malloc(sizeof(float) + ITEMS * sizeof *sent);
    memcpy(shifted + 1, sent, ITEMS * sizeof *sent);
    for (size_t i = 0; i < ITEMS; i++)
        doubles[i] = sent[i];
    const char *settings =
        "profile = \"EVA\"; rx_antennas = 3; batch = 2; store_transmitted = true;";
    sigsweep_array input = input_of(sent, REALIZATIONS, TX, LENGTH);
    sigsweep *handle = test_open(NULL);
    test_results wanted = run(handle, settings, &input);
    assert_memory_equal(items(&wanted, "transmitted"), sent, ITEMS * sizeof *sent);

    float *on_device = test_upload(shifted, sizeof(float) + ITEMS * sizeof *sent);
    input.data = on_device + 1;
    test_results got = run(handle, settings, &input);
    test_assert_same(&got, &wanted);
    input.data = doubles;
    input.type = SIGSWEEP_COMPLEX128;
    check_input(settings, input, &wanted);

    test_results_free(&got);
    test_results_free(&wanted);
    sigsweep_close(handle);
    test_release(on_device);
    free(shifted);
    free(doubles);
    free(sent);
}

TEST(an_array_gives_the_bits_of_a_file_with_its_samples)
{
    float complex *sent = make_signal(1, LENGTH);
    char path[] = "channel_input_XXXXXX", from_file[512];
    const int file = mkstemp(path);
    assert_int_equal(write(file, sent, LENGTH * sizeof *sent), LENGTH * sizeof *sent);
    close(file);
    static const char *const settings[] = {
        "amplitude = 900; profile = \"TDL-C\"; doppler_hz = 300; rx_antennas = 2; realizations = "
        "3; sample_rate = 1e7;",
        "length = 1000; sample_type = \"float32\"; store_transmitted = true; realizations = 2; "
        "offset = 9; sample_rate = 1e6;"};
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(settings); i++) {
        snprintf(from_file, sizeof from_file, "%s input = \"%s\"; datatype = \"cf32_le\";",
                 settings[i], path);
        test_results wanted = run(handle, from_file, NULL);
        check_input(settings[i], input_of(sent, 0, 1, LENGTH), &wanted);
        test_results_free(&wanted);
    }
    sigsweep_close(handle);
    unlink(path);
    free(sent);
}

TEST(new_samples_at_the_same_address_are_measured_again)
{
    float complex *sent = make_signal(TX, LENGTH);
    const sigsweep_array input = input_of(sent, 0, TX, LENGTH);
    const char *settings = "amplitude = 500; realizations = 3; store_transmitted = true;";
    sigsweep *handle = test_open(NULL);
    for (size_t round = 0; round < 3; round++) {
        sent[round] = 100;
        test_results out = run(handle, settings, &input);
        assert_near(TX * mean_power(items(&out, "transmitted"), TX, LENGTH, LENGTH), 500 * 500,
                    0.1);
        check_input(settings, input, &out);
        test_results_free(&out);
    }
    sigsweep_close(handle);
    free(sent);
}

TEST(an_input_that_contradicts_the_job_is_refused)
{
    static float complex given[130];
    sigsweep_array input = input_of(given, 5, 2, 13);
    sigsweep *handle = test_open(NULL);
    assert_done(set_job(handle, "realizations = 5; tx_antennas = 2; length = 13;", &input));
    assert_refused(set_job(handle, "realizations = 1;", &input),
                   "realizations is 1, but input has 5");
    assert_refused(set_job(handle, "realizations = 6;", &input),
                   "realizations is 6, but input has 5");
    assert_refused(set_job(handle, "tx_antennas = 1;", &input),
                   "tx_antennas is 1, but input has 2");
    assert_refused(set_job(handle, "datatype = \"cf32_le\";", &input), "is for files");
    assert_refused(set_job(handle, "waveform = \"qpsk\";", &input), "exclude each other");
    assert_refused(set_job(handle, "measure_ber = true;", &input), "not known");
    input = input_of(given, 0, 65, 2);
    assert_refused(set_job(handle, "", &input), "65 transmit antennas");
    input.ndim = 1;
    assert_refused(set_job(handle, "", &input), "[tx, sample] or [realization, tx, sample]");
    input = input_of(given, 0, 2, 0);
    assert_refused(set_job(handle, "", &input), "empty");
    input = input_of(given, 0, 2, 5);
    input.type = SIGSWEEP_FLOAT32;
    assert_refused(set_job(handle, "", &input), "complex64");
    sigsweep_close(handle);
}

TEST(an_input_that_is_silent_or_not_finite_is_refused)
{
    static const struct {
        float part;
        const char *words;
    } cases[] = {{0, "all zero"}, {NAN, "NaN"}, {-INFINITY, "infinite"}, {1e30f, "beyond 1e+12"}};
    static float parts[2 * ITEMS];
    const sigsweep_array input = input_of(parts, REALIZATIONS, TX, LENGTH);
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        parts[2 * ITEMS - 1] = cases[i].part;
        assert_done(set_job(handle, "", &input));
        assert_done(sigsweep_select_point(handle, 0));
        assert_refused(sigsweep_compute(handle, NULL, 0), cases[i].words);
    }
    parts[2 * ITEMS - 1] = 7;
    test_results out = run(handle, "noise_power = 0;", &input);
    assert_near(summary(&out, "output_power"), 49.0 / (REALIZATIONS * LENGTH), 1e-15);
    test_results_free(&out);
    sigsweep_close(handle);
}

/* Each of these differs from the one before in something that the state might wrongly keep. */
static const char *const jobs[] = {
    "length = 1;",
    "length = 333; realizations = 23; batch = 4; rx_antennas = 3; amplitude = 30000;",
    "length = 1001; realizations = 7; batch = 2; profile = \"TDL-A\"; tx_antennas = 4; rx_antennas "
    "= 4; rx_correlation = 0.5;",
    "length = 1001; realizations = 7; batch = 2; profile = \"TDL-A\"; tx_antennas = 4; rx_antennas "
    "= 4; rx_correlation = 0.9;",
    "length = 1001; realizations = 7; batch = 2; profile = \"TDL-A\"; tx_antennas = 4; rx_antennas "
    "= 3; rx_correlation = 0.9;",
    "length = 500; realizations = 7; batch = 3; profile = \"TDL-A\"; offset = 5; sample_type = "
    "\"float32\";",
    "length = 500; realizations = 7; batch = 3; profile = \"TDL-A\"; filter_taps = 18;",
    "length = 500; realizations = 7; batch = 3; profile = \"TDL-A\"; filter_taps = 18; "
    "delay_spread_s = 99e-9;",
    "length = 777; realizations = 11; batch = 4; profile = \"EPA\"; doppler_hz = 900; subcarriers "
    "= 60; cyclic_prefix = 14; "
    "phase_noise = \"wiener\"; linewidth_hz = 50; store_transmitted = true; store_gains = true; "
    "gain_step = 100;",
    "length = 777; realizations = 11; batch = 4; profile = \"EPA\"; subcarriers = 64; "
    "cyclic_prefix = 14; snr_db = 3; measure_ber = true;",
    "length = 99; realizations = 50; batch = 7; profile = \"rayleigh\"; snr_db = 3; measure_ber = "
    "true; sample_type = \"float32\";",
    /* On a CPU, these have several chunks in a unit. */
    "length = 100001; realizations = 31; batch = 20; sample_type = \"float32\";",
    "length = 100001; realizations = 21; batch = 15; subcarriers = 128; store_transmitted = true;"};

TEST(a_point_has_the_same_bits_by_every_route)
{
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(jobs); i++) {
        print_message("%s\n", jobs[i]);
        assert_done(set_job(handle, jobs[i], NULL));
        test_check_routes(handle, true);
    }
    float complex *sent = make_signal((size_t)REALIZATIONS * TX, LENGTH);
    const sigsweep_array each = input_of(sent, REALIZATIONS, TX, LENGTH),
                         shared = input_of(sent, 0, TX, LENGTH);
    assert_done(set_job(
        handle,
        "batch = 2; offset = 3; amplitude = 800; profile = \"EVA\"; store_transmitted = true;",
        &each));
    test_check_routes(handle, true);
    assert_done(set_job(
        handle, "batch = 2; realizations = 7; sample_type = \"float32\"; store_transmitted = true;",
        &shared));
    test_check_routes(handle, true);
    sigsweep_close(handle);
    free(sent);
}

TEST(a_job_has_the_same_bits_whatever_the_handle_has_computed_before)
{
    sigsweep *used = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(jobs); i++) {
        print_message("%s\n", jobs[i]);
        sigsweep *fresh = test_open(NULL);
        test_results got = run(used, jobs[i], NULL), wanted = run(fresh, jobs[i], NULL);
        test_assert_same(&got, &wanted);
        test_results_free(&got);
        test_results_free(&wanted);
        sigsweep_close(fresh);
    }
    sigsweep_close(used);
}

TEST(a_batch_may_start_inside_a_chunk)
{
    sigsweep *handle = test_open(NULL);
    test_results whole = run(
        handle,
        "length = 300; realizations = 9; batch = 8; subcarriers = 50; tx_antennas = 2; offset = 4;",
        NULL);
    assert_done(sigsweep_select_batch(handle, 0, 3, NULL));
    test_results batch = test_compute(handle);
    const sigsweep_array *part = test_array(&batch, "samples");
    assert_int_equal(part->shape[0], 5);
    const size_t bytes = sigsweep_array_bytes(part);
    assert_memory_equal(part->data, (char *)test_array(&whole, "samples")->data + bytes / 5 * 3,
                        bytes);
    test_results_free(&batch);
    test_results_free(&whole);
    sigsweep_close(handle);
}

TEST(a_huge_unit_is_cut_into_batches_of_at_most_a_gigabyte)
{
    sigsweep *handle =
        test_open("channel = { realizations = 1e9; batch = 1e6; sample_type = \"float32\"; };");
    uint64_t position = 0, next;
    for (int i = 0; i < 3; i++, position = next) {
        assert_done(sigsweep_select_batch(handle, 0, position, &next));
        const sigsweep_array *samples = sigsweep_arrays(handle, NULL);
        assert_string_equal(samples->axes[0], "realization");
        assert_int_equal(samples->start[0], position);
        assert_int_equal(samples->shape[0], next - position);
        assert_in_range(sigsweep_array_bytes(samples), 1 << 29, 1 << 30);
    }
    sigsweep_close(handle);
}

TEST(computing_a_unit_again_leaves_the_summaries_of_joined_units_right)
{
    sigsweep *handle = test_open(NULL);
    test_results whole =
        run(handle, "length = 100; realizations = 9; batch = 3; profile = \"rayleigh\";", NULL);
    for (uint64_t unit = 0; unit < 3; unit++) {
        assert_done(sigsweep_select_unit(handle, 0, unit));
        assert_done(sigsweep_compute(handle, NULL, 0));
        assert_done(sigsweep_select_summaries(handle, 0));
        test_results summaries = test_compute(handle);
        test_assert_same(&summaries, &whole);
        test_results_free(&summaries);
    }
    test_results_free(&whole);
    sigsweep_close(handle);
}

int main(int argc, char **argv)
{
    test_choose_device(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_realization_sends_its_own_signal_through_its_own_gains),
        cmocka_unit_test(amplitude_and_snr_go_by_the_power_of_all_that_is_sent),
        cmocka_unit_test(an_input_of_several_pieces_is_measured_in_full),
        cmocka_unit_test(the_type_and_the_alignment_of_an_input_change_nothing),
        cmocka_unit_test(an_array_gives_the_bits_of_a_file_with_its_samples),
        cmocka_unit_test(new_samples_at_the_same_address_are_measured_again),
        cmocka_unit_test(an_input_that_contradicts_the_job_is_refused),
        cmocka_unit_test(an_input_that_is_silent_or_not_finite_is_refused),
        cmocka_unit_test(a_point_has_the_same_bits_by_every_route),
        cmocka_unit_test(a_job_has_the_same_bits_whatever_the_handle_has_computed_before),
        cmocka_unit_test(a_batch_may_start_inside_a_chunk),
        cmocka_unit_test(a_huge_unit_is_cut_into_batches_of_at_most_a_gigabyte),
        cmocka_unit_test(computing_a_unit_again_leaves_the_summaries_of_joined_units_right)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
