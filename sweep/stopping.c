#include "sweep/stopping.h"

bool ss_stopping_ends_point(const ss_partition *partition, size_t point, ss_prefix prefix)
{
    const uint64_t min_errors = partition->min_errors[point];
    return (min_errors > 0 && prefix.errors >= min_errors) ||
           prefix.units == ss_partition_point_units(partition, point);
}

uint64_t ss_stopping_unit_errors(const ss_selected_point *point, const void *partial)
{
    return point->shape->min_errors ? point->workload->unit_errors(point->state, partial) : 0;
}

static bool is_cut_along_items(const ss_selected_point *point, int item_axis)
{
    bool along_items = item_axis >= 0;
    for (int axis = 0; point->workload->axes[axis]; axis++)
        along_items &=
            axis == item_axis || point->shape->unit_shape[axis] >= point->shape->lengths[axis];
    return along_items;
}

ss_status ss_stopping_check_point(const ss_selected_point *point, const ss_partition *partition,
                                  ss_error *err)
{
    const ss_workload *workload = point->workload;
    const int item_axis = ss_workload_axis(workload, workload->item_axis);
    if (point->shape->min_errors == 0)
        return SS_OK;
    if (!workload->unit_errors || !is_cut_along_items(point, item_axis))
        return ss_fail(err, "the workload %s does not count errors in units of whole items",
                       workload->name);
    for (int array = 0; array < partition->array_count; array++) {
        const ss_array *declared = &workload->arrays[array];
        if (!partition->omitted[array] &&
            (declared->role == SS_ARRAY_HYPERSLABS || ss_array_has_axis(declared, item_axis)))
            return ss_refuse_parameter(err, "min_errors",
                                       "a job with min_errors cannot store %s; set store to false",
                                       declared->name);
    }
    return SS_OK;
}
