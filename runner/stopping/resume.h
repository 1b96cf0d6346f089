/* Finds where a point of a job that stops on errors resumes. Such a job has no hyperslabs, so its
 * records can all be checked at the start of a round, and no watermark has to vouch for them. */
#pragma once

#include "runner/checkpoint/checkpoint.h"
#include "sweep/stopping.h"

typedef struct {
    ss_prefix prefix; /* The intact units from the first on, as far as the point needs them. */
    bool finished;    /* They end the point, and its summaries are intact too. */
} ss_resume_point;

/* Reads a point's records through `scratch`, as far as they are intact and needed. */
ss_status ss_resume_point_read(ss_resume_point *resume, const ss_checkpoint *checkpoint,
                               size_t point, ss_records *scratch, ss_error *err);
