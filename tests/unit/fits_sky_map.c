/* The reader of HEALPix maps, and the centres of their pixels. */
#include "io/fits/sky_map.h"
#include "tests/fits_files.h"

enum { PIXELS = 48 };

static ss_status write_and_open(const char *form, const double *values, const char *cards,
                                ss_fits_sky_map *map, ss_error *err)
{
    fitsfile *file = test_create_fits();
    test_add_table(file, BINARY_TBL);
    test_add_column(file, "T", form, PIXELS, values);
    test_set_cards(file, "ORDERING = 'RING'; NSIDE = 2; COORDSYS = 'C'");
    test_set_cards(file, cards);
    test_close_fits(file);
    ss_fits_sky_map_close(map);
    return ss_fits_sky_map_open(map, TEST_FITS, err);
}

TEST(pixel_centres_are_those_of_healpy)
{
    static const struct {
        ss_beam_healpix map;
        uint64_t pixel;
        double colatitude, longitude;
    } cases[] = {{{3, false}, 0, 0.2730126223246101, 0.7853981633974483},
                 {{3, false}, 17, 0.8410686705679303, 2.879793265790643},
                 {{3, false}, 53, 1.5707963267948966, 2.617993877991494},
                 {{3, false}, 100, 2.5903070551572625, 3.5342917352885173},
                 {{8, true}, 0, 1.4873662401842815, 0.7853981633974483},
                 {{8, true}, 300, 1.4873662401842815, 5.890486225480862},
                 {{8, true}, 421, 1.5707963267948966, 3.0434178831651115},
                 {{8, true}, 767, 1.6542264134055116, 5.497787143782138},
                 {{1 << 23, false}, 700000000000001, 2.288867145407842, 1.0768547939759912},
                 {{1 << 23, true}, 700000000000001, 1.8224469527670901, 2.30437479532834}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ss_beam_pixel_centre centre = ss_beam_healpix_centre(cases[i].map, cases[i].pixel);
        assert_near(atan2(centre.colatitude.im, centre.colatitude.re), cases[i].colatitude, 1e-14);
        assert_near(remainder(centre.longitude - cases[i].longitude, 2 * SS_PI), 0, 1e-14);
    }
}

TEST(pixels_run_across_rows_and_blanks_are_nan)
{
    const double values[PIXELS] = {[14] = 2000, -1.6375e30, NAN, INFINITY, -500};
    static const char *const forms[] = {"16E", "D"};
    ss_fits_sky_map map = {0};
    ss_error err;
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        assert_ok(write_and_open(forms[i], values, "TUNIT1 = 'mK_CMB'", &map, &err), &err);
        double kelvin[5];
        assert_ok(ss_fits_sky_map_read(&map, 14, 5, kelvin, &err), &err);
        assert_near(kelvin[0], 2, 1e-15);
        assert_true(isnan(kelvin[1]) && isnan(kelvin[2]) && isnan(kelvin[3]));
        assert_near(kelvin[4], -0.5, 1e-15);
    }
    ss_fits_sky_map_close(&map);
}

TEST(integers_are_scaled)
{
    const double values[PIXELS] = {10, -99};
    ss_fits_sky_map map = {0};
    ss_error err;
    const char *cards = "TSCAL1 = 0.5; TZERO1 = 100; TNULL1 = -99; TUNIT1 = 'unknown'";
    assert_ok(write_and_open("4I", values, cards, &map, &err), &err);
    double kelvin[2];
    assert_ok(ss_fits_sky_map_read(&map, 0, 2, kelvin, &err), &err);
    assert_near(kelvin[0], 105, 0);
    assert_true(isnan(kelvin[1]));
    ss_fits_sky_map_close(&map);
}

TEST(a_galactic_map_is_turned_to_j2000)
{
    const double values[PIXELS] = {0};
    ss_fits_sky_map map = {0};
    ss_error err;
    assert_ok(write_and_open("E", values, "COORDSYS = 'g'; ORDERING = 'nest'", &map, &err), &err);
    assert_true(map.pixels.nested && map.pixels.nside == 2);
    const ss_beam_vector centre = ss_beam_rotate(&map.to_j2000, ss_beam_vector_of(1, 0, 0));
    assert_near(atan2(centre.y, centre.x) * 180 / SS_PI + 360, 266.405, 1e-3);
    assert_near(asin(centre.z) * 180 / SS_PI, -28.936, 1e-3);
    ss_fits_sky_map_close(&map);
}

TEST(bad_maps_are_refused)
{
    static const test_refusal cases[] = {{"-ORDERING", "ORDERING is missing"},
                                         {"ORDERING = 'NUNIQ'", "ORDERING is NUNIQ"},
                                         {"-NSIDE", "NSIDE is missing"},
                                         {"NSIDE = 4", "48 pixels, but NSIDE 4 needs 192"},
                                         {"NSIDE = 2.5", "whole number"},
                                         {"NSIDE = 3; ORDERING = 'NESTED'", "power of 2"},
                                         {"-COORDSYS", "COORDSYS is missing; set it"},
                                         {"COORDSYS = 'E'", "(ecliptic)"},
                                         {"EPOCH = 1950", "EPOCH is 1950"},
                                         {"TUNIT1 = 'Jy/sr'", "TUNIT1 is Jy/sr"},
                                         {"TUNIT1 = 'K km/s'", "TUNIT1 is K km/s"},
                                         {"TFORM1 = '4A'", "real numbers"},
                                         {"INDXSCHM = 'EXPLICIT'", "INDXSCHM is EXPLICIT"}};
    const double values[PIXELS] = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ss_fits_sky_map map = {0};
        ss_error err;
        test_assert_error(write_and_open("E", values, cases[i].cards, &map, &err), SS_REFUSED, &err,
                          cases[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pixel_centres_are_those_of_healpy),
                                       cmocka_unit_test(pixels_run_across_rows_and_blanks_are_nan),
                                       cmocka_unit_test(integers_are_scaled),
                                       cmocka_unit_test(a_galactic_map_is_turned_to_j2000),
                                       cmocka_unit_test(bad_maps_are_refused)};
    return cmocka_run_group_tests(tests, test_enter_folder, test_leave_folder);
}
