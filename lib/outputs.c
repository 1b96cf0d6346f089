#include "lib/outputs.h"

#include "lib/warnings.h"
#include "sweep/caller_array.h"
#include "sweep/executor.h"

#include <string.h>

static ss_status check_form(const ss_input_array *given, const sigsweep_array *wanted,
                            ss_error *err)
{
    const ss_type type = (ss_type)wanted->type;
    if (given->type == type && given->ndim == wanted->ndim &&
        memcmp(given->shape, wanted->shape, given->ndim * sizeof *given->shape) == 0)
        return SS_OK;
    return ss_refuse(err, "the output %s is %s, and must be %s", given->name,
                     ss_caller_array_describe(given->type, given->ndim, given->shape).text,
                     ss_caller_array_describe(type, wanted->ndim, wanted->shape).text);
}

static ss_status bind_output(sigsweep *handle, const sigsweep_array *output, ss_error *err)
{
    const ss_lib_selection *selection = &handle->selection;
    ss_input_array given;
    if (ss_caller_array_import(output, handle->device, &given, err))
        return err->status;
    size_t i = 0;
    while (i < selection->count && strcmp(selection->arrays[i].name, given.name) != 0)
        i++;
    if (i == selection->count)
        return ss_refuse(err,
                         "the selection has no array %s; sigsweep_arrays lists those that it has",
                         given.name);
    if (handle->progress.outputs[i].data)
        return ss_refuse(err, "%s is given two outputs", given.name);
    handle->progress.outputs[i] = (struct ss_lib_output){output->data, given.on_device};
    return check_form(&given, &selection->arrays[i], err);
}

ss_status ss_lib_bind_outputs(sigsweep *handle, const sigsweep_array *outputs, size_t count,
                              ss_error *err)
{
    if (count > 0 && !outputs)
        return ss_refuse(err, "the outputs are NULL");
    memset(handle->progress.outputs, 0, sizeof handle->progress.outputs);
    for (size_t i = 0; i < count; i++)
        if (outputs[i].data && bind_output(handle, &outputs[i], err))
            return err->status;
    return SS_OK;
}

static ss_array_role role_of(const sigsweep *handle, size_t i)
{
    return handle->plan.workload->arrays[handle->selection.positions[i]].role;
}

/* Gives each selected array that units do not write a place in the handle's scratch memory.
 * `places` is in the order of the workload's table. */
static ss_status place_on_host(sigsweep *handle, void *places[SS_MAX_ARRAYS], ss_error *err)
{
    const ss_lib_selection *selection = &handle->selection;
    size_t offsets[SS_MAX_ARRAYS] = {0}, size = 0;
    for (size_t i = 0; i < selection->count; i++) {
        offsets[i] = size;
        if (role_of(handle, i) != SS_ARRAY_HYPERSLABS)
            size += ss_ceil_div((int64_t)sigsweep_array_bytes(&selection->arrays[i]),
                                sizeof(max_align_t)) *
                    sizeof(max_align_t);
    }
    if (ss_bytes_resize(&handle->scratch, size, err))
        return err->status;
    for (size_t i = 0; i < selection->count; i++)
        if (role_of(handle, i) != SS_ARRAY_HYPERSLABS)
            places[selection->positions[i]] = handle->scratch.data + offsets[i];
    return SS_OK;
}

static bool wants_summaries(const sigsweep *handle)
{
    for (size_t i = 0; i < handle->selection.count; i++)
        if (handle->progress.outputs[i].data && role_of(handle, i) == SS_ARRAY_SUMMARY)
            return true;
    return false;
}

ss_status ss_lib_fill_summaries(sigsweep *handle, ss_error *err)
{
    const ss_lib_selection *selection = &handle->selection;
    ss_plan *plan = &handle->plan;
    void *places[SS_MAX_ARRAYS] = {0};
    if (place_on_host(handle, places, err))
        return err->status;
    if (wants_summaries(handle)) {
        if (ss_executor_finish_point(plan, handle->device, selection->point,
                                     handle->records.partials.data, handle->records.prefix.units,
                                     places, err))
            return err->status;
        ss_lib_review_summaries(handle, places);
    }
    for (size_t i = 0; i < selection->count; i++) {
        const struct ss_lib_output *output = &handle->progress.outputs[i];
        void *items = places[selection->positions[i]];
        if (!output->data || !items)
            continue;
        const size_t bytes = sigsweep_array_bytes(&selection->arrays[i]);
        if (role_of(handle, i) == SS_ARRAY_SCALE)
            plan->workload->fill_scale(plan->state, selection->positions[i], items);
        if (!output->on_device)
            memcpy(output->data, items, bytes);
        else if (ss_device_queue_copy(handle->device, output->data, items, bytes, err))
            return err->status;
    }
    return SS_OK;
}
