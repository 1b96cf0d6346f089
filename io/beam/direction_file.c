#include "io/beam/direction_file.h"

#include "core/beam/sights.h"
#include "core/text.h"
#include "io/csv.h"
#include "io/hdf5_input.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { AZ, ZA, ANGLES };
enum { MAX_PREAMBLE = 1000, MARK_ROWS = 4096 };

/* [angle][in degrees] */
static const char *const names[ANGLES][2] = {{"az_rad", "az_deg"}, {"za_rad", "za_deg"}};

struct ss_direction_file {
    char *path;
    uint64_t count;
    bool in_degrees[ANGLES];

    hid_t hdf5; /* -1 for CSV */

    ss_csv csv;
    int columns[ANGLES], header_fields;
    uint64_t next;  /* the row that the reader stands before */
    ss_bytes marks; /* the ss_csv_place before every MARK_ROWS-th row */
};

static const char *name_of(const ss_direction_file *f, int angle)
{
    return names[angle][f->in_degrees[angle]];
}

/* `last_digit` is what the value's last digit is worth, if it was text. Rounding to that, or to
 * single precision, can put the horizon below itself. */
static ss_status to_radians(const ss_direction_file *f, int angle, double last_digit, double *value,
                            ss_error *err)
{
    static const char *const ranges[ANGLES][2] = {{"-4 pi to 4 pi", "-720 to 720"},
                                                  {"0 to pi", "0 to 180"}};
    const double given = *value, slack = 1e-4;
    *value = f->in_degrees[angle] ? ss_radians(given) : given;
    if (angle == ZA && !f->in_degrees[ZA] && ss_is_below_horizon(given) &&
        (given == (float)(SS_PI / 2) || given - SS_PI / 2 < fmin(last_digit, 1e-5)))
        *value = SS_PI / 2;
    if (angle == ZA ? *value >= 0 && *value <= SS_PI + slack : fabs(*value) <= 4 * SS_PI + slack)
        return SS_OK;
    return ss_refuse(err, "%s is %g, and must be from %s", name_of(f, angle), given,
                     ranges[angle][f->in_degrees[angle]]);
}

#define NAMED "named az_deg and za_deg, or az_rad and za_rad"

/* ---- HDF5 ---- */

static ss_status read_hdf5(const ss_direction_file *f, int angle, uint64_t first, int count,
                           double *values, ss_error *err)
{
    if (!ss_hdf5_read_run(f->hdf5, name_of(f, angle), first, count, values))
        return ss_fail(err, "%s: cannot read %s", f->path, name_of(f, angle));
    for (int i = 0; i < count; i++)
        if (to_radians(f, angle, 0, &values[i], err))
            return ss_error_locate(err, "%s: direction %" PRIu64, f->path, first + i);
    return SS_OK;
}

/* A wrong unit shows in the first and the last values. */
static ss_status check_ends(const ss_direction_file *f, ss_error *err)
{
    double values[MARK_ROWS];
    const int count = f->count < MARK_ROWS ? (int)f->count : MARK_ROWS;
    for (int angle = 0; count && angle < ANGLES; angle++)
        if (read_hdf5(f, angle, 0, count, values, err) ||
            read_hdf5(f, angle, f->count - count, count, values, err))
            return err->status;
    return SS_OK;
}

static ss_status open_hdf5(ss_direction_file *f, ss_error *err)
{
    ss_hdf5_numbers arrays[ANGLES];
    if (ss_hdf5_open_input(f->path, &f->hdf5, err))
        return err->status;
    for (int angle = 0; angle < ANGLES; angle++) {
        f->in_degrees[angle] = !ss_hdf5_describe(f->hdf5, names[angle][0], &arrays[angle]);
        if (!ss_hdf5_describe(f->hdf5, name_of(f, angle), &arrays[angle]))
            return ss_refuse(err, "%s needs arrays of numbers " NAMED, f->path);
        if (arrays[angle].rank != 1)
            return ss_refuse(err, "%s: %s has %d axes, and must have one", f->path,
                             name_of(f, angle), arrays[angle].rank);
    }
    f->count = arrays[AZ].extents[0];
    if (arrays[ZA].extents[0] != f->count)
        return ss_refuse(err, "%s: %s has %" PRIu64 " values, and %s has %" PRIu64, f->path,
                         name_of(f, AZ), f->count, name_of(f, ZA), (uint64_t)arrays[ZA].extents[0]);
    return check_ends(f, err);
}

/* ---- CSV ---- */

/* In UTF-8, these bytes start the accented, Greek and Cyrillic letters, such as an offset's delta.
 */
static bool is_letter_or_digit(unsigned char byte)
{
    return isalnum(byte) || (byte >= 0xC3 && byte <= 0xD4);
}

/* By letters and digits alone, so that "Az (deg)" is az_deg. */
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

/* How many columns have the name; the last of them is noted. */
static int find_column(ss_direction_file *f, int angle, bool in_degrees)
{
    int found = 0;
    for (int i = 0; i < f->csv.count; i++)
        if (is_named(f->csv.fields[i], names[angle][in_degrees])) {
            f->columns[angle] = i;
            f->in_degrees[angle] = in_degrees;
            found++;
        }
    return found;
}

/* Sets header_fields if the row is the header. Of two units, radians are taken. */
static ss_status try_header(ss_direction_file *f, ss_error *err)
{
    int found[ANGLES];
    for (int angle = 0; angle < ANGLES; angle++) {
        found[angle] = find_column(f, angle, false);
        found[angle] = found[angle] ? found[angle] : find_column(f, angle, true);
    }
    f->header_fields = found[AZ] && found[ZA] ? f->csv.count : 0;
    if (!f->header_fields || found[AZ] + found[ZA] == ANGLES)
        return SS_OK;
    ss_refuse(err, "two columns are named %s", name_of(f, found[AZ] > 1 ? AZ : ZA));
    return ss_csv_locate(&f->csv, err);
}

static double last_digit(const char *number)
{
    const char *point = strpbrk(number, ".,");
    return pow(10, point ? -(double)strspn(point + 1, "0123456789") : 0);
}

static ss_status convert_row(const ss_direction_file *f, double angles[ANGLES], ss_error *err)
{
    const ss_csv *csv = &f->csv;
    if (csv->count > f->header_fields || (csv->separator == ' ' && csv->count != f->header_fields))
        return ss_refuse(err, "the row has %d field%s, and the header has %d%s", csv->count,
                         ss_plural(csv->count), f->header_fields,
                         csv->separator == ',' ? "; with decimal commas, separate by semicolons"
                                               : "");
    for (int angle = 0; angle < ANGLES; angle++) {
        const char *field = f->columns[angle] < csv->count ? csv->fields[f->columns[angle]] : "";
        if (!ss_csv_number(field, &angles[angle]))
            return ss_refuse(err, "%s is \"%.40s\", which is no number", name_of(f, angle), field);
        if (to_radians(f, angle, angle == ZA && angles[ZA] > 1.57 ? last_digit(field) : 0,
                       &angles[angle], err))
            return err->status;
    }
    return ss_csv_check_label(csv, err);
}

/* The row's count is 0 if there is no other. */
static ss_status next_direction(ss_direction_file *f, double angles[ANGLES], ss_error *err)
{
    do
        if (ss_csv_next(&f->csv, err))
            return err->status;
    while (f->csv.count && f->csv.is_comment);
    return f->csv.count && convert_row(f, angles, err) ? ss_csv_locate(&f->csv, err) : SS_OK;
}

/* After a header: whether a direction follows. NumPy writes its header as a comment, whose
 * separator need not be the table's. If one follows, the reader stands before it. */
static bool leads_to_data(ss_direction_file *f)
{
    const ss_csv_place place = f->csv.place;
    const char own[] = {f->csv.separator, '\0'};
    for (const char *separator = f->csv.is_comment ? SS_CSV_SEPARATORS : own; *separator;
         separator++) {
        double angles[ANGLES];
        ss_error ignored;
        if (ss_csv_seek(&f->csv, place, *separator, &ignored) == SS_OK &&
            next_direction(f, angles, &ignored) == SS_OK)
            return ss_csv_seek(&f->csv, place, *separator, &ignored) == SS_OK;
    }
    return false;
}

/* Sets header_fields if it finds one. A row that is no comment is taken whatever follows. */
static ss_status find_header_by(ss_direction_file *f, char separator, bool any_comment,
                                ss_error *err)
{
    ss_csv_place place = {0};
    for (int row = 0; row < MAX_PREAMBLE; row++) {
        if (ss_csv_seek(&f->csv, place, separator, err) || ss_csv_try_next(&f->csv, err) ||
            try_header(f, err))
            return err->status;
        place = f->csv.place;
        if (f->csv.count == 0 ||
            (f->header_fields && (any_comment || !f->csv.is_comment || leads_to_data(f))))
            return SS_OK;
    }
    f->header_fields = 0;
    return SS_OK;
}

/* The second round takes a comment that bad data follows, so that the message is about that. */
static ss_status find_header(ss_direction_file *f, ss_error *err)
{
    for (int round = 0; round < 2; round++)
        for (const char *separator = SS_CSV_SEPARATORS; *separator; separator++) {
            if (find_header_by(f, *separator, round == 1, err))
                return err->status;
            if (f->header_fields)
                return SS_OK;
        }
    return ss_refuse(err,
                     "%s needs a header with columns " NAMED
                     ", within its first %d rows, %d KiB and %d columns",
                     f->path, MAX_PREAMBLE, SS_CSV_MAX_PREAMBLE_BYTES >> 10, SS_CSV_MAX_FIELDS);
}

static ss_status open_csv(ss_direction_file *f, ss_error *err)
{
    f->csv.searching = true;
    if (find_header(f, err))
        return err->status;
    f->csv.searching = false;
    for (;; f->count++) {
        if (f->count % MARK_ROWS == 0) {
            if (ss_bytes_resize(&f->marks, f->marks.size + sizeof(ss_csv_place), err))
                return err->status;
            ((ss_csv_place *)f->marks.data)[f->count / MARK_ROWS] = f->csv.place;
        }
        double angles[ANGLES];
        if (next_direction(f, angles, err))
            return err->status;
        if (f->csv.count == 0)
            return SS_OK;
    }
}

static ss_status read_csv(ss_direction_file *f, uint64_t first, int count, double *az, double *za,
                          ss_error *err)
{
    const ss_csv_place mark = ((const ss_csv_place *)f->marks.data)[first / MARK_ROWS];
    const bool carries_on = first > 0 && first == f->next;
    f->next = first + count;
    if (!carries_on && ss_csv_seek(&f->csv, mark, f->csv.separator, err))
        return err->status;
    for (int i = carries_on ? 0 : -(int)(first % MARK_ROWS); i < count; i++) {
        double angles[ANGLES] = {0};
        if (next_direction(f, angles, err))
            return err->status;
        if (f->csv.count == 0)
            return ss_fail(err, "%s has become shorter", f->path);
        if (i >= 0) {
            az[i] = angles[AZ];
            za[i] = angles[ZA];
        }
    }
    return SS_OK;
}

/* ---- Either ---- */

static ss_status open_either(ss_direction_file *f, ss_error *err)
{
    if (ss_csv_open(&f->csv, f->path, err) ||
        (ss_is_hdf5(f->path) ? open_hdf5(f, err) : open_csv(f, err)))
        return err->status;
    if (f->count == 0 || (double)f->count > SS_MAX_DIRECTIONS)
        return ss_refuse(err, "%s holds %" PRIu64 " directions; a job takes 1 to %g", f->path,
                         f->count, SS_MAX_DIRECTIONS);
    return SS_OK;
}

ss_direction_file *ss_direction_file_open(const char *path, ss_error *err)
{
    ss_direction_file *f = ss_zeroed(sizeof *f, err);
    if (!f)
        return NULL;
    f->hdf5 = -1;
    f->path = strdup(path);
    if ((f->path ? open_either(f, err) : ss_out_of_memory(err, strlen(path))) == SS_OK)
        return f;
    ss_direction_file_close(f);
    return NULL;
}

void ss_direction_file_close(ss_direction_file *file)
{
    if (!file)
        return;
    ss_hdf5_close(file->hdf5);
    ss_csv_close(&file->csv);
    ss_bytes_free(&file->marks);
    free(file->path);
    free(file);
}

const char *ss_direction_file_path(const ss_direction_file *file)
{
    return file->path;
}

uint64_t ss_direction_file_count(const ss_direction_file *file)
{
    return file->count;
}

ss_status ss_direction_file_read(ss_direction_file *file, uint64_t first, int count, double *az,
                                 double *za, ss_error *err)
{
    const bool failed = file->hdf5 < 0 ? read_csv(file, first, count, az, za, err) != SS_OK
                                       : read_hdf5(file, AZ, first, count, az, err) ||
                                             read_hdf5(file, ZA, first, count, za, err);
    if (!failed)
        return SS_OK;
    err->status = SS_FAILED; /* the run has started */
    return SS_FAILED;
}
