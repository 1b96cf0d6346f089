/* Stands in for the readers in a build that lacks cfitsio, ERFA or wcslib. It refuses every file.
 */
#include "io/fits/direction_table.h"
#include "io/fits/image.h"
#include "io/fits/metafits.h"
#include "io/fits/sky_map.h"

/* The functions keep the parameters of those that they replace. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static ss_status refuse(const char *path, ss_error *err)
{
    return ss_refuse(err,
                     "%s: this sigsweep was built without cfitsio, ERFA and wcslib, so it cannot "
                     "read FITS files; install libcfitsio-dev, liberfa-dev and wcslib-dev, and "
                     "build it again",
                     path);
}

static ss_status fail_unopened(ss_error *err)
{
    return ss_fail(err, "no FITS file is open");
}

ss_status ss_fits_metafits_read(ss_fits_metafits *metafits, const char *path, ss_error *err)
{
    return refuse(path, err);
}

void ss_fits_metafits_free(ss_fits_metafits *metafits)
{
}

ss_status ss_fits_image_open(ss_fits_image *image, const char *path, ss_error *err)
{
    return refuse(path, err);
}

void ss_fits_image_close(ss_fits_image *image)
{
}

ss_status ss_fits_image_read(const ss_fits_image *image, uint64_t first, int count, double *ra,
                             double *dec, ss_error *err)
{
    return fail_unopened(err);
}

ss_status ss_fits_sky_map_open(ss_fits_sky_map *map, const char *path, ss_error *err)
{
    return refuse(path, err);
}

void ss_fits_sky_map_close(ss_fits_sky_map *map)
{
}

ss_status ss_fits_sky_map_read(ss_fits_sky_map *map, uint64_t first, int count, double *kelvin,
                               ss_error *err)
{
    return fail_unopened(err);
}

ss_status ss_fits_direction_table_open(ss_fits_direction_table *reader, const char *path,
                                       ss_error *err)
{
    return refuse(path, err);
}

void ss_fits_direction_table_close(ss_fits_direction_table *reader)
{
}

ss_status ss_fits_direction_table_read(ss_fits_direction_table *reader, uint64_t first, int count,
                                       double *az, double *za, ss_error *err)
{
    return fail_unopened(err);
}

ss_status ss_fits_direction_table_read_names(ss_fits_direction_table *reader, uint64_t first,
                                             int count, char *names, ss_error *err)
{
    return fail_unopened(err);
}

// NOLINTEND(misc-unused-parameters)
