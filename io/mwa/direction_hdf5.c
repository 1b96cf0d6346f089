#include "io/mwa/direction_hdf5.h"

#include "io/mwa/names_hdf5.h"

#include <inttypes.h>

enum { CHECKED_AT_EACH_END = 4096 };

static const char *name_of(const ss_mwa_direction_hdf5 *reader, ss_mwa_angle angle)
{
    return ss_mwa_angle_name(angle, reader->coordinates[angle]);
}

static ss_status read_angle(const ss_mwa_direction_hdf5 *reader, hid_t file, ss_mwa_angle angle,
                            uint64_t first, int count, double *values, ss_error *err)
{
    if (!ss_hdf5_read_extent(file, name_of(reader, angle), first, count, values))
        return ss_fail(err, "%s: cannot read %s", reader->path, name_of(reader, angle));
    for (int i = 0; i < count; i++)
        if (ss_mwa_angle_to_radians(angle, reader->coordinates[angle], 0, &values[i], err))
            return ss_error_locate(err, "%s: direction %" PRIu64, reader->path, first + i);
    return SS_OK;
}

/* The file may be too large to read twice, but a wrong unit shows in its first or last values. */
static ss_status check_ends(const ss_mwa_direction_hdf5 *reader, hid_t file, ss_error *err)
{
    double values[CHECKED_AT_EACH_END];
    const int count = reader->layout.count < CHECKED_AT_EACH_END ? (int)reader->layout.count
                                                                 : CHECKED_AT_EACH_END;
    for (int angle = 0; count && angle < SS_MWA_ANGLES; angle++)
        if (read_angle(reader, file, angle, 0, count, values, err) ||
            read_angle(reader, file, angle, reader->layout.count - count, count, values, err))
            return err->status;
    return SS_OK;
}

/* Says whether the file holds the angle in these coordinates, and gives its shape if so. */
static bool find_dataset(ss_mwa_direction_hdf5 *reader, hid_t file, ss_mwa_angle angle,
                         ss_beam_coordinates coordinates, ss_hdf5_shape *shape)
{
    reader->coordinates[angle] = coordinates;
    return ss_hdf5_read_shape(file, name_of(reader, angle), shape);
}

/* Says whether the file holds both angles. Radians come before degrees, and local angles before
 * J2000 coordinates. */
static bool find_datasets(ss_mwa_direction_hdf5 *reader, hid_t file,
                          ss_hdf5_shape shapes[SS_MWA_ANGLES])
{
    for (int angle = 0; angle < SS_MWA_ANGLES; angle++)
        if (!find_dataset(reader, file, angle, SS_BEAM_LOCAL_RAD, &shapes[angle]) &&
            !find_dataset(reader, file, angle, SS_BEAM_LOCAL_DEG, &shapes[angle]))
            reader->layout.is_j2000 = true;
    for (int angle = 0; reader->layout.is_j2000 && angle < SS_MWA_ANGLES; angle++)
        if (!find_dataset(reader, file, angle, SS_BEAM_J2000_DEG, &shapes[angle]))
            return false;
    return true;
}

static bool has_both(hid_t file, const char *a, const char *b)
{
    return H5Lexists(file, a, H5P_DEFAULT) > 0 && H5Lexists(file, b, H5P_DEFAULT) > 0;
}

static ss_status refuse_missing_angles(hid_t file, const char *path, ss_error *err)
{
    if (has_both(file, "ra_deg", "dec_deg"))
        return ss_refuse(err,
                         "%s: ra_deg and dec_deg must be arrays of numbers, and not sexagesimal or "
                         "other text; " SS_MWA_USE_DEGREES,
                         path);
    if (has_both(file, "ra", "dec") || has_both(file, "RA", "DEC") || has_both(file, "RA", "Dec"))
        return ss_mwa_refuse_unitless_angles(path, err);
    return ss_refuse(err, "%s needs arrays of numbers named " SS_MWA_ANGLE_NAMES, path);
}

static ss_status inspect_angles(ss_mwa_direction_hdf5 *reader, hid_t file, ss_error *err)
{
    const char *path = reader->path;
    ss_hdf5_shape shapes[SS_MWA_ANGLES];
    if (!find_datasets(reader, file, shapes))
        return refuse_missing_angles(file, path, err);
    for (int angle = 0; angle < SS_MWA_ANGLES; angle++)
        if (shapes[angle].ndim != 1)
            return ss_refuse(err, "%s: %s has %d axes, and must have one", path,
                             name_of(reader, angle), shapes[angle].ndim);
    reader->layout.count = shapes[SS_MWA_AZ].dims[0];
    if (shapes[SS_MWA_ZA].dims[0] != reader->layout.count)
        return ss_refuse(
            err, "%s: %s has %" PRIu64 " values, and %s has %" PRIu64 "; each direction needs both",
            path, name_of(reader, SS_MWA_AZ), reader->layout.count, name_of(reader, SS_MWA_ZA),
            (uint64_t)shapes[SS_MWA_ZA].dims[0]);
    return check_ends(reader, file, err);
}

static ss_status inspect(hid_t file, void *context, ss_error *err)
{
    ss_mwa_direction_hdf5 *reader = context;
    if (inspect_angles(reader, file, err))
        return err->status;
    /* A longer file is about to be refused, so its names are not worth reading. */
    if ((double)reader->layout.count <= SS_BEAM_MAX_DIRECTIONS)
        reader->layout.name_bytes = ss_mwa_names_hdf5_measure(file, reader->layout.count);
    return SS_OK;
}

ss_status ss_mwa_direction_hdf5_open(ss_mwa_direction_hdf5 *reader, const char *path, ss_error *err)
{
    *reader = (ss_mwa_direction_hdf5){.path = path};
    return ss_hdf5_visit(path, inspect, reader, err);
}

typedef struct {
    const ss_mwa_direction_hdf5 *reader;
    uint64_t first;
    int count;
    double *az, *za;
    char *names;
} read_request;

static ss_status read_angles(hid_t file, void *context, ss_error *err)
{
    const read_request *request = context;
    if (read_angle(request->reader, file, SS_MWA_AZ, request->first, request->count, request->az,
                   err))
        return err->status;
    return read_angle(request->reader, file, SS_MWA_ZA, request->first, request->count, request->za,
                      err);
}

ss_status ss_mwa_direction_hdf5_read(const ss_mwa_direction_hdf5 *reader, uint64_t first, int count,
                                     double *az, double *za, ss_error *err)
{
    return ss_hdf5_visit(reader->path, read_angles,
                         &(read_request){reader, first, count, az, za, NULL}, err);
}

static ss_status read_names(hid_t file, void *context, ss_error *err)
{
    const read_request *request = context;
    if (ss_mwa_names_hdf5_read(file, request->first, request->count,
                               request->reader->layout.name_bytes, request->names, err))
        return ss_error_locate(err, "%s", request->reader->path);
    return SS_OK;
}

ss_status ss_mwa_direction_hdf5_read_names(const ss_mwa_direction_hdf5 *reader, uint64_t first,
                                           int count, char *names, ss_error *err)
{
    return ss_hdf5_visit(reader->path, read_names,
                         &(read_request){reader, first, count, NULL, NULL, names}, err);
}
