/* Computes the units and the summaries of a plan on a device, into memory that the caller provides.
 * It checks that the workload delivers exactly what it declared. */
#pragma once

#include "sweep/plan.h"

/* Computes one unit. Its hyperslabs go to the sink, and its partial result to `partial`, which must
 * have room for the partition's `partial_bytes` of the unit's point. */
ss_status ss_executor_run_unit(ss_plan *plan, ss_device *device, const ss_unit *unit, void *partial,
                               ss_sink *sink, ss_error *err);

/* Computes a point's summaries from `partials`, which holds the partial results of its first
 * `units` units in order. Those are all of them, or all that its stopping rule uses. For each
 * summary that the job has, `summaries[array]` must have room for the array at this point's own
 * lengths. The other entries are not used. */
ss_status ss_executor_finish_point(ss_plan *plan, ss_device *device, size_t point,
                                   const void *partials, uint64_t units,
                                   void *const summaries[SS_MAX_ARRAYS], ss_error *err);
