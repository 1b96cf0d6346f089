/* Selects what a handle is to compute, and lists its arrays. */
#include "lib/call.h"

#include "sweep/caller_array.h"

#include <inttypes.h>
#include <string.h>

void ss_lib_deselect(sigsweep *handle)
{
    if (handle->selection.kind == SS_LIB_BATCH)
        handle->plan.selected_point = SIZE_MAX;
    handle->selection.kind = SS_LIB_NOTHING;
    handle->selection.count = 0;
}

static bool is_selected(const ss_lib_selection *selection, const ss_selected_point *point,
                        int array)
{
    const ss_array *declared = &point->workload->arrays[array];
    const bool stored = ss_selected_point_stores(point, array);
    switch (selection->kind) {
    case SS_LIB_UNIT:
        return stored && ss_array_is_written_by(declared, &selection->box);
    case SS_LIB_BATCH:
        return ss_batch_has_array(&selection->cut, array);
    default:
        return !point->shape->omitted[array] && (selection->kind == SS_LIB_POINT || !stored);
    }
}

static void select_box(sigsweep *handle, ss_lib_selection_kind kind, ss_box box)
{
    ss_lib_selection *selection = &handle->selection;
    const ss_selected_point point = ss_plan_selected(&handle->plan);
    selection->kind = kind;
    selection->point = handle->plan.selected_point;
    selection->box = box;
    selection->count = 0;
    for (int array = 0; point.workload->arrays[array].name; array++)
        if (is_selected(selection, &point, array)) {
            selection->positions[selection->count] = array;
            selection->arrays[selection->count++] = ss_caller_array_of(&point, array, &box);
        }
}

/* Selects a point in the plan, with the command's own units. */
static ss_status enter_point(sigsweep *handle, size_t point, ss_error *err)
{
    ss_plan *plan = &handle->plan;
    ss_lib_deselect(handle);
    if (ss_lib_check_point(handle, point, err))
        return err->status;
    if (ss_partition_check_records(&plan->partition, point, err)) {
        err->lacks_memory = true; /* Such a point can still be computed in batches. */
        return ss_job_locate_error(&plan->job, point, err);
    }
    return ss_plan_select(plan, point, err);
}

static ss_status select_whole(sigsweep *handle, size_t point, ss_lib_selection_kind kind,
                              ss_error *err)
{
    if (enter_point(handle, point, err))
        return err->status;
    ss_box box = {.ndim = handle->plan.partition.axis_count};
    memcpy(box.count, handle->plan.shape.lengths, sizeof box.count);
    select_box(handle, kind, box);
    return SS_OK;
}

static ss_status select_unit(sigsweep *handle, size_t point, uint64_t unit, ss_error *err)
{
    const ss_partition *partition = &handle->plan.partition;
    if (enter_point(handle, point, err))
        return err->status;
    if (unit >= sigsweep_units(handle, point))
        return ss_refuse(err,
                         "there is no unit %" PRIu64 "; the point has %" PRIu64 ", numbered from 0",
                         unit, sigsweep_units(handle, point));
    select_box(handle, SS_LIB_UNIT,
               ss_partition_unit(partition, point, partition->first_unit[point] + unit).box);
    return SS_OK;
}

/* Cuts a point into batches, unless the selection is one of its batches already. */
static ss_status cut_point(sigsweep *handle, size_t point, ss_error *err)
{
    ss_plan *plan = &handle->plan;
    ss_lib_selection *selection = &handle->selection;
    if (selection->kind == SS_LIB_BATCH && selection->point == point)
        return SS_OK;
    ss_lib_deselect(handle);
    if (ss_lib_check_point(handle, point, err))
        return err->status;
    if (plan->reduce)
        return ss_refuse(
            err,
            "a job with reduce gives its batches to its function; remove that group to get them");
    if (ss_batch_check_workload(plan->workload, "a batch", err) || ss_plan_select(plan, point, err))
        return err->status;
    if (plan->shape.min_errors)
        return ss_refuse(err, "a job with min_errors stores no arrays, so it has no batches; "
                              "remove min_errors, and set store to true");
    const ss_selected_point selected = ss_plan_selected(plan);
    ss_batch_cut_point(&selection->cut, &selected);
    selection->kind = SS_LIB_BATCH;
    selection->point = point;
    return SS_OK;
}

/* A position is the number of items before a batch, counted through all replicates. */
static ss_status select_batch(sigsweep *handle, size_t point, uint64_t position, uint64_t *next,
                              ss_error *err)
{
    const ss_batch_cut *cut = &handle->selection.cut;
    if (cut_point(handle, point, err))
        return err->status;
    const uint64_t items = cut->shape.lengths[cut->item_axis];
    if (cut->item_bytes == 0 || position / items >= ss_batch_replicates(cut)) {
        ss_lib_deselect(handle);
        return cut->item_bytes == 0
                   ? ss_refuse(
                         err,
                         "the job stores nothing, so its batches would be empty; set store to true")
                   : ss_refuse(err, "the position %" PRIu64 " is past the last batch", position);
    }
    select_box(handle, SS_LIB_BATCH, ss_batch_at(cut, position / items, position % items));
    position += handle->selection.box.count[cut->item_axis];
    if (next)
        *next = position / items < ss_batch_replicates(cut) ? position : 0;
    return SS_OK;
}

sigsweep_status sigsweep_select_point(sigsweep *handle, size_t point)
{
    ss_lib_call call;
    return ss_lib_end(&call, ss_lib_begin(&call, handle) ||
                                 select_whole(handle, point, SS_LIB_POINT, &call.err));
}

sigsweep_status sigsweep_select_summaries(sigsweep *handle, size_t point)
{
    ss_lib_call call;
    return ss_lib_end(&call, ss_lib_begin(&call, handle) ||
                                 select_whole(handle, point, SS_LIB_SUMMARIES, &call.err));
}

sigsweep_status sigsweep_select_unit(sigsweep *handle, size_t point, uint64_t unit)
{
    ss_lib_call call;
    return ss_lib_end(&call,
                      ss_lib_begin(&call, handle) || select_unit(handle, point, unit, &call.err));
}

sigsweep_status sigsweep_select_batch(sigsweep *handle, size_t point, uint64_t position,
                                      uint64_t *next)
{
    ss_lib_call call;
    return ss_lib_end(&call, ss_lib_begin(&call, handle) ||
                                 select_batch(handle, point, position, next, &call.err));
}

const sigsweep_array *sigsweep_arrays(const sigsweep *handle, size_t *count)
{
    if (count)
        *count = handle ? handle->selection.count : 0;
    return handle ? handle->selection.arrays : NULL;
}
