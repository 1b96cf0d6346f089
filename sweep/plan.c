#include "sweep/plan.h"

#include "core/text.h"
#include "sweep/stopping.h"

#include <stdlib.h>
#include <string.h>

ss_status ss_plan_select(ss_plan *plan, size_t point, ss_error *err)
{
    if (point == plan->selected_point)
        return SS_OK;
    plan->selected_point = SIZE_MAX;
    const uint64_t seed = ss_job_point(&plan->job, point, plan->params);
    if (plan->reduce)
        ss_reduce_set_point(plan->reduce, point);
    if (plan->workload->select(plan->state, plan->params, seed, &plan->shape, err))
        return ss_job_locate_error(&plan->job, point, err);
    ss_workload_complete_shape(plan->workload, &plan->shape);
    plan->selected_point = point;
    return SS_OK;
}

static void free_state(ss_plan *plan)
{
    if (plan->state)
        plan->workload->release(plan->state);
    free(plan->state);
    plan->state = plan->reduce = NULL;
    plan->workload = NULL;
}

/* Sets the workload and its state, unless the job before has left the right ones. */
static ss_status provide_state(ss_plan *plan, ss_error *err)
{
    ss_job *job = &plan->job;
    if (plan->state && plan->workload == job->workload && !job->argument_params)
        return SS_OK;
    free_state(plan);
    if (job->argument_params)
        plan->state = plan->reduce = ss_reduce_create(job, err);
    else
        plan->state = ss_calloc(job->workload->state_size, err);
    plan->workload = plan->reduce ? ss_reduce_workload(plan->reduce) : job->workload;
    return plan->state ? SS_OK : err->status;
}

static ss_status allocate_partition(ss_plan *plan, ss_error *err)
{
    const ss_status status =
        ss_partition_allocate(&plan->partition, plan->workload, plan->job.points, err);
    plan->partition.unlimited = plan->unlimited;
    memset(plan->memory_bytes, 0, sizeof plan->memory_bytes);
    return status;
}

/* The first point decides which arrays the job has, and their types. Later points must keep those
 * types. An array of text is there if any point has it. */
static ss_status fix_array_types(ss_plan *plan, ss_error *err)
{
    ss_partition *partition = &plan->partition;
    for (int array = 0; array < partition->array_count; array++) {
        const ss_array *declared = &plan->workload->arrays[array];
        const ss_type type = ss_workload_array_type(declared, &plan->shape);
        if (plan->selected_point == 0) {
            partition->types[array] = type;
            partition->omitted[array] = plan->shape.omitted[array];
        } else if (type == SS_TYPE_TEXT) {
            partition->omitted[array] &= plan->shape.omitted[array];
        } else if (!partition->omitted[array] && type != partition->types[array]) {
            return ss_refuse(err, "a sweep cannot change the type of %s; run a job for each type",
                             declared->name);
        }
    }
    return SS_OK;
}

static ss_status add_inputs(ss_plan *plan, ss_error *err)
{
    ss_input_file inputs[SS_MAX_INPUTS];
    const int count = plan->workload->inputs ? plan->workload->inputs(plan->state, inputs) : 0;
    return ss_inputs_add(&plan->inputs, plan->selected_point, plan->job.points, inputs, count, err);
}

/* Selects a point, and enters its shape into the partition. */
static ss_status measure_point(ss_plan *plan, size_t point, ss_error *err)
{
    if (ss_plan_select(plan, point, err))
        return err->status;
    const ss_point_shape *shape = &plan->shape;
    ss_partition *partition = &plan->partition;
    const size_t row = point * partition->axis_count;
    for (int axis = 0; axis < partition->axis_count; axis++) {
        partition->lengths[row + axis] = shape->lengths[axis];
        partition->unit_shape[row + axis] = shape->unit_shape[axis];
    }
    partition->partial_bytes[point] = shape->partial_bytes;
    partition->min_errors[point] = shape->min_errors;
    for (int i = 0; i < SS_DEVICE_TYPES; i++)
        plan->memory_bytes[i] =
            fmax(plan->memory_bytes[i],
                 plan->workload->memory_bytes(plan->state, &ss_device_budgets[i]));
    return ss_partition_add_point(partition, point, err)
               ? ss_job_locate_error(&plan->job, point, err)
               : SS_OK;
}

static ss_status add_point(ss_plan *plan, size_t point, ss_error *err)
{
    if (measure_point(plan, point, err))
        return err->status;
    const ss_selected_point selected = ss_plan_selected(plan);
    if (fix_array_types(plan, err) || ss_stopping_check_point(&selected, &plan->partition, err) ||
        add_inputs(plan, err))
        return ss_job_locate_error(&plan->job, point, err);
    if (plan->workload->warn && !ss_warning_list_is_full(&plan->warnings))
        plan->workload->warn(plan->state, ss_warning_list_sink(&plan->warnings));
    return SS_OK;
}

/* Checks the corners of a long sweep's grid and its last point. Bit i of a corner says that sweep
 * axis i has its last value. Taking points out of order leaves wrong unit numbers in the partition,
 * which ss_plan_partition then overwrites. */
static ss_status check_corners(ss_plan *plan, ss_error *err)
{
    enum { LONG_SWEEP = 1000, MOST_NAMES = 8 };
    const ss_job *job = &plan->job;
    if (job->points < LONG_SWEEP)
        return SS_OK;
    const size_t names =
        job->options.sweep_mode == SS_JOB_SWEEP_GRID ? ss_min(job->axis_count, MOST_NAMES) : 0;
    for (unsigned corner = 0; corner < 1u << names; corner++) {
        size_t point = 0;
        for (size_t i = 0; i < names; i++)
            point += (corner >> i & 1) * (job->axes[i].count - 1) * job->axes[i].stride;
        if (measure_point(plan, point, err))
            return err->status;
    }
    return measure_point(plan, job->points - 1, err);
}

/* Adds a point's summaries to the memory that the job needs, and refuses them if they are too
 * large. They are held at the greatest length that each axis has in the sweep. */
static ss_status count_summaries(ss_plan *plan, ss_error *err)
{
    const ss_partition *partition = &plan->partition;
    double bytes = 0;
    for (int array = 0; array < partition->array_count; array++)
        if (ss_partition_has(partition, array, SS_ARRAY_SUMMARY))
            bytes += (double)ss_partition_point_bytes(partition, array);
    for (size_t i = 0; i < SS_COUNT(plan->memory_bytes); i++)
        plan->memory_bytes[i] += bytes;
    if (bytes <= SS_PARTITION_MAX_RECORD_BYTES)
        return SS_OK;
    return ss_refuse(err,
                     "%s: each point's summaries would take %s, at the greatest length that each "
                     "axis has in the sweep; the limit is 1 GB, so split the sweep",
                     plan->job.path, ss_format_bytes(bytes).text);
}

/* A result file has a place for the records of every unit up to the cap. Unused places take no disk
 * space, but file systems limit a file's length too. */
static ss_status check_caps(const ss_plan *plan, ss_error *err)
{
    const double most_bytes = 1e12;
    const ss_partition *partition = &plan->partition;
    const double units = (double)ss_partition_units(partition),
                 bytes = (double)partition->first_partial[partition->points] +
                         2 * sizeof(uint64_t) * units;
    if (!partition->stops_on_errors || bytes <= most_bytes)
        return SS_OK;
    return ss_refuse(err,
                     "%s: at their caps, the records of the sweep's %.3g units would pass 1 TB; "
                     "raise batch, or lower %ss",
                     plan->job.path, units, plan->workload->item_axis);
}

ss_status ss_plan_read_job(ss_plan *plan, const ss_job_source *source, ss_error *err)
{
    if (ss_job_read(&plan->job, source, err))
        return err->status;
    plan->selected_point = SIZE_MAX;
    plan->params = ss_pool_alloc(&plan->job.pool, 1, plan->job.workload->params_size, err);
    if (!plan->params || provide_state(plan, err) || allocate_partition(plan, err))
        return err->status;
    for (size_t point = 0; plan->workload->survey && point < plan->job.points; point++) {
        ss_job_point(&plan->job, point, plan->params);
        plan->workload->survey(plan->state, plan->params);
    }
    return check_corners(plan, err);
}

ss_status ss_plan_partition(ss_plan *plan, ss_error *err)
{
    ss_warning_list_clear(&plan->warnings);
    for (size_t point = 0; point < plan->job.points; point++)
        if (add_point(plan, point, err))
            return err->status;
    return check_caps(plan, err) ? err->status : count_summaries(plan, err);
}

ss_status ss_plan_repartition(ss_plan *plan, ss_error *err)
{
    plan->selected_point = SIZE_MAX;
    ss_partition_free(&plan->partition);
    return allocate_partition(plan, err) ? err->status : ss_plan_partition(plan, err);
}

const char *ss_plan_device_kind(const ss_plan *plan, const ss_device *device, ss_pool *pool,
                                ss_error *err)
{
    const char *library = plan->reduce ? ss_reduce_library(plan->reduce) : NULL;
    return library ? ss_pool_printf(pool, err, "%s, with %s", device->kind, library) : device->kind;
}

void ss_plan_forget_job(ss_plan *plan)
{
    if (plan->reduce) /* Its state belongs to its job. */
        free_state(plan);
    ss_inputs_free(&plan->inputs);
    ss_partition_free(&plan->partition);
    ss_job_free(&plan->job);
}

void ss_plan_forget_state(ss_plan *plan)
{
    plan->selected_point = SIZE_MAX;
    if (!plan->state)
        return;
    plan->workload->release(plan->state);
    memset(plan->state, 0, plan->workload->state_size);
}

void ss_plan_free(ss_plan *plan)
{
    free_state(plan);
    ss_plan_forget_job(plan);
    ss_bytes_free(&plan->warnings.texts);
    *plan = (ss_plan){0};
}
