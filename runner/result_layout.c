#include "runner/result_layout.h"

#include "io/result/constants.h"
#include "io/result/create.h"
#include "runner/swept_dataset.h"

#include <string.h>

typedef struct {
    const ss_plan *plan;
    const ss_partition *partition;
    int axes[SS_MAX_AXES], axis_count; /* The workload's axes that the file records. */
    ss_pool pool;
    ss_dataset *datasets;
    size_t count;
    const char *swept; /* The names of the swept parameters, separated by spaces. */
    bool measuring;    /* Only sizes are wanted, so large datasets need not be filled. */
    ss_error *err;
} layout_builder;

static ss_dataset *add(layout_builder *layout, const char *name, ss_type type, const char *axis,
                       uint64_t length)
{
    layout->datasets[layout->count] = ss_dataset_along(name, type, axis, length);
    return &layout->datasets[layout->count++];
}

static void add_dimension(layout_builder *layout, const char *name, uint64_t length)
{
    add(layout, name, SS_TYPE_BYTE, NULL, length)->kind = SS_DATASET_DIMENSION;
}

static ss_dataset *add_by_point(layout_builder *layout, const char *name, ss_type type,
                                const char *units, const char *long_name)
{
    ss_dataset *dataset = add(layout, name, type, "point", layout->plan->job.points);
    dataset->units = units;
    dataset->long_name = long_name;
    return dataset;
}

/* Returns a space-separated list with one more name. It returns NULL if memory runs out or the list
 * is NULL, so that a chain of calls needs only one check. */
static const char *with_name(layout_builder *layout, const char *names, const char *name)
{
    return names ? ss_pool_printf(&layout->pool, layout->err, "%s%s%s", names, *names ? " " : "",
                                  name)
                 : NULL;
}

/* ---- The workload's axes ---- */

static ss_status add_scale(layout_builder *layout, int array)
{
    const ss_plan *plan = layout->plan;
    const ss_array *declared = &plan->workload->arrays[array];
    void *labels = ss_pool_alloc(&layout->pool, 1,
                                 ss_partition_point_bytes(layout->partition, array), layout->err);
    if (!labels)
        return layout->err->status;
    plan->workload->fill_scale(plan->state, array, labels);
    ss_dataset *dataset = add(layout, declared->name, declared->type, NULL,
                              layout->partition->dims[declared->axes[0]]);
    dataset->kind = SS_DATASET_SCALE;
    dataset->units = declared->units;
    dataset->long_name = declared->long_name;
    dataset->values = labels;
    return SS_OK;
}

/* Adds the dataset AXIS_count if the axis does not have the same length at every point. */
static ss_status add_count_if_it_varies(layout_builder *layout, int axis)
{
    const ss_partition *partition = layout->partition;
    uint64_t *lengths =
        ss_pool_alloc(&layout->pool, partition->points, sizeof *lengths, layout->err);
    const char *name =
        ss_pool_printf(&layout->pool, layout->err, "%s_count", partition->workload->axes[axis]);
    if (!lengths || !name)
        return layout->err->status;
    for (size_t point = 0; point < partition->points; point++)
        lengths[point] = partition->lengths[point * partition->axis_count + axis];
    if (memcmp(lengths, lengths + 1, (partition->points - 1) * sizeof *lengths) != 0)
        add_by_point(layout, name, SS_TYPE_I64, "1",
                     "number of valid items along the axis at this point; the rest are zero")
            ->values = lengths;
    return SS_OK;
}

/* Adds an axis with its labels if it has any, and otherwise as a plain dimension if an array uses
 * it. */
static ss_status add_axis(layout_builder *layout, int axis)
{
    const ss_partition *partition = layout->partition;
    bool used = false;
    for (int array = 0; array < partition->array_count; array++) {
        const ss_array *declared = &partition->workload->arrays[array];
        if (ss_partition_has(partition, array, SS_ARRAY_SCALE) && declared->axes[0] == axis)
            return add_scale(layout, array);
        for (int i = 0; i < ss_array_shown_ndim(declared); i++)
            used |= declared->axes[i] == axis && !partition->omitted[array];
    }
    if (!used)
        return SS_OK;
    add_dimension(layout, partition->workload->axes[axis], partition->dims[axis]);
    return add_count_if_it_varies(layout, axis);
}

/* ---- Swept parameters ---- */

static ss_status add_swept(layout_builder *layout, const ss_job_axis *axis)
{
    const ss_param *param = axis->setting->param;
    ss_dataset *dataset = add_by_point(layout, param->name, ss_job_axis_type(axis),
                                       param->unit ? param->unit : "1", param->help);
    layout->swept = with_name(layout, layout->swept, param->name);
    if (!layout->swept)
        return layout->err->status;
    return layout->measuring ? ss_swept_dataset_measure(axis, dataset, layout->err)
                             : ss_swept_dataset_fill(axis, layout->plan->job.points, &layout->pool,
                                                     dataset, layout->err);
}

/* Adds each point's seed. Only hashed seeds need this, because the others are easily worked out. */
static ss_status add_point_seeds(layout_builder *layout)
{
    const ss_job *job = &layout->plan->job;
    ss_dataset *dataset = add_by_point(layout, "point_seed", SS_TYPE_I64, "1",
                                       "hashed seed, which as seed gives this point alone");
    if (layout->measuring)
        return SS_OK;
    int64_t *seeds = ss_pool_alloc(&layout->pool, job->points, sizeof *seeds, layout->err);
    for (size_t point = 0; seeds && point < job->points; point++)
        seeds[point] = (int64_t)ss_job_point_seed(job, point);
    dataset->values = seeds;
    return seeds ? SS_OK : layout->err->status;
}

/* ---- The whole file ---- */

/* Adds the recorded axes' columns of one of the partition's tables. */
static ss_status add_by_point_and_axis(layout_builder *layout, const char *name,
                                       const uint64_t *table)
{
    const ss_partition *partition = layout->partition;
    ss_dataset *dataset = add(layout, name, SS_TYPE_U64, "point", partition->points);
    dataset->ndim = 2;
    dataset->dims[1] = layout->axis_count;
    dataset->axes[1] = "progress/axis";
    dataset->values = table;
    if (layout->measuring || layout->axis_count == partition->axis_count)
        return SS_OK;
    uint64_t *values = ss_pool_alloc(&layout->pool, partition->points,
                                     layout->axis_count * sizeof *values, layout->err);
    for (size_t point = 0; values && point < partition->points; point++)
        for (int i = 0; i < layout->axis_count; i++)
            values[point * layout->axis_count + i] =
                table[point * partition->axis_count + layout->axes[i]];
    dataset->values = values;
    return values ? SS_OK : layout->err->status;
}

/* Adds the tables from which `sigsweep verify` rebuilds the partition. In the file, `unit_shape`
 * has the name `steps`. */
static ss_status add_partition(layout_builder *layout)
{
    const ss_partition *partition = layout->partition;
    add_dimension(layout, "progress/axis", layout->axis_count);
    if (add_by_point_and_axis(layout, "progress/lengths", partition->lengths) ||
        add_by_point_and_axis(layout, "progress/steps", partition->unit_shape))
        return layout->err->status;
    add(layout, "progress/partial_bytes", SS_TYPE_U64, "point", partition->points)->values =
        partition->partial_bytes;
    if (partition->stops_on_errors)
        add(layout, "progress/min_errors", SS_TYPE_U64, "point", partition->points)->values =
            partition->min_errors;
    return SS_OK;
}

static ss_status add_input_checksums(layout_builder *layout)
{
    const ss_plan *plan = layout->plan;
    if (!plan->inputs.of_point)
        return SS_OK;
    uint64_t *checksums =
        ss_pool_alloc(&layout->pool, plan->job.points, sizeof *checksums, layout->err);
    if (!checksums)
        return layout->err->status;
    for (size_t point = 0; !layout->measuring && point < plan->job.points; point++)
        checksums[point] = ss_inputs_point_checksum(&plan->inputs, point, true);
    add(layout, SS_RESULT_LAYOUT_INPUT_CHECKSUM, SS_TYPE_U64, "point", plan->job.points)->values =
        checksums;
    return SS_OK;
}

/* Adds the sections that are hyperslab arrays, or else all the other sections. The former come last
 * in the file, so that the small datasets lie together. */
static void add_sections(layout_builder *layout, bool hyperslabs)
{
    for (int section = 0; section < SS_SECTIONS; section++) {
        ss_dataset *dataset = &layout->datasets[layout->count];
        if (ss_partition_has(layout->partition, section, SS_ARRAY_HYPERSLABS) != hyperslabs ||
            !ss_checkpoint_dataset(layout->partition, section, dataset))
            continue;
        dataset->coordinates = section < SS_MAX_ARRAYS && *layout->swept ? layout->swept : NULL;
        layout->count++;
    }
}

static ss_status build(layout_builder *layout)
{
    const ss_job *job = &layout->plan->job;
    const ss_partition *partition = layout->partition = &layout->plan->partition;
    /* An axis has up to two datasets, and 16 is room for those that every file has. */
    const size_t most = 16 + 2 * SS_MAX_AXES + SS_SECTIONS + job->axis_count;
    layout->datasets = ss_pool_alloc(&layout->pool, most, sizeof *layout->datasets, layout->err);
    if (!layout->datasets)
        return layout->err->status;
    layout->swept = "";
    layout->axis_count = ss_partition_recorded_axes(partition, layout->axes);
    add_dimension(layout, "point", partition->points);
    for (size_t i = 0; i < job->axis_count; i++)
        if (add_swept(layout, &job->axes[i]))
            return layout->err->status;
    if (job->options.point_seeds == SS_JOB_SEEDS_HASHED && add_point_seeds(layout))
        return layout->err->status;
    for (int axis = 0; axis < partition->axis_count; axis++)
        if (add_axis(layout, axis))
            return layout->err->status;
    if (add_partition(layout) || add_input_checksums(layout))
        return layout->err->status;
    add_dimension(layout, "progress/unit", ss_partition_units(partition));
    add_dimension(layout, "progress/byte", partition->first_partial[partition->points]);
    add_dimension(layout, "progress/run", 1);
    add_sections(layout, false);
    add_sections(layout, true);
    return SS_OK;
}

ss_status ss_result_layout_bytes(const ss_plan *plan, double *bytes, ss_error *err)
{
    layout_builder layout = {.plan = plan, .measuring = true, .err = err};
    const ss_status status = build(&layout);
    *bytes = 0;
    for (size_t i = 0; i < layout.count; i++)
        *bytes += ss_dataset_bytes(&layout.datasets[i]);
    ss_pool_free(&layout.pool);
    return status;
}

static bool is_absent_text(const ss_partition *partition, const ss_array *array)
{
    return array->type == SS_TYPE_TEXT && partition->omitted[array - partition->workload->arrays];
}

static ss_status create(layout_builder *layout, const char *path, const ss_provenance *provenance)
{
    const char *constants =
        ss_result_constants_list(layout->datasets, layout->count, &layout->pool, layout->err);
    const ss_workload *workload = layout->plan->workload;
    const char *axes = "", *hyperslabs = "", *columns = "";
    for (int i = 0; i < layout->axis_count; i++)
        axes = with_name(layout, axes, workload->axes[layout->axes[i]]);
    for (const ss_array *array = workload->arrays; array->name; array++)
        if (array->role == SS_ARRAY_HYPERSLABS && !is_absent_text(layout->partition, array))
            hyperslabs = with_name(layout, hyperslabs, array->name);
        else if (ss_workload_is_table_column(workload, array))
            columns = with_name(layout, columns, array->name);
    const char *parameters = ss_job_json(&layout->plan->job, &layout->pool, layout->err);
    const char *table_axis = workload->table_axis ? workload->table_axis : "";
    const ss_reduce *reduce = layout->plan->reduce;
    const ss_short_text job_checksum = ss_result_job_checksum(provenance->job);
    const ss_result_attribute attributes[] = {
        {"workload", workload->name},
        {"job", provenance->job},
        {"parameters", parameters},
        {"swept", layout->swept},
        {"sigsweep_version", SS_VERSION},
        {"device", provenance->device},
        {"progress/axes", axes},
        {"progress/slabs", hyperslabs},
        {"progress/columns", columns},
        {"progress/table_axis", table_axis},
        {"progress/table_filter", workload->table_filter ? workload->table_filter : ""},
        {"progress/item_axis", layout->partition->stops_on_errors ? workload->item_axis : NULL},
        {"progress/build", ss_build_id},
        {"progress/inputs", provenance->inputs.ends},
        {"progress/input_middles", provenance->inputs.middles},
        {"progress/input_times", provenance->inputs.times},
        {"progress/arithmetic", provenance->arithmetic.text},
        {SS_RESULT_CONSTANTS_ATTRIBUTE, constants},
        {SS_RESULT_JOB_CHECKSUM_ATTRIBUTE, job_checksum.text},
        {reduce ? SS_PROVENANCE_SCHEMA : NULL, reduce ? ss_reduce_results(reduce) : NULL},
        {0}};
    const ss_result_spec spec = {layout->datasets, layout->count, attributes};
    return constants && axes && hyperslabs && columns && parameters
               ? ss_result_create(path, &spec, layout->err)
               : layout->err->status;
}

ss_status ss_result_layout_create(const ss_plan *plan, const char *path,
                                  const ss_provenance *provenance, ss_error *err)
{
    layout_builder layout = {.plan = plan, .err = err};
    const bool failed = build(&layout) || create(&layout, path, provenance);
    ss_pool_free(&layout.pool);
    return failed ? err->status : SS_OK;
}

ss_status ss_result_layout_repair(const ss_plan *plan, const ss_result *result, const ss_file *file,
                                  ss_error *err)
{
    layout_builder layout = {.plan = plan, .err = err};
    const bool failed = build(&layout) || ss_result_constants_repair(layout.datasets, layout.count,
                                                                     result, file, err);
    ss_pool_free(&layout.pool);
    return failed ? err->status : SS_OK;
}
