/* Computes a handle's selection into the caller's outputs. */
#include "lib/call.h"
#include "lib/outputs.h"

#include <string.h>

static ss_selected_point selected_point(const sigsweep *handle)
{
    return handle->selection.kind == SS_LIB_BATCH ? ss_batch_point(&handle->selection.cut)
                                                  : ss_plan_selected(&handle->plan);
}

static uint64_t unit_at(const sigsweep *handle, const ss_box *box)
{
    const ss_point_shape *shape = &handle->plan.shape;
    return ss_grid_box_at(box->ndim, shape->lengths, shape->unit_shape, box->start);
}

/* ---- Starting ---- */

static bool has_records(const sigsweep *handle)
{
    return handle->records.valid && handle->records.point == handle->selection.point;
}

static void clear_records(sigsweep *handle)
{
    ss_lib_records *records = &handle->records;
    records->partials.size = records->done.size = 0;
    records->prefix = (ss_prefix){0};
    records->point = handle->selection.point;
    records->valid = true;
}

/* Makes the records hold at least the point's first `units` units. */
static ss_status grow_records(sigsweep *handle, uint64_t units, ss_error *err)
{
    ss_lib_records *records = &handle->records;
    if (units <= records->done.size)
        return SS_OK;
    if (ss_bytes_resize(&records->partials, units * handle->plan.shape.partial_bytes + 1, err))
        return err->status;
    return ss_bytes_resize(&records->done, units, err);
}

static ss_status clear_scratch(sigsweep *handle, size_t bytes, ss_error *err)
{
    handle->scratch.size = 0;
    return ss_bytes_resize(&handle->scratch, bytes + 1, err);
}

/* A point with a stopping rule has no boxes, because compute_until_end takes its units one by one.
 */
static ss_status start_point(sigsweep *handle, ss_error *err)
{
    const ss_plan *plan = &handle->plan;
    ss_lib_progress *progress = &handle->progress;
    clear_records(handle);
    if (plan->shape.min_errors)
        return SS_OK;
    if (plan->workload->join_units)
        plan->workload->join_units(plan->state, ss_device_budget_of(handle->device),
                                   progress->box_shape);
    progress->end_box =
        ss_grid_boxes(plan->partition.axis_count, plan->shape.lengths, progress->box_shape);
    return grow_records(handle, sigsweep_units(handle, handle->selection.point), err);
}

static ss_status start_unit(sigsweep *handle, ss_error *err)
{
    const uint64_t unit = unit_at(handle, &handle->selection.box);
    if (!has_records(handle))
        clear_records(handle);
    if (grow_records(handle, unit + 1, err))
        return err->status;
    const size_t bytes = handle->plan.shape.partial_bytes;
    ss_lib_progress *progress = &handle->progress;
    progress->next_box = unit;
    progress->end_box = unit + 1;
    progress->repeats_unit = handle->records.done.data[unit];
    if (progress->repeats_unit)
        return clear_scratch(handle, bytes, err);
    memset(handle->records.partials.data + unit * bytes, 0, bytes);
    return SS_OK;
}

/* A batch has a box for each unit that it draws on. Nothing needs their partial results. */
static ss_status start_batch(sigsweep *handle, ss_error *err)
{
    const ss_batch_cut *cut = &handle->selection.cut;
    handle->progress.end_box = ss_batch_parts(cut);
    return clear_scratch(handle, handle->progress.end_box * cut->shape.partial_bytes, err);
}

static ss_status check_records(const sigsweep *handle, ss_error *err)
{
    if (sigsweep_units_used(handle, handle->selection.point) > 0)
        return SS_OK;
    if (handle->plan.shape.min_errors)
        return ss_refuse(err,
                         "the summaries of point %zu need its units from the first on, until they "
                         "hold min_errors errors; compute each of them first",
                         handle->selection.point);
    return ss_refuse(err,
                     "the summaries of point %zu need all its units; compute each of them first",
                     handle->selection.point);
}

static void start_sink(sigsweep *handle)
{
    const ss_lib_selection *selection = &handle->selection;
    const ss_selected_point point = selected_point(handle);
    ss_memory_sink_start(&handle->sink, &point, handle->device, &selection->box);
    for (size_t i = 0; i < selection->count; i++)
        if (ss_selected_point_stores(&point, selection->positions[i]))
            ss_memory_sink_bind(&handle->sink, selection->positions[i],
                                handle->progress.outputs[i].data,
                                handle->progress.outputs[i].on_device);
}

static ss_status start(sigsweep *handle, const sigsweep_array *outputs, size_t count, ss_error *err)
{
    const ss_lib_selection_kind kind = handle->selection.kind;
    ss_lib_progress *progress = &handle->progress;
    if (kind == SS_LIB_NOTHING)
        return ss_refuse(
            err, "nothing is selected; call sigsweep_select_point or sigsweep_select_batch first");
    if (ss_lib_bind_outputs(handle, outputs, count, err))
        return err->status;
    start_sink(handle);
    memcpy(progress->box_shape, handle->plan.shape.unit_shape, sizeof progress->box_shape);
    progress->next_box = progress->end_box = 0;
    progress->repeats_unit = false;
    return kind == SS_LIB_POINT       ? start_point(handle, err)
           : kind == SS_LIB_UNIT      ? start_unit(handle, err)
           : kind == SS_LIB_SUMMARIES ? check_records(handle, err)
                                      : start_batch(handle, err);
}

/* ---- Working ---- */

/* Returns the next box, and gives the place of its partial result. */
static ss_box next_box(const sigsweep *handle, void **partial)
{
    const ss_plan *plan = &handle->plan;
    const ss_lib_selection *selection = &handle->selection;
    const ss_lib_progress *progress = &handle->progress;
    if (selection->kind == SS_LIB_BATCH) {
        *partial = handle->scratch.data + progress->next_box * selection->cut.shape.partial_bytes;
        return ss_batch_part(&selection->cut, &selection->box, progress->next_box);
    }
    const ss_box box = ss_box_in_grid(plan->partition.axis_count, plan->shape.lengths,
                                      progress->box_shape, progress->next_box);
    *partial = progress->repeats_unit ? handle->scratch.data
                                      : handle->records.partials.data +
                                            unit_at(handle, &box) * plan->shape.partial_bytes;
    return box;
}

static ss_status compute_boxes(sigsweep *handle, ss_error *err)
{
    const ss_selected_point point = selected_point(handle);
    for (ss_lib_progress *progress = &handle->progress; progress->next_box < progress->end_box;
         progress->next_box++) {
        void *partial;
        const ss_box box = next_box(handle, &partial);
        if (ss_memory_sink_compute(&handle->sink, &point, &box, partial, err))
            return err->status;
    }
    return SS_OK;
}

/* Notes that `count` units from `first` on are done, and extends the prefix as far as it can. */
static void mark_done(sigsweep *handle, uint64_t first, uint64_t count)
{
    const ss_selected_point point = selected_point(handle);
    ss_lib_records *records = &handle->records;
    ss_prefix *prefix = &records->prefix;
    memset(records->done.data + first, true, count);
    while (!ss_stopping_ends_point(&handle->plan.partition, records->point, *prefix) &&
           prefix->units < records->done.size && records->done.data[prefix->units]) {
        const void *partial = records->partials.data + prefix->units * point.shape->partial_bytes;
        ss_prefix_add_unit(prefix, ss_stopping_unit_errors(&point, partial));
    }
}

/* Computes the units of a point with a stopping rule, in order, until the rule ends it. */
static ss_status compute_until_end(sigsweep *handle, ss_error *err)
{
    for (uint64_t unit = 0; sigsweep_units_used(handle, handle->selection.point) == 0; unit++) {
        handle->progress.end_box = unit + 1;
        if (grow_records(handle, unit + 1, err) || compute_boxes(handle, err))
            return err->status;
        mark_done(handle, unit, 1);
    }
    return SS_OK;
}

static ss_status complete(sigsweep *handle, ss_error *err)
{
    const ss_lib_selection_kind kind = handle->selection.kind;
    if (kind == SS_LIB_UNIT)
        mark_done(handle, handle->progress.end_box - 1, 1);
    if (kind == SS_LIB_UNIT || kind == SS_LIB_BATCH)
        return SS_OK;
    if (kind == SS_LIB_POINT && !handle->plan.shape.min_errors)
        mark_done(handle, 0, handle->records.done.size);
    else if (compute_until_end(handle, err))
        return err->status;
    return ss_lib_fill_summaries(handle, err);
}

/* However this ends, nothing is written to the outputs afterwards. A failure may leave the
 * workload's state half made, so it is emptied. */
static ss_status work(sigsweep *handle, ss_error *err)
{
    ss_lib_start_polling(handle);
    const bool failed = compute_boxes(handle, err) || complete(handle, err) ||
                        ss_memory_sink_finish(&handle->sink, err);
    handle->device->poll = NULL;
    if (!failed)
        return SS_OK;
    const ss_selected_point point = selected_point(handle);
    ss_selected_point_advise(&point, handle->device, err);
    ss_memory_sink_release(&handle->sink);
    ss_lib_deselect(handle);
    ss_plan_forget_state(&handle->plan);
    return err->status;
}

sigsweep_status sigsweep_compute(sigsweep *handle, const sigsweep_array *outputs, size_t count)
{
    ss_lib_call call;
    return ss_lib_end(&call, ss_lib_begin(&call, handle) ||
                                 start(handle, outputs, count, &call.err) ||
                                 work(handle, &call.err));
}
