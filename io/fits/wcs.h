/* Finds the celestial coordinates in an image's header, through wcslib. */
#pragma once

#include "io/fits/image.h"
#include "io/fits/keyword.h"

/* Checks the coordinates of the current HDU, whose header and size `image` holds. It then sets the
 * image's `wcs`, `is_zenithal`, `projection` and `to_j2000`. */
ss_status ss_fits_wcs_read(const ss_fits_file *file, ss_fits_image *image, ss_error *err);
void ss_fits_wcs_free(struct wcsprm *wcs);
