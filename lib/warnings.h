/* Has the workload review a handle's results, and gives the caller all warnings about the job. */
#pragma once

#include "core/warning_sink.h"
#include "lib/handle.h"

/* Notes the summaries of the selected point, which lie in the order of the workload's table. After
 * the job's last point, the workload reviews all that have been noted. */
void ss_lib_review_summaries(sigsweep *handle, void *const summaries[SS_MAX_ARRAYS]);
