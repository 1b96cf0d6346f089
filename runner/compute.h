/* Connects the executor of sweep/executor.h to the result file: a unit's hyperslabs go to the
 * writer, and its partial result and a point's summaries go into the records. */
#pragma once

#include "runner/writer.h"
#include "sweep/plan.h"

/* Counts the errors in a partial result of the selected point, which the records hold as that of
 * `unit`, and records them if the job stops on errors. */
void ss_compute_errors(const ss_plan *plan, const ss_records *records, uint64_t unit);

/* Computes a unit. Its checksum reaches the records only when the writer has been drained. */
ss_status ss_compute_unit(ss_plan *plan, ss_device *device, const ss_unit *unit, ss_writer *writer,
                          const ss_records *records, ss_error *err);

/* Computes a point's summaries and their checksum. The records must cover the whole point. They
 * know it as `recorded_point`, which differs from `point` only if they are from another job's
 * result. */
ss_status ss_compute_summaries(ss_plan *plan, ss_device *device, size_t point,
                               const ss_records *records, size_t recorded_point, ss_error *err);
