#include "io/result/read.h"

#include "io/hdf5_input.h"

#include <stdlib.h>

/* This bounds the memory of one read, whatever shape a damaged file declares. */
enum { MAX_READ_BYTES = 1000000000 };

struct ss_result {
    hid_t file;
    const char *path;
    ss_pool pool;
};

static ss_status fail_damaged(const ss_result *result, const char *name, ss_error *err)
{
    return ss_fail(err, "%s is not an intact sigsweep result: cannot read %s", result->path, name);
}

/* Reads an attribute that holds one value. It returns false for any other, which would overrun
 * `value`. */
static bool read_attribute(const ss_result *result, const char *name, hid_t type, void *value)
{
    const char *owner = ss_hdf5_attribute_owner(&name);
    const hid_t attribute = H5Aopen_by_name(result->file, owner, name, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = attribute >= 0 ? H5Aget_space(attribute) : -1;
    const bool ok = space >= 0 && H5Sget_simple_extent_npoints(space) == 1 &&
                    H5Aread(attribute, type, value) >= 0;
    ss_hdf5_close(space);
    ss_hdf5_close(attribute);
    return ok;
}

static ss_status open_file(ss_result *result, ss_error *err)
{
    if (ss_hdf5_open_input(result->path, SS_FAILED, &result->file, err))
        return err->status;
    int version;
    if (!read_attribute(result, "format_version", H5T_NATIVE_INT, &version))
        return ss_refuse(err, "%s is an HDF5 file, but not a sigsweep result", result->path);
    if (version > SS_RESULT_FORMAT_VERSION)
        return ss_refuse(
            err,
            "%s has format %d, but this sigsweep reads only formats up to %d; upgrade sigsweep",
            result->path, version, SS_RESULT_FORMAT_VERSION);
    return SS_OK;
}

ss_result *ss_result_open(const char *path, ss_error *err)
{
    ss_result *result = ss_calloc(sizeof *result, err);
    if (!result)
        return NULL;
    *result = (ss_result){.file = -1, .path = path};
    if (open_file(result, err) == SS_OK)
        return result;
    ss_result_close(result);
    return NULL;
}

void ss_result_close(ss_result *result)
{
    ss_hdf5_close(result->file);
    ss_pool_free(&result->pool);
    free(result);
}

const char *ss_result_text(ss_result *result, const char *name, ss_error *err)
{
    const hid_t type = ss_hdf5_text_type(H5T_VARIABLE);
    char *stored = NULL;
    const char *text = NULL;
    if (read_attribute(result, name, type, (void *)&stored))
        text = ss_pool_printf(&result->pool, err, "%s", stored ? stored : "");
    else
        fail_damaged(result, name, err);
    H5free_memory(stored);
    ss_hdf5_close(type);
    return text;
}

bool ss_result_has_text(const ss_result *result, const char *name)
{
    const char *owner = ss_hdf5_attribute_owner(&name);
    return H5Aexists_by_name(result->file, owner, name, H5P_DEFAULT) > 0;
}

bool ss_result_has(const ss_result *result, const char *name)
{
    return H5Lexists(result->file, name, H5P_DEFAULT) > 0;
}

/* Sets the column's type and item size, and returns the HDF5 type as which to read its items. */
static hid_t choose_memory_type(hid_t dataset, ss_result_column *column)
{
    const hid_t stored = H5Dget_type(dataset);
    const H5T_class_t type_class = H5Tget_class(stored);
    const size_t size = H5Tget_size(stored);
    ss_hdf5_close(stored);
    column->item_bytes = type_class == H5T_STRING ? size + 1 : sizeof(int64_t);
    column->type = type_class == H5T_STRING  ? SS_TYPE_TEXT
                   : type_class == H5T_FLOAT ? SS_TYPE_F64
                   : size == 1               ? SS_TYPE_FLAG
                                             : SS_TYPE_I64;
    return type_class == H5T_STRING
               ? ss_hdf5_text_type(column->item_bytes)
               : H5Tcopy(type_class == H5T_FLOAT ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64);
}

static bool read_rows(hid_t dataset, hid_t space, uint64_t first, uint64_t count,
                      ss_result_column *column, ss_error *err)
{
    const int ndim = H5Sget_simple_extent_ndims(space);
    hsize_t dims[2] = {0, 1};
    if (ndim < 1 || ndim > 2 || H5Sget_simple_extent_dims(space, dims, NULL) < 0 ||
        first >= dims[0])
        return false;
    column->length = dims[0];
    column->width = dims[1];
    const hsize_t start[2] = {first, 0};
    const hsize_t size[2] = {count < dims[0] - first ? count : dims[0] - first, dims[1]};
    const hid_t type = choose_memory_type(dataset, column),
                memory = H5Screate_simple(ndim, size, NULL);
    const double bytes = (double)size[0] * (double)size[1] * (double)column->item_bytes;
    const bool ok = bytes < MAX_READ_BYTES &&
                    ss_bytes_resize(&column->items, (size_t)bytes, err) == SS_OK &&
                    H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, size, NULL) >= 0 &&
                    H5Dread(dataset, type, memory, space, H5P_DEFAULT, column->items.data) >= 0;
    ss_hdf5_close(memory);
    ss_hdf5_close(type);
    return ok;
}

ss_status ss_result_read(const ss_result *result, const char *name, uint64_t first, uint64_t count,
                         ss_result_column *column, ss_error *err)
{
    const hid_t dataset = H5Dopen2(result->file, name, H5P_DEFAULT);
    const hid_t space = dataset >= 0 ? H5Dget_space(dataset) : -1;
    const bool ok = space >= 0 && read_rows(dataset, space, first, count, column, err);
    ss_hdf5_close(space);
    ss_hdf5_close(dataset);
    return ok ? SS_OK : fail_damaged(result, name, err);
}

/* Sets the dataset's type and item size. Returns false for a type that sigsweep does not write. */
static bool read_type(hid_t dataset_id, ss_dataset *dataset)
{
    const hid_t stored = H5Dget_type(dataset_id);
    dataset->item_bytes = H5Tget_size(stored);
    bool found = false;
    for (int type = 0; !found && type <= SS_TYPE_TEXT; type++) {
        const hid_t candidate = ss_hdf5_type((ss_type)type, dataset->item_bytes);
        if (type == SS_TYPE_TEXT && H5Tget_class(stored) == H5T_STRING)
            H5Tset_strpad(candidate, H5Tget_strpad(stored));
        found = H5Tequal(stored, candidate) > 0;
        dataset->type = (ss_type)type;
        ss_hdf5_close(candidate);
    }
    ss_hdf5_close(stored);
    return found;
}

static bool read_shape(hid_t dataset_id, ss_dataset *dataset)
{
    const hid_t space = H5Dget_space(dataset_id);
    hsize_t dims[H5S_MAX_RANK];
    dataset->ndim = H5Sget_simple_extent_dims(space, dims, NULL);
    ss_hdf5_close(space);
    if (dataset->ndim < 1 || dataset->ndim > SS_MAX_NDIM)
        return false;
    for (int axis = 0; axis < dataset->ndim; axis++)
        dataset->dims[axis] = dims[axis];
    return true;
}

ss_status ss_result_describe(const ss_result *result, const char *name, ss_dataset *dataset,
                             uint64_t *offset, ss_error *err)
{
    *dataset = (ss_dataset){.name = name};
    const hid_t dataset_id = H5Dopen2(result->file, name, H5P_DEFAULT);
    const bool known =
        dataset_id >= 0 && read_type(dataset_id, dataset) && read_shape(dataset_id, dataset);
    *offset = known ? H5Dget_offset(dataset_id) : 0;
    ss_hdf5_close(dataset_id);
    if (!known)
        return fail_damaged(result, name, err);
    if (*offset == HADDR_UNDEF)
        return ss_refuse(err,
                         "%s has been repacked: %s is compressed or chunked, and only a contiguous "
                         "array can be resumed or verified",
                         result->path, name);
    return SS_OK;
}

ss_status ss_result_locate(const ss_result *result, const ss_dataset *wanted, uint64_t *offset,
                           ss_error *err)
{
    ss_dataset found;
    if (ss_result_describe(result, wanted->name, &found, offset, err))
        return err->status;
    if (found.type != wanted->type || found.item_bytes != wanted->item_bytes ||
        found.ndim != wanted->ndim ||
        memcmp(found.dims, wanted->dims, found.ndim * sizeof *found.dims) != 0)
        return ss_fail(err,
                       "%s is damaged: %s does not have the type and shape that its job requires",
                       result->path, wanted->name);
    return SS_OK;
}
