/* The summaries of one point, which a workload's `finish` fills. Each value goes through a setter
 * that checks it against the type and the length that the workload declared for the array. */
#pragma once

#include "core/array.h"

typedef struct {
    bool is_summary;
    ss_type type;
    uint64_t count;      /* The number of items, or of texts, that it has at this point. */
    uint64_t text_bytes; /* The length of its byte axis at this point, if its items are texts. */
    void *items;         /* This is NULL if the point omits the array. */
} ss_summary;

typedef struct {
    ss_summary arrays[SS_MAX_ARRAYS]; /* They are in the order of the workload's table. */
    /* The number of units that the summaries cover. It is less than the point has if `min_errors`
     * has ended the point early. */
    uint64_t units;
    bool misused; /* A setter was given the wrong type or index, which fails the point. */
    int misused_array;
} ss_summaries;

/* These set one item of a summary. `array` is its position in the workload's table, and `index`
 * counts its items in row-major order, so it is 0 for a scalar. Items that are not set stay 0. A
 * value for an array that the point omits is dropped. */
void ss_summary_set_real(ss_summaries *summaries, int array, uint64_t index, double value);
void ss_summary_set_integer(ss_summaries *summaries, int array, uint64_t index, int64_t value);
void ss_summary_set_flag(ss_summaries *summaries, int array, uint64_t index, bool value);

/* Sets a text to at most `bytes` bytes of `text`, up to its first 0, and to no more than the byte
 * axis holds. `index` is counted without that axis. A point without texts drops the value. */
void ss_summary_set_text(ss_summaries *summaries, int array, uint64_t index, const char *text,
                         size_t bytes);
