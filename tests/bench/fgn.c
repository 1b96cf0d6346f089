/* Times the fGn engine as it fills a buffer with 2^25 samples.
 * Usage: bench_fgn cpu|gpu [--quick] */
#include "tests/bench/report.h"
#include "tests/rig.h"

#include <omp.h>
#include <stdio.h>

typedef struct {
    test_rig rig;
    ss_fgn_generator *generator;
    ss_fgn_spec spec;
    int total; /* The samples of all paths. */
    ss_buffer samples, sums;
    ss_error err;
} bench;

static void generate(void *context)
{
    bench *b = context;
    const ss_fgn_paths paths = {.count = b->total / b->spec.length};
    test_require(
        b->rig.fgn->generate(b->generator, &b->spec, paths, b->samples.data, b->sums.data, &b->err),
        &b->err);
}

int main(int argc, char **argv)
{
    static const double zeros[SS_FGN_LAG_GROUP];
    bench b = {.rig = test_rig_open(argc > 1 ? argv[1] : "cpu", omp_get_max_threads()),
               .total = bench_is_quick(argc, argv) ? 1 << 12 : 1 << 25};
    ss_device *device = b.rig.device;
    b.generator = b.rig.fgn->create(device, &b.err);
    test_require(b.generator ? SS_OK : SS_FAILED, &b.err);
    test_require(ss_buffer_reserve(device, &b.samples, b.total * sizeof(double), &b.err), &b.err);
    test_require(ss_buffer_upload(device, &b.sums, zeros, sizeof zeros, &b.err), &b.err);
    puts(device->kind);
    for (int f64 = 0; f64 < 2; f64++)
        for (int length = 256; length <= 1 << 20; length *= 16) {
            const int steps = (int)ss_min(length, b.total);
            b.spec = (ss_fgn_spec){.hurst = 0.7,
                                   .length = steps,
                                   .size = ss_fgn_size(steps),
                                   .lags = SS_FGN_LAG_GROUP,
                                   .f64 = f64,
                                   .scale = 1};
            char name[32];
            snprintf(name, sizeof name, "%s, length = %d", f64 ? "double" : "single", length);
            bench_report(name, b.total / test_median_seconds(device, generate, &b), "samples");
        }
    b.rig.fgn->destroy(b.generator);
    ss_buffer_release(device, &b.samples);
    ss_buffer_release(device, &b.sums);
    device->close(device);
    return 0;
}
