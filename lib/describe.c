/* Describes a handle's job as JSON. docs/library.md lists the members. */
#include "lib/call.h"

#include "io/job/json.h"
#include "sweep/inputs_entry.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Each function here returns a new value, or NULL if memory runs out. jansson's functions accept
 * NULL and fail in turn. */

/* Appends an item to a list, and returns the list. It frees both if that fails. */
static json_t *with_item(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *axes_of(const ss_workload *workload, const ss_array *array)
{
    json_t *axes = json_array();
    for (int i = 0; array ? i < array->ndim : workload->axes[i] != NULL; i++)
        axes = with_item(axes, json_string(workload->axes[array ? array->axes[i] : i]));
    return axes;
}

static json_t *arrays_of(const ss_partition *partition)
{
    static const char *const roles[] = {[SS_ARRAY_SUMMARY] = "summary",
                                        [SS_ARRAY_HYPERSLABS] = "stored",
                                        [SS_ARRAY_SCALE] = "labels"};
    const ss_workload *workload = partition->workload;
    json_t *arrays = json_array();
    for (int i = 0; i < partition->array_count; i++) {
        const ss_array *array = &workload->arrays[i];
        const bool is_text = array->type == SS_TYPE_TEXT;
        if (!partition->omitted[i])
            arrays = with_item(
                arrays,
                json_pack(
                    "{ss ss ss so ss ss sb sb}", "name", array->name, "role", roles[array->role],
                    "type", ss_type_name(is_text ? SS_TYPE_BYTE : partition->types[i]), "axes",
                    axes_of(workload, array), "units", array->units, "long_name", array->long_name,
                    "in_table", ss_workload_is_table_column(workload, array), "is_text", is_text));
    }
    return arrays;
}

/* Lists a point's row of one of the partition's tables, which has an entry for each axis. */
static json_t *row_of(const ss_partition *partition, const uint64_t *table, size_t point)
{
    json_t *row = json_array();
    for (int axis = 0; axis < partition->axis_count; axis++)
        row = with_item(row, json_integer((json_int_t)table[point * partition->axis_count + axis]));
    return row;
}

static json_t *points_of(const ss_plan *plan)
{
    const ss_partition *partition = &plan->partition;
    json_t *points = json_array();
    for (size_t point = 0; point < partition->points; point++)
        points =
            with_item(points, json_pack("{sI so so sI}", "seed",
                                        (json_int_t)ss_job_point_seed(&plan->job, point), "lengths",
                                        row_of(partition, partition->lengths, point), "unit_shape",
                                        row_of(partition, partition->unit_shape, point),
                                        "min_errors", (json_int_t)partition->min_errors[point]));
    return points;
}

static json_t *swept_label(const ss_job_axis *axis, size_t point)
{
    char *label = NULL;
    size_t size;
    FILE *out = open_memstream(&label, &size);
    if (!out)
        return NULL;
    const ss_param_value value = ss_job_axis_value(axis, point);
    ss_job_axis_print_label(out, axis, &value);
    json_t *text = fclose(out) == 0 ? ss_job_json_text(label) : NULL;
    free(label);
    return text;
}

static json_t *swept_value(const ss_job_axis *axis, size_t point, ss_type type)
{
    if (type == SS_TYPE_TEXT)
        return swept_label(axis, point);
    union {
        int8_t flag;
        int64_t integer;
        double real;
    } item;
    ss_job_axis_put_number(axis, point, type, &item);
    return type == SS_TYPE_FLAG  ? json_boolean(item.flag)
           : type == SS_TYPE_F64 ? json_real(item.real)
                                 : json_integer(item.integer);
}

static json_t *sweep_of(const ss_job *job)
{
    json_t *sweep = json_array();
    for (const ss_job_axis *axis = job->axes; axis < job->axes + job->axis_count; axis++) {
        const ss_param *param = axis->setting->param;
        const ss_type type = ss_job_axis_type(axis);
        json_t *values = json_array();
        for (size_t point = 0; point < job->points; point++)
            values = with_item(values, swept_value(axis, point, type));
        sweep =
            with_item(sweep, json_pack("{ss ss ss ss so}", "name", param->name, "type",
                                       ss_type_name(type), "units", param->unit ? param->unit : "1",
                                       "long_name", param->help, "values", values));
    }
    return sweep;
}

static json_t *inputs_of(const ss_inputs *inputs)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ss_inputs_count(inputs); i++) {
        const ss_inputs_entry *input = ss_inputs_at(inputs, i);
        list = with_item(list, json_pack("{so sI}", "path", ss_job_json_text(input->file.path),
                                         "bytes", (json_int_t)input->stamp.size));
    }
    return list;
}

static json_t *description_of(const sigsweep *handle, ss_pool *pool, ss_error *err)
{
    const ss_plan *plan = &handle->plan;
    const ss_workload *workload = plan->workload;
    const char *text = ss_job_text(&plan->job, pool, err),
               *parameters = ss_job_json(&plan->job, pool, err),
               *device = ss_plan_device_kind(plan, handle->device, pool, err);
    if (!text || !parameters || !device)
        return NULL;
    return json_pack(
        "{ss ss ss so ss so ss? ss? ss? ss? so so so so ss?}", "workload", workload->name,
        "version", SS_VERSION, "device", device, "job", ss_job_json_text(text), "parameters",
        parameters, "axes", axes_of(workload, NULL), "item_axis", workload->item_axis,
        "replicate_axis", workload->replicate_axis, "table_axis", workload->table_axis,
        "table_filter", workload->table_filter, "arrays", arrays_of(&plan->partition), "points",
        points_of(plan), "sweep", sweep_of(&plan->job), "inputs", inputs_of(&plan->inputs),
        "reduced", plan->reduce ? ss_reduce_results(plan->reduce) : NULL);
}

static ss_status describe(sigsweep *handle, const char **json, ss_error *err)
{
    if (ss_lib_check_point(handle, 0, err))
        return err->status;
    if (!json)
        return ss_refuse(err, "sigsweep_describe needs a place for the text");
    if (!handle->description) {
        ss_pool pool = {0};
        json_t *description = description_of(handle, &pool, err);
        handle->description = description ? json_dumps(description, JSON_COMPACT) : NULL;
        json_decref(description);
        ss_pool_free(&pool);
    }
    *json = handle->description;
    return *json ? SS_OK : ss_out_of_memory(err, handle->plan.job.points * BUFSIZ);
}

sigsweep_status sigsweep_describe(sigsweep *handle, const char **json)
{
    ss_lib_call call;
    return ss_lib_end(&call, ss_lib_begin(&call, handle) || describe(handle, json, &call.err));
}
