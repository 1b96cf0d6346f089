/* A job names one workload, gives a value to each of its parameters, and may sweep some of them.
 *
 * A swept parameter with its values is a sweep axis, which has nothing to do with the axes of an
 * array. A point of the sweep takes one value from each sweep axis. docs/job-files.md describes the
 * syntax. */
#pragma once

#include "core/memory.h"
#include "core/workload.h"
#include "engines/sobol/directions.h"

/* The limits on the points of a sweep and on the size of a job file. */
enum { SS_JOB_MAX_POINTS = 1000000, SS_JOB_MAX_BYTES = 16000000 };

/* The size of a buffer for a dotted name, such as "simulate.cn0_dbhz". */
enum { SS_JOB_NAME_BYTES = 128 };

typedef enum { SS_JOB_SWEEP_GRID, SS_JOB_SWEEP_ZIP, SS_JOB_SWEEP_SOBOL } ss_job_sweep_mode;

/* How a point's seed follows from the job's `seed`. */
typedef enum { SS_JOB_SEEDS_SHARED, SS_JOB_SEEDS_CONSECUTIVE, SS_JOB_SEEDS_HASHED } ss_job_seeds;

/* The values of the top-level parameters, which a job sets outside its workload's group. */
typedef struct {
    int64_t seed;
    const char *output;
    int sweep_mode; /* An ss_job_sweep_mode. */
    int64_t sweep_points;
    int point_seeds;         /* An ss_job_seeds. */
    bool independent_points; /* The reader makes this say whether the seeds are consecutive. */
} ss_job_options;

/* The table of the top-level parameters. Its offsets are into ss_job_options. */
extern const ss_param ss_job_params[];

/* The most keyword arguments that the function of a `reduce` group can be given. */
enum { SS_JOB_MAX_ARGUMENTS = 64 };

/* The values of the `reduce` group at one point. */
typedef struct {
    bool present;
    ss_param_function function;
    int array_library; /* A position in ss_job_array_libraries. */
    bool store;
    /* The function's keyword arguments. They are in the order of the job's `argument_params`. */
    ss_param_value arguments[SS_JOB_MAX_ARGUMENTS];
} ss_job_reduce;

/* The table of that group without the arguments, which differ from job to job. Its offsets are into
 * ss_job_reduce. */
extern const ss_param ss_job_reduce_params[];
extern const char *const ss_job_array_libraries[];

/* The part of a job that a parameter belongs to. */
typedef enum { SS_JOB_TOP_LEVEL, SS_JOB_WORKLOAD, SS_JOB_REDUCE, SS_JOB_PARTS } ss_job_part;

/* The line of a setting that the job does not mention, and of one that --set gives. */
enum { SS_JOB_LINE_NONE = 0, SS_JOB_LINE_OVERRIDE = -1 };

/* A setting is one parameter with the value that the job gives it. */
typedef struct {
    const ss_param *param;
    ss_job_part part;
    ss_param_value value; /* A sweep axis on this setting takes precedence over this value. */
    int line;             /* The line of the job file that sets it, or an SS_JOB_LINE constant. */
    const ss_input_array *array; /* The caller's array that stands in for the value, or NULL. */
} ss_job_setting;

/* A range of a sweep, as the job file gives it. A range that has neither a step nor a count is an
 * interval, which only a Sobol sweep can sample. */
typedef struct {
    long double from, to, step, count; /* Each is NaN if the job does not give it. */
    bool log;                          /* The values are evenly spaced on a logarithmic scale. */
} ss_job_range;

/* A sweep axis: one swept parameter and its values. */
typedef struct {
    ss_job_setting *setting;
    /* The values. This is NULL for a long range, whose values ss_job_axis_at computes on demand. */
    ss_param_value *values;
    /* The number of values. For an interval it is 0 until the interval has been sampled, and then
     * the number of points. */
    size_t count;
    const ss_job_range *range; /* The range that gives the values, or NULL for a list. */
    size_t stride;             /* The number of consecutive points that share a value. */
    /* The index of each point's value, if a Sobol sweep chooses among given values. Otherwise this
     * is NULL, and `stride` gives the index. */
    const uint32_t *value_indices;
    /* The dimension of the Sobol sequence that samples an interval, or NULL for other sweep
     * axes. */
    const ss_sobol_directions *sobol_dimension;
} ss_job_axis;

/* A job that has been read and checked. Initialise it to {0}. */
typedef struct {
    ss_pool pool;     /* This owns the settings, the sweep axes and their values. */
    const char *path; /* The job file's path, for messages. */
    const ss_workload *workload;
    int workload_line; /* The line on which the workload's group starts. */
    ss_job_options options;
    /* The table of the function's keyword arguments, or NULL if the job has no `reduce` group. */
    const ss_param *argument_params;
    /* There is a setting for each parameter of each part of the job, in the order of the parts. */
    ss_job_setting *settings;
    size_t setting_count;
    ss_job_axis *axes; /* The sweep axes, in the order of the job file. */
    size_t axis_count;
    size_t points; /* The number of points, which is 1 without a sweep. */
} ss_job;

/* Converting the defaults is most of the work of reading a short job. A caller that reads many jobs
 * in turn can keep the constant ones here. Initialise it to {0}, and free its pool after the last
 * job. */
typedef struct {
    ss_pool pool;
    const ss_workload *workload;
    ss_param_value *values; /* [setting]: those that are not present have not been converted. */
} ss_job_defaults;

/* What a job is read from. */
typedef struct {
    const char *path; /* Messages name this file, and relative input paths start at its folder. */
    const char *text; /* The file's contents: `size` bytes, followed by a NUL. */
    size_t size;
    char *const *overrides; /* The arguments of --set, each as NAME=VALUE. */
    size_t override_count;
    const ss_workload *const *workloads; /* The known workloads, followed by NULL. */
    /* Arrays that stand in for the parameters of their names. They must outlive the job. */
    const ss_input_array *arrays;
    size_t array_count;
    bool incomplete; /* Required parameters may be missing, so the job cannot be planned. */
    /* This may be NULL. Reading a job with it ends the life of the job that was read with it
     * before. */
    ss_job_defaults *defaults;
} ss_job_source;

/* Parses a job, applies its overrides, and checks each value against its parameter's type and
 * range. A refusal names the line or the override at fault. Call ss_job_free in either case. */
ss_status ss_job_read(ss_job *job, const ss_job_source *source, ss_error *err);
void ss_job_free(ss_job *job);

/* Returns the setting of this name, or NULL if the job has no such parameter. */
ss_job_setting *ss_job_setting_named(const ss_job *job, const char *name);

/* Returns the index of the value that a point takes from a sweep axis. */
size_t ss_job_axis_index(const ss_job_axis *axis, size_t point);

/* Returns the value at an index of a sweep axis. */
ss_param_value ss_job_axis_at(const ss_job_axis *axis, size_t index);

/* Returns the value that a point takes from a sweep axis. */
ss_param_value ss_job_axis_value(const ss_job_axis *axis, size_t point);

/* Returns a setting's sweep axis, or NULL if the setting is not swept. */
const ss_job_axis *ss_job_axis_of(const ss_job *job, const ss_job_setting *setting);

/* Returns the seed of a point's random numbers, which `point_seeds` derives from `seed`. */
uint64_t ss_job_point_seed(const ss_job *job, size_t point);

/* A hash of 128 bits that identifies a point across jobs. It may change between releases. */
typedef struct {
    uint64_t low, high;
} ss_job_point_key;

/* Fills a key for each point. Two points of any jobs have the same key exactly if they have the
 * same workload, the same values of its parameters and the same point seed. It does not matter how
 * a value was written, or whether it was swept, fixed or a default. A key tells which parameters
 * name a file, but neither the file's path nor its contents. */
ss_status ss_job_point_keys(const ss_job *job, ss_job_point_key *keys, ss_error *err);

/* Does the same, but leaves out the parameters in the list `ignored`, which ends with NULL. */
ss_status ss_job_point_keys_without(const ss_job *job, const char *const *ignored,
                                    ss_job_point_key *keys, ss_error *err);

/* Fills the workload's parameter struct for a point, and returns the point's seed. */
uint64_t ss_job_point(const ss_job *job, size_t point, void *params);

/* Fills the values of the `reduce` group for a point. */
void ss_job_reduce_at(const ss_job *job, size_t point, ss_job_reduce *reduce);

/* Adds to a workload's message the line of the parameter at fault and the point's swept values.
 * Returns the error's status. */
ss_status ss_job_locate_error(const ss_job *job, size_t point, ss_error *err);

/* Prints the job as a job file, with its defaults, its overrides and absolute input paths. Reading
 * that text gives the same job again. */
void ss_job_print(FILE *out, const ss_job *job);

/* Returns that text, allocated from the pool, or NULL with `err` filled. */
const char *ss_job_text(const ss_job *job, ss_pool *pool, ss_error *err);

/* Returns what ss_job_print prints as a JSON object with the same nesting, or NULL with `err`
 * filled. A set is a list of numbers. The text is allocated from the pool. */
const char *ss_job_json(const ss_job *job, ss_pool *pool, ss_error *err);

/* Returns the function's keyword arguments as a JSON object, in the same way. */
const char *ss_job_arguments_json(const ss_job *job, const ss_job_reduce *reduce, ss_pool *pool,
                                  ss_error *err);

/* Says whether a result file stores the setting. It stores all but `output`, so that running a
 * stored job does not write to the file that the job came from. */
bool ss_job_setting_is_stored(const ss_job_setting *setting);

/* Says whether the stored job has the setting outside its sweep. The members of a group that is
 * absent are left out, even if they have defaults. */
bool ss_job_setting_is_fixed(const ss_job *job, const ss_job_setting *setting);

/* Prints a setting's value as ss_job_print does, or its list or range if it is swept. */
void ss_job_setting_print(FILE *out, const ss_job *job, const ss_job_setting *setting);

/* Refuses a job that differs from another, and names the first difference. `where` says in the
 * message where the other job is, as in "in the result file". The path of an input that is not
 * swept may differ, because inputs are compared by their contents. */
ss_status ss_job_compare(const ss_job *job, const ss_job *other, const char *where, ss_error *err);

/* Returns the type in which a result holds a sweep axis. Values that are not plain numbers or flags
 * are held as text. */
ss_type ss_job_axis_type(const ss_job_axis *axis);

/* Writes the value that a point takes from a sweep axis as an item of that type, which must not be
 * text. */
void ss_job_axis_put_number(const ss_job_axis *axis, size_t point, ss_type type, void *item);

/* Prints a swept value in the form in which a result file stores it as text. Choices, texts and
 * paths have no quotes. */
void ss_job_axis_print_label(FILE *out, const ss_job_axis *axis, const ss_param_value *value);
