#include "app/run/task.h"

static size_t place(size_t *size, size_t bytes)
{
    const size_t start = *size;
    *size += (bytes + 7) / 8 * 8;
    return start;
}

ss_body_map ss_body_map_of(const ss_plan *plan, const ss_task *task)
{
    ss_body_map map = {.partial_bytes = ss_plan_partial_of(plan, task->first_unit + task->units) -
                                        ss_plan_partial_of(plan, task->first_unit)};
    map.checksums = place(&map.size, task->units * sizeof(uint64_t));
    map.partials = place(&map.size, map.partial_bytes);
    for (int array = 0; array < plan->array_count; array++)
        if (ss_plan_has(plan, array, SS_ARRAY_SUMMARY))
            map.summaries[array] =
                place(&map.size, task->points * ss_plan_point_bytes(plan, array));
    return map;
}
