/* The device that an engine test or a benchmark is run on, with its engines. */
#pragma once

#include "core/acquire/engine.h"

typedef struct {
    ss_device *device;
    const ss_search_engine *search;
    const ss_sky_engine *sky;
} test_rig;

enum { TEST_SKIPPED = 77 };

/* `name` is "gpu" or "cpu". If it is not there, this says so and exits with TEST_SKIPPED. */
test_rig test_rig_open(const char *name, int threads);
