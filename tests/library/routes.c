/* A point must have the same bits by every route through the library. The command computes it unit
 * by unit, which is one of them. */
#include "tests/library/harness.h"

static void check_jobs(const char *const *jobs, size_t count, bool has_batches)
{
    sigsweep *handle = test_open(NULL);
    for (size_t i = 0; i < count; i++) {
        print_message("%s\n", jobs[i]);
        assert_done(sigsweep_set_job(handle, jobs[i], NULL, NULL, 0));
        test_check_routes(handle, has_batches);
    }
    sigsweep_close(handle);
}

TEST(fgn_has_the_same_bits_by_every_route)
{
    static const char *const jobs[] = {
        "fgn = { length = 1; };", "fgn = { length = 256; paths = 64; batch = 8; hurst = 0.1; };",
        "fgn = { length = 301; paths = 25; batch = 4; offset = 3; process = \"fbm\"; };",
        "fgn = { length = 4096; paths = 333; batch = 32; lags = 40; };",
        "fgn = { length = 1000; paths = 31; batch = 7; precision = \"double\"; };",
        "fgn = { length = 70000; paths = 10; batch = 2; };",
        /* So many lags make the chunks short, and a unit then has several. */
        "fgn = { length = 64; paths = 5000; lags = 1024; offset = 1; };"};
    check_jobs(jobs, SS_COUNT(jobs), true);
}

TEST(sobol_has_the_same_bits_by_every_route)
{
    static const char *const jobs[] = {
        "sobol = { count = 1; };",
        "sobol = { dimensions = 21201; count = 5; batch = 2; };",
        "sobol = { dimensions = 5; count = 1001; batch = 300; offset = 7; precision = \"double\"; "
        "};",
        "sobol = { dimensions = 3; count = 1000; batch = 256; replicates = 4; scramble = \"owen\"; "
        "distribution = \"normal\"; };",
        "sobol = { dimensions = 2; count = 800001; batch = 262144; };",
        "sobol = { dimensions = 2; count = 800001; offset = 12345; bits = 64; distribution = "
        "\"integers\"; };",
        "sobol = { dimensions = 9; count = 1048576; scramble = \"owen\"; };"};
    check_jobs(jobs, SS_COUNT(jobs), true);
}

TEST(detect_has_the_same_bits_by_every_route)
{
    static const char *const jobs[] = {"detect = { trials = 7; batch = 3; cn0_dbhz = 45; "
                                       "coherent_ms = 1; store_samples = true; };",
                                       "detect = { trials = 5; cn0_dbhz = 40; coherent_ms = 1; };"};
    check_jobs(jobs, SS_COUNT(jobs), true);
}

TEST(link_has_the_same_bits_by_every_route)
{
    static const char *const jobs[] = {
        ("link = { payload_bits = 37; coded_bits = 90; snr_db = 1; realizations = 41; batch = 6; "
         "store = true; };"),
        ("link = { mcs = 12; prbs = 2; layers = 2; profile = \"rayleigh\"; snr_db = 9; "
         "redundancy_versions = [0, 2]; realizations = 11; batch = 4; offset = 5; store = true; "
         "};"),
        ("link = { mcs = 4; prbs = 1; profile = \"TDLA30\"; doppler_hz = 300; estimation = "
         "\"dmrs\"; snr_db = 3; realizations = 7; batch = 3; store = true; };")};
    check_jobs(jobs, SS_COUNT(jobs), true);
    static const char *const counted[] = {
        "link = { mcs = 7; prbs = 1; snr_db = 1; realizations = 41; batch = 6; };"};
    check_jobs(counted, SS_COUNT(counted), false);
}

TEST(acquire_has_the_same_bits_by_every_route)
{
    static const char *const jobs[] = {
        "acquire = { prns = [3, 7, 9]; batch = 2; coherent_ms = 1; noncoherent = 2; store_caf = "
        "true; simulate = { prns = 7; cn0_dbhz = 48; }; };",
        /* A call joins the PRNs of these, and each of GLONASS's has its own samples. */
        ("acquire = { signal = \"galileo_e1c\"; prns = [3, 7, 9]; noncoherent = 2; doppler_min_hz "
         "= -500; "
         "doppler_max_hz = 500; simulate = { prns = 7; cn0_dbhz = 48; }; };"),
        ("acquire = { signal = \"glonass_l1of\"; prns = [-1, 0, 2]; noncoherent = 2; "
         "simulate = { prns = 2; cn0_dbhz = 48; }; };")};
    check_jobs(jobs, SS_COUNT(jobs), false);
}

TEST(a_handle_gives_a_job_the_same_bits_whatever_it_has_computed_before)
{
    static const char *const jobs[] = {
        "fgn = { length = 500; paths = 5; };",
        "fgn = { length = 500; paths = 5; hurst = 0.2; };",
        "seed = 1; fgn = { length = 77; paths = 50; precision = \"double\"; };",
        "sobol = { dimensions = 4; count = 9; scramble = \"owen\"; };",
        "seed = 1; sobol = { dimensions = 4; count = 9; scramble = \"owen\"; };",
        "sobol = { dimensions = 40; count = 9; distribution = \"poisson\"; lambda = 3; };",
        "sobol = { dimensions = 2; count = 9; distribution = \"poisson\"; lambda = 30; };",
        "detect = { trials = 2; coherent_ms = 1; cn0_dbhz = 45; };",
        "seed = 1; detect = { trials = 3; coherent_ms = 2; cn0_dbhz = 41; };",
        "link = { mcs = 9; prbs = 3; profile = \"TDLB100\"; realizations = 2; store = true; };",
        "link = { mcs = 3; prbs = 1; layers = 2; rnti = 9; realizations = 3; store = true; };",
        "seed = 1; link = { mcs = 9; prbs = 3; profile = \"EPA\"; realizations = 2; store = true; "
        "};",
        "acquire = { prns = 7; coherent_ms = 1; noncoherent = 2; simulate = { prns = 7; cn0_dbhz = "
        "48; }; };",
        "seed = 1; acquire = { prns = 7; coherent_ms = 1; noncoherent = 2; simulate = { prns = 7; "
        "cn0_dbhz = 48; }; };",
        "acquire = { prns = 8; coherent_ms = 1; noncoherent = 2; simulate = { prns = 8; cn0_dbhz = "
        "50; }; };"};
    sigsweep *used = test_open(NULL);
    for (size_t i = 0; i < SS_COUNT(jobs); i++) {
        print_message("%s\n", jobs[i]);
        sigsweep *fresh = test_open(jobs[i]);
        assert_done(sigsweep_set_job(used, jobs[i], NULL, NULL, 0));
        test_results got = test_compute_point(used, 0), wanted = test_compute_point(fresh, 0);
        test_assert_same(&got, &wanted);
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
        cmocka_unit_test(fgn_has_the_same_bits_by_every_route),
        cmocka_unit_test(sobol_has_the_same_bits_by_every_route),
        cmocka_unit_test(detect_has_the_same_bits_by_every_route),
        cmocka_unit_test(link_has_the_same_bits_by_every_route),
        cmocka_unit_test(acquire_has_the_same_bits_by_every_route),
        cmocka_unit_test(a_handle_gives_a_job_the_same_bits_whatever_it_has_computed_before)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
