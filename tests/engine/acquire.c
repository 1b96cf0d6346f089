/* Tests the acquire engine's correlator against the definition of the CAF, for GPS L1 C/A.
 * Usage: engine_acquire cpu|gpu [TEST_PATTERN]
 */
#include "tests/check.h"
#include "tests/gnss.h"
#include "tests/rig.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum { PRN = 17 };

static test_rig rig;
/* All tests share one correlator, because it must serve any grid after any other. */
static ss_acquire_correlator *correlator;
static ss_error err;
static ss_gnss_code code;

typedef struct {
    ss_acquire_grid grid;
    ss_complex *samples;
    ss_acquire_subband_plan plan;
    ss_acquire_query query;
    ss_acquire_bin_stats *bins;
    float *caf;
} fixture;

/* Loads the correlator with AWGN, or with a noise-free satellite if `generator` is given. */
static fixture open_fixture(test_grid_shape shape, const ss_gnss_generator *generator)
{
    const ss_acquire_grid grid = test_grid(SS_GNSS_L1CA, shape);
    const size_t count = ss_acquire_snapshot_samples(&grid);
    fixture f = {.grid = grid,
                 .samples = test_malloc(count * sizeof *f.samples),
                 .bins = test_malloc(grid.bins * sizeof *f.bins),
                 .query = {.code = &code,
                           .bin_begin = grid.first_bin,
                           .bin_end = grid.first_bin + grid.bins,
                           .delay_end = (int)ss_acquire_delay_count(&grid),
                           .caf_scale = 1}};
    for (size_t i = 0; i < count; i++)
        f.samples[i] = generator ? ss_gnss_sample(&code, generator, (int64_t)i)
                                 : ss_gnss_awgn_sample(5, 0, (int64_t)i);
    ss_buffer device_samples = {0};
    assert_ok(
        ss_buffer_upload(rig.device, &device_samples, f.samples, count * sizeof *f.samples, &err),
        &err);
    assert_ok(rig.acquire->load(correlator, &grid, device_samples.data, 1, &err), &err);
    ss_buffer_release(rig.device, &device_samples);
    return f;
}

static void close_fixture(fixture *f)
{
    test_free(f->samples);
    test_free(f->bins);
    test_free(f->caf);
}

/* Returns device memory that is full of NaN, so that a test notices any value that is never
 * written. */
static ss_buffer poisoned(void *host, size_t bytes)
{
    ss_buffer buffer = {0};
    memset(host, 0xff, bytes);
    assert_ok(ss_buffer_upload(rig.device, &buffer, host, bytes, &err), &err);
    return buffer;
}

static void fetch(void *host, ss_buffer *buffer)
{
    assert_ok(rig.device->download(rig.device, host, buffer->data, buffer->capacity, &err), &err);
    ss_buffer_release(rig.device, buffer);
}

/* Runs the fixture's query, and fills its part of `bins`. With `store` it also fills `caf`. */
static void search(fixture *f, ss_acquire_method method, bool store)
{
    const size_t count = f->query.bin_end - f->query.bin_begin;
    const size_t caf_bytes = count * (f->query.delay_end - f->query.delay_begin) * sizeof(float);
    ss_acquire_bin_stats *host_bins = f->bins + (f->query.bin_begin - f->grid.first_bin);
    ss_buffer bins = poisoned(host_bins, count * sizeof(ss_acquire_bin_stats)), caf = {0};
    if (store) {
        f->caf = test_realloc(f->caf, caf_bytes);
        caf = poisoned(f->caf, caf_bytes);
    }
    f->query.caf = caf.data;
    ss_acquire_plan_subbands(&f->plan, &f->grid, method);
    assert_ok(rig.acquire->search(correlator, &f->plan, &f->query, bins.data, &err), &err);
    fetch(host_bins, &bins);
    if (store)
        fetch(f->caf, &caf);
}

/* Returns c[n] exp(-2 pi i f n / fs) for n < N. */
static double complex *direct_replica(const fixture *f, double doppler_hz)
{
    const int64_t length = ss_acquire_delay_count(&f->grid), rate = 1000L * f->grid.period;
    double complex *replica = test_malloc(length * sizeof *replica);
    for (int64_t n = 0; n < length; n++)
        replica[n] = ss_gnss_subchip_level(&code, (int)(n * 1023000 / rate % 1023)) *
                     cexp(-2 * SS_PI * I * doppler_hz * (double)n / (double)rate);
    return replica;
}

/* Returns caf[f, m] / N, computed term by term. */
static double direct_cell(const fixture *f, const double complex *replica, double doppler_hz,
                          int delay)
{
    const int64_t length = ss_acquire_delay_count(&f->grid);
    double cell = 0;
    for (int64_t k = 0; k < f->grid.noncoherent; k++) {
        const int64_t start =
            k * length + delay + llround((double)(-k * length) * doppler_hz / 1575.42e6);
        double complex sum = 0;
        for (int64_t n = 0; n < length && start + n < ss_acquire_snapshot_samples(&f->grid); n++)
            sum += (f->samples[start + n].re + I * f->samples[start + n].im) * replica[n];
        cell += creal(sum * conj(sum));
    }
    return cell / (double)length;
}

static void check_bin_against_definition(const fixture *f, int bin)
{
    enum { PROBES = 24 };
    const int delays = f->query.delay_end;
    const double doppler_hz =
        (f->grid.first_bin + bin) * 1000.0 / (2 * f->grid.coherent * f->grid.oversampling);
    double complex *replica = direct_replica(f, doppler_hz);
    for (int probe = 0; probe < PROBES; probe++) {
        const int delay = (int)((int64_t)(delays - 1) * probe / (PROBES - 1));
        const double wanted = direct_cell(f, replica, doppler_hz, delay);
        /* Cells of noise are near K, and an FFT in single precision is good to about 1e-6. */
        assert_near(f->caf[(size_t)bin * delays + delay], wanted,
                    1e-5 * (f->grid.noncoherent + wanted));
    }
    test_free(replica);
}

static void check_stats_against_cells(const fixture *f, const ss_acquire_bin_stats *stats,
                                      const float *cells)
{
    const ss_acquire_query *query = &f->query;
    double sum = 0, squares = 0, count = 0;
    int best = query->delay_begin;
    for (int delay = 0; delay < ss_acquire_delay_count(&f->grid); delay++) {
        if (delay >= query->delay_begin && delay < query->delay_end && cells[delay] > cells[best])
            best = delay;
        if (ss_mod(delay - query->guard_begin, f->grid.period) >= query->guard_count) {
            sum += cells[delay];
            squares += (double)cells[delay] * cells[delay];
            count++;
        }
    }
    assert_int_equal(stats->delay, best);
    assert_near(stats->peak, cells[best], 0);
    assert_near(stats->mean, sum / count, 1e-5 * sum / count);
    assert_near(stats->variance, squares / count - pow(sum / count, 2), 1e-5 * squares / count);
}

/* Together these grids cover every form of the sliding coherent sum and of a GPU's FFT, code
 * periods that fill no whole vector, several sub-bands, and Dopplers at which the code drifts by
 * many samples. */
static const test_grid_shape grids[] = {
    {1023, 20, 4, 2, 7900, 70},    {1001, 20, 3, 2, -8100, 45}, {517, 10, 19, 2, -9000, 31},
    {700, 5, 6, 3, 3000, 17},      {333, 4, 5, 1, -8, 17},      {2046, 2, 3, 2, -40, 81},
    {2500, 1, 40, 2, 1500, 9},     {100, 1, 1, 1, 0, 1},        {450, 7, 4, 2, -5000, 30},
    {301, 45, 3, 2, 20000, 25},    {640, 12, 2, 2, -13, 27},    {260, 23, 2, 4, -30000, 50},
    {400, 20, 30, 2, 7000, 23},    {9000, 3, 2, 2, -5000, 7},   {2046, 20, 3, 2, 769, 3},
    {530, 15, 2, 3, 4000, 47},     {210, 18, 3, 1, -77, 29},    {8000, 5, 2, 2, -12, 25},
    {1100, 6, 1, 2, -40, 81},      {8300, 1, 9, 2, -300, 70},   {17001, 1, 3, 16, 900, 70},
    {41000, 1, 3, 2, -20, 12},     {70000, 1, 1, 2, 7, 2},      {700, 1, 4, 8, -90, 200},
    {1500, 20, 9, 1, -9000, 60},   {6600, 20, 3, 2, -30, 62},   {302, 20, 1, 2, 11, 23},
    {1028, 20, 2, 4, -250000, 45}, {400, 20, 2, 2, 400000, 23}, {6580, 5, 1, 2, -80, 160}};

TEST(exact_cells_equal_the_definition)
{
    for (size_t i = 0; i < SS_COUNT(grids); i++) {
        fixture f = open_fixture(grids[i], NULL);
        search(&f, SS_ACQUIRE_EXACT, true);
        for (int bin = 0; bin < f.grid.bins; bin++) {
            if (bin % 5 == 1 || bin == f.grid.bins - 1)
                check_bin_against_definition(&f, bin);
            check_stats_against_cells(&f, &f.bins[bin], f.caf + (size_t)bin * f.query.delay_end);
        }
        close_fixture(&f);
    }
}

TEST(delay_limits_and_guard_cells_are_kept)
{
    fixture f = open_fixture((test_grid_shape){1001, 7, 3, 2, 100, 2}, NULL);
    search(&f, SS_ACQUIRE_EXACT, true);
    float *all = f.caf;
    f.caf = NULL;
    f.query.delay_begin = 1990;
    f.query.delay_end = 4011;
    f.query.guard_begin = 990;
    f.query.guard_count = 40; /* The guard cells wrap into the next code period. */
    search(&f, SS_ACQUIRE_EXACT, true);
    for (size_t bin = 0; bin < 2; bin++) {
        check_stats_against_cells(&f, &f.bins[bin], all + bin * 7007);
        assert_memory_equal(f.caf + bin * 2021, all + bin * 7007 + 1990, 2021 * sizeof(float));
    }
    test_free(all);
    close_fixture(&f);
}

TEST(a_doppler_bin_does_not_depend_on_the_bins_searched_with_it)
{
    for (size_t i = 0; i < 2 * SS_COUNT(grids); i++) {
        const ss_acquire_method method = i % 2 ? SS_ACQUIRE_EXACT : SS_ACQUIRE_FAST;
        fixture f = open_fixture(grids[i / 2], NULL);
        search(&f, method, false);
        ss_acquire_bin_stats *together = f.bins;
        f.bins = test_malloc(f.grid.bins * sizeof *f.bins);
        for (const int end = f.query.bin_end; f.query.bin_begin < end; f.query.bin_begin += 13) {
            f.query.bin_end = (int)ss_min(end, f.query.bin_begin + 13);
            search(&f, method, false);
        }
        assert_memory_equal(f.bins, together, f.grid.bins * sizeof *f.bins);
        test_free(together);
        close_fixture(&f);
    }
}

/* Searches several snapshots together, and compares each with a search of it alone. */
static void check_snapshots(test_grid_shape shape, ss_acquire_method method)
{
    const ss_acquire_grid grid = test_grid(SS_GNSS_L1CA, shape);
    enum { SNAPSHOTS = 3 };
    const size_t count = ss_acquire_snapshot_samples(&grid),
                 bin_bytes = grid.bins * sizeof(ss_acquire_bin_stats);
    ss_complex *samples = test_malloc(SNAPSHOTS * count * sizeof *samples);
    ss_acquire_bin_stats *together = test_malloc(SNAPSHOTS * bin_bytes);
    for (size_t i = 0; i < SNAPSHOTS * count; i++)
        samples[i] = ss_gnss_awgn_sample(6, 0, (int64_t)i);
    fixture f = open_fixture(shape, NULL);
    ss_acquire_plan_subbands(&f.plan, &grid, method);
    ss_buffer device_samples = {0}, bins = poisoned(together, SNAPSHOTS * bin_bytes);
    assert_ok(ss_buffer_upload(rig.device, &device_samples, samples,
                               SNAPSHOTS * count * sizeof *samples, &err),
              &err);
    assert_ok(rig.acquire->load(correlator, &grid, device_samples.data, SNAPSHOTS, &err), &err);
    assert_ok(rig.acquire->search(correlator, &f.plan, &f.query, bins.data, &err), &err);
    fetch(together, &bins);
    for (size_t snapshot = 0; snapshot < SNAPSHOTS; snapshot++) {
        const ss_complex *own = (ss_complex *)device_samples.data + snapshot * count;
        assert_ok(rig.acquire->load(correlator, &grid, own, 1, &err), &err);
        search(&f, method, false);
        for (int bin = 0; bin < grid.bins; bin++) {
            const ss_acquire_bin_stats *got = &together[snapshot * grid.bins + bin];
            assert_near(got->peak / f.bins[bin].peak, 1, 1e-3);
            assert_near(got->mean / f.bins[bin].mean, 1, 1e-4);
        }
    }
    ss_buffer_release(rig.device, &device_samples);
    close_fixture(&f);
    test_free(together);
    test_free(samples);
}

TEST(snapshots_that_are_searched_together_stay_apart)
{
    for (size_t i = 0; i < 2 * SS_COUNT(grids); i++)
        check_snapshots(grids[i / 2], i % 2 ? SS_ACQUIRE_EXACT : SS_ACQUIRE_FAST);
}

/* Returns the cell that the fast method should give, computed term by term. From one code period to
 * the next it has the Doppler bin's own carrier. Within a period it has the tone of the
 * interpolated bin, whose code shifts it also takes. */
static double direct_fast_cell(const fixture *f, int bin, int delay)
{
    const ss_acquire_grid *grid = &f->grid;
    const ss_acquire_subband_plan *plan = &f->plan;
    const int in_subband = bin % ss_acquire_subband_bins(plan),
              subband_first_bin = grid->first_bin + bin - in_subband;
    const int interp_first_bin = grid->first_bin + bin - bin % plan->bins_per_interp;
    const double drift = ss_acquire_interp_drift(grid, interp_first_bin, plan->bins_per_interp);
    const double complex bin_exponent = -2 * SS_PI * I * ss_acquire_doppler_hz(grid, 1) * 1e-3;
    double complex *sums = test_calloc(grid->noncoherent, sizeof *sums);
    for (int n = 0; n < grid->period; n++) {
        double complex replica = 0;
        for (int anchor = 0; anchor < plan->anchors; anchor++)
            replica += plan->weights[in_subband / plan->bins_per_interp][anchor] *
                       cexp(bin_exponent * (subband_first_bin + plan->anchor_offsets[anchor]) *
                            (n - (grid->period - 1) / 2.0) / grid->period);
        replica *= ss_gnss_subchip_level(&code, n * code.modulation.chips / grid->period);
        for (int j = 0; j < grid->coherent;
             j++, replica *= cexp(bin_exponent * (grid->first_bin + bin)))
            for (int k = 0; k < grid->noncoherent; k++) {
                const int at = (k * grid->coherent + j) * grid->period + delay +
                               ss_acquire_code_shift(drift, k) + n;
                if (at < ss_acquire_snapshot_samples(grid))
                    sums[k] += (f->samples[at].re + I * f->samples[at].im) * replica;
            }
    }
    double cell = 0;
    for (int k = 0; k < grid->noncoherent; k++)
        cell += pow(cabs(sums[k]), 2) / (double)ss_acquire_delay_count(grid);
    test_free(sums);
    return cell;
}

TEST(fast_peaks_equal_their_direct_sums)
{
    for (size_t i = 0; i < SS_COUNT(grids); i++) {
        fixture f = open_fixture(grids[i], NULL);
        f.query.delay_begin = f.query.delay_end / 7;
        f.query.delay_end -= 3;
        search(&f, SS_ACQUIRE_FAST, false);
        for (int bin = 0; bin < f.grid.bins; bin++) {
            assert_in_range(f.bins[bin].delay, f.query.delay_begin, f.query.delay_end - 1);
            /* A GPU rounds the terms to half precision, 5e-4 each. */
            assert_near(f.bins[bin].peak / direct_fast_cell(&f, bin, f.bins[bin].delay), 1,
                        rig.device->type == SS_DEVICE_GPU ? 1e-3 : 2e-5);
        }
        close_fixture(&f);
    }
}

TEST(fast_keeps_the_level_of_noise)
{
    for (size_t i = 0; i < SS_COUNT(grids); i++) {
        fixture f = open_fixture(grids[i], NULL);
        search(&f, SS_ACQUIRE_EXACT, false);
        ss_acquire_bin_stats *exact = f.bins;
        f.bins = test_malloc(f.grid.bins * sizeof *f.bins);
        search(&f, SS_ACQUIRE_FAST, false);
        /* The two methods share 95% of the noise, and a Doppler bin has P K independent terms or
         * more. */
        const double spread =
            sqrt(2 * 0.05 / (fmin(f.grid.period, code.modulation.chips) * f.grid.noncoherent));
        for (int bin = 0; bin < f.grid.bins; bin++)
            assert_near(f.bins[bin].mean / exact[bin].mean, 1, 6 * spread);
        test_free(exact);
        close_fixture(&f);
    }
}

/* Returns the number of coherent intervals in which a Doppler bin's own code shift differs from
 * that of its interpolated bin. */
static int shifts_differing(const fixture *f, int bin)
{
    const int interp_first_bin = bin - bin % f->plan.bins_per_interp + f->grid.first_bin;
    const double shared =
        ss_acquire_interp_drift(&f->grid, interp_first_bin, f->plan.bins_per_interp);
    const double own = ss_acquire_code_drift(&f->grid, f->grid.first_bin + bin);
    int differing = 0;
    for (int k = 0; k < f->grid.noncoherent; k++)
        differing += ss_acquire_code_shift(shared, k) != ss_acquire_code_shift(own, k);
    return differing;
}

/* Compares the two methods on a noise-free satellite in this Doppler bin. A coherent interval whose
 * code shift is off by a sample loses up to 2 / (samples per chip) of its power. */
static void check_fast_loss(test_grid_shape shape, int bin)
{
    const ss_acquire_grid grid = test_grid(SS_GNSS_L1CA, shape);
    const double doppler_hz = ss_acquire_doppler_hz(&grid, grid.first_bin + bin);
    const ss_gnss_generator generator = {
        .signal = ss_gnss_signal_params_of(&code.modulation, ss_acquire_sample_rate_hz(&grid),
                                           doppler_hz, 77.7),
        .amplitude = 1};
    fixture f = open_fixture(shape, &generator);
    f.query.bin_begin = grid.first_bin + bin;
    f.query.bin_end = f.query.bin_begin + 1;
    search(&f, SS_ACQUIRE_EXACT, false);
    const ss_acquire_bin_stats exact = f.bins[bin];
    search(&f, SS_ACQUIRE_FAST, false);
    const ss_acquire_bin_stats fast = f.bins[bin];
    const double slack =
        shifts_differing(&f, bin) * 2.0 * code.modulation.chips / grid.period / grid.noncoherent;
    assert_between(fast.peak / exact.peak, pow(10, -0.03) - slack, 1.01 + slack);
    assert_near(fast.delay % grid.period, exact.delay % grid.period, slack > 0);
    close_fixture(&f);
}

TEST(fast_loses_at_most_three_tenths_of_a_decibel)
{
    static const test_grid_shape wide[] = {{4000, 20, 5, 2, 260, 540},  {2500, 10, 9, 2, -400, 270},
                                           {3000, 7, 3, 2, -280, 190},  {2500, 1, 8, 2, 10, 28},
                                           {1500, 30, 3, 1, -500, 300}, {2100, 5, 8, 2, 20, 130},
                                           {2500, 20, 18, 2, -790, 40}};
    for (size_t i = 0; i < SS_COUNT(wide); i++)
        for (int bin = 0; bin < wide[i].bins; bin += wide[i].bins / 11 | 1)
            check_fast_loss(wide[i], bin);
}

int main(int argc, char **argv)
{
    rig = test_rig_open(argc > 1 ? argv[1] : "cpu", 2);
    code = ss_gnss_code_of(SS_GNSS_L1CA, PRN);
    correlator = rig.acquire->create(rig.device, &err);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_cells_equal_the_definition),
        cmocka_unit_test(delay_limits_and_guard_cells_are_kept),
        cmocka_unit_test(a_doppler_bin_does_not_depend_on_the_bins_searched_with_it),
        cmocka_unit_test(snapshots_that_are_searched_together_stay_apart),
        cmocka_unit_test(fast_peaks_equal_their_direct_sums),
        cmocka_unit_test(fast_keeps_the_level_of_noise),
        cmocka_unit_test(fast_loses_at_most_three_tenths_of_a_decibel)};
    cmocka_set_test_filter(argc > 2 ? argv[2] : "*");
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rig.acquire->destroy(correlator);
    rig.device->close(rig.device);
    return failures;
}
