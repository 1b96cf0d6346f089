#include "sweep/executor.h"

#include <string.h>

ss_status ss_executor_run_unit(ss_plan *plan, ss_device *device, const ss_unit *unit, void *partial,
                               ss_sink *sink, ss_error *err)
{
    memset(partial, 0, plan->partition.partial_bytes[unit->point]);
    if (ss_plan_select(plan, unit->point, err))
        return err->status;
    const ss_selected_point point = ss_plan_selected(plan);
    return ss_box_compute(&point, device, &unit->box, partial, sink, err)
               ? ss_selected_point_advise(&point, device, err)
               : SS_OK;
}

/* Describes one array of the selected point to the workload's setters, and zeroes its items. */
static ss_summary start_summary(const ss_plan *plan, int array, void *items)
{
    const ss_partition *partition = &plan->partition;
    const bool is_text = partition->types[array] == SS_TYPE_TEXT;
    if (!ss_partition_has(partition, array, SS_ARRAY_SUMMARY) ||
        (is_text && plan->shape.omitted[array]))
        return (ss_summary){.is_summary = plan->workload->arrays[array].role == SS_ARRAY_SUMMARY};
    const ss_box box = ss_partition_array_box(partition, array, plan->shape.lengths);
    ss_summary summary = {.is_summary = true,
                          .type = partition->types[array],
                          .count = ss_box_items(&box),
                          .items = items};
    memset(items, 0, summary.count * ss_type_size(summary.type));
    if (is_text) {
        summary.text_bytes = box.count[box.ndim - 1];
        summary.count /= summary.text_bytes;
    }
    return summary;
}

ss_status ss_executor_finish_point(ss_plan *plan, ss_device *device, size_t point,
                                   const void *partials, uint64_t units,
                                   void *const summaries[SS_MAX_ARRAYS], ss_error *err)
{
    if (ss_plan_select(plan, point, err))
        return err->status;

    ss_summaries checked = {.units = units};
    for (int array = 0; array < plan->partition.array_count; array++)
        checked.arrays[array] = start_summary(plan, array, summaries[array]);
    if (plan->workload->finish(plan->state, device, partials, &checked, err))
        return err->status;
    if (checked.misused)
        return ss_fail(err, "the workload %s gave %s an item of the wrong type or index",
                       plan->workload->name, plan->workload->arrays[checked.misused_array].name);
    return SS_OK;
}
