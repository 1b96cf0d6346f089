/* Lays out a result file with HDF5. Its arrays are contiguous, so that ranks fill them with pwrite.
 */
#pragma once

#include "core/array.h"
#include "core/error.h"

enum { SS_FORMAT_VERSION = 1 };

typedef enum {
    SS_DATASET_ARRAY,
    SS_DATASET_SCALE,    /* an axis with labels */
    SS_DATASET_DIMENSION /* an axis without */
} ss_dataset_kind;

typedef struct {
    const char *name; /* "progress/name" lies in that group */
    ss_dataset_kind kind;
    ss_type type;
    size_t item_bytes;
    int rank;
    uint64_t extents[SS_MAX_RANK];
    const char *axes[SS_MAX_RANK]; /* scales and dimensions that come earlier in the list */
    const char *units, *long_name, *coordinates; /* attributes, where they are not NULL */
    const void *values;                          /* or NULL, to be written later */
    bool starts_as_nan;                          /* otherwise as zeros */
} ss_dataset;

typedef struct {
    const char *name, *text;
} ss_attribute;

typedef struct {
    const ss_dataset *datasets;
    size_t dataset_count;
    const ss_attribute *attributes; /* of the root; ends with a row that has no name */
} ss_result_spec;

double ss_dataset_bytes(const ss_dataset *dataset);

/* The file appears under `path` whole, with its disk space reserved, or not at all.
 * `offsets` gets the byte at which each dataset starts. */
ss_status ss_result_create(const char *path, const ss_result_spec *spec, uint64_t *offsets,
                           ss_error *err);
