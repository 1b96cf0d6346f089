/* Where a point's directions come from, and how many there are. */
#pragma once

#include "io/fits/image.h"
#include "io/fits/sky_map.h"
#include "io/mwa/direction_file.h"
#include "workloads/beam/given_angles.h"

typedef enum {
    SS_BEAM_GENERATED, /* A grid, the Sobol sequence or local HEALPix pixels. */
    SS_BEAM_FROM_LISTS,
    SS_BEAM_FROM_ARRAYS,
    SS_BEAM_FROM_FILE,
    SS_BEAM_FROM_IMAGE,
    SS_BEAM_FROM_SKY_MAP
} ss_beam_origin;

/* Initialise a source to {0}. It keeps the last file of each kind open for the next point. */
typedef struct {
    ss_beam_origin origin;
    uint64_t count;
    bool is_on_sky; /* The directions are fixed on the sky, so their angles depend on the time. */
    size_t name_bytes; /* The length of the longest name, or 0 if the directions have no names. */
    double pixel_sr;   /* The solid angle of a HEALPix pixel, or 0 for other directions. */
    ss_beam_directions blank_chunk; /* What all chunks have in common. */

    ss_beam_given_angles given;
    ss_mwa_direction_file *file;
    ss_fits_image image;
    ss_fits_sky_map sky_map;
} ss_beam_source;

/* Checks the `directions` parameters, and opens their file if they have one. */
ss_status ss_beam_source_select(ss_beam_source *source, const ss_beam_params *params,
                                ss_error *err);
void ss_beam_source_release(ss_beam_source *source);

/* Gives the angles of `count` directions of lists, a file or an image, in radians. If they are on
 * the sky, these are their right ascensions and declinations. */
ss_status ss_beam_source_read(const ss_beam_source *source, uint64_t first, int count, double *az,
                              double *za, ss_error *err);
