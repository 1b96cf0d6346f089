/* The layers below the runner do not print, so they pass their warnings to a function of the
 * caller's. */
#pragma once

#include "core/error.h"

enum { SS_WARNING_BYTES = 1024 };

typedef struct {
    void (*warn)(void *context, const char *message);
    void *context;
} ss_warning_sink;

/* Formats a message, of which it keeps less than SS_WARNING_BYTES, and gives it to the sink. */
SS_PRINTF(2) void ss_warn(ss_warning_sink sink, const char *format, ...);
