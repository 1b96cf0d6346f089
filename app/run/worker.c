#include "app/run/worker.h"

#include <string.h>

/* Long enough to hide the exchange with rank 0, and short enough to lose little in a kill. */
static const double task_seconds = 0.25;

/* Spreads a summary that was filled at its point's own lengths over the file's greater ones.
 * Items only move up, so it goes from the last down. */
static void pad(const ss_plan *plan, int array, unsigned char *summary)
{
    const ss_box own = ss_plan_box(plan, &plan->shape, array);
    const ss_box whole = ss_plan_box(plan, &plan->largest, array);
    const size_t size = ss_type_size(ss_plan_type(plan, array));
    const uint64_t length = ss_box_run(&own, whole.count, 0).count;
    for (uint64_t from = ss_box_items(&own) - length; from > 0; from -= length) {
        const uint64_t to = ss_box_run(&own, whole.count, from).first;
        memmove(summary + to * size, summary + from * size, length * size);
        memset(summary + from * size, 0, ss_min(length, to - from) * size);
    }
}

static ss_status finish_point(const ss_worker *w, const ss_task *task, const ss_body_map *map,
                              const void *partials, unsigned char *body, ss_error *err)
{
    const ss_plan *plan = w->plan;
    void *summaries[SS_MAX_ARRAYS] = {0};
    for (int array = 0; array < plan->array_count; array++)
        if (ss_plan_has(plan, array, SS_ARRAY_SUMMARY))
            summaries[array] =
                body + map->summaries[array] +
                (plan->selected - task->first_point) * ss_plan_point_bytes(plan, array);
    if (plan->workload->finish(plan->state, w->device, partials, summaries, err))
        return err->status;
    for (int array = 0; array < plan->array_count; array++)
        if (summaries[array])
            pad(plan, array, summaries[array]);
    return SS_OK;
}

static ss_status run_units(const ss_worker *w, const ss_task *task, const ss_body_map *map,
                           unsigned char *body, ss_error *err)
{
    ss_plan *plan = w->plan;
    uint64_t *checksum = (uint64_t *)(body + map->checksums);
    unsigned char *partial = body + map->partials;
    const uint64_t end = task->first_unit + task->units;
    for (uint64_t unit = task->first_unit; unit < end;) {
        const size_t point = ss_plan_point_of(plan, unit);
        const unsigned char *point_partials = partial;
        if (ss_plan_select(plan, point, err))
            return err->status;
        for (; unit < end && unit < plan->first_unit[point + 1]; unit++) {
            if (ss_unit_run(w, unit, partial, checksum++, err))
                return err->status;
            partial += plan->shape.partial_bytes;
        }
        if (task->points && finish_point(w, task, map, point_partials, body, err))
            return err->status;
    }
    return SS_OK;
}

static ss_status do_task(const ss_worker *w, const ss_task *task, const ss_bytes *partials,
                         ss_bytes *body, ss_error *err)
{
    const ss_body_map map = ss_body_map_of(w->plan, task);
    body->size = 0; /* so that all of it is zeroed */
    if (ss_bytes_resize(body, map.size, err))
        return err->status;
    if (task->units)
        return run_units(w, task, &map, body->data, err);
    if (ss_plan_select(w->plan, task->first_point, err))
        return err->status;
    return finish_point(w, task, &map, partials->data, body->data, err);
}

ss_status ss_worker_run(const ss_worker *worker, ss_error *err)
{
    ss_bytes body = {0}, partials = {0};
    ss_report report = {.wanted_units = 1};
    for (;;) {
        report.task = ss_link_exchange(&worker->link, &report, &body, &partials);
        if (ss_task_is_empty(&report.task))
            break;
        const double start_s = ss_clock();
        report.failed = do_task(worker, &report.task, &partials, &body, err) != SS_OK;
        const double fitting = (double)report.task.units * task_seconds / (ss_clock() - start_s);
        if (report.task.units)
            report.wanted_units = (uint64_t)fmax(
                1, fmin(fitting, 4.0 * (double)report.task.units + (double)report.wanted_units));
    }
    ss_bytes_free(&body);
    ss_bytes_free(&partials);
    /* An input that was sound when the job was checked has changed since: no longer a refusal. */
    return report.failed ? (err->status = SS_FAILED) : SS_OK;
}
