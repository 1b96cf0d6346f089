/* Fuzzes the entry points of libsigsweep. Each input is a job, followed by any lines
 * "--input NAME TYPE LENGTH..." and "--result NAME TYPE LENGTH...". Those describe the caller's
 * arrays, and what the job's function returns. TYPE is the number of a sigsweep_type. */
#include "include/sigsweep.h"
#include "io/job/job.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/target.h"
#include "workloads/registry.h"

#include <jansson.h>
#include <string.h>

enum { MAX_ARRAYS = 32, MAX_ARRAY_BYTES = 1 << 16, MAX_BLOCKS = 256, MAX_POINTS = 8 };

typedef struct {
    sigsweep_array arrays[MAX_ARRAYS];
    size_t count;
} array_list;

typedef struct {
    const char *text;
    array_list inputs, results;
    void *blocks[MAX_BLOCKS]; /* The memory of all arrays, including those of the batches. */
    size_t block_count;
} fuzz_call;

/* ---- The input ---- */

/* Gives the array exactly the memory that it needs, so that ASan sees any access beyond it. */
static bool allocate(fuzz_call *call, sigsweep_array *array)
{
    const size_t bytes = sigsweep_array_bytes(array);
    if (bytes == 0 || bytes > MAX_ARRAY_BYTES || call->block_count == MAX_BLOCKS)
        return false;
    array->data = call->blocks[call->block_count++] = calloc(bytes, 1);
    SS_FUZZ_REQUIRE(array->data, "out of memory");
    return true;
}

/* An array that is too large gets no memory, and the library must then refuse it. */
static void add_array(fuzz_call *call, array_list *list, char *words)
{
    if (list->count == MAX_ARRAYS)
        return;
    sigsweep_array *array = &list->arrays[list->count++];
    array->name = strsep(&words, " ");
    array->type = words ? (sigsweep_type)strtoul(strsep(&words, " "), NULL, 10) : SIGSWEEP_BOOL;
    while (words && array->ndim < SIGSWEEP_MAX_NDIM)
        array->shape[array->ndim++] = strtoull(strsep(&words, " "), NULL, 10);
    allocate(call, array);
}

/* Splits the text, in place, into the job and its arrays. */
static void split_input(fuzz_call *call, char *text)
{
    call->text = text;
    char *lines = strstr(text, "\n--");
    if (lines)
        *lines++ = '\0';
    while (lines) {
        char *words = strsep(&lines, "\n");
        const char *kind = strsep(&words, " ");
        if (words)
            add_array(call, strcmp(kind, "--result") == 0 ? &call->results : &call->inputs, words);
    }
}

/* The library checks every point of a sweep, which would take most of the fuzzer's time. */
static bool has_many_points(const char *text)
{
    const ss_job_source source = {.path = "job",
                                  .text = text,
                                  .size = strlen(text),
                                  .workloads = ss_workloads,
                                  .incomplete = true};
    ss_job job = {0};
    ss_error err;
    const bool many = ss_job_read(&job, &source, &err) == SS_OK && job.points > MAX_POINTS;
    ss_job_free(&job);
    return many;
}

/* ---- The job's function ---- */

static void check_json(const char *text)
{
    json_error_t cause;
    json_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL, &cause);
    SS_FUZZ_REQUIRE(json_is_object(root), text);
    json_decref(root);
}

static sigsweep_status load(void *context, const sigsweep_function *function, const char **version)
{
    (void)context;
    check_json(function->arguments);
    *version = "fuzz";
    return SIGSWEEP_OK;
}

static sigsweep_status allocate_batch(void *context, int gpu, sigsweep_array *batch, size_t count)
{
    (void)gpu;
    for (size_t i = 0; i < count; i++)
        if (!allocate(context, &batch[i]))
            return SIGSWEEP_REFUSED;
    return SIGSWEEP_OK;
}

static sigsweep_status give_results(void *context, const char *arguments,
                                    const sigsweep_array **results, size_t *count)
{
    const fuzz_call *call = context;
    check_json(arguments);
    *results = call->results.arrays;
    *count = call->results.count;
    return SIGSWEEP_OK;
}

static const char *last_error(void *context)
{
    (void)context;
    return "the batch is too large";
}

/* ---- The checks ---- */

/* Says whether a call has succeeded, and otherwise requires a refusal with a message. */
static bool accepted(sigsweep_status status)
{
    SS_FUZZ_REQUIRE(status == SIGSWEEP_OK || (status == SIGSWEEP_REFUSED && *sigsweep_error()),
                    sigsweep_error());
    return status == SIGSWEEP_OK;
}

static void check_selection(const sigsweep *handle, sigsweep_status status)
{
    size_t count = 0;
    const sigsweep_array *arrays = accepted(status) ? sigsweep_arrays(handle, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        SS_FUZZ_REQUIRE(arrays[i].name && !arrays[i].data, "a listed array is malformed");
        for (int axis = 0; axis < arrays[i].ndim; axis++)
            SS_FUZZ_REQUIRE(arrays[i].axes[axis], arrays[i].name);
    }
}

/* Requires an accepted job to have a description, and its last point to be selected cleanly. */
static void check_job(sigsweep *handle)
{
    const char *json;
    SS_FUZZ_REQUIRE(sigsweep_describe(handle, &json) == SIGSWEEP_OK, sigsweep_error());
    check_json(json);
    const size_t point = sigsweep_points(handle) - 1;
    uint64_t next = 0;
    check_selection(handle, sigsweep_select_point(handle, point));
    check_selection(handle, sigsweep_select_unit(handle, point, sigsweep_units(handle, point) - 1));
    check_selection(handle, sigsweep_select_batch(handle, point, 0, &next));
    check_selection(handle, sigsweep_select_batch(handle, point, next, &next));
}

static void try_call(fuzz_call *call)
{
    const char *path = ss_fuzz_write("f.py", "", 0); /* The job seems to lie beside its function. */
    const sigsweep_reducer reducer = {call, load, allocate_batch, give_results, last_error};
    const array_list *inputs = &call->inputs;
    sigsweep *handle;
    SS_FUZZ_REQUIRE(sigsweep_open(SIGSWEEP_DEVICE_CPU, -1, 1, &handle) == SIGSWEEP_OK,
                    sigsweep_error());
    sigsweep_set_reducer(handle, &reducer);
    accepted(sigsweep_check_job(call->text, path));
    /* The second round takes the short cut for a job that the handle has already. */
    for (int round = 0; round < 2; round++)
        if (accepted(sigsweep_set_job(handle, call->text, path, inputs->arrays, inputs->count)))
            check_job(handle);
    sigsweep_close(handle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    SS_FUZZ_REQUIRE(text, "out of memory");
    fuzz_call call = {0};
    split_input(&call, text);
    /* Without these characters, a job cannot name a file outside the temporary folder. */
    const bool skipped = strpbrk(call.text, "/\\~") || has_many_points(call.text);
    if (!skipped)
        try_call(&call);
    for (size_t i = 0; i < call.block_count; i++)
        free(call.blocks[i]);
    free(text);
    return skipped ? SS_FUZZ_SKIPPED : SS_FUZZ_TRIED;
}
