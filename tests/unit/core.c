/* Boxes, summaries and the printing of numbers. */
#include "core/summary.h"
#include "core/text.h"
#include "tests/check.h"

static void check_extents(ss_box box, uint64_t wanted_extents)
{
    static const uint64_t dims[] = {3, 4, 5};
    uint64_t extents = 0;
    for (uint64_t item = 0; item < ss_box_items(&box); extents++) {
        const ss_extent extent = ss_box_extent(&box, dims, item);
        for (uint64_t at = extent.first; at < extent.first + extent.count; at++, item++) {
            assert_int_equal(at / 20, box.start[0] + item / box.count[2] / box.count[1]);
            assert_int_equal(at / 5 % 4, box.start[1] + item / box.count[2] % box.count[1]);
            assert_int_equal(at % 5, box.start[2] + item % box.count[2]);
        }
    }
    assert_int_equal(extents, wanted_extents);
}

TEST(a_box_is_covered_by_the_fewest_extents)
{
    check_extents((ss_box){3, {1, 0, 0}, {2, 4, 5}}, 1);
    check_extents((ss_box){3, {0, 1, 0}, {3, 2, 5}}, 3);
    check_extents((ss_box){3, {1, 0, 2}, {2, 4, 3}}, 8);
}

TEST(summaries_take_only_their_own_type_and_length)
{
    enum { REALS, COUNT, OMITTED, STORED };
    float reals[2] = {0};
    int32_t count = 0;
    const ss_summaries declared = {.arrays = {[REALS] = {true, SS_TYPE_F32, 2, 0, reals},
                                              [COUNT] = {true, SS_TYPE_I32, 1, 0, &count},
                                              [OMITTED] = {.is_summary = true}}};
    ss_summaries good = declared;
    ss_summary_set_real(&good, REALS, 1, 0.5);
    ss_summary_set_integer(&good, COUNT, 0, -7);
    ss_summary_set_flag(&good, OMITTED, 0, true);
    assert_false(good.misused);

    ss_summaries bad[] = {declared, declared, declared, declared, declared};
    ss_summary_set_real(&bad[0], REALS, 2, 1);
    ss_summary_set_real(&bad[1], COUNT, 0, 1);
    ss_summary_set_integer(&bad[2], COUNT, 0, INT64_C(1) << 31);
    ss_summary_set_flag(&bad[3], REALS, 0, true);
    ss_summary_set_real(&bad[4], STORED, 0, 1);
    for (size_t i = 0; i < SS_COUNT(bad); i++)
        assert_true(bad[i].misused);
    assert_true(reals[0] == 0 && reals[1] == 0.5f && count == -7);
}

TEST(numbers_are_printed_short_and_whole)
{
    assert_string_equal(ss_format_real(0.1).text, "0.1");
    assert_string_equal(ss_format_real(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(ss_format_real(8e6).text, "8000000");
    assert_string_equal(ss_format_bytes(999.9e3).text, "1 MB");
    assert_string_equal(ss_format_duration(59.7).text, "1 min 00 s");
    assert_string_equal(ss_format_duration(7380).text, "2 h 03 min");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_is_covered_by_the_fewest_extents),
        cmocka_unit_test(summaries_take_only_their_own_type_and_length),
        cmocka_unit_test(numbers_are_printed_short_and_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
