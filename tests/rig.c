#include "tests/rig.h"

#include "core/clock.h"
#include "cpu/acquire/engine.h"
#include "cpu/channel/engine.h"
#include "cpu/common/device.h"
#include "cpu/fgn/engine.h"
#include "cpu/ldpc/engine.h"
#include "cpu/sobol/engine.h"
#include "gpu/acquire/engine.h"
#include "gpu/channel/engine.h"
#include "gpu/common/device.h"
#include "gpu/fgn/engine.h"
#include "gpu/ldpc/engine.h"
#include "gpu/sobol/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ss_device *open_gpu(ss_error *err)
{
    const char *why_none = "this build has no CUDA";
#if SS_WITH_CUDA
    if (ss_gpu_count(&why_none) > 0)
        return ss_gpu_open(0, err);
#endif
    ss_refuse(err, "no GPU: %s", why_none);
    return NULL;
}

test_rig test_rig_open(const char *name, int threads)
{
    ss_error err;
    ss_device *device = strcmp(name, "gpu") == 0 ? open_gpu(&err) : ss_cpu_open(threads, &err);
    if (!device) {
        printf("%s: %s\n", err.status == SS_REFUSED ? "skipped" : "failed", err.message);
        exit(err.status == SS_REFUSED ? TEST_SKIPPED : EXIT_FAILURE);
    }
    return (test_rig){device,
                      SS_ENGINE_FOR(device, ss_cpu_acquire, ss_gpu_acquire),
                      SS_ENGINE_FOR(device, ss_cpu_channel, ss_gpu_channel),
                      SS_ENGINE_FOR(device, ss_cpu_fgn, ss_gpu_fgn),
                      SS_ENGINE_FOR(device, ss_cpu_ldpc, ss_gpu_ldpc),
                      SS_ENGINE_FOR(device, ss_cpu_sobol, ss_gpu_sobol)};
}

void test_require(ss_status status, const ss_error *err)
{
    if (status != SS_OK) {
        fprintf(stderr, "%s\n", err->message);
        exit(EXIT_FAILURE);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double test_median_seconds(ss_device *device, void (*work)(void *context), void *context)
{
    ss_error err;
    ss_buffer marker = {0};
    char byte = 0;
    test_require(ss_buffer_upload(device, &marker, &byte, 1, &err), &err);
    double times_s[33], total_s = 0;
    size_t count = 0;
    for (; count < 2 || (count < SS_COUNT(times_s) && total_s < 2); count++) {
        const double start_s = ss_clock();
        work(context);
        test_require(device->download(device, &byte, marker.data, 1, &err), &err);
        total_s += times_s[count] = ss_clock() - start_s;
    }
    ss_buffer_release(device, &marker);
    qsort(times_s + 1, count - 1, sizeof *times_s, ascending);
    return times_s[1 + (count - 1) / 2];
}
