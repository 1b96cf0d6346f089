#include "app/plan.h"

#include "app/workloads/workloads.h"
#include "io/file.h"

#include <string.h>

ss_status ss_plan_select(ss_plan *plan, size_t point, ss_error *err)
{
    if (point == plan->selected)
        return SS_OK;
    plan->selected = SIZE_MAX;
    const uint64_t seed = ss_job_point(&plan->job, point, plan->params);
    if (plan->workload->select(plan->state, plan->params, seed, &plan->shape, err))
        return ss_job_locate_error(&plan->job, point, err);
    plan->selected = point;
    return SS_OK;
}

static const char *choose_output(ss_job *job, const ss_options *options, ss_error *err)
{
    if (options->output || job->options.output)
        return options->output ? options->output : job->options.output;
    const char *name = ss_path_name(job->path), *dot = strrchr(name, '.');
    const size_t stem = dot && dot > name ? (size_t)(dot - name) : strlen(name);
    return ss_pool_print(&job->pool, err, "%.*s.h5", (int)stem, name);
}

static ss_status allocate(ss_plan *plan, ss_error *err)
{
    ss_pool *pool = &plan->job.pool;
    const size_t points = plan->job.points;
    while (plan->workload->axes[plan->axis_count])
        plan->axis_count++;
    while (plan->workload->arrays[plan->array_count].name)
        plan->array_count++;
    plan->lengths = ss_pool_take(pool, plan->axis_count * points, sizeof(uint64_t), err);
    plan->first_unit = ss_pool_take(pool, points + 1, sizeof(uint64_t), err);
    plan->first_partial = ss_pool_take(pool, points + 1, sizeof(uint64_t), err);
    plan->params = ss_pool_take(pool, 1, plan->workload->params_size, err);
    plan->state = ss_pool_take(pool, 1, plan->workload->state_size, err);
    return plan->lengths && plan->first_unit && plan->first_partial && plan->params && plan->state
               ? SS_OK
               : err->status;
}

static ss_status check_selected_point(const ss_plan *plan, ss_error *err)
{
    const double limit = 1e9; /* a point's partial results travel as one message */
    const ss_shape *shape = &plan->shape;
    if ((double)shape->units * (double)(shape->partial_bytes + sizeof(uint64_t)) > limit)
        return ss_refuse_parameter(
            err, "batch", "the records of a point's %.3g units would pass 1 GB; raise batch",
            (double)shape->units);
    for (int array = 0; plan->selected > 0 && array < plan->array_count; array++)
        if (plan->workload->arrays[array].type == SS_CHOSEN && !shape->omitted[array] &&
            shape->chosen_type != plan->largest.chosen_type)
            return ss_refuse(err, "a sweep cannot change the type of %s; run a job for each type",
                             plan->workload->arrays[array].name);
    return SS_OK;
}

static void add_selected_point(ss_plan *plan)
{
    const ss_shape *shape = &plan->shape;
    ss_shape *largest = &plan->largest;
    const size_t point = plan->selected;
    if (point == 0)
        *largest = *shape;
    for (int axis = 0; axis < plan->axis_count; axis++) {
        plan->lengths[axis * plan->job.points + point] = shape->axes[axis];
        if (shape->axes[axis] > largest->axes[axis])
            largest->axes[axis] = shape->axes[axis];
    }
    for (size_t i = 0; i < SS_COUNT(shape->memory_bytes); i++)
        largest->memory_bytes[i] = fmax(largest->memory_bytes[i], shape->memory_bytes[i]);
    plan->first_unit[point + 1] = plan->first_unit[point] + shape->units;
    plan->first_partial[point + 1] =
        plan->first_partial[point] + shape->units * shape->partial_bytes;
}

ss_status ss_plan_make(ss_plan *plan, const ss_options *options, const ss_bytes *text,
                       ss_error *err)
{
    const ss_job_source source = {.path = options->subject,
                                  .text = (const char *)text->data,
                                  .size = text->size,
                                  .overrides = options->overrides,
                                  .override_count = options->override_count,
                                  .workloads = ss_workloads};
    if (ss_job_read(&plan->job, &source, err))
        return err->status;
    plan->workload = plan->job.workload;
    plan->selected = SIZE_MAX;
    plan->output = choose_output(&plan->job, options, err);
    if (!plan->output || allocate(plan, err))
        return err->status;
    const bool replaces = ss_file_exists(plan->output);
    for (size_t point = 0; point < plan->job.points; point++) {
        if (ss_plan_select(plan, point, err))
            return err->status;
        if (check_selected_point(plan, err))
            return ss_job_locate_error(&plan->job, point, err);
        if (replaces &&
            (ss_same_file(plan->output, source.path) ||
             (plan->workload->reads && plan->workload->reads(plan->state, plan->output))))
            return ss_refuse(err, "%s is an input of this job, so it cannot be its output",
                             plan->output);
        add_selected_point(plan);
    }
    return SS_OK;
}

void ss_plan_free(ss_plan *plan)
{
    if (plan->state)
        plan->workload->release(plan->state);
    ss_job_free(&plan->job);
    *plan = (ss_plan){0};
}

uint64_t ss_plan_units(const ss_plan *plan)
{
    return plan->first_unit[plan->job.points];
}

size_t ss_plan_point_of(const ss_plan *plan, uint64_t unit)
{
    size_t low = 0, high = plan->job.points;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (plan->first_unit[middle] <= unit)
            low = middle;
        else
            high = middle;
    }
    return low;
}

uint64_t ss_plan_partial_of(const ss_plan *plan, uint64_t unit)
{
    const size_t point = ss_plan_point_of(plan, unit);
    const uint64_t *units = plan->first_unit + point, *bytes = plan->first_partial + point;
    return bytes[0] + (bytes[1] - bytes[0]) / (units[1] - units[0]) * (unit - units[0]);
}

bool ss_plan_has(const ss_plan *plan, int array, ss_array_role role)
{
    return plan->workload->arrays[array].role == role && !plan->largest.omitted[array];
}

ss_type ss_plan_type(const ss_plan *plan, int array)
{
    const ss_type declared = plan->workload->arrays[array].type;
    return declared == SS_CHOSEN ? plan->largest.chosen_type : declared;
}

ss_box ss_plan_box(const ss_plan *plan, const ss_shape *shape, int array)
{
    const ss_array *declared = &plan->workload->arrays[array];
    ss_box box = {.rank = declared->rank};
    for (int i = 0; i < box.rank; i++)
        box.count[i] = shape->axes[declared->axes[i]];
    return box;
}

uint64_t ss_plan_point_bytes(const ss_plan *plan, int array)
{
    const ss_box box = ss_plan_box(plan, &plan->largest, array);
    return ss_box_items(&box) * ss_type_size(ss_plan_type(plan, array));
}
