#include "io/mwa/direction_file.h"

#include "engines/beam/directions.h"
#include "io/file.h"
#include "io/mwa/direction_csv.h"
#include "io/mwa/direction_hdf5.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct ss_mwa_direction_file {
    char *path;
    bool is_hdf5; /* This says which of the two readers is in use. */
    ss_mwa_direction_hdf5 hdf5;
    ss_mwa_direction_csv csv;
};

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
    file->is_hdf5 = ss_hdf5_has_signature(file->path);
    if (file->is_hdf5 ? ss_mwa_direction_hdf5_open(&file->hdf5, file->path, err)
                      : ss_mwa_direction_csv_open(&file->csv, file->path, err))
        return err->status;
    const uint64_t count = ss_mwa_direction_file_layout(file).count;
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
    if (!file->is_hdf5)
        ss_mwa_direction_csv_close(&file->csv);
    free(file->path);
    free(file);
}

const char *ss_mwa_direction_file_path(const ss_mwa_direction_file *file)
{
    return file->path;
}

ss_mwa_direction_layout ss_mwa_direction_file_layout(const ss_mwa_direction_file *file)
{
    return (ss_mwa_direction_layout){.count = file->is_hdf5 ? file->hdf5.count : file->csv.count};
}

ss_status ss_mwa_direction_file_read(ss_mwa_direction_file *file, uint64_t first, int count,
                                     double *az, double *za, ss_error *err)
{
    const ss_status status =
        file->is_hdf5 ? ss_mwa_direction_hdf5_read(&file->hdf5, first, count, az, za, err)
                      : ss_mwa_direction_csv_read(&file->csv, first, count, az, za, err);
    if (status == SS_OK)
        return SS_OK;
    /* The job has started by now, so bad input is a failure and no longer a refusal. */
    err->status = SS_FAILED;
    return SS_FAILED;
}
