/* The scheduler's durable watermark is the unit below which everything is known to be on the disk.
 * These functions keep it up to date in the checkpoint. Only the scheduler calls them. */
#pragma once

#include "runner/scheduler.h"

/* Writes the watermark, and with it the time that all runs of the job have spent so far. */
ss_status ss_watermark_write(ss_scheduler *scheduler, uint64_t watermark, ss_error *err);

/* Moves the watermark when a background sync has ended, and begins the next sync when it is due.
 * This runs only when a report arrives. A round that re-reads a complete file leaves the watermark
 * alone, so that an undamaged file is not written to at all. */
ss_status ss_watermark_advance(ss_scheduler *scheduler);

/* Syncs the records, and then moves the watermark to the first unit that is still queued, or to the
 * end of the job. A complete file that proved intact is left untouched. */
ss_status ss_watermark_settle(ss_scheduler *scheduler, ss_error *err);
