/* Tests the beam workload's arrays of directions, its routes through the library, and what a handle
 * keeps from one job to the next. tests/cli/test_beam.py checks the beams against formulas. */
#include "tests/library/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file has the modes of random_modes(3, 0.5) in tests/cli/mwa.py at 150 MHz, and those of
 * random_modes(2, 0.5) at 200 MHz. */
#define FEE "coefficients = \"" SS_TEST_SOURCES "/../data/fee.h5\"; "
#define ANALYTIC "model = \"mwa_pb\"; "
#define ONE_HZ "frequencies_hz = 150e6; "
#define TWO_HZ "frequencies_hz = [150e6, 200e6]; "
/* Few of these tiles differ, so each unique one has its own pattern. */
#define FEW_UNIQUE "tiles = 9; dead_fraction = 0.03; "
/* These all differ, so they are summed from the element patterns. */
#define MANY_UNIQUE "tiles = 19; dead_fraction = 0.5; "
#define DELAYS "delays = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]; "
#define BEAM(parameters) "beam = { " parameters "};"

enum { MAX_DIRECTIONS = 600001 };

static double az[MAX_DIRECTIONS], za[MAX_DIRECTIONS];

/* Fills the angles with numbers that f32 holds exactly. One in eleven is below the horizon. */
static void draw_directions(bool in_degrees, double shift)
{
    const double half_turn = in_degrees ? 180 : SS_PI;
    for (int i = 0; i < MAX_DIRECTIONS; i++) {
        const double u = shift + i * 0.7548776662466927, v = shift + i * 0.5698402909980532;
        az[i] = (float)(half_turn * (8 * (u - (int)u) - 4));
        za[i] = (float)(half_turn * 0.55 * (v - (int)v));
    }
}

static sigsweep_array array_of(const char *name, void *data, sigsweep_type type, uint64_t count)
{
    return (sigsweep_array){.name = name, .data = data, .type = type, .ndim = 1, .shape = {count}};
}

static sigsweep_status set_radians(sigsweep *handle, const char *job, uint64_t count)
{
    const sigsweep_array inputs[] = {array_of("directions.az_rad", az, SIGSWEEP_FLOAT64, count),
                                     array_of("directions.za_rad", za, SIGSWEEP_FLOAT64, count)};
    return sigsweep_set_job(handle, job, NULL, inputs, 2);
}

/* Computes point 0, and fails unless its arrays are among those of `wanted`. */
static void check_point(sigsweep *handle, const test_results *wanted)
{
    test_results got = test_compute_point(handle, 0);
    test_assert_same(&got, wanted);
    test_results_free(&got);
}

/* ---- Arrays ---- */

enum { LISTED = 300 };

static void set_lists(sigsweep *handle, const char *parameters, const char *unit)
{
    static char job[LISTED * 64 + 1000];
    char *end = job + sprintf(job, "beam = { %s directions = {", parameters);
    for (int angle = 0; angle < 2; angle++) {
        end += sprintf(end, " %s_%s = [", angle ? "za" : "az", unit);
        for (int i = 0; i < LISTED; i++)
            end += sprintf(end, "%.17e%s", angle ? za[i] : az[i], i + 1 < LISTED ? ", " : "];");
    }
    sprintf(end, " }; };");
    assert_done(sigsweep_set_job(handle, job, NULL, NULL, 0));
}

/* Bits 0 and 1 of `variant` put each angle into f32, and bit 2 puts both onto the device. */
static void check_arrays(sigsweep *handle, const char *job, bool in_degrees, int variant,
                         const test_results *wanted)
{
    static const char *const names[2][2] = {{"directions.az_rad", "directions.za_rad"},
                                            {"directions.az_deg", "directions.za_deg"}};
    float singles[2][LISTED];
    sigsweep_array inputs[2];
    for (int angle = 0; angle < 2; angle++) {
        double *doubles = angle ? za : az;
        for (int i = 0; i < LISTED; i++)
            singles[angle][i] = (float)doubles[i];
        inputs[angle] =
            variant >> angle & 1
                ? array_of(names[in_degrees][angle], singles[angle], SIGSWEEP_FLOAT32, LISTED)
                : array_of(names[in_degrees][angle], doubles, SIGSWEEP_FLOAT64, LISTED);
        if (variant & 4)
            inputs[angle].data =
                test_upload(inputs[angle].data, sigsweep_array_bytes(&inputs[angle]));
    }
    assert_done(sigsweep_set_job(handle, job, NULL, inputs, 2));
    check_point(handle, wanted);
    for (int angle = 0; variant & 4 && angle < 2; angle++)
        test_release(inputs[angle].data);
}

TEST(arrays_of_either_type_and_unit_give_the_bits_of_lists)
{
    static const char *const jobs[] = {FEE TWO_HZ DELAYS "batch = 77; store_power = true;",
                                       FEE ONE_HZ MANY_UNIQUE
                                       "parallactic = true; precision = \"double\";",
                                       ANALYTIC ONE_HZ FEW_UNIQUE "store = false;"};
    for (size_t i = 0; i < 2 * SS_COUNT(jobs); i++) {
        const bool in_degrees = i % 2;
        char job[2000];
        snprintf(job, sizeof job, BEAM("%s"), jobs[i / 2]);
        draw_directions(in_degrees, 0);
        za[7] = in_degrees ? 90 : (float)(SS_PI / 2);
        sigsweep *listed = test_open(NULL), *handle = test_open(NULL);
        set_lists(listed, jobs[i / 2], in_degrees ? "deg" : "rad");
        test_results wanted = test_compute_point(listed, 0);
        for (int variant = 0; variant < 8; variant++)
            check_arrays(handle, job, in_degrees, variant, &wanted);
        test_results_free(&wanted);
        sigsweep_close(listed);
        sigsweep_close(handle);
    }
}

/* The directions are more than a chunk of the CPU holds. */
TEST(the_angles_the_peak_and_the_count_below_the_horizon_are_those_of_the_arrays)
{
    const double rounded_horizon = (float)(SS_PI / 2);
    draw_directions(false, 0.1);
    za[500000] = rounded_horizon;
    za[400000] = 0;
    sigsweep *handle = test_open(NULL);
    assert_done(
        set_radians(handle, BEAM(ANALYTIC TWO_HZ "precision = \"double\";"), MAX_DIRECTIONS));
    test_results got = test_compute_point(handle, 0);
    assert_near(za[500000], rounded_horizon, 0); /* The caller's array is as it was. */
    int64_t below = 0;
    for (int i = 0; i < MAX_DIRECTIONS; i++)
        if (za[i] == rounded_horizon)
            za[i] = SS_PI / 2;
        else
            below += za[i] > SS_PI / 2;
    assert_in_range(below, MAX_DIRECTIONS / 12, MAX_DIRECTIONS / 10);
    assert_int_equal(*(const int64_t *)test_array(&got, "below_horizon")->data, below);
    assert_memory_equal(test_array(&got, "az_rad")->data, az, sizeof az);
    assert_memory_equal(test_array(&got, "za_rad")->data, za, sizeof za);
    assert_near(test_real(&got, "peak_power", 0), 1, 1e-9);
    assert_near(test_real(&got, "peak_za_deg", 0), 0, 0);
    assert_near(test_real(&got, "peak_az_deg", 0), az[400000] * 180 / SS_PI, 1e-12);
    test_results_free(&got);
    sigsweep_close(handle);
}

TEST(arrays_that_do_not_make_a_pair_are_refused)
{
    const sigsweep_array az_rad = array_of("directions.az_rad", az, SIGSWEEP_FLOAT64, 3),
                         za_rad = array_of("directions.za_rad", za, SIGSWEEP_FLOAT64, 3);
    sigsweep_array matrix = za_rad;
    matrix.ndim = 2;
    matrix.shape[1] = 1;
    const struct {
        const char *directions;
        sigsweep_array inputs[2];
        const char *words;
    } cases[] = {
        {"",
         {az_rad, array_of(za_rad.name, za, SIGSWEEP_FLOAT64, 4)},
         "3 values of az_rad and 4 of za_rad"},
        {"", {az_rad}, "3 values of az_rad and 0 of za_rad"},
        {"", {za_rad}, "0 values of az_rad and 3 of za_rad"},
        {"",
         {az_rad, array_of("directions.za_deg", za, SIGSWEEP_FLOAT64, 3)},
         "both za_deg and az_rad"},
        {"za_rad = [0, 0, 1];", {az_rad}, "az_rad as an array and za_rad as a list"},
        {"sobol = 3;", {az_rad, za_rad}, "only one of"},
        {"", {az_rad, array_of(za_rad.name, za, SIGSWEEP_INT64, 3)}, "za_rad is an array of int64"},
        {"", {az_rad, array_of(za_rad.name, za, SIGSWEEP_FLOAT64, 0)}, "za_rad is an empty array"},
        {"", {az_rad, matrix}, "za_rad has 2 axes"}};
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        char job[200];
        snprintf(job, sizeof job, BEAM(ANALYTIC ONE_HZ "directions = { %s };"),
                 cases[i].directions);
        assert_refused(
            sigsweep_set_job(handle, job, NULL, cases[i].inputs, cases[i].inputs[1].name ? 2 : 1),
            cases[i].words);
    }
    sigsweep_close(handle);
}

/* The job has a spline table, which such an angle must not index. */
TEST(the_first_angle_that_is_out_of_range_is_refused_and_the_handle_goes_on)
{
    static const char job[] = BEAM(FEE ONE_HZ "batch = 30000;");
    const struct {
        double *angle, value;
        const char *words;
    } cases[] = {{&za[0], NAN, "direction 0: za_rad is nan"},
                 {&az[4321], NAN, "direction 4321: az_rad is nan"},
                 {&az[31000], -INFINITY, "direction 31000: az_rad is -inf"},
                 {&az[5], 13, "direction 5: az_rad is 13"},
                 {&za[39998], -1e30, "direction 39998: za_rad is -1e+30"},
                 {&za[77], 45, "direction 77: za_rad is 45, and must be from 0 to pi"}};
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        draw_directions(false, 0);
        *cases[i].angle = cases[i].value;
        za[39999] = 4;
        assert_done(set_radians(handle, job, 40000));
        assert_done(sigsweep_select_point(handle, 0));
        assert_refused(sigsweep_compute(handle, NULL, 0), cases[i].words);
    }
    draw_directions(false, 0);
    assert_done(sigsweep_select_point(handle, 0));
    assert_done(sigsweep_compute(handle, NULL, 0));
    sigsweep_close(handle);
}

/* ---- Routes ---- */

/* Engines cannot write to outputs that are not aligned to 16 bytes, so those get their items
 * through the buffers, as the host's arrays do from a GPU. */
static void check_misaligned(sigsweep *handle)
{
    test_results wanted = test_compute(handle), shifted = wanted;
    for (size_t i = 0; i < shifted.count; i++) {
        char *memory = calloc(1, sigsweep_array_bytes(&wanted.arrays[i]) + 8);
        shifted.arrays[i].data = memory + 8;
    }
    assert_done(sigsweep_compute(handle, shifted.arrays, shifted.count));
    test_assert_same(&shifted, &wanted);
    for (size_t i = 0; i < shifted.count; i++)
        free((char *)shifted.arrays[i].data - 8);
    test_results_free(&wanted);
}

TEST(a_point_has_the_same_bits_by_every_route)
{
    static const struct {
        const char *job;
        uint64_t directions; /* This is 0 if the job has its own. */
    } cases[] = {
        {BEAM(FEE ONE_HZ), 1},
        {BEAM(FEE TWO_HZ DELAYS "batch = 1001; store_power = true;"), 5003},
        {BEAM(FEE TWO_HZ FEW_UNIQUE "batch = 333; store_power = true;"), 1001},
        {BEAM(FEE TWO_HZ MANY_UNIQUE "batch = 333; store_power = true; parallactic = true;"), 1001},
        {BEAM(ANALYTIC TWO_HZ MANY_UNIQUE
              "batch = 50; store = false; store_power = true; precision = \"double\";"),
         151},
        {BEAM(FEE ONE_HZ FEW_UNIQUE "batch = 999; directions = { sobol = 4000; };"), 0},
        {BEAM(FEE TWO_HZ MANY_UNIQUE "batch = 500; directions = { grid_step_deg = 5; };"), 0},
        /* On a CPU, these units have several chunks. */
        {BEAM(FEE ONE_HZ "batch = 300000;"), 300007},
        {BEAM(FEE ONE_HZ "tiles = 2; batch = 300000;"), 300007},
        {BEAM(FEE TWO_HZ MANY_UNIQUE "batch = 33000;"), 34001}};
    draw_directions(false, 0);
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        print_message("%s\n", cases[i].job);
        assert_done(cases[i].directions ? set_radians(handle, cases[i].job, cases[i].directions)
                                        : sigsweep_set_job(handle, cases[i].job, NULL, NULL, 0));
        test_check_routes(handle, true);
        assert_done(sigsweep_select_point(handle, 0));
        check_misaligned(handle);
        assert_done(sigsweep_select_batch(handle, 0, 0, NULL));
        check_misaligned(handle);
    }
    sigsweep_close(handle);
}

/* So many tiles make the parts of a unit short. */
TEST(peaks_go_on_from_one_part_of_a_unit_to_the_next)
{
    draw_directions(false, 0);
    sigsweep *handle = test_open(NULL);
    assert_done(
        set_radians(handle,
                    BEAM(ANALYTIC ONE_HZ DELAYS
                         "tiles = 40000; dead_fraction = 0.001; store = false; batch = 220;"),
                    220));
    test_check_routes(handle, false);
    sigsweep_close(handle);
}

TEST(a_batch_has_all_tiles_and_frequencies_within_its_limit_of_bytes)
{
    sigsweep *handle =
        test_open(BEAM(ANALYTIC TWO_HZ "tiles = 4096; directions = { sobol = 1e6; };"));
    uint64_t next;
    size_t count;
    assert_done(sigsweep_select_batch(handle, 0, 0, &next));
    const sigsweep_array *jones = sigsweep_arrays(handle, &count);
    assert_int_equal(count, 3);
    assert_int_equal(next, (1 << 30) / (4096 * 2 * 32 + 2 * 8));
    assert_memory_equal(jones->shape, ((uint64_t[]){4096, 2, next, 2, 2}),
                        5 * sizeof *jones->shape);
    sigsweep_close(handle);
}

/* ---- A function that returns each direction's zenith angle ---- */

typedef struct {
    sigsweep_array batch[4], result;
    size_t count;
} function;

static void free_batch(function *f)
{
    while (f->count > 0)
        free(f->batch[--f->count].data);
}

static sigsweep_status load(void *context, const sigsweep_function *named, const char **version)
{
    (void)context, (void)named;
    *version = "C 11";
    return SIGSWEEP_OK;
}

static sigsweep_status allocate(void *context, int gpu, sigsweep_array *batch, size_t count)
{
    function *f = context;
    (void)gpu;
    free_batch(f);
    for (; f->count < count; f->count++) {
        batch[f->count].data = malloc(sigsweep_array_bytes(&batch[f->count]));
        f->batch[f->count] = batch[f->count];
    }
    return SIGSWEEP_OK;
}

static sigsweep_status call(void *context, const char *arguments, const sigsweep_array **results,
                            size_t *count)
{
    function *f = context;
    (void)arguments;
    f->result = f->batch[f->count - 1];
    assert_string_equal(f->result.name, "za_rad");
    f->result.name = "angle";
    *results = &f->result;
    *count = 1;
    return SIGSWEEP_OK;
}

static const char *explain(void *context)
{
    (void)context;
    return "no callback fails";
}

TEST(a_job_with_a_function_keeps_the_beams_and_the_peaks)
{
    static const char *const jobs[] = {
        BEAM(FEE TWO_HZ "store = true; batch = 100;"),
        BEAM(FEE TWO_HZ FEW_UNIQUE "store = true; store_power = true; batch = 99;"),
        BEAM(FEE TWO_HZ MANY_UNIQUE "store = true; batch = 100;"),
        BEAM(FEE TWO_HZ MANY_UNIQUE "store = false; batch = 100;")};
    draw_directions(false, 0);
    double mean = 0;
    for (int i = 0; i < LISTED; i++)
        mean += za[i] / LISTED;
    for (size_t i = 0; i < SS_COUNT(jobs); i++) {
        char job[2000];
        snprintf(job, sizeof job, "%s reduce = { function = \"%s/beam.c:f\"; };", jobs[i],
                 SS_TEST_SOURCES);
        function f = {0};
        sigsweep *reduced = test_open(NULL), *plain = test_open(NULL);
        sigsweep_set_reducer(reduced, &(sigsweep_reducer){&f, load, allocate, call, explain});
        assert_done(set_radians(reduced, job, LISTED));
        assert_done(set_radians(plain, jobs[i], LISTED));
        test_results got = test_compute_point(reduced, 0);
        check_point(plain, &got);
        assert_near(test_real(&got, "angle", 0), mean, 1e-13);
        test_results_free(&got);
        sigsweep_close(reduced);
        sigsweep_close(plain);
        free_batch(&f);
    }
}

/* ---- From job to job ---- */

static void check_against_fresh_handle(sigsweep *used, const char *job, uint64_t directions)
{
    sigsweep *fresh = test_open(NULL);
    assert_done(set_radians(fresh, job, directions));
    assert_done(set_radians(used, job, directions));
    test_results wanted = test_compute_point(fresh, 0);
    check_point(used, &wanted);
    test_results_free(&wanted);
    sigsweep_close(fresh);
}

/* Each job differs from the one before in one thing, and has new angles at the same address. */
TEST(a_handle_gives_a_job_the_same_bits_whatever_it_has_computed_before)
{
    static const struct {
        const char *job;
        uint64_t directions;
    } cases[] = {{BEAM(ANALYTIC ONE_HZ), 5},
                 {BEAM(FEE ONE_HZ), 5},
                 {BEAM(FEE ONE_HZ), 5},
                 {BEAM(FEE ONE_HZ), 9000},
                 {BEAM(FEE ONE_HZ), 90000},
                 {BEAM(FEE ONE_HZ DELAYS), 90000},
                 {BEAM(FEE ONE_HZ DELAYS "precision = \"double\";"), 90000},
                 {BEAM(FEE "frequencies_hz = 200e6;" DELAYS), 9000},
                 {BEAM(FEE ONE_HZ DELAYS), 9000},
                 {BEAM(FEE ONE_HZ DELAYS "normalise = false;"), 9000},
                 {BEAM(FEE ONE_HZ MANY_UNIQUE), 9000},
                 {"seed = 1;" BEAM(FEE ONE_HZ MANY_UNIQUE), 9000},
                 {BEAM(FEE ONE_HZ MANY_UNIQUE DELAYS), 9000},
                 {BEAM(FEE ONE_HZ FEW_UNIQUE), 9000},
                 {BEAM(FEE ONE_HZ), 5}};
    sigsweep *used = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        draw_directions(false, 0.01 * (double)i);
        check_against_fresh_handle(used, cases[i].job, cases[i].directions);
    }
    assert_refused(set_radians(used, BEAM(FEE "frequencies_hz = 400e6;"), 5), "far outside");
    sigsweep_close(used);
}

TEST(more_pointings_than_a_handle_keeps_come_out_the_same_a_second_time)
{
    enum { POINTINGS = 40 };
    draw_directions(false, 0);
    sigsweep *used = test_open(NULL);
    for (int i = 0; i < 2 * POINTINGS; i++) {
        const int pointing = i < POINTINGS ? i : 2 * POINTINGS - 1 - i;
        char job[2000];
        snprintf(job, sizeof job,
                 BEAM(FEE "frequencies_hz = %de6; delays = [%d, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, "
                          "0, 0, 0, 0];"),
                 pointing % 2 ? 150 : 200, pointing / 2);
        check_against_fresh_handle(used, job, 3);
    }
    sigsweep_close(used);
}

int main(int argc, char **argv)
{
    test_choose_device(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_of_either_type_and_unit_give_the_bits_of_lists),
        cmocka_unit_test(
            the_angles_the_peak_and_the_count_below_the_horizon_are_those_of_the_arrays),
        cmocka_unit_test(arrays_that_do_not_make_a_pair_are_refused),
        cmocka_unit_test(the_first_angle_that_is_out_of_range_is_refused_and_the_handle_goes_on),
        cmocka_unit_test(a_point_has_the_same_bits_by_every_route),
        cmocka_unit_test(peaks_go_on_from_one_part_of_a_unit_to_the_next),
        cmocka_unit_test(a_batch_has_all_tiles_and_frequencies_within_its_limit_of_bytes),
        cmocka_unit_test(a_job_with_a_function_keeps_the_beams_and_the_peaks),
        cmocka_unit_test(a_handle_gives_a_job_the_same_bits_whatever_it_has_computed_before),
        cmocka_unit_test(more_pointings_than_a_handle_keeps_come_out_the_same_a_second_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
