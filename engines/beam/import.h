/* The kernels that take a chunk's directions from a caller's arrays. They convert them to radians
 * in f64, check their ranges, and count those below the horizon. All pointers are to device memory.
 */
#pragma once

#include "engines/beam/atomic.h"
#include "engines/beam/evaluation.h"
#include "engines/beam/site.h"

/* Threads that add to one counter wait for each other, so the count is spread over many. The lanes
 * of a GPU's warp use the neighbouring counters of a row, and a CPU's threads mostly use different
 * rows. */
enum { SS_BEAM_COUNTER_ROWS = 31, SS_BEAM_COUNTER_LANES = 32, SS_BEAM_COUNTER_RUN = 4096 };

/* What the kernels have found in all chunks so far. The caller starts it at zero. */
typedef struct {
    /* The complement of the number of the first direction that is out of range, or 0 for none. */
    uint64_t first_invalid;
    uint32_t below_horizon[SS_BEAM_COUNTER_ROWS][SS_BEAM_COUNTER_LANES];
} ss_beam_import_report;

/* Where a kernel puts its directions. */
typedef struct {
    ss_beam_directions directions; /* The chunk, which gets the angles. */
    bool counts;                   /* Count the directions below the horizon. */
    ss_beam_import_report *report;
} ss_beam_import_target;

SS_INLINE void ss_beam_keep_direction(const ss_beam_import_target *target, uint32_t item,
                                      ss_beam_direction direction)
{
    const uint32_t row = item / SS_BEAM_COUNTER_RUN % SS_BEAM_COUNTER_ROWS;
    if (target->counts && ss_beam_is_below_horizon(direction.za))
        ss_beam_atomic_increment(&target->report->below_horizon[row][item % SS_BEAM_COUNTER_LANES]);
    target->directions.az[item] = direction.az;
    target->directions.za[item] = direction.za;
}

/* Reports an invalid direction, and returns the zenith in its place, because the kernels that
 * follow read their tables before the host sees the report. */
SS_INLINE ss_beam_direction ss_beam_reject_direction(const ss_beam_import_target *target,
                                                     uint32_t item)
{
    const ss_beam_direction zenith = {0, 0};
    ss_beam_atomic_max(&target->report->first_invalid, ~(target->directions.first + item));
    return zenith;
}

/* One angle of each direction of the chunk. */
typedef struct {
    const void *items;
    bool f64;
} ss_beam_angles;

typedef struct {
    ss_beam_angles az, za; /* In J2000, these are the right ascensions and the declinations. */
    bool in_degrees;       /* This is for local angles. Those in J2000 are always in degrees. */
    ss_beam_site site;     /* This is for J2000. */
    ss_beam_import_target target;
} ss_beam_import_args;

SS_INLINE double ss_beam_angle_at(ss_beam_angles angles, uint32_t item)
{
    return ss_beam_load_real(angles.items, item, angles.f64);
}

SS_INLINE void ss_beam_import_item(const ss_beam_import_args *args, uint32_t item)
{
    const ss_beam_direction direction = ss_beam_given_direction(
        ss_beam_angle_at(args->az, item), ss_beam_angle_at(args->za, item), args->in_degrees);
    ss_beam_keep_direction(&args->target, item,
                           ss_beam_is_valid_az(direction.az) && ss_beam_is_valid_za(direction.za)
                               ? direction
                               : ss_beam_reject_direction(&args->target, item));
}

SS_INLINE void ss_beam_import_j2000_item(const ss_beam_import_args *args, uint32_t item)
{
    const double ra = ss_beam_radians(ss_beam_angle_at(args->az, item)),
                 dec = ss_beam_radians(ss_beam_angle_at(args->za, item));
    ss_beam_keep_direction(&args->target, item,
                           ss_beam_is_valid_az(ra) && ss_beam_is_valid_dec(dec)
                               ? ss_beam_observe_j2000(&args->site, ra, dec)
                               : ss_beam_reject_direction(&args->target, item));
}
