/* An open point is one that the scheduler has begun, in a job that stops on errors.
 *
 * Ranks may report its units in any order, but only a unit that extends the point's prefix is known
 * to be needed. So only those are written to the checkpoint. The others are held in memory until
 * the prefix reaches them, and are discarded if the point ends first. */
#pragma once

#include "runner/checkpoint/checkpoint.h"
#include "runner/work_queue.h"
#include "sweep/stopping.h"

typedef struct {
    const ss_checkpoint *checkpoint;
    size_t point;
    ss_prefix prefix;            /* The units that the checkpoint has. */
    ss_work_queue queue;         /* The later units that are neither assigned nor held. */
    struct ss_held_report *held; /* A list, with the lowest units first. */
    bool is_finishing;           /* A rank holds the point's FINISH. */
} ss_open_point;

/* Opens a point whose checkpoint holds this prefix. Call ss_open_point_free even if it fails. */
ss_status ss_open_point_start(ss_open_point *open, const ss_checkpoint *checkpoint, size_t point,
                              ss_prefix prefix, ss_error *err);
void ss_open_point_free(ss_open_point *open);

/* Says whether the point needs no more units. */
bool ss_open_point_has_ended(const ss_open_point *open);

/* Says whether the point has work to give that is certainly needed. */
bool ss_open_point_has_certain_work(const ss_open_point *open);

/* Returns how many more units the point may give out before its prefix grows, if `ranks` ranks
 * share it. */
uint64_t ss_open_point_room(const ss_open_point *open, uint64_t ranks);

/* Returns the point's FINISH if it has ended, and otherwise a COMPUTE of up to `wanted_units`. The
 * point must have certain work, or room. */
ss_assignment ss_open_point_assign(ss_open_point *open, uint64_t ranks, uint64_t wanted_units);

/* Takes the first `units` units of these records, which a rank has reported, and queues the rest of
 * their range again. */
ss_status ss_open_point_take(ss_open_point *open, const ss_records *records, uint64_t units,
                             ss_error *err);
