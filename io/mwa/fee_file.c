/* The file has these datasets at its root. `modes` has a column for each mode, with the three rows
 * s, m and n. X<dipole>_<Hz> and Y<dipole>_<Hz>, for dipoles 1 to 16, have two rows: the
 * coefficients' magnitudes, and their phases in degrees. Their columns are the first columns of
 * `modes`, and the coefficients of the remaining modes are zero. */
#include "io/mwa/fee_file.h"

#include "io/hdf5_input.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { DATASETS = SS_BEAM_FEEDS * SS_BEAM_DIPOLES, MAX_COLUMNS = 1 << 20 };

typedef struct {
    int64_t hz;
    int degree; /* The highest degree of its modes, or 0 until it has been checked. */
} tabulated_frequency;

struct ss_mwa_fee_file {
    ss_pool pool;
    const char *path;
    size_t columns;
    double *modes;        /* The dataset `modes`, as [s, m, n][column]. */
    ss_bytes frequencies; /* An array of tabulated_frequency. */
};

static size_t frequency_count(const ss_mwa_fee_file *file)
{
    return file->frequencies.size / sizeof(tabulated_frequency);
}

static tabulated_frequency *nearest(const ss_mwa_fee_file *file, double hz)
{
    tabulated_frequency *all = (tabulated_frequency *)file->frequencies.data, *best = all;
    for (tabulated_frequency *entry = all; entry < all + frequency_count(file); entry++) {
        const double closer_by = fabs((double)best->hz - hz) - fabs((double)entry->hz - hz);
        best = closer_by > 0 || (closer_by == 0 && entry->hz < best->hz) ? entry : best;
    }
    return best;
}

/* Returns the number of a dataset's columns, or 0 unless it is a matrix of numbers with this many
 * rows. */
static size_t column_count(hid_t file, const char *name, uint64_t rows)
{
    ss_hdf5_shape found;
    const bool fits =
        ss_hdf5_read_shape(file, name, &found) && found.ndim == 2 && found.dims[0] == rows;
    return fits ? found.dims[1] : 0;
}

/* HDF5 calls this for each name at the root. A name X1_<Hz> adds a tabulated frequency. */
static herr_t add_frequency(hid_t group, const char *name, const H5L_info_t *info, void *context)
{
    (void)group, (void)info;
    ss_mwa_fee_file *file = context;
    ss_error err;
    if (strncmp(name, "X1_", 3) != 0)
        return 0;
    const size_t digits = strspn(name + 3, "0123456789");
    if (digits == 0 || digits > 15 || name[3 + digits] || name[3] == '0')
        return 0;
    if (ss_bytes_resize(&file->frequencies, file->frequencies.size + sizeof(tabulated_frequency),
                        &err))
        return -1;
    ((tabulated_frequency *)file->frequencies.data)[frequency_count(file) - 1].hz =
        strtoll(name + 3, NULL, 10);
    return 0;
}

static ss_status read_index(hid_t hdf5, void *context, ss_error *err)
{
    ss_mwa_fee_file *file = context;
    static const char not_fee_file[] = "is not a file of MWA beam coefficients: it has no";
    file->columns = column_count(hdf5, "modes", 3);
    if (file->columns == 0)
        return ss_refuse(err, "%s %s dataset `modes` of three rows", file->path, not_fee_file);
    if (file->columns > MAX_COLUMNS)
        return ss_refuse(err, "%s has %zu modes; the limit is %d", file->path, file->columns,
                         MAX_COLUMNS);
    file->modes = ss_pool_alloc(&file->pool, 3 * file->columns, sizeof *file->modes, err);
    if (!file->modes)
        return err->status;
    if (!ss_hdf5_read_all(hdf5, "modes", file->modes) ||
        H5Literate(hdf5, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_frequency, file) < 0)
        return ss_refuse(err, "%s is damaged: cannot list its datasets", file->path);
    if (frequency_count(file) == 0)
        return ss_refuse(err, "%s %s dataset such as X1_149760000", file->path, not_fee_file);
    return SS_OK;
}

ss_mwa_fee_file *ss_mwa_fee_file_open(const char *path, ss_error *err)
{
    ss_mwa_fee_file *file = ss_calloc(sizeof *file, err);
    if (!file)
        return NULL;

    file->path = ss_pool_printf(&file->pool, err, "%s", path);
    if (file->path && ss_hdf5_visit(path, read_index, file, err) == SS_OK)
        return file;
    ss_mwa_fee_file_close(file);
    return NULL;
}

void ss_mwa_fee_file_close(ss_mwa_fee_file *file)
{
    if (!file)
        return;

    ss_bytes_free(&file->frequencies);
    ss_pool_free(&file->pool);
    free(file);
}

const char *ss_mwa_fee_file_path(const ss_mwa_fee_file *file)
{
    return file->path;
}

int64_t ss_mwa_fee_file_nearest(const ss_mwa_fee_file *file, double frequency_hz)
{
    return nearest(file, frequency_hz)->hz;
}

void ss_mwa_fee_file_neighbours(const ss_mwa_fee_file *file, double frequency_hz,
                                int64_t table_hz[2])
{
    const tabulated_frequency *all = (const tabulated_frequency *)file->frequencies.data;
    int64_t below = INT64_MIN, above = INT64_MAX;
    for (size_t i = 0; i < frequency_count(file); i++) {
        below = (double)all[i].hz <= frequency_hz ? ss_max(below, all[i].hz) : below;
        above = (double)all[i].hz >= frequency_hz ? ss_min(above, all[i].hz) : above;
    }
    table_hz[0] = below == INT64_MIN ? above : below;
    table_hz[1] = above == INT64_MAX ? below : above;
}

typedef struct {
    char text[32];
} dataset_name;

static dataset_name name_of(int dataset, int64_t hz)
{
    dataset_name name;
    snprintf(name.text, sizeof name.text, "%c%d_%" PRId64, "XY"[dataset / SS_BEAM_DIPOLES],
             dataset % SS_BEAM_DIPOLES + 1, hz);
    return name;
}

/* Checks the first `columns` modes, and gives their highest degree. */
static ss_status find_degree(const ss_mwa_fee_file *file, size_t columns, int *degree,
                             ss_error *err)
{
    int highest = 0;
    for (size_t i = 0; i < columns; i++) {
        const double s = file->modes[i], m = file->modes[file->columns + i],
                     n = file->modes[2 * file->columns + i];
        if (!((s == 1 || s == 2) && n >= 1 && fabs(m) <= n && m == rint(m) && n == rint(n)))
            return ss_refuse(
                err, "%s: column %zu of `modes` is not a valid mode: s = %g, m = %g, n = %g",
                file->path, i, s, m, n);
        if (n > SS_BEAM_MAX_DEGREE)
            return ss_refuse(err, "%s has modes of degree %g; the limit is %d", file->path, n,
                             SS_BEAM_MAX_DEGREE);
        highest = (int)ss_max(highest, (int)n);
    }
    *degree = highest;
    return SS_OK;
}

/* One tabulated frequency of a file, and where its coefficients go if they are read. */
typedef struct {
    const ss_mwa_fee_file *file;
    tabulated_frequency *entry;
    ss_beam_fee *fee;
} frequency_visit;

static ss_status check_datasets(hid_t hdf5, void *context, ss_error *err)
{
    const ss_mwa_fee_file *file = ((const frequency_visit *)context)->file;
    tabulated_frequency *entry = ((const frequency_visit *)context)->entry;
    size_t max_columns = 0;
    for (int dataset = 0; dataset < DATASETS; dataset++) {
        const dataset_name name = name_of(dataset, entry->hz);
        const size_t columns = column_count(hdf5, name.text, 2);
        if (columns == 0 || columns > file->columns)
            return ss_refuse(err, "%s: the dataset %s is missing, or does not fit `modes`",
                             file->path, name.text);
        max_columns = ss_max(max_columns, columns);
    }
    return find_degree(file, max_columns, &entry->degree, err);
}

ss_status ss_mwa_fee_file_check(ss_mwa_fee_file *file, int64_t table_hz, ss_error *err)
{
    frequency_visit visit = {.file = file, .entry = nearest(file, (double)table_hz)};
    return visit.entry->degree ? SS_OK : ss_hdf5_visit(file->path, check_datasets, &visit, err);
}

/* Adds one dipole's coefficients to `coefficients`. `rows` is room for the dataset. */
static ss_status read_dataset(const ss_mwa_fee_file *file, hid_t hdf5, const char *name,
                              double *rows, ss_complex_f64 *coefficients, ss_error *err)
{
    const size_t columns = column_count(hdf5, name, 2);
    if (columns == 0 || columns > file->columns || !ss_hdf5_read_all(hdf5, name, rows))
        return ss_fail(err, "%s is damaged: cannot read %s", file->path, name);
    for (size_t i = 0; i < columns; i++) {
        if (!(fabs(rows[i]) < 1e9) || !isfinite(rows[columns + i]))
            return ss_fail(err, "%s: column %zu of %s is NaN or beyond 1e9", file->path, i, name);
        ss_complex_f64 *q = &coefficients[ss_beam_mode_index(
            (int)file->modes[i], (int)file->modes[file->columns + i],
            (int)file->modes[2 * file->columns + i])];
        *q = ss_cmul_add_f64(ss_complex_f64_of(rows[i], 0),
                             ss_phasor_rad_f64(ss_beam_radians(rows[columns + i])), *q);
    }
    return SS_OK;
}

static ss_status read_datasets(hid_t hdf5, void *context, ss_error *err)
{
    const frequency_visit *visit = context;
    double *rows = ss_calloc(2 * visit->file->columns * sizeof *rows, err);
    ss_status status = rows ? SS_OK : err->status;
    for (int dataset = 0; rows && status == SS_OK && dataset < DATASETS; dataset++)
        status = read_dataset(visit->file, hdf5, name_of(dataset, visit->entry->hz).text, rows,
                              ss_beam_fee_coefficients(visit->fee, dataset / SS_BEAM_DIPOLES,
                                                       dataset % SS_BEAM_DIPOLES),
                              err);
    free(rows);
    return status;
}

ss_status ss_mwa_fee_file_read(const ss_mwa_fee_file *file, int64_t table_hz, ss_beam_fee *fee,
                               ss_error *err)
{
    frequency_visit visit = {file, nearest(file, (double)table_hz), fee};
    fee->degree = visit.entry->degree;
    fee->coefficients.size = 0; /* Resizing then zeroes the coefficients. */
    if (ss_bytes_resize(&fee->coefficients,
                        sizeof(ss_complex_f64) * DATASETS * ss_beam_mode_count(fee->degree), err))
        return err->status;
    /* The job has started by now, so a file that has gone is a failure and no longer a refusal. */
    return ss_hdf5_visit(file->path, read_datasets, &visit, err) ? (err->status = SS_FAILED)
                                                                 : SS_OK;
}
