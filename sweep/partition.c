#include "sweep/partition.h"

ss_status ss_partition_allocate(ss_partition *partition, const ss_workload *workload, size_t points,
                                ss_error *err)
{
    *partition = (ss_partition){.workload = workload,
                                .points = points,
                                .axis_count = ss_workload_axis_count(workload),
                                .array_count = ss_workload_array_count(workload),
                                .text_axes = ss_workload_text_axes(workload)};
    partition->lengths =
        ss_pool_alloc(&partition->pool, points * partition->axis_count, sizeof(uint64_t), err);
    partition->unit_shape =
        ss_pool_alloc(&partition->pool, points * partition->axis_count, sizeof(uint64_t), err);
    partition->partial_bytes = ss_pool_alloc(&partition->pool, points, sizeof(uint64_t), err);
    partition->min_errors = ss_pool_alloc(&partition->pool, points, sizeof(uint64_t), err);
    partition->first_unit = ss_pool_alloc(&partition->pool, points + 1, sizeof(uint64_t), err);
    partition->first_partial = ss_pool_alloc(&partition->pool, points + 1, sizeof(uint64_t), err);
    return partition->lengths && partition->unit_shape && partition->partial_bytes &&
                   partition->min_errors && partition->first_unit && partition->first_partial
               ? SS_OK
               : err->status;
}

/* This counts in floating point, because the product may pass 2^64. */
static double count_units(const ss_partition *partition, size_t point)
{
    const size_t row = point * partition->axis_count;
    double units = 1;
    for (size_t i = row; i < row + partition->axis_count; i++)
        units *= (double)ss_boxes_along(partition->lengths[i], partition->unit_shape[i]);
    return units;
}

/* A unit's records are its partial result and its checksum, and under a stopping rule its errors.
 */
static double record_bytes(const ss_partition *partition, size_t point)
{
    const size_t words = partition->min_errors[point] ? 2 : 1;
    return count_units(partition, point) *
           (double)(partition->partial_bytes[point] + words * sizeof(uint64_t));
}

ss_status ss_partition_check_records(const ss_partition *partition, size_t point, ss_error *err)
{
    const double units = count_units(partition, point);
    if (record_bytes(partition, point) <= SS_PARTITION_MAX_RECORD_BYTES)
        return SS_OK;
    if (partition->min_errors[point])
        return ss_refuse_parameter(err, "batch",
                                   "at its cap, the records of a point's %.3g units would pass 1 "
                                   "GB; raise batch, or lower %ss",
                                   units, partition->workload->item_axis);
    return ss_refuse_parameter(
        err, "batch", "the records of a point's %.3g units would pass 1 GB; raise batch", units);
}

ss_status ss_partition_add_point(ss_partition *partition, size_t point, ss_error *err)
{
    const uint64_t *lengths = partition->lengths + point * partition->axis_count,
                   *unit_shape = partition->unit_shape + point * partition->axis_count;
    for (int axis = 0; axis < partition->axis_count; axis++) {
        if ((lengths[axis] == 0 && !ss_partition_is_text_axis(partition, axis)) ||
            unit_shape[axis] == 0)
            return ss_fail(err, "the axis %s is empty", partition->workload->axes[axis]);
        if (lengths[axis] > partition->dims[axis])
            partition->dims[axis] = lengths[axis];
    }
    const bool has_rule = partition->min_errors[point] > 0;
    if ((has_rule || !partition->unlimited) && ss_partition_check_records(partition, point, err))
        return err->status;
    partition->stops_on_errors |= has_rule;
    const uint64_t count =
        (uint64_t)fmin(count_units(partition, point), SS_PARTITION_MAX_RECORD_BYTES);
    partition->first_unit[point + 1] = partition->first_unit[point] + count;
    partition->first_partial[point + 1] =
        partition->first_partial[point] + count * partition->partial_bytes[point];
    return SS_OK;
}

void ss_partition_free(ss_partition *partition)
{
    ss_pool_free(&partition->pool);
    *partition = (ss_partition){0};
}

uint64_t ss_partition_units(const ss_partition *partition)
{
    return partition->first_unit[partition->points];
}

uint64_t ss_partition_point_units(const ss_partition *partition, size_t point)
{
    return partition->first_unit[point + 1] - partition->first_unit[point];
}

size_t ss_partition_point_of(const ss_partition *partition, uint64_t unit)
{
    /* In most jobs all points have as many units as the first. */
    const uint64_t *first_unit = partition->first_unit, guess = unit / first_unit[1];
    if (guess < partition->points && first_unit[guess] <= unit && unit < first_unit[guess + 1])
        return guess;
    size_t low = 0, high = partition->points;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (first_unit[middle] <= unit)
            low = middle;
        else
            high = middle;
    }
    return low;
}

uint64_t ss_partition_partial_offset(const ss_partition *partition, uint64_t unit)
{
    const size_t point = ss_partition_point_of(partition, unit);
    return partition->first_partial[point] +
           partition->partial_bytes[point] * (unit - partition->first_unit[point]);
}

bool ss_partition_has(const ss_partition *partition, int array, ss_array_role role)
{
    return array < partition->array_count && partition->workload->arrays[array].role == role &&
           !partition->omitted[array];
}

bool ss_partition_has_hyperslabs(const ss_partition *partition)
{
    bool any = false;
    for (int array = 0; array < partition->array_count; array++)
        any |= ss_partition_has(partition, array, SS_ARRAY_HYPERSLABS);
    return any;
}

int ss_partition_recorded_axes(const ss_partition *partition, int axes[SS_MAX_AXES])
{
    int count = 0;
    for (int axis = 0; axis < partition->axis_count; axis++) {
        bool recorded = !ss_partition_is_text_axis(partition, axis);
        for (int array = 0; !recorded && array < partition->array_count; array++)
            recorded = !partition->omitted[array] &&
                       ss_array_has_axis(&partition->workload->arrays[array], axis);
        if (recorded)
            axes[count++] = axis;
    }
    return count;
}

ss_box ss_partition_array_box(const ss_partition *partition, int array, const uint64_t *lengths)
{
    const ss_array *declared = &partition->workload->arrays[array];
    ss_box box = {.ndim = declared->ndim};
    for (int i = 0; i < box.ndim; i++)
        box.count[i] = lengths[declared->axes[i]];
    return box;
}

uint64_t ss_partition_point_bytes(const ss_partition *partition, int array)
{
    const ss_array *declared = &partition->workload->arrays[array];
    uint64_t bytes = ss_type_size(partition->types[array]);
    for (int i = 0; i < declared->ndim; i++)
        bytes *= partition->dims[declared->axes[i]];
    return bytes;
}

ss_unit ss_partition_unit(const ss_partition *partition, size_t point, uint64_t number)
{
    const size_t row = point * partition->axis_count;
    return (ss_unit){number, point,
                     ss_box_in_grid(partition->axis_count, partition->lengths + row,
                                    partition->unit_shape + row,
                                    number - partition->first_unit[point])};
}

/* Returns how many items of an array the unit writes. That is 0 unless the array has the role
 * SS_ARRAY_HYPERSLABS and the unit is a writer of it: see ss_point_shape. */
static uint64_t unit_items(const ss_partition *partition, const ss_unit *unit, int array)
{
    if (!ss_partition_has(partition, array, SS_ARRAY_HYPERSLABS) ||
        !ss_array_is_written_by(&partition->workload->arrays[array], &unit->box))
        return 0;
    const ss_box box = ss_partition_array_box(partition, array, unit->box.count);
    return ss_box_items(&box);
}

ss_hyperslab ss_partition_hyperslab(const ss_partition *partition, const ss_unit *unit, int array)
{
    const uint64_t items = unit_items(partition, unit, array);
    if (items == 0)
        return (ss_hyperslab){0};
    const ss_array *declared = &partition->workload->arrays[array];
    return (ss_hyperslab){.box = ss_array_part(declared, &unit->box),
                          .whole = ss_partition_array_box(partition, array, partition->dims),
                          .item_bytes = ss_type_size(partition->types[array]),
                          .point_offset = unit->point * ss_partition_point_bytes(partition, array),
                          .items = items};
}

ss_extent ss_hyperslab_advance(ss_hyperslab *hyperslab, uint64_t most_bytes)
{
    const ss_extent extent =
        ss_box_extent(&hyperslab->box, hyperslab->whole.count, hyperslab->next);
    const uint64_t items = ss_min(extent.count, most_bytes / hyperslab->item_bytes);
    hyperslab->next += items;
    return (ss_extent){hyperslab->point_offset + extent.first * hyperslab->item_bytes,
                       items * hyperslab->item_bytes};
}
