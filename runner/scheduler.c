/* Takes the workers' reports, and chooses their assignments. */
#include "runner/scheduler.h"

#include "core/clock.h"
#include "runner/watermark.h"

/* This means "no assignment has been chosen". If it is still the choice when the scheduler replies,
 * the rank exits. */
static const ss_assignment no_assignment = {.kind = SS_ASSIGNMENT_EXIT};

/* Puts an assignment of which nothing was done back into the queue. A point is finished by the rank
 * that reports its last outstanding unit, so for a FINISH one unit of the point goes back. */
static ss_status requeue(ss_scheduler *scheduler, const ss_assignment *assignment)
{
    const ss_unit_range *range = &assignment->range;
    if (ss_scheduler_stops_on_errors(scheduler))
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
    if (ss_checkpoint_write(scheduler->checkpoint, records, done, &scheduler->error))
        return scheduler->error.status;
    /* Large records go to the disk during the next assignment, and not when the run ends. */
    if (records->bytes.size >= SS_FILE_WORTH_WRITEBACK)
        ss_file_start_writeback(&scheduler->checkpoint->file, 0, 0);
    return SS_OK;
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
    if (ss_scheduler_stops_on_errors(scheduler))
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
        assignment = ss_scheduler_stops_on_errors(scheduler)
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
        scheduler->failed = scheduler->failed || ss_watermark_advance(scheduler);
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
