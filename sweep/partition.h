/* The partition says how a job is cut into units, and where each unit's hyperslabs lie in the job's
 * arrays. Units are numbered through the whole job, from its first point to its last. A result file
 * stores the partition, so that the file can be verified without the job's inputs. */
#pragma once

#include "core/workload.h"

/* This limits the checksums and partial results of one point, and separately its summaries. The two
 * together then fit in one message of 2^31 bytes. */
enum { SS_PARTITION_MAX_RECORD_BYTES = 1000000000 };

/* Initialise it to {0}. */
typedef struct {
    ss_pool pool;
    const ss_workload *workload;
    size_t points;
    int axis_count, array_count;
    uint32_t text_axes;           /* Bit i says that only arrays of text have axis i. */
    bool omitted[SS_MAX_ARRAYS];  /* The workload's arrays that this job does not have. */
    ss_type types[SS_MAX_ARRAYS]; /* Each array's type, with SS_TYPE_CHOSEN resolved. */
    uint64_t *lengths;            /* [point][axis]: the length of each axis. */
    uint64_t *unit_shape;         /* [point][axis]: the length of a unit along each axis. */
    uint64_t *partial_bytes;      /* [point]: the size of one unit's partial result. */
    uint64_t *min_errors;         /* [point]: its stopping rule, or 0 if it has none. */

    /* Points without a stopping rule are not refused for the size of their records. A point that
     * ss_partition_check_records refuses then has no valid unit numbers. */
    bool unlimited;

    /* ss_partition_add_point derives these members from those above. The two tables have one more
     * entry after the last point's, which holds the job's total. */
    uint64_t dims[SS_MAX_AXES]; /* The greatest length of each axis, which the job's arrays have. */
    uint64_t *first_unit;       /* [point]: the number of units before each point. */
    uint64_t *first_partial;    /* [point]: the bytes of partial results before each point. */
    /* Some point has a stopping rule (sweep/stopping.h). The job then has no hyperslabs, and its
     * units are numbered as if every point ran to its cap. */
    bool stops_on_errors;
} ss_partition;

/* Allocates the tables for a job's points. The caller then takes the points in order: it fills in a
 * point's `lengths`, `unit_shape`, `partial_bytes` and `min_errors`, and calls
 * ss_partition_add_point. */
ss_status ss_partition_allocate(ss_partition *partition, const ss_workload *workload, size_t points,
                                ss_error *err);
ss_status ss_partition_add_point(ss_partition *partition, size_t point, ss_error *err);
void ss_partition_free(ss_partition *partition);

/* Refuses a point whose units' records would pass the limit. */
ss_status ss_partition_check_records(const ss_partition *partition, size_t point, ss_error *err);

/* Returns the number of units in the whole job. */
uint64_t ss_partition_units(const ss_partition *partition);

/* Returns the number of units in one point, of which a stopping rule may use only the first. */
uint64_t ss_partition_point_units(const ss_partition *partition, size_t point);

/* Returns the point that a unit belongs to. */
size_t ss_partition_point_of(const ss_partition *partition, uint64_t unit);

/* Returns the byte at which a unit's partial result starts, if those of all units lie in order. For
 * the unit after the last, that is their total size. */
uint64_t ss_partition_partial_offset(const ss_partition *partition, uint64_t unit);

/* Says whether the job has this array, and the array has this role. It says no if `array` is past
 * the end of the workload's table. */
bool ss_partition_has(const ss_partition *partition, int array, ss_array_role role);

/* Says whether the job's units write any array, and not only partial results. */
bool ss_partition_has_hyperslabs(const ss_partition *partition);

/* Says whether only arrays of text have this axis. Its length is 0 at a point without them. */
static inline bool ss_partition_is_text_axis(const ss_partition *partition, int axis)
{
    return partition->text_axes >> axis & 1;
}

/* Lists the axes that a result file records, and returns their number. It leaves out those of text
 * that the job does not have, so a workload can gain text without changing its other files. */
int ss_partition_recorded_axes(const ss_partition *partition, int axes[SS_MAX_AXES]);

/* Returns the box of a whole array at one point, if the workload's axes have these lengths. */
ss_box ss_partition_array_box(const ss_partition *partition, int array, const uint64_t *lengths);

/* Returns the bytes that an array takes for each point, with its axes at their greatest lengths. */
uint64_t ss_partition_point_bytes(const ss_partition *partition, int array);

typedef struct {
    uint64_t number; /* It counts through all points of the job. */
    size_t point;
    ss_box box; /* The unit's place along all of the workload's axes. */
} ss_unit;

/* Returns the unit of this number, which must belong to this point. */
ss_unit ss_partition_unit(const ss_partition *partition, size_t point, uint64_t number);

/* A unit's part of an array, with a cursor that walks through it in row-major order. */
typedef struct {
    ss_box box;   /* The hyperslab within the point's array. */
    ss_box whole; /* The point's array, with its axes at their greatest lengths. */
    size_t item_bytes;
    uint64_t point_offset; /* The byte of the job's array at which the point starts. */
    uint64_t items;        /* This is 0 if the unit writes nothing to the array. */
    uint64_t next;         /* The cursor: how many of those items have been passed. */
} ss_hyperslab;

/* Returns the unit's hyperslab of an array, with the cursor at its start. */
ss_hyperslab ss_partition_hyperslab(const ss_partition *partition, const ss_unit *unit, int array);

/* Moves the cursor over the next items that are contiguous in the job's array, and returns their
 * bytes in that array. It takes whole items, and no more than `most_bytes` of them. */
ss_extent ss_hyperslab_advance(ss_hyperslab *hyperslab, uint64_t most_bytes);
