/* `sigsweep plan` checks a job and prints what it would need, without computing anything. */
#include "app/commands.h"

#include "core/text.h"
#include "io/file.h"
#include "runner/output.h"

#include <inttypes.h>

static void print_axis(const ss_job_axis *axis)
{
    enum { SHOWN = 5 };
    printf("  %s: ", axis->setting->param->name);
    for (size_t i = 0; i < axis->count; i++) {
        if (i == SHOWN - 1 && axis->count > SHOWN) {
            fputs(", ...", stdout);
            i = axis->count - 1;
        }
        fputs(i ? ", " : "", stdout);
        const ss_param_value value = ss_job_axis_at(axis, i);
        ss_param_print_value(stdout, axis->setting->param, &value);
    }
    printf(" (%zu value%s)\n", axis->count, ss_plural(axis->count));
}

static void print_plan(const ss_plan *plan, const char *result_path, double output_bytes)
{
    ss_prepare_print_warnings(plan);
    printf("workload         %s\npoints           %zu\n", plan->workload->name, plan->job.points);
    for (size_t i = 0; i < plan->job.axis_count; i++)
        print_axis(&plan->job.axes[i]);
    fputs("largest point    ", stdout);
    for (int axis = 0; axis < plan->partition.axis_count; axis++)
        if (!ss_partition_is_text_axis(&plan->partition, axis))
            printf("%s%" PRIu64 " %s", axis ? " x " : "", plan->partition.dims[axis],
                   plan->workload->axes[axis]);
    const char *bound = plan->partition.stops_on_errors ? "at most " : "";
    printf("\nunits            %s%" PRIu64 "\n", bound, ss_partition_units(&plan->partition));
    printf("output           %s, %s%s%s\n", result_path, bound, ss_format_bytes(output_bytes).text,
           ss_file_exists(result_path) ? " (exists already)" : "");
    printf("memory per rank  about %s on a CPU, or %s on a GPU\n",
           ss_format_bytes(plan->memory_bytes[SS_DEVICE_CPU]).text,
           ss_format_bytes(plan->memory_bytes[SS_DEVICE_GPU]).text);
    if (plan->reduce)
        puts("reduce           these sizes leave out the function and its results; run the job "
             "with `python -m sigsweep run`");
}

static ss_status check_reused(const char *path, ss_error *err)
{
    ss_result *result = ss_result_open(path, err);
    if (!result) {
        err->status = SS_REFUSED; /* Here a damaged file is bad input. */
        return ss_error_locate(err, "--reuse");
    }
    ss_result_close(result);
    return SS_OK;
}

ss_status ss_command_plan(const ss_options *options, ss_error *err)
{
    ss_bytes text = {0};
    ss_plan plan = {0};
    ss_output output = {0};
    const ss_prepare_request request = ss_options_job(options);
    const char *result_path = NULL;
    double output_bytes = 0;
    const bool failed = ss_file_read_all(options->operand, SS_JOB_MAX_BYTES, &text, err) ||
                        ss_prepare_job(&request, &text, &plan, &result_path, err) ||
                        ss_output_choose(&output, result_path, &plan, options->reuse, err) ||
                        (options->reuse && check_reused(options->reuse, err)) ||
                        ss_result_layout_bytes(&plan, &output_bytes, err);
    if (!failed)
        print_plan(&plan, result_path, output_bytes);
    ss_output_release(&output);
    ss_plan_free(&plan);
    ss_bytes_free(&text);
    return failed ? err->status : SS_OK;
}
