/* Computes the wrapper's units, batch by batch. */
#include "sweep/reduce/state.h"

#include <xxhash.h>

/* Makes a batch and calls the function on it. The inner arrays that the file keeps go to `sink`,
 * which may be NULL, before the function can change them. */
static ss_status call_on_batch(ss_reduce *reduce, const ss_box *batch, void *inner_partials,
                               ss_sink *sink, ss_reduce_returned *returned, ss_error *err)
{
    const ss_batch_cut *cut = &reduce->cut;
    const char *arguments = ss_reduce_arguments(reduce, err);
    if (!arguments || ss_reduce_function_allocate(&reduce->reducer, cut, reduce->device, batch,
                                                  &reduce->sink, err))
        return err->status;
    reduce->sink.tee = sink;
    reduce->sink.tee_omitted = reduce->shape.omitted;
    if (ss_batch_compute(cut, batch, inner_partials, &reduce->sink, err)) {
        ss_memory_sink_release(&reduce->sink);
        return err->status;
    }
    return ss_reduce_function_call(&reduce->reducer, arguments, reduce->device,
                                   batch->count[cut->item_axis], returned, err);
}

/* Leaves the moments of a batch's results in `moments`. If `sink` is not NULL, it gets their
 * values. */
static ss_status average_results(ss_reduce *reduce, const ss_reduce_schema *schema,
                                 const ss_reduce_returned *returned, ss_sink *sink, ss_error *err)
{
    if (ss_bytes_resize(&reduce->moments, schema->columns * sizeof(ss_moments), err))
        return err->status;
    for (int i = 0; i < schema->count; i++) {
        const ss_reduce_result *result = &schema->results[i];
        const ss_input_array *array = &returned->arrays[i];
        const uint64_t count = ss_input_array_items(array);
        const void *values = ss_input_array_on_device(array, 0, count, &reduce->staging, err);
        /* Averaging waits for the device, so the sink has read the values before they are freed. */
        if (!values ||
            (sink && sink->write(sink, ss_reduce_layout_array(&reduce->layout, i, SS_REDUCE_EACH),
                                 values, count, err)) ||
            ss_reduce_average(&reduce->averager, reduce->device, values, result->type,
                              array->shape[0], result->columns,
                              (ss_moments *)reduce->moments.data + result->first_column, err))
            return err->status;
    }
    return SS_OK;
}

static uint64_t checksum_of_batch(const ss_reduce *reduce)
{
    return XXH3_64bits(reduce->moments.data, reduce->moments.size);
}

ss_status ss_reduce_run_probe(ss_reduce *reduce, ss_device *device, ss_reduce_schema *schema,
                              uint64_t *checksum, ss_error *err)
{
    reduce->device = device;
    const ss_box batch = ss_batch_at(&reduce->cut, 0, 0);
    void *partials = ss_pool_alloc(&reduce->point_pool, 1, reduce->inner_partial_bytes, err);
    ss_reduce_returned returned;
    if (!partials || call_on_batch(reduce, &batch, partials, NULL, &returned, err) ||
        ss_reduce_returned_schema(&returned, schema, err) ||
        average_results(reduce, schema, &returned, NULL, err))
        return err->status;
    *checksum = checksum_of_batch(reduce);
    return SS_OK;
}

static void compare_with_probe(const ss_reduce *reduce)
{
    if (checksum_of_batch(reduce) != reduce->first_checksum)
        ss_warn(
            reduce->warnings,
            "the function gave other values when it got the first batch again, so the result will "
            "differ from run to run; seed any random numbers that it draws from batch.start");
}

static ss_status run_batch(ss_reduce *reduce, const ss_box *batch, void *inner_partials,
                           ss_sink *sink, ss_error *err)
{
    const ss_reduce_schema *schema = &reduce->layout.schema;
    ss_reduce_returned returned;
    if (call_on_batch(reduce, batch, inner_partials, sink, &returned, err) ||
        ss_reduce_returned_match(&returned, schema, err))
        return err->status = SS_FAILED; /* The work has begun, so this is no longer a refusal. */
    return average_results(reduce, schema, &returned, reduce->settings.store ? sink : NULL, err);
}

ss_status ss_reduce_run_unit(void *state, ss_device *device, const ss_box *unit, void *partial,
                             ss_sink *sink, ss_error *err)
{
    ss_reduce *reduce = state;
    const ss_batch_cut *cut = &reduce->cut;
    reduce->device = device;
    const uint64_t replicate = cut->replicate_axis < 0 ? 0 : unit->start[cut->replicate_axis],
                   first = unit->start[cut->item_axis];
    ss_moments *totals = (ss_moments *)((char *)partial + reduce->inner_partial_bytes);
    for (uint64_t done = 0; done < unit->count[cut->item_axis];) {
        const ss_box batch = ss_batch_at(cut, replicate, first + done);
        if (run_batch(reduce, &batch, partial, sink, err))
            return err->status;
        if (reduce->point == 0 && replicate == 0 && first + done == 0)
            compare_with_probe(reduce);
        ss_reduce_merge(totals, done, (const ss_moments *)reduce->moments.data,
                        batch.count[cut->item_axis], reduce->layout.schema.columns);
        done += batch.count[cut->item_axis];
    }
    return SS_OK;
}
