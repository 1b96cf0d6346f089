/* After each step of a run, the ranks agree on its outcome. So an error on one rank ends all of
 * them with the same message, and none is left waiting for another. run_steps, near the end of this
 * file, lists the steps in order. */
#include "runner/run.h"

#include "core/text.h"
#include "runner/checkpoint/recheck.h"
#include "runner/consensus.h"
#include "runner/function.h"
#include "runner/rank_device.h"
#include "runner/reuse/reuse.h"
#include "runner/round.h"
#include "runner/stop_request.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ss_ranks *ranks;
    const ss_run_settings *settings;
    ss_plan plan;
    const char *result_path;
    ss_device *device;
    const char *why_no_gpu;
    ss_provenance provenance;
    ss_output output;
    ss_checkpoint checkpoint;
    bool *copied; /* On rank 0, the points that --reuse has just copied, or NULL. */
    ss_error *err;
} run_state;

static bool is_root(const run_state *run)
{
    return run->ranks->rank == 0;
}

static ss_status agree(const run_state *run, ss_status status)
{
    return ss_ranks_agree(run->ranks, status, run->err);
}

/* Rank 0 reads the job file for all, since it may be a pipe or exist on one node only. A rank that
 * was given another file reads that one, so that the two jobs can be compared. */
static ss_status read_job_text(const run_state *run, ss_bytes *text)
{
    const char *path = run->settings->job.job_path;
    if (agree(run, is_root(run) ? ss_file_read_all(path, SS_JOB_MAX_BYTES, text, run->err) : SS_OK))
        return run->err->status;
    size_t size = text->size;
    ss_ranks_broadcast(run->ranks, &size, sizeof size);
    if (agree(run, ss_bytes_resize(text, size + 1, run->err)))
        return run->err->status;
    text->size = size;
    ss_ranks_broadcast(run->ranks, text->data, size);
    ss_bytes storage = {0};
    const bool same_path = strcmp(path, ss_ranks_broadcast_text(run->ranks, path, &storage)) == 0;
    ss_bytes_free(&storage);
    if (!same_path)
        text->size = 0;
    return agree(run, same_path ? SS_OK : ss_file_read_all(path, SS_JOB_MAX_BYTES, text, run->err));
}

static ss_status make_plan(run_state *run)
{
    ss_bytes text = {0};
    const bool failed =
        read_job_text(run, &text) ||
        agree(run, ss_prepare_job(&run->settings->job, &text, &run->plan, &run->result_path,
                                  run->err)) ||
        agree(run, ss_function_check_runnable(&run->plan, run->settings->reducer, run->err));
    ss_bytes_free(&text);
    return failed ? run->err->status : SS_OK;
}

/* The other options act on rank 0 alone, or on each rank by itself. */
static ss_status agree_on_options(const run_state *run)
{
    const char *single_writer = run->settings->single_writer ? "given" : "not given";
    if (ss_consensus_on_text(run->ranks, "the output", run->result_path, run->err))
        return run->err->status;
    return ss_consensus_on_text(run->ranks, "--single-writer", single_writer, run->err);
}

static ss_status lock_output(run_state *run)
{
    const bool failed =
        is_root(run) && (ss_output_choose(&run->output, run->result_path, &run->plan,
                                          run->settings->reuse_path, run->err) ||
                         ss_output_lock(&run->output, run->err));
    return agree(run, failed ? run->err->status : SS_OK);
}

/* Opens the result file afresh on each rank that uses it. On NFS, closing and opening a file is
 * what makes a node see what the other nodes have written. */
static ss_status reopen_output(run_state *run, bool keeps_cache)
{
    ss_file *file = &run->checkpoint.file;
    ss_file_close(file);
    if (ss_consensus_open_result(run->ranks, run->result_path,
                                 ss_partition_has_hyperslabs(&run->plan.partition), file, run->err))
        return run->err->status;
    if (run->ranks->local_rank == 0 && file->path && !keeps_cache)
        ss_file_drop_cache(file);
    return SS_OK;
}

static ss_status open_as_root(run_state *run)
{
    const ss_run_settings *settings = run->settings;
    /* Whoever interrupts a run that has just started may be trying to save the file from
     * --overwrite. */
    if (ss_stop_request_signal())
        return ss_incomplete(run->err, "stopped by %s before anything was written",
                             ss_stop_request_name(ss_stop_request_signal()));
    const ss_output_job job = {&run->plan, run->device, &run->provenance};
    if (settings->reuse_path)
        return ss_reuse_open(&run->output, settings->reuse_path, &job, settings->overwrite,
                             &run->checkpoint, &run->copied, run->err);
    return ss_output_open(&run->output, &job, settings->overwrite, &run->checkpoint, run->err);
}

/* Rank 0 creates the result file or opens it to resume, and tells the other ranks where its
 * sections lie. */
static ss_status open_output(run_state *run)
{
    run->checkpoint.partition = &run->plan.partition;
    if (agree(run, is_root(run) ? open_as_root(run) : SS_OK))
        return run->err->status;
    ss_ranks_broadcast(run->ranks, run->checkpoint.offsets, sizeof run->checkpoint.offsets);
    /* --reuse has dropped the cache before it copied, and its copies are not read again. */
    return reopen_output(run, run->copied);
}

static void announce(const run_state *run)
{
    const uint64_t points = run->plan.job.points, units = ss_partition_units(&run->plan.partition);
    const char *detail = run->device->detail;
    if (run->why_no_gpu)
        fprintf(stderr, "no GPU: %s\n", run->why_no_gpu);
    fprintf(stderr, "%s: %" PRIu64 " point%s, %s%" PRIu64 " unit%s, into %s\n",
            run->plan.workload->name, points, ss_plural(points),
            run->plan.partition.stops_on_errors ? "at most " : "", units, ss_plural(units),
            run->result_path);
    fprintf(stderr, "%d rank%s on %s%s%s\n", run->ranks->count, ss_plural(run->ranks->count),
            run->provenance.device, *detail ? ", " : "", detail);
}

/* Runs a round, and then checks that the result's name still leads to the file that it wrote. */
static ss_status run_round(run_state *run, const ss_round *round)
{
    ss_status status = ss_round_run(round, run->err);
    if (is_root(run) && status != SS_FAILED && !ss_file_is_still_named(&run->checkpoint.file))
        status =
            ss_fail(run->err, "%s was removed or replaced while the job ran", run->result_path);
    if (is_root(run) && status == SS_INCOMPLETE && run->settings->overwrite) {
        const ss_error stop = *run->err;
        ss_incomplete(run->err, "%.900s if you leave out --overwrite", stop.message);
    }
    return agree(run, status);
}

/* Calls `question` on rank 0 alone, and gives every rank its answer. */
static ss_status ask_root(const run_state *run,
                          ss_status (*question)(const ss_checkpoint *, bool *, ss_error *),
                          bool *answer)
{
    if (agree(run, is_root(run) ? question(&run->checkpoint, answer, run->err) : SS_OK))
        return run->err->status;
    ss_ranks_broadcast(run->ranks, answer, sizeof *answer);
    return SS_OK;
}

/* Runs the round that does the work. If several nodes have written to the file, a second round then
 * checks their writes, and repairs any damage through a single writer. */
static ss_status compute(run_state *run)
{
    ss_round round = {run->ranks,          &run->plan,  run->device,
                      &run->checkpoint,    run->copied, run->settings->single_writer,
                      run->settings->quiet};
    if (run->ranks->spans_nodes && !round.single_writer &&
        ss_partition_has_hyperslabs(&run->plan.partition) &&
        ask_root(run, ss_recheck_note_risk, &round.single_writer))
        return run->err->status;
    bool due = false;
    if (run_round(run, &round) || ask_root(run, ss_recheck_begin, &due))
        return run->err->status;
    if (!due)
        return SS_OK;
    round.single_writer = true;
    return reopen_output(run, false) ? run->err->status : run_round(run, &round);
}

static ss_status run_steps(run_state *run)
{
    const ss_ranks *ranks = run->ranks;
    if (ss_consensus_on_text(ranks, "the build of sigsweep", ss_build_id, run->err) ||
        make_plan(run) || lock_output(run) ||
        ss_rank_device_open(ranks, run->settings->device, &run->device, &run->why_no_gpu,
                            run->err) ||
        ss_consensus_on_provenance(ranks, &run->plan, run->device, &run->provenance, run->err) ||
        agree_on_options(run) ||
        ss_function_prepare(ranks, &run->plan, run->device, run->settings->reducer,
                            &run->provenance, run->err) ||
        open_output(run) || ss_rank_device_warn(ranks, run->device, run->err))
        return run->err->status;
    if (is_root(run))
        ss_prepare_print_warnings(&run->plan);
    if (is_root(run) && !run->settings->quiet)
        announce(run);
    if (compute(run))
        return run->err->status;
    return is_root(run) ? run->settings->on_complete(run->result_path, run->plan.params, run->err)
                        : SS_OK;
}

ss_status ss_run_job(const ss_ranks *ranks, const ss_run_settings *settings, ss_error *err)
{
    /* The state lies on the heap, because an abandoned compute thread goes on using it. */
    run_state *run = ss_calloc(sizeof *run, err);
    if (ss_ranks_agree(ranks, run ? SS_OK : err->status, err) || !run) {
        free(run);
        return err->status;
    }
    *run = (run_state){.ranks = ranks, .settings = settings, .err = err};
    const ss_status status = run_steps(run);
    ss_output_release(&run->output);
    if (ss_stop_request_is_overdue())
        return status; /* NOLINT(clang-analyzer-unix.Malloc) */
    ss_file_close(&run->checkpoint.file);
    ss_plan_free(&run->plan);
    if (run->device)
        run->device->close(run->device);
    free(run->copied);
    free(run);
    return status;
}
