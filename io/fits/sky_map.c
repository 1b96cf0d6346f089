#include "io/fits/sky_map.h"

#include "io/fits/column.h"

#include <erfa.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* HEALPix marks a blank pixel with this value, which may have been rounded to f32. */
#define BLANK (-1.6375e30)
#define BLANK_TOLERANCE 1e-5

struct ss_fits_sky_source {
    ss_fits_file *file;
    ss_fits_column column;
    double kelvin_per_unit;
};

static ss_status check_scheme(const ss_fits_file *file, ss_error *err)
{
    const ss_fits_text type = ss_fits_keyword_text(file, "PIXTYPE"),
                       scheme = ss_fits_keyword_text(file, "INDXSCHM");
    if (type.text[0] && !ss_fits_is_one_of(type.text, "HEALPIX"))
        return ss_refuse(err, "PIXTYPE is %s, and must be HEALPIX", type.text);
    if (scheme.text[0] && !ss_fits_is_one_of(scheme.text, "IMPLICIT"))
        return ss_refuse(err,
                         "INDXSCHM is %s, and must be IMPLICIT; write the whole sky, with blank "
                         "pixels where there are no data",
                         scheme.text);
    return SS_OK;
}

static ss_status read_pixels(const ss_fits_file *file, ss_beam_healpix *pixels, ss_error *err)
{
    const ss_fits_text ordering = ss_fits_keyword_text(file, "ORDERING");
    if (!ordering.text[0])
        return ss_refuse(err,
                         "the keyword ORDERING is missing; a HEALPix map gives RING or NESTED");
    if (!ss_fits_is_one_of(ordering.text, "RING|NESTED|NEST"))
        return ss_refuse(err, "ORDERING is %s, and must be RING or NESTED", ordering.text);
    double nside;
    if (ss_fits_require_number(file, "NSIDE", 1, SS_BEAM_MAX_NSIDE, &nside, err))
        return err->status;
    if (nside != floor(nside))
        return ss_refuse(err, "NSIDE is %g, and must be a whole number", nside);
    *pixels = (ss_beam_healpix){(int64_t)nside, !ss_fits_is_one_of(ordering.text, "RING")};
    if (pixels->nested && (pixels->nside & (pixels->nside - 1)))
        return ss_refuse(err, "NSIDE is %.0f, and must be a power of 2 in a NESTED map", nside);
    return SS_OK;
}

static ss_status check_column(const ss_fits_column *column, uint64_t rows, int64_t nside,
                              ss_error *err)
{
    if (!column->is_real)
        return ss_refuse(err, "the table's first column must hold real numbers");
    const uint64_t count = rows * column->repeat, expected = (uint64_t)(12 * nside * nside);
    if (count != expected)
        return ss_refuse(err,
                         "the map has %" PRIu64 " pixels, but NSIDE %" PRId64 " needs %" PRIu64,
                         count, nside, expected);
    return SS_OK;
}

/* The matrix's columns are the galactic frame's axes in J2000. */
static ss_beam_rotation galactic_to_j2000(void)
{
    static const double longitudes[3] = {0, SS_PI / 2, 0}, latitudes[3] = {0, 0, SS_PI / 2};
    ss_beam_rotation rotation;
    for (int column = 0; column < 3; column++) {
        double ra, dec, axis[3];
        eraG2icrs(longitudes[column], latitudes[column], &ra, &dec);
        eraS2c(ra, dec, axis);
        for (int row = 0; row < 3; row++)
            rotation.of[row][column] = axis[row];
    }
    return rotation;
}

static ss_status read_frame(const ss_fits_file *file, ss_beam_rotation *to_j2000, ss_error *err)
{
    const ss_fits_text system = ss_fits_keyword_text(file, "COORDSYS");
    if (!system.text[0])
        return ss_refuse(err, "the keyword COORDSYS is missing; set it to C for an equatorial map "
                              "or G for a galactic one, as coord does in healpy's write_map");
    if (ss_fits_is_one_of(system.text, "G|GALACTIC")) {
        *to_j2000 = galactic_to_j2000();
        return SS_OK;
    }
    if (!ss_fits_is_one_of(system.text, "C|Q|CELESTIAL|EQUATORIAL|ICRS"))
        return ss_refuse(err, "COORDSYS is %s%s, and must be C (equatorial) or G (galactic)",
                         system.text, ss_fits_is_one_of(system.text, "E") ? " (ecliptic)" : "");
    *to_j2000 = (ss_beam_rotation){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return ss_fits_require_j2000(file, err);
}

/* Says whether what follows a unit only names a scale of temperature, as in K_CMB or "mK, antenna".
 */
static bool is_scale_name(const char *suffix)
{
    return !*suffix || ss_fits_is_one_of(suffix + strspn(suffix, "_, "),
                                         "CMB|RJ|B|TB|A|ANT|ANTENNA|THERMO|THERMODYNAMIC");
}

static ss_status parse_unit(const char *unit, double *kelvin_per_unit, ss_error *err)
{
    static const struct {
        const char *name;
        double kelvin;
    } units[] = {{"K", 1},     {"kelvin", 1}, {"mK", 1e-3},
                 {"uK", 1e-6}, {"muK", 1e-6}, {"microK", 1e-6}};
    *kelvin_per_unit = 1;
    if (!*unit || ss_fits_is_one_of(unit, "unknown"))
        return SS_OK;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        const size_t length = strlen(units[i].name);
        if (strncasecmp(unit, units[i].name, length) == 0 && is_scale_name(unit + length)) {
            *kelvin_per_unit = units[i].kelvin;
            return SS_OK;
        }
    }
    return ss_refuse(err, "TUNIT1 is %s, and must be a brightness temperature in K, mK or uK",
                     unit);
}

static ss_status read_headers(ss_fits_sky_map *map, ss_error *err)
{
    struct ss_fits_sky_source *source = map->source;
    ss_fits_file *file = source->file;
    uint64_t rows;
    if (ss_fits_next_hdu(file, "HEALPix table in HDU 2", err) ||
        ss_fits_count_rows(file, &rows, err))
        return err->status;
    source->column = ss_fits_column_at(file, 1);
    if (check_scheme(file, err) || read_pixels(file, &map->pixels, err) ||
        check_column(&source->column, rows, map->pixels.nside, err) ||
        read_frame(file, &map->to_j2000, err))
        return err->status;
    return parse_unit(source->column.unit.text, &source->kelvin_per_unit, err);
}

static ss_status open_source(ss_fits_sky_map *map, ss_error *err)
{
    map->source = ss_calloc(sizeof *map->source, err);
    if (!map->source)
        return err->status;
    map->source->file = ss_fits_open(map->path, err);
    if (!map->source->file)
        return err->status;
    if (read_headers(map, err))
        return ss_error_locate(err, "%s", map->path);
    ss_fits_suspend(map->source->file);
    return SS_OK;
}

ss_status ss_fits_sky_map_open(ss_fits_sky_map *map, const char *path, ss_error *err)
{
    if (map->path && strcmp(map->path, path) == 0)
        return SS_OK;
    ss_fits_sky_map_close(map);
    map->path = strdup(path);
    const ss_status status =
        map->path ? open_source(map, err) : ss_out_of_memory(err, strlen(path));
    if (status)
        ss_fits_sky_map_close(map);
    return status;
}

void ss_fits_sky_map_close(ss_fits_sky_map *map)
{
    if (map->source)
        ss_fits_close(map->source->file);
    free(map->source);
    free(map->path);
    *map = (ss_fits_sky_map){0};
}

static ss_status read_kelvin(const struct ss_fits_sky_source *source, uint64_t first, int count,
                             double *kelvin, ss_error *err)
{
    if (ss_fits_resume(source->file, err) ||
        ss_fits_read_reals(source->file, &source->column, first, count, kelvin, err))
        return err->status;
    for (int i = 0; i < count; i++) {
        const bool is_blank = fabs(kelvin[i] / BLANK - 1) < BLANK_TOLERANCE;
        kelvin[i] = is_blank ? NAN : kelvin[i] * source->kelvin_per_unit;
    }
    return SS_OK;
}

ss_status ss_fits_sky_map_read(ss_fits_sky_map *map, uint64_t first, int count, double *kelvin,
                               ss_error *err)
{
    const ss_status status = read_kelvin(map->source, first, count, kelvin, err);
    return ss_fits_finish_read(map->source->file, status, err);
}
