/* A job with every point checked, and its units numbered from the first point to the last. */
#pragma once

#include "app/options.h"
#include "io/job/job.h"

/* Starts as {0}. */
typedef struct {
    ss_job job;
    const ss_workload *workload;
    const char *output;
    int axis_count, array_count;
    ss_shape largest;        /* each length and each memory size at its greatest */
    uint64_t *lengths;       /* [axis][point] */
    uint64_t *first_unit;    /* [point], and then the number of units */
    uint64_t *first_partial; /* likewise, in bytes */

    /* The point that the workload's state is about. */
    size_t selected;
    ss_shape shape;
    void *params, *state;
} ss_plan;

/* `text` is the job file's. */
ss_status ss_plan_make(ss_plan *plan, const ss_options *options, const ss_bytes *text,
                       ss_error *err);

/* Before the device closes, as the state holds memory there. */
void ss_plan_free(ss_plan *plan);

ss_status ss_plan_select(ss_plan *plan, size_t point, ss_error *err);

uint64_t ss_plan_units(const ss_plan *plan);
size_t ss_plan_point_of(const ss_plan *plan, uint64_t unit);

/* Where a unit's partial result starts among all of them; also for the unit after the last. */
uint64_t ss_plan_partial_of(const ss_plan *plan, uint64_t unit);

bool ss_plan_has(const ss_plan *plan, int array, ss_array_role role);
ss_type ss_plan_type(const ss_plan *plan, int array);

/* All of an array at one point of that shape. */
ss_box ss_plan_box(const ss_plan *plan, const ss_shape *shape, int array);

/* Bytes of an array at each point in the file. */
uint64_t ss_plan_point_bytes(const ss_plan *plan, int array);
