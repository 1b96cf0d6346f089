/* Rank 0's books: it hands out tasks, and records in the file what comes back. */
#pragma once

#include "app/layout.h"
#include "app/run/progress.h"
#include "app/run/task.h"
#include "io/file.h"

#include <pthread.h>

/* Its functions may be called from several threads. */
typedef struct {
    pthread_mutex_t lock;
    const ss_plan *plan; /* only its numbering, which never changes, is used */
    const ss_offsets *offsets;
    const ss_file *file;
    int ranks;
    uint64_t next_unit;
    uint64_t *units_done; /* [point], for points that are split between tasks */
    ss_progress progress;
    bool stopping;
    ss_error fault; /* its own; ranks keep theirs */
} ss_coordinator;

ss_status ss_coordinator_start(ss_coordinator *c, const ss_plan *plan, const ss_offsets *offsets,
                               const ss_file *file, int ranks, bool quiet, ss_error *err);

/* Records a report, and returns that rank's next task with any partial results that it needs. */
ss_task ss_coordinator_exchange(ss_coordinator *c, const ss_report *report, const ss_bytes *body,
                                ss_bytes *partials);

/* Writes for a rank that may not. */
void ss_coordinator_write(ss_coordinator *c, uint64_t offset, const ss_bytes *data);

/* Once every rank has had its empty task. */
ss_status ss_coordinator_end(ss_coordinator *c, ss_error *err);
