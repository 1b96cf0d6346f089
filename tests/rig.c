#include "tests/rig.h"

#include "cpu/device.h"
#include "gpu/device.h"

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
    return (test_rig){device, SS_ENGINE_FOR(device, ss_cpu_search, ss_gpu_search),
                      SS_ENGINE_FOR(device, ss_cpu_sky, ss_gpu_sky)};
}
