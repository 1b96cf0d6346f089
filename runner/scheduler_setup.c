/* Starts the scheduler from the checkpoint, and ends it. scheduler.c has what happens in between.
 */
#include "core/text.h"
#include "runner/checkpoint/checksum.h"
#include "runner/scheduler.h"
#include "runner/stop_request.h"
#include "runner/watermark.h"

#include <inttypes.h>
#include <stdlib.h>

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
        (ss_watermark_write(scheduler, first, err) ||
         ss_file_sync(&scheduler->checkpoint->file, err)))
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
    if (ss_scheduler_stops_on_errors(scheduler))
        return start_point_queue(scheduler, quiet, err);
    const uint64_t first = ss_min(scheduler->before.watermark, scheduler->before.first_pending);
    scheduler->verifies_all = first == ss_partition_units(partition);
    return start_at(scheduler, scheduler->verifies_all ? 0 : first, trusted, quiet, err);
}

/* Says how far a stopped job has come. Units that are done but have yet to be re-read count too,
 * unless re-reading is all that is left. */
static ss_status describe_stop(const ss_scheduler *scheduler, ss_error *err)
{
    const ss_progress *progress = &scheduler->progress;
    const char *reason = ss_stop_request_name(scheduler->stop_reason);
    if (ss_scheduler_stops_on_errors(scheduler))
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
        status = ss_watermark_settle(scheduler, err);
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
    if (ss_scheduler_stops_on_errors(scheduler))
        return scheduler->computed;
    const uint64_t reached =
        ss_min(ss_work_queue_lowest(&scheduler->queue), scheduler->progress.total);
    return ss_max(scheduler->computed, scheduler->failed ? 0 : reached - scheduler->first_unit);
}
