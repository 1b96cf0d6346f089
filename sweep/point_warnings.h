/* Collects what a workload's `warn` says about the points of a job. */
#pragma once

#include "core/memory.h"
#include "sweep/box.h"

/* After this many distinct warnings, a last one says that there are more. */
enum { SS_POINT_WARNINGS_MOST = 10 };

/* Initialise it to {0}, and free `texts` at the end. */
typedef struct {
    ss_bytes texts; /* Each is followed by a NUL, and has no control characters. */
    size_t count, starts[SS_POINT_WARNINGS_MOST + 1];
} ss_point_warnings;

static inline void ss_point_warnings_clear(ss_point_warnings *warnings)
{
    warnings->texts.size = warnings->count = 0;
}

/* Adds those warnings about a point that no earlier point has given. */
void ss_point_warnings_add(ss_point_warnings *warnings, const ss_selected_point *point);

/* Returns the warning of this number, which must be below `count`. */
static inline const char *ss_point_warnings_at(const ss_point_warnings *warnings, size_t index)
{
    return (const char *)warnings->texts.data + warnings->starts[index];
}
