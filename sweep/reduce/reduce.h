/* A job's `reduce` group wraps its workload in another one, which calls a user's function on each
 * batch of the inner one. So the runner, the checkpoint and the library treat the job like any
 * other.
 *
 * A unit of the wrapper is a range of items within one replicate, and holds one or more batches.
 * Its partial result is those of the inner units in it, followed by the moments of the function's
 * results. */
#pragma once

#include "include/sigsweep.h"
#include "sweep/reduce/layout.h"

/* This is the wrapper's state. Its schema is empty at first, which is enough to check the job. */
typedef struct ss_reduce ss_reduce;

/* Returns a wrapper for the job, or NULL with `err` filled. To free it, call its workload's
 * `release` and then free(). */
ss_reduce *ss_reduce_create(ss_job *job, ss_error *err);
const ss_workload *ss_reduce_workload(const ss_reduce *reduce);

/* Call this before the workload's `select`, which is not told the function's arguments. */
void ss_reduce_set_point(ss_reduce *reduce, size_t point);

/* The three steps below prepare the function, in this order. The job's first point must be selected
 * for each. */

/* Loads the function. The callbacks are copied. */
ss_status ss_reduce_load(ss_reduce *reduce, const sigsweep_reducer *reducer,
                         ss_warning_sink warnings, ss_error *err);

/* Calls it on the first batch. `report` gets a text of its schema and of a checksum of its
 * results. One process can do this for all. */
ss_status ss_reduce_probe(ss_reduce *reduce, ss_device *device, const char **report, ss_error *err);

/* Gives the workload the arrays of that report. Its points must then be selected again. */
ss_status ss_reduce_declare_results(ss_reduce *reduce, const char *report, ss_error *err);

/* These return the text of the schema, and the array library's name and version. */
const char *ss_reduce_results(const ss_reduce *reduce);
const char *ss_reduce_library(const ss_reduce *reduce);
