/* Reads an observation's metafits file: its time, its coarse channels and its tiles. */
#pragma once

#include "core/memory.h"
#include "engines/beam/series.h"

enum { SS_FITS_TILE_NAME_BYTES = 72 };

typedef struct {
    char
        name[SS_FITS_TILE_NAME_BYTES]; /* It is UTF-8, has no trailing spaces, and ends with a 0. */
    bool flagged;                      /* Either of its inputs is bad. */
    double delays[SS_BEAM_DIPOLES];    /* The lesser of the two feeds' beamformer delays. */
    /* These are 0 where a feed's delay marks a dead dipole, and otherwise DipAmps or 1. */
    double amplitudes[SS_BEAM_FEEDS][SS_BEAM_DIPOLES];
} ss_fits_metafits_tile;

/* Initialise the struct to {0}. */
typedef struct {
    char *path;
    double start_gps_s, exposure_s;
    double dut1_s;       /* UT1 - UTC, or 0 if the file does not give it. */
    ss_bytes centres_hz; /* The doubles of the coarse channels' centres, in ascending order. */
    ss_bytes tiles;      /* The ss_fits_metafits_tile of each tile, in antenna order. */
    double ideal_delays[SS_BEAM_DIPOLES]; /* The delays of a tile without dead dipoles. */
} ss_fits_metafits;

/* Reads and checks a file, unless the struct already holds it. */
ss_status ss_fits_metafits_read(ss_fits_metafits *metafits, const char *path, ss_error *err);
void ss_fits_metafits_free(ss_fits_metafits *metafits);
