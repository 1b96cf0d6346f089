/* Helpers for the tests of libsigsweep, which use only its public header. Each test program takes
 * "cpu" or "gpu" as its argument. */
#pragma once

#include "include/sigsweep.h"
#include "tests/check.h"

/* Fails with the library's message unless the call succeeds. */
#define assert_done(call)                                                                          \
    do {                                                                                           \
        if ((call) != SIGSWEEP_OK)                                                                 \
            fail_msg("%s", sigsweep_error());                                                      \
    } while (0)

/* Fails unless the call is refused with a message that contains `words`. */
#define assert_refused(call, words) test_check_failure(call, SIGSWEEP_REFUSED, words)
void test_check_failure(sigsweep_status status, sigsweep_status wanted, const char *words);

/* Call this first in main. If the machine lacks the device, it says so and exits as a skipped test.
 */
void test_choose_device(int argc, char **argv);

/* Opens a handle on that device. If `job` is not NULL, it is set. */
sigsweep *test_open(const char *job);

/* Returns a copy of host memory on that device, and frees such a copy. */
void *test_upload(const void *data, size_t bytes);
void test_release(void *memory);

/* Computed arrays, whose items lie on the host. Their names live as long as the job. */
typedef struct {
    size_t count;
    sigsweep_array arrays[64];
} test_results;

/* Computes all arrays of the selection. On a GPU it does so into its memory and into the host's,
 * and checks that the bits agree. */
test_results test_compute(sigsweep *handle);

/* Selects a point, and computes it in the same way. */
test_results test_compute_point(sigsweep *handle, size_t point);
void test_results_free(test_results *results);

/* Returns the array of this name, or fails. */
const sigsweep_array *test_array(const test_results *results, const char *name);

/* Returns one item of an array of doubles. */
double test_real(const test_results *results, const char *name, size_t index);

/* Fails unless `all` has each array of `some`, with the same shape and bits. */
void test_assert_same(const test_results *some, const test_results *all);

/* Checks that point 0 has the same bits when it is computed at once, unit by unit in reverse order,
 * and, if `has_batches`, in batches. */
void test_check_routes(sigsweep *handle, bool has_batches);
