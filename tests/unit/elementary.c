/* The functions of cpu/common/elementary.h against the C library's in long double. */
#include "cpu/common/elementary.h"
#include "math/random.h"
#include "tests/check.h"

enum { DRAWS = 20000 };

/* Fails unless a value is within so many units in the last place of the exact one. */
static void assert_ulps(bool f64, double value, long double exact, double ulps)
{
    const double rounded = f64 ? (double)exact : (float)exact;
    if (!isfinite(rounded) || exact == 0) {
        assert_true(isnan(rounded) ? isnan(value) : value == rounded);
        return;
    }
    const long double ulp = fmaxl(ldexpl(f64 ? DBL_EPSILON : FLT_EPSILON, ilogbl(exact)),
                                  f64 ? DBL_TRUE_MIN : FLT_TRUE_MIN);
    assert_near((double)((value - exact) / ulp), 0, ulps);
}

static void check_log_and_exp(double x)
{
    const float single = (float)x;
    assert_ulps(false, ss_simd_log_f32(single), logl(single), 1.5);
    assert_ulps(true, ss_simd_log_f64(x), logl(x), 1.5);
    assert_ulps(false, ss_simd_exp_f32(single), expl(single), 1);
    assert_ulps(true, ss_simd_exp_f64(x), expl(x), 1);
}

TEST(log_and_exp_are_accurate_over_the_whole_range)
{
    for (int i = 0; i < DRAWS; i++) {
        const ss_random_bits draw = ss_philox(0, 0, i);
        const uint64_t bits = (uint64_t)draw.v[0] << 32 | draw.v[1];
        const double uniform = (double)bits * 0x1p-63 - 1;
        check_log_and_exp(ss_simd_from_bits_f64(bits));
        check_log_and_exp(ss_simd_from_bits_f32(draw.v[2]));
        check_log_and_exp(ldexp(uniform, i % 11));
        check_log_and_exp(1 + ldexp(uniform, -(i % 53)));
    }
}

TEST(log_and_exp_have_the_c_librarys_limits)
{
    static const double limits[] = {0,       1,       88.72,        88.73,        103.9,    104,
                                    709.78,  709.79,  745.1,        745.2,        FLT_MIN,  FLT_MAX,
                                    DBL_MIN, DBL_MAX, FLT_TRUE_MIN, DBL_TRUE_MIN, INFINITY, NAN};
    for (size_t i = 0; i < SS_COUNT(limits); i++) {
        check_log_and_exp(limits[i]);
        check_log_and_exp(-limits[i]);
    }
}

/* Returns sin(2 pi phase / 2^32). Whole half cycles are taken out first, so the zeros are exact. */
static long double exact_sine(int64_t phase)
{
    const long double half_cycles = phase * 0x1p-31L, whole = rintl(half_cycles);
    return ((int)whole % 2 ? -1 : 1) * sinl((half_cycles - whole) * acosl(-1));
}

static void check_phase(uint32_t phase)
{
    const long double sine = exact_sine(phase), cosine = exact_sine((INT64_C(1) << 30) - phase);
    assert_ulps(false, ss_simd_sin_phase_f32(phase), sine, 3);
    assert_ulps(true, ss_simd_sin_phase_f64(phase), sine, 3);
    assert_ulps(false, ss_simd_cos_phase_f32(phase), cosine, 3);
    assert_ulps(true, ss_simd_cos_phase_f64(phase), cosine, 3);
}

TEST(sine_and_cosine_are_accurate_round_the_circle)
{
    for (int i = 0; i < DRAWS; i++)
        check_phase(ss_philox(0, 0, i).v[0]);
    for (uint32_t quadrant = 0; quadrant < 4; quadrant++)
        for (int offset = -2; offset <= 2; offset++)
            check_phase((quadrant << 30) + offset);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(log_and_exp_are_accurate_over_the_whole_range),
        cmocka_unit_test(log_and_exp_have_the_c_librarys_limits),
        cmocka_unit_test(sine_and_cosine_are_accurate_round_the_circle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
