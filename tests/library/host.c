/* The library must live in a program that has its own threads, forks, locale and files. */
#include "tests/library/harness.h"

#include <complex.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#if SS_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

enum { PATHS = 6, LENGTH = 3000 };

typedef struct {
    sigsweep *handle;
    float samples[PATHS][LENGTH];
    bool done;
} drawing;

/* This makes no assertion, so that any thread or child process can call it. */
static void *draw(void *context)
{
    drawing *d = context;
    const sigsweep_array output = {.name = "samples",
                                   .data = d->samples,
                                   .type = SIGSWEEP_FLOAT32,
                                   .ndim = 2,
                                   .shape = {PATHS, LENGTH}};
    d->done = sigsweep_set_job(d->handle,
                               "fgn = { hurst = 0.3; horizon = 2.5; paths = 6; length = 3000; };",
                               NULL, NULL, 0) == SIGSWEEP_OK &&
              sigsweep_select_point(d->handle, 0) == SIGSWEEP_OK &&
              sigsweep_compute(d->handle, &output, 1) == SIGSWEEP_OK;
    return NULL;
}

static drawing wanted, got[4];

static void draw_afresh(drawing *d)
{
    d->handle = test_open(NULL);
    draw(d);
    sigsweep_close(d->handle);
    assert_true(d->done);
}

TEST(handles_work_in_several_threads_at_once)
{
    pthread_t threads[SS_COUNT(got)];
    draw_afresh(&wanted);
    for (size_t i = 0; i < SS_COUNT(got); i++) {
        got[i] = (drawing){.handle = test_open(NULL)};
        assert_int_equal(pthread_create(&threads[i], NULL, draw, &got[i]), 0);
    }
    for (size_t i = 0; i < SS_COUNT(got); i++) {
        pthread_join(threads[i], NULL);
        assert_true(got[i].done);
        assert_memory_equal(got[i].samples, wanted.samples, sizeof wanted.samples);
        sigsweep_close(got[i].handle);
    }
}

TEST(a_forked_child_can_use_the_cpu_and_is_refused_the_gpu)
{
    wanted.handle = got->handle = test_open(NULL);
    draw(&wanted);
    const bool on_gpu = sigsweep_gpu(wanted.handle) >= 0;
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        draw(got);
        const bool right = on_gpu
                               ? !got->done && strstr(sigsweep_error(), "fork")
                               : got->done && memcmp((char *)got->samples, (char *)wanted.samples,
                                                     sizeof wanted.samples) == 0;
        sigsweep_close(got->handle);
        _exit(!right);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    sigsweep_close(wanted.handle);
}

TEST(the_callers_rounding_mode_changes_nothing_and_is_kept)
{
    draw_afresh(&wanted);
    fesetround(FE_UPWARD);
    draw_afresh(got);
    const int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_UPWARD);
    assert_memory_equal(got->samples, wanted.samples, sizeof wanted.samples);
}

TEST(a_decimal_comma_in_the_callers_locale_changes_nothing_and_is_kept)
{
    draw_afresh(&wanted);
    /* If LOCPATH were set at the start, the C library would leak a copy for HDF5's dependencies. */
    setenv("LOCPATH", SS_TEST_LOCALES, 1);
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        skip(); /* The build could not make this locale. */
    draw_afresh(got);
    const sigsweep_status status = sigsweep_check_job("fgn = { hurst = 1.5; };", NULL);
    const char separator = *localeconv()->decimal_point;
    setlocale(LC_ALL, "C");
    assert_refused(status, "not 1.5");
    assert_int_equal(separator, ',');
    assert_memory_equal(got->samples, wanted.samples, sizeof wanted.samples);
}

/* Returns the bytes that the process has allocated, on the host and on its GPU. */
static double used_bytes(const sigsweep *handle)
{
    size_t free_bytes = 0, total_bytes = 0;
#if SS_WITH_CUDA
    if (sigsweep_gpu(handle) >= 0)
        assert_int_equal(cudaMemGetInfo(&free_bytes, &total_bytes), cudaSuccess);
#endif
    (void)handle;
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd + total_bytes - free_bytes);
}

/* A leak of the least block that malloc gives, once in each tenth call, would come to 320 kB. */
TEST(a_hundred_thousand_calls_take_no_more_memory_than_a_thousand)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* AddressSanitizer has an allocator of its own, and finds leaks by itself. */
#endif
    sigsweep *handle = test_open(NULL);
    double before = 0, variance;
    const sigsweep_array output = {.name = "variance", .data = &variance, .type = SIGSWEEP_FLOAT64};
    for (int call = 0; call < 101000; call++) {
        char job[80];
        snprintf(job, sizeof job, "fgn = { length = 4; lags = 1; offset = %d; };", call / 10);
        if (call == 1000)
            before = used_bytes(handle);
        assert_done(sigsweep_set_job(handle, job, NULL, NULL, 0));
        assert_done(sigsweep_select_point(handle, 0));
        assert_done(sigsweep_compute(handle, &output, 1));
    }
    assert_between(used_bytes(handle) - before, -INFINITY, 100e3);
    sigsweep_close(handle);
}

/* ---- Inputs ---- */

enum { SAMPLES = 4000 };

#define SEARCH "acquire = { sample_rate = 2e6; prns = [1, 2]; coherent_ms = 1; noncoherent = 1; "

static void make_recording(float complex samples[SAMPLES], double scale)
{
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = (float complex)(scale * cexp(I * 0.37 * i * i));
}

static double mean_cell(sigsweep *handle)
{
    test_results results = test_compute_point(handle, 0);
    const double mean = *(const double *)test_array(&results, "caf_mean")->data;
    test_results_free(&results);
    return mean;
}

static double search_file(sigsweep *handle, const char *path, double scale)
{
    float complex samples[SAMPLES];
    make_recording(samples, scale);
    unlink(path);
    const int file = creat(path, 0600);
    assert_int_equal(write(file, samples, sizeof samples), sizeof samples);
    close(file);
    char job[256];
    snprintf(job, sizeof job, SEARCH "datatype = \"cf32_le\"; recording = \"%s\"; };", path);
    assert_done(sigsweep_set_job(handle, job, NULL, NULL, 0));
    return mean_cell(handle);
}

static double search_array(sigsweep *handle, double scale, bool on_device)
{
    static float complex samples[SAMPLES];
    make_recording(samples, scale);
    const sigsweep_array input = {.name = "recording",
                                  .data =
                                      on_device ? test_upload(samples, sizeof samples) : samples,
                                  .type = SIGSWEEP_COMPLEX64,
                                  .ndim = 1,
                                  .shape = {SAMPLES}};
    assert_done(sigsweep_set_job(handle, SEARCH "};", NULL, &input, 1));
    const double mean = mean_cell(handle);
    if (on_device)
        test_release(input.data);
    return mean;
}

/* Doubling the samples multiplies each cell of the CAF by exactly 4. */
TEST(a_file_or_an_array_is_read_anew_when_it_has_changed)
{
    char path[] = "recording-XXXXXX";
    close(mkstemp(path));
    sigsweep *handle = test_open(NULL);
    const double first = search_file(handle, path, 1);
    assert_between(first, 1, INFINITY);
    assert_near(search_file(handle, path, 2), 4 * first, 0);
    assert_near(search_array(handle, 1, false), first, 0);
    assert_near(search_array(handle, 2, false), 4 * first, 0);
    assert_near(search_array(handle, 4, true), 16 * first, 0);
    assert_near(search_file(handle, path, 4), 16 * first, 0);
    unlink(path);
    sigsweep_close(handle);
}

TEST(a_job_that_is_probably_a_mistake_has_a_warning)
{
    sigsweep *handle = test_open("sobol = { count = 4; }; sweep = { seed = [1, 2]; };");
    assert_non_null(strstr(sigsweep_warning(handle, 0), "seed is swept but has no effect"));
    assert_null(sigsweep_warning(handle, 1));
    assert_done(sigsweep_set_job(handle, "sobol = { count = 4; };", NULL, NULL, 0));
    assert_null(sigsweep_warning(handle, 0));
    sigsweep_close(handle);
}

static int cancel_at_third_call(void *calls)
{
    return ++*(int *)calls == 3;
}

/* Each job is one unit that would take hours. */
TEST(an_endless_unit_can_be_cancelled_and_the_handle_then_works_again)
{
    static const char *const jobs[] = {
        "fgn = { paths = 1e11; batch = 1e11; store = false; };",
        "sobol = { bits = 64; count = 1e15; batch = 1e15; store = false; };",
        "channel = { length = 1e12; store = false; };",
        ("beam = { model = \"mwa_pb\"; frequencies_hz = 1e8; tiles = 128; dead_fraction = 0.5; "
         "directions = { sobol = 4e9; }; batch = 4e9; store = false; };"),
        "link = { mcs = 0; prbs = 1; realizations = 1e12; batch = 1e12; };",
        "detect = { trials = 1e9; batch = 1e9; coherent_ms = 1; store = false; };"};
    sigsweep *handle = test_open(NULL);
    int calls;
    sigsweep_set_cancel_check(handle, cancel_at_third_call, &calls);
    for (size_t i = 0; i < SS_COUNT(jobs); i++) {
        calls = 0;
        assert_done(sigsweep_set_job(handle, jobs[i], NULL, NULL, 0));
        assert_done(sigsweep_select_point(handle, 0));
        test_check_failure(sigsweep_compute(handle, NULL, 0), SIGSWEEP_CANCELLED, "cancelled");
        assert_int_equal(calls, 3);
    }
    assert_done(
        sigsweep_set_job(handle, "detect = { trials = 1; coherent_ms = 1; };", NULL, NULL, 0));
    test_check_routes(handle, true);
    sigsweep_close(handle);
}

int main(int argc, char **argv)
{
    test_choose_device(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handles_work_in_several_threads_at_once),
        cmocka_unit_test(a_forked_child_can_use_the_cpu_and_is_refused_the_gpu),
        cmocka_unit_test(the_callers_rounding_mode_changes_nothing_and_is_kept),
        cmocka_unit_test(a_decimal_comma_in_the_callers_locale_changes_nothing_and_is_kept),
        cmocka_unit_test(a_hundred_thousand_calls_take_no_more_memory_than_a_thousand),
        cmocka_unit_test(a_file_or_an_array_is_read_anew_when_it_has_changed),
        cmocka_unit_test(an_endless_unit_can_be_cancelled_and_the_handle_then_works_again),
        cmocka_unit_test(a_job_that_is_probably_a_mistake_has_a_warning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
