#include "runner/prepare.h"

#include "io/file.h"
#include "runner/swept_dataset.h"
#include "sweep/repeats.h"
#include "workloads/registry.h"

#include <string.h>

/* By default, the result of DIR/NAME.cfg is NAME.h5 in the working directory. */
static const char *choose_result_path(ss_job *job, const char *requested, ss_error *err)
{
    if (requested || job->options.output)
        return requested ? requested : job->options.output;
    const char *name = ss_path_name(job->path), *dot = strrchr(name, '.');
    const size_t stem = dot && dot > name ? (size_t)(dot - name) : strlen(name);
    return ss_pool_printf(&job->pool, err, "%.*s.h5", (int)stem, name);
}

ss_status ss_prepare_job(const ss_prepare_request *request, const ss_bytes *job_text, ss_plan *plan,
                         const char **result_path, ss_error *err)
{
    const ss_job_source source = {.path = request->job_path,
                                  .text = (const char *)job_text->data,
                                  .size = job_text->size,
                                  .overrides = request->overrides,
                                  .override_count = request->override_count,
                                  .workloads = ss_workloads};
    if (ss_plan_read_job(plan, &source, err) || ss_swept_dataset_check(&plan->job, err) ||
        ss_plan_partition(plan, err))
        return err->status;
    *result_path = choose_result_path(&plan->job, request->result_path, err);
    return *result_path ? SS_OK : err->status;
}

static void print_warning(void *context, const char *message)
{
    (void)context;
    fprintf(stderr, "warning: %s\n", message);
}

const ss_warning_sink ss_prepare_warning_printer = {.warn = print_warning};

void ss_prepare_print_warnings(const ss_plan *plan)
{
    for (size_t i = 0; i < plan->warnings.count; i++)
        print_warning(NULL, ss_warning_list_at(&plan->warnings, i));
    ss_repeats_warn(plan, ss_prepare_warning_printer);
}
