/* The two messages of the runner's protocol. A worker sends the scheduler on rank 0 a report on its
 * last assignment, and gets its next assignment in reply. The records of the assigned units travel
 * with both. The scheduler never sends anything unasked. */
#pragma once

#include "runner/checkpoint/records.h"

typedef enum {
    SS_ASSIGNMENT_EXIT, /* Leave the round: no work is left to give, or the run is stopping. */
    SS_ASSIGNMENT_WAIT, /* Ask again soon, because another rank may hand units back or be lost. */
    SS_ASSIGNMENT_COMPUTE, /* Compute the range's units and whole points, unless they are intact. */
    SS_ASSIGNMENT_FINISH   /* Compute the summaries of a point that several assignments shared. */
} ss_assignment_kind;

typedef struct {
    ss_assignment_kind kind;
    ss_unit_range range; /* It is empty for EXIT and WAIT, and one whole point for FINISH. */
    /* If this is above 0, a COMPUTE ends with the unit at which its own units hold so many errors,
     * because the point cannot need a later one. */
    uint64_t enough_errors;
} ss_assignment;

/* This stands for "no unit". It is above every unit's number, so it never wins a minimum. */
#define SS_NO_UNIT ((uint64_t)INT64_MAX)

typedef struct {
    /* How many units and points are done, counted from the start of the assigned range. The
     * scheduler puts the rest of the range back into its queue. */
    uint64_t units, points;
    uint64_t computed;        /* How many of those units were not intact already. */
    uint64_t repaired;        /* How many of those were recorded as done, but proved damaged. */
    uint64_t hyperslab_bytes; /* The bytes of hyperslabs that were written for them. */
    bool changed;             /* This is false if all were intact, and then no records follow. */
    bool failed;     /* The worker has failed, so nothing of this assignment is recorded. */
    int stop_reason; /* The value of ss_stop_request_reason on the worker's rank. */
    /* The lowest unit whose hyperslabs this rank has written but not synced, or SS_NO_UNIT. */
    uint64_t unsynced_from;
    uint64_t wanted_units; /* How many units the worker asks for in its next assignment. */
} ss_assignment_report;
