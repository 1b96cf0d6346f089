/* The reader of tables of directions, and through it what all the readers of FITS files share. */
#include "io/fits/direction_table.h"
#include "tests/fits_files.h"

#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { ROWS = 3, LONG_ROWS = 20000, BLOCK_BYTES = 2880 };

static void write_table(int type, double last_angle, const char *cards)
{
    static const char *const names[ROWS] = {"Cen A  ", "", "\xed\xa0\x80\xc3\xa9"};
    const double first[ROWS] = {1, 2, 3}, second[ROWS] = {0.5, 1.570797, last_angle};
    const char *form = type == ASCII_TBL ? "F12.6" : "D";
    fitsfile *file = test_create_fits();
    test_add_table(file, type);
    test_add_column(file, "RA_DEG", form, ROWS, first);
    test_add_column(file, "Dec_Deg", form, ROWS, second);
    test_add_column(file, "Name", type == ASCII_TBL ? "A12" : "12A", ROWS, (const void *)names);
    test_add_column(file, "other", form, ROWS, second);
    test_add_column(file, "another", form, ROWS, second);
    test_set_cards(file, cards);
    test_close_fits(file);
}

/* Reads the second direction of a file, and returns the file's layout. */
static ss_mwa_direction_layout read_second(const char *path, double *az, double *za)
{
    ss_fits_direction_table reader = {0};
    ss_error err;
    assert_true(ss_fits_has_signature(path));
    assert_ok(ss_fits_direction_table_open(&reader, path, &err), &err);
    assert_ok(ss_fits_direction_table_read(&reader, 1, 1, az, za, &err), &err);
    const ss_mwa_direction_layout layout = reader.layout;
    ss_fits_direction_table_close(&reader);
    return layout;
}

static void assert_refused(const char *cause)
{
    ss_fits_direction_table reader = {0};
    ss_error err;
    const ss_status status = ss_fits_direction_table_open(&reader, TEST_FITS, &err);
    ss_fits_direction_table_close(&reader);
    test_assert_error(status, SS_REFUSED, &err, cause);
}

TEST(names_are_trimmed_padded_and_valid)
{
    for (int type = ASCII_TBL; type <= BINARY_TBL; type++) {
        write_table(type, 0, "");
        ss_fits_direction_table reader = {0};
        ss_error err;
        assert_ok(ss_fits_direction_table_open(&reader, TEST_FITS, &err), &err);
        assert_int_equal(reader.layout.count, ROWS);
        assert_int_equal(reader.layout.name_bytes, 5);
        char names[ROWS * 5];
        assert_ok(ss_fits_direction_table_read_names(&reader, 0, ROWS, names, &err), &err);
        assert_memory_equal(names, "Cen A\0\0\0\0\0???\xc3\xa9", sizeof names);
        ss_fits_direction_table_close(&reader);
    }
}

TEST(local_angles_win_over_sky_coordinates)
{
    double az, za;
    write_table(BINARY_TBL, 0, "TTYPE1 = 'RA'; TTYPE2 = 'DEC'; TUNIT1 = 'deg'; TUNIT2 = 'Degrees'");
    assert_true(read_second(TEST_FITS, &az, &za).is_j2000);
    assert_near(az, 2 * SS_PI / 180, 1e-15);
    write_table(ASCII_TBL, 0, "TTYPE4 = 'az_rad'; TTYPE5 = 'za_rad'; EQUINOX = 1950");
    assert_false(read_second(TEST_FITS, &az, &za).is_j2000);
    assert_near(az, 1.570797, 1e-15);
    assert_near(za, SS_PI / 2, 0); /* The text was the horizon, rounded up. */
}

TEST(bad_tables_are_refused)
{
    static const test_refusal cases[] = {
        {"TTYPE1 = 'x'", "needs the columns"},
        {"TTYPE1 = 'RA'; TTYPE2 = 'DEC'", "RA has no unit"},
        {"TTYPE1 = 'RAJ2000'; TTYPE2 = 'DEJ2000'; TUNIT1 = 'h'", "RAJ2000 has the unit h"},
        {"TFORM1 = '2E'", "RA_DEG must hold 1 real number"},
        {"RADESYS = 'FK4'", "RADESYS is FK4"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_table(BINARY_TBL, 0, cases[i].cards);
        assert_refused(cases[i].cause);
    }
    write_table(BINARY_TBL, 91, "");
    assert_refused("row 3: dec_deg is 91");
    write_table(BINARY_TBL, NAN, "");
    assert_refused("row 3: Dec_Deg is NaN");
    write_table(ASCII_TBL, 7, "TNULL2 = '    7.000000'");
    assert_refused("row 3: Dec_Deg is NaN");
}

TEST(a_name_is_never_interpreted)
{
    static const char *const names[] = {"a.fits[1]", "!a", "a+1", " a", "~a", "-", "a.Z.fits"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        fitsfile *file, *packed;
        int code = 0;
        write_table(BINARY_TBL, 0, "");
        fits_open_diskfile(&file, TEST_FITS, READONLY, &code);
        fits_create_file(&packed, "packed.gz", &code);
        assert_int_equal(fits_copy_file(file, packed, 1, 1, 1, &code), 0);
        test_close_fits(file);
        test_close_fits(packed);
        for (int is_gzip = 0; is_gzip < 2; is_gzip++) {
            double az, za;
            assert_int_equal(rename(is_gzip ? "packed.gz" : TEST_FITS, names[i]), 0);
            assert_int_equal(read_second(names[i], &az, &za).count, ROWS);
        }
        unlink(names[i]);
    }
}

/* Overwrites a number in the table's header, which cfitsio would not agree to write. */
static void overwrite_number(int card, const char *number)
{
    write_table(BINARY_TBL, 0, "");
    FILE *file = fopen(TEST_FITS, "r+");
    if (!file)
        abort();
    assert_int_equal(fseek(file, BLOCK_BYTES + 80 * card + 10, SEEK_SET), 0);
    fprintf(file, "%20s", number);
    fclose(file);
}

TEST(damaged_files_are_refused)
{
    overwrite_number(4, "4611686018427387904");
    assert_refused("declares 4611686018427387904 rows");
    overwrite_number(7, "1000000000");
    assert_refused("more than 999 columns");
    static const struct {
        off_t bytes;
        const char *cause;
    } cuts[] = {{2 * BLOCK_BYTES + 50, "truncated"},
                {BLOCK_BYTES + 500, "truncated"},
                {BLOCK_BYTES, "has no table"},
                {500, "truncated"},
                {5, "not a FITS file"},
                {0, "empty"}};
    write_table(BINARY_TBL, 0, "");
    for (size_t i = 0; i < sizeof cuts / sizeof *cuts; i++) {
        assert_int_equal(truncate(TEST_FITS, cuts[i].bytes), 0);
        assert_refused(cuts[i].cause);
    }
    unlink(TEST_FITS);
    assert_refused("No such file");
    assert_int_equal(mkfifo(TEST_FITS, 0600), 0);
    assert_refused("not a regular file");
    assert_false(ss_fits_has_signature(TEST_FITS));
    unlink(TEST_FITS);
}

TEST(damage_after_opening_is_a_failure)
{
    write_table(BINARY_TBL, 0, "");
    ss_fits_direction_table reader = {0};
    ss_error err;
    assert_ok(ss_fits_direction_table_open(&reader, TEST_FITS, &err), &err);
    assert_int_equal(truncate(TEST_FITS, 2 * BLOCK_BYTES), 0);
    double az, za;
    test_assert_error(ss_fits_direction_table_read(&reader, 0, 1, &az, &za, &err), SS_FAILED, &err,
                      "truncated");
    ss_fits_direction_table_close(&reader);
}

static double angle_of(int row)
{
    return (double)row / LONG_ROWS;
}

/* Reads the long table in chunks. Returns the reader if every angle is right, and else NULL. */
static void *read_long_table(void *reader)
{
    enum { CHUNK = 500 };
    for (int first = 0; first < LONG_ROWS; first += CHUNK) {
        double az[CHUNK], za[CHUNK];
        ss_error err;
        if (ss_fits_direction_table_read(reader, (uint64_t)first, CHUNK, az, za, &err))
            return NULL;
        for (int i = 0; i < CHUNK; i++)
            if (az[i] != angle_of(first + i) || za[i] != az[i])
                return NULL;
    }
    return reader;
}

TEST(threads_and_forked_processes_read_at_once)
{
    static double angles[LONG_ROWS];
    for (int row = 0; row < LONG_ROWS; row++)
        angles[row] = angle_of(row);
    fitsfile *file = test_create_fits();
    test_add_table(file, BINARY_TBL);
    test_add_column(file, "az_rad", "D", LONG_ROWS, angles);
    test_add_column(file, "za_rad", "D", LONG_ROWS, angles);
    test_close_fits(file);
    ss_fits_direction_table readers[2] = {0};
    ss_error err;
    for (int i = 0; i < 2; i++)
        assert_ok(ss_fits_direction_table_open(&readers[i], TEST_FITS, &err), &err);

    const pid_t child = fork();
    if (child == 0)
        _exit(!read_long_table(&readers[0]));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, read_long_table, &readers[1]), 0);
    assert_non_null(read_long_table(&readers[0]));
    void *result = NULL;
    pthread_join(thread, &result);
    assert_non_null(result);
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    for (int i = 0; i < 2; i++)
        ss_fits_direction_table_close(&readers[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_are_trimmed_padded_and_valid),
                                       cmocka_unit_test(local_angles_win_over_sky_coordinates),
                                       cmocka_unit_test(bad_tables_are_refused),
                                       cmocka_unit_test(a_name_is_never_interpreted),
                                       cmocka_unit_test(damaged_files_are_refused),
                                       cmocka_unit_test(damage_after_opening_is_a_failure),
                                       cmocka_unit_test(threads_and_forked_processes_read_at_once)};
    return cmocka_run_group_tests(tests, test_enter_folder, test_leave_folder);
}
