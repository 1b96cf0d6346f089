/* The beamformer delays and the dipole amplitudes of a point's tiles. */
#pragma once

#include "engines/beam/series.h"
#include "io/mwa/tile_table.h"
#include "workloads/beam/observation.h"

/* Initialise the struct to {0}. */
typedef struct {
    int count;
    const ss_fits_metafits *metafits; /* This gives the tiles, unless it is NULL. */
    bool ideal; /* The dead dipoles and the gains of `metafits` are ignored. */
    /* Otherwise they are these rows, from the job or from a table. */
    ss_param_rows delays, amplitudes;
    const ss_mwa_tile_table *named_by; /* The table that names the tiles, or NULL. */
    size_t name_bytes; /* The length of the longest name, or 0 if there are no names. */
    double dead_fraction;
    uint64_t seed;
    ss_mwa_tile_table delay_file, amplitude_file;
} ss_beam_tiles;

/* Reads and checks the delays and the amplitudes, and sets `count`. */
ss_status ss_beam_tiles_select(ss_beam_tiles *tiles, const ss_beam_params *params,
                               const ss_beam_observation *observation, uint64_t seed,
                               ss_error *err);
void ss_beam_tiles_release(ss_beam_tiles *tiles);

/* Says whether `dead_fraction` makes this dipole fail. With the same seed, a dipole that fails also
 * fails at every greater fraction. */
bool ss_beam_dipole_has_failed(const ss_beam_tiles *tiles, int tile, int dipole);

typedef struct {
    double delays[SS_BEAM_DIPOLES]; /* The beamformer delays, in steps of 435 ps. */
    double amplitudes[SS_BEAM_FEEDS][SS_BEAM_DIPOLES]; /* A dead dipole has amplitude 0. */
} ss_beam_tile;

/* Returns one tile's settings. A dipole is dead if its delay says so or if it has failed. */
ss_beam_tile ss_beam_tiles_at(const ss_beam_tiles *tiles, int tile);

/* Returns a tile's name, if the tiles have names. It ends with a 0 or after `name_bytes`. */
const char *ss_beam_tile_name(const ss_beam_tiles *tiles, int tile);

/* Says whether the observation flags a tile as bad. */
bool ss_beam_tile_is_flagged(const ss_beam_tiles *tiles, int tile);
int ss_beam_unflagged_tiles(const ss_beam_tiles *tiles);
