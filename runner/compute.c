#include "runner/compute.h"

#include "runner/checkpoint/checksum.h"
#include "sweep/executor.h"
#include "sweep/stopping.h"

#include <string.h>

typedef struct {
    ss_sink base;
    ss_writer *writer;
    ss_hyperslab hyperslabs[SS_MAX_ARRAYS];
} writer_sink;

static ss_status write_items(ss_sink *base, int array, const void *items, uint64_t count,
                             ss_error *err)
{
    writer_sink *sink = (writer_sink *)base;
    return ss_writer_put(sink->writer, array, &sink->hyperslabs[array], items, count, err);
}

void ss_compute_errors(const ss_plan *plan, const ss_records *records, uint64_t unit)
{
    const ss_selected_point point = ss_plan_selected(plan);
    uint64_t *errors = ss_records_errors(records, unit);
    if (errors)
        *errors = ss_stopping_unit_errors(&point, ss_records_partial(records, unit));
}

ss_status ss_compute_unit(ss_plan *plan, ss_device *device, const ss_unit *unit, ss_writer *writer,
                          const ss_records *records, ss_error *err)
{
    writer_sink sink; /* It is large, so only the entries of the workload's arrays are filled. */
    sink.base = (ss_sink){.write = write_items};
    sink.writer = writer;
    for (int array = 0; array < plan->partition.array_count; array++)
        sink.hyperslabs[array] = ss_partition_hyperslab(&plan->partition, unit, array);
    void *partial = ss_records_partial(records, unit->number);
    if (ss_executor_run_unit(plan, device, unit, partial, &sink.base, err))
        return err->status;
    ss_compute_errors(plan, records, unit->number);
    return ss_writer_end_unit(writer, unit, err);
}

/* A summary is filled at its point's own lengths, but the file has the greatest lengths of the
 * sweep. This spreads it out in place, and leaves zeros in the gaps. Items only move to higher
 * addresses, so it works from the last extent to the first. */
static void pad_summary(const ss_plan *plan, const ss_partition *partition, int array,
                        unsigned char *summary)
{
    const ss_box own = ss_partition_array_box(partition, array, plan->shape.lengths);
    const ss_box whole = ss_partition_array_box(partition, array, partition->dims);
    const size_t size = ss_type_size(partition->types[array]);
    const uint64_t items = ss_box_items(&own);
    memset(summary + items * size, 0, (ss_box_items(&whole) - items) * size);
    if (items == 0) /* The point has none of these texts. */
        return;
    const uint64_t length = ss_box_extent(&own, whole.count, 0).count;
    for (uint64_t from = items - length; from > 0; from -= length) {
        const uint64_t to = ss_box_extent(&own, whole.count, from).first;
        memmove(summary + to * size, summary + from * size, length * size);
        memset(summary + from * size, 0, ss_min(length, to - from) * size);
    }
}

ss_status ss_compute_summaries(ss_plan *plan, ss_device *device, size_t point,
                               const ss_records *records, size_t recorded_point, ss_error *err)
{
    const ss_partition *partition = records->partition;
    void *summaries[SS_MAX_ARRAYS] = {0};
    for (int array = 0; array < partition->array_count; array++)
        summaries[array] = ss_records_of_point(records, recorded_point, array);
    const void *partials = ss_records_partial(records, partition->first_unit[recorded_point]);
    if (ss_executor_finish_point(plan, device, point, partials,
                                 ss_records_point_units(records, recorded_point), summaries, err))
        return err->status;
    for (int array = 0; array < partition->array_count; array++)
        if (summaries[array])
            pad_summary(plan, partition, array, summaries[array]);
    ss_checksum_seal_point(records, recorded_point);
    return SS_OK;
}
