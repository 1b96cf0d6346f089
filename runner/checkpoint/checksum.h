/* The checksums that say which work is done and undamaged, or "intact". A unit's checksum covers
 * its number, its partial result, its errors and its hyperslabs. A point's checksum covers its
 * number, its units' partial results and its summaries. All are XXH3, and none is 0, because 0
 * means "not done". */
#pragma once

#include "runner/checkpoint/checkpoint.h"

#define XXH_STATIC_LINKING_ONLY /* This lets a hash's state lie on the stack. */
#include <xxhash.h>

/* The hash of one unit's hyperslabs so far. Each array has its own state, because a workload may
 * write them interleaved. Only `begun` has to be initialised, to 0. */
typedef struct {
    XXH3_state_t arrays[SS_MAX_ARRAYS];
    uint64_t begun; /* Bit i is set once array i has been added to. */
} ss_checksum_state;

/* Adds the next bytes of the unit's hyperslab of an array. */
void ss_checksum_add(ss_checksum_state *hash, int array, const void *data, size_t bytes);

/* Returns the unit's checksum, and leaves the state ready for another unit. */
uint64_t ss_checksum_end_unit(ss_checksum_state *hash, const ss_records *records, size_t point,
                              uint64_t unit);

/* Checks only the partial result of a unit that is done, which needs no reading of hyperslabs. It
 * is a weaker check, on 16 bits of the checksum. */
bool ss_checksum_partial_is_intact(const ss_records *records, size_t point, uint64_t unit);

/* Checks a unit of a job without hyperslabs, whose records are all that there is of it. */
bool ss_checksum_record_is_intact(const ss_records *records, size_t point, uint64_t unit);

/* Reads the unit's hyperslabs from the file, through `scratch`, and compares its checksum with the
 * one in the records. A unit that is not done is not intact. */
ss_status ss_checksum_check_unit(const ss_checkpoint *checkpoint, const ss_records *records,
                                 const ss_unit *unit, ss_bytes *scratch, bool *intact,
                                 ss_error *err);

/* The records must hold the whole point for these three. Sealing a point sets its checksum, its
 * finished flag and the number of units that it uses. A point is intact if it is sealed and still
 * matches that checksum. */
void ss_checksum_seal_point(const ss_records *records, size_t point);
bool ss_checksum_point_is_sealed(const ss_records *records, size_t point);
bool ss_checksum_point_is_intact(const ss_records *records, size_t point);
