/* A rig is the device on which an engine test or a benchmark runs, with the engines' back ends for
 * it. */
#pragma once

#include "engines/acquire/engine.h"
#include "engines/channel/engine.h"
#include "engines/fgn/engine.h"
#include "engines/ldpc/engine.h"
#include "engines/sobol/engine.h"

SS_BEGIN_C

typedef struct {
    ss_device *device;
    const ss_acquire_engine *acquire;
    const ss_channel_engine *channel;
    const ss_fgn_engine *fgn;
    const ss_ldpc_engine *ldpc;
    const ss_sobol_engine *sobol;
} test_rig;

/* CTest counts a test that exits with this status as skipped. */
enum { TEST_SKIPPED = 77 };

/* Opens the device called `name`, which is "gpu" or "cpu". If the machine has no such device, it
 * prints why and exits with TEST_SKIPPED. */
test_rig test_rig_open(const char *name, int threads);

/* Ends the program with the error's message, unless the status is SS_OK. Benchmarks use it. */
void test_require(ss_status status, const ss_error *err);

/* Returns the median time of `work`. After one call that warms up, it makes 32 calls, or as many as
 * fit in two seconds. Each call is timed until the device has finished. */
double test_median_seconds(ss_device *device, void (*work)(void *context), void *context);

SS_END_C
