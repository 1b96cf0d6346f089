/* The description of an HDF5 dataset in a result file, either to be created or as it was found. */
#pragma once

#include "core/array.h"

/* The format that this program writes, which is also the newest that it reads. */
enum { SS_RESULT_FORMAT_VERSION = 1 };

typedef enum {
    SS_DATASET_ARRAY,    /* An ordinary array of values. */
    SS_DATASET_SCALE,    /* An axis with labels: a coordinate variable of netCDF. */
    SS_DATASET_DIMENSION /* An axis without labels, which takes no space in the file. */
} ss_dataset_kind;

typedef struct {
    const char *name; /* "progress/name" lies in that group, and any other name at the root. */
    ss_dataset_kind kind;
    ss_type type;
    size_t item_bytes;
    int ndim;
    uint64_t dims[SS_MAX_NDIM];
    /* The name of each axis, which is a scale or a dimension that is created before this array. */
    const char *axes[SS_MAX_NDIM];
    const char *units, *long_name, *coordinates; /* Each is an attribute, unless it is NULL. */
    const void *values; /* The values of a constant, or NULL if the run writes them. */
    bool starts_as_nan; /* The dataset is filled with NaN at first, instead of zeros. */
    bool null_padded;   /* Its texts may fill their items, without a NUL at the end. */
    bool sparse;        /* Most of it is never written, so no disk space is reserved for it. */
} ss_dataset;

/* Returns the description of an array with one axis. */
static inline ss_dataset ss_dataset_along(const char *name, ss_type type, const char *axis,
                                          uint64_t length)
{
    return (ss_dataset){.name = name,
                        .type = type,
                        .item_bytes = ss_type_size(type),
                        .ndim = 1,
                        .dims = {length},
                        .axes = {axis}};
}

/* Returns the size of the dataset's values in the file. It is a double, so that it cannot overflow
 * for a job that is far too large. */
static inline double ss_dataset_bytes(const ss_dataset *dataset)
{
    double bytes = dataset->kind == SS_DATASET_DIMENSION ? 0 : (double)dataset->item_bytes;
    for (int axis = 0; axis < dataset->ndim; axis++)
        bytes *= (double)dataset->dims[axis];
    return bytes;
}
