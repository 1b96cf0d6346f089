/* The stopping rule of `min_errors`: a point ends after the fewest whole units, counted from the
 * first, that hold so many errors, or else at its cap. The runner and the library both apply it
 * through this file, so they end a point at the same unit. */
#pragma once

#include "sweep/box.h"
#include "sweep/partition.h"

/* A prefix is a point's units from the first on, without a gap. */
typedef struct {
    uint64_t units;
    uint64_t errors; /* The errors that those units hold. */
} ss_prefix;

static inline void ss_prefix_add_unit(ss_prefix *prefix, uint64_t errors)
{
    prefix->units++;
    prefix->errors += errors;
}

/* Says whether the point needs no unit after this prefix. */
bool ss_stopping_ends_point(const ss_partition *partition, size_t point, ss_prefix prefix);

/* Returns the errors in a unit's partial result, or 0 if the point has no stopping rule. */
uint64_t ss_stopping_unit_errors(const ss_selected_point *point, const void *partial);

/* Checks that a point with a stopping rule can end after any of its units. `partition` says which
 * arrays its job has. */
ss_status ss_stopping_check_point(const ss_selected_point *point, const ss_partition *partition,
                                  ss_error *err);
