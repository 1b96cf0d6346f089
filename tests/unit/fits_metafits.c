/* The reader of metafits files. */
#include "io/fits/metafits.h"
#include "tests/fits_files.h"

enum { ROWS = 4, DEAD = 32 };

typedef struct {
    double antennas[ROWS], flags[ROWS], delays[ROWS][SS_BEAM_DIPOLES], gains[ROWS][SS_BEAM_DIPOLES];
    const char *pols[ROWS], *names[ROWS];
} tile_data;

/* The antennas are out of order and have a gap, and Y comes before X. */
static tile_data two_tiles(void)
{
    tile_data data = {.antennas = {7, 7, 2, 2},
                      .pols = {"Y", "X", "y", "x"},
                      .names = {"LBG8", "LBG8", "T\xff\xc3\xa9 ", "T\xff\xc3\xa9 "}};
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < SS_BEAM_DIPOLES; i++) {
            data.delays[row][i] = i;
            data.gains[row][i] = 1 - row / 8.0;
        }
    return data;
}

static ss_status write_and_read(const tile_data *data, const char *cards, const char *table_cards,
                                ss_fits_metafits *metafits, ss_error *err)
{
    fitsfile *file = test_create_fits();
    int code = 0;
    test_set_cards(file, "GPSTIME = 1244973688; EXPOSURE = '112'");
    fits_write_record(file, "CHANNELS= '131,57,1&'", &code);
    fits_write_record(file, "CONTINUE  '32&'", &code);
    fits_write_record(file, "CONTINUE  '' / The last card is empty.", &code);
    test_set_cards(file, cards);
    test_add_table(file, BINARY_TBL);
    test_add_column(file, "ANTENNA", "I", ROWS, data->antennas);
    test_add_column(file, "Pol", "A", ROWS, (const void *)data->pols);
    test_add_column(file, "tilename", "8A", ROWS, (const void *)data->names);
    test_add_column(file, "Flag", "I", ROWS, data->flags);
    test_add_column(file, "Delays", "16I", ROWS * SS_BEAM_DIPOLES, data->delays);
    test_add_column(file, "DipAmps", "16E", ROWS * SS_BEAM_DIPOLES, data->gains);
    test_set_cards(file, table_cards);
    test_close_fits(file);
    ss_fits_metafits_free(metafits);
    return ss_fits_metafits_read(metafits, TEST_FITS, err);
}

TEST(times_and_channels_come_from_the_keywords)
{
    const tile_data data = two_tiles();
    ss_fits_metafits metafits = {0};
    ss_error err;
    assert_ok(write_and_read(&data, "DUT1 = -0.25", "", &metafits, &err), &err);
    assert_near(metafits.start_gps_s, 1244973688, 0);
    assert_near(metafits.exposure_s, 112, 0);
    assert_near(metafits.dut1_s, -0.25, 0);
    const double centres_hz[] = {72.96e6, 167.68e6, 168.96e6};
    assert_int_equal(metafits.centres_hz.size, sizeof centres_hz);
    assert_memory_equal(metafits.centres_hz.data, centres_hz, sizeof centres_hz);
    ss_fits_metafits_free(&metafits);
}

TEST(a_dead_dipole_is_dead_on_its_own_feed)
{
    tile_data data = two_tiles();
    data.delays[2][5] = DEAD;
    data.flags[0] = 1;
    ss_fits_metafits metafits = {0};
    ss_error err;
    assert_ok(write_and_read(&data, "", "", &metafits, &err), &err);
    const ss_fits_metafits_tile *tiles = (const ss_fits_metafits_tile *)metafits.tiles.data;
    assert_int_equal(metafits.tiles.size, 2 * sizeof *tiles);
    assert_string_equal(tiles[0].name, "T?\xc3\xa9");
    assert_string_equal(tiles[1].name, "LBG8");
    assert_true(!tiles[0].flagged && tiles[1].flagged);
    assert_near(tiles[0].delays[5], 5, 0);
    assert_near(tiles[0].amplitudes[0][5], 0.625, 0);
    assert_near(tiles[0].amplitudes[1][5], 0, 0);
    assert_near(tiles[0].amplitudes[1][4], 0.75, 0);

    assert_ok(write_and_read(&data, "", "TTYPE6 = 'Gains'", &metafits, &err), &err);
    assert_near(((const ss_fits_metafits_tile *)metafits.tiles.data)->amplitudes[0][5], 1, 0);
    ss_fits_metafits_free(&metafits);
}

TEST(ideal_delays_trust_flagged_inputs_last)
{
    tile_data data = two_tiles();
    data.flags[0] = data.flags[1] = 1;
    data.delays[0][3] = data.delays[0][4] = 0;
    data.delays[2][4] = data.delays[3][4] = data.delays[2][5] = data.delays[3][5] = DEAD;
    ss_fits_metafits metafits = {0};
    ss_error err;
    const char *nominal = "DELAYS = '9,9,9,9,9,32,9,9,9,9,9,9,9,9,9,9'";
    assert_ok(write_and_read(&data, nominal, "", &metafits, &err), &err);
    assert_near(metafits.ideal_delays[3], 3, 0);
    assert_near(metafits.ideal_delays[4], 9, 0);
    assert_near(metafits.ideal_delays[5], 5, 0);
    ss_fits_metafits_free(&metafits);
}

static void assert_refused(const tile_data *data, const char *cards, const char *table_cards,
                           const char *cause)
{
    ss_fits_metafits metafits = {0};
    ss_error err;
    const ss_status status = write_and_read(data, cards, table_cards, &metafits, &err);
    test_assert_error(status, SS_REFUSED, &err, cause);
    assert_null(metafits.path);
}

TEST(bad_headers_are_refused)
{
    static const test_refusal cases[] = {
        {"-GPSTIME", "GPSTIME is missing"},          {"GPSTIME = -1", "GPSTIME is -1"},
        {"EXPOSURE = 'long'", "EXPOSURE is long"},   {"DUT1 = 1.5", "DUT1 is 1.5"},
        {"CHANNELS = '1,,2'", "CHANNELS must list"}, {"CHANNELS = '256'", "CHANNELS must list"},
        {"CHANNELS = '5,6,5'", "lists 5 twice"}};
    const tile_data data = two_tiles();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(&data, cases[i].cards, "", cases[i].cause);
    assert_refused(&data, "", "TTYPE5 = 'Other'", "Delays is missing");
    assert_refused(&data, "", "TFORM5 = '8J'", "Delays must hold 16 real numbers");
}

TEST(bad_rows_are_refused)
{
    tile_data data = two_tiles();
    data.pols[0] = "X";
    assert_refused(&data, "", "", "Antenna 7 (LBG8) has 2 X and 0 Y rows");
    data.pols[0] = "Z";
    assert_refused(&data, "", "", "row 1: Pol is \"Z\"");
    data = two_tiles();
    data.antennas[0] = 8;
    assert_refused(&data, "", "", "has 1 X and 0 Y rows");
    data.gains[3][15] = NAN;
    assert_refused(&data, "", "", "row 4: DipAmps has the value nan");
    data.gains[2][0] = -1;
    assert_refused(&data, "", "", "row 3: DipAmps has the value -1");
    data.delays[1][0] = 33;
    assert_refused(&data, "", "", "row 2: Delays has the value 33");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(times_and_channels_come_from_the_keywords),
                                       cmocka_unit_test(a_dead_dipole_is_dead_on_its_own_feed),
                                       cmocka_unit_test(ideal_delays_trust_flagged_inputs_last),
                                       cmocka_unit_test(bad_headers_are_refused),
                                       cmocka_unit_test(bad_rows_are_refused)};
    return cmocka_run_group_tests(tests, test_enter_folder, test_leave_folder);
}
