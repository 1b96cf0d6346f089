/* Forms consecutive beams from the same patterns, in the loader's current chunk. */
#pragma once

#include "workloads/beam/beamformer.h"

/* Where the outputs of consecutive tiles lie on the device. An array that is not wanted is NULL. */
typedef struct {
    char *jones, *power;
    size_t pitch; /* The directions from one tile to the next, or 0 for the chunk's own count. */
} ss_beam_outputs;

typedef struct {
    int first, count; /* The range of the computed beams. A group of unique tiles has only one. */
    bool has_values;  /* The terms' `values` already hold the element patterns in this chunk. */
} ss_beam_tile_group;

/* Returns the greatest number of directions in a chunk of this group. */
int ss_beam_group_chunk_length(const ss_beamformer *self, const ss_beam_tile_group *group);

/* Computes the group's outputs, and merges its peaks. `is_first` says that the chunk is the first
 * of the unit. */
ss_status ss_beam_group_compute(ss_beamformer *self, const ss_beam_tile_group *group,
                                ss_beam_outputs outputs, bool is_first, ss_error *err);
