#include "runner/checkpoint/stored.h"

#include "io/result/constants.h"
#include "runner/provenance.h"

#include <string.h>

/* Reads a table that has `width` items for each point. A width of 0 means a table with one axis. */
static ss_status read_table(const ss_stored_result *stored, const char *name, ss_type type,
                            int width, void *items, ss_error *err)
{
    ss_dataset table = ss_dataset_along(name, type, NULL, stored->partition.points);
    table.ndim += width > 0;
    table.dims[1] = width;
    uint64_t offset;
    if (ss_result_locate(stored->result, &table, &offset, err))
        return err->status;
    return ss_file_read(&stored->checkpoint.file, offset, items, (size_t)ss_dataset_bytes(&table),
                        err);
}

ss_status ss_stored_result_read_by_point(const ss_stored_result *stored, const char *name,
                                         ss_type type, void *items, ss_error *err)
{
    return read_table(stored, name, type, 0, items, err);
}

/* Reads a table by point and axis. The axes that the file does not record get the value `absent`.
 */
static ss_status read_by_axis(const ss_stored_result *stored, const char *name, uint64_t absent,
                              uint64_t *table, ss_error *err)
{
    const ss_partition *partition = &stored->partition;
    int axes[SS_MAX_AXES];
    const int count = ss_partition_recorded_axes(partition, axes);
    if (read_table(stored, name, SS_TYPE_U64, count, table, err))
        return err->status;
    /* The rows grow in place, so the last one moves first. */
    for (size_t point = partition->points; count < partition->axis_count && point-- > 0;) {
        uint64_t recorded[SS_MAX_AXES], *row = table + point * partition->axis_count;
        memcpy(recorded, table + point * count, count * sizeof *recorded);
        for (int axis = 0; axis < partition->axis_count; axis++)
            row[axis] = absent;
        for (int i = 0; i < count; i++)
            row[axes[i]] = recorded[i];
    }
    return SS_OK;
}

static ss_status read_types(ss_stored_result *stored, ss_error *err)
{
    ss_partition *partition = &stored->partition;
    for (int array = 0; array < partition->array_count; array++) {
        ss_dataset found = {0};
        uint64_t offset;
        const char *name = partition->workload->arrays[array].name;
        partition->omitted[array] = !ss_result_has(stored->result, name);
        if (!partition->omitted[array] &&
            ss_result_describe(stored->result, name, &found, &offset, err))
            return err->status;
        partition->types[array] = found.type;
    }
    return SS_OK;
}

static ss_status read_partition(ss_stored_result *stored, const char *path, ss_error *err)
{
    ss_partition *partition = &stored->partition;
    const ss_workload *workload = ss_provenance_workload(stored->result, path, &stored->pool, err);
    ss_dataset by_point;
    uint64_t offset;
    if (!workload ||
        ss_result_describe(stored->result, "progress/finished", &by_point, &offset, err) ||
        ss_partition_allocate(partition, workload, ss_min(by_point.dims[0], SS_JOB_MAX_POINTS),
                              err) ||
        read_types(stored, err) ||
        read_by_axis(stored, "progress/lengths", 0, partition->lengths, err) ||
        read_by_axis(stored, "progress/steps", 1, partition->unit_shape, err) ||
        read_table(stored, "progress/partial_bytes", SS_TYPE_U64, 0, partition->partial_bytes,
                   err) ||
        (ss_result_has(stored->result, "progress/min_errors") &&
         read_table(stored, "progress/min_errors", SS_TYPE_U64, 0, partition->min_errors, err)))
        return err->status;
    for (size_t point = 0; point < partition->points; point++)
        if (ss_partition_add_point(partition, point, err))
            return ss_fail(err, "%s is damaged: its partition into units is invalid", path);
    return SS_OK;
}

ss_status ss_stored_result_open(ss_stored_result *stored, const char *path, ss_error *err)
{
    uint64_t size;
    ss_checkpoint *checkpoint = &stored->checkpoint;
    checkpoint->partition = &stored->partition;
    stored->result = ss_result_open(path, err);
    if (!stored->result || ss_file_open_input(&checkpoint->file, path, &size, err) ||
        ss_result_constants_check(stored->result, &checkpoint->file, err) ||
        read_partition(stored, path, err) || ss_checkpoint_locate(checkpoint, stored->result, err))
        return err->status;
    return ss_checkpoint_read_status(checkpoint, &stored->status, err);
}

void ss_stored_result_close(ss_stored_result *stored)
{
    ss_file_close(&stored->checkpoint.file);
    ss_partition_free(&stored->partition);
    ss_pool_free(&stored->pool);
    if (stored->result)
        ss_result_close(stored->result);
    *stored = (ss_stored_result){0};
}

/* Only the wrappers of two jobs with functions can be different workloads with the same arrays. */
static bool have_same_arrays(const ss_partition *a, const ss_partition *b)
{
    if (a->workload == b->workload)
        return true;
    bool same = a->axis_count == b->axis_count && a->array_count == b->array_count;
    for (int array = 0; same && array < a->array_count; array++)
        same = strcmp(a->workload->arrays[array].name, b->workload->arrays[array].name) == 0;
    return same;
}

/* Text is left out, because a job may have it for its other points alone. The lengths of a point's
 * axes say whether that point has it. */
static bool store_same_numbers(const ss_partition *a, const ss_partition *b)
{
    for (int array = 0; array < a->array_count; array++)
        if (a->workload->arrays[array].type != SS_TYPE_TEXT &&
            (a->omitted[array] != b->omitted[array] ||
             (!a->omitted[array] &&
              ss_type_size(a->types[array]) != ss_type_size(b->types[array]))))
            return false;
    return true;
}

bool ss_stored_result_is_cut_alike(const ss_stored_result *stored, size_t stored_point,
                                   const ss_partition *partition, size_t point)
{
    const ss_partition *own = &stored->partition;
    if (!have_same_arrays(own, partition) || !store_same_numbers(own, partition) ||
        own->partial_bytes[stored_point] != partition->partial_bytes[point] ||
        own->min_errors[stored_point] != partition->min_errors[point])
        return false;
    const size_t axes = own->axis_count, bytes = axes * sizeof(uint64_t);
    return memcmp(own->lengths + stored_point * axes, partition->lengths + point * axes, bytes) ==
               0 &&
           memcmp(own->unit_shape + stored_point * axes, partition->unit_shape + point * axes,
                  bytes) == 0;
}
