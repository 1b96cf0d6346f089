/* A batch is a box of consecutive items, such as paths, that is whole along the workload's other
 * axes and lies within one replicate. Its limits follow from the parameters alone, so they are the
 * same on every machine. */
#pragma once

#include "sweep/memory_sink.h"

/* A batch's arrays take at most this many bytes, unless one item is larger. */
enum { SS_BATCH_MAX_BYTES = 1 << 30 };

/* A cut says how the selected point of a workload is divided into batches. */
typedef struct {
    const ss_workload *workload;
    void *state;
    ss_point_shape shape;          /* A batch never crosses the end of one of these units. */
    int item_axis, replicate_axis; /* The latter is -1 if there are no replicates. */
    double item_bytes;
    uint64_t most_items;
} ss_batch_cut;

/* Refuses a workload that has no items. `use` says what needs them. */
ss_status ss_batch_check_workload(const ss_workload *workload, const char *use, ss_error *err);

/* Cuts a point of a workload that has items. This may change the units in the workload's state,
 * until it selects a point again. */
void ss_batch_cut_point(ss_batch_cut *cut, const ss_selected_point *point);

static inline ss_selected_point ss_batch_point(const ss_batch_cut *cut)
{
    return (ss_selected_point){cut->workload, cut->state, &cut->shape};
}

/* Says whether batches have this array of the workload. */
bool ss_batch_has_array(const ss_batch_cut *cut, int array);

static inline uint64_t ss_batch_replicates(const ss_batch_cut *cut)
{
    return cut->replicate_axis < 0 ? 1 : cut->shape.lengths[cut->replicate_axis];
}

/* Returns the batch that starts at this item of this replicate. */
ss_box ss_batch_at(const ss_batch_cut *cut, uint64_t replicate, uint64_t first);

/* A batch draws on several units if those cut another axis than the items'. These return the number
 * of such parts, and one part's box. */
uint64_t ss_batch_parts(const ss_batch_cut *cut);
ss_box ss_batch_part(const ss_batch_cut *cut, const ss_box *batch, uint64_t part);

/* Computes a batch into a sink that has been started on it, and waits for it. `partials` has a
 * partial result for each part. */
ss_status ss_batch_compute(const ss_batch_cut *cut, const ss_box *batch, void *partials,
                           ss_memory_sink *sink, ss_error *err);
