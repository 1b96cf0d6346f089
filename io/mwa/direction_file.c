#include "io/mwa/direction_file.h"

#include "engines/beam/directions.h"
#include "io/file.h"
#include "io/fits/direction_table.h"
#include "io/mwa/direction_csv.h"
#include "io/mwa/direction_hdf5.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The functions that read one format. `close` is NULL if the reader holds nothing. */
typedef struct {
    ss_status (*open)(ss_mwa_direction_file *file, ss_error *err);
    void (*close)(ss_mwa_direction_file *file);
    ss_status (*read)(ss_mwa_direction_file *file, uint64_t first, int count, double *az,
                      double *za, ss_error *err);
    ss_status (*read_names)(ss_mwa_direction_file *file, uint64_t first, int count, char *names,
                            ss_error *err);
} file_format;

struct ss_mwa_direction_file {
    char *path;
    const file_format *format;             /* This is NULL until the format is known. */
    const ss_mwa_direction_layout *layout; /* This belongs to the reader that is in use. */
    ss_mwa_direction_hdf5 hdf5;
    ss_fits_direction_table fits;
    ss_mwa_direction_csv csv;
};

static ss_status open_hdf5(ss_mwa_direction_file *file, ss_error *err)
{
    file->layout = &file->hdf5.layout;
    return ss_mwa_direction_hdf5_open(&file->hdf5, file->path, err);
}

static ss_status read_hdf5(ss_mwa_direction_file *file, uint64_t first, int count, double *az,
                           double *za, ss_error *err)
{
    return ss_mwa_direction_hdf5_read(&file->hdf5, first, count, az, za, err);
}

static ss_status read_hdf5_names(ss_mwa_direction_file *file, uint64_t first, int count,
                                 char *names, ss_error *err)
{
    return ss_mwa_direction_hdf5_read_names(&file->hdf5, first, count, names, err);
}

static ss_status open_fits(ss_mwa_direction_file *file, ss_error *err)
{
    file->layout = &file->fits.layout;
    return ss_fits_direction_table_open(&file->fits, file->path, err);
}

static void close_fits(ss_mwa_direction_file *file)
{
    ss_fits_direction_table_close(&file->fits);
}

static ss_status read_fits(ss_mwa_direction_file *file, uint64_t first, int count, double *az,
                           double *za, ss_error *err)
{
    return ss_fits_direction_table_read(&file->fits, first, count, az, za, err);
}

static ss_status read_fits_names(ss_mwa_direction_file *file, uint64_t first, int count,
                                 char *names, ss_error *err)
{
    return ss_fits_direction_table_read_names(&file->fits, first, count, names, err);
}

static ss_status open_csv(ss_mwa_direction_file *file, ss_error *err)
{
    file->layout = &file->csv.layout;
    return ss_mwa_direction_csv_open(&file->csv, file->path, err);
}

static void close_csv(ss_mwa_direction_file *file)
{
    ss_mwa_direction_csv_close(&file->csv);
}

static ss_status read_csv(ss_mwa_direction_file *file, uint64_t first, int count, double *az,
                          double *za, ss_error *err)
{
    return ss_mwa_direction_csv_read(&file->csv, first, count, az, za, err);
}

static ss_status read_csv_names(ss_mwa_direction_file *file, uint64_t first, int count, char *names,
                                ss_error *err)
{
    return ss_mwa_direction_csv_read_names(&file->csv, first, count, names, err);
}

static const file_format *format_of(const char *path)
{
    static const file_format hdf5 = {open_hdf5, NULL, read_hdf5, read_hdf5_names};
    static const file_format fits = {open_fits, close_fits, read_fits, read_fits_names};
    static const file_format csv = {open_csv, close_csv, read_csv, read_csv_names};
    if (ss_hdf5_has_signature(path))
        return &hdf5;
    return ss_fits_has_signature(path) ? &fits : &csv;
}

/* Refuses what is missing or is not a regular file, before HDF5 can block on it. */
static ss_status check_readable(const char *path, ss_error *err)
{
    ss_file plain;
    uint64_t size;
    if (ss_file_open_input(&plain, path, &size, err))
        return err->status;
    ss_file_close(&plain);
    return SS_OK;
}

static ss_status open_reader(ss_mwa_direction_file *file, ss_error *err)
{
    if (check_readable(file->path, err))
        return err->status;
    file->format = format_of(file->path);
    if (file->format->open(file, err))
        return err->status;
    const uint64_t count = file->layout->count;
    if (count == 0 || (double)count > SS_BEAM_MAX_DIRECTIONS)
        return ss_refuse(err, "%s holds %" PRIu64 " directions; a job takes 1 to %g", file->path,
                         count, SS_BEAM_MAX_DIRECTIONS);
    return SS_OK;
}

ss_mwa_direction_file *ss_mwa_direction_file_open(const char *path, ss_error *err)
{
    ss_mwa_direction_file *file = ss_calloc(sizeof *file, err);
    if (!file)
        return NULL;
    file->path = strdup(path);
    if ((file->path ? open_reader(file, err) : ss_out_of_memory(err, strlen(path))) == SS_OK)
        return file;
    ss_mwa_direction_file_close(file);
    return NULL;
}

void ss_mwa_direction_file_close(ss_mwa_direction_file *file)
{
    if (!file)
        return;
    if (file->format && file->format->close)
        file->format->close(file);
    free(file->path);
    free(file);
}

const char *ss_mwa_direction_file_path(const ss_mwa_direction_file *file)
{
    return file->path;
}

ss_mwa_direction_layout ss_mwa_direction_file_layout(const ss_mwa_direction_file *file)
{
    return *file->layout;
}

/* Once the job has started, bad input is a failure and no longer a refusal. */
static ss_status as_failure(ss_status status, ss_error *err)
{
    if (status == SS_OK)
        return SS_OK;
    err->status = SS_FAILED;
    return SS_FAILED;
}

ss_status ss_mwa_direction_file_read(ss_mwa_direction_file *file, uint64_t first, int count,
                                     double *az, double *za, ss_error *err)
{
    return as_failure(file->format->read(file, first, count, az, za, err), err);
}

ss_status ss_mwa_direction_file_read_names(ss_mwa_direction_file *file, uint64_t first, int count,
                                           char *names, ss_error *err)
{
    if (file->layout->name_bytes == 0)
        return SS_OK;
    return as_failure(file->format->read_names(file, first, count, names, err), err);
}
