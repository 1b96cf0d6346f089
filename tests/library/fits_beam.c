/* Tests beams of observations through the library: arrays of sky coordinates, and the routes of
 * images and maps. tests/cli/test_observations.py checks their values. */
#include "tests/fits_files.h"
#include "tests/library/harness.h"

#include <stdio.h>

#define FEE "coefficients = \"" SS_TEST_SOURCES "/../data/fee.h5\"; "
#define ANALYTIC "model = \"mwa_pb\"; "
#define TWO_HZ "frequencies_hz = [150e6, 200e6]; "
#define LINEAR "frequencies_hz = [160e6, 200e6]; frequency_interpolation = \"linear\"; "
#define TIME "gps_time_s = 1490000000; "
#define OBSERVED "metafits = \"obs.fits\"; "
#define MEAN "average_tiles = true; "
#define IMAGE "directions = { image = \"sin.fits\"; }; "
#define SKY "directions = { sky = \"map.fits\"; }; "
#define BEAM(parameters) "beam = { " parameters "};"

static const char *const file_names[] = {"obs.fits", "sin.fits", "sfl.fits", "map.fits",
                                         "names.fits"};

/* ---- The files ---- */

static void save_as(fitsfile *file, const char *name)
{
    test_close_fits(file);
    assert_int_equal(rename(TEST_FITS, name), 0);
}

/* The tiles all differ, so they are summed from the element patterns. The first is flagged. */
static void write_metafits(void)
{
    enum { INPUTS = 2 * 18 };
    double antennas[INPUTS], flags[INPUTS] = {1, 1}, delays[INPUTS][16] = {{0}};
    const char *pols[INPUTS], *names[INPUTS];
    for (int i = 0; i < INPUTS; i++) {
        const int tile = i / 2;
        antennas[i] = delays[i][0] = tile;
        delays[i][1 + i % 15] = 32;
        pols[i] = i % 2 ? "Y" : "X";
        names[i] = tile ? "Tile011" : "LBG8";
    }
    fitsfile *file = test_create_fits();
    test_set_cards(file, "GPSTIME = 1490000000; EXPOSURE = 8; CHANNELS = '117,156'; DUT1 = 0.5");
    test_add_table(file, BINARY_TBL);
    test_add_column(file, "Antenna", "I", INPUTS, antennas);
    test_add_column(file, "Flag", "I", INPUTS, flags);
    test_add_column(file, "Pol", "1A", INPUTS, (const void *)pols);
    test_add_column(file, "TileName", "8A", INPUTS, (const void *)names);
    test_add_column(file, "Delays", "16I", INPUTS * 16, delays);
    save_as(file, "obs.fits");
}

/* Some of the pixels are off the sphere, and some are below the horizon. */
static void write_image(const char *name, const char *cards)
{
    int code = 0;
    fitsfile *file = test_create_fits();
    assert_int_equal(fits_resize_img(file, BYTE_IMG, 2, (long[]){23, 19}, &code), 0);
    test_set_cards(file, "CRPIX1 = 12; CRPIX2 = 10; CRVAL1 = 85; CRVAL2 = 0; EQUINOX = 2000");
    test_set_cards(file, cards);
    save_as(file, name);
}

static void write_sky_map(void)
{
    enum { PIXELS = 12 * 8 * 8 };
    double kelvin[PIXELS];
    for (int i = 0; i < PIXELS; i++)
        kelvin[i] = i % 7 ? 100 * sin(i) : NAN;
    fitsfile *file = test_create_fits();
    test_add_table(file, BINARY_TBL);
    test_add_column(file, "T", "D", PIXELS, kelvin);
    test_set_cards(file, "ORDERING = 'NESTED'; NSIDE = 8; COORDSYS = 'G'");
    save_as(file, "map.fits");
}

static void write_catalogue(void)
{
    fitsfile *file = test_create_fits();
    test_add_table(file, BINARY_TBL);
    test_add_column(file, "ra_deg", "D", 3, (double[]){85, 0, 50.7});
    test_add_column(file, "dec_deg", "D", 3, (double[]){-11, 90, -37.2});
    test_add_column(file, "name", "9A", 3, (const void *)(const char *[]){"high", "", "Fornax A"});
    save_as(file, "names.fits");
}

static int write_files(void **state)
{
    if (test_enter_folder(state))
        return 1;
    write_metafits();
    write_image("sin.fits", "CTYPE1 = 'RA---SIN'; CTYPE2 = 'DEC--SIN'; CDELT1 = -6; CDELT2 = 6");
    write_image("sfl.fits", "CTYPE1 = 'RA---SFL'; CTYPE2 = 'DEC--SFL'; CDELT1 = -14; CDELT2 = 8");
    write_sky_map();
    write_catalogue();
    return 0;
}

static int remove_files(void **state)
{
    for (size_t i = 0; i < SS_COUNT(file_names); i++)
        unlink(file_names[i]);
    return test_leave_folder(state);
}

/* ---- Arrays ---- */

enum { SOURCES = 4 };

static sigsweep_status set_sources(sigsweep *handle, void *ra, void *dec, sigsweep_type type)
{
    const sigsweep_array inputs[] = {
        {.name = "directions.ra_deg", .data = ra, .type = type, .ndim = 1, .shape = {SOURCES}},
        {.name = "directions.dec_deg", .data = dec, .type = type, .ndim = 1, .shape = {SOURCES}}};
    return sigsweep_set_job(handle, BEAM(FEE TWO_HZ TIME "batch = 3;"), NULL, inputs, 2);
}

/* Computes the sources from the host's memory and from the device's. */
static void check_sources(void *ra, void *dec, sigsweep_type type, const test_results *wanted)
{
    const size_t bytes = SOURCES * (type == SIGSWEEP_FLOAT64 ? sizeof(double) : sizeof(float));
    void *const places[2][2] = {{ra, dec}, {test_upload(ra, bytes), test_upload(dec, bytes)}};
    sigsweep *handle = test_open(NULL);
    for (int i = 0; i < 2; i++) {
        assert_done(set_sources(handle, places[i][0], places[i][1], type));
        test_results got = test_compute_point(handle, 0);
        test_assert_same(wanted, &got);
        test_results_free(&got);
    }
    sigsweep_close(handle);
    test_release(places[1][0]);
    test_release(places[1][1]);
}

TEST(arrays_of_either_type_give_the_bits_of_lists_and_astropys_angles)
{
    sigsweep *listed = test_open(
        BEAM(FEE TWO_HZ TIME
             "directions = { ra_deg = [85, 0, 123, -95]; dec_deg = [-11, 90, -90, 5]; };"));
    test_results wanted = test_compute_point(listed, 0);
    const double astropy_za_deg[SOURCES] = {19.80553, 116.75652, 63.25324, 155.07238};
    const double *za = test_array(&wanted, "za_rad")->data;
    for (int i = 0; i < SOURCES; i++)
        assert_near(za[i] * 180 / SS_PI, astropy_za_deg[i], 1.0 / 3600);
    check_sources((double[]){85, 0, 123, -95}, (double[]){-11, 90, -90, 5}, SIGSWEEP_FLOAT64,
                  &wanted);
    check_sources((float[]){85, 0, 123, -95}, (float[]){-11, 90, -90, 5}, SIGSWEEP_FLOAT32,
                  &wanted);
    test_results_free(&wanted);
    sigsweep_close(listed);
}

TEST(a_coordinate_that_is_out_of_range_is_refused)
{
    struct {
        float ra[SOURCES], dec[SOURCES];
        const char *words;
    } cases[] = {{{0, NAN}, {0}, "direction 1: ra_deg is nan"},
                 {{721}, {0}, "direction 0: ra_deg is 721"},
                 {{0}, {0, 0, 0, 90.5f}, "direction 3: dec_deg is 90.5, and must be from -90"},
                 {{0}, {0, 0, -INFINITY}, "direction 2: dec_deg is -inf"}};
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        assert_done(set_sources(handle, cases[i].ra, cases[i].dec, SIGSWEEP_FLOAT32));
        assert_done(sigsweep_select_point(handle, 0));
        assert_refused(sigsweep_compute(handle, NULL, 0), cases[i].words);
    }
    sigsweep_close(handle);
}

/* ---- Routes ---- */

static const char *const jobs[] = {
    BEAM(FEE OBSERVED MEAN IMAGE "batch = 100; store_power = true;"),
    BEAM(FEE OBSERVED MEAN IMAGE "batch = 100; store = false; time_s = 900;"),
    BEAM(FEE LINEAR TIME MEAN IMAGE "batch = 100; tiles = 5; dead_fraction = 0.05;"),
    BEAM(ANALYTIC TWO_HZ TIME MEAN "batch = 99; directions = { image = \"sfl.fits\"; };"),
    BEAM(FEE LINEAR OBSERVED MEAN SKY "batch = 300; precision = \"double\";"),
    BEAM(ANALYTIC OBSERVED SKY "batch = 300; store = false; store_power = true;"),
    BEAM(FEE OBSERVED MEAN "dead_dipoles = false; batch = 40; directions = { healpix = 4; };"),
    BEAM(FEE OBSERVED "batch = 2; directions = { file = \"names.fits\"; };")};

TEST(a_point_has_the_same_bits_by_every_route)
{
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(jobs); i++) {
        print_message("%s\n", jobs[i]);
        assert_done(sigsweep_set_job(handle, jobs[i], NULL, NULL, 0));
        test_check_routes(handle, true);
    }
    sigsweep_close(handle);
}

TEST(a_handle_gives_a_job_the_same_bits_whatever_it_has_computed_before)
{
    sigsweep *used = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(jobs); i++) {
        sigsweep *fresh = test_open(jobs[i]);
        assert_done(sigsweep_set_job(used, jobs[i], NULL, NULL, 0));
        test_results got = test_compute_point(used, 0), wanted = test_compute_point(fresh, 0);
        test_assert_same(&wanted, &got);
        test_results_free(&got);
        test_results_free(&wanted);
        sigsweep_close(fresh);
    }
    sigsweep_close(used);
}

int main(int argc, char **argv)
{
    test_choose_device(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_of_either_type_give_the_bits_of_lists_and_astropys_angles),
        cmocka_unit_test(a_coordinate_that_is_out_of_range_is_refused),
        cmocka_unit_test(a_point_has_the_same_bits_by_every_route),
        cmocka_unit_test(a_handle_gives_a_job_the_same_bits_whatever_it_has_computed_before)};
    return cmocka_run_group_tests(tests, write_files, remove_files);
}
