#include "io/result/create.h"

#include "core/text.h"
#include "io/file.h"
#include "io/hdf5.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5_hl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "ranks write their native bytes to the file, which is little-endian");

static bool write_attribute(hid_t object, const char *name, hid_t type, const void *value)
{
    const hid_t space = H5Screate(H5S_SCALAR);
    const char *owner = ss_hdf5_attribute_owner(&name);
    const hid_t attribute =
        H5Acreate_by_name(object, owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    const bool ok = attribute >= 0 && H5Awrite(attribute, type, value) >= 0;
    ss_hdf5_close(attribute);
    ss_hdf5_close(space);
    return ok;
}

static bool write_text_attribute(hid_t object, const char *name, const char *text)
{
    const hid_t type = ss_hdf5_text_type(H5T_VARIABLE);
    const bool ok = !text || write_attribute(object, name, type, (const void *)&text);
    ss_hdf5_close(type);
    return ok;
}

/* Makes the dataset a dimension scale, or attaches a scale to each of its axes. Readers of netCDF,
 * such as xarray, need these to open the file. They recognise a dimension without labels by the
 * fixed text below. */
static bool write_dimension_scales(hid_t file, hid_t object, const ss_dataset *dataset)
{
    if (dataset->kind == SS_DATASET_SCALE)
        return H5DSset_scale(object, dataset->name) >= 0;
    if (dataset->kind == SS_DATASET_DIMENSION) {
        char name[96];
        snprintf(name, sizeof name, "This is a netCDF dimension but not a netCDF variable.%10llu",
                 (unsigned long long)dataset->dims[0]);
        return H5DSset_scale(object, name) >= 0;
    }
    bool ok = true;
    for (int axis = 0; ok && axis < dataset->ndim; axis++) {
        const hid_t scale = H5Dopen2(file, dataset->axes[axis], H5P_DEFAULT);
        ok = scale >= 0 && H5DSattach_scale(object, scale, (unsigned)axis) >= 0;
        ss_hdf5_close(scale);
    }
    return ok;
}

static hid_t creation_properties(const ss_dataset *dataset)
{
    const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    const double nan = NAN;
    H5Pset_layout(properties, H5D_CONTIGUOUS);
    H5Pset_obj_track_times(properties, false);
    if (dataset->kind != SS_DATASET_DIMENSION)
        H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
    if (dataset->starts_as_nan)
        H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &nan);
    return properties;
}

static bool write_dataset(hid_t file, const ss_dataset *dataset)
{
    hsize_t dims[SS_MAX_NDIM];
    for (int axis = 0; axis < dataset->ndim; axis++)
        dims[axis] = dataset->dims[axis];
    const hid_t type = ss_hdf5_type(dataset->type, dataset->item_bytes),
                space = H5Screate_simple(dataset->ndim, dims, NULL);
    if (dataset->null_padded)
        H5Tset_strpad(type, H5T_STR_NULLPAD);
    const hid_t properties = creation_properties(dataset);
    const hid_t object =
        H5Dcreate2(file, dataset->name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    const bool ok = object >= 0 && write_dimension_scales(file, object, dataset) &&
                    write_text_attribute(object, "units", dataset->units) &&
                    write_text_attribute(object, "long_name", dataset->long_name) &&
                    write_text_attribute(object, "coordinates", dataset->coordinates) &&
                    (!dataset->values ||
                     H5Dwrite(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, dataset->values) >= 0);
    /* Closing writes the buffered data, so it can fail too. */
    const bool closed = object >= 0 && H5Dclose(object) >= 0;
    ss_hdf5_close(properties);
    ss_hdf5_close(space);
    ss_hdf5_close(type);
    return ok && closed;
}

static bool write_contents(hid_t file, const ss_result_spec *spec)
{
    const int32_t version = SS_RESULT_FORMAT_VERSION;
    const hid_t properties = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_obj_track_times(properties, false);
    const hid_t progress = H5Gcreate2(file, "progress", H5P_DEFAULT, properties, H5P_DEFAULT);
    bool ok = progress >= 0 && write_attribute(file, "format_version", H5T_STD_I32LE, &version);
    ss_hdf5_close(progress);
    ss_hdf5_close(properties);
    for (const ss_result_attribute *attribute = spec->attributes; ok && attribute->name;
         attribute++)
        ok = write_text_attribute(file, attribute->name, attribute->text);
    for (size_t i = 0; ok && i < spec->dataset_count; i++)
        ok = write_dataset(file, &spec->datasets[i]);
    return ok;
}

/* Writes the HDF5 structure and the constants. On failure it returns false and sets errno. */
static bool write_layout(const char *path, const ss_result_spec *spec)
{
    const hid_t access = ss_hdf5_access(), creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    H5Pset_obj_track_times(creation, false);
    /* A kill can cut a write short at a page boundary. With this alignment, no 8-byte checksum lies
     * across one. */
    H5Pset_alignment(access, 1, 8);
    errno = 0;
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    bool ok = file >= 0 && write_contents(file, spec);
    ok = file >= 0 && H5Fclose(file) >= 0 && ok;
    const int cause = errno ? errno : EIO;
    ss_hdf5_close(creation);
    ss_hdf5_close(access);
    errno = cause;
    return ok;
}

/* Allocates the file's disk blocks, where the file system can. The new file is sparse, so a lack of
 * space would otherwise show only in the middle of the run. A file with a sparse dataset is left
 * sparse. */
static bool reserve_space(int descriptor, const ss_result_spec *spec)
{
    for (size_t i = 0; i < spec->dataset_count; i++)
        if (spec->datasets[i].sparse)
            return true;
    const off_t size = lseek(descriptor, 0, SEEK_END);
    return size >= 0 && (fallocate(descriptor, 0, 0, size) == 0 || errno == EOPNOTSUPP);
}

/* Fails if the datasets are larger than the free space on the disk. */
static ss_status check_space(int descriptor, const char *path, const ss_result_spec *spec,
                             ss_error *err)
{
    double needed = 0;
    for (size_t i = 0; i < spec->dataset_count; i++)
        needed += spec->datasets[i].sparse ? 0 : ss_dataset_bytes(&spec->datasets[i]);
    struct statvfs disk;
    if (fstatvfs(descriptor, &disk) != 0 || disk.f_blocks == 0)
        return SS_OK; /* This file system does not report its free space. */
    const double available = (double)disk.f_bavail * (double)disk.f_frsize;
    if (needed > available)
        return ss_fail(
            err, "it needs %s, but the disk has %s free%s", ss_format_bytes(needed).text,
            ss_format_bytes(available).text,
            access(path, F_OK) == 0
                ? "; the old file is kept until the new one exists, so remove it to gain its space"
                : "");
    return SS_OK;
}

static ss_status create_and_rename(const char *temporary, const char *path,
                                   const ss_result_spec *spec, ss_error *err)
{
    const int descriptor =
        open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0)
        return ss_refuse(err, "%s", strerror(errno));
    ss_status status = check_space(descriptor, path, spec, err);
    if (status == SS_OK && !(write_layout(temporary, spec) && reserve_space(descriptor, spec) &&
                             fsync(descriptor) == 0 && rename(temporary, path) == 0))
        status = ss_fail(err, "%s", strerror(errno));
    close(descriptor);
    if (status != SS_OK)
        unlink(temporary);
    return status;
}

ss_status ss_result_create(const char *path, const ss_result_spec *spec, ss_error *err)
{
    ss_pool pool = {0};
    const char *temporary = ss_pool_printf(&pool, err, "%s.tmp", path);
    const bool failed = !temporary || create_and_rename(temporary, path, spec, err);
    ss_pool_free(&pool);
    return failed ? ss_error_locate(err, "cannot create %s", path) : SS_OK;
}
