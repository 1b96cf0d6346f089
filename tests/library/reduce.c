/* Runs jobs with a `reduce` group through callbacks that are written in C. */
#include "tests/library/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The callbacks do not run the job's file, so any file serves. */
#define FUNCTION "function = \"" SS_TEST_SOURCES "/reduce.c:f\"; "

static const double shift = 1e9;

/* The function gives "first", the first value of each item plus `shift`, and "pair", whether the
 * first two are positive. */
typedef struct {
    sigsweep_array batch, results[2];
    double *first;
    bool (*pair)[2];
    int calls;
    int odd_call; /* In this call, "pair" has another shape. */
    bool drifts;  /* Each call adds 1 to "first". */
    char arguments[200];
} function;

static void free_batch(function *f)
{
    free(f->batch.data);
    free(f->first);
    free(f->pair);
    f->batch.data = f->first = NULL;
    f->pair = NULL;
}

static sigsweep_status load(void *context, const sigsweep_function *named, const char **version)
{
    (void)context;
    assert_string_equal(named->name, "f");
    assert_memory_equal(named->source, "/* Runs jobs", 12);
    *version = "C 11";
    return SIGSWEEP_OK;
}

static sigsweep_status allocate(void *context, int gpu, sigsweep_array *batch, size_t count)
{
    function *f = context;
    (void)gpu;
    assert_int_equal(count, 1);
    free_batch(f);
    batch->data = malloc(sigsweep_array_bytes(batch));
    f->batch = *batch;
    return SIGSWEEP_OK;
}

/* Returns value k of an item, in samples of the shape [path, step] or [replicate, dimension,
 * index]. */
static double value_of(const sigsweep_array *samples, uint64_t item, uint64_t k)
{
    const double *values = samples->data;
    if (samples->ndim == 2)
        return values[item * samples->shape[1] + k];
    const uint64_t count = samples->shape[2];
    return values[(item / count * samples->shape[1] + k) * count + item % count];
}

static sigsweep_status call(void *context, const char *arguments, const sigsweep_array **results,
                            size_t *count)
{
    function *f = context;
    const uint64_t items = f->batch.shape[f->batch.ndim == 2 ? 0 : 2];
    snprintf(f->arguments, sizeof f->arguments, "%s", arguments);
    f->calls++;
    f->first = malloc(items * sizeof *f->first);
    f->pair = malloc(items * sizeof *f->pair);
    for (uint64_t i = 0; i < items; i++) {
        f->first[i] = shift + value_of(&f->batch, i, 0) + (f->drifts ? f->calls : 0);
        for (int k = 0; k < 2; k++)
            f->pair[i][k] = value_of(&f->batch, i, k) > 0;
    }
    /* The order of the results must not matter. */
    f->results[f->calls % 2] = (sigsweep_array){
        .name = "first", .data = f->first, .type = SIGSWEEP_FLOAT64, .ndim = 1, .shape = {items}};
    f->results[1 - f->calls % 2] =
        (sigsweep_array){.name = "pair",
                         .data = f->pair,
                         .type = SIGSWEEP_BOOL,
                         .ndim = 2,
                         .shape = {items, f->calls == f->odd_call ? 1 : 2}};
    *results = f->results;
    *count = 2;
    return SIGSWEEP_OK;
}

static const char *explain(void *context)
{
    (void)context;
    return "no callback fails";
}

static sigsweep *open_with(function *f, const char *job)
{
    sigsweep *handle = test_open(NULL);
    sigsweep_set_reducer(handle, &(sigsweep_reducer){f, load, allocate, call, explain});
    assert_done(sigsweep_set_job(handle, job, NULL, NULL, 0));
    return handle;
}

static void close_with(function *f, sigsweep *handle)
{
    sigsweep_close(handle);
    free_batch(f);
}

/* Checks the mean of "first" and its error against direct sums in long double, in which each group
 * of `group` items counts as one value. */
static void check_first(const test_results *results, uint64_t groups, uint64_t group)
{
    const sigsweep_array *samples = test_array(results, "samples");
    long double sum = 0, squares = 0;
    for (uint64_t i = 0; i < groups; i++) {
        long double value = 0;
        for (uint64_t item = i * group; item < (i + 1) * group; item++) {
            assert_near(test_real(results, "first_each", (int)item),
                        shift + value_of(samples, item, 0), 0);
            value += (test_real(results, "first_each", (int)item) - shift) / group;
        }
        sum += value;
        squares += value * value;
    }
    const double error = (double)sqrtl((squares - sum * sum / groups) / (groups - 1) / groups);
    assert_near(test_real(results, "first", 0), shift + sum / groups, 1e-14 * shift);
    assert_near(test_real(results, "first_stderr", 0), error, 1e-3 * error);
}

TEST(a_mean_and_its_error_are_those_of_the_items_even_far_from_zero)
{
    enum { PATHS = 10001 };
    function f = {0};
    sigsweep *handle =
        open_with(&f, "fgn = { length = 4; paths = 10001; batch = 4500; precision = \"double\"; "
                      "store = true; }; reduce = { " FUNCTION "store = true; };");
    test_results results = test_compute_point(handle, 0);
    check_first(&results, PATHS, 1);
    for (int k = 0; k < 2; k++) {
        double hits = 0;
        for (int path = 0; path < PATHS; path++)
            hits += value_of(test_array(&results, "samples"), path, k) > 0;
        const double p = hits / PATHS;
        assert_near(test_real(&results, "pair", k), p, 0);
        assert_near(test_real(&results, "pair_stderr", k), sqrt(p * (1 - p) / (PATHS - 1)), 1e-15);
    }
    assert_string_equal(test_array(&results, "pair_each")->axes[1], "value_2");
    assert_null(sigsweep_warning(handle, 0));
    test_check_routes(handle, false);

    sigsweep *plain =
        test_open("fgn = { length = 4; paths = 10001; batch = 4500; precision = \"double\"; };");
    test_results own = test_compute_point(plain, 0);
    test_assert_same(&own, &results);
    test_results_free(&own);
    test_results_free(&results);
    sigsweep_close(plain);
    close_with(&f, handle);
}

TEST(the_error_of_sobol_points_is_the_spread_of_their_replicates)
{
    function f = {0};
    sigsweep *handle = open_with(
        &f,
        "sobol = { dimensions = 3; count = 100; batch = 32; replicates = 5; scramble = \"owen\"; "
        "distribution = \"normal\"; precision = \"double\"; store = true; }; reduce = { " FUNCTION
        "store = true; };");
    test_results results = test_compute_point(handle, 0);
    check_first(&results, 5, 100);
    for (int component = 0; component < 15; component++) {
        double sum = 0;
        for (int index = 0; index < 100; index++)
            sum += test_real(&results, "samples", component * 100 + index);
        assert_near(test_real(&results, "sample_mean", component), sum / 100, 1e-14);
    }
    test_results_free(&results);
    assert_done(sigsweep_set_job(
        handle,
        "sobol = { dimensions = 2; count = 8; precision = \"double\"; }; reduce = { " FUNCTION "};",
        NULL, NULL, 0));
    results = test_compute_point(handle, 0);
    assert_true(isnan(test_real(&results, "first_stderr", 0)));
    test_results_free(&results);
    close_with(&f, handle);
}

#define SMALL "fgn = { length = 2; paths = 6; batch = 2; precision = \"double\"; }; "

TEST(arguments_have_the_types_in_which_they_were_written)
{
    function f = {0};
    sigsweep *handle = open_with(
        &f,
        SMALL "reduce = { " FUNCTION
              "n = 3; x = 2.0; on = true; kind = \"a\\\"b\"; ks = [1, 2]; xs = [1, 2.5]; y = 0.5; "
              "}; sweep = { reduce = { y = [1, 2]; m = { from = 4; to = 6; step = 2; }; }; };");
    assert_done(sigsweep_select_point(handle, 3));
    assert_done(sigsweep_compute(handle, NULL, 0));
    assert_string_equal(f.arguments, "{\"n\": 3, \"x\": 2.0, \"on\": true, \"kind\": \"a\\\"b\", "
                                     "\"ks\": [1, 2], \"xs\": [1.0, 2.5], \"y\": 2.0, \"m\": 6}");
    close_with(&f, handle);
}

TEST(a_result_that_changes_its_shape_fails_the_computation)
{
    function f = {.odd_call = 3};
    sigsweep *handle = open_with(&f, SMALL "reduce = { " FUNCTION "};");
    assert_done(sigsweep_select_point(handle, 0));
    test_check_failure(sigsweep_compute(handle, NULL, 0), SIGSWEEP_FAILED,
                       "pair is bool[2, 1], but after the first batch it must be bool[2, 2]");
    assert_done(sigsweep_select_point(handle, 0));
    assert_done(sigsweep_compute(handle, NULL, 0));
    close_with(&f, handle);
}

TEST(a_function_that_does_not_repeat_itself_gets_a_warning)
{
    function f = {.drifts = true};
    sigsweep *handle = open_with(&f, SMALL "reduce = { " FUNCTION "};");
    assert_done(sigsweep_select_point(handle, 0));
    assert_done(sigsweep_compute(handle, NULL, 0));
    assert_non_null(strstr(sigsweep_warning(handle, 0), "other values"));
    close_with(&f, handle);
}

TEST(a_function_needs_callbacks_and_a_workload_with_items)
{
    sigsweep *handle = test_open(NULL);
    assert_refused(sigsweep_set_job(handle, SMALL "reduce = { " FUNCTION "};", NULL, NULL, 0),
                   "python -m sigsweep run");
    assert_refused(sigsweep_set_job(handle,
                                    "acquire = { simulate = {}; }; reduce = { " FUNCTION "};", NULL,
                                    NULL, 0),
                   "acquire has none");
    assert_refused(sigsweep_set_job(handle, SMALL "reduce = { level = 1; };", NULL, NULL, 0),
                   "reduce needs reduce.function");
    assert_refused(
        sigsweep_set_job(handle, SMALL "reduce = { function = \"f.py\"; };", NULL, NULL, 0),
        "file.py:name");
    assert_refused(
        sigsweep_set_job(handle, SMALL "reduce = { function = \"missing.py:f\"; };", NULL, NULL, 0),
        "missing.py");
    sigsweep_close(handle);
}

int main(int argc, char **argv)
{
    test_choose_device(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mean_and_its_error_are_those_of_the_items_even_far_from_zero),
        cmocka_unit_test(the_error_of_sobol_points_is_the_spread_of_their_replicates),
        cmocka_unit_test(arguments_have_the_types_in_which_they_were_written),
        cmocka_unit_test(a_result_that_changes_its_shape_fails_the_computation),
        cmocka_unit_test(a_function_that_does_not_repeat_itself_gets_a_warning),
        cmocka_unit_test(a_function_needs_callbacks_and_a_workload_with_items)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
