/* `sigsweep run`. After each step the ranks agree on its outcome, so that none is left waiting. */
#include "app/commands.h"

#include "app/run/hardware.h"
#include "app/run/worker.h"
#include "app/table.h"
#include "core/text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const ss_ranks *ranks;
    const ss_options *options;
    ss_plan plan;
    ss_device *device;
    const char *why_cpu;
    ss_offsets offsets;
    ss_file file;
    ss_error *err;
} run;

static bool is_first(const run *r)
{
    return r->ranks->rank == 0;
}

static ss_status agree(const run *r, ss_status status)
{
    return ss_ranks_agree(r->ranks, status, r->err);
}

/* Rank 0 reads it, so that all ranks have the same text. */
static ss_status share_job_text(const run *r, ss_bytes *text)
{
    const char *path = r->options->subject;
    if (agree(r, is_first(r) ? ss_file_slurp(path, SS_MAX_JOB_BYTES, text, r->err) : SS_OK))
        return r->err->status;
    size_t size = text->size;
    ss_ranks_broadcast(r->ranks, &size, sizeof size);
    if (agree(r, ss_bytes_resize(text, size + 1, r->err)))
        return r->err->status;
    text->size = size;
    ss_ranks_broadcast(r->ranks, text->data, size);
    return SS_OK;
}

static ss_status make_plan(run *r)
{
    ss_bytes text = {0};
    const bool failed =
        share_job_text(r, &text) || agree(r, ss_plan_make(&r->plan, r->options, &text, r->err));
    ss_bytes_free(&text);
    return failed ? r->err->status : SS_OK;
}

static ss_status check_output(const run *r)
{
    const char *path = r->plan.output;
    struct stat facts;
    if (!is_first(r) || stat(path, &facts) != 0)
        return SS_OK;
    if (!S_ISREG(facts.st_mode))
        return ss_refuse(r->err, "the output %s is not a regular file", path);
    if (!r->options->overwrite)
        return ss_refuse(r->err,
                         "%s exists; give --overwrite to replace it, or -o for another name", path);
    return SS_OK;
}

static ss_status open_output(run *r)
{
    if (agree(r, is_first(r) ? ss_layout_create(&r->plan, r->device->kind, &r->offsets, r->err)
                             : SS_OK))
        return r->err->status;
    ss_ranks_broadcast(r->ranks, &r->offsets, sizeof r->offsets);
    bool has_slabs = false;
    for (int array = 0; array < r->plan.array_count; array++)
        has_slabs |= ss_plan_has(&r->plan, array, SS_ARRAY_SLABS);
    const bool writes = is_first(r) || (has_slabs && !r->options->single_writer);
    return agree(r, writes ? ss_file_open_output(&r->file, r->plan.output, r->err) : SS_OK);
}

static void announce(const run *r)
{
    const uint64_t points = r->plan.job.points, units = ss_plan_units(&r->plan);
    const char *detail = r->device->detail;
    if (r->why_cpu)
        fprintf(stderr, "no GPU: %s\n", r->why_cpu);
    fprintf(stderr, "%s: %" PRIu64 " point%s, %" PRIu64 " unit%s, into %s\n",
            r->plan.workload->name, points, ss_plural(points), units, ss_plural(units),
            r->plan.output);
    fprintf(stderr, "%d rank%s on %s%s%s\n", r->ranks->count, ss_plural(r->ranks->count),
            r->device->kind, *detail ? ", " : "", detail);
}

static ss_status work(run *r, ss_coordinator *coordinator)
{
    ss_bytes staging = {0};
    const ss_worker worker = {.plan = &r->plan,
                              .device = r->device,
                              .offsets = &r->offsets,
                              .link = {coordinator, r->file.path ? &r->file : NULL},
                              .staging = &staging};
    const ss_status status = ss_worker_run(&worker, r->err);
    ss_bytes_free(&staging);
    return status;
}

static ss_status coordinate_and_work(run *r, ss_coordinator *coordinator)
{
    pthread_t server;
    const bool serving = r->ranks->count > 1;
    const int fault = serving ? pthread_create(&server, NULL, ss_link_serve, coordinator) : 0;
    if (fault) {
        coordinator->stopping = true;
        ss_link_serve(coordinator); /* dismisses the other ranks */
        return ss_fail(r->err, "cannot start a thread: %s", strerror(fault));
    }
    const ss_status status = work(r, coordinator);
    if (serving)
        pthread_join(server, NULL);
    return status;
}

static ss_status compute(run *r)
{
    ss_coordinator coordinator;
    if (agree(r, is_first(r) ? ss_coordinator_start(&coordinator, &r->plan, &r->offsets, &r->file,
                                                    r->ranks->count, r->options->quiet, r->err)
                             : SS_OK))
        return r->err->status;
    ss_status status = is_first(r) ? coordinate_and_work(r, &coordinator) : work(r, NULL);
    if (is_first(r) && ss_coordinator_end(&coordinator, r->err))
        status = r->err->status;
    if (status == SS_OK && r->file.path)
        status = ss_file_sync(&r->file, r->err);
    return agree(r, status);
}

static ss_status print_table(const run *r)
{
    ss_table table = {0};
    const bool failed =
        ss_table_open(&table, r->plan.output, r->err) || ss_table_print_text(&table, r->err);
    ss_table_close(&table);
    return failed ? (r->err->status = SS_FAILED) : SS_OK;
}

static ss_status run_steps(run *r)
{
    if (make_plan(r) || agree(r, check_output(r)) ||
        ss_hardware_open(r->ranks, r->options->device, &r->device, &r->why_cpu, r->err) ||
        open_output(r))
        return r->err->status;
    if (is_first(r) && !r->options->quiet)
        announce(r);
    if (compute(r))
        return r->err->status;
    return is_first(r) ? print_table(r) : SS_OK;
}

ss_status ss_command_run(const ss_ranks *ranks, const ss_options *options, ss_error *err)
{
    run r = {.ranks = ranks, .options = options, .err = err};
    const ss_status status = run_steps(&r);
    ss_file_close(&r.file);
    ss_plan_free(&r.plan);
    if (r.device)
        r.device->close(r.device);
    return status;
}
