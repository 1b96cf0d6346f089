#include "tests/library/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if SS_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

static sigsweep_device device;

void test_check_failure(sigsweep_status status, sigsweep_status wanted, const char *words)
{
    assert_int_equal(status, wanted);
    if (!strstr(sigsweep_error(), words))
        fail_msg("\"%s\" lacks \"%s\"", sigsweep_error(), words);
}

void test_choose_device(int argc, char **argv)
{
    enum { SKIPPED = 77 };
    device = argc > 1 && strcmp(argv[1], "gpu") == 0 ? SIGSWEEP_DEVICE_GPU : SIGSWEEP_DEVICE_CPU;
    sigsweep *handle;
    const sigsweep_status status = sigsweep_open(device, -1, 2, &handle);
    if (status != SIGSWEEP_OK) {
        printf("%s: %s\n", status == SIGSWEEP_REFUSED ? "skipped" : "failed", sigsweep_error());
        exit(status == SIGSWEEP_REFUSED ? SKIPPED : EXIT_FAILURE);
    }
    sigsweep_close(handle);
}

sigsweep *test_open(const char *job)
{
    sigsweep *handle;
    assert_done(sigsweep_open(device, -1, 2, &handle));
    if (job)
        assert_done(sigsweep_set_job(handle, job, NULL, NULL, 0));
    return handle;
}

void *test_upload(const void *data, size_t bytes)
{
#if SS_WITH_CUDA
    if (device == SIGSWEEP_DEVICE_GPU) {
        void *memory;
        assert_int_equal(cudaMalloc(&memory, bytes), cudaSuccess);
        assert_int_equal(cudaMemcpy(memory, data, bytes, cudaMemcpyHostToDevice), cudaSuccess);
        return memory;
    }
#endif
    return memcpy(test_malloc(bytes), data, bytes);
}

void test_release(void *memory)
{
#if SS_WITH_CUDA
    if (device == SIGSWEEP_DEVICE_GPU) {
        assert_int_equal(cudaFree(memory), cudaSuccess);
        return;
    }
#endif
    test_free(memory);
}

/* Returns the selection's arrays, filled with a pattern that no result has. */
static test_results allocate(const sigsweep *handle)
{
    test_results results;
    const sigsweep_array *listed = sigsweep_arrays(handle, &results.count);
    for (size_t i = 0; i < results.count; i++) {
        const size_t bytes = sigsweep_array_bytes(&listed[i]);
        results.arrays[i] = listed[i];
        results.arrays[i].data = memset(malloc(bytes), 0xa5, bytes);
    }
    return results;
}

#if SS_WITH_CUDA
static void compare_on_gpu(sigsweep *handle, const test_results *wanted)
{
    test_results on_host = allocate(handle), on_gpu = on_host;
    for (size_t i = 0; i < on_gpu.count; i++)
        on_gpu.arrays[i].data =
            test_upload(on_host.arrays[i].data, sigsweep_array_bytes(&on_host.arrays[i]));
    assert_done(sigsweep_compute(handle, on_gpu.arrays, on_gpu.count));
    for (size_t i = 0; i < on_gpu.count; i++) {
        assert_int_equal(cudaMemcpy(on_host.arrays[i].data, on_gpu.arrays[i].data,
                                    sigsweep_array_bytes(&on_gpu.arrays[i]),
                                    cudaMemcpyDeviceToHost),
                         cudaSuccess);
        test_release(on_gpu.arrays[i].data);
    }
    test_assert_same(&on_host, wanted);
    test_results_free(&on_host);
}
#endif

test_results test_compute(sigsweep *handle)
{
    const test_results results = allocate(handle);
    assert_done(sigsweep_compute(handle, results.arrays, results.count));
#if SS_WITH_CUDA
    if (device == SIGSWEEP_DEVICE_GPU)
        compare_on_gpu(handle, &results);
#endif
    return results;
}

test_results test_compute_point(sigsweep *handle, size_t point)
{
    assert_done(sigsweep_select_point(handle, point));
    return test_compute(handle);
}

void test_results_free(test_results *results)
{
    while (results->count > 0)
        free(results->arrays[--results->count].data);
}

const sigsweep_array *test_array(const test_results *results, const char *name)
{
    for (size_t i = 0; i < results->count; i++)
        if (strcmp(results->arrays[i].name, name) == 0)
            return &results->arrays[i];
    fail_msg("there is no array %s", name);
    abort();
}

double test_real(const test_results *results, const char *name, size_t index)
{
    return ((const double *)test_array(results, name)->data)[index];
}

/* Compares an array with its place in the whole point's, row by row. Returns its bytes. */
static size_t compare_part(const sigsweep_array *part, const sigsweep_array *whole)
{
    assert_int_equal(part->type, whole->type);
    assert_int_equal(part->ndim, whole->ndim);
    const size_t bytes = sigsweep_array_bytes(part),
                 item_bytes = sigsweep_array_bytes(&(sigsweep_array){.type = part->type});
    const size_t row_bytes = part->ndim ? part->shape[part->ndim - 1] * item_bytes : item_bytes;
    for (size_t at = 0; at < bytes; at += row_bytes) {
        size_t item = at / item_bytes, offset = 0, stride = item_bytes;
        for (int axis = part->ndim - 1; axis >= 0; axis--) {
            assert_true(part->start[axis] + part->shape[axis] <= whole->shape[axis]);
            offset += (part->start[axis] + item % part->shape[axis]) * stride;
            item /= part->shape[axis];
            stride *= whole->shape[axis];
        }
        if (memcmp((char *)part->data + at, (char *)whole->data + offset, row_bytes) != 0)
            fail_msg("%s differs in the row at byte %zu of the whole", part->name, offset);
    }
    return bytes;
}

void test_assert_same(const test_results *some, const test_results *all)
{
    for (size_t i = 0; i < some->count; i++) {
        const sigsweep_array *part = &some->arrays[i], *whole = test_array(all, part->name);
        assert_int_equal(part->type, whole->type);
        assert_memory_equal(part->shape, whole->shape, sizeof part->shape);
        if (memcmp(part->data, whole->data, sigsweep_array_bytes(whole)) != 0)
            fail_msg("%s differs", part->name);
    }
}

/* Computes the selection, compares it with its place in the whole point, and returns its bytes. */
static size_t check_selection(sigsweep *handle, const test_results *whole)
{
    test_results part = test_compute(handle);
    size_t bytes = 0;
    for (size_t i = 0; i < part.count; i++)
        bytes += compare_part(&part.arrays[i], test_array(whole, part.arrays[i].name));
    test_results_free(&part);
    return bytes;
}

/* Returns the bytes of the arrays that the units store. */
static size_t check_units(sigsweep *handle, const test_results *whole)
{
    size_t stored = 0, all = 0;
    for (uint64_t unit = sigsweep_units(handle, 0); unit-- > 0;) {
        assert_done(sigsweep_select_unit(handle, 0, unit));
        stored += check_selection(handle, whole);
    }
    for (size_t i = 0; i < whole->count; i++)
        all += sigsweep_array_bytes(&whole->arrays[i]);
    assert_done(sigsweep_select_summaries(handle, 0));
    assert_int_equal(stored + check_selection(handle, whole), all);
    return stored;
}

static void check_batches(sigsweep *handle, const test_results *whole, size_t stored)
{
    uint64_t position = 0;
    do {
        assert_done(sigsweep_select_batch(handle, 0, position, &position));
        stored -= check_selection(handle, whole);
    } while (position != 0);
    assert_int_equal(stored, 0);
}

void test_check_routes(sigsweep *handle, bool has_batches)
{
    test_results whole = test_compute_point(handle, 0);
    const size_t stored = check_units(handle, &whole);
    if (has_batches)
        check_batches(handle, &whole, stored);
    test_results_free(&whole);
}
