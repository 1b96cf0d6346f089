/* The reader of images, and the engine's projections against wcslib's. */
#include "io/fits/image.h"
#include "tests/fits_files.h"

enum { COLUMNS = 41, ROWS = 37, PIXELS = COLUMNS * ROWS };
typedef enum { PRIMARY, EXTENSION, COMPRESSED } placement;

#define PROJECTION(code) "CTYPE1 = 'RA---" code "'; CTYPE2 = 'DEC--" code "'; "
#define RAD_PER_DEG (SS_PI / 180)

/* Writes WSClean's four axes, with pixels so large that the image passes every projection's rim. */
static void write_image(placement place, const char *cards)
{
    fitsfile *file = test_create_fits();
    long lengths[] = {COLUMNS, ROWS, 1, 1};
    int code = 0;
    if (place == COMPRESSED)
        fits_set_compression_type(file, RICE_1, &code);
    if (place == PRIMARY)
        fits_resize_img(file, SHORT_IMG, 4, lengths, &code);
    else
        fits_create_img(file, SHORT_IMG, 4, lengths, &code);
    assert_int_equal(code, 0);
    test_set_cards(
        file, PROJECTION("SIN") "CRVAL1 = 340; CRVAL2 = -27; CRPIX1 = 21; CRPIX2 = 18; "
                                "CDELT1 = -9.1; CDELT2 = 9.3; EQUINOX = 2000.0; CTYPE3 = 'FREQ'; "
                                "CRVAL3 = 1.5e8; CRPIX3 = 1; CDELT3 = 1e6; CTYPE4 = 'STOKES'");
    test_set_cards(file, cards);
    test_close_fits(file);
}

static ss_fits_image open_image(placement place, const char *cards)
{
    write_image(place, cards);
    ss_fits_image image = {0};
    ss_error err;
    assert_ok(ss_fits_image_open(&image, TEST_FITS, &err), &err);
    return image;
}

/* Compares every pixel's two positions, and returns how many are off the sphere. */
static int compare_with_wcslib(const char *cards)
{
    ss_fits_image image = open_image(PRIMARY, cards);
    assert_true(image.is_zenithal);
    double ra[PIXELS], dec[PIXELS];
    ss_error err;
    assert_ok(ss_fits_image_read(&image, 0, PIXELS, ra, dec, &err), &err);
    int off_sphere = 0;
    for (int i = 0; i < PIXELS; i++) {
        const ss_beam_vector vector =
            ss_beam_rotate(&image.to_j2000, ss_beam_deproject(&image.projection, (uint64_t)i));
        if (isnan(ra[i])) {
            assert_true(isnan(dec[i]) && isnan(vector.x) && isnan(vector.y) && isnan(vector.z));
            off_sphere++;
            continue;
        }
        const ss_beam_vector error =
            ss_beam_combine(1, vector, -1, ss_beam_vector_at(ra[i], ss_phasor_rad_f64(dec[i])));
        assert_near(sqrt(ss_beam_dot(error, error)), 0, 1e-9);
    }
    ss_fits_image_close(&image);
    return off_sphere;
}

TEST(the_engine_places_pixels_as_wcslib_does)
{
    static const char *const with_rim[] = {
        "",
        PROJECTION("ZEA"),
        PROJECTION("ARC"),
        PROJECTION("NCP"),
        "PV2_1 = 0.2; PV2_2 = -0.4; LONPOLE = 150",
        "CROTA2 = 25",
        "PC1_2 = 0.3; PC2_1 = -0.1",
        "-CDELT1; -CDELT2; CD1_1 = -3; CD1_2 = 1; CD2_1 = 0.5; CD2_2 = 3.1",
        "CTYPE1 = 'DEC--SIN'; CTYPE2 = 'RA---SIN'; CRVAL1 = 10; PV1_1 = 0.1; PC1_2 = 0.3",
        "CRVAL2 = 90",
        "CRVAL2 = -90",
        "CTYPE1 = 'ra---sin'; CUNIT1 = 'DEGREES'; RADESYS = 'icrs'; EQUINOX = 'J2000'"};
    for (size_t i = 0; i < sizeof with_rim / sizeof *with_rim; i++)
        assert_in_range(compare_with_wcslib(with_rim[i]), 1, PIXELS - 50);
    assert_int_equal(compare_with_wcslib(PROJECTION("TAN")), 0);
    assert_int_equal(compare_with_wcslib(PROJECTION("STG")), 0);
    assert_int_equal(compare_with_wcslib("CUNIT1 = 'arcsec'; CUNIT2 = 'arcsec'"), 0);
}

TEST(other_projections_go_through_wcslib)
{
    ss_fits_image image = open_image(PRIMARY, PROJECTION("CAR") "CRVAL2 = 0");
    assert_false(image.is_zenithal);
    double ra, dec;
    ss_error err;
    assert_ok(ss_fits_image_read(&image, 19 * COLUMNS + 23, 1, &ra, &dec, &err), &err);
    assert_near(ra, (340 - 3 * 9.1) * RAD_PER_DEG, 1e-12);
    assert_near(dec, 2 * 9.3 * RAD_PER_DEG, 1e-12);
    ss_fits_image_close(&image);

    static const char *const unusual[] = {PROJECTION("ZEA") "PV1_2 = 60",
                                          PROJECTION("TPV") "PV1_1 = 1; PV2_1 = 1; PV1_4 = 0.01"};
    for (size_t i = 0; i < sizeof unusual / sizeof *unusual; i++) {
        image = open_image(PRIMARY, unusual[i]);
        assert_false(image.is_zenithal);
        ss_fits_image_close(&image);
    }
}

TEST(an_image_may_be_in_an_extension)
{
    for (placement place = PRIMARY; place <= COMPRESSED; place++) {
        ss_fits_image image = open_image(place, "");
        assert_true(image.columns == COLUMNS && image.rows == ROWS);
        assert_int_equal(strlen(image.header), image.cards * SS_FITS_CARD_BYTES);
        assert_non_null(strstr(image.header, "NAXIS1  =                   41"));
        assert_null(strstr(image.header, "END     "));
        assert_near(image.frequency_hz, 150e6, 0);
        ss_fits_image_close(&image);
    }
}

static double frequency_hz(const char *cards)
{
    ss_fits_image image = open_image(PRIMARY, cards);
    const double hz = image.frequency_hz;
    ss_fits_image_close(&image);
    return hz;
}

TEST(the_frequency_comes_from_an_axis_or_else_a_keyword)
{
    assert_near(frequency_hz("CUNIT3 = 'MHZ'; CRVAL3 = 150; CRPIX3 = 3; CDELT3 = 2"), 146e6, 0);
    assert_near(frequency_hz("FREQ = 2e8"), 150e6, 0);
    assert_near(frequency_hz("-CTYPE3; FREQ = 2e8"), 200e6, 0);
    assert_true(isnan(frequency_hz("-CTYPE3")));
    assert_true(isnan(frequency_hz("NAXIS3 = 2")));
}

TEST(coordinates_that_are_not_j2000_are_refused)
{
    static const test_refusal cases[] = {{"EQUINOX = 1950", "EQUINOX is 1950"},
                                         {"-EQUINOX; EPOCH = 1950", "EPOCH is 1950"},
                                         {"RADESYS = 'FK4'", "RADESYS is FK4"},
                                         {"RADECSYS = 'GAPPT'", "RADECSYS is GAPPT"},
                                         {"CTYPE1 = 'GLON-CAR'; CTYPE2 = 'GLAT-CAR'", "(galactic)"},
                                         {"CTYPE1 = 'ELON-CAR'; CTYPE2 = 'ELAT-CAR'", "(ecliptic)"},
                                         {"CTYPE1 = 'RA'", "names no projection"},
                                         {"-CTYPE1", "no celestial axes"},
                                         {"CTYPE2 = 'FREQ'; CTYPE3 = 'DEC--SIN'", "first two axes"},
                                         {PROJECTION("XYZ"), "are not valid"},
                                         {"-CRPIX2", "CRPIX2 is missing"},
                                         {"-CDELT1", "CDELT1 is missing"},
                                         {"CRVAL1 = '3'", "CRVAL1 is the string 3"},
                                         {"CRVAL2 = 100", "CRVAL2 is 100"},
                                         {"CUNIT1 = 'm'", "CUNIT1 is m"},
                                         {"CDELT1 = 0", "no area"},
                                         {"PC1_3 = 1", "a third axis"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_image(PRIMARY, cases[i].cards);
        ss_fits_image image = {0};
        ss_error err;
        test_assert_error(ss_fits_image_open(&image, TEST_FITS, &err), SS_REFUSED, &err,
                          cases[i].cause);
    }
}

TEST(only_the_header_must_be_whole)
{
    write_image(PRIMARY, "");
    ss_fits_image image = {0};
    ss_error err;
    assert_int_equal(truncate(TEST_FITS, 2880), 0);
    assert_ok(ss_fits_image_open(&image, TEST_FITS, &err), &err);
    ss_fits_image_close(&image);
    assert_int_equal(truncate(TEST_FITS, 1000), 0);
    test_assert_error(ss_fits_image_open(&image, TEST_FITS, &err), SS_REFUSED, &err, "truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_engine_places_pixels_as_wcslib_does),
        cmocka_unit_test(other_projections_go_through_wcslib),
        cmocka_unit_test(an_image_may_be_in_an_extension),
        cmocka_unit_test(the_frequency_comes_from_an_axis_or_else_a_keyword),
        cmocka_unit_test(coordinates_that_are_not_j2000_are_refused),
        cmocka_unit_test(only_the_header_must_be_whole)};
    return cmocka_run_group_tests(tests, test_enter_folder, test_leave_folder);
}
