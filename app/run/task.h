/* What rank 0 gives a rank to do, and what comes back. */
#pragma once

#include "app/plan.h"

/* One of four things:
 *   units and points  run all units of those points, and finish them
 *   units alone       run them; they lie within one point
 *   one point alone   finish it, from the partial results that come with the task
 *   neither           there is nothing more to do
 */
typedef struct {
    uint64_t first_unit, units;
    uint64_t first_point, points;
} ss_task;

typedef struct {
    ss_task task; /* the one that was done; empty in a rank's first report */
    bool failed;
    uint64_t wanted_units; /* in the next task */
} ss_report;

/* Where the parts of a report's body lie. Each is as it will be in the file, so that recording it
 * takes one write however many units or points it covers. */
typedef struct {
    size_t checksums, partials, partial_bytes;
    size_t summaries[SS_MAX_ARRAYS];
    size_t size;
} ss_body_map;

ss_body_map ss_body_map_of(const ss_plan *plan, const ss_task *task);

static inline bool ss_task_is_empty(const ss_task *task)
{
    return task->units == 0 && task->points == 0;
}
