/* `sigsweep show` prints a result's progress and table, or the job that made it. */
#include "app/commands.h"

#include "app/table.h"
#include "core/text.h"
#include "io/file.h"
#include "runner/checkpoint/stored.h"
#include "runner/provenance.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Counts the entries of a progress dataset, and how many of them are not zero. */
static ss_status count_done(const ss_result *result, const char *name, uint64_t *done,
                            uint64_t *total, ss_error *err)
{
    enum { BLOCK = 1 << 20 };
    ss_result_column column = {.length = 1};
    ss_status status = SS_OK;
    for (uint64_t first = 0; status == SS_OK && first < column.length; first += BLOCK) {
        status = ss_result_read(result, name, first, BLOCK, &column, err);
        for (size_t i = 0; status == SS_OK && i < column.items.size / sizeof(int64_t); i++)
            *done += ((const int64_t *)column.items.data)[i] != 0;
    }
    *total = column.length;
    ss_bytes_free(&column.items);
    return status;
}

/* Counts the units of a job that stops on errors, without reading those that it has not used. A
 * compressed copy cannot be read as a checkpoint, so there only the finished points count. */
static ss_status count_used(const ss_result *result, const char *path, uint64_t *used,
                            ss_error *err)
{
    ss_stored_result stored = {0};
    ss_error ignored;
    const bool is_checkpoint = ss_stored_result_open(&stored, path, &ignored) == SS_OK;
    *used = is_checkpoint ? stored.status.done : 0;
    ss_stored_result_close(&stored);
    if (is_checkpoint)
        return SS_OK;
    ss_result_column column = {0};
    const ss_status status =
        ss_result_read(result, "progress/used_units", 0, UINT64_MAX, &column, err);
    for (uint64_t point = 0; status == SS_OK && point < column.length; point++)
        *used += ((const uint64_t *)column.items.data)[point];
    ss_bytes_free(&column.items);
    return status;
}

static ss_status print_progress(const ss_table *table, const char *path, ss_error *err)
{
    uint64_t units_done = 0, units = 0, points_done = 0, points;
    const char *device = ss_result_text(table->result, "device", err);
    const bool stops_on_errors = ss_result_has(table->result, "progress/used_units");
    if (!device ||
        (stops_on_errors
             ? count_used(table->result, path, &units_done, err)
             : count_done(table->result, "progress/checksum", &units_done, &units, err)) ||
        count_done(table->result, "progress/finished", &points_done, &points, err))
        return err->status;
    printf("%s: %s on %s\n", path, table->workload->name, device);
    printf("%s: %" PRIu64 " of %" PRIu64 " point%s, ",
           points_done == points ? "complete" : "incomplete", points_done, points,
           ss_plural(points));
    if (stops_on_errors)
        printf("%" PRIu64 " unit%s used\n\n", units_done, ss_plural(units_done));
    else
        printf("%" PRIu64 " of %" PRIu64 " unit%s\n\n", units_done, units, ss_plural(units));
    return SS_OK;
}

static ss_status print(ss_table *table, const ss_options *options, ss_error *err)
{
    if (options->format == SS_PRINT_CSV)
        return ss_table_print_csv(table, err);
    if (options->format == SS_PRINT_JSON)
        return ss_table_print_json(table, err);
    if (options->format == SS_PRINT_TEXT)
        return print_progress(table, options->operand, err) ? err->status
                                                            : ss_table_print_text(table, err);
    const char *job = ss_result_text(table->result, "job", err);
    if (!job)
        return err->status;
    fputs(job, stdout);
    return SS_OK;
}

/* Sends standard output to the file of -o. Unlike a shell's `>`, this cannot destroy the result or
 * a file that its job reads. */
static ss_status redirect(ss_result *result, const ss_options *options, ss_error *err)
{
    if (ss_path_same_file(options->output, options->operand))
        return ss_refuse(err, "-o names the result itself, %s", options->output);
    if (ss_provenance_refuse_input(result, options->output, err))
        return err->status;
    return freopen(options->output, "w", stdout)
               ? SS_OK
               : ss_refuse(err, "cannot write %s: %s", options->output, strerror(errno));
}

ss_status ss_command_show(const ss_options *options, ss_error *err)
{
    ss_table table = {0};
    const bool failed = ss_table_open(&table, options->operand, err) ||
                        (options->output && redirect(table.result, options, err)) ||
                        print(&table, options, err);
    ss_table_close(&table);
    /* For this command, a damaged file is bad input. */
    return failed ? (err->status = SS_REFUSED) : SS_OK;
}
