#include "io/fits/direction_table.h"

#include "io/fits/column.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* So few rows stay in cfitsio's buffers while one column after another is read. */
enum { BLOCK_ROWS = 256 };

struct ss_fits_direction_source {
    ss_fits_file *file;
    ss_beam_coordinates coordinates;
    ss_fits_column angles[SS_MWA_ANGLES], names;
};
typedef struct ss_fits_direction_source direction_source;

/* Selects two columns as the angles, and says whether the table has both. */
static bool select_angles(direction_source *source, const char *az, const char *za)
{
    source->angles[SS_MWA_AZ] = ss_fits_column_named(source->file, az);
    source->angles[SS_MWA_ZA] = ss_fits_column_named(source->file, za);
    return source->angles[SS_MWA_AZ].number && source->angles[SS_MWA_ZA].number;
}

static ss_status require_degrees(const ss_fits_column *column, ss_error *err)
{
    if (ss_fits_is_one_of(column->unit.text, "deg|degree|degrees"))
        return SS_OK;
    return ss_refuse(err,
                     "the column %s has %s%s; give it the unit deg in TUNIT%d if it is in "
                     "degrees, or name the columns ra_deg and dec_deg",
                     column->name.text, column->unit.text[0] ? "the unit " : "no unit",
                     column->unit.text, column->number);
}

/* The names that catalogues use do not give the unit, so TUNIT must. */
static ss_status find_catalogue_angles(direction_source *source, ss_error *err)
{
    static const char *const pairs[][SS_MWA_ANGLES] = {{"RAJ2000", "DEJ2000"}, {"RA", "DEC"}};
    bool has_pair = false;
    source->coordinates = SS_BEAM_J2000_DEG;
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        if (!select_angles(source, pairs[i][SS_MWA_AZ], pairs[i][SS_MWA_ZA]))
            continue;
        has_pair = true;
        if (!require_degrees(&source->angles[SS_MWA_AZ], err) &&
            !require_degrees(&source->angles[SS_MWA_ZA], err))
            return SS_OK;
    }
    return has_pair ? err->status
                    : ss_refuse(err, "the table needs the columns " SS_MWA_ANGLE_NAMES
                                     ", or in degrees RA and DEC, or RAJ2000 and DEJ2000");
}

static ss_status find_angles(direction_source *source, ss_error *err)
{
    static const ss_beam_coordinates order[] = {SS_BEAM_LOCAL_RAD, SS_BEAM_LOCAL_DEG,
                                                SS_BEAM_J2000_DEG};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        source->coordinates = order[i];
        if (select_angles(source, ss_mwa_angle_name(SS_MWA_AZ, order[i]),
                          ss_mwa_angle_name(SS_MWA_ZA, order[i])))
            return SS_OK;
    }
    return find_catalogue_angles(source, err);
}

static ss_status find_columns(direction_source *source, ss_error *err)
{
    if (find_angles(source, err) || ss_fits_require_reals(&source->angles[SS_MWA_AZ], 1, err) ||
        ss_fits_require_reals(&source->angles[SS_MWA_ZA], 1, err))
        return err->status;
    source->names = ss_fits_column_named(source->file, "name");
    if (source->names.is_text && ss_fits_require_text(&source->names, err))
        return err->status;
    return source->coordinates == SS_BEAM_J2000_DEG ? ss_fits_require_j2000(source->file, err)
                                                    : SS_OK;
}

static ss_status read_angle(const direction_source *source, ss_mwa_angle angle, uint64_t first,
                            int count, double *values, ss_error *err)
{
    const ss_fits_column *column = &source->angles[angle];
    if (ss_fits_read_reals(source->file, column, first, count, values, err))
        return err->status;
    for (int i = 0; i < count; i++) {
        const uint64_t row = first + (uint64_t)i + 1;
        if (isnan(values[i]))
            return ss_refuse(err, "row %" PRIu64 ": %s is NaN, null or infinite", row,
                             column->name.text);
        if (ss_mwa_angle_to_radians(angle, source->coordinates, column->resolution, &values[i],
                                    err))
            return ss_error_locate(err, "row %" PRIu64, row);
    }
    return SS_OK;
}

static ss_status read_directions(const direction_source *source, uint64_t first, int count,
                                 double *az, double *za, ss_error *err)
{
    for (int64_t done = 0; done < count; done += BLOCK_ROWS) {
        const int rows = (int)ss_min(BLOCK_ROWS, count - done);
        if (read_angle(source, SS_MWA_AZ, first + (uint64_t)done, rows, az + done, err) ||
            read_angle(source, SS_MWA_ZA, first + (uint64_t)done, rows, za + done, err))
            return err->status;
    }
    return SS_OK;
}

/* Checks a block of rows, and raises `name_bytes` to the length of its longest name. */
static ss_status scan_block(const direction_source *source, uint64_t first, int count,
                            size_t *name_bytes, ss_error *err)
{
    double az[BLOCK_ROWS], za[BLOCK_ROWS];
    if (read_directions(source, first, count, az, za, err))
        return err->status;
    for (int i = 0; i < count && source->names.is_text; i++) {
        char name[SS_FITS_MAX_TEXT_BYTES + 1];
        if (ss_fits_read_text(source->file, &source->names, first + (uint64_t)i, name, err))
            return err->status;
        if (strlen(name) > *name_bytes)
            *name_bytes = strlen(name);
    }
    return SS_OK;
}

static ss_status scan_table(direction_source *source, ss_mwa_direction_layout *layout,
                            ss_error *err)
{
    while (!ss_fits_is_table(source->file))
        if (ss_fits_next_hdu(source->file, "table of directions", err))
            return err->status;
    if (ss_fits_count_rows(source->file, &layout->count, err) || find_columns(source, err))
        return err->status;
    if (layout->count == 0)
        return ss_refuse(err, "the table has no rows");
    layout->is_j2000 = source->coordinates == SS_BEAM_J2000_DEG;
    for (uint64_t first = 0; first < layout->count; first += BLOCK_ROWS) {
        const int count = (int)ss_min(BLOCK_ROWS, (int64_t)(layout->count - first));
        if (scan_block(source, first, count, &layout->name_bytes, err))
            return err->status;
    }
    return SS_OK;
}

ss_status ss_fits_direction_table_open(ss_fits_direction_table *reader, const char *path,
                                       ss_error *err)
{
    reader->source = ss_calloc(sizeof *reader->source, err);
    if (!reader->source)
        return err->status;
    reader->source->file = ss_fits_open(path, err);
    if (!reader->source->file)
        return err->status;
    if (scan_table(reader->source, &reader->layout, err))
        return ss_error_locate(err, "%s", path);
    ss_fits_suspend(reader->source->file);
    return SS_OK;
}

void ss_fits_direction_table_close(ss_fits_direction_table *reader)
{
    if (reader->source)
        ss_fits_close(reader->source->file);
    free(reader->source);
    *reader = (ss_fits_direction_table){0};
}

ss_status ss_fits_direction_table_read(ss_fits_direction_table *reader, uint64_t first, int count,
                                       double *az, double *za, ss_error *err)
{
    ss_status status = ss_fits_resume(reader->source->file, err);
    if (status == SS_OK)
        status = read_directions(reader->source, first, count, az, za, err);
    return ss_fits_finish_read(reader->source->file, status, err);
}

static ss_status read_name(const ss_fits_direction_table *reader, uint64_t row, char *padded,
                           ss_error *err)
{
    char name[SS_FITS_MAX_TEXT_BYTES + 1];
    if (ss_fits_read_text(reader->source->file, &reader->source->names, row, name, err))
        return err->status;
    if (strlen(name) > reader->layout.name_bytes)
        return ss_fail(err, "the file has changed since it was opened");
    strncpy(padded, name, reader->layout.name_bytes);
    return SS_OK;
}

ss_status ss_fits_direction_table_read_names(ss_fits_direction_table *reader, uint64_t first,
                                             int count, char *names, ss_error *err)
{
    const size_t bytes = reader->layout.name_bytes;
    if (bytes == 0)
        return SS_OK;
    ss_status status = ss_fits_resume(reader->source->file, err);
    for (size_t i = 0; i < (size_t)count && status == SS_OK; i++)
        status = read_name(reader, first + i, names + i * bytes, err);
    return ss_fits_finish_read(reader->source->file, status, err);
}
