/* A plan is a job whose points have all been checked and cut into units. Making one computes
 * nothing and needs no device. sweep/executor.h then computes its units, in any order. */
#pragma once

#include "core/warning_list.h"
#include "io/job/job.h"
#include "sweep/box.h"
#include "sweep/inputs.h"
#include "sweep/partition.h"
#include "sweep/reduce/reduce.h"

/* Initialise it to {0}, and call ss_plan_free even if one of the two steps below fails. */
typedef struct {
    ss_job job;
    /* The workload that computes the job. With a `reduce` group, it wraps the job's own, and
     * `reduce` is its state. */
    const ss_workload *workload;
    ss_reduce *reduce;
    ss_partition partition;
    ss_inputs inputs;
    ss_warning_list warnings; /* Those of the workload's `warn`, about any of the points. */
    /* The most memory that any point needs on each type of device. */
    double memory_bytes[SS_DEVICE_TYPES];

    /* Set this to let points pass the limit on their records, for a caller that computes them in
     * batches. */
    bool unlimited;

    /* The workload works on one point at a time. These members describe that point. */
    size_t selected_point; /* This is SIZE_MAX if no point is selected. */
    ss_point_shape shape;
    void *params, *state;
} ss_plan;

/* The first step reads the job. It also checks the corners of a long sweep, where a limit is most
 * likely to be passed, so that such a job is refused quickly. */
ss_status ss_plan_read_job(ss_plan *plan, const ss_job_source *source, ss_error *err);

/* The second step checks every point, cuts it into units, lists the files that it reads, and
 * collects its warnings. */
ss_status ss_plan_partition(ss_plan *plan, ss_error *err);

/* Repeats the second step, after the job's input arrays or the workload's own arrays have changed.
 */
ss_status ss_plan_repartition(ss_plan *plan, ss_error *err);

/* Makes this the point that the workload works on. It does nothing if it is that point already. */
ss_status ss_plan_select(ss_plan *plan, size_t point, ss_error *err);

static inline ss_selected_point ss_plan_selected(const ss_plan *plan)
{
    return (ss_selected_point){plan->workload, plan->state, &plan->shape};
}

/* Returns a text that is equal for devices on which the job gives the same bits, or NULL with `err`
 * filled. It names the array library of a function that has been loaded. */
const char *ss_plan_device_kind(const ss_plan *plan, const ss_device *device, ss_pool *pool,
                                ss_error *err);

/* Makes the plan ready to read another job. If that has the same workload, it goes on with this
 * one's state. */
void ss_plan_forget_job(ss_plan *plan);

/* Empties the workload's state, so that it opens its inputs and makes its buffers anew. */
void ss_plan_forget_state(ss_plan *plan);

/* Call this before closing the device, because the workload's state holds memory there. */
void ss_plan_free(ss_plan *plan);
