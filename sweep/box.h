/* Computes one box of a point. A box is a unit, a part of one, or several that are joined. */
#pragma once

#include "core/workload.h"

/* A workload whose state has a point selected, with that point's shape. */
typedef struct {
    const ss_workload *workload;
    void *state;
    const ss_point_shape *shape;
} ss_selected_point;

/* Says whether the point has this array, and units write it. */
bool ss_selected_point_stores(const ss_selected_point *point, int array);

/* Calls the workload's `run_unit`, and checks that it delivers exactly the box's hyperslabs. */
ss_status ss_box_compute(const ss_selected_point *point, ss_device *device, const ss_box *box,
                         void *partial, ss_sink *sink, ss_error *err);

/* If `err` is a lack of memory, this adds to its message what the user can do. It returns its
 * status. */
ss_status ss_selected_point_advise(const ss_selected_point *point, const ss_device *device,
                                   ss_error *err);
