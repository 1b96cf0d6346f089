/* The point queue takes the place of the work queue in a job that stops on errors. It gives each
 * rank a point of its own while there are enough, because no work is then discarded. When they run
 * out, ranks share the open points, as far as runner/stopping/open_point.h allows. */
#pragma once

#include "runner/stopping/open_point.h"
#include "runner/stopping/resume.h"

/* Initialise it to {0}. */
typedef struct {
    const ss_checkpoint *checkpoint;
    int rank_count;
    ss_resume_point *resume; /* [point]: what the checkpoint had when the round started. */
    size_t next_point;       /* No point from this one on has been opened. */
    ss_open_point *open;     /* There are never more open points than ranks. */
    size_t open_count;

    uint64_t points_left;    /* The points that have yet to be finished. */
    uint64_t used_units;     /* The units in the prefixes of all points. */
    uint64_t reported_units; /* The units that ranks have reported in this round, used or not. */
    /* The point whose units were taken last, and the errors in its prefix. */
    size_t latest_point;
    uint64_t latest_errors;
} ss_point_queue;

/* Queues the points that are not finished. It reads the checkpoint only if `resumes` is set. Call
 * ss_point_queue_free afterwards, even if this fails. */
ss_status ss_point_queue_start(ss_point_queue *queue, const ss_checkpoint *checkpoint, int ranks,
                               bool resumes, ss_error *err);
void ss_point_queue_free(ss_point_queue *queue);

/* Gives the next assignment of a rank whose last one was `last`. That is WAIT if it would have to
 * guess too far ahead, and EXIT if every point is finished. */
ss_status ss_point_queue_assign(ss_point_queue *queue, const ss_assignment *last,
                                uint64_t wanted_units, ss_assignment *next, ss_error *err);

/* Takes a report on an assignment of which something was done, and writes the records that are now
 * known to be needed. If that ends the point, `next` becomes its FINISH. */
ss_status ss_point_queue_take(ss_point_queue *queue, const ss_assignment *assignment,
                              const ss_assignment_report *report, ss_records *records,
                              ss_assignment *next, ss_error *err);

/* Puts back an assignment of which nothing was done. */
ss_status ss_point_queue_put_back(ss_point_queue *queue, const ss_assignment *assignment,
                                  ss_error *err);
