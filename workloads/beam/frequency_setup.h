/* The beamformer's per-frequency set-up: the tiles' excitations, the unique tiles, and their
 * patterns. */
#pragma once

#include "workloads/beam/beamformer.h"

/* Makes the set-up for the frequency with this index, unless the beamformer has it already. */
ss_status ss_beamformer_set_frequency(ss_beamformer *self, size_t frequency, ss_error *err);

/* Returns the index of the unique tile that has this tile's excitation, or `unique_count` if there
 * is none. */
int ss_beamformer_unique_index(const ss_beamformer *self, int tile);

/* The beams that are computed are those of the unique tiles, or else of all tiles. These return
 * their number, and the one that a tile has. */
static inline int ss_beamformer_beams(const ss_beamformer *self)
{
    return self->unique_count ? self->unique_count : self->tiles.count;
}

static inline int ss_beamformer_beam_of(const ss_beamformer *self, int tile)
{
    return self->unique_count ? ss_beamformer_unique_index(self, tile) : tile;
}
