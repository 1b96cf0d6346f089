/* The datasets of a plan's result file. docs/result-file.md describes them. */
#pragma once

#include "app/plan.h"

/* The bytes at which the parts that are written during the run start. */
typedef struct {
    uint64_t arrays[SS_MAX_ARRAYS];
    uint64_t checksums, partials, finished, seconds;
} ss_offsets;

/* Of the arrays; HDF5 adds some kilobytes. */
ss_status ss_layout_bytes(const ss_plan *plan, double *bytes, ss_error *err);

ss_status ss_layout_create(const ss_plan *plan, const char *device_kind, ss_offsets *offsets,
                           ss_error *err);
