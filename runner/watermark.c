#include "runner/watermark.h"

#include "core/clock.h"

/* Returns the lowest unit in the queue, or SS_NO_UNIT. A job that stops on errors trusts no
 * watermark, so its own stays at 0 until it is complete. */
static uint64_t lowest_queued(const ss_scheduler *scheduler)
{
    if (ss_scheduler_stops_on_errors(scheduler))
        return scheduler->points_left ? 0 : SS_NO_UNIT;
    return ss_work_queue_lowest(&scheduler->queue);
}

ss_status ss_watermark_write(ss_scheduler *scheduler, uint64_t watermark, ss_error *err)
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

ss_status ss_watermark_advance(ss_scheduler *scheduler)
{
    const bool was_running = scheduler->syncer.running;
    if (scheduler->verifies_all)
        return SS_OK;
    if (ss_syncer_collect(&scheduler->syncer, false, &scheduler->error) ||
        (was_running && !scheduler->syncer.running &&
         ss_watermark_write(scheduler, scheduler->pending_watermark, &scheduler->error)))
        return scheduler->error.status;
    if (ss_syncer_begin_if_due(&scheduler->syncer))
        scheduler->pending_watermark = lowest_not_durable(scheduler);
    return SS_OK;
}

ss_status ss_watermark_settle(ss_scheduler *scheduler, ss_error *err)
{
    const ss_file *file = &scheduler->checkpoint->file;
    const uint64_t watermark = lowest_queued(scheduler);
    if (scheduler->verifies_all && !scheduler->changed && watermark == SS_NO_UNIT)
        return SS_OK;
    return ss_file_sync(file, err) || ss_watermark_write(scheduler, watermark, err) ||
                   ss_file_sync(file, err)
               ? err->status
               : SS_OK;
}
