/* Times the acquire engine's search over +-10 kHz, on AWGN that is already on the device.
 * Usage: bench_acquire cpu|gpu [SAMPLES_PER_MS [COHERENT_MS [NONCOHERENT [SIGNAL]]]]
 */
#include "tests/bench/report.h"
#include "tests/gnss.h"
#include "tests/rig.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    test_rig rig;
    ss_acquire_grid grid;
    ss_acquire_correlator *correlator;
    ss_buffer samples, bins;
    ss_acquire_subband_plan plan;
    ss_gnss_code code;
    ss_acquire_query query;
    ss_error err;
} bench;

static void search(void *context)
{
    bench *b = context;
    test_require(b->rig.acquire->search(b->correlator, &b->plan, &b->query, b->bins.data, &b->err),
                 &b->err);
}

static void time_search(bench *b, const char *name, int bins)
{
    b->query = (ss_acquire_query){.code = &b->code,
                                  .bin_begin = b->grid.first_bin,
                                  .bin_end = b->grid.first_bin + bins,
                                  .delay_end = (int)ss_acquire_delay_count(&b->grid)};
    const double seconds = test_median_seconds(b->rig.device, search, b);
    bench_report(name, 1 / seconds, "searches");
    printf("  %.3f ms, with sub-bands of %d anchor bins and %d interpolated bins, each for %d "
           "Doppler bins\n",
           1e3 * seconds, b->plan.anchors, b->plan.interps, b->plan.bins_per_interp);
}

static int argument(int argc, char **argv, int index, int default_value)
{
    return index < argc ? (int)strtol(argv[index], NULL, 10) : default_value;
}

int main(int argc, char **argv)
{
    const ss_gnss_signal *signal = argc > 5 ? test_signal_named(argv[5]) : SS_GNSS_L1CA;
    const int coherent_ms = argument(argc, argv, 3, 20), period_ms = signal->modulation.period_ms;
    const test_grid_shape shape = {argument(argc, argv, 2, 8000) * period_ms,
                                   coherent_ms / period_ms,
                                   argument(argc, argv, 4, 14),
                                   2,
                                   -40 * coherent_ms,
                                   80 * coherent_ms + 1};
    bench b = {.rig = test_rig_open(argc > 1 ? argv[1] : "cpu", omp_get_max_threads()),
               .grid = test_grid(signal, shape),
               .code = ss_gnss_code_of(signal, 6)};
    ss_device *device = b.rig.device;
    const int64_t count = ss_acquire_snapshot_samples(&b.grid);
    printf("%s; %s, %d samples a period, %d ms x %d\n", device->kind, signal->name, b.grid.period,
           coherent_ms, b.grid.noncoherent);
    b.correlator = b.rig.acquire->create(device, &b.err);
    test_require(b.correlator ? SS_OK : SS_FAILED, &b.err);
    test_require(ss_buffer_reserve(device, &b.samples, count * sizeof(ss_complex), &b.err), &b.err);
    test_require(
        ss_buffer_reserve(device, &b.bins, b.grid.bins * sizeof(ss_acquire_bin_stats), &b.err),
        &b.err);
    test_require(b.rig.acquire->generate_awgn(device, &(ss_gnss_awgn_args){1, 0, 0, b.samples.data},
                                              count, &b.err),
                 &b.err);
    test_require(b.rig.acquire->load(b.correlator, &b.grid, b.samples.data, 1, &b.err), &b.err);
    ss_acquire_plan_subbands(&b.plan, &b.grid, SS_ACQUIRE_FAST);
    time_search(&b, "fast", b.grid.bins);
    ss_acquire_plan_subbands(&b.plan, &b.grid, SS_ACQUIRE_EXACT);
    time_search(&b, "exact", b.grid.bins);
    ss_acquire_plan_single_bin(&b.plan, b.grid.first_bin);
    time_search(&b, "one bin", 1);
    b.rig.acquire->destroy(b.correlator);
    ss_buffer_release(device, &b.samples);
    ss_buffer_release(device, &b.bins);
    device->close(device);
    return 0;
}
