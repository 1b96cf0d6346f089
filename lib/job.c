/* Gives a handle its job. A program may do so before every call, so this keeps as much of the job
 * before as it safely can. */
#include "lib/call.h"

#include "sweep/caller_array.h"
#include "sweep/repeats.h"
#include "workloads/registry.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- The source ---- */

static ss_status import_inputs(ss_lib_source *source, const sigsweep_array *inputs,
                               ss_device *device, ss_error *err)
{
    for (size_t i = 0; i < source->input_count; i++)
        if (ss_caller_array_import(&inputs[i], device, &source->inputs[i], err))
            return SS_REFUSED;
    return SS_OK;
}

/* Checks a source that holds the caller's own pointers, and gives it the caller's arrays. */
static ss_status view_source(ss_lib_source *source, const sigsweep_array *inputs, ss_device *device,
                             ss_error *err)
{
    if (!source->text || (source->input_count > 0 && !inputs))
        ss_refuse(err, "the job's text or its inputs are NULL");
    else if (strlen(source->text) > SS_JOB_MAX_BYTES || source->input_count > SS_LIB_MAX_INPUTS)
        ss_refuse(err, "a job can have at most %d bytes of text and %d input arrays",
                  SS_JOB_MAX_BYTES, SS_LIB_MAX_INPUTS);
    else
        return import_inputs(source, inputs, device, err);
    return SS_REFUSED;
}

/* Says whether two sources differ in no more than the types, shapes and items of their arrays. */
static bool parses_alike(const ss_lib_source *a, const ss_lib_source *b)
{
    bool alike = a->text && a->input_count == b->input_count && strcmp(a->text, b->text) == 0 &&
                 strcmp(a->path, b->path) == 0 && strcmp(a->folder, b->folder) == 0;
    for (size_t i = 0; alike && i < a->input_count; i++)
        alike = strcmp(a->inputs[i].name, b->inputs[i].name) == 0;
    return alike;
}

static bool copy_text(ss_lib_source *source, const char **text, ss_error *err)
{
    *text = ss_pool_printf(&source->pool, err, "%s", *text);
    return *text != NULL;
}

/* Gives a source its own copies of its texts. */
static ss_status copy_texts(ss_lib_source *source, ss_error *err)
{
    bool copied = copy_text(source, &source->text, err) && copy_text(source, &source->path, err) &&
                  copy_text(source, &source->folder, err);
    for (size_t i = 0; copied && i < source->input_count; i++)
        copied = copy_text(source, &source->inputs[i].name, err);
    return copied ? SS_OK : err->status;
}

static ss_job_source job_source_of(const ss_lib_source *source)
{
    return (ss_job_source){.path = source->path,
                           .text = source->text,
                           .size = strlen(source->text),
                           .workloads = ss_workloads,
                           .arrays = source->inputs,
                           .array_count = source->input_count};
}

/* ---- Planning ---- */

static ss_status prepare_function(sigsweep *handle, ss_error *err)
{
    ss_plan *plan = &handle->plan;
    const char *report = NULL;
    if (!handle->reducer.load)
        return ss_refuse(err,
                         "%s: reduce names a Python function; run the job with sigsweep.compute or "
                         "`python -m sigsweep run`",
                         plan->job.path);
    if (ss_plan_select(plan, 0, err) ||
        ss_reduce_load(plan->reduce, &handle->reducer, ss_warning_list_sink(&handle->warnings),
                       err) ||
        ss_reduce_probe(plan->reduce, handle->device, &report, err) ||
        ss_reduce_declare_results(plan->reduce, report, err))
        return err->status;
    return ss_plan_repartition(plan, err);
}

/* The workload's state may hold what it has read from files. It is kept only if the new job names
 * all files of the old one, so that the handle can always tell whether one has changed. */
static ss_status read_job(sigsweep *handle, ss_error *err)
{
    ss_plan *plan = &handle->plan;
    ss_inputs old_inputs = plan->inputs;
    plan->inputs = (ss_inputs){0};
    ss_plan_forget_job(plan);
    plan->unlimited = true;
    ss_job_source source = job_source_of(&handle->source);
    source.defaults = &handle->defaults;
    const bool failed = ss_plan_read_job(plan, &source, err) || ss_plan_partition(plan, err);
    if (!failed && !ss_inputs_contain(&plan->inputs, &old_inputs))
        ss_plan_forget_state(plan);
    ss_inputs_free(&old_inputs);
    if (failed || (plan->reduce && prepare_function(handle, err)))
        return err->status;
    ss_repeats_warn(plan, ss_warning_list_sink(&handle->warnings));
    return SS_OK;
}

static ss_status replace_job(sigsweep *handle, const ss_lib_source *source, ss_error *err)
{
    ss_pool old_texts = handle->source.pool;
    handle->source = *source;
    ss_warning_list_clear(&handle->warnings);
    const bool failed = copy_texts(&handle->source, err) || read_job(handle, err);
    ss_pool_free(&old_texts);
    return failed ? err->status : SS_OK;
}

/* The job's settings point to the handle's descriptions of the arrays, so those are renewed in
 * place. */
static ss_status replace_arrays(sigsweep *handle, const ss_lib_source *source, ss_error *err)
{
    for (size_t i = 0; i < source->input_count; i++) {
        const char *name = handle->source.inputs[i].name;
        handle->source.inputs[i] = source->inputs[i];
        handle->source.inputs[i].name = name;
    }
    return source->input_count > 0 ? ss_plan_repartition(&handle->plan, err) : SS_OK;
}

static void forget_results(sigsweep *handle)
{
    ss_lib_deselect(handle);
    handle->records.valid = handle->review.started = false;
    handle->review.count = 0;
    free(handle->description);
    handle->description = NULL;
}

void ss_lib_drop_job(sigsweep *handle)
{
    forget_results(handle);
    ss_plan_free(&handle->plan);
    ss_pool_free(&handle->source.pool);
    ss_bytes_free(&handle->warnings.texts);
    ss_warning_list_clear(&handle->warnings);
    handle->source = (ss_lib_source){0};
}

static ss_status set_job(sigsweep *handle, ss_lib_source *source, const sigsweep_array *inputs,
                         ss_error *err)
{
    forget_results(handle);
    if (!ss_inputs_are_unchanged(&handle->plan.inputs))
        ss_lib_drop_job(handle);
    ss_status status = view_source(source, inputs, handle->device, err);
    if (status == SS_OK)
        status = parses_alike(&handle->source, source) && !handle->plan.reduce
                     ? replace_arrays(handle, source, err)
                     : replace_job(handle, source, err);
    if (status != SS_OK)
        ss_lib_drop_job(handle);
    return status;
}

sigsweep_status sigsweep_set_job(sigsweep *handle, const char *text, const char *path,
                                 const sigsweep_array *inputs, size_t input_count)
{
    char folder[PATH_MAX];
    ss_lib_source source = {.text = text,
                            .path = path ? path : "job",
                            .folder = getcwd(folder, sizeof folder) ? folder : "",
                            .input_count = input_count};
    ss_lib_call call;
    return ss_lib_end(&call,
                      ss_lib_begin(&call, handle) || set_job(handle, &source, inputs, &call.err));
}

static ss_status check_job(const char *text, const char *path, ss_error *err)
{
    ss_lib_source given = {.text = text, .path = path ? path : "job"};
    if (view_source(&given, NULL, NULL, err))
        return err->status;
    ss_job_source source = job_source_of(&given);
    source.incomplete = true;
    ss_job job = {0};
    const ss_status status = ss_job_read(&job, &source, err);
    ss_job_free(&job);
    return status;
}

sigsweep_status sigsweep_check_job(const char *text, const char *path)
{
    ss_lib_call call;
    ss_lib_begin_alone(&call);
    return ss_lib_end(&call, check_job(text, path, &call.err));
}

size_t sigsweep_points(const sigsweep *handle)
{
    return handle ? handle->plan.job.points : 0;
}

uint64_t sigsweep_units(const sigsweep *handle, size_t point)
{
    return point < sigsweep_points(handle)
               ? ss_partition_point_units(&handle->plan.partition, point)
               : 0;
}

uint64_t sigsweep_units_used(const sigsweep *handle, size_t point)
{
    if (point >= sigsweep_points(handle))
        return 0;
    const ss_lib_records *records = &handle->records;
    const bool ended = records->valid && records->point == point &&
                       ss_stopping_ends_point(&handle->plan.partition, point, records->prefix);
    return ended ? records->prefix.units : 0;
}

ss_status ss_lib_check_point(const sigsweep *handle, size_t point, ss_error *err)
{
    const size_t points = sigsweep_points(handle);
    if (points == 0)
        return ss_refuse(err, "the handle has no job; call sigsweep_set_job first");
    return point < points
               ? SS_OK
               : ss_refuse(err, "there is no point %zu; the job has %zu, numbered from 0", point,
                           points);
}
