/* Fuzzes the reader of FITS images and their coordinates. Each input is a text as in fits_text.h.
 */
#include "io/fits/image.h"
#include "tests/fuzz/fits_text.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/target.h"

#include <string.h>

/* Requires that the pixel has both coordinates, or neither. */
static void check_pixel(const ss_fits_image *image, uint64_t pixel)
{
    double ra, dec;
    ss_error err;
    SS_FUZZ_REQUIRE(ss_fits_image_read(image, pixel, 1, &ra, &dec, &err) == SS_OK, err.message);
    SS_FUZZ_REQUIRE((isnan(ra) && isnan(dec)) || (isfinite(ra) && isfinite(dec)), image->path);
}

static void check_rotation(const ss_fits_image *image)
{
    for (int row = 0; row < 3; row++) {
        const double *axis = image->to_j2000.of[row];
        SS_FUZZ_REQUIRE(fabs(hypot(axis[0], hypot(axis[1], axis[2])) - 1) < 1e-6, image->path);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = ss_fuzz_write_fits(data, size);
    ss_fits_image image = {0};
    ss_error err;
    if (ss_fits_image_open(&image, path, &err) != SS_OK) {
        ss_fuzz_check_refusal(&err, path);
        return SS_FUZZ_TRIED;
    }
    SS_FUZZ_REQUIRE(strlen(image.header) == (size_t)image.cards * SS_FITS_CARD_BYTES, path);
    SS_FUZZ_REQUIRE(isnan(image.frequency_hz) || image.frequency_hz > 0, path);
    if (image.is_zenithal)
        check_rotation(&image);
    const uint64_t count = image.columns * image.rows;
    check_pixel(&image, 0);
    check_pixel(&image, count / 2);
    check_pixel(&image, count - 1);
    ss_fits_image_close(&image);
    return SS_FUZZ_TRIED;
}
