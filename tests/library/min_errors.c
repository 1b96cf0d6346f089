/* A point that stops on errors, by each route through the library. */
#include "tests/library/harness.h"

#include <stdio.h>

enum { BATCH = 4, MIN_ERRORS = 60 };

static sigsweep *open_job(int min_errors, double realizations)
{
    char job[256];
    snprintf(job, sizeof job,
             "channel = { measure_ber = true; store = false; length = 100; snr_db = 8; batch = %d; "
             "min_errors = %d; realizations = %g; };",
             BATCH, min_errors, realizations);
    return test_open(job);
}

static int64_t bit_errors(const test_results *results)
{
    return *(const int64_t *)test_array(results, "bit_errors")->data;
}

static void compute_unit(sigsweep *handle, uint64_t unit)
{
    assert_done(sigsweep_select_unit(handle, 0, unit));
    assert_done(sigsweep_compute(handle, NULL, 0));
}

TEST(a_point_is_the_shortest_plain_job_that_has_the_errors)
{
    sigsweep *handle = open_job(MIN_ERRORS, 4e6);
    assert_int_equal(sigsweep_units_used(handle, 0), 0);
    test_results stopped = test_compute_point(handle, 0);
    const uint64_t used = sigsweep_units_used(handle, 0);
    assert_in_range(used, 3, 100);
    assert_int_equal(sigsweep_units(handle, 0), 1000000);
    for (uint64_t units = used - 1; units <= used; units++) {
        sigsweep *plain = open_job(0, (double)(units * BATCH));
        test_results results = test_compute_point(plain, 0);
        assert_int_equal(sigsweep_units_used(plain, 0), units);
        assert_int_equal(bit_errors(&results) >= MIN_ERRORS, units == used);
        if (units == used)
            test_assert_same(&stopped, &results);
        test_results_free(&results);
        sigsweep_close(plain);
    }
    test_results_free(&stopped);
    sigsweep_close(handle);
}

TEST(units_after_the_end_do_not_count)
{
    static const int min_errors[] = {MIN_ERRORS, 1000000}; /* The second point reaches its cap. */
    for (size_t i = 0; i < SS_COUNT(min_errors); i++) {
        sigsweep *handle = open_job(min_errors[i], 201), *by_units = open_job(min_errors[i], 201);
        test_results whole = test_compute_point(handle, 0);
        for (uint64_t unit = sigsweep_units(by_units, 0); unit-- > 1;)
            compute_unit(by_units, unit);
        assert_int_equal(sigsweep_units_used(by_units, 0), 0);
        assert_done(sigsweep_select_summaries(by_units, 0));
        assert_refused(sigsweep_compute(by_units, NULL, 0), "min_errors");
        compute_unit(by_units, 0);
        assert_int_equal(sigsweep_units_used(by_units, 0), sigsweep_units_used(handle, 0));
        assert_int_equal(sigsweep_units_used(by_units, 0) == sigsweep_units(handle, 0), i == 1);
        assert_done(sigsweep_select_summaries(by_units, 0));
        test_results summaries = test_compute(by_units);
        test_assert_same(&whole, &summaries);
        test_results_free(&summaries);
        test_results_free(&whole);
        sigsweep_close(by_units);
        sigsweep_close(handle);
    }
}

TEST(it_has_no_batches)
{
    sigsweep *handle = open_job(MIN_ERRORS, 100);
    assert_refused(sigsweep_select_batch(handle, 0, 0, NULL), "min_errors");
    sigsweep_close(handle);
}

int main(int argc, char **argv)
{
    test_choose_device(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_is_the_shortest_plain_job_that_has_the_errors),
        cmocka_unit_test(units_after_the_end_do_not_count), cmocka_unit_test(it_has_no_batches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
