#include "runner/stopping/open_point.h"

#include <stdlib.h>
#include <string.h>

struct ss_held_report {
    struct ss_held_report *next;
    ss_records records;
    uint64_t units; /* How many units of the records' range are done. */
};

static const ss_partition *partition_of(const ss_open_point *open)
{
    return open->checkpoint->partition;
}

/* Returns the number of the first unit after the prefix. */
static uint64_t next_needed(const ss_open_point *open)
{
    return partition_of(open)->first_unit[open->point] + open->prefix.units;
}

static uint64_t units_to_cap(const ss_open_point *open)
{
    return ss_partition_point_units(partition_of(open), open->point) - open->prefix.units;
}

/* Returns 0 for a point without a stopping rule. */
static uint64_t errors_missing(const ss_open_point *open)
{
    const uint64_t min_errors = partition_of(open)->min_errors[open->point];
    return min_errors - ss_min(min_errors, open->prefix.errors);
}

ss_status ss_open_point_start(ss_open_point *open, const ss_checkpoint *checkpoint, size_t point,
                              ss_prefix prefix, ss_error *err)
{
    *open = (ss_open_point){.checkpoint = checkpoint, .point = point, .prefix = prefix};
    return ss_work_queue_add(&open->queue, next_needed(open), units_to_cap(open), err);
}

static void drop_first_held(ss_open_point *open)
{
    struct ss_held_report *first = open->held;
    open->held = first->next;
    ss_bytes_free(&first->records.bytes);
    free(first);
}

void ss_open_point_free(ss_open_point *open)
{
    while (open->held)
        drop_first_held(open);
    ss_bytes_free(&open->queue.extents);
}

bool ss_open_point_has_ended(const ss_open_point *open)
{
    return ss_stopping_ends_point(partition_of(open), open->point, open->prefix);
}

/* ---- Giving out units ---- */

/* Returns how many units after the prefix may be assigned or held at once.
 *
 * The first of them is needed, and the others are at most a fifth of the prefix. So at most a sixth
 * of a point's work is discarded, however its errors fall. The window also ends where the error
 * rate so far predicts that the point will, unless that would leave ranks idle. */
static uint64_t window(const ss_open_point *open, uint64_t ranks)
{
    enum { PREFIX_UNITS_PER_GUESS = 5 };
    const ss_prefix prefix = open->prefix;
    if (errors_missing(open) == 0)
        return units_to_cap(open);
    const uint64_t most = ss_min(units_to_cap(open), 1 + prefix.units / PREFIX_UNITS_PER_GUESS);
    if (prefix.errors == 0)
        return most;
    const double predicted =
        (double)errors_missing(open) * (double)prefix.units / (double)prefix.errors;
    return (uint64_t)fmin((double)most, fmax((double)ranks, predicted));
}

bool ss_open_point_has_certain_work(const ss_open_point *open)
{
    return ss_open_point_has_ended(open) ? !open->is_finishing
                                         : ss_work_queue_lowest(&open->queue) == next_needed(open);
}

uint64_t ss_open_point_room(const ss_open_point *open, uint64_t ranks)
{
    if (ss_open_point_has_ended(open))
        return 0;
    const uint64_t end = next_needed(open) + window(open, ranks);
    return end - ss_min(end, ss_work_queue_lowest(&open->queue));
}

/* A rank that goes on from the prefix stops by itself at the right unit, so if it has the point
 * alone, it may pass the window. Ranks that share a point fill half of the window, which leaves
 * room for those that report out of order. */
static uint64_t assignment_units(const ss_open_point *open, uint64_t ranks)
{
    enum { FIRST_UNITS = 16, GROWTH = 4 };
    if (ranks == 1 && ss_open_point_has_certain_work(open))
        return FIRST_UNITS + GROWTH * open->prefix.units;
    return ss_min(ss_open_point_room(open, ranks), ss_max(1, window(open, ranks) / (2 * ranks)));
}

ss_assignment ss_open_point_assign(ss_open_point *open, uint64_t ranks, uint64_t wanted_units)
{
    const ss_partition *partition = partition_of(open);
    if (ss_open_point_has_ended(open)) {
        open->is_finishing = true;
        return (ss_assignment){
            .kind = SS_ASSIGNMENT_FINISH,
            .range = {partition->first_unit[open->point], open->prefix.units, open->point, 1}};
    }
    ss_unit_range range = ss_work_queue_take(&open->queue, partition,
                                             ss_min(wanted_units, assignment_units(open, ranks)));
    range.points = 0; /* Even a point that is assigned whole is ended by the scheduler. */
    return (ss_assignment){SS_ASSIGNMENT_COMPUTE, range, errors_missing(open)};
}

/* ---- Taking them back ---- */

/* Extends the prefix by as many of these units as the point needs, and writes their records. */
static ss_status extend_prefix(ss_open_point *open, const ss_records *records, uint64_t units,
                               ss_error *err)
{
    ss_unit_range used = {next_needed(open), 0, open->point, 0};
    for (; used.units < units && !ss_open_point_has_ended(open); used.units++)
        ss_prefix_add_unit(&open->prefix, *ss_records_errors(records, next_needed(open)));
    return ss_checkpoint_write(open->checkpoint, records, &used, err);
}

static ss_status hold(ss_open_point *open, const ss_records *records, uint64_t units, ss_error *err)
{
    struct ss_held_report *report = ss_calloc(sizeof *report, err), **place = &open->held;
    if (!report)
        return err->status;
    while (*place && (*place)->records.range.first_unit < records->range.first_unit)
        place = &(*place)->next;
    *report = (struct ss_held_report){.next = *place, .units = units};
    *place = report;
    if (ss_records_arrange(&report->records, records->partition, &records->range, err))
        return err->status;
    memcpy(report->records.bytes.data, records->bytes.data, records->bytes.size);
    return SS_OK;
}

ss_status ss_open_point_take(ss_open_point *open, const ss_records *records, uint64_t units,
                             ss_error *err)
{
    const ss_unit_range *range = &records->range;
    if (ss_work_queue_add(&open->queue, range->first_unit + units, range->units - units, err))
        return err->status;
    if (range->first_unit != next_needed(open))
        return hold(open, records, units, err);
    if (extend_prefix(open, records, units, err))
        return err->status;
    while (open->held && open->held->records.range.first_unit == next_needed(open)) {
        if (extend_prefix(open, &open->held->records, open->held->units, err))
            return err->status;
        drop_first_held(open);
    }
    return SS_OK;
}
