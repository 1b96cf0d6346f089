/* The scheduler against simulated ranks, with a real checkpoint and no MPI. A simulated rank
 * computes nothing: a unit's partial result is its own number, so a point can check what it is
 * given. */
#include "runner/scheduler.h"
#include "math/random.h"
#include "runner/checkpoint/checksum.h"
#include "tests/runner/result.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The job has points of 1, 7, 40, 1, 1 and 50 units, so some are assigned whole and some are split.
 */
static char job[] = "fgn = { length = 8; batch = 1; store = false; };"
                    "sweep = { paths = [1, 7, 40, 1, 1, 50]; };";
enum { POINTS = 6, UNITS = 100, MOST_RANKS = 9 };

typedef struct {
    ss_assignment assignment;
    ss_records records;
} simulated_rank;

static struct {
    test_result result;
    ss_scheduler scheduler;
    simulated_rank ranks[MOST_RANKS];
    int times_computed[UNITS], times_finished[POINTS];
} cluster;

static ss_error err;

static int create_result(__attribute__((unused)) void **state)
{
    memset(&cluster, 0, sizeof cluster);
    test_result_create(&cluster.result, job);
    return 0;
}

static int remove_result(__attribute__((unused)) void **state)
{
    for (int rank = 0; rank < MOST_RANKS; rank++)
        ss_bytes_free(&cluster.ranks[rank].records.bytes);
    ss_scheduler_free(&cluster.scheduler);
    test_result_remove(&cluster.result);
    return 0;
}

/* ---- A simulated rank ---- */

static void finish_point(const ss_records *records, size_t point)
{
    const uint64_t *first_unit = cluster.result.plan.partition.first_unit;
    for (uint64_t unit = first_unit[point]; unit < first_unit[point + 1]; unit++)
        assert_int_equal(*(uint64_t *)ss_records_partial(records, unit), unit + 1);
    cluster.times_finished[point] += !ss_checksum_point_is_intact(records, point);
    ss_checksum_seal_point(records, point);
}

static void compute_unit(const ss_records *records, size_t point, uint64_t unit)
{
    static ss_checksum_state hash;
    if (*ss_records_checksum(records, unit))
        return;
    cluster.times_computed[unit]++;
    *(uint64_t *)ss_records_partial(records, unit) = unit + 1;
    *ss_records_checksum(records, unit) = ss_checksum_end_unit(&hash, records, point, unit);
}

/* Executes up to `most` units of the rank's assignment, and returns its report on them. */
static ss_assignment_report execute(int rank, uint64_t most)
{
    const ss_partition *partition = &cluster.result.plan.partition;
    simulated_rank *own = &cluster.ranks[rank];
    const ss_unit_range range = own->assignment.range;
    ss_assignment_report report = {.unsynced_from = SS_NO_UNIT, .wanted_units = UNITS};
    if (range.units == 0)
        return report;
    report.changed = true;
    assert_ok(ss_records_arrange(&own->records, partition, &range, &err), &err);
    if (own->assignment.kind == SS_ASSIGNMENT_FINISH) {
        finish_point(&own->records, range.first_point);
        report.points = 1;
        return report;
    }
    while (report.units < range.units && report.units < most) {
        const uint64_t unit = range.first_unit + report.units++;
        const size_t point = range.first_point + report.points;
        compute_unit(&own->records, point, unit);
        if (range.points > 0 && unit + 1 == partition->first_unit[point + 1]) {
            finish_point(&own->records, point);
            report.points++;
        }
    }
    return report;
}

static ss_assignment_kind exchange(int rank, ss_assignment_report report)
{
    simulated_rank *own = &cluster.ranks[rank];
    own->assignment = ss_scheduler_exchange(&cluster.scheduler, rank, &report, &own->records);
    return own->assignment.kind;
}

/* Starts a round, in which every rank holds its first assignment. */
static void start_round(int ranks)
{
    ss_scheduler_free(&cluster.scheduler);
    assert_ok(
        ss_scheduler_start(&cluster.scheduler, &cluster.result.checkpoint, NULL, ranks, true, &err),
        &err);
    for (int rank = 0; rank < ranks; rank++) {
        cluster.ranks[rank].assignment = (ss_assignment){0};
        exchange(rank, execute(rank, 0));
    }
}

/* Lets one rank work alone until the scheduler has nothing for it, and returns that last answer. */
static ss_assignment_kind work_alone(int rank)
{
    ss_assignment_kind kind;
    do
        kind = exchange(rank, execute(rank, UNITS));
    while (kind == SS_ASSIGNMENT_COMPUTE || kind == SS_ASSIGNMENT_FINISH);
    return kind;
}

static ss_checkpoint_status stored_status(void)
{
    ss_checkpoint_status status;
    assert_ok(ss_checkpoint_read_status(&cluster.result.checkpoint, &status, &err), &err);
    return status;
}

/* Each FINISH that was dropped costs one unit, and nothing else may be done twice. */
static void assert_complete(int finishes_dropped)
{
    assert_ok(ss_scheduler_end(&cluster.scheduler, SS_OK, &err), &err);
    int computed = 0;
    for (int unit = 0; unit < UNITS; unit++) {
        assert_true(cluster.times_computed[unit] > 0);
        computed += cluster.times_computed[unit];
    }
    assert_int_equal(computed, UNITS + finishes_dropped);
    for (int point = 0; point < POINTS; point++)
        assert_int_equal(cluster.times_finished[point], 1);
    const ss_checkpoint_status status = stored_status();
    assert_int_equal(status.done, UNITS);
    assert_int_equal(status.first_pending, UNITS);
    assert_int_equal(status.watermark, UNITS);
}

/* ---- The tests ---- */

/* The ranks report in a random order, and cut their assignments short at random. */
static void work_at_random(int ranks, uint64_t seed)
{
    int working = 0;
    for (int rank = 0; rank < ranks; rank++)
        working += cluster.ranks[rank].assignment.kind != SS_ASSIGNMENT_EXIT;
    for (uint64_t turn = 0; working > 0; turn++) {
        assert_true(turn < 100000);
        const ss_random_bits draw = ss_philox(seed, 0, turn);
        const int rank = (int)(draw.v[0] % ranks);
        if (cluster.ranks[rank].assignment.kind == SS_ASSIGNMENT_EXIT)
            continue;
        ss_assignment_report report = execute(rank, 1 + draw.v[1] % 12);
        report.wanted_units = 1 + draw.v[2] % 60;
        working -= exchange(rank, report) == SS_ASSIGNMENT_EXIT;
    }
}

TEST(every_unit_and_point_is_done_once_whatever_the_ranks_do)
{
    for (uint64_t seed = 0; seed < 45; seed++) {
        const int ranks = 1 + (int)(seed % MOST_RANKS);
        assert_int_equal(remove_result(state) || create_result(state), 0);
        start_round(ranks);
        work_at_random(ranks, seed);
        assert_complete(0);
    }
}

TEST(an_idle_rank_waits_for_the_units_that_a_slow_one_hands_back)
{
    start_round(2);
    const ss_unit_range slow = cluster.ranks[0].assignment.range;
    assert_true(slow.units > 2);
    assert_int_equal(work_alone(1), SS_ASSIGNMENT_WAIT);
    exchange(0, execute(0, 1));
    assert_int_equal(exchange(1, execute(1, 0)), SS_ASSIGNMENT_COMPUTE);
    assert_in_range(cluster.ranks[1].assignment.range.first_unit, 1, slow.units - 1);
    work_at_random(2, 0);
    assert_complete(0);
}

TEST(assignments_shrink_so_that_the_ranks_end_together)
{
    start_round(4);
    uint64_t last_units = 0;
    for (int rank = 0; cluster.scheduler.queue.units > 0; rank = (rank + 1) % 4) {
        const uint64_t queued = cluster.scheduler.queue.units;
        if (exchange(rank, execute(rank, UNITS)) != SS_ASSIGNMENT_COMPUTE)
            continue;
        last_units = cluster.ranks[rank].assignment.range.units;
        assert_true(4 * (last_units - 1) < queued);
    }
    assert_int_equal(last_units, 1);
}

/* Has a rank that is waiting report until a whole sync has begun and ended. */
static uint64_t watermark_after_a_sync(int rank, uint64_t unsynced_from)
{
    ss_syncer *syncer = &cluster.scheduler.syncer;
    const ss_assignment_report report = {.unsynced_from = unsynced_from, .wanted_units = 1};
    syncer->bytes = syncer->due_bytes;
    do
        assert_int_equal(exchange(rank, report), SS_ASSIGNMENT_WAIT);
    while (syncer->running);
    return stored_status().watermark;
}

TEST(the_watermark_passes_neither_a_silent_rank_nor_unsynced_hyperslabs)
{
    start_round(2);
    const uint64_t held = cluster.ranks[1].assignment.range.first_unit;
    assert_true(held > 3);
    assert_int_equal(work_alone(0), SS_ASSIGNMENT_WAIT);
    assert_int_equal(watermark_after_a_sync(0, 3), 3);
    assert_int_equal(watermark_after_a_sync(0, SS_NO_UNIT), held);
}

TEST(a_stop_request_ends_the_round_and_the_next_round_resumes)
{
    start_round(3);
    ss_assignment_report report = execute(1, 2);
    report.stop_reason = SIGTERM;
    assert_int_equal(exchange(1, report), SS_ASSIGNMENT_EXIT);
    assert_int_equal(exchange(0, execute(0, 3)), SS_ASSIGNMENT_EXIT);
    assert_int_equal(exchange(2, execute(2, 1)), SS_ASSIGNMENT_EXIT);
    assert_int_equal(ss_scheduler_end(&cluster.scheduler, SS_OK, &err), SS_INCOMPLETE);
    assert_non_null(strstr(err.message, "SIGTERM after 6 of 100 units"));
    assert_int_equal(stored_status().watermark, 3);

    start_round(2);
    assert_int_equal(cluster.ranks[0].assignment.range.first_unit, 3);
    work_at_random(2, 1);
    assert_complete(0);
}

TEST(a_failed_rank_records_nothing_and_the_others_keep_their_work)
{
    start_round(2);
    ss_assignment_report report = execute(0, UNITS);
    report.failed = true;
    assert_int_equal(exchange(0, report), SS_ASSIGNMENT_EXIT);
    assert_int_equal(stored_status().done, 0);
    assert_int_equal(exchange(1, execute(1, 5)), SS_ASSIGNMENT_EXIT);
    assert_int_equal(ss_scheduler_end(&cluster.scheduler, SS_FAILED, &err), SS_FAILED);
    assert_int_equal(stored_status().done, 5);
    assert_int_equal(stored_status().watermark, 0);
}

/* Rank 0 is never dropped. Each other rank is dropped at a random turn, whatever it holds then. */
static int drop_at_random(int ranks, uint64_t seed)
{
    int finishes_dropped = 0;
    for (uint64_t turn = 0; turn < 60; turn++) {
        const ss_random_bits draw = ss_philox(seed, 1, turn);
        const int rank = (int)(draw.v[0] % ranks);
        ss_assignment *assignment = &cluster.ranks[rank].assignment;
        if (assignment->kind == SS_ASSIGNMENT_EXIT)
            continue;
        const bool finishes = assignment->kind == SS_ASSIGNMENT_FINISH;
        if (rank == 0 || (!finishes && draw.v[1] % 8 != 0)) {
            exchange(rank, execute(rank, 1 + draw.v[2] % 12));
            continue;
        }
        finishes_dropped += finishes;
        ss_scheduler_drop_rank(&cluster.scheduler, rank);
        *assignment = (ss_assignment){.kind = SS_ASSIGNMENT_EXIT};
    }
    return finishes_dropped;
}

TEST(the_others_complete_the_work_of_dead_ranks)
{
    int finishes_dropped = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        const int ranks = 2 + (int)(seed % (MOST_RANKS - 1));
        assert_int_equal(remove_result(state) || create_result(state), 0);
        start_round(ranks);
        const int dropped = drop_at_random(ranks, seed);
        finishes_dropped += dropped;
        work_at_random(ranks, seed);
        assert_false(ss_scheduler_awaits_others(&cluster.scheduler));
        assert_complete(dropped);
    }
    assert_true(finishes_dropped > 0);
}

TEST(the_late_report_of_a_dropped_rank_is_ignored)
{
    start_round(2);
    const ss_assignment_report late = execute(1, UNITS);
    memset(cluster.times_computed, 0, sizeof cluster.times_computed);
    memset(cluster.times_finished, 0, sizeof cluster.times_finished);
    assert_int_equal(work_alone(0), SS_ASSIGNMENT_WAIT);
    const uint64_t done = stored_status().done;
    ss_scheduler_drop_rank(&cluster.scheduler, 1);
    assert_int_equal(exchange(1, late), SS_ASSIGNMENT_EXIT);
    assert_int_equal(stored_status().done, done);
    assert_int_equal(work_alone(0), SS_ASSIGNMENT_EXIT);
    assert_complete(0);
}

TEST(a_rank_that_dropped_its_unit_leaves_it_for_the_next_round)
{
    start_round(1);
    const ss_assignment_report nothing = {.unsynced_from = SS_NO_UNIT, .stop_reason = SIGUSR1};
    assert_int_equal(exchange(0, nothing), SS_ASSIGNMENT_EXIT);
    assert_int_equal(ss_scheduler_end(&cluster.scheduler, SS_OK, &err), SS_INCOMPLETE);
    assert_int_equal(ss_scheduler_advance(&cluster.scheduler), 0);
    assert_int_equal(stored_status().watermark, 0);
}

#define WITH_RESULT(test) cmocka_unit_test_setup_teardown(test, create_result, remove_result)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_RESULT(every_unit_and_point_is_done_once_whatever_the_ranks_do),
        WITH_RESULT(an_idle_rank_waits_for_the_units_that_a_slow_one_hands_back),
        WITH_RESULT(assignments_shrink_so_that_the_ranks_end_together),
        WITH_RESULT(the_watermark_passes_neither_a_silent_rank_nor_unsynced_hyperslabs),
        WITH_RESULT(a_stop_request_ends_the_round_and_the_next_round_resumes),
        WITH_RESULT(a_failed_rank_records_nothing_and_the_others_keep_their_work),
        WITH_RESULT(the_others_complete_the_work_of_dead_ranks),
        WITH_RESULT(the_late_report_of_a_dropped_rank_is_ignored),
        WITH_RESULT(a_rank_that_dropped_its_unit_leaves_it_for_the_next_round)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
