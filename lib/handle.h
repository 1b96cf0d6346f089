/* What a handle of the public interface holds. The files of this folder implement
 * include/sigsweep.h. */
#pragma once

#include "include/sigsweep.h"
#include "sweep/batch.h"
#include "sweep/plan.h"
#include "sweep/stopping.h"

#include <sys/types.h>

enum { SS_LIB_MAX_INPUTS = 8 };

/* What the handle's job was read from. If the next job has the same, it is not parsed again. */
typedef struct {
    ss_pool pool;
    const char *text, *path; /* `text` is NULL if the handle has no job. */
    const char *folder;      /* The working directory. */
    ss_input_array inputs[SS_LIB_MAX_INPUTS];
    size_t input_count;
} ss_lib_source;

typedef enum {
    SS_LIB_NOTHING,
    SS_LIB_POINT,
    SS_LIB_UNIT,
    SS_LIB_SUMMARIES,
    SS_LIB_BATCH
} ss_lib_selection_kind;

typedef struct {
    ss_lib_selection_kind kind;
    size_t point;
    ss_box box; /* The selected region, along all of the workload's axes. */
    sigsweep_array arrays[SS_MAX_ARRAYS];
    int positions[SS_MAX_ARRAYS]; /* Where each of those is in the workload's table. */
    size_t count;
    ss_batch_cut cut; /* This is valid while a batch is selected. */
} ss_lib_selection;

/* The partial results of the point that was last computed, from which its summaries follow. */
typedef struct {
    bool valid;
    size_t point;
    /* These two reach as far as the highest unit that has been begun. */
    ss_bytes partials;
    ss_bytes done; /* A flag for each unit. */
    /* The units that are done from the first on, as far as the point needs them. */
    ss_prefix prefix;
} ss_lib_records;

/* How far a computation has come. It goes through a grid of boxes, each of which is one unit or
 * several. */
typedef struct {
    /* The selected unit has been computed before. The records may hold its partial result only as
     * part of a sum over several units, so the new one goes to the handle's `scratch` instead. */
    bool repeats_unit;
    uint64_t box_shape[SS_MAX_AXES];
    uint64_t next_box, end_box;
    struct ss_lib_output {
        void *data;
        bool on_device;
    } outputs[SS_MAX_ARRAYS]; /* They are in the order of the selection's arrays. */
} ss_lib_progress;

/* The arguments of sigsweep_set_cancel_check, and the time at which the function is next due. */
typedef struct {
    int (*should_cancel)(void *context);
    void *context;
    double next_s;
} ss_lib_cancel_check;

/* What the workload's `review` takes and gives. */
typedef struct {
    bool started; /* The summaries of a point have been computed since the job was set. */
    double greatest[SS_MAX_ARRAYS];
    const char *warnings[SS_MAX_REVIEW_WARNINGS];
    size_t count;
} ss_lib_review;

struct sigsweep {
    pid_t process; /* The process that opened the handle. */
    ss_device *device;
    char device_name[320];
    ss_lib_cancel_check cancel_check;
    sigsweep_reducer reducer; /* Its `load` is NULL if there is none. */

    ss_lib_source source;
    ss_job_defaults defaults;
    ss_plan plan;
    ss_warning_list warnings; /* Those about repeated points and about a `reduce` function. */
    ss_lib_review review;
    char *description; /* The JSON of sigsweep_describe, or NULL until it is asked for. */

    ss_lib_selection selection;
    ss_lib_records records;
    ss_lib_progress progress;
    ss_memory_sink sink;
    ss_bytes scratch;
};

/* Refuses a handle that has no job, or whose job has no such point. */
ss_status ss_lib_check_point(const sigsweep *handle, size_t point, ss_error *err);

/* Makes the device's `poll` ask the caller's cancel check, if there is one. */
void ss_lib_start_polling(sigsweep *handle);

/* Leaves nothing selected. The workload's state is then no longer cut for batches. */
void ss_lib_deselect(sigsweep *handle);

/* Frees the job and the workload's state. */
void ss_lib_drop_job(sigsweep *handle);
