#include "app/layout.h"

#include "io/result/create.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const ss_plan *plan;
    ss_pool pool;
    ss_dataset *datasets;
    uint64_t **destinations; /* [dataset]: who wants its offset, or NULL */
    size_t count;
    const char *swept; /* the swept names, with spaces between */
    ss_offsets offsets;
    ss_error *err;
} layout;

static ss_dataset *add(layout *l, const char *name, ss_type type, const char *axis, uint64_t length)
{
    ss_dataset *dataset = &l->datasets[l->count++];
    *dataset = (ss_dataset){.name = name,
                            .type = type,
                            .item_bytes = ss_type_size(type),
                            .rank = 1,
                            .extents = {length},
                            .axes = {axis}};
    return dataset;
}

static void add_dimension(layout *l, const char *name, uint64_t length)
{
    add(l, name, SS_BYTE, NULL, length)->kind = SS_DATASET_DIMENSION;
}

static ss_dataset *add_by_point(layout *l, const char *name, ss_type type, const char *units,
                                const char *long_name)
{
    ss_dataset *dataset = add(l, name, type, "point", l->plan->job.points);
    dataset->units = units;
    dataset->long_name = long_name;
    return dataset;
}

/* ---- The workload's axes and arrays ---- */

static ss_status add_scale(layout *l, int array)
{
    const ss_plan *plan = l->plan;
    const ss_array *declared = &plan->workload->arrays[array];
    void *labels = ss_pool_take(&l->pool, 1, ss_plan_point_bytes(plan, array), l->err);
    if (!labels)
        return l->err->status;
    plan->workload->fill_scale(plan->state, array, labels);
    ss_dataset *dataset =
        add(l, declared->name, declared->type, NULL, plan->largest.axes[declared->axes[0]]);
    dataset->kind = SS_DATASET_SCALE;
    dataset->units = declared->units;
    dataset->long_name = declared->long_name;
    dataset->values = labels;
    return SS_OK;
}

static ss_status add_count_if_it_varies(layout *l, int axis)
{
    const uint64_t *lengths = l->plan->lengths + axis * l->plan->job.points;
    if (memcmp(lengths, lengths + 1, (l->plan->job.points - 1) * sizeof *lengths) == 0)
        return SS_OK;
    const char *name = ss_pool_print(&l->pool, l->err, "%s_count", l->plan->workload->axes[axis]);
    if (!name)
        return l->err->status;
    add_by_point(l, name, SS_I64, "1", "valid length of the axis; zeros follow")->values = lengths;
    return SS_OK;
}

static ss_status add_axis(layout *l, int axis)
{
    const ss_plan *plan = l->plan;
    bool used = false;
    for (int array = 0; array < plan->array_count; array++) {
        const ss_array *declared = &plan->workload->arrays[array];
        if (ss_plan_has(plan, array, SS_ARRAY_SCALE) && declared->axes[0] == axis)
            return add_scale(l, array);
        for (int i = 0; i < declared->rank; i++)
            used |= declared->axes[i] == axis && !plan->largest.omitted[array];
    }
    if (!used)
        return SS_OK;
    add_dimension(l, plan->workload->axes[axis], plan->largest.axes[axis]);
    return add_count_if_it_varies(l, axis);
}

static void add_array(layout *l, int array)
{
    const ss_plan *plan = l->plan;
    const ss_array *declared = &plan->workload->arrays[array];
    if (declared->role == SS_ARRAY_SCALE || plan->largest.omitted[array])
        return;
    l->destinations[l->count] = &l->offsets.arrays[array];
    ss_dataset *dataset = add_by_point(l, declared->name, ss_plan_type(plan, array),
                                       declared->units, declared->long_name);
    for (int i = 0; i < declared->rank; i++, dataset->rank++) {
        dataset->extents[dataset->rank] = plan->largest.axes[declared->axes[i]];
        dataset->axes[dataset->rank] = plan->workload->axes[declared->axes[i]];
    }
    dataset->coordinates = *l->swept ? l->swept : NULL;
    dataset->starts_as_nan = declared->role == SS_ARRAY_SUMMARY &&
                             (declared->type == SS_F32 || declared->type == SS_F64);
}

/* ---- Swept parameters ---- */

/* A list parameter whose values were all written as bare numbers is stored as numbers. */
static ss_type swept_type(const ss_axis *axis)
{
    const ss_param_type type = axis->setting->param->type;
    bool numbers = true;
    for (size_t i = 0; i < axis->count; i++)
        numbers = numbers && axis->values[i].single;
    return type == SS_PARAM_BOOL                             ? SS_FLAG
           : !numbers                                        ? SS_TEXT
           : type == SS_PARAM_REAL || type == SS_PARAM_REALS ? SS_F64
                                                             : SS_I64;
}

static void put_number(const ss_axis *axis, const ss_value *value, ss_type type, void *item)
{
    const bool listed = ss_param_is_list(axis->setting->param);
    if (type == SS_FLAG)
        *(int8_t *)item = (int8_t)value->integer;
    else if (type == SS_F64)
        *(double *)item = listed ? value->list.items[0] : value->real;
    else
        *(int64_t *)item = listed ? (int64_t)value->list.items[0] : value->integer;
}

/* Each of the axis' labels and a NUL. `item_bytes` grows to hold the longest. */
static char *print_labels(const ss_axis *axis, size_t *starts, size_t *item_bytes)
{
    char *labels = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&labels, &size);
    for (size_t i = 0; out && i < axis->count; i++) {
        starts[i] = size;
        ss_axis_print_label(out, axis, &axis->values[i]);
        fputc('\0', out);
        fflush(out);
        *item_bytes = ss_max(*item_bytes, size - starts[i]);
    }
    if (out)
        fclose(out);
    return labels;
}

static ss_status fill_labels(layout *l, const ss_axis *axis, ss_dataset *dataset)
{
    size_t *starts = ss_pool_take(&l->pool, axis->count, sizeof *starts, l->err);
    char *labels = starts ? print_labels(axis, starts, &dataset->item_bytes) : NULL;
    if (!labels)
        return ss_out_of_memory(l->err, axis->count);
    char *items = ss_pool_take(&l->pool, l->plan->job.points, dataset->item_bytes, l->err);
    for (size_t point = 0; items && point < l->plan->job.points; point++)
        strncpy(items + point * dataset->item_bytes,
                labels + starts[ss_axis_value(axis, point) - axis->values], dataset->item_bytes);
    free(labels);
    dataset->values = items;
    return items ? SS_OK : l->err->status;
}

static ss_status add_swept(layout *l, const ss_axis *axis)
{
    const ss_param *param = axis->setting->param;
    ss_dataset *dataset = add_by_point(l, param->name, swept_type(axis),
                                       param->unit ? param->unit : "1", param->help);
    l->swept =
        ss_pool_print(&l->pool, l->err, "%s%s%s", l->swept, *l->swept ? " " : "", param->name);
    if (!l->swept)
        return l->err->status;
    if (dataset->type == SS_TEXT)
        return fill_labels(l, axis, dataset);
    char *items = ss_pool_take(&l->pool, l->plan->job.points, dataset->item_bytes, l->err);
    for (size_t point = 0; items && point < l->plan->job.points; point++)
        put_number(axis, ss_axis_value(axis, point), dataset->type,
                   items + point * dataset->item_bytes);
    dataset->values = items;
    return items ? SS_OK : l->err->status;
}

/* ---- The whole ---- */

static void add_record(layout *l, const char *name, ss_type type, const char *axis, uint64_t length,
                       uint64_t *offset)
{
    l->destinations[l->count] = offset;
    add(l, name, type, axis, length);
}

static void add_progress(layout *l)
{
    const ss_plan *plan = l->plan;
    const uint64_t units = ss_plan_units(plan), bytes = plan->first_partial[plan->job.points];
    ss_offsets *offsets = &l->offsets;
    add_dimension(l, "progress/unit", units);
    add_dimension(l, "progress/byte", bytes);
    add_dimension(l, "progress/run", 1);
    add_record(l, "progress/checksum", SS_U64, "progress/unit", units, &offsets->checksums);
    add_record(l, "progress/partials", SS_BYTE, "progress/byte", bytes, &offsets->partials);
    add_record(l, "progress/finished", SS_FLAG, "point", plan->job.points, &offsets->finished);
    add_record(l, "progress/seconds", SS_F64, "progress/run", 1, &offsets->seconds);
}

static ss_status build(layout *l)
{
    const ss_plan *plan = l->plan;
    const size_t most = 16 + 2 * SS_MAX_AXES + SS_MAX_ARRAYS + plan->job.axis_count;
    l->datasets = ss_pool_take(&l->pool, most, sizeof *l->datasets, l->err);
    l->destinations = (uint64_t **)ss_pool_take(&l->pool, most, sizeof *l->destinations, l->err);
    if (!l->datasets || !l->destinations)
        return l->err->status;
    l->swept = "";
    add_dimension(l, "point", plan->job.points);
    for (size_t i = 0; i < plan->job.axis_count; i++)
        if (add_swept(l, &plan->job.axes[i]))
            return l->err->status;
    for (int axis = 0; axis < plan->axis_count; axis++)
        if (add_axis(l, axis))
            return l->err->status;
    add_progress(l);
    for (int array = 0; array < plan->array_count; array++)
        add_array(l, array);
    return SS_OK;
}

ss_status ss_layout_bytes(const ss_plan *plan, double *bytes, ss_error *err)
{
    layout l = {.plan = plan, .err = err};
    const ss_status status = build(&l);
    *bytes = 0;
    for (size_t i = 0; i < l.count; i++)
        *bytes += ss_dataset_bytes(&l.datasets[i]);
    ss_pool_free(&l.pool);
    return status;
}

static char *print_job(const ss_job *job)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        ss_job_print(out, job);
        fclose(out);
    }
    return text;
}

static ss_status create(layout *l, const char *job_text, const char *device_kind)
{
    const ss_attribute attributes[] = {
        {"workload", l->plan->workload->name}, {"job", job_text},       {"swept", l->swept},
        {"sigsweep_version", SS_VERSION},      {"device", device_kind}, {0}};
    const ss_result_spec spec = {l->datasets, l->count, attributes};
    uint64_t *offsets = ss_pool_take(&l->pool, l->count, sizeof *offsets, l->err);
    if (!offsets || ss_result_create(l->plan->output, &spec, offsets, l->err))
        return l->err->status;
    for (size_t i = 0; i < l->count; i++)
        if (l->destinations[i])
            *l->destinations[i] = offsets[i];
    return SS_OK;
}

ss_status ss_layout_create(const ss_plan *plan, const char *device_kind, ss_offsets *offsets,
                           ss_error *err)
{
    layout l = {.plan = plan, .err = err};
    char *job_text = print_job(&plan->job);
    ss_status status = job_text ? build(&l) : ss_out_of_memory(err, BUFSIZ);
    if (status == SS_OK)
        status = create(&l, job_text, device_kind);
    *offsets = l.offsets;
    free(job_text);
    ss_pool_free(&l.pool);
    return status;
}
