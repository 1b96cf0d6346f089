/* Loads a user's function and calls it, through the callbacks of the language that it is written
 * in. */
#pragma once

#include "io/job/job.h"
#include "sweep/batch.h"
#include "sweep/caller_array.h"
#include "sweep/reduce/schema.h"

/* What the function has returned for one batch. The arrays live until the next callback. */
typedef struct {
    int count;
    /* One more lets the schema refuse the excess. */
    ss_input_array arrays[SS_REDUCE_MAX_RESULTS + 1];
} ss_reduce_returned;

/* Reads the function's file and loads it. `version` gets the array library's name and version, from
 * the pool. */
ss_status ss_reduce_function_load(const sigsweep_reducer *reducer, const ss_job_reduce *settings,
                                  const char *arguments, ss_pool *pool, const char **version,
                                  ss_error *err);

/* Lets the function's language allocate the arrays of a batch, and starts the sink on them. */
ss_status ss_reduce_function_allocate(const sigsweep_reducer *reducer, const ss_batch_cut *cut,
                                      ss_device *device, const ss_box *batch, ss_memory_sink *sink,
                                      ss_error *err);

/* Calls the function on that batch, and checks that the first axis of each result has its `items`.
 */
ss_status ss_reduce_function_call(const sigsweep_reducer *reducer, const char *arguments,
                                  ss_device *device, uint64_t items, ss_reduce_returned *returned,
                                  ss_error *err);

/* Fills an empty schema from what the function has returned. */
ss_status ss_reduce_returned_schema(const ss_reduce_returned *returned, ss_reduce_schema *schema,
                                    ss_error *err);

/* Puts the arrays in the order of the schema, or fails if they are not those that it lists. */
ss_status ss_reduce_returned_match(ss_reduce_returned *returned, const ss_reduce_schema *schema,
                                   ss_error *err);
