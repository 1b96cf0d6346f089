/* Fuzzes the reader of directions and their names in HDF5 files. The HDF5 library parses the file
 * itself, so each input only describes a valid one. Its first four bytes choose the names of the
 * two datasets of angles, the kind of the strings, and their size. Each line after those is two
 * angles and a name. */
#include "io/hdf5_input.h"
#include "tests/fuzz/directions.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/target.h"

#include <string.h>

enum { MAX_DIRECTIONS = 256, MAX_TEXT = 8192, HEADER_BYTES = 4 };

/* The bits of the byte that chooses the kind of the strings. Its two lowest choose their padding.
 */
enum { IS_VARIABLE = 4, IS_UTF8 = 8, LACKS_ONE = 16, IS_OPAQUE = 32 };

typedef struct {
    size_t count;
    double angles[2][MAX_DIRECTIONS];
    char *names[MAX_DIRECTIONS];
} direction_list;

static void split_lines(char *text, direction_list *list)
{
    for (char *line; list->count < MAX_DIRECTIONS && (line = strsep(&text, "\n")); list->count++) {
        for (int i = 0; i < 2; i++)
            list->angles[i][list->count] = strtod(line, &line);
        list->names[list->count] = *line ? line + 1 : NULL;
    }
}

static void write_dataset(hid_t file, const char *name, hid_t type, hsize_t count, const void *data)
{
    const hid_t space = H5Screate_simple(1, &count, NULL);
    const hid_t dataset =
        H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    SS_FUZZ_REQUIRE(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0, name);
    ss_hdf5_close(dataset);
    ss_hdf5_close(space);
}

static void write_names(hid_t file, const direction_list *list, unsigned kind, size_t size)
{
    static char fixed[MAX_DIRECTIONS * (UINT8_MAX + 1)];
    for (size_t i = 0; i < list->count; i++)
        strncpy(fixed + i * size, list->names[i] ? list->names[i] : "", size);
    const hid_t type = H5Tcreate(kind & IS_OPAQUE ? H5T_OPAQUE : H5T_STRING, size);
    const bool is_variable = kind & IS_VARIABLE && !(kind & IS_OPAQUE);
    if (is_variable)
        H5Tset_size(type, H5T_VARIABLE);
    if (!(kind & IS_OPAQUE)) {
        H5Tset_strpad(type, (H5T_str_t)(kind % 4 % 3));
        H5Tset_cset(type, kind & IS_UTF8 ? H5T_CSET_UTF8 : H5T_CSET_ASCII);
    }
    write_dataset(file, "name", type, list->count - (kind & LACKS_ONE ? 1 : 0),
                  is_variable ? (const void *)list->names : fixed);
    ss_hdf5_close(type);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const angle_names[2][4] = {{"az_deg", "az_rad", "ra_deg", "ra"},
                                                  {"za_deg", "za_rad", "dec_deg", "dec"}};
    if (size < HEADER_BYTES || size > MAX_TEXT)
        return SS_FUZZ_SKIPPED;
    char text[MAX_TEXT] = {0};
    memcpy(text, data + HEADER_BYTES, size - HEADER_BYTES);
    direction_list list = {0};
    split_lines(text, &list);
    const char *path = ss_fuzz_write("x.h5", "", 0);
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    for (int i = 0; i < 2; i++)
        write_dataset(file, angle_names[i][data[i] % 4], H5T_NATIVE_DOUBLE, list.count,
                      list.angles[i]);
    write_names(file, &list, data[2], data[3] + 1);
    ss_hdf5_close(file);
    ss_fuzz_check_directions(path);
    return SS_FUZZ_TRIED;
}
