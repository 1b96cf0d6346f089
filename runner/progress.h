/* Shows a run's progress on stderr: as a bar on a terminal, or as an occasional line in a log. */
#pragma once

#include "core/portable.h"

typedef struct {
    bool quiet, terminal;
    uint64_t total, done; /* The units of the job, and how many of them are done. */
    uint64_t done_before; /* The units done at the start do not count towards the rate. */
    double start_s;       /* When the round started, by ss_clock. */
    double heard_s; /* When a unit was last counted, or a sign of life printed, since the start. */
    double next_s;  /* When to print next, in seconds since the start. */

    /* A job that stops on errors does not know how many units it needs, so in place of the time
     * left it shows its points, and the errors of one of them. In any other job these are 0. */
    uint64_t points, points_done;
    uint64_t point, errors, min_errors;
    uint64_t discarded; /* The units that were computed in this round, but not used. */
} ss_progress;

ss_progress ss_progress_start(uint64_t total, uint64_t done, bool quiet);

/* Counts `units` more units as done, and prints if it is time to. */
void ss_progress_add(ss_progress *progress, uint64_t units);

/* Says whether nothing has been counted or printed for so long that the run could look dead. */
bool ss_progress_is_stale(const ss_progress *progress);

/* Prints that the run is alive, and which rank has been on its unit for longest. */
void ss_progress_show_life(ss_progress *progress, int rank, double busy_s);

/* Clears the bar. If the job is complete, it also says how long the round took. */
void ss_progress_end(const ss_progress *progress, bool complete);
