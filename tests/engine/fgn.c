/* Tests the fGn engine against the theoretical covariance and against a direct Fourier sum. Usage:
 * engine_fgn cpu|gpu */
#include "math/box_muller.h"
#include "tests/check.h"
#include "tests/rig.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum { LAGS = 3 * SS_FGN_LAG_GROUP };

static test_rig rig;
/* All tests share one generator, because it must serve any spec after any other. */
static ss_fgn_generator *generator;
static ss_error err;

static ss_fgn_spec spec_of(double hurst, int length, bool f64)
{
    return (ss_fgn_spec){.hurst = hurst,
                         .length = length,
                         .size = ss_fgn_size(length),
                         .lags = LAGS,
                         .f64 = f64,
                         .scale = 1,
                         .seed = 0x500000007};
}

/* Runs the engine, and returns the paths as doubles. The caller frees them. */
static double *generate(const ss_fgn_spec *spec, ss_fgn_paths paths, double lag_sums[LAGS])
{
    ss_device *device = rig.device;
    const size_t count = (size_t)paths.count * spec->length,
                 bytes = count * ss_fgn_real_bytes(spec);
    void *stored = memset(test_malloc(bytes), 0xff, bytes);
    ss_buffer samples = {0}, sums = {0};
    assert_ok(ss_buffer_upload(device, &samples, stored, bytes, &err), &err);
    assert_ok(ss_buffer_upload(device, &sums, (double[LAGS]){0}, LAGS * sizeof(double), &err),
              &err);
    assert_ok(rig.fgn->generate(generator, spec, paths, samples.data, sums.data, &err), &err);
    assert_ok(device->download(device, stored, samples.data, bytes, &err), &err);
    assert_ok(device->download(device, lag_sums, sums.data, sums.capacity, &err), &err);
    ss_buffer_release(device, &samples);
    ss_buffer_release(device, &sums);
    double *x = test_malloc(count * sizeof *x);
    for (size_t i = 0; i < count; i++)
        x[i] = spec->f64 ? ((double *)stored)[i] : ((float *)stored)[i];
    test_free(stored);
    return x;
}

TEST(the_covariance_keeps_its_digits_at_long_lags)
{
    /* Each row holds H, and then r(1), r(2), r(1000) and r(2^24) from 70-digit arithmetic. */
    static const double known[][5] = {
        {0.05, -0.4641132687318534, -0.01371187551934095, -8.978684540073343e-8,
         -8.438100846999013e-16},
        {0.5, 0, 0, 0, 0},
        {0.7, 0.3195079107728942, 0.1887525393272509, 0.0044377012939073, 1.295167964547457e-5},
        {0.99, 0.9724654089867183, 0.9572724178078335, 0.8450088764119047, 0.6956116908124776}};
    static const int64_t lags[] = {1, 2, 1000, 1 << 24};
    for (size_t i = 0; i < SS_COUNT(known); i++)
        for (size_t k = 0; k < SS_COUNT(lags); k++)
            assert_near(ss_fgn_autocovariance(known[i][0], lags[k]), known[i][k + 1],
                        1e-14 * fabs(known[i][k + 1]));
}

/* Returns the circulant's eigenvalues 0 to size / 2, from a plain sum of cosines. */
static double *direct_eigenvalues(const ss_fgn_spec *spec)
{
    const int size = spec->size;
    double *eigenvalues = test_malloc(sizeof(double) * (size / 2 + 1 + 2 * size));
    double *row = eigenvalues + size / 2 + 1, *cosines = row + size;
    for (int i = 0; i < size; i++) {
        row[i] = ss_fgn_autocovariance(spec->hurst, i <= size / 2 ? i : size - i);
        cosines[i] = cos(2 * SS_PI * i / size);
    }
    for (int k = 0; k <= size / 2; k++) {
        double sum = 0;
        for (int i = 0, at = 0; i < size; i++, at += at + k < size ? k : k - size)
            sum += row[i] * cosines[at];
        assert_between(sum, 1e-6, INFINITY); /* None is clipped, so the covariance is exact. */
        eigenvalues[k] = sum;
    }
    return eigenvalues;
}

/* Returns one increment of a path, from the path's Philox words and a plain Fourier sum. */
static double direct_increment(const ss_fgn_spec *spec, const double *eigenvalues, uint64_t path,
                               int step)
{
    double sum = 0;
    for (int k = 0; k < spec->size / 2; k++) {
        const ss_random_bits draw =
            ss_philox(spec->seed, path, UINT64_C(4) << 56 | (uint64_t)k / 2);
        const uint32_t *bits = draw.v + k % 2 * 2;
        const double complex normal =
            sqrt(-log((bits[0] + 0.5) / 0x1p32)) * cexp(2 * SS_PI * I * bits[1] / 0x1p32);
        if (k == 0)
            sum += sqrt(2 * eigenvalues[0]) * creal(normal) +
                   sqrt(2 * eigenvalues[spec->size / 2]) * cimag(normal) * (step % 2 ? -1 : 1);
        else
            sum +=
                2 * sqrt(eigenvalues[k]) *
                creal(normal * cexp(2 * SS_PI * I * ((int64_t)k * step % spec->size) / spec->size));
    }
    return sum / sqrt(spec->size);
}

/* These lengths reach every size of the GPU's fused variant, and its other two variants. */
static const int lengths[] = {1, 2, 17, 100, 129, 512, 1000, 2041, 4096, 8192, 8201, 16384};
/* The first range ends with half a pair, and the second starts with half a pair, beyond 2^32. */
static const ss_fgn_paths three_paths[] = {{.count = 3}, {.first = 0x700000001, .count = 3}};

TEST(paths_equal_the_direct_sum_of_their_own_draws)
{
    for (size_t i = 0; i < SS_COUNT(lengths); i++) {
        ss_fgn_spec spec = spec_of((double[]){0.05, 0.9, 0.99, 0.5}[i % 4], lengths[i], false);
        double *eigenvalues = direct_eigenvalues(&spec), sums[LAGS];
        for (int variant = 0; variant < 4; variant++) {
            const ss_fgn_paths paths = three_paths[variant % 2];
            spec.f64 = variant / 2;
            double *x = generate(&spec, paths, sums);
            for (int probe = 0; probe < 18; probe++) {
                const int path = probe % 3, step = (spec.length - 1) * (probe / 3) / 5;
                assert_near(x[path * spec.length + step],
                            direct_increment(&spec, eigenvalues, paths.first + path, step),
                            spec.f64 ? 1e-10 : 5e-6);
            }
            test_free(x);
        }
        test_free(eigenvalues);
    }
}

/* On a GPU, f32 has a four-step kernel for each of these sizes, and f64 goes through cuFFT. The
 * first steps have a wider tolerance: rounding pi to f32 gives the normals a mean of 3e-8, and all
 * bins add that mean in phase there. */
TEST(long_paths_are_the_same_in_both_precisions)
{
    for (int length = 1 << 14; length <= 1 << 20; length *= 2) {
        ss_fgn_spec spec = spec_of(length % 3 == 1 ? 0.2 : 0.9, length - 5, true);
        const ss_fgn_paths paths = three_paths[length % 3 - 1];
        double f64_sums[LAGS], sums[LAGS], *f64 = generate(&spec, paths, f64_sums);
        spec.f64 = false;
        double *x = generate(&spec, paths, sums);
        for (int i = 0; i < 3 * spec.length; i++)
            assert_near(x[i], f64[i], 1e-5 + 5e-5 / (1 + i % spec.length));
        for (int lag = 0; lag < LAGS; lag++)
            assert_near(sums[lag], f64_sums[lag], 2e-6 * sums[0]);
        test_free(f64);
        test_free(x);
    }
}

static double direct_lag_sum(const double *x, int paths, int length, int lag)
{
    double sum = 0;
    for (int path = 0; path < paths; path++, x += length)
        for (int i = 0; i + lag < length; i++)
            sum += x[i] * x[i + lag];
    return sum;
}

TEST(lag_sums_and_running_sums_are_those_of_the_paths)
{
    for (size_t i = 0; i < 4 * SS_COUNT(lengths); i++) {
        ss_fgn_spec spec = spec_of(0.8, lengths[i / 4], i & 2);
        const double rounding = spec.f64 ? 1e-13 : 2e-6;
        double sums[LAGS], same_sums[LAGS], *x = generate(&spec, three_paths[i % 2], sums);
        for (int lag = 0; lag < LAGS; lag++)
            assert_near(sums[lag], direct_lag_sum(x, 3, spec.length, lag), rounding * sums[0]);
        spec.cumulative = true;
        spec.scale = 3;
        double *motion = generate(&spec, three_paths[i % 2], same_sums), sum = 0;
        assert_memory_equal(sums, same_sums, sizeof sums);
        for (int at = 0; at < 3 * spec.length; at++) {
            sum = 3 * x[at] + (at % spec.length ? sum : 0);
            assert_near(motion[at], sum, rounding * (spec.length + fabs(sum)));
        }
        test_free(x);
        test_free(motion);
    }
}

/* Adds the lag sums of some paths to `sums`, without storing the paths. */
static void add_lag_sums(const ss_fgn_spec *spec, ss_fgn_paths paths, double sums[LAGS])
{
    ss_buffer there = {0};
    assert_ok(ss_buffer_upload(rig.device, &there, sums, LAGS * sizeof(double), &err), &err);
    assert_ok(rig.fgn->generate(generator, spec, paths, NULL, there.data, &err), &err);
    assert_ok(rig.device->download(rig.device, sums, there.data, there.capacity, &err), &err);
    ss_buffer_release(rig.device, &there);
}

TEST(a_call_for_several_chunks_gives_the_bits_of_a_call_for_each)
{
    enum { CHUNK_PAIRS = 1500 };
    const ss_fgn_spec spec = spec_of(0.8, 200, false);
    const int chunks = rig.fgn->most_chunks(generator, &spec), end = 2 * CHUNK_PAIRS * chunks - 7;
    double together[LAGS] = {0.1}, apart[LAGS] = {0.1};
    add_lag_sums(&spec, (ss_fgn_paths){.first = 1, .count = end - 1, .chunk_pairs = CHUNK_PAIRS},
                 together);
    for (int chunk = 0; chunk < chunks; chunk++) {
        const int first = chunk ? 2 * CHUNK_PAIRS * chunk : 1,
                  next = (int)ss_min(end, 2L * CHUNK_PAIRS * (chunk + 1));
        add_lag_sums(&spec, (ss_fgn_paths){.first = first, .count = next - first}, apart);
    }
    assert_near(together[0] / (end - 1) / spec.length, 1, 0.03);
    assert_memory_equal(together, apart, sizeof apart);
}

/* Only the cuFFT variant takes no groups, so this shows that long paths avoid it. */
TEST(long_paths_have_their_own_kernels_in_99_kib)
{
    const char *kib = getenv("SIGSWEEP_SHARED_KIB");
    if (!kib || strcmp(kib, "99") != 0)
        skip();
    const ss_fgn_spec spec = spec_of(0.8, 1 << 20, false);
    assert_true(rig.fgn->takes_groups(generator, &spec));
}

/* A sum of m increments has variance m^(2 H). That holds only if the covariance is right at every
 * lag below m. */
TEST(sums_of_increments_have_the_variance_of_fractional_brownian_motion)
{
    enum { PATHS = 6000 };
    for (int i = 0; i < 6; i++) {
        ss_fgn_spec spec = spec_of((double[]){0.02, 0.7, 0.99}[i % 3], i < 3 ? 45 : 256, false);
        spec.cumulative = true;
        double sums[LAGS],
            *motion =
                generate(&spec, (ss_fgn_paths){.first = (uint64_t)i * PATHS, .count = PATHS}, sums);
        for (int steps = spec.length; steps > 0; steps /= 3) {
            double variance = 0;
            for (int path = 0; path < PATHS; path++)
                variance += pow(motion[path * spec.length + steps - 1], 2) / PATHS;
            assert_near(variance / pow(steps, 2 * spec.hurst), 1, 4.5 * sqrt(2.0 / PATHS));
        }
        test_free(motion);
    }
}

int main(int argc, char **argv)
{
    rig = test_rig_open(argc > 1 ? argv[1] : "cpu", 2);
    generator = rig.fgn->create(rig.device, &err);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_covariance_keeps_its_digits_at_long_lags),
        cmocka_unit_test(paths_equal_the_direct_sum_of_their_own_draws),
        cmocka_unit_test(long_paths_are_the_same_in_both_precisions),
        cmocka_unit_test(lag_sums_and_running_sums_are_those_of_the_paths),
        cmocka_unit_test(a_call_for_several_chunks_gives_the_bits_of_a_call_for_each),
        cmocka_unit_test(long_paths_have_their_own_kernels_in_99_kib),
        cmocka_unit_test(sums_of_increments_have_the_variance_of_fractional_brownian_motion)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rig.fgn->destroy(generator);
    rig.device->close(rig.device);
    return failures;
}
