/* One unit, from its engine to its slabs in the file. */
#pragma once

#include "app/run/link.h"

typedef struct {
    ss_plan *plan;
    ss_device *device;
    const ss_offsets *offsets;
    ss_link link;
    ss_bytes *staging; /* for slabs on their way from a GPU */
} ss_worker;

/* `unit` counts through all points, and lies in the selected one. The checksum covers its number,
 * its slabs and its partial result, and is never 0. */
ss_status ss_unit_run(const ss_worker *worker, uint64_t unit, void *partial, uint64_t *checksum,
                      ss_error *err);
