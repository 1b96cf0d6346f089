#include "io/mwa/names_hdf5.h"

#include "core/memory.h"
#include "io/mwa/names.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 1 << 20 }; /* The strings are read in blocks of at most this size. */

typedef struct {
    hid_t dataset, space;
    hid_t type;        /* The type in memory, in which every string ends with a zero. */
    size_t item_bytes; /* The size of that type, or 0 if the dataset cannot hold names. */
    bool is_variable;  /* The items in memory are pointers to strings. */
} string_dataset;

typedef ss_status name_visitor(const char *given, void *context, ss_error *err);

static string_dataset open_strings(hid_t file)
{
    string_dataset strings = {.dataset = H5Dopen2(file, "name", H5P_DEFAULT)};
    strings.space = H5Dget_space(strings.dataset);
    const hid_t stored = H5Dget_type(strings.dataset);
    strings.type = H5Tcopy(stored);
    if (H5Tget_class(stored) == H5T_STRING && H5Sget_simple_extent_ndims(strings.space) == 1 &&
        H5Tget_size(stored) < BLOCK_BYTES) {
        strings.is_variable = H5Tis_variable_str(stored) > 0;
        strings.item_bytes = strings.is_variable ? sizeof(char *) : H5Tget_size(stored) + 1;
        if (!strings.is_variable)
            H5Tset_size(strings.type, strings.item_bytes);
        H5Tset_strpad(strings.type, H5T_STR_NULLTERM);
    }
    ss_hdf5_close(stored);
    return strings;
}

static void close_strings(const string_dataset *strings)
{
    ss_hdf5_close(strings->type);
    ss_hdf5_close(strings->space);
    ss_hdf5_close(strings->dataset);
}

static ss_status read_block(const string_dataset *strings, hsize_t first, hsize_t count,
                            void *block, ss_error *err)
{
    const hid_t memory_space = H5Screate_simple(1, &count, NULL);
    const bool read =
        H5Sselect_hyperslab(strings->space, H5S_SELECT_SET, &first, NULL, &count, NULL) >= 0 &&
        H5Dread(strings->dataset, strings->type, memory_space, strings->space, H5P_DEFAULT,
                block) >= 0;
    ss_hdf5_close(memory_space);
    return read ? SS_OK : ss_fail(err, "cannot read the dataset name");
}

static ss_status visit_block(const string_dataset *strings, uint64_t first, size_t count,
                             name_visitor *visit, void *context, ss_error *err)
{
    void *block = ss_calloc(count * strings->item_bytes, err);
    if (!block)
        return err->status;
    const ss_status read = read_block(strings, first, count, block, err);
    ss_status status = read;
    for (size_t i = 0; read == SS_OK && i < count; i++) {
        char *given =
            strings->is_variable ? ((char **)block)[i] : (char *)block + i * strings->item_bytes;
        if (status == SS_OK)
            status = visit(given ? given : "", context, err);
        if (strings->is_variable)
            H5free_memory(given);
    }
    free(block);
    return status;
}

/* Passes `count` strings from number `first` on to `visit`, in order. */
static ss_status visit_strings(const string_dataset *strings, uint64_t first, uint64_t count,
                               name_visitor *visit, void *context, ss_error *err)
{
    if (!strings->item_bytes)
        return ss_fail(err, "the dataset name is not a list of strings");
    const uint64_t per_block = BLOCK_BYTES / strings->item_bytes;
    for (uint64_t done = 0; done < count; done += per_block)
        if (visit_block(strings, first + done, count - done < per_block ? count - done : per_block,
                        visit, context, err))
            return err->status;
    return SS_OK;
}

static ss_status measure(const char *given, void *longest, ss_error *err)
{
    return ss_mwa_name_measure(given, longest, err);
}

size_t ss_mwa_names_hdf5_measure(hid_t file, uint64_t count)
{
    const string_dataset strings = open_strings(file);
    size_t longest = 0;
    ss_error ignored;
    const bool usable = H5Sget_simple_extent_npoints(strings.space) == (hssize_t)count &&
                        visit_strings(&strings, 0, count, measure, &longest, &ignored) == SS_OK;
    close_strings(&strings);
    return usable ? longest : 0;
}

typedef struct {
    char *next;
    size_t bytes;
} name_writer;

static ss_status store(const char *given, void *context, ss_error *err)
{
    name_writer *writer = context;
    char *stored = writer->next;
    writer->next += writer->bytes;
    return ss_mwa_name_store(given, writer->bytes, stored, err);
}

ss_status ss_mwa_names_hdf5_read(hid_t file, uint64_t first, int count, size_t bytes, char *names,
                                 ss_error *err)
{
    const string_dataset strings = open_strings(file);
    const ss_status status =
        visit_strings(&strings, first, count, store, &(name_writer){names, bytes}, err);
    close_strings(&strings);
    return status;
}
