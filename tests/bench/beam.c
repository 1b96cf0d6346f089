/* Times the beam engine as it fills a buffer with Jones matrices, for Sobol directions at 150 MHz.
 * Usage: bench_beam cpu|gpu COEFFICIENTS.h5 [--quick] */
#include "tests/bench/report.h"
#include "tests/rig.h"
#include "workloads/beam/beamformer.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    ss_device *device;
    ss_beamformer beamformer;
    ss_box unit;
    ss_beam_partial *partial;
    bool quick;
    ss_error err;
} bench_state;

static ss_status discard(ss_sink *sink, int array, const void *items, uint64_t count, ss_error *err)
{
    (void)sink, (void)array, (void)items, (void)count, (void)err;
    return SS_OK;
}

static void run_unit(void *context)
{
    bench_state *bench = context;
    ss_sink sink = {.write = discard};
    test_require(ss_beamformer_run_unit(&bench->beamformer, bench->device, &bench->unit,
                                        bench->partial, &sink, &bench->err),
                 &bench->err);
}

static void measure(bench_state *bench, const char *file, ss_precision precision, int tiles)
{
    /* The unit is at the second frequency, because only the first stores the directions. */
    static const double hz[] = {150e6, 150e6};
    static const double zeros[SS_BEAM_DIPOLES] = {0},
                        ones[SS_BEAM_DIPOLES] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    const ss_beam_params params = {.coefficients = file,
                                   .delays = {{zeros, SS_BEAM_DIPOLES}, SS_BEAM_DIPOLES, NULL},
                                   .amplitudes = {{ones, SS_BEAM_DIPOLES}, SS_BEAM_DIPOLES, NULL},
                                   .frequencies_hz = {hz, 2},
                                   .frequencies_hz_given = true,
                                   .sky_frequency_hz = NAN,
                                   .spectral_index = NAN,
                                   .dead_dipoles = true,
                                   .directions = {.grid_step_deg = NAN, .sobol = INT64_C(1) << 31},
                                   .dead_fraction = tiles > 1 ? 0.5 : 0,
                                   .tiles = tiles,
                                   .precision = precision,
                                   .normalise = true,
                                   .store = true};
    ss_beamformer *beamformer = &bench->beamformer;
    test_require(ss_beamformer_select(beamformer, &params, 0, &bench->err), &bench->err);
    const int chunk_length =
        ss_beam_chunk_length(tiles > 1 ? SS_BEAM_DIPOLES : 1, precision == SS_PRECISION_DOUBLE,
                             ss_device_budget_of(bench->device));
    const int count = bench->quick ? 64 : tiles > 1 ? chunk_length : 4 * chunk_length;
    bench->unit = (ss_box){.start = {[SS_BEAM_AXIS_FREQUENCY] = 1},
                           .count = {[SS_BEAM_AXIS_DIRECTION] = count}};
    const double seconds = test_median_seconds(bench->device, run_unit, bench);
    const ss_beam_spline *spline = &beamformer->terms[0].pattern_sets[0].patterns.spline;
    char name[32];
    snprintf(name, sizeof name, "%s, tiles = %d", ss_precision_names[precision], tiles);
    bench_report(name, (double)tiles * count / seconds, "Jones matrices");
    printf("  from a table of %d x %d steps and %d x %d nodes\n", spline->za.steps,
           spline->az.steps, spline->za.width, spline->az.width);
}

int main(int argc, char **argv)
{
    enum { TILES = 128 };
    if (argc < 3) {
        fputs("Usage: bench_beam cpu|gpu COEFFICIENTS.h5 [--quick]\n", stderr);
        return EXIT_FAILURE;
    }
    static bench_state bench;
    bench.quick = bench_is_quick(argc, argv);
    bench.device = test_rig_open(argv[1], omp_get_max_threads()).device;
    bench.partial = ss_calloc(sizeof *bench.partial + TILES * sizeof(ss_beam_peak), &bench.err);
    test_require(bench.partial ? SS_OK : SS_FAILED, &bench.err);
    puts(bench.device->kind);
    for (int tiles = 1; tiles <= TILES; tiles *= TILES) {
        measure(&bench, argv[2], SS_PRECISION_SINGLE, tiles);
        measure(&bench, argv[2], SS_PRECISION_DOUBLE, tiles);
    }
    ss_beamformer_release(&bench.beamformer);
    free(bench.partial);
    bench.device->close(bench.device);
    return 0;
}
