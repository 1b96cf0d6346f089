/* Reads a result file, whether it is finished or still being written. */
#pragma once

#include "core/array.h"
#include "core/memory.h"

typedef struct ss_result ss_result;

/* Refuses a file that is not a result, or is of a newer format. */
ss_result *ss_result_open(const char *path, ss_error *err);
void ss_result_close(ss_result *result);

/* A root attribute. It lives as long as the open result. */
const char *ss_result_text(ss_result *result, const char *name, ss_error *err);

/* Part of an array of one or two axes. Starts as {0}, and can be read into again. */
typedef struct {
    ss_type type;      /* SS_FLAG and SS_I64 come as int64_t, SS_F64 as double, or SS_TEXT */
    size_t item_bytes; /* text ends with a NUL within them */
    uint64_t length;   /* of the first axis in the file */
    uint64_t width;    /* of the second; 1 if there is none */
    ss_bytes items;
} ss_column;

bool ss_result_has(const ss_result *result, const char *name);

/* Reads `count` positions along the first axis from `first` on, or as many as there are. */
ss_status ss_result_read(const ss_result *result, const char *name, uint64_t first, uint64_t count,
                         ss_column *column, ss_error *err);
