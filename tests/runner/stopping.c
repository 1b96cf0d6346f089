/* The scheduler of a job that stops on errors, against simulated ranks in simulated time. A unit's
 * partial result is its own number, and its errors follow from a formula, so each test knows where
 * every point must end. */
#include "math/random.h"
#include "runner/checkpoint/checksum.h"
#include "runner/scheduler.h"
#include "tests/runner/result.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { MIN_ERRORS = 100, CAP = 20000, MOST_RANKS = 16 };

/* The errors of a point come in bursts of `burst`, and `per_unit` is their mean in a unit. */
typedef struct {
    double per_unit;
    uint64_t burst;
} error_model;

typedef struct {
    ss_assignment assignment;
    ss_records records;
    ss_assignment_report report;
    double due; /* When it reports, in units' durations. */
} simulated_rank;

static struct {
    char job[256];
    const error_model *models; /* [point] */
    uint64_t seed;
    test_result result;
    ss_scheduler scheduler;
    simulated_rank ranks[MOST_RANKS];
    uint64_t most_units; /* No rank does more units of an assignment than this. */
    uint64_t computed, turns;
    double now;
} cluster;

static ss_error err;

/* A curve of error rates, whose points need from one unit to thousands. */
static const error_model curve[] = {{400, 1}, {200, 1}, {90, 1},  {40, 1},  {12, 1},
                                    {4, 1},   {1, 1},   {0.2, 1}, {0.02, 1}};

static void create_result(const error_model *models, size_t points, uint64_t seed)
{
    memset(&cluster, 0, sizeof cluster);
    cluster.models = models;
    cluster.seed = seed;
    cluster.most_units = CAP;
    snprintf(cluster.job, sizeof cluster.job,
             "channel = { measure_ber = true; store = false; batch = 1; min_errors = %d; "
             "realizations = %d; }; sweep = { snr_db = { from = 1; to = %zu; step = 1; }; };",
             MIN_ERRORS, CAP, points);
    test_result_create(&cluster.result, cluster.job);
}

static void remove_result(void)
{
    for (int rank = 0; rank < MOST_RANKS; rank++)
        ss_bytes_free(&cluster.ranks[rank].records.bytes);
    ss_scheduler_free(&cluster.scheduler);
    test_result_remove(&cluster.result);
}

static double uniform(uint64_t stream, uint64_t number)
{
    return ss_philox(cluster.seed, stream, number).v[0] * 0x1p-32;
}

static uint64_t errors_of(size_t point, uint64_t unit)
{
    const error_model model = cluster.models[point];
    return model.burst * (uint64_t)(model.per_unit / (double)model.burst + uniform(0, unit));
}

static uint64_t units_needed(size_t point)
{
    uint64_t units = 0;
    for (uint64_t errors = 0; errors < MIN_ERRORS && units < CAP; units++)
        errors += errors_of(point, point * CAP + units);
    return units;
}

/* ---- Simulated ranks ---- */

static void compute_units(simulated_rank *own)
{
    static ss_checksum_state hash;
    const ss_records *records = &own->records;
    const ss_unit_range range = own->assignment.range;
    for (uint64_t errors = 0;
         own->report.units < (uint64_t)ss_min(range.units, cluster.most_units) &&
         errors < own->assignment.enough_errors;) {
        const uint64_t unit = range.first_unit + own->report.units++;
        errors += errors_of(range.first_point, unit);
        *(uint64_t *)ss_records_partial(records, unit) = unit + 1;
        *ss_records_errors(records, unit) = errors_of(range.first_point, unit);
        *ss_records_checksum(records, unit) =
            ss_checksum_end_unit(&hash, records, range.first_point, unit);
    }
    cluster.computed += own->report.units;
}

/* Executes a new assignment. A unit takes from 0.8 to 1.2, and a pause takes 0.25. */
static void execute(simulated_rank *own)
{
    const ss_assignment_kind kind = own->assignment.kind;
    own->report = (ss_assignment_report){.changed = own->assignment.range.units > 0,
                                         .points = kind == SS_ASSIGNMENT_FINISH,
                                         .unsynced_from = SS_NO_UNIT,
                                         .wanted_units = 600};
    if (own->report.changed)
        assert_ok(ss_records_arrange(&own->records, &cluster.result.plan.partition,
                                     &own->assignment.range, &err),
                  &err);
    if (kind == SS_ASSIGNMENT_COMPUTE)
        compute_units(own);
    if (kind == SS_ASSIGNMENT_FINISH)
        ss_checksum_seal_point(&own->records, own->assignment.range.first_point);
    const double busy = (double)own->report.units * (0.8 + 0.4 * uniform(1, cluster.turns++));
    own->due = kind == SS_ASSIGNMENT_EXIT ? INFINITY : cluster.now + fmax(0.25, busy);
}

static void start_round(int ranks)
{
    ss_scheduler_free(&cluster.scheduler);
    assert_ok(
        ss_scheduler_start(&cluster.scheduler, &cluster.result.checkpoint, NULL, ranks, true, &err),
        &err);
    for (int rank = 0; rank < ranks; rank++) {
        cluster.ranks[rank].assignment = (ss_assignment){.kind = SS_ASSIGNMENT_WAIT};
        execute(&cluster.ranks[rank]);
    }
}

/* Lets the ranks report, each when it is due, until all have left or `reports` have been made. */
static void run_ranks(uint64_t reports)
{
    for (; reports > 0; reports--) {
        simulated_rank *own = cluster.ranks;
        for (int rank = 1; rank < cluster.scheduler.rank_count; rank++)
            own = cluster.ranks[rank].due < own->due ? &cluster.ranks[rank] : own;
        if (isinf(own->due))
            return;
        cluster.now = own->due;
        own->assignment = ss_scheduler_exchange(&cluster.scheduler, (int)(own - cluster.ranks),
                                                &own->report, &own->records);
        execute(own);
    }
}

/* Checks that a point has the records of the units that it needs, and nothing after them. */
static void check_point(size_t point, ss_records *records)
{
    const uint64_t needed = units_needed(point), first = point * CAP;
    ss_unit_range range;
    assert_ok(ss_checkpoint_range_of_point(&cluster.result.checkpoint, point, &range, &err), &err);
    assert_int_equal(range.units, needed);
    assert_ok(ss_checkpoint_read(&cluster.result.checkpoint, &range, records, &err), &err);
    assert_true(ss_checksum_point_is_intact(records, point));
    range.units = ss_min(CAP, 2 * needed + 1000);
    assert_ok(ss_checkpoint_read(&cluster.result.checkpoint, &range, records, &err), &err);
    for (uint64_t unit = first; unit < first + range.units; unit++) {
        const bool used = unit < first + needed;
        assert_int_equal(*(uint64_t *)ss_records_partial(records, unit), used ? unit + 1 : 0);
        assert_int_equal(*ss_records_errors(records, unit), used ? errors_of(point, unit) : 0);
        assert_int_equal(*ss_records_checksum(records, unit) != 0, used);
    }
}

/* Runs the round to its end, checks and removes the result, and returns the units that it needed.
 */
static uint64_t complete_job(void)
{
    run_ranks(10000000);
    assert_ok(ss_scheduler_end(&cluster.scheduler, SS_OK, &err), &err);
    uint64_t needed = 0;
    for (size_t point = 0; point < cluster.result.plan.partition.points; point++) {
        check_point(point, &cluster.ranks[0].records);
        needed += units_needed(point);
    }
    remove_result();
    return needed;
}

static uint64_t run_job(const error_model *models, size_t points, uint64_t seed, int ranks)
{
    create_result(models, points, seed);
    start_round(ranks);
    return complete_job();
}

/* ---- The tests ---- */

TEST(one_rank_computes_no_unit_past_an_end_and_reports_seldom)
{
    const uint64_t needed = run_job(curve, SS_COUNT(curve), 0, 1);
    assert_int_equal(cluster.computed, needed);
    assert_true(cluster.turns < needed / 50);
}

static void check_little_is_discarded(const error_model *models, size_t points, uint64_t seed)
{
    const uint64_t needed = run_job(models, points, seed, MOST_RANKS),
                   discarded = cluster.computed - needed;
    print_message("%zu points need %d units: %.1f%% discarded, %.1f times as fast as one rank\n",
                  points, (int)needed, 100.0 * (double)discarded / (double)cluster.computed,
                  (double)needed / cluster.now);
    assert_true(6 * discarded <= cluster.computed);
    assert_int_equal(cluster.scheduler.progress.discarded, discarded);
    /* Ranks that only waited would discard nothing either. */
    assert_true(cluster.now < 30 + 1.25 * (double)needed / MOST_RANKS);
}

TEST(sixteen_ranks_discard_little_of_a_curve)
{
    for (uint64_t seed = 0; seed < 3; seed++)
        check_little_is_discarded(curve, SS_COUNT(curve), seed);
}

TEST(sixteen_ranks_discard_little_of_a_single_point)
{
    /* In the last three, one burst ends the point without warning, or the cap ends it. */
    static const error_model models[] = {{500, 1},  {30, 1},   {5, 1},     {1, 1}, {0.1, 1},
                                         {0.01, 1}, {10, 500}, {0.5, 500}, {0, 1}};
    for (size_t i = 0; i < SS_COUNT(models); i++)
        check_little_is_discarded(&models[i], 1, i);
}

TEST(ranks_that_each_have_a_point_discard_nothing)
{
    create_result(&curve[6], 3, 0);
    start_round(3);
    run_ranks(3);
    for (int rank = 0; rank < 3; rank++)
        assert_int_equal(cluster.ranks[rank].assignment.range.first_unit, rank * CAP);
    run_ranks(3);
    assert_int_equal(cluster.scheduler.progress.discarded, 0);
    complete_job();
}

/* Lets the ranks run for a while, and drops all but rank 0 one by one, whatever they hold. */
static void drop_ranks(int ranks)
{
    for (int rank = 1; rank < ranks; rank++) {
        run_ranks((uint64_t)(150 * uniform(2, rank) * uniform(3, rank)));
        ss_scheduler_drop_rank(&cluster.scheduler, rank);
    }
}

TEST(lost_ranks_and_short_reports_change_nothing)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        create_result(curve, SS_COUNT(curve) - 1, seed);
        cluster.most_units = 1 + seed;
        start_round(2 + (int)seed);
        drop_ranks(2 + (int)seed);
        assert_true(complete_job() <= cluster.computed);
    }
}

TEST(a_lost_finish_goes_to_another_rank)
{
    create_result(curve, 1, 0);
    start_round(2);
    cluster.ranks[0].due = 1;
    while (cluster.ranks[1].assignment.kind != SS_ASSIGNMENT_FINISH)
        run_ranks(1);
    ss_scheduler_drop_rank(&cluster.scheduler, 1);
    assert_int_equal(complete_job(), 1);
    assert_int_equal(cluster.computed, 1);
}

TEST(kills_and_stops_at_any_moment_change_nothing)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        create_result(curve, SS_COUNT(curve), seed);
        for (int kill = 0; kill < 5; kill++) {
            start_round(1 + (int)(MOST_RANKS * uniform(2, kill)));
            run_ranks((uint64_t)(10 * kill * uniform(3, kill)));
        }
        start_round(MOST_RANKS);
        run_ranks(100);
        cluster.ranks[3].report.stop_reason = SIGTERM;
        run_ranks(1000000);
        assert_int_equal(ss_scheduler_end(&cluster.scheduler, SS_OK, &err), SS_INCOMPLETE);
        assert_true(ss_scheduler_advance(&cluster.scheduler) > 0);
        const uint64_t kept = cluster.scheduler.progress.done;
        cluster.computed = 0;
        start_round(1);
        const uint64_t needed = complete_job();
        assert_int_equal(cluster.computed, needed - kept);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_rank_computes_no_unit_past_an_end_and_reports_seldom),
        cmocka_unit_test(sixteen_ranks_discard_little_of_a_curve),
        cmocka_unit_test(sixteen_ranks_discard_little_of_a_single_point),
        cmocka_unit_test(ranks_that_each_have_a_point_discard_nothing),
        cmocka_unit_test(lost_ranks_and_short_reports_change_nothing),
        cmocka_unit_test(a_lost_finish_goes_to_another_rank),
        cmocka_unit_test(kills_and_stops_at_any_moment_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
