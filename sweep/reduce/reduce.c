/* Sets the wrapper up, and selects its points. */
#include "sweep/reduce/state.h"

#include "io/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void ss_reduce_set_point(ss_reduce *reduce, size_t point)
{
    reduce->point = point;
    ss_job_reduce_at(reduce->job, point, &reduce->settings);
    ss_pool_free(&reduce->point_pool);
    reduce->arguments = NULL;
}

const char *ss_reduce_arguments(ss_reduce *reduce, ss_error *err)
{
    if (!reduce->arguments)
        reduce->arguments =
            ss_job_arguments_json(reduce->job, &reduce->settings, &reduce->point_pool, err);
    return reduce->arguments;
}

/* Selects the inner point as it is with `store` set, and cuts it into batches. The job's own
 * `store` decides only which arrays the wrapper's shape omits. */
static ss_status select_inner(ss_reduce *reduce, const void *params, uint64_t seed, ss_error *err)
{
    const ss_workload *inner = reduce->layout.inner;
    ss_point_shape as_given, with_store;
    if (inner->select(reduce->inner_state, params, seed, &as_given, err))
        return err->status;
    if (as_given.min_errors)
        return ss_refuse_parameter(err, "min_errors",
                                   "min_errors cannot be used with reduce, whose function needs "
                                   "the stored arrays; remove one of them");
    memcpy(reduce->inner_params, params, inner->params_size);
    ss_param_store(ss_param_named(inner->params, "store"),
                   &(ss_param_value){.present = true, .integer = 1}, reduce->inner_params);
    if (inner->select(reduce->inner_state, reduce->inner_params, seed, &with_store, err))
        return err->status;
    ss_batch_cut_point(&reduce->cut, &(ss_selected_point){inner, reduce->inner_state, &with_store});
    reduce->shape = reduce->cut.shape;
    memcpy(reduce->shape.omitted, as_given.omitted, sizeof as_given.omitted);
    return SS_OK;
}

/* A unit's hyperslab goes to the file in row-major order. Several batches give that order only if
 * the items come before all other axes but the replicates'. */
static ss_status check_stored_order(const ss_reduce *reduce, ss_error *err)
{
    const ss_batch_cut *cut = &reduce->cut;
    for (int array = 0; array < reduce->layout.inner_arrays &&
                        cut->shape.unit_shape[cut->item_axis] > cut->most_items;
         array++) {
        const ss_array *declared = &cut->workload->arrays[array];
        if (ss_batch_has_array(cut, array) && !reduce->shape.omitted[array] &&
            declared->axes[declared->axes[0] == cut->replicate_axis] != cut->item_axis)
            return ss_refuse_parameter(
                err, "batch", "to store %s in a job with reduce, set batch to %" PRIu64 " or less",
                declared->name, cut->most_items);
    }
    return SS_OK;
}

static ss_status select_point(void *state, const void *params, uint64_t seed, ss_point_shape *shape,
                              ss_error *err)
{
    ss_reduce *reduce = state;
    const ss_reduce_layout *layout = &reduce->layout;
    const ss_batch_cut *cut = &reduce->cut;
    ss_point_shape *own = &reduce->shape;
    if (select_inner(reduce, params, seed, err) || check_stored_order(reduce, err))
        return err->status;
    for (int axis = 0; layout->axes[axis]; axis++) {
        if (axis >= layout->inner_axes)
            own->lengths[axis] = layout->lengths[axis];
        if (axis != cut->item_axis)
            own->unit_shape[axis] = axis == cut->replicate_axis ? 1 : own->lengths[axis];
    }
    for (int result = 0; result < layout->schema.count; result++)
        own->omitted[ss_reduce_layout_array(layout, result, SS_REDUCE_EACH)] =
            !reduce->settings.store;
    reduce->inner_partial_bytes = ss_batch_parts(cut) * cut->shape.partial_bytes;
    own->partial_bytes = reduce->inner_partial_bytes + layout->schema.columns * sizeof(ss_moments);
    *shape = *own;
    return SS_OK;
}

static void warn(const void *state, ss_warning_sink sink)
{
    const ss_reduce *reduce = state;
    reduce->layout.inner->warn(reduce->inner_state, sink);
}

/* This counts a batch's arrays, but not what the function makes of them. */
static double memory_bytes(const void *state, const ss_device_budget *budget)
{
    const ss_batch_cut *cut = &((const ss_reduce *)state)->cut;
    const ss_box batch = ss_batch_at(cut, 0, 0);
    return cut->workload->memory_bytes(cut->state, budget) +
           cut->item_bytes * (double)batch.count[cut->item_axis];
}

static int list_inputs(const void *state, ss_input_file inputs[SS_MAX_INPUTS])
{
    const ss_reduce *reduce = state;
    const ss_workload *inner = reduce->layout.inner;
    ss_input_file own[SS_MAX_INPUTS];
    const int count = inner->inputs ? inner->inputs(reduce->inner_state, own) : 0;
    /* The function comes first, which is where readers of the result look for it. */
    inputs[0] = (ss_input_file){.path = reduce->settings.function.path};
    memcpy(inputs + 1, own, count * sizeof *own);
    return count + 1;
}

static void fill_scale(const void *state, int array, void *labels)
{
    const ss_reduce *reduce = state;
    reduce->layout.inner->fill_scale(reduce->inner_state, array, labels);
}

/* This leaves the wrapper ready to select a point again. */
static void release(void *state)
{
    ss_reduce *reduce = state;
    ss_memory_sink_release(&reduce->sink);
    reduce->layout.inner->release(reduce->inner_state);
    memset(reduce->inner_state, 0, reduce->layout.inner->state_size);
    ss_reduce_averager_release(&reduce->averager, reduce->device);
    ss_buffer_release(reduce->device, &reduce->staging);
    ss_bytes_free(&reduce->moments);
    ss_pool_free(&reduce->point_pool);
}

static ss_status lay_out(ss_reduce *reduce, const ss_reduce_schema *schema, ss_error *err)
{
    const ss_workload *inner = reduce->job->workload;
    const ss_status status =
        ss_reduce_layout_make(&reduce->layout, inner, schema, &reduce->job->pool, err);
    ss_workload *workload = &reduce->layout.workload;
    workload->memory_params = inner->memory_params;
    workload->draws = inner->draws;
    workload->release = release;
    workload->select = select_point;
    workload->warn = inner->warn ? warn : NULL;
    workload->memory_bytes = memory_bytes;
    workload->inputs = list_inputs;
    workload->fill_scale = fill_scale;
    workload->run_unit = ss_reduce_run_unit;
    workload->finish = ss_reduce_finish;
    return status;
}

/* Puts the line of reduce.function before a refusal. */
static ss_status locate(const ss_reduce *reduce, ss_error *err)
{
    if (err->status != SS_REFUSED)
        return err->status;
    ss_error_set_parameter(err, "reduce.function");
    return ss_job_locate_error(reduce->job, 0, err);
}

static ss_status set_up(ss_reduce *reduce, ss_error *err)
{
    ss_job *job = reduce->job;
    ss_file file = {0};
    uint64_t size;
    ss_reduce_set_point(reduce, 0);
    const bool refused = ss_batch_check_workload(job->workload, "reduce", err) ||
                         ss_file_open_input(&file, reduce->settings.function.path, &size, err);
    ss_file_close(&file);
    if (refused)
        return locate(reduce, err);
    reduce->inner_params = ss_pool_alloc(&job->pool, 1, job->workload->params_size, err);
    reduce->inner_state = ss_pool_alloc(&job->pool, 1, job->workload->state_size, err);
    return reduce->inner_params && reduce->inner_state
               ? lay_out(reduce, &(ss_reduce_schema){0}, err)
               : err->status;
}

ss_reduce *ss_reduce_create(ss_job *job, ss_error *err)
{
    ss_reduce *reduce = ss_calloc(sizeof *reduce, err);
    if (!reduce)
        return NULL;
    reduce->job = job;
    if (set_up(reduce, err) == SS_OK)
        return reduce;
    free(reduce);
    return NULL;
}

const ss_workload *ss_reduce_workload(const ss_reduce *reduce)
{
    return &reduce->layout.workload;
}

ss_status ss_reduce_load(ss_reduce *reduce, const sigsweep_reducer *reducer,
                         ss_warning_sink warnings, ss_error *err)
{
    reduce->reducer = *reducer;
    reduce->warnings = warnings;
    const char *arguments = ss_reduce_arguments(reduce, err);
    if (!arguments || ss_reduce_function_load(reducer, &reduce->settings, arguments,
                                              &reduce->job->pool, &reduce->library, err))
        return locate(reduce, err);
    return SS_OK;
}

/* A probe's report is the checksum in 16 hexadecimal digits, and then the text of the schema. */
enum { CHECKSUM_DIGITS = 16 };

ss_status ss_reduce_probe(ss_reduce *reduce, ss_device *device, const char **report, ss_error *err)
{
    ss_reduce_schema schema = {0};
    uint64_t checksum;
    if (ss_reduce_run_probe(reduce, device, &schema, &checksum, err))
        return locate(reduce, err);
    const char *text = ss_reduce_schema_text(&schema, &reduce->job->pool, err);
    *report = text ? ss_pool_printf(&reduce->job->pool, err, "%0*" PRIx64 "%s", CHECKSUM_DIGITS,
                                    checksum, text)
                   : NULL;
    return *report ? SS_OK : err->status;
}

ss_status ss_reduce_declare_results(ss_reduce *reduce, const char *report, ss_error *err)
{
    char digits[CHECKSUM_DIGITS + 1] = "";
    memcpy(digits, report, CHECKSUM_DIGITS);
    reduce->first_checksum = strtoull(digits, NULL, 16);
    reduce->results = ss_pool_printf(&reduce->job->pool, err, "%s", report + CHECKSUM_DIGITS);
    ss_reduce_schema schema = {0};
    if (!reduce->results || ss_reduce_schema_parse(&schema, reduce->results, err) ||
        lay_out(reduce, &schema, err) ||
        ss_reduce_layout_check_names(&reduce->layout, reduce->job, reduce->shape.omitted, err))
        return locate(reduce, err);
    return SS_OK;
}

const char *ss_reduce_results(const ss_reduce *reduce)
{
    return reduce->results;
}

const char *ss_reduce_library(const ss_reduce *reduce)
{
    return reduce->library;
}
