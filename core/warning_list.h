/* A list that keeps each distinct warning once, until its owner prints or returns it. */
#pragma once

#include "core/memory.h"
#include "core/warning_sink.h"

/* After this many distinct warnings, a last one says that there are more. */
enum { SS_WARNING_LIST_MOST = 10 };

/* Initialise it to {0}, and free `texts` at the end. */
typedef struct {
    ss_bytes texts; /* Each is followed by a NUL, and has no control characters. */
    size_t count, starts[SS_WARNING_LIST_MOST + 1];
} ss_warning_list;

static inline void ss_warning_list_clear(ss_warning_list *warnings)
{
    warnings->texts.size = warnings->count = 0;
}

static inline bool ss_warning_list_is_full(const ss_warning_list *warnings)
{
    return warnings->count > SS_WARNING_LIST_MOST;
}

/* Returns a sink that adds its warnings to the list. */
ss_warning_sink ss_warning_list_sink(ss_warning_list *warnings);

/* Returns the warning of this number, which must be below `count`. */
static inline const char *ss_warning_list_at(const ss_warning_list *warnings, size_t index)
{
    return (const char *)warnings->texts.data + warnings->starts[index];
}
