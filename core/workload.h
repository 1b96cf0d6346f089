/* The interface between a workload and the code that runs it. A workload declares its parameters
 * and arrays, cuts a point into units, computes a unit, and combines the units' partial results
 * into the point's summaries. It knows nothing of MPI or HDF5. docs/adding-a-workload.md goes
 * through an example. */
#pragma once

#include "core/array.h"
#include "core/input_array.h"
#include "core/params.h"
#include "core/sink.h"
#include "core/summary.h"
#include "core/warning_sink.h"

/* The sizes of one point of a sweep, which must follow from its parameters alone.
 *
 * The point's axes are cut into boxes of `unit_shape`, with the last axis changing fastest, and
 * each box is a unit. A unit writes the hyperslab of each stored array that lies in its box. If an
 * array lacks one of the axes that are cut, only the first unit along that axis writes it. */
typedef struct {
    uint64_t lengths[SS_MAX_AXES];    /* The length of each of the workload's axes. */
    uint64_t unit_shape[SS_MAX_AXES]; /* A unit's length along each axis; 0 means all of it. */
    bool omitted[SS_MAX_ARRAYS];      /* The arrays that the parameters switch off. */
    ss_type chosen_type;              /* The type of the arrays declared as SS_TYPE_CHOSEN. */
    size_t partial_bytes;             /* The size of a unit's partial result, a multiple of 8. */
    /* If this is above 0, the point has a stopping rule. It ends after the fewest whole units,
     * counted from the first, whose `unit_errors` add up to this many. The length of the item axis
     * is then only its cap. Such a point is cut along the item axis alone, and omits all arrays
     * that are hyperslabs or have that axis. Its `unit_shape`, its `partial_bytes`, its memory and
     * the bits of its whole units must depend neither on the cap nor on `min_errors`. */
    uint64_t min_errors;
} ss_point_shape;

/* A file that a point reads. A resumed run checks that it has not changed. */
typedef struct {
    const char *path;
    const char *metadata_path; /* The file that describes it, such as SigMF metadata, or NULL. */
    uint64_t metadata_hash;
} ss_input_file;

enum { SS_MAX_INPUTS = 5, SS_MAX_REVIEW_WARNINGS = 4 };

/* The random numbers that a point draws. sweep/repeats.h finds points that repeat each other by
 * them. */
typedef struct {
    /* Why the point draws none, and what would change that. It is NULL if the point draws some. */
    const char *why_none;
    bool stored; /* The result stores samples that are made from them. */
    /* The point draws `count` items, such as paths, from the one that its parameter `offset` names.
     * A workload without that parameter draws the one item 0. */
    uint64_t first, count;
    const char *count_name; /* The parameter that sets `count`, or NULL if there is no `offset`. */
} ss_point_draws;

typedef struct {
    const char *name;
    const char *summary; /* One line that `sigsweep help` prints after the name. */
    const ss_param *params;
    size_t params_size;      /* The size of the struct that `params` gives offsets into. */
    const char *const *axes; /* The names of the arrays' axes, followed by NULL. */
    const ss_array *arrays;
    /* A message about a lack of memory advises the user to lower these parameters. */
    const char *memory_params;
    /* The result table has a row for each label of this axis at each point. If this is NULL, it has
     * one row for each point. */
    const char *table_axis;
    /* The name of a flag along that axis, or NULL. The table leaves out the rows where it is false.
     */
    const char *table_filter;

    /* The axis of the workload's items, such as paths, which a batch holds some of. It is NULL if
     * there are no items. A workload with items has the parameter `store`. */
    const char *item_axis;
    /* The axis of independent repeats of all items, or NULL. A batch lies within one replicate. */
    const char *replicate_axis;

    /* Describes the random numbers of a valid point. If this is NULL, a job gets no warnings. */
    ss_point_draws (*draws)(const void *params);

    /* Judges a complete job by the parameters of one of its points, and by `greatest`, which holds
     * the greatest value that each summary without axes has at any point, or NaN if it has none. It
     * gives a warning for each sign of a mistake, and returns their number. That point may be any,
     * so `survey` must note what depends on swept parameters. It may be NULL. */
    int (*review)(const void *params, const double greatest[SS_MAX_ARRAYS],
                  const char *warnings[SS_MAX_REVIEW_WARNINGS]);

    /* The state holds one process's open inputs, FFT plans and buffers. The caller allocates it as
     * zeros, and passes it to every function below. */
    size_t state_size;
    /* Frees what the state holds, but not the state itself, which may still be all zeros. */
    void (*release)(void *state);

    /* If this is not NULL, it sees every point of a job before any is selected. It may collect what
     * depends on the whole sweep in members of `params` that are no parameters. Those start as
     * zeros, and keep their values from point to point. It leaves mistakes for `select` to refuse.
     */
    void (*survey)(void *state, void *params);
    /* Checks a point's parameters, gives its shape, and makes it the point that the functions below
     * work on. It must be quick, because every point is selected once before the work starts.
     * `params` stays valid until the next call. The next point may be one of another job, so the
     * state must not know a parameter by its address. */
    ss_status (*select)(void *state, const void *params, uint64_t seed, ss_point_shape *shape,
                        ss_error *err);
    /* Gives the sink a warning for each likely mistake in the selected point. Like `select`, it
     * must be quick. Points with the same mistake should give the same text, which the user then
     * sees once. It may be NULL. */
    void (*warn)(const void *state, ss_warning_sink sink);
    /* Estimates the bytes of memory that the point needs on a device with this budget. */
    double (*memory_bytes)(const void *state, const ss_device_budget *budget);
    /* Lists the files that the point reads, and returns their number. It may be NULL. */
    int (*inputs)(const void *state, ss_input_file inputs[SS_MAX_INPUTS]);
    /* Fills the labels of an array of role SS_ARRAY_SCALE. It is NULL if there is no such array. */
    void (*fill_scale)(const void *state, int array, void *labels);

    /* Computes one unit. It writes its hyperslabs to the sink, and leaves in `partial`, which comes
     * zeroed, whatever `finish` needs. The results must not depend on what was computed before. */
    ss_status (*run_unit)(void *state, ss_device *device, const ss_box *unit, void *partial,
                          ss_sink *sink, ss_error *err);
    /* Computes the point's summaries from the partial results of its first `summaries->units`
     * units, which lie in order in `partials`. Those are all of its units, unless `min_errors` has
     * ended it early. The process that calls it may not have computed any of them. */
    ss_status (*finish)(void *state, ss_device *device, const void *partials,
                        ss_summaries *summaries, ss_error *err);

    /* The four functions below may be NULL. */

    /* Returns the errors that a unit of the selected point has counted, from its partial result. A
     * workload that sets `min_errors` must have it. */
    uint64_t (*unit_errors)(const void *state, const void *partial);

    /* A unit is often too small to fill a GPU. This lengthens `shape`, which comes as a unit's, to
     * that of a box of several units that `run_unit` can compute at once. It is then given the
     * first unit's partial result, among those of the whole point. Every array and summary must
     * keep its bits. */
    void (*join_units)(const void *state, const ss_device_budget *budget,
                       uint64_t shape[SS_MAX_AXES]);
    /* Cuts the selected point anew, into units that suit batches of up to `most_items` items. A
     * unit must lie within one replicate. */
    void (*cut_for_batches)(void *state, uint64_t most_items, ss_point_shape *shape);
    /* A unit may be computed in several parts along the item axis. `run_unit` then gets them in
     * order, each with the partial result that the one before has left. This returns how many items
     * a part from item `first` on should have so that no bit changes: as many whole chunks as fit
     * in `most_items`, but at least one. */
    uint64_t (*batch_items)(const void *state, uint64_t first, uint64_t most_items);
} ss_workload;

/* Returns the position of an axis in the workload's list, or -1 if it is not there or `name` is
 * NULL. */
int ss_workload_axis(const ss_workload *workload, const char *name);
int ss_workload_axis_count(const ss_workload *workload);
int ss_workload_array_count(const ss_workload *workload);

/* Returns the axes that only arrays of text have, with bit i for axis i. */
uint32_t ss_workload_text_axes(const ss_workload *workload);

/* Replaces each 0 in `unit_shape` by its axis's length. It also omits the arrays of text that are
 * empty, and gives the axes that only omitted text has the length 0, in units of 1. */
void ss_workload_complete_shape(const ss_workload *workload, ss_point_shape *shape);

/* Returns the type that an array has at a point of this shape. */
ss_type ss_workload_array_type(const ss_array *array, const ss_point_shape *shape);

/* Says whether the array is a column of the result table. */
bool ss_workload_is_table_column(const ss_workload *workload, const ss_array *array);

/* Unless the job sets `batch`, a point is cut into no more units than this. */
enum { SS_DEFAULT_MAX_UNITS = 65536 };

/* Returns the default number of values in a unit, for a point of `total` values. A value is
 * whatever the workload measures its work in, such as a sample. The aim is 64 units, so that
 * several ranks can share a point. That size is raised to 2^22 values, and then limited to `most`.
 * Finally it is raised again if the point would have more than a quarter of SS_DEFAULT_MAX_UNITS,
 * which leaves the workload room to round it. */
static inline double ss_default_unit_values(double total, double most)
{
    return fmax(fmin(fmax(total / 64, 0x1p22), most), 4 * total / SS_DEFAULT_MAX_UNITS);
}

/* Returns the length of a box of joined units along an axis on which a unit has `unit_length`
 * items, if each item costs `item_values` values. The box keeps a device busy for some hundredths
 * of a second or more. */
static inline uint64_t ss_joined_length(uint64_t unit_length, double item_values,
                                        const ss_device_budget *budget)
{
    return unit_length *
           (uint64_t)fmax(1, 4 * budget->buffer_bytes / (item_values * (double)unit_length));
}

/* Rounds a number of items down to whole chunks, but gives at least one. */
static inline uint64_t ss_whole_chunks(uint64_t items, uint64_t chunk_items)
{
    return items < chunk_items ? chunk_items : items / chunk_items * chunk_items;
}

/* The choices of the `precision` parameter, which several workloads have. */
typedef enum { SS_PRECISION_SINGLE, SS_PRECISION_DOUBLE } ss_precision;
extern const char *const ss_precision_names[];
