#include "runner/round.h"

#include "core/text.h"
#include "runner/status_file.h"
#include "runner/thread.h"

#include <inttypes.h>

/* Runs this rank's worker. `scheduler` is NULL except on rank 0. */
static ss_status work(const ss_round *round, ss_scheduler *scheduler, ss_error *err)
{
    const bool writes = ss_partition_has_hyperslabs(round->checkpoint->partition) &&
                        (scheduler || !round->single_writer);
    const ss_worker_context context = {
        .plan = round->plan,
        .device = round->device,
        .checkpoint = round->checkpoint,
        .transport = {scheduler, writes ? &round->checkpoint->file : NULL},
        .rank_count = round->ranks->count};
    return ss_worker_run(&context, err);
}

/* Runs rank 0's worker, while a second thread serves the other ranks. */
static ss_status schedule_and_work(const ss_round *round, ss_scheduler *scheduler, ss_error *err)
{
    pthread_t server;
    const bool serving = round->ranks->count > 1;
    if (serving && ss_thread_start(&server, NULL, ss_transport_serve, scheduler, err)) {
        scheduler->failed = true;
        ss_transport_serve(scheduler); /* This tells the other ranks to exit. */
        return err->status;
    }
    const ss_status status = work(round, scheduler, err);
    if (serving)
        pthread_join(server, NULL);
    return status;
}

static void announce_start(const ss_scheduler *scheduler)
{
    const uint64_t done = scheduler->before.done, trusted = scheduler->progress.done;
    if (scheduler->verifies_all)
        fputs("every unit is done: re-reading them all\n", stderr);
    else if (scheduler->before.first_pending == scheduler->progress.total)
        fprintf(stderr, "every unit is done: re-reading %" PRIu64 " of them\n", done - trusted);
    else if (done > 0)
        fprintf(stderr, "resuming: %" PRIu64 " unit%s done, %" PRIu64 " of them to re-read\n", done,
                ss_plural(done), done - trusted);
}

/* A job that stops on errors has already checked the records that it starts from. */
static void announce_checked_start(const ss_progress *progress)
{
    if (progress->points_done == progress->points)
        fputs("every point is finished, and matches its checksums\n", stderr);
    else if (progress->done > 0)
        fprintf(stderr,
                "resuming: %" PRIu64 " unit%s done, %" PRIu64 " of %" PRIu64 " points finished\n",
                progress->done, ss_plural(progress->done), progress->points_done, progress->points);
}

/* This and run_as_worker make the same three agreements: on the scheduler's start, on the outcome
 * of the work, and on the scheduler's end. */
static ss_status run_as_root(const ss_round *round, ss_scheduler *scheduler, ss_error *err)
{
    const ss_ranks *ranks = round->ranks;
    if (ss_ranks_agree(ranks,
                       ss_scheduler_start(scheduler, round->checkpoint, round->trusted,
                                          ranks->count, round->quiet, err),
                       err))
        return err->status;
    if (!round->quiet && round->checkpoint->partition->stops_on_errors)
        announce_checked_start(&scheduler->progress);
    else if (!round->quiet && scheduler->queue.units > 0)
        announce_start(scheduler);
    ss_status status = ss_ranks_agree(ranks, schedule_and_work(round, scheduler, err), err);
    status = ss_scheduler_end(scheduler, status, err);
    ss_status_file_add_units(ss_scheduler_advance(scheduler));
    if (scheduler->repaired)
        fprintf(stderr,
                "warning: %" PRIu64 " of the units and summaries in %s did not match their "
                "checksums, and were computed again\n",
                scheduler->repaired, round->checkpoint->file.path);
    return ss_ranks_agree(ranks, status, err);
}

static ss_status run_as_worker(const ss_round *round, ss_error *err)
{
    if (ss_ranks_agree(round->ranks, SS_OK, err))
        return err->status;
    ss_ranks_agree(round->ranks, work(round, NULL, err), err);
    /* The last agreement brings the round's final status from rank 0. */
    return ss_ranks_agree(round->ranks, SS_OK, err);
}

ss_status ss_round_run(const ss_round *round, ss_error *err)
{
    ss_scheduler scheduler = {0};
    const ss_status status =
        round->ranks->rank == 0 ? run_as_root(round, &scheduler, err) : run_as_worker(round, err);
    ss_scheduler_free(&scheduler);
    return status;
}
