/* The names and the J2000 coordinates in files of directions, and the names in tables of tiles. */
#include "io/hdf5.h"
#include "io/mwa/direction_file.h"
#include "io/mwa/tile_table.h"
#include "tests/check.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DIPOLES "d0,d1,d2,d3,d4,d5,d6,d7,d8,d9,d10,d11,d12,d13,d14,d15"
#define DELAYS "3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,7"

static char path[PATH_MAX];

static int create_file(__attribute__((unused)) void **state)
{
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/sigsweep-table-XXXXXX", folder ? folder : P_tmpdir);
    const int descriptor = mkstemp(path);
    return descriptor < 0 ? -1 : close(descriptor);
}

static int remove_file(__attribute__((unused)) void **state)
{
    return unlink(path);
}

static void save(const char *text)
{
    const int descriptor = open(path, O_WRONLY | O_TRUNC);
    assert_true(dprintf(descriptor, "%s", text) > 0);
    close(descriptor);
}

static ss_mwa_direction_file *open_directions(void)
{
    ss_error err;
    ss_mwa_direction_file *file = ss_mwa_direction_file_open(path, &err);
    if (!file)
        fail_msg("%s", err.message);
    return file;
}

/* Checks that `stored` holds just these two names, padded to the length of the longer. */
static void check_names(const char *stored, size_t bytes, const char *first, const char *second)
{
    char wanted[64] = {0};
    assert_int_equal(bytes, ss_max(strlen(first), strlen(second)));
    snprintf(wanted, bytes + 1, "%s", first);
    snprintf(wanted + bytes, bytes + 1, "%s", second);
    if (bytes)
        assert_memory_equal(stored, wanted, 2 * bytes);
}

/* Checks that the file holds the directions (10, 20) and (30, 40) degrees, with these names. */
static void check_directions(bool is_j2000, const char *first, const char *second)
{
    ss_mwa_direction_file *file = open_directions();
    const ss_mwa_direction_layout layout = ss_mwa_direction_file_layout(file);
    assert_int_equal(layout.count, 2);
    assert_int_equal(layout.is_j2000, is_j2000);
    ss_error err;
    double az[2], za[2];
    char names[64];
    memset(names, '?', sizeof names);
    assert_ok(ss_mwa_direction_file_read(file, 0, 2, az, za, &err), &err);
    assert_ok(ss_mwa_direction_file_read_names(file, 0, 2, names, &err), &err);
    ss_mwa_direction_file_close(file);
    for (int i = 0; i < 2; i++) {
        assert_near(az[i], (10 + 20 * i) * SS_PI / 180, 1e-15);
        assert_near(za[i], (20 + 20 * i) * SS_PI / 180, 1e-15);
    }
    check_names(names, layout.name_bytes, first, second);
}

TEST(csv_files_give_j2000_coordinates_only_without_local_angles)
{
    static const struct {
        const char *text;
        bool is_j2000;
    } cases[] = {{"Dec (deg);RA (deg)\n20,0;10\n40;30\n", true},
                 {"# az_deg za_deg are gone\nra_deg,dec_deg,az_deg\n10,20,1\n30,40,2\n", true},
                 {"# ra_deg dec_deg\n10 20\n30 40\n", true},
                 {"ra_deg,ra_deg,dec_deg,az_deg,za_deg\n,1:2,99,10,20\n,,,30,40\n", false},
                 {"ra_deg,dec_deg\n1,2\naz_deg;za_deg\n10;20\n30;40\n", false}};
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        save(cases[i].text);
        check_directions(cases[i].is_j2000, "", "");
    }
}

TEST(csv_names_are_utf8_without_trailing_spaces)
{
    static const char *const cases[][3] = {
        {"Name,az_deg,za_deg\n\"Cen A  \",10,20\n\u03B7 Car,30,40\n", "Cen A", "\u03B7 Car"},
        {"name,az_deg,za_deg\n\xE9toile,10,20\n,30,40\n", "\\xe9toile", ""},
        {"az_deg,za_deg,name,name\n10,20\n30,40,a,b\n", "", "a"},
        {"name,az_deg,za_deg\n#1,10,20\n#2,30,40\n", "#1", "#2"},
        {"name,az_deg,za_deg\na,10,20\n#3C273,1,2\nb,30,40\n", "a", "b"}};
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        save(cases[i][0]);
        check_directions(false, cases[i][1], cases[i][2]);
    }
}

/* Checks chunks of a file in which direction i has the name i and the azimuth i / 1000. */
static void check_chunks(void)
{
    static const int firsts[] = {0, 2, 4095, 4097, 8998, 5000, 5000};
    ss_mwa_direction_file *file = open_directions();
    assert_int_equal(ss_mwa_direction_file_layout(file).name_bytes, 4);
    for (size_t i = 0; i < SS_COUNT(firsts); i++) {
        ss_error err;
        double az[2], za[2];
        char names[9] = {0};
        assert_ok(ss_mwa_direction_file_read(file, firsts[i], 2, az, za, &err), &err);
        assert_ok(ss_mwa_direction_file_read_names(file, firsts[i], 2, names, &err), &err);
        assert_near(az[1], (firsts[i] + 1) / 1e3, 1e-12);
        assert_int_equal(strtol(names + 4, NULL, 10), firsts[i] + 1);
    }
    ss_mwa_direction_file_close(file);
}

/* Adds a dataset with one axis, and closes its type. */
static void add_dataset(hid_t file, const char *name, hid_t type, hsize_t count, const void *data)
{
    const hid_t space = H5Screate_simple(1, &count, NULL);
    const hid_t dataset =
        H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0);
    ss_hdf5_close(dataset);
    ss_hdf5_close(space);
    ss_hdf5_close(type);
}

TEST(names_and_angles_are_read_in_chunks_in_any_order)
{
    enum { COUNT = 9000, WIDTH = 300 }; /* These names fill several of the HDF5 reader's blocks. */
    static char names[COUNT][WIDTH];
    static double az[COUNT], za[COUNT];
    static char text[COUNT * 16];
    char *end = stpcpy(text, "name,az_rad,za_rad\n");
    for (int i = 0; i < COUNT; i++) {
        az[i] = i / 1e3;
        snprintf(names[i], WIDTH, "%d", i);
        end += sprintf(end, "%d,%g,0\n", i, az[i]);
    }
    save(text);
    check_chunks();

    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    add_dataset(file, "az_rad", H5Tcopy(H5T_NATIVE_DOUBLE), COUNT, az);
    add_dataset(file, "za_rad", H5Tcopy(H5T_NATIVE_DOUBLE), COUNT, za);
    add_dataset(file, "name", ss_hdf5_text_type(WIDTH), COUNT, names);
    ss_hdf5_close(file);
    check_chunks();
}

/* Saves the directions of check_directions in HDF5, with one more dataset. */
static void save_hdf5(bool is_j2000, const char *name, hid_t type, hsize_t count, const void *data)
{
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    add_dataset(file, is_j2000 ? "ra_deg" : "az_deg", H5Tcopy(H5T_NATIVE_INT), 2, (int[]){10, 30});
    add_dataset(file, "dec_deg", H5Tcopy(H5T_NATIVE_INT), 2, (int[]){20, is_j2000 ? 40 : 999});
    add_dataset(file, "za_deg", H5Tcopy(H5T_NATIVE_INT), 2, (int[]){is_j2000 ? 999 : 20, 40});
    add_dataset(file, name, type, count, data);
    ss_hdf5_close(file);
}

TEST(hdf5_files_give_j2000_coordinates_and_names)
{
    save_hdf5(true, "name", ss_hdf5_text_type(5), 2, "M87  Cen A");
    check_directions(true, "M87", "Cen A");
    save_hdf5(true, "name", H5Tcopy(H5T_FORTRAN_S1), 2, "\xE9 ");
    check_directions(true, "\\xe9", "");
    save_hdf5(false, "name", ss_hdf5_text_type(H5T_VARIABLE), 2,
              (const void *)(const char *[]){NULL, "\u03B7 Car "});
    check_directions(false, "", "\u03B7 Car");
}

TEST(hdf5_datasets_that_do_not_fit_are_ignored)
{
    save_hdf5(false, "name", ss_hdf5_text_type(1), 3, "abc");
    check_directions(false, "", "");
    save_hdf5(false, "name", H5Tcopy(H5T_NATIVE_INT), 2, (int[]){1, 2});
    check_directions(false, "", "");
    save_hdf5(false, "ra_deg", H5Tcopy(H5T_NATIVE_INT), 1, (int[]){1});
    check_directions(false, "", "");
}

TEST(a_name_that_has_grown_is_a_failure)
{
    save_hdf5(false, "name", ss_hdf5_text_type(1), 2, "ab");
    ss_mwa_direction_file *file = open_directions();
    save_hdf5(false, "name", ss_hdf5_text_type(2), 2, "aabb");
    char name;
    ss_error err;
    assert_int_equal(ss_mwa_direction_file_read_names(file, 0, 1, &name, &err), SS_FAILED);
    assert_non_null(strstr(err.message, "changed"));
    ss_mwa_direction_file_close(file);
}

static ss_mwa_tile_table read_tiles(const char *text)
{
    const ss_param param = {.name = "delays", .type = SS_PARAM_ROWS, .max = 32};
    ss_mwa_tile_table table = {0};
    ss_error err;
    save(text);
    assert_ok(ss_mwa_tile_table_read(&table, path, &param, false, &err), &err);
    return table;
}

TEST(tiles_are_named_by_their_own_column_only)
{
    static const char *const cases[][3] = {
        {"T1," DELAYS "\n\"LBG8 \"," DELAYS, "T1", "LBG8"},
        {"tile," DIPOLES "\n11," DELAYS "\n2056," DELAYS, "11", "2056"},
        {"," DIPOLES "\n0," DELAYS "\n1," DELAYS, "", ""},
        {"notes," DIPOLES "\nok," DELAYS "\nok," DELAYS, "", ""},
        {DIPOLES ",notes,Name\n" DELAYS ",as new,\xE9\n" DELAYS ",5\n", "\\xe9", ""},
        {",name," DIPOLES ",tile\n0,a," DELAYS ",11\n1,b," DELAYS ",12\n", "11", "12"},
        {"tile," DIPOLES ",notes\n#1," DELAYS ",a\n#2," DELAYS ",b\n", "#1", "#2"}};
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        ss_mwa_tile_table table = read_tiles(cases[i][0]);
        assert_int_equal(table.numbers.size, sizeof(double[2][16]));
        assert_int_equal(table.names.size, 2 * table.name_bytes);
        check_names((const char *)table.names.data, table.name_bytes, cases[i][1], cases[i][2]);
        assert_null(table.repeated_name);
        ss_mwa_tile_table_free(&table);
    }
}

TEST(the_first_repeated_name_is_found_in_either_case)
{
    ss_mwa_tile_table table = read_tiles("tile," DIPOLES "\n," DELAYS "\n," DELAYS "\na," DELAYS
                                         "\nb," DELAYS "\nB," DELAYS "\na," DELAYS);
    assert_string_equal(table.repeated_name, "B");
    ss_mwa_tile_table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_files_give_j2000_coordinates_only_without_local_angles),
        cmocka_unit_test(csv_names_are_utf8_without_trailing_spaces),
        cmocka_unit_test(names_and_angles_are_read_in_chunks_in_any_order),
        cmocka_unit_test(hdf5_files_give_j2000_coordinates_and_names),
        cmocka_unit_test(hdf5_datasets_that_do_not_fit_are_ignored),
        cmocka_unit_test(a_name_that_has_grown_is_a_failure),
        cmocka_unit_test(tiles_are_named_by_their_own_column_only),
        cmocka_unit_test(the_first_repeated_name_is_found_in_either_case)};
    return cmocka_run_group_tests(tests, create_file, remove_file);
}
