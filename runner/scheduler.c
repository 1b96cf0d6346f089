#include "runner/scheduler.h"

#include "core/clock.h"
#include "core/text.h"
#include "runner/checkpoint/checksum.h"
#include "runner/stop_request.h"

#include <inttypes.h>
#include <stdlib.h>

/* This means "no assignment has been chosen". If it is still the choice when the scheduler replies,
 * the rank exits. */
static const ss_assignment no_assignment = {.kind = SS_ASSIGNMENT_EXIT};

static bool stops_on_errors(const ss_scheduler *scheduler)
{
    return scheduler->checkpoint->partition->stops_on_errors;
}

/* ---- The durable watermark ---- */

/* Returns the lowest unit in the queue, or SS_NO_UNIT. A job that stops on errors trusts no
 * watermark, so its own stays at 0 until it is complete. */
static uint64_t lowest_queued(const ss_scheduler *scheduler)
{
    if (stops_on_errors(scheduler))
        return scheduler->points_left ? 0 : SS_NO_UNIT;
    return ss_work_queue_lowest(&scheduler->queue);
}

/* Writes the watermark, and with it the time that all runs of the job have spent so far. */
static ss_status write_watermark(ss_scheduler *scheduler, uint64_t watermark, ss_error *err)
{
    const ss_checkpoint *checkpoint = scheduler->checkpoint;
    const double seconds = scheduler->before.seconds + ss_clock() - scheduler->progress.start_s;
    watermark = ss_min(watermark, ss_partition_units(checkpoint->partition));
    if (scheduler->changed &&
        ss_file_write(&checkpoint->file, checkpoint->offsets[SS_SECTION_SECONDS], &seconds,
                      sizeof seconds, err))
        return err->status;
    return ss_file_write(&checkpoint->file, checkpoint->offsets[SS_SECTION_WATERMARK], &watermark,
                         sizeof watermark, err);
}

/* Returns the lowest unit that a sync starting now could not vouch for. That unit is in the queue,
 * or is assigned, or has hyperslabs that its worker has not synced. A point that is being finished
 * holds back only its last unit, so that a resumed run would finish it again. */
static uint64_t lowest_not_durable(const ss_scheduler *scheduler)
{
    uint64_t lowest = lowest_queued(scheduler);
    for (const ss_scheduler_rank *rank = scheduler->ranks;
         rank < scheduler->ranks + scheduler->rank_count; rank++) {
        const ss_unit_range *range = &rank->assignment.range;
        lowest = ss_min(lowest, rank->unsynced_from);
        if (range->units)
            lowest = ss_min(
                lowest, range->first_unit +
                            (rank->assignment.kind == SS_ASSIGNMENT_FINISH ? range->units - 1 : 0));
    }
    return lowest;
}

/* Moves the watermark when a background sync has ended, and begins the next sync when it is due.
 * This runs only when a report arrives. A round that re-reads a complete file leaves the watermark
 * alone, so that an undamaged file is not written to at all. */
static ss_status advance_watermark(ss_scheduler *scheduler)
{
    const bool was_running = scheduler->syncer.running;
    if (scheduler->verifies_all)
        return SS_OK;
    if (ss_syncer_collect(&scheduler->syncer, false, &scheduler->error) ||
        (was_running && !scheduler->syncer.running &&
         write_watermark(scheduler, scheduler->pending_watermark, &scheduler->error)))
        return scheduler->error.status;
    if (ss_syncer_begin_if_due(&scheduler->syncer))
        scheduler->pending_watermark = lowest_not_durable(scheduler);
    return SS_OK;
}

/* ---- Reports and assignments ---- */

/* Puts an assignment of which nothing was done back into the queue. A point is finished by the rank
 * that reports its last outstanding unit, so for a FINISH one unit of the point goes back. */
static ss_status requeue(ss_scheduler *scheduler, const ss_assignment *assignment)
{
    const ss_unit_range *range = &assignment->range;
    if (stops_on_errors(scheduler))
        return ss_point_queue_put_back(&scheduler->point_queue, assignment, &scheduler->error);
    if (assignment->kind != SS_ASSIGNMENT_FINISH)
        return ss_work_queue_add(&scheduler->queue, range->first_unit, range->units,
                                 &scheduler->error);
    scheduler->units_done[range->first_point]--;
    scheduler->progress.done--;
    return ss_work_queue_add(&scheduler->queue, range->first_unit + range->units - 1, 1,
                             &scheduler->error);
}

/* Counts the part of an assigned range that is `done`, and writes its records to the checkpoint. */
static ss_status record(ss_scheduler *scheduler, const ss_unit_range *range,
                        const ss_unit_range *done, const ss_assignment_report *report,
                        ss_records *records)
{
    scheduler->points_left -= done->points;
    ss_progress_add(&scheduler->progress, done->units);
    if (!report->changed)
        return SS_OK;
    if (ss_records_arrange(records, scheduler->checkpoint->partition, range, &scheduler->error))
        return scheduler->error.status;
    return ss_checkpoint_write(scheduler->checkpoint, records, done, &scheduler->error);
}

/* Counts the reported units that belong to a split point, which are those after the last whole
 * point. If they complete it, the same rank is told to finish the point, since it has that point's
 * inputs loaded. Otherwise this returns `no_assignment`. */
static ss_assignment finish_if_complete(ss_scheduler *scheduler, const ss_unit_range *done)
{
    const ss_partition *partition = scheduler->checkpoint->partition;
    const size_t point = done->first_point + done->points;
    const uint64_t split_units =
        done->first_unit + done->units - ss_max(done->first_unit, partition->first_unit[point]);
    if (split_units == 0)
        return no_assignment;
    const ss_unit_range whole = ss_unit_range_of_point(partition, point);
    scheduler->units_done[point] += split_units;
    return scheduler->units_done[point] == whole.units
               ? (ss_assignment){.kind = SS_ASSIGNMENT_FINISH, .range = whole}
               : no_assignment;
}

/* Gives a report to the point queue, and returns the FINISH of a point that it ends. Only the units
 * that are used count as progress. */
static ss_assignment report_to_point_queue(ss_scheduler *scheduler, const ss_assignment *assignment,
                                           const ss_assignment_report *report, ss_records *records)
{
    ss_point_queue *queue = &scheduler->point_queue;
    ss_progress *progress = &scheduler->progress;
    ss_assignment next = no_assignment;
    scheduler->failed =
        ss_point_queue_take(queue, assignment, report, records, &next, &scheduler->error);
    const uint64_t units = queue->used_units - progress->done;
    scheduler->computed += units + report->points;
    scheduler->points_left = queue->points_left;
    progress->points_done = progress->points - queue->points_left;
    progress->point = queue->latest_point;
    progress->errors = queue->latest_errors;
    progress->min_errors = scheduler->checkpoint->partition->min_errors[queue->latest_point];
    progress->discarded = queue->reported_units - (queue->used_units - progress->done_before);
    ss_progress_add(progress, units);
    return next;
}

/* Records a report and queues the units that were handed back. It returns the assignment that
 * follows from the report, which is `no_assignment` unless a point is now ready to be finished. */
static ss_assignment take_report(ss_scheduler *scheduler, const ss_assignment *assignment,
                                 const ss_assignment_report *report, ss_records *records)
{
    const ss_unit_range *range = &assignment->range;
    const ss_unit_range done = {range->first_unit, report->units, range->first_point,
                                report->points};
    if (done.units == 0 && done.points == 0) {
        scheduler->failed = requeue(scheduler, assignment);
        return no_assignment;
    }
    scheduler->repaired += report->repaired;
    scheduler->changed |= report->changed;
    scheduler->syncer.bytes += report->hyperslab_bytes + records->bytes.size;
    if (stops_on_errors(scheduler))
        return report_to_point_queue(scheduler, assignment, report, records);
    scheduler->computed +=
        report->computed + (assignment->kind == SS_ASSIGNMENT_FINISH && report->changed);
    scheduler->failed = record(scheduler, range, &done, report, records) != SS_OK;
    if (scheduler->failed || assignment->kind == SS_ASSIGNMENT_FINISH)
        return no_assignment;
    scheduler->failed = ss_work_queue_add(&scheduler->queue, done.first_unit + done.units,
                                          range->units - done.units, &scheduler->error);
    return finish_if_complete(scheduler, &done);
}

/* Takes the next assignment from the queue. Of R ranks, one gets up to about 1 / (2 R - 1) of the
 * queued units, so assignments shrink towards the end of the job and the ranks finish together. If
 * the queue is empty and no rank can hand units back, the rank exits. */
static ss_assignment next_work(ss_scheduler *scheduler, uint64_t wanted_units)
{
    if (scheduler->queue.units == 0)
        return (ss_assignment){.kind =
                                   scheduler->busy_ranks ? SS_ASSIGNMENT_WAIT : SS_ASSIGNMENT_EXIT};
    const uint64_t share = ss_ceil_div(scheduler->queue.units, 2L * scheduler->rank_count - 1);
    return (ss_assignment){.kind = SS_ASSIGNMENT_COMPUTE,
                           .range = ss_work_queue_take(&scheduler->queue,
                                                       scheduler->checkpoint->partition,
                                                       ss_min(share, wanted_units))};
}

static ss_assignment next_from_point_queue(ss_scheduler *scheduler, const ss_assignment *last,
                                           uint64_t wanted_units)
{
    ss_assignment next = no_assignment;
    scheduler->failed = ss_point_queue_assign(&scheduler->point_queue, last, wanted_units, &next,
                                              &scheduler->error);
    return next;
}

/* Fetches the records that the checkpoint may have for an assignment. The worker needs them to
 * finish a point, or to skip units that an earlier run has done. */
static ss_status read_records(ss_scheduler *scheduler, const ss_assignment *assignment,
                              ss_records *records)
{
    const bool recorded = assignment->kind == SS_ASSIGNMENT_FINISH ||
                          (assignment->kind == SS_ASSIGNMENT_COMPUTE &&
                           assignment->range.first_unit < scheduler->before.recorded_end);
    return recorded ? ss_checkpoint_read(scheduler->checkpoint, &assignment->range, records,
                                         &scheduler->error)
                    : SS_OK;
}

/* Takes the report on the assignment `last`, and chooses the rank's next one. After the scheduler
 * has failed to write, it records nothing more, so that no checksum can vouch for lost data. After
 * a worker has failed, the other workers' reports are still recorded. The failed worker's units are
 * not queued again, because the round is ending. */
static ss_assignment next_assignment(ss_scheduler *scheduler, const ss_assignment *last,
                                     const ss_assignment_report *report, ss_records *records)
{
    const bool failed = scheduler->failed || report->failed;
    ss_assignment assignment = no_assignment;
    if (!report->failed && scheduler->error.status == SS_OK)
        assignment = take_report(scheduler, last, report, records);
    scheduler->failed |= failed;
    records->bytes.size = 0;
    if (assignment.kind == SS_ASSIGNMENT_EXIT && !scheduler->stop_reason && !scheduler->failed)
        assignment = stops_on_errors(scheduler)
                         ? next_from_point_queue(scheduler, last, report->wanted_units)
                         : next_work(scheduler, report->wanted_units);
    scheduler->failed = scheduler->failed || read_records(scheduler, &assignment, records);
    return scheduler->failed ? no_assignment : assignment;
}

/* Notes a rank's new assignment. */
static void assign(ss_scheduler *scheduler, int rank, ss_assignment assignment,
                   uint64_t unsynced_from)
{
    const bool leaves = assignment.kind == SS_ASSIGNMENT_EXIT;
    scheduler->busy_ranks += assignment.range.units > 0;
    scheduler->others_present -= leaves && rank != 0;
    scheduler->ranks[rank] = (ss_scheduler_rank){assignment, unsynced_from, ss_clock(), leaves};
}

ss_assignment ss_scheduler_exchange(ss_scheduler *scheduler, int rank,
                                    const ss_assignment_report *report, ss_records *records)
{
    pthread_mutex_lock(&scheduler->lock);
    const ss_scheduler_rank *entry = &scheduler->ranks[rank];
    ss_assignment assignment = no_assignment;
    if (!entry->has_left) {
        scheduler->stop_reason =
            scheduler->stop_reason ? scheduler->stop_reason : report->stop_reason;
        scheduler->busy_ranks -= entry->assignment.range.units > 0;
        assignment = next_assignment(scheduler, &entry->assignment, report, records);
        assign(scheduler, rank, assignment, report->unsynced_from);
        scheduler->failed = scheduler->failed || advance_watermark(scheduler);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return assignment;
}

/* What the rank wrote and did not sync no longer holds the watermark back. On rank 0's node, rank
 * 0's own syncs cover it. On any other, the second round of runner/checkpoint/recheck.h re-reads
 * it. */
void ss_scheduler_drop_rank(ss_scheduler *scheduler, int rank)
{
    pthread_mutex_lock(&scheduler->lock);
    const ss_scheduler_rank *entry = &scheduler->ranks[rank];
    if (!entry->has_left) {
        scheduler->busy_ranks -= entry->assignment.range.units > 0;
        scheduler->failed |= requeue(scheduler, &entry->assignment);
        assign(scheduler, rank, no_assignment, SS_NO_UNIT);
    }
    pthread_mutex_unlock(&scheduler->lock);
}

bool ss_scheduler_awaits_others(ss_scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    const bool awaits = scheduler->others_present > 0;
    pthread_mutex_unlock(&scheduler->lock);
    return awaits;
}

void ss_scheduler_show_life(ss_scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    if (ss_progress_is_stale(&scheduler->progress)) {
        const ss_scheduler_rank *oldest = NULL;
        for (const ss_scheduler_rank *rank = scheduler->ranks;
             rank < scheduler->ranks + scheduler->rank_count; rank++)
            if (rank->assignment.range.units && (!oldest || rank->assigned_s < oldest->assigned_s))
                oldest = rank;
        if (oldest)
            ss_progress_show_life(&scheduler->progress, (int)(oldest - scheduler->ranks),
                                  ss_clock() - oldest->assigned_s);
    }
    pthread_mutex_unlock(&scheduler->lock);
}

void ss_scheduler_write(ss_scheduler *scheduler, uint64_t offset, const ss_bytes *data)
{
    pthread_mutex_lock(&scheduler->lock);
    if (scheduler->error.status == SS_OK)
        scheduler->failed |= ss_file_write(&scheduler->checkpoint->file, offset, data->data,
                                           data->size, &scheduler->error);
    pthread_mutex_unlock(&scheduler->lock);
}

/* ---- The start and the end of a round ---- */

/* A round that starts inside a point trusts the point's earlier units, but their partial results
 * have yet to go into its summaries. This checks those, and moves `first` back to the first that is
 * damaged. */
static ss_status check_partials(const ss_checkpoint *checkpoint, uint64_t *first, ss_error *err)
{
    const size_t point = ss_partition_point_of(checkpoint->partition, *first);
    const uint64_t start = checkpoint->partition->first_unit[point];
    const ss_unit_range trusted = {start, *first - start, point, 0};
    ss_records records = {0};
    const ss_status status =
        trusted.units ? ss_checkpoint_read(checkpoint, &trusted, &records, err) : SS_OK;
    for (uint64_t unit = start; status == SS_OK && unit < *first; unit++)
        if (!ss_checksum_partial_is_intact(&records, point, unit))
            *first = unit;
    ss_bytes_free(&records.bytes);
    return status;
}

/* Queues the units from `first` on, apart from those of trusted points. It goes from the last point
 * down, which is the order in which the queue takes them most quickly. */
static ss_status fill_queue(ss_scheduler *scheduler, uint64_t first, const bool *trusted,
                            ss_error *err)
{
    const ss_partition *partition = scheduler->checkpoint->partition;
    uint64_t end = ss_partition_units(partition);
    for (size_t point = trusted ? partition->points : 0; point-- > 0;) {
        if (!trusted[point] || partition->first_unit[point] < first)
            continue;
        const uint64_t after = partition->first_unit[point + 1];
        if (ss_work_queue_add(&scheduler->queue, after, end - after, err))
            return err->status;
        end = partition->first_unit[point];
        scheduler->points_left--;
    }
    return ss_work_queue_add(&scheduler->queue, first, end - first, err);
}

/* Queues the units from `first` on. If that is below the watermark, the watermark is lowered before
 * anything there is rewritten. */
static ss_status start_at(ss_scheduler *scheduler, uint64_t first, const bool *trusted, bool quiet,
                          ss_error *err)
{
    const ss_partition *partition = scheduler->checkpoint->partition;
    if (check_partials(scheduler->checkpoint, &first, err))
        return err->status;
    const size_t point = ss_partition_point_of(partition, first);
    scheduler->units_done[point] = first - partition->first_unit[point];
    scheduler->points_left = partition->points - point;
    if (fill_queue(scheduler, first, trusted, err))
        return err->status;
    const uint64_t units = ss_partition_units(partition);
    scheduler->first_unit = first;
    scheduler->progress = ss_progress_start(units, units - scheduler->queue.units, quiet);
    if (first < scheduler->before.watermark && !scheduler->verifies_all &&
        (write_watermark(scheduler, first, err) || ss_file_sync(&scheduler->checkpoint->file, err)))
        return err->status;
    return SS_OK;
}

/* Starts a round of a job that stops on errors, which checks all records here and now. */
static ss_status start_point_queue(ss_scheduler *scheduler, bool quiet, ss_error *err)
{
    const ss_partition *partition = scheduler->checkpoint->partition;
    const uint64_t units = ss_partition_units(partition);
    ss_point_queue *queue = &scheduler->point_queue;
    if (ss_point_queue_start(queue, scheduler->checkpoint, scheduler->rank_count,
                             scheduler->before.done > 0, err))
        return err->status;
    scheduler->points_left = queue->points_left;
    scheduler->verifies_all = queue->points_left == 0 && scheduler->before.watermark == units;
    scheduler->progress = ss_progress_start(units, queue->used_units, quiet);
    scheduler->progress.points = partition->points;
    scheduler->progress.points_done = partition->points - queue->points_left;
    return SS_OK;
}

ss_status ss_scheduler_start(ss_scheduler *scheduler, const ss_checkpoint *checkpoint,
                             const bool *trusted, int ranks, bool quiet, ss_error *err)
{
    const ss_partition *partition = checkpoint->partition;
    *scheduler = (ss_scheduler){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .checkpoint = checkpoint,
        .rank_count = ranks,
        .others_present = ranks - 1,
        .ranks = ss_calloc(ranks * sizeof *scheduler->ranks, err),
        .units_done = ss_calloc(partition->points * sizeof *scheduler->units_done, err),
        .syncer = ss_syncer_for(&checkpoint->file, SS_SYNCER_BYTES)};
    if (!scheduler->ranks || !scheduler->units_done ||
        ss_checkpoint_read_status(checkpoint, &scheduler->before, err))
        return err->status;
    for (int rank = 0; rank < ranks; rank++)
        scheduler->ranks[rank].unsynced_from = SS_NO_UNIT;
    if (stops_on_errors(scheduler))
        return start_point_queue(scheduler, quiet, err);
    const uint64_t first = ss_min(scheduler->before.watermark, scheduler->before.first_pending);
    scheduler->verifies_all = first == ss_partition_units(partition);
    return start_at(scheduler, scheduler->verifies_all ? 0 : first, trusted, quiet, err);
}

/* Syncs the records, and then moves the watermark to the first unit that is still queued, or to the
 * end of the job. A complete file that proved intact is left untouched. */
static ss_status make_durable(ss_scheduler *scheduler, ss_error *err)
{
    const ss_file *file = &scheduler->checkpoint->file;
    const uint64_t watermark = lowest_queued(scheduler);
    if (scheduler->verifies_all && !scheduler->changed && watermark == SS_NO_UNIT)
        return SS_OK;
    return ss_file_sync(file, err) || write_watermark(scheduler, watermark, err) ||
                   ss_file_sync(file, err)
               ? err->status
               : SS_OK;
}

/* Says how far a stopped job has come. Units that are done but have yet to be re-read count too,
 * unless re-reading is all that is left. */
static ss_status describe_stop(const ss_scheduler *scheduler, ss_error *err)
{
    const ss_progress *progress = &scheduler->progress;
    const char *reason = ss_stop_request_name(scheduler->stop_reason);
    if (stops_on_errors(scheduler))
        return ss_incomplete(err,
                             "stopped by %s after %" PRIu64 " unit%s, with %" PRIu64 " of %" PRIu64
                             " points finished; the same command resumes the job",
                             reason, progress->done, ss_plural(progress->done),
                             progress->points_done, progress->points);
    ss_checkpoint_status now;
    if (ss_checkpoint_read_status(scheduler->checkpoint, &now, err))
        return err->status;
    return ss_incomplete(
        err,
        "stopped by %s after %" PRIu64 " of %" PRIu64 " units; the same command resumes the job",
        reason, now.done < progress->total ? now.done : progress->done, progress->total);
}

ss_status ss_scheduler_end(ss_scheduler *scheduler, ss_status status, ss_error *err)
{
    ss_error late;
    if (ss_syncer_collect(&scheduler->syncer, true, &late) && scheduler->error.status == SS_OK)
        scheduler->error = late;
    if (scheduler->error.status != SS_OK) {
        *err = scheduler->error;
        status = err->status;
    }
    if (status == SS_OK && scheduler->failed)
        status = ss_fail(err, "a rank failed, and fell silent before it could say why");
    if (status == SS_OK)
        status = make_durable(scheduler, err);
    ss_progress_end(&scheduler->progress, status == SS_OK && scheduler->points_left == 0);
    if (status != SS_OK || scheduler->points_left == 0)
        return status;
    return describe_stop(scheduler, err);
}

void ss_scheduler_free(ss_scheduler *scheduler)
{
    free(scheduler->ranks);
    free(scheduler->units_done);
    ss_point_queue_free(&scheduler->point_queue);
    ss_bytes_free(&scheduler->queue.extents);
}

uint64_t ss_scheduler_advance(const ss_scheduler *scheduler)
{
    if (stops_on_errors(scheduler))
        return scheduler->computed;
    const uint64_t reached =
        ss_min(ss_work_queue_lowest(&scheduler->queue), scheduler->progress.total);
    return ss_max(scheduler->computed, scheduler->failed ? 0 : reached - scheduler->first_unit);
}
