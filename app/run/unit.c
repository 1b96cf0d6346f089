#include "app/run/unit.h"

#define XXH_STATIC_LINKING_ONLY /* so that a hash's state can lie on the stack */
#include <xxhash.h>

/* How much of each slab a unit has written. */
typedef struct {
    ss_sink sink;
    const ss_worker *worker;
    uint64_t unit; /* within its point */
    uint64_t items[SS_MAX_ARRAYS];
    XXH3_state_t *hashes;
} slab_writer;

static ss_status write_from_host(slab_writer *w, int array, const void *items, uint64_t count,
                                 ss_error *err)
{
    const ss_plan *plan = w->worker->plan;
    const size_t size = ss_type_size(ss_plan_type(plan, array));
    const ss_box slab = plan->workload->slab(plan->state, w->unit, array);
    const ss_box whole = ss_plan_box(plan, &plan->largest, array);
    const uint64_t base =
        w->worker->offsets->arrays[array] + plan->selected * ss_plan_point_bytes(plan, array);
    if (w->items[array] + count > ss_box_items(&slab))
        return ss_fail(err, "a unit wrote past its part of %s", plan->workload->arrays[array].name);
    if (w->items[array] == 0)
        XXH3_64bits_reset(&w->hashes[array]);
    XXH3_64bits_update(&w->hashes[array], items, count * size);
    for (uint64_t done = 0; done < count;) {
        const ss_run run = ss_box_run(&slab, whole.count, w->items[array] + done);
        const uint64_t length = ss_min(run.count, count - done);
        if (ss_link_write(&w->worker->link, base + run.first * size,
                          (const char *)items + done * size, length * size, err))
            return err->status;
        done += length;
    }
    w->items[array] += count;
    return SS_OK;
}

static ss_status write_items(ss_sink *sink, int array, const void *items, uint64_t count,
                             ss_error *err)
{
    enum { PIECE_BYTES = 16 << 20 };
    slab_writer *w = (slab_writer *)sink;
    ss_device *device = w->worker->device;
    if (!device->is_gpu)
        return write_from_host(w, array, items, count, err);
    ss_bytes *piece = w->worker->staging;
    const size_t size = ss_type_size(ss_plan_type(w->worker->plan, array));
    if (ss_bytes_resize(piece, PIECE_BYTES, err))
        return err->status;
    for (uint64_t done = 0, length; done < count; done += length) {
        length = ss_min(count - done, PIECE_BYTES / size);
        if (device->download(device, piece->data, (const char *)items + done * size, length * size,
                             err) ||
            write_from_host(w, array, piece->data, length, err))
            return err->status;
    }
    return SS_OK;
}

ss_status ss_unit_run(const ss_worker *worker, uint64_t unit, void *partial, uint64_t *checksum,
                      ss_error *err)
{
    const ss_plan *plan = worker->plan;
    XXH3_state_t hashes[SS_MAX_ARRAYS];
    slab_writer w = {.sink = {write_items},
                     .worker = worker,
                     .unit = unit - plan->first_unit[plan->selected],
                     .hashes = hashes};
    if (plan->workload->run_unit(plan->state, worker->device, w.unit, partial, &w.sink, err))
        return err->status;
    uint64_t sum = XXH3_64bits_withSeed(partial, plan->shape.partial_bytes, unit);
    for (int array = 0; array < plan->array_count; array++)
        if (w.items[array]) {
            const uint64_t digest = XXH3_64bits_digest(&hashes[array]);
            sum = XXH3_64bits_withSeed(&digest, sizeof digest, sum);
        }
    *checksum = sum ? sum : 1;
    return SS_OK;
}
