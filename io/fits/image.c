#include "io/fits/image.h"

#include "engines/beam/directions.h"
#include "io/fits/wcs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wcslib/wcs.h>

enum { MAX_AXES = 9, BLOCK_PIXELS = 256 };

/* Moves to the first HDU that holds an image, and gives the lengths of its axes. */
static ss_status find_image(ss_fits_file *file, LONGLONG lengths[MAX_AXES], ss_error *err)
{
    int axes = 0, code = 0;
    while (ss_fits_is_table(file) || (!fits_get_img_dim(file->handle, &axes, &code) && axes == 0))
        if (ss_fits_next_hdu(file, "image", err))
            return err->status;
    if (code || fits_get_img_sizell(file->handle, MAX_AXES, lengths, &code))
        return ss_fits_refuse_code(code, "the size of the image", err);
    if (axes < 2 || axes > MAX_AXES)
        return ss_refuse(err, "NAXIS is %d, and an image must have 2 to %d axes", axes, MAX_AXES);
    if (lengths[0] < 1 || lengths[1] < 1 ||
        (double)lengths[0] * (double)lengths[1] > SS_BEAM_MAX_DIRECTIONS)
        return ss_refuse(err, "the image has %lld by %lld pixels; a job takes 1 to %g directions",
                         lengths[0], lengths[1], SS_BEAM_MAX_DIRECTIONS);
    return SS_OK;
}

/* Gives the header that a tile-compressed image had before compression, and returns cfitsio's
 * status. fits_convert_hdr2str does that too, but it allocates the whole image. */
static int restore_header(const ss_fits_file *file, char **text, int *cards)
{
    fitsfile *copy;
    int code = 0, ignored = 0;
    if (fits_create_file(&copy, "mem://", &code))
        return code;
    fits_img_decompress_header(file->handle, copy, &code);
    fits_hdr2str(copy, 0, NULL, 0, text, cards, &code);
    fits_modify_key_lng(copy, "NAXIS1", 0, NULL, &ignored); /* Closing now adds no pixels. */
    fits_close_file(copy, &ignored);
    return code;
}

static ss_status keep_header(const char *text, int cards, ss_fits_image *image, ss_error *err)
{
    image->cards = cards - 1; /* The last card is END. */
    const size_t bytes = (size_t)image->cards * SS_FITS_CARD_BYTES;
    image->header = ss_calloc(bytes + 1, err);
    if (!image->header)
        return err->status;
    for (size_t i = 0; i < bytes; i++)
        image->header[i] = text[i] >= ' ' && text[i] <= '~' ? text[i] : '?';
    return SS_OK;
}

static ss_status read_header(const ss_fits_file *file, ss_fits_image *image, ss_error *err)
{
    char *text = NULL;
    int cards = 0, code = 0, ignored = 0;
    if (fits_is_compressed_image(file->handle, &code))
        code = restore_header(file, &text, &cards);
    else
        fits_hdr2str(file->handle, 0, NULL, 0, &text, &cards, &code);
    const ss_status status = code || !text ? ss_fits_refuse_code(code, "the image's header", err)
                                           : keep_header(text, cards, image, err);
    fits_free_memory(text, &ignored);
    return status;
}

/* Returns NaN for what is not a unit of frequency. */
static double hz_per_unit(const char *unit)
{
    static const char *const units[] = {"Hz", "kHz", "MHz", "GHz"};
    for (int i = 0; i < (int)(sizeof units / sizeof *units); i++)
        if (strcasecmp(unit, units[i]) == 0)
            return pow(1000, i);
    return *unit ? NAN : 1;
}

static double axis_number(const ss_fits_file *file, const char *stem, int axis, double missing)
{
    return ss_fits_keyword_number(file, ss_fits_numbered(stem, axis).text, missing);
}

/* Returns the frequency of an axis's first pixel, or NaN if the axis is not one of frequency. */
static double axis_frequency_hz(const ss_fits_file *file, int axis)
{
    const ss_fits_text type = ss_fits_keyword_text(file, ss_fits_numbered("CTYPE", axis).text),
                       unit = ss_fits_keyword_text(file, ss_fits_numbered("CUNIT", axis).text);
    if (strncasecmp(type.text, "FREQ", 4) != 0 || ss_fits_is_one_of(type.text, "FREQ-TAB"))
        return NAN;
    char pc[FLEN_KEYWORD], cd[FLEN_KEYWORD];
    snprintf(pc, sizeof pc, "PC%d_", axis);
    snprintf(cd, sizeof cd, "CD%d_", axis);
    const double width = axis_number(
        file, cd, axis, axis_number(file, "CDELT", axis, 1) * axis_number(file, pc, axis, 1));
    const double offset = (1 - axis_number(file, "CRPIX", axis, 1)) * width;
    return (axis_number(file, "CRVAL", axis, NAN) + offset) * hz_per_unit(unit.text);
}

static double frequency_hz(const ss_fits_file *file, const LONGLONG lengths[MAX_AXES])
{
    double hz = NAN;
    for (int axis = 3; axis <= MAX_AXES && isnan(hz); axis++)
        if (lengths[axis - 1] == 1)
            hz = axis_frequency_hz(file, axis);
    if (isnan(hz))
        hz = ss_fits_keyword_number(file, "FREQ", NAN);
    return hz > 0 && isfinite(hz) ? hz : NAN;
}

static ss_status describe_image(ss_fits_file *file, ss_fits_image *image, ss_error *err)
{
    /* A header may describe more axes than the data have. Those have one pixel. */
    LONGLONG lengths[MAX_AXES];
    for (int i = 0; i < MAX_AXES; i++)
        lengths[i] = 1;
    if (find_image(file, lengths, err) || read_header(file, image, err))
        return err->status;
    image->columns = (uint64_t)lengths[0];
    image->rows = (uint64_t)lengths[1];
    image->frequency_hz = frequency_hz(file, lengths);
    return ss_fits_wcs_read(file, image, err);
}

static ss_status read_file(ss_fits_image *image, ss_error *err)
{
    ss_fits_file *file = ss_fits_open(image->path, err);
    if (!file)
        return err->status;
    const ss_status status = describe_image(file, image, err);
    ss_fits_close(file);
    return status ? ss_error_locate(err, "%s", image->path) : SS_OK;
}

ss_status ss_fits_image_open(ss_fits_image *image, const char *path, ss_error *err)
{
    if (image->path && strcmp(image->path, path) == 0)
        return SS_OK;
    ss_fits_image_close(image);
    image->path = strdup(path);
    const ss_status status =
        image->path ? read_file(image, err) : ss_out_of_memory(err, strlen(path));
    if (status)
        ss_fits_image_close(image);
    return status;
}

void ss_fits_image_close(ss_fits_image *image)
{
    ss_fits_wcs_free(image->wcs);
    free(image->header);
    free(image->path);
    *image = (ss_fits_image){0};
}

static ss_status read_block(const ss_fits_image *image, uint64_t first, int count, double *ra,
                            double *dec, ss_error *err)
{
    double pixels[BLOCK_PIXELS][2] = {{0}}, plane[BLOCK_PIXELS][2], world[BLOCK_PIXELS][2];
    double phi[BLOCK_PIXELS], theta[BLOCK_PIXELS];
    int is_off_sphere[BLOCK_PIXELS];
    for (int i = 0; i < count; i++) {
        const uint64_t pixel = first + (uint64_t)i, row = pixel / image->columns;
        pixels[i][0] = (double)(pixel - row * image->columns + 1);
        pixels[i][1] = (double)(row + 1);
    }
    const int code = wcsp2s(image->wcs, count, 2, (double *)pixels, (double *)plane, phi, theta,
                            (double *)world, is_off_sphere);
    if (code && code != WCSERR_BAD_PIX)
        return ss_fail(err, "%s: cannot place the pixels: %s", image->path, wcs_errmsg[code]);
    for (int i = 0; i < count; i++) {
        const double longitude = world[i][image->wcs->lng], latitude = world[i][image->wcs->lat];
        const bool is_placed = !is_off_sphere[i] && isfinite(longitude + latitude);
        ra[i] = is_placed ? ss_beam_radians(longitude) : NAN;
        dec[i] = is_placed ? ss_beam_radians(latitude) : NAN;
    }
    return SS_OK;
}

ss_status ss_fits_image_read(const ss_fits_image *image, uint64_t first, int count, double *ra,
                             double *dec, ss_error *err)
{
    for (int64_t done = 0; done < count; done += BLOCK_PIXELS)
        if (read_block(image, first + (uint64_t)done, (int)ss_min(BLOCK_PIXELS, count - done),
                       ra + done, dec + done, err))
            return err->status;
    return SS_OK;
}
