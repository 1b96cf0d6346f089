/* A job is planned and computed into memory with the library's layers alone. This program is linked
 * without MPI, the runner and the writer of result files. */
#include "sweep/device.h"
#include "sweep/executor.h"
#include "tests/check.h"
#include "workloads/registry.h"

#include <string.h>

static ss_error err;
static ss_device *device;

/* Gathers the one stored array of a job, which is array 0, into host memory. */
typedef struct {
    ss_sink base;
    ss_hyperslab hyperslab;
    unsigned char *array;
} memory_sink;

static ss_status gather(ss_sink *base, int array, const void *items, uint64_t count,
                        ss_error *error)
{
    memory_sink *sink = (memory_sink *)base;
    const unsigned char *from = items;
    assert_int_equal(array, 0);
    for (uint64_t left = count * sink->hyperslab.item_bytes; left > 0;) {
        const ss_extent extent = ss_hyperslab_advance(&sink->hyperslab, left);
        if (device->download(device, sink->array + extent.first, from, extent.count, error))
            return error->status;
        from += extent.count;
        left -= extent.count;
    }
    return SS_OK;
}

static ss_status make_plan(ss_plan *plan, const char *job, const ss_workload *const *workloads)
{
    const ss_job_source source = {
        .path = "job.cfg", .text = job, .size = strlen(job), .workloads = workloads};
    return ss_plan_read_job(plan, &source, &err) ? err.status : ss_plan_partition(plan, &err);
}

static int array_named(const ss_plan *plan, const char *name)
{
    int array = 0;
    while (strcmp(plan->workload->arrays[array].name, name) != 0)
        array++;
    return array;
}

TEST(units_in_any_order_give_the_published_sobol_points_and_their_mean)
{
    /* These are the first eight points of Joe and Kuo's sequence in three dimensions, in eighths.
     */
    static const uint32_t eighths[3][8] = {
        {0, 4, 6, 2, 3, 7, 5, 1}, {0, 4, 2, 6, 3, 7, 1, 5}, {0, 4, 2, 6, 5, 1, 7, 3}};
    ss_plan plan = {0};
    assert_ok(make_plan(&plan,
                        "sobol = { dimensions = 3; count = 8; batch = 3;"
                        "          distribution = \"integers\"; };",
                        ss_workloads),
              &err);
    const ss_partition *partition = &plan.partition;
    assert_int_equal(ss_partition_units(partition), 3);

    uint32_t points[3][8];
    double partials[64], results[SS_MAX_ARRAYS][3];
    memset(points, 0xff, sizeof points);
    assert_true(ss_partition_partial_offset(partition, 3) <= sizeof partials);
    for (int number = 2; number >= 0; number--) {
        const ss_unit unit = ss_partition_unit(partition, 0, number);
        memory_sink sink = {{.write = gather},
                            ss_partition_hyperslab(partition, &unit, 0),
                            (unsigned char *)points};
        void *partial = (char *)partials + ss_partition_partial_offset(partition, number);
        assert_ok(ss_executor_run_unit(&plan, device, &unit, partial, &sink.base, &err), &err);
    }
    for (int dimension = 0; dimension < 3; dimension++)
        for (int i = 0; i < 8; i++)
            assert_int_equal(points[dimension][i], eighths[dimension][i] << 29);

    void *summaries[SS_MAX_ARRAYS];
    for (int array = 0; array < SS_MAX_ARRAYS; array++)
        summaries[array] = results[array];
    assert_ok(ss_executor_finish_point(&plan, device, 0, partials,
                                       ss_partition_units(&plan.partition), summaries, &err),
              &err);
    assert_near(results[array_named(&plan, "overall_mean")][0], 3.5 * 0x1p29, 1e-3);
    ss_plan_free(&plan);
}

TEST(a_bad_point_is_refused_while_planning_with_its_line_and_values)
{
    ss_plan plan = {0};
    const char *job = "sobol = { count = 8; };\nsweep = { replicates = [1, 2]; };";
    assert_int_equal(make_plan(&plan, job, ss_workloads), SS_REFUSED);
    assert_non_null(strstr(err.message, "job.cfg:2"));
    assert_non_null(strstr(err.message, "replicates = 2"));
    ss_plan_free(&plan);
}

/* Returns the key of a job's last point. */
static ss_job_point_key last_key(const char *text)
{
    const ss_job_source source = {
        .path = "job.cfg", .text = text, .size = strlen(text), .workloads = ss_workloads};
    ss_job job = {0};
    ss_job_point_key keys[8];
    assert_ok(ss_job_read(&job, &source, &err), &err);
    assert_true(job.points <= SS_COUNT(keys));
    assert_ok(ss_job_point_keys(&job, keys, &err), &err);
    const ss_job_point_key key = keys[job.points - 1];
    ss_job_free(&job);
    return key;
}

#define BEAM "beam = { frequencies_hz = 1e8; "
#define ONES "1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1"

TEST(points_have_the_same_key_exactly_if_they_have_the_same_values_and_seed)
{
    /* The last points of the jobs in a row are the same, and differ from those of the other rows.
     */
    static const char *const jobs[][3] = {
        {"fgn = {};", "fgn = { hurst = 0.7; length = 4096.0; }; output = \"x\";",
         "fgn = {}; sweep = { seed = [1, 0]; hurst = { from = 0.1; to = 0.7; step = 0.2; }; };"},
        {"fgn = {}; seed = 1;", "fgn = {}; independent_points = true; sweep = { lags = [2, 8]; };"},
        {"fgn = { length = 100; }; seed = 2249047487439546127;",
         "fgn = {}; seed = 7; point_seeds = \"hashed\"; sweep = { length = [100]; hurst = [0.7]; "
         "};"},
        {"fgn = { paths = 2; lags = 3; };"},
        {"fgn = { paths = 3; lags = 2; };"},
        {"channel = {};", "channel = { snr_db = 20; profile = \"NONE\"; doppler_hz = -0.0; };"},
        {"channel = { input = \"a\"; };", "channel = {}; sweep = { input = [\"b\"]; };"},
        {"acquire = {};"},
        {"acquire = { simulate = {}; };", "acquire = { simulate = { prns = []; }; };"},
        {"acquire = { simulate = { prns = 3; }; };",
         "acquire = {}; sweep = { simulate = { prns = ([3]); }; };"},
        {BEAM "};", BEAM "amplitudes = [" ONES "]; };"},
        {BEAM "amplitudes = [" ONES ", " ONES "]; };"},
        {BEAM "amplitudes = ([" ONES "], [" ONES "]); };"},
        {BEAM "amplitudes = \"a\"; };"},
        {BEAM "delays = \"a\"; };"}};
    for (size_t row = 0; row < SS_COUNT(jobs); row++)
        for (size_t column = 0; column < SS_COUNT(*jobs) && jobs[row][column]; column++) {
            const ss_job_point_key key = last_key(jobs[row][column]);
            for (size_t other = 0; other < SS_COUNT(jobs); other++) {
                const ss_job_point_key first = last_key(jobs[other][0]);
                assert_int_equal(key.low == first.low, other == row);
                assert_int_equal(key.high == first.high, other == row);
            }
        }
}

/* ---- A workload that breaks its own declaration in the way that its one parameter chooses ---- */

enum { KEEPS_ITS_WORD, WRITES_TOO_MUCH, WRITES_TOO_LITTLE, SETS_WRONG_TYPE, SETS_WRONG_INDEX };
enum { VALUES, TOTAL, LENGTH = 4 };

static ss_status select_fault(void *fault, const void *params, uint64_t seed, ss_point_shape *shape,
                              ss_error *error)
{
    (void)seed, (void)error;
    *(int64_t *)fault = *(const int64_t *)params;
    *shape = (ss_point_shape){.lengths = {LENGTH}};
    return SS_OK;
}

static double no_memory(const void *fault, const ss_device_budget *budget)
{
    (void)fault, (void)budget;
    return 0;
}

static ss_status run_faulty_unit(void *fault, ss_device *on, const ss_box *unit, void *partial,
                                 ss_sink *sink, ss_error *error)
{
    (void)on, (void)unit, (void)partial;
    static const double values[LENGTH + 1];
    const int64_t chosen = *(int64_t *)fault;
    const int count = LENGTH + (chosen == WRITES_TOO_MUCH) - (chosen == WRITES_TOO_LITTLE);
    return sink->write(sink, VALUES, values, count, error);
}

static ss_status finish_faulty(void *fault, ss_device *on, const void *partials,
                               ss_summaries *summaries, ss_error *error)
{
    (void)on, (void)partials, (void)error;
    if (*(int64_t *)fault == SETS_WRONG_TYPE)
        ss_summary_set_integer(summaries, TOTAL, 0, 1);
    else
        ss_summary_set_real(summaries, TOTAL, *(int64_t *)fault == SETS_WRONG_INDEX, 1);
    return SS_OK;
}

static void release_nothing(void *fault)
{
    (void)fault;
}

static const ss_workload faulty = {
    .name = "faulty",
    .params = (const ss_param[]){{.name = "fault", .type = SS_PARAM_INTEGER, .max = 9}, {0}},
    .params_size = sizeof(int64_t),
    .axes = (const char *const[]){"index", NULL},
    .arrays = (const ss_array[]){[VALUES] = {.name = "values",
                                             .role = SS_ARRAY_HYPERSLABS,
                                             .type = SS_TYPE_F64,
                                             .ndim = 1},
                                 [TOTAL] = {.name = "total", .type = SS_TYPE_F64},
                                 {0}},
    .state_size = sizeof(int64_t),
    .release = release_nothing,
    .select = select_fault,
    .memory_bytes = no_memory,
    .run_unit = run_faulty_unit,
    .finish = finish_faulty};

/* Computes the faulty workload's only unit and its summary, and returns the outcome. */
static ss_status compute_with(int fault)
{
    char job[64];
    snprintf(job, sizeof job, "faulty = { fault = %d; };", fault);
    ss_plan plan = {0};
    assert_ok(make_plan(&plan, job, (const ss_workload *const[]){&faulty, NULL}), &err);
    double values[LENGTH], total, partial;
    const ss_unit unit = ss_partition_unit(&plan.partition, 0, 0);
    memory_sink sink = {{.write = gather},
                        ss_partition_hyperslab(&plan.partition, &unit, VALUES),
                        (unsigned char *)values};
    void *const summaries[SS_MAX_ARRAYS] = {[TOTAL] = &total};
    const bool failed = ss_executor_run_unit(&plan, device, &unit, &partial, &sink.base, &err) ||
                        ss_executor_finish_point(&plan, device, 0, &partial, 1, summaries, &err);
    ss_plan_free(&plan);
    return failed ? err.status : SS_OK;
}

TEST(a_workload_that_breaks_its_declaration_fails_and_names_the_array)
{
    assert_int_equal(compute_with(KEEPS_ITS_WORD), SS_OK);
    for (int fault = WRITES_TOO_MUCH; fault <= SETS_WRONG_INDEX; fault++) {
        assert_int_equal(compute_with(fault), SS_FAILED);
        assert_non_null(strstr(err.message, fault <= WRITES_TOO_LITTLE ? "values" : "total"));
    }
}

int main(void)
{
    const char *why_no_gpu;
    device =
        ss_device_open(&(ss_device_request){SS_DEVICE_PREFER_CPU, .threads = 1}, &why_no_gpu, &err);
    if (!device) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_in_any_order_give_the_published_sobol_points_and_their_mean),
        cmocka_unit_test(a_bad_point_is_refused_while_planning_with_its_line_and_values),
        cmocka_unit_test(points_have_the_same_key_exactly_if_they_have_the_same_values_and_seed),
        cmocka_unit_test(a_workload_that_breaks_its_declaration_fails_and_names_the_array)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    device->close(device);
    return failures;
}
