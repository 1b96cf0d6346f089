#include "app/command.h"

#include "app/commands.h"
#include "core/text.h"
#include "io/result/setup.h"
#include "runner/provenance.h"
#include "runner/status_file.h"
#include "runner/stop_request.h"
#include "runner/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Opens /dev/null in the place of each standard stream that is closed. Otherwise the next file to
 * be opened would get that descriptor, and the log would be written into it. */
static void fill_standard_descriptors(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

/* A reader that has gone, as `head` does, is no failure. */
static ss_status flush_output(ss_status status, ss_error *err)
{
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE || status != SS_OK)
        return status;
    return ss_fail(err, "cannot write to standard output: %s", strerror(errno));
}

static void report(ss_error *err)
{
    ss_hide_control_characters(err->message);
    fprintf(stderr, "sigsweep: %s\n", err->message);
}

/* `run` is the only subcommand that starts MPI. It does so even after a usage error, which is
 * `status`, so that the ranks give one message between them. */
static ss_status run_on_all_ranks(const ss_options *options, const sigsweep_reducer *reducer,
                                  ss_status status, ss_error *err)
{
    signal(SIGPIPE, SIG_IGN);
    ss_stop_request_watch(options->time_limit_s);
    ss_ranks ranks = {.count = 1};
    if (ss_watchdog_start(err) || ss_ranks_start(&ranks, err))
        status = err->status;
    if (ranks.rank == 0)
        ss_status_file_claim();
    status = ss_ranks_agree(&ranks, status, err);
    if (status == SS_OK)
        status = flush_output(ss_command_run(&ranks, options, reducer, err), err);
    if (status != SS_OK && ranks.rank == 0)
        report(err);
    ss_ranks_stop(&ranks, status);
    if (ss_stop_request_is_overdue())
        _exit((int)status);
    return status;
}

static ss_status dispatch(const ss_options *options, ss_error *err)
{
    switch (options->command) {
    case SS_COMMAND_PLAN:
        return ss_command_plan(options, err);
    case SS_COMMAND_SHOW:
        return ss_command_show(options, err);
    case SS_COMMAND_VERIFY:
        return ss_command_verify(options, err);
    case SS_COMMAND_HELP:
        return ss_command_help(options, err);
    default:
        printf("sigsweep %s (%s%s), build %s\n", SS_VERSION,
               SS_WITH_CUDA ? "CUDA and CPU" : "CPU only", SS_WITH_MPI ? "" : ", without MPI",
               ss_build_id);
        return SS_OK;
    }
}

int sigsweep_command(int argc, char **argv, const sigsweep_reducer *reducer)
{
    fill_standard_descriptors();
    /* With this signal ignored, a file-size limit shows as a failed write, which a message can
     * explain. */
    signal(SIGXFSZ, SIG_IGN);
    ss_result_set_up_hdf5();
    ss_pool pool = {0};
    ss_options options = {.command = SS_COMMAND_HELP};
    ss_error err;
    ss_status status = ss_options_parse(&options, &pool, argc, argv, &err);
    if (options.command == SS_COMMAND_RUN) {
        status = run_on_all_ranks(&options, reducer, status, &err);
    } else {
        if (status == SS_OK)
            status = flush_output(dispatch(&options, &err), &err);
        if (status != SS_OK)
            report(&err);
    }
    ss_pool_free(&pool);
    return (int)status;
}
