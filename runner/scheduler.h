/* The scheduler runs on rank 0 for one round. It hands out assignments, writes the records that
 * come back into the checkpoint, and advances the durable watermark of runner/watermark.h. It makes
 * no MPI calls; runner/transport.h carries its messages.
 *
 * A point is "split" if its units are done in more than one assignment. No worker then has all of
 * its partial results, so the point needs a FINISH assignment of its own.
 *
 * In a job that stops on errors, runner/stopping/point_queue.h chooses the assignments and decides
 * which records are written. Every point is then split. */
#pragma once

#include "runner/checkpoint/checkpoint.h"
#include "runner/progress.h"
#include "runner/stopping/point_queue.h"
#include "runner/syncer.h"
#include "runner/work_queue.h"

/* What the scheduler knows of one rank. */
typedef struct {
    ss_assignment assignment; /* The one that the rank is working on. */
    uint64_t unsynced_from;   /* This is copied from the rank's last report. */
    double assigned_s;        /* When it got the assignment, by ss_clock. */
    bool has_left;            /* It has been told to exit, or has been dropped. */
} ss_scheduler_rank;

typedef struct {
    pthread_mutex_t lock; /* It keeps rank 0's worker and its serving thread apart. */
    const ss_checkpoint *checkpoint;
    ss_checkpoint_status before; /* How far the job had come when the round started. */
    bool verifies_all;           /* The job was complete, so the round re-reads every unit. */

    int rank_count;
    ss_scheduler_rank *ranks;
    ss_work_queue queue;
    /* A job that stops on errors uses this, and leaves `queue` empty. */
    ss_point_queue point_queue;
    int busy_ranks;       /* How many ranks hold units, which could still come back. */
    int others_present;   /* How many ranks other than 0 have not left. */
    uint64_t *units_done; /* [point]: its units that are done, counted only for a split point. */
    uint64_t points_left; /* The points that have yet to be finished, or found intact. */
    uint64_t repaired;    /* The units and summaries that were found damaged and computed again. */
    uint64_t computed;    /* The units and split points that were computed in this round. */
    uint64_t first_unit;  /* Where the round started. */
    bool changed;         /* Some worker has computed something in this round. */

    ss_syncer syncer;
    uint64_t pending_watermark; /* The watermark moves here when the running sync has ended. */

    ss_progress progress;
    int stop_reason; /* The first stop request that any rank reported. */
    bool failed;     /* The scheduler or a worker has failed, so no more work is handed out. */
    ss_error error;  /* The scheduler's own failure. A worker keeps its message on its own rank. */
} ss_scheduler;

static inline bool ss_scheduler_stops_on_errors(const ss_scheduler *scheduler)
{
    return scheduler->checkpoint->partition->stops_on_errors;
}

/* Reads from the checkpoint where earlier runs left off, and queues the units from there on.
 * `trusted` may be NULL. Otherwise it says of each point whether it is known to be intact and on
 * the disk, and those points are not queued. Call ss_scheduler_free afterwards, even if this fails.
 */
ss_status ss_scheduler_start(ss_scheduler *scheduler, const ss_checkpoint *checkpoint,
                             const bool *trusted, int ranks, bool quiet, ss_error *err);

/* Takes a rank's report on its last assignment, and returns its next assignment. On entry,
 * `records` holds the bytes that the rank computed. On return, it holds what the checkpoint has for
 * the new assignment, or no bytes if there is nothing. Several threads may call this at once. */
ss_assignment ss_scheduler_exchange(ss_scheduler *scheduler, int rank,
                                    const ss_assignment_report *report, ss_records *records);

/* Gives up a rank that has fallen silent, and puts its assignment back into the queue. If it
 * reports after all, it is told to exit and its work is ignored. */
void ss_scheduler_drop_rank(ss_scheduler *scheduler, int rank);

/* Says whether a rank other than 0 has yet to leave the round. */
bool ss_scheduler_awaits_others(ss_scheduler *scheduler);

/* Call this often. While no rank reports, it notes in the log from time to time that the run is
 * alive. */
void ss_scheduler_show_life(ss_scheduler *scheduler);

/* Writes bytes to the result file for a rank that does not write itself (`--single-writer`). It may
 * be called while another thread is in ss_scheduler_exchange. */
void ss_scheduler_write(ss_scheduler *scheduler, uint64_t offset, const ss_bytes *data);

/* Ends the round, after every rank has synced its writes. `status` is the outcome that the ranks
 * agreed on. If nothing has failed, this syncs the records and writes the final watermark. It
 * returns `status`, unless the scheduler itself has failed or the job is incomplete. */
ss_status ss_scheduler_end(ss_scheduler *scheduler, ss_status status, ss_error *err);

/* Returns by how many units the ended round advanced the job, by computing or by re-reading them.
 */
uint64_t ss_scheduler_advance(const ss_scheduler *scheduler);
void ss_scheduler_free(ss_scheduler *scheduler);
