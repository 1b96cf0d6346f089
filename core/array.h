/* The arrays of a result as a workload declares them, and boxes within arrays. A workload describes
 * one point; the result file adds `point` as every array's first axis. */
#pragma once

#include "core/portable.h"

/* The most axes that an array has in the file, and the most axes and arrays that a workload has. */
enum { SS_MAX_NDIM = 7, SS_MAX_AXES = 16, SS_MAX_ARRAYS = 64 };

typedef enum {
    SS_TYPE_FLAG,
    SS_TYPE_BYTE,
    SS_TYPE_I16,
    SS_TYPE_I32,
    SS_TYPE_U32,
    SS_TYPE_I64,
    SS_TYPE_U64,
    SS_TYPE_F32,
    SS_TYPE_F64,
    SS_TYPE_C64,  /* A complex number of two floats, as in ss_complex. */
    SS_TYPE_C128, /* A complex number of two doubles. */
    /* UTF-8 text, padded with zeros. The last axis of such an array counts the bytes of one text.
     * That byte axis serves no other array. A point without texts gives it the length 0, and a job
     * has the array only if some point has texts. An axis that only text has is never cut. */
    SS_TYPE_TEXT,
    SS_TYPE_CHOSEN,        /* The job's parameters choose the type: see ss_point_shape. */
    SS_TYPE_CHOSEN_COMPLEX /* A complex number whose parts have the chosen type. */
} ss_type;

/* Returns the bytes of one item. A flag is one byte, which is 0 or 1. For text it returns the size
 * of one character. */
size_t ss_type_size(ss_type type);

/* Returns NumPy's name for a type that is not chosen, such as "float32". */
const char *ss_type_name(ss_type type);

typedef enum {
    SS_ARRAY_SUMMARY,    /* The workload's `finish` fills it, from the units' partial results. */
    SS_ARRAY_HYPERSLABS, /* Each unit writes its own hyperslab of it. */
    SS_ARRAY_SCALE       /* It labels the axis of the same name, and is the same at every point. */
} ss_array_role;

/* One row of a workload's table of arrays. The table ends with a row that has no name. */
typedef struct {
    const char *name;
    ss_array_role role;
    ss_type type;
    int ndim;
    int axes[SS_MAX_NDIM - 1]; /* Each is a position in the workload's list of axes. */
    /* `units` is "1" for a pure number. `long_name` says what the array holds, and stands alone. */
    const char *units, *long_name;
    bool not_in_table; /* The array is left out of the result table, although it would fit. */
    bool on_terminal;  /* The text table shows it too, and not only the CSV and the JSON. */
    int decimals; /* The decimals printed there. With 0, a real number gets 7 significant digits. */
} ss_array;

/* Returns the number of axes that users see, which leaves out the byte axis of text. */
static inline int ss_array_shown_ndim(const ss_array *array)
{
    return array->ndim - (array->type == SS_TYPE_TEXT);
}

/* A box is a rectangular part of an array. Its items are counted in row-major order. */
typedef struct {
    int ndim;
    uint64_t start[SS_MAX_AXES], count[SS_MAX_AXES];
} ss_box;

/* Cuts an array of these lengths into boxes of `unit_shape`, and returns box `number`. The boxes
 * are numbered with the last axis changing fastest, and those at an axis's end may be shorter. */
ss_box ss_box_in_grid(int ndim, const uint64_t *lengths, const uint64_t *unit_shape,
                      uint64_t number);

/* Returns the number of boxes along one axis of such a grid. An empty axis of text has one. */
static inline uint64_t ss_boxes_along(uint64_t length, uint64_t unit_length)
{
    return unit_length >= length ? 1 : (length - 1) / unit_length + 1;
}

/* These return the number of boxes in such a grid, and the number of the one that holds the
 * position `at`. */
uint64_t ss_grid_boxes(int ndim, const uint64_t *lengths, const uint64_t *unit_shape);
uint64_t ss_grid_box_at(int ndim, const uint64_t *lengths, const uint64_t *unit_shape,
                        const uint64_t *at);

uint64_t ss_box_items(const ss_box *box);

/* Given a box along all of a workload's axes, this returns the same box along an array's own axes.
 */
ss_box ss_array_part(const ss_array *array, const ss_box *box);

/* Says whether one of the array's axes is this axis of the workload. */
bool ss_array_has_axis(const ss_array *array, int axis);

/* Says whether such a box is the first along every axis that the array lacks. Only then does
 * computing the box write the array. */
bool ss_array_is_written_by(const ss_array *array, const ss_box *box);

/* An extent is a contiguous range of items, bytes or units. */
typedef struct {
    uint64_t first, count;
} ss_extent;

/* Returns the longest extent that starts at item number `item` of the box, and is contiguous both
 * in the box and in the enclosing array, whose dimensions are `dims`. The extent's `first` is a
 * position in that array, in items. */
ss_extent ss_box_extent(const ss_box *box, const uint64_t *dims, uint64_t item);
