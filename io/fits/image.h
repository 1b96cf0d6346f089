/* Reads where the pixels of a FITS image lie on the sky, from the world coordinate system (WCS) in
 * its header. The pixels' values are never read. */
#pragma once

#include "core/error.h"
#include "engines/beam/projection.h"

enum { SS_FITS_CARD_BYTES = 80 };

/* Initialise an image to {0}. */
typedef struct {
    char *path;
    uint64_t columns, rows; /* The lengths of the first two axes, which are the celestial ones. */
    double frequency_hz;    /* The frequency of the image, or NaN if it has not exactly one. */
    char *header;           /* The header's cards, without END and without separators. */
    int cards;

    /* The engine can place the pixels itself, from `projection` and `to_j2000`. */
    bool is_zenithal;
    ss_beam_projection projection;
    ss_beam_rotation to_j2000; /* It turns the vectors of ss_beam_deproject into J2000's. */

    struct wcsprm *wcs;
} ss_fits_image;

/* Reads and checks a file's header, unless the struct already holds it. */
ss_status ss_fits_image_open(ss_fits_image *image, const char *path, ss_error *err);
void ss_fits_image_close(ss_fits_image *image);

/* Gives the J2000 coordinates in radians of `count` pixels from number `first` on, row by row. Both
 * are NaN for a pixel that is off the sphere. This serves every projection, through wcslib. */
ss_status ss_fits_image_read(const ss_fits_image *image, uint64_t first, int count, double *ra,
                             double *dec, ss_error *err);
