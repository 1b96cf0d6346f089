/* Combines the wrapper's partial results into a point's summaries. */
#include "sweep/reduce/state.h"

#include <string.h>

/* Returns the partial result of the unit that a batch lies in. */
static const char *partial_of(const ss_reduce *reduce, const void *partials, const ss_box *batch)
{
    const ss_point_shape *shape = &reduce->shape;
    return (const char *)partials +
           shape->partial_bytes *
               ss_grid_box_at(batch->ndim, shape->lengths, shape->unit_shape, batch->start);
}

/* Copies a unit's inner partial results to their places among those of the inner point. */
static void unpack_inner(const ss_reduce *reduce, const ss_box *batch, const char *partial,
                         char *inner_partials)
{
    const ss_point_shape *inner = &reduce->cut.shape;
    const uint64_t parts = ss_batch_parts(&reduce->cut);
    for (uint64_t part = 0; part < parts; part++) {
        const ss_box box = ss_batch_part(&reduce->cut, batch, part);
        const uint64_t unit =
            ss_grid_box_at(box.ndim, inner->lengths, inner->unit_shape, box.start);
        memcpy(inner_partials + unit * inner->partial_bytes, partial + part * inner->partial_bytes,
               inner->partial_bytes);
    }
}

/* Goes through the units of a replicate in order. It unpacks their inner partial results, and
 * merges their moments. */
static void gather_replicate(const ss_reduce *reduce, const void *partials, uint64_t replicate,
                             char *inner_partials, ss_moments *moments)
{
    const ss_batch_cut *cut = &reduce->cut;
    const uint64_t items = cut->shape.lengths[cut->item_axis],
                   unit_items = cut->shape.unit_shape[cut->item_axis];
    for (uint64_t first = 0; first < items; first += unit_items) {
        const ss_box batch = ss_batch_at(cut, replicate, first);
        const char *partial = partial_of(reduce, partials, &batch);
        unpack_inner(reduce, &batch, partial, inner_partials);
        ss_reduce_merge(moments, first, (const ss_moments *)(partial + reduce->inner_partial_bytes),
                        ss_min(unit_items, items - first), reduce->layout.schema.columns);
    }
}

/* The items of a replicate are not independent of each other, but the replicates' means are. This
 * gives the moments of those means. */
static void gather_replicates(const ss_reduce *reduce, const void *partials, char *inner_partials,
                              ss_moments *of_means, ss_moments *scratch)
{
    const ss_batch_cut *cut = &reduce->cut;
    const uint64_t columns = reduce->layout.schema.columns;
    for (uint64_t replicate = 0; replicate < ss_batch_replicates(cut); replicate++) {
        gather_replicate(reduce, partials, replicate, inner_partials, scratch);
        for (uint64_t i = 0; i < columns; i++)
            scratch[i] =
                (ss_moments){.sum = scratch[i].sum / (double)cut->shape.lengths[cut->item_axis]};
        ss_reduce_merge(of_means, replicate, scratch, 1, columns);
    }
}

static void set_summaries(const ss_reduce_layout *layout, const ss_moments *moments, uint64_t count,
                          ss_summaries *summaries)
{
    for (int result = 0; result < layout->schema.count; result++)
        for (uint64_t i = 0; i < layout->schema.results[result].columns; i++, moments++) {
            ss_summary_set_real(summaries, ss_reduce_layout_array(layout, result, SS_REDUCE_MEAN),
                                i, moments->sum / (double)count);
            ss_summary_set_real(summaries, ss_reduce_layout_array(layout, result, SS_REDUCE_STDERR),
                                i, ss_reduce_standard_error(*moments, count));
        }
}

ss_status ss_reduce_finish(void *state, ss_device *device, const void *partials,
                           ss_summaries *summaries, ss_error *err)
{
    const ss_reduce *reduce = state;
    const ss_batch_cut *cut = &reduce->cut;
    const uint64_t columns = reduce->layout.schema.columns,
                   inner_units = ss_grid_boxes(reduce->layout.inner_axes, cut->shape.lengths,
                                               cut->shape.unit_shape);
    ss_pool pool = {0};
    char *inner_partials = ss_pool_alloc(&pool, inner_units, cut->shape.partial_bytes, err);
    ss_moments *moments = ss_pool_alloc(&pool, 2 * columns, sizeof *moments, err);
    ss_status status = inner_partials && moments ? SS_OK : err->status;
    if (inner_partials && moments) {
        const bool replicated = cut->replicate_axis >= 0;
        if (replicated)
            gather_replicates(reduce, partials, inner_partials, moments, moments + columns);
        else
            gather_replicate(reduce, partials, 0, inner_partials, moments);
        set_summaries(&reduce->layout, moments,
                      cut->shape.lengths[replicated ? cut->replicate_axis : cut->item_axis],
                      summaries);
        summaries->units = inner_units;
        status = cut->workload->finish(cut->state, device, inner_partials, summaries, err);
    }
    ss_pool_free(&pool);
    return status;
}
