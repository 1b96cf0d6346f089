#include "io/mwa/direction_csv.h"

#include "core/text.h"
#include "io/mwa/names.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_PREAMBLE_ROWS = 1000, /* The header must lie within this many rows. */
    SEEK_INTERVAL = 4096      /* The number of directions between entries of the seek index. */
};

/* A zenith angle above this many radians may be a rounded horizon. Only then are its digits
 * counted, which is slow. */
#define NEAR_HORIZON_RAD 1.57

static const char *name_of(const ss_mwa_direction_csv *reader, ss_mwa_angle angle)
{
    return ss_mwa_angle_name(angle, reader->coordinates[angle]);
}

/* In UTF-8, the bytes 0xC3 to 0xD4 start the accented, Greek and Cyrillic letters. They count as
 * letters, so that a column of offsets, whose heading starts with a delta, is not taken for an
 * angle. */
static bool is_letter_or_digit(unsigned char byte)
{
    return isalnum(byte) || (byte >= 0xC3 && byte <= 0xD4);
}

/* Compares a heading with a name by its letters and digits alone, so that "Az (deg)" is az_deg. */
static bool is_named(const char *field, const char *name)
{
    for (; *field; field++)
        if (is_letter_or_digit((unsigned char)*field)) {
            name += *name == '_';
            if (tolower((unsigned char)*field) != *name++)
                return false;
        }
    return *name == '\0';
}

/* Returns the first column of this row that has the heading, or -1. */
static int find_heading(const ss_csv *csv, const char *name)
{
    for (int i = 0; i < csv->count; i++)
        if (is_named(csv->fields[i], name))
            return i;
    return -1;
}

/* Returns the number of fields in this row that name the angle in these coordinates, and records
 * the last of them as its column. */
static int find_column(ss_mwa_direction_csv *reader, ss_mwa_angle angle,
                       ss_beam_coordinates coordinates)
{
    int found = 0;
    for (int i = 0; i < reader->csv.count; i++)
        if (is_named(reader->csv.fields[i], ss_mwa_angle_name(angle, coordinates))) {
            reader->columns[angle] = i;
            reader->coordinates[angle] = coordinates;
            found++;
        }
    return found;
}

/* Counts the columns of each angle, and says whether this row names both in the kind of coordinates
 * that the layout asks for. Radians come before degrees, and a row that names both local angles is
 * never a header of J2000 coordinates. */
static bool find_columns(ss_mwa_direction_csv *reader, int found[SS_MWA_ANGLES])
{
    for (int angle = 0; angle < SS_MWA_ANGLES; angle++) {
        found[angle] = find_column(reader, angle, SS_BEAM_LOCAL_RAD);
        found[angle] = found[angle] ? found[angle] : find_column(reader, angle, SS_BEAM_LOCAL_DEG);
    }
    if (found[SS_MWA_AZ] && found[SS_MWA_ZA])
        return !reader->layout.is_j2000;
    if (!reader->layout.is_j2000)
        return false;
    for (int angle = 0; angle < SS_MWA_ANGLES; angle++)
        found[angle] = find_column(reader, angle, SS_BEAM_J2000_DEG);
    return found[SS_MWA_AZ] && found[SS_MWA_ZA];
}

/* Sets `header_fields` if this row names both angles. */
static ss_status try_header(ss_mwa_direction_csv *reader, ss_error *err)
{
    const ss_csv *csv = &reader->csv;
    int found[SS_MWA_ANGLES];
    reader->header_fields = find_columns(reader, found) ? csv->count : 0;
    reader->name_column = find_heading(csv, "name");
    reader->has_unitless_angles |= find_heading(csv, "ra") >= 0 && find_heading(csv, "dec") >= 0;
    if (!reader->header_fields || found[SS_MWA_AZ] + found[SS_MWA_ZA] == SS_MWA_ANGLES)
        return SS_OK;
    ss_refuse(err, "two columns are named %s; remove or rename one",
              name_of(reader, found[SS_MWA_AZ] > 1 ? SS_MWA_AZ : SS_MWA_ZA));
    return ss_csv_locate(csv, err);
}

/* Returns the worth of a number's last digit, such as 0.01 for "1.57". */
static double resolution_of(const char *number)
{
    const char *point = strpbrk(number, ".,");
    return pow(10, point ? -(double)strspn(point + 1, "0123456789") : 0);
}

/* Says whether a field begins as 09:18:06, 9h18m or -12 05 44 do. */
static bool is_sexagesimal(const char *field)
{
    const char *digits = strpbrk(field, "0123456789");
    if (!digits)
        return false;
    const char *mark = digits + strspn(digits, "0123456789");
    /* A degree sign begins with 0xC2 in UTF-8, and is 0xB0 in Windows-1252. */
    return strpbrk(mark, "0123456789") && strchr(":hd \xC2\xB0", *mark);
}

static ss_status refuse_angle(const ss_mwa_direction_csv *reader, ss_mwa_angle angle,
                              const char *field, ss_error *err)
{
    return ss_refuse(err, "%s is \"%.40s\", which is %s", name_of(reader, angle), field,
                     reader->layout.is_j2000 && is_sexagesimal(field)
                         ? "sexagesimal; " SS_MWA_USE_DEGREES
                         : "not a number");
}

static ss_status refuse_width(const ss_mwa_direction_csv *reader, ss_error *err)
{
    const ss_csv *csv = &reader->csv;
    const char *advice = "";
    if (csv->separator == ',')
        advice = "; with decimal commas, separate by semicolons";
    else if (csv->separator == ' ' && reader->layout.is_j2000 && csv->count > reader->header_fields)
        advice = "; quote a name that has spaces, and if the angles are "
                 "sexagesimal, " SS_MWA_USE_DEGREES;
    return ss_refuse(err, "the row has %d field%s, and the header has %d%s", csv->count,
                     ss_plural(csv->count), reader->header_fields, advice);
}

/* Checks the current row, and gives its two angles in radians. */
static ss_status convert_row(const ss_mwa_direction_csv *reader, double angles[SS_MWA_ANGLES],
                             ss_error *err)
{
    const ss_csv *csv = &reader->csv;
    if (csv->count > reader->header_fields ||
        (csv->separator == ' ' && csv->count != reader->header_fields))
        return refuse_width(reader, err);
    for (int angle = 0; angle < SS_MWA_ANGLES; angle++) {
        const char *field = ss_csv_field(csv, reader->columns[angle]);
        if (!ss_csv_number(field, &angles[angle]))
            return refuse_angle(reader, angle, field, err);
        const double resolution =
            angle == SS_MWA_ZA && angles[angle] > NEAR_HORIZON_RAD ? resolution_of(field) : 0;
        if (ss_mwa_angle_to_radians(angle, reader->coordinates[angle], resolution, &angles[angle],
                                    err))
            return err->status;
    }
    return ss_csv_refuse_total_row(csv, 0, err);
}

/* Reads the next row that is not a comment. At the end of the file, `csv.count` is 0. */
static ss_status next_direction(ss_mwa_direction_csv *reader, double angles[SS_MWA_ANGLES],
                                ss_error *err)
{
    do
        if (ss_csv_next(&reader->csv, err))
            return err->status;
    while (reader->csv.count && reader->csv.is_comment);
    return reader->csv.count && convert_row(reader, angles, err) ? ss_csv_locate(&reader->csv, err)
                                                                 : SS_OK;
}

/* Says whether valid data follows the header that was just read, and if so leaves the reader before
 * that data. NumPy writes its header as a comment, whose separator need not be that of the data, so
 * after a comment every separator is tried. */
static bool leads_to_data(ss_mwa_direction_csv *reader)
{
    const ss_csv_position position = reader->csv.position;
    const char header_separator[] = {reader->csv.separator, '\0'};
    for (const char *separator = reader->csv.is_comment ? SS_CSV_SEPARATORS : header_separator;
         *separator; separator++) {
        double angles[SS_MWA_ANGLES];
        ss_error ignored;
        if (ss_csv_seek(&reader->csv, position, *separator, &ignored) == SS_OK &&
            next_direction(reader, angles, &ignored) == SS_OK)
            return ss_csv_seek(&reader->csv, position, *separator, &ignored) == SS_OK;
    }
    return false;
}

/* Looks for the header with one separator, and sets `header_fields` if it finds it. A comment
 * counts as the header only if valid data follows it, or if `accept_any_comment` is set. */
static ss_status find_header_with(ss_mwa_direction_csv *reader, char separator,
                                  bool accept_any_comment, ss_error *err)
{
    ss_csv_position position = {0};
    for (int row = 0; row < MAX_PREAMBLE_ROWS; row++) {
        if (ss_csv_seek(&reader->csv, position, separator, err) ||
            ss_csv_try_next(&reader->csv, err) || try_header(reader, err))
            return err->status;
        position = reader->csv.position;
        if (reader->csv.count == 0 ||
            (reader->header_fields &&
             (accept_any_comment || !reader->csv.is_comment || leads_to_data(reader))))
            return SS_OK;
    }
    reader->header_fields = 0;
    return SS_OK;
}

/* Tries each separator, first for local angles and then for J2000 coordinates. The last two passes
 * also accept a comment that invalid data follows, so that the message names the invalid row and
 * does not ask for a header. */
static ss_status find_header(ss_mwa_direction_csv *reader, ss_error *err)
{
    for (int pass = 0; pass < 4; pass++)
        for (const char *separator = SS_CSV_SEPARATORS; *separator; separator++) {
            reader->layout.is_j2000 = pass % 2 == 1;
            if (find_header_with(reader, *separator, pass >= 2, err))
                return err->status;
            if (reader->header_fields)
                return SS_OK;
        }
    if (reader->has_unitless_angles)
        return ss_mwa_refuse_unitless_angles(reader->csv.path, err);
    return ss_refuse(err,
                     "%s needs a header with columns named " SS_MWA_ANGLE_NAMES
                     ", within its first %d rows, %d KiB and %d columns",
                     reader->csv.path, MAX_PREAMBLE_ROWS, SS_CSV_MAX_PREAMBLE_BYTES >> 10,
                     SS_CSV_MAX_FIELDS);
}

/* Finds the header, and counts, checks and indexes the rows. */
static ss_status scan_table(void *context, ss_error *err)
{
    ss_mwa_direction_csv *reader = context;
    reader->layout = (ss_mwa_direction_layout){0};
    ss_bytes_free(&reader->seek_index);
    reader->csv.in_preamble = true;
    if (find_header(reader, err))
        return err->status;
    reader->csv.in_preamble = false;
    for (;; reader->layout.count++) {
        if (reader->layout.count % SEEK_INTERVAL == 0) {
            if (ss_bytes_resize(&reader->seek_index,
                                reader->seek_index.size + sizeof(ss_csv_position), err))
                return err->status;
            ((ss_csv_position *)reader->seek_index.data)[reader->layout.count / SEEK_INTERVAL] =
                reader->csv.position;
        }
        double angles[SS_MWA_ANGLES];
        const ss_status status = next_direction(reader, angles, err);
        ss_csv_note_data(&reader->csv);
        if (status != SS_OK || reader->csv.count == 0)
            return status;
        const char *name = ss_csv_field(&reader->csv, reader->name_column);
        if (*name && ss_mwa_name_measure(name, &reader->layout.name_bytes, err))
            return err->status;
    }
}

ss_status ss_mwa_direction_csv_open(ss_mwa_direction_csv *reader, const char *path, ss_error *err)
{
    return ss_csv_open(&reader->csv, path, err)
               ? err->status
               : ss_csv_read_table(&reader->csv, scan_table, reader, err);
}

void ss_mwa_direction_csv_close(ss_mwa_direction_csv *reader)
{
    ss_csv_close(&reader->csv);
    ss_bytes_free(&reader->seek_index);
}

/* Reads a direction that was there when the file was opened. */
static ss_status next_known_direction(ss_mwa_direction_csv *reader, double angles[SS_MWA_ANGLES],
                                      ss_error *err)
{
    if (next_direction(reader, angles, err))
        return err->status;
    if (reader->csv.count == 0)
        return ss_fail(err, "%s has become shorter since the job started", reader->csv.path);
    return SS_OK;
}

/* Leaves the reader before direction `first`. Unless the cursor is there, the rows from the indexed
 * one up to `first` are read and dropped. */
static ss_status seek_direction(ss_mwa_direction_csv *reader, ss_mwa_direction_cursor cursor,
                                uint64_t first, ss_error *err)
{
    const ss_csv_position *index = (const ss_csv_position *)reader->seek_index.data;
    if (first == 0 || first != cursor.number)
        cursor =
            (ss_mwa_direction_cursor){first - first % SEEK_INTERVAL, index[first / SEEK_INTERVAL]};
    if (ss_csv_seek(&reader->csv, cursor.position, reader->csv.separator, err))
        return err->status;
    double dropped[SS_MWA_ANGLES];
    for (uint64_t number = cursor.number; number < first; number++)
        if (next_known_direction(reader, dropped, err))
            return err->status;
    return SS_OK;
}

ss_status ss_mwa_direction_csv_read(ss_mwa_direction_csv *reader, uint64_t first, int count,
                                    double *az, double *za, ss_error *err)
{
    if (seek_direction(reader, reader->next_angles, first, err))
        return err->status;
    for (int i = 0; i < count; i++) {
        double angles[SS_MWA_ANGLES] = {0};
        if (next_known_direction(reader, angles, err))
            return err->status;
        az[i] = angles[SS_MWA_AZ];
        za[i] = angles[SS_MWA_ZA];
    }
    reader->next_angles = (ss_mwa_direction_cursor){first + count, reader->csv.position};
    return SS_OK;
}

ss_status ss_mwa_direction_csv_read_names(ss_mwa_direction_csv *reader, uint64_t first, int count,
                                          char *names, ss_error *err)
{
    const size_t bytes = reader->layout.name_bytes;
    if (seek_direction(reader, reader->next_names, first, err))
        return err->status;
    for (int i = 0; i < count; i++) {
        double dropped[SS_MWA_ANGLES];
        if (next_known_direction(reader, dropped, err))
            return err->status;
        if (ss_mwa_name_store(ss_csv_field(&reader->csv, reader->name_column), bytes,
                              names + i * bytes, err))
            return ss_csv_locate(&reader->csv, err);
    }
    reader->next_names = (ss_mwa_direction_cursor){first + count, reader->csv.position};
    return SS_OK;
}
