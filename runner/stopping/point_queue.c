#include "runner/stopping/point_queue.h"

#include <stdlib.h>

static ss_status read_checkpoint(ss_point_queue *queue, ss_error *err)
{
    ss_records scratch = {0};
    ss_status status = SS_OK;
    for (size_t point = 0; status == SS_OK && point < queue->checkpoint->partition->points;
         point++) {
        status =
            ss_resume_point_read(&queue->resume[point], queue->checkpoint, point, &scratch, err);
        queue->points_left -= queue->resume[point].finished;
        queue->used_units += queue->resume[point].prefix.units;
    }
    ss_bytes_free(&scratch.bytes);
    return status;
}

ss_status ss_point_queue_start(ss_point_queue *queue, const ss_checkpoint *checkpoint, int ranks,
                               bool resumes, ss_error *err)
{
    const size_t points = checkpoint->partition->points;
    *queue = (ss_point_queue){.checkpoint = checkpoint,
                              .rank_count = ranks,
                              .resume = ss_calloc(points * sizeof *queue->resume, err),
                              .open = ss_calloc(ranks * sizeof *queue->open, err),
                              .points_left = points};
    if (!queue->resume || !queue->open)
        return err->status;
    return resumes ? read_checkpoint(queue, err) : SS_OK;
}

void ss_point_queue_free(ss_point_queue *queue)
{
    for (size_t i = 0; i < queue->open_count; i++)
        ss_open_point_free(&queue->open[i]);
    free(queue->open);
    free(queue->resume);
}

/* Returns the open point that an assignment belongs to, or NULL if there is none. */
static ss_open_point *point_of(const ss_point_queue *queue, const ss_assignment *assignment)
{
    for (size_t i = 0; assignment->range.units > 0 && i < queue->open_count; i++)
        if (queue->open[i].point == assignment->range.first_point)
            return &queue->open[i];
    return NULL;
}

/* ---- Assignments ---- */

/* Returns how many ranks each unfinished point can expect. */
static uint64_t ranks_per_point(const ss_point_queue *queue)
{
    return ss_ceil_div(queue->rank_count, ss_max(1, queue->points_left));
}

/* This and the next function prefer the rank's own point, because it has that point set up. */
static ss_open_point *find_certain_work(const ss_point_queue *queue, ss_open_point *own)
{
    if (own && ss_open_point_has_certain_work(own))
        return own;
    for (size_t i = 0; i < queue->open_count; i++)
        if (ss_open_point_has_certain_work(&queue->open[i]))
            return &queue->open[i];
    return NULL;
}

static ss_open_point *find_room(const ss_point_queue *queue, ss_open_point *own)
{
    const uint64_t ranks = ranks_per_point(queue);
    if (own && ss_open_point_room(own, ranks) > 0)
        return own;
    ss_open_point *roomiest = NULL;
    for (uint64_t i = 0, most = 0; i < queue->open_count; i++) {
        const uint64_t room = ss_open_point_room(&queue->open[i], ranks);
        roomiest = room > most ? &queue->open[i] : roomiest;
        most = ss_max(most, room);
    }
    return roomiest;
}

/* Opens the next unfinished point, which the queue must have. Every open point is then in the hands
 * of another rank, so there is a place for it. */
static ss_status open_next_point(ss_point_queue *queue, ss_open_point **opened, ss_error *err)
{
    while (queue->resume[queue->next_point].finished)
        queue->next_point++;
    const size_t point = queue->next_point++;
    *opened = &queue->open[queue->open_count++];
    return ss_open_point_start(*opened, queue->checkpoint, point, queue->resume[point].prefix, err);
}

ss_status ss_point_queue_assign(ss_point_queue *queue, const ss_assignment *last,
                                uint64_t wanted_units, ss_assignment *next, ss_error *err)
{
    ss_open_point *own = point_of(queue, last), *chosen = find_certain_work(queue, own);
    if (!chosen && queue->points_left > queue->open_count && open_next_point(queue, &chosen, err))
        return err->status;
    chosen = chosen ? chosen : find_room(queue, own);
    if (chosen)
        *next = ss_open_point_assign(chosen, ranks_per_point(queue), wanted_units);
    else
        *next =
            (ss_assignment){.kind = queue->points_left ? SS_ASSIGNMENT_WAIT : SS_ASSIGNMENT_EXIT};
    return SS_OK;
}

/* ---- Reports ---- */

static ss_status take_summaries(ss_point_queue *queue, ss_open_point *open,
                                const ss_records *records, bool changed, ss_error *err)
{
    const ss_unit_range summaries = {records->range.first_unit, 0, open->point, 1};
    if (changed && ss_checkpoint_write(queue->checkpoint, records, &summaries, err))
        return err->status;
    ss_open_point_free(open);
    *open = queue->open[--queue->open_count];
    queue->points_left--;
    return SS_OK;
}

static ss_status take_units(ss_point_queue *queue, ss_open_point *open, const ss_records *records,
                            uint64_t units, ss_assignment *next, ss_error *err)
{
    const uint64_t before = open->prefix.units;
    if (ss_open_point_take(open, records, units, err))
        return err->status;
    queue->used_units += open->prefix.units - before;
    queue->latest_point = open->point;
    queue->latest_errors = open->prefix.errors;
    if (ss_open_point_has_ended(open))
        *next = ss_open_point_assign(open, 1, 0);
    return SS_OK;
}

ss_status ss_point_queue_take(ss_point_queue *queue, const ss_assignment *assignment,
                              const ss_assignment_report *report, ss_records *records,
                              ss_assignment *next, ss_error *err)
{
    const ss_checkpoint *checkpoint = queue->checkpoint;
    const bool finishes = assignment->kind == SS_ASSIGNMENT_FINISH;
    ss_open_point *open = point_of(queue, assignment);
    queue->reported_units += report->units;
    if (!open || (!finishes && ss_open_point_has_ended(open)))
        return SS_OK;
    /* A rank that found everything intact sends no records, but their errors must be counted. */
    if (report->changed
            ? ss_records_arrange(records, checkpoint->partition, &assignment->range, err)
            : ss_checkpoint_read(checkpoint, &assignment->range, records, err))
        return err->status;
    return finishes ? take_summaries(queue, open, records, report->changed, err)
                    : take_units(queue, open, records, report->units, next, err);
}

ss_status ss_point_queue_put_back(ss_point_queue *queue, const ss_assignment *assignment,
                                  ss_error *err)
{
    ss_open_point *open = point_of(queue, assignment);
    if (!open)
        return SS_OK;
    if (assignment->kind != SS_ASSIGNMENT_FINISH)
        return ss_work_queue_add(&open->queue, assignment->range.first_unit,
                                 assignment->range.units, err);
    open->is_finishing = false;
    return SS_OK;
}
