/* Random numbers and special functions against published values. */
#include "math/box_muller.h"
#include "math/median.h"
#include "math/special.h"
#include "tests/check.h"

TEST(philox_gives_the_published_answers)
{
    const ss_random_bits zeros = ss_philox(0, 0, 0),
                         ones = ss_philox(UINT64_MAX, UINT64_MAX, UINT64_MAX);
    const ss_random_bits pi = ss_philox(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88);
    assert_memory_equal(zeros.v, ((uint32_t[]){0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}),
                        16);
    assert_memory_equal(ones.v, ((uint32_t[]){0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}), 16);
    assert_memory_equal(pi.v, ((uint32_t[]){0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}), 16);
}

TEST(gamma_thresholds_equal_scipys)
{
    /* shape, probability, scipy.stats.gamma.isf(probability, shape) */
    static const double cases[][3] = {
        {1, 0.001, 6.907755278982137},      {14, 4e-12, 56.36147834300047},
        {4, 0.5, 3.672060748850897},        {1000, 1e-12, 1238.8644692233631},
        {100000, 1e-09, 101908.3462238379}, {3, 0.99, 0.4360451650782933}};
    for (size_t i = 0; i < SS_COUNT(cases); i++)
        assert_near(ss_gamma_threshold((int64_t)cases[i][0], cases[i][1]), cases[i][2],
                    1e-9 * cases[i][2]);
}

/* The values are a shuffle of 0 to count - 1, in which `ties` neighbours are then made equal. */
TEST(the_median_has_the_middle_rank)
{
    static const int primes[] = {1, 2, 3, 5, 127, 251};
    double values[251];
    for (size_t p = 0; p < SS_COUNT(primes); p++)
        for (int count = primes[p], stride = 1; stride <= ss_max(1, count - 1); stride++)
            for (int ties = 1; ties <= 256; ties *= 4) {
                for (int i = 0; i < count; i++)
                    values[i] = floor((double)((i * stride + 7) % count) / ties);
                assert_near(ss_median(values, count), floor(floor(count / 2.0) / ties), 0);
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(philox_gives_the_published_answers),
                                       cmocka_unit_test(gamma_thresholds_equal_scipys),
                                       cmocka_unit_test(the_median_has_the_middle_rank)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
