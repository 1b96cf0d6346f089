#include "app/run/coordinator.h"

#include <stdlib.h>
#include <string.h>

enum { BODY_BYTES = 16 << 20 }; /* a report passes this only for a single unit or point */

ss_status ss_coordinator_start(ss_coordinator *c, const ss_plan *plan, const ss_offsets *offsets,
                               const ss_file *file, int ranks, bool quiet, ss_error *err)
{
    *c = (ss_coordinator){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .plan = plan,
                          .offsets = offsets,
                          .file = file,
                          .ranks = ranks,
                          .units_done = calloc(plan->job.points, sizeof *c->units_done),
                          .progress = ss_progress_start(ss_plan_units(plan), quiet)};
    return c->units_done ? SS_OK : ss_out_of_memory(err, plan->job.points * sizeof *c->units_done);
}

/* After one failure nothing more is written, so no mark can stand for data that was lost. */
static void put(ss_coordinator *c, uint64_t offset, const void *data, size_t bytes)
{
    if (c->fault.status == SS_OK)
        c->stopping |= ss_file_write(c->file, offset, data, bytes, &c->fault) != SS_OK;
}

/* Marks (checksums and `finished`) follow what they stand for. */
static void record(ss_coordinator *c, const ss_task *task, const unsigned char *body)
{
    const ss_plan *plan = c->plan;
    const ss_body_map map = ss_body_map_of(plan, task);
    put(c, c->offsets->partials + ss_plan_partial_of(plan, task->first_unit), body + map.partials,
        map.partial_bytes);
    put(c, c->offsets->checksums + task->first_unit * sizeof(uint64_t), body + map.checksums,
        task->units * sizeof(uint64_t));
    for (int array = 0; array < plan->array_count; array++)
        if (ss_plan_has(plan, array, SS_ARRAY_SUMMARY)) {
            const uint64_t bytes = ss_plan_point_bytes(plan, array);
            put(c, c->offsets->arrays[array] + task->first_point * bytes,
                body + map.summaries[array], task->points * bytes);
        }
    unsigned char marks[1024];
    memset(marks, 1, sizeof marks);
    for (uint64_t done = 0; done < task->points; done += sizeof marks)
        put(c, c->offsets->finished + task->first_point + done, marks,
            ss_min(sizeof marks, task->points - done));
    ss_progress_add(&c->progress, task->units);
}

/* The rank that completes a split point finishes it, as it has that point's inputs loaded. */
static ss_task finish_if_complete(ss_coordinator *c, const ss_task *done, ss_bytes *partials)
{
    const ss_plan *plan = c->plan;
    const size_t point = ss_plan_point_of(plan, done->first_unit);
    if (done->points > 0)
        return (ss_task){0};
    c->units_done[point] += done->units;
    if (done->units == 0 ||
        c->units_done[point] < plan->first_unit[point + 1] - plan->first_unit[point])
        return (ss_task){0};
    const uint64_t *bytes = plan->first_partial + point;
    c->stopping = ss_bytes_resize(partials, bytes[1] - bytes[0], &c->fault) ||
                  ss_file_read(c->file, c->offsets->partials + bytes[0], partials->data,
                               partials->size, &c->fault);
    return (ss_task){.first_point = point, .points = !c->stopping};
}

/* Whole points if that many units hold any; else units up to the end of their point. */
static ss_task run_of(const ss_plan *plan, uint64_t first, uint64_t units)
{
    const size_t point = ss_plan_point_of(plan, first);
    const uint64_t end = first + units, point_end = plan->first_unit[point + 1];
    if (first > plan->first_unit[point] || end < point_end)
        return (ss_task){.first_unit = first, .units = ss_min(end, point_end) - first};
    const size_t after =
        end == ss_plan_units(plan) ? plan->job.points : ss_plan_point_of(plan, end);
    return (ss_task){first, plan->first_unit[after] - first, point, after - point};
}

/* Runs shrink towards the end, so that the ranks finish together. */
static ss_task next_run(ss_coordinator *c, uint64_t wanted_units)
{
    const int64_t left = (int64_t)(ss_plan_units(c->plan) - c->next_unit);
    if (left == 0)
        return (ss_task){0};
    const int64_t share = ss_ceil_div(left, 2L * c->ranks - 1);
    ss_task task = run_of(c->plan, c->next_unit, ss_min(share, (int64_t)wanted_units));
    while (task.units > 1 && ss_body_map_of(c->plan, &task).size > BODY_BYTES)
        task = run_of(c->plan, c->next_unit, task.units / 2);
    c->next_unit += task.units;
    return task;
}

ss_task ss_coordinator_exchange(ss_coordinator *c, const ss_report *report, const ss_bytes *body,
                                ss_bytes *partials)
{
    pthread_mutex_lock(&c->lock);
    ss_task task = {0};
    partials->size = 0;
    c->stopping |= report->failed;
    if (!report->failed && !ss_task_is_empty(&report->task))
        record(c, &report->task, body->data);
    if (!c->stopping)
        task = finish_if_complete(c, &report->task, partials);
    if (!c->stopping && ss_task_is_empty(&task))
        task = next_run(c, report->wanted_units);
    pthread_mutex_unlock(&c->lock);
    return task;
}

void ss_coordinator_write(ss_coordinator *c, uint64_t offset, const ss_bytes *data)
{
    pthread_mutex_lock(&c->lock);
    put(c, offset, data->data, data->size);
    pthread_mutex_unlock(&c->lock);
}

ss_status ss_coordinator_end(ss_coordinator *c, ss_error *err)
{
    const double seconds = ss_clock() - c->progress.start_s;
    put(c, c->offsets->seconds, &seconds, sizeof seconds);
    ss_progress_end(&c->progress, !c->stopping);
    free(c->units_done);
    if (c->fault.status != SS_OK)
        *err = c->fault;
    return c->fault.status;
}
