/* Keeps the warnings about a handle's job, and about its results. */
#pragma once

#include "core/warning_sink.h"
#include "lib/handle.h"

/* Returns the sink of the warnings about the job. */
ss_warning_sink ss_lib_warning_sink(sigsweep *handle);

/* Notes the summaries of the selected point, which lie in the order of the workload's table. After
 * the job's last point, the workload reviews all that have been noted. */
void ss_lib_review_summaries(sigsweep *handle, void *const summaries[SS_MAX_ARRAYS]);
