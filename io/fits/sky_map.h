/* Reads a HEALPix map of brightness temperature from a FITS file, one chunk at a time. */
#pragma once

#include "core/error.h"
#include "engines/beam/healpix.h"
#include "engines/beam/vector.h"

/* Initialise a map to {0}. */
typedef struct {
    char *path;
    ss_beam_healpix pixels;
    ss_beam_rotation to_j2000; /* It turns the vectors of the map's frame into J2000's. */
    struct ss_fits_sky_source *source;
} ss_fits_sky_map;

/* Reads and checks a file's headers, unless the struct already holds it. */
ss_status ss_fits_sky_map_open(ss_fits_sky_map *map, const char *path, ss_error *err);
void ss_fits_sky_map_close(ss_fits_sky_map *map);

/* Reads `count` pixels from number `first` on, in kelvin and in the file's order. A blank pixel is
 * NaN. */
ss_status ss_fits_sky_map_read(ss_fits_sky_map *map, uint64_t first, int count, double *kelvin,
                               ss_error *err);
