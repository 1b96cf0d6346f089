/* libsigsweep computes sigsweep's workloads into your own memory, on the CPU or on a GPU.
 *
 * Open a handle, give it a job in the syntax of a job file, select what to compute, list its
 * arrays, and compute those that you want. Real code must check the status of each call:
 *
 *     sigsweep *handle;
 *     sigsweep_open(SIGSWEEP_DEVICE_CPU, -1, 0, &handle);
 *     sigsweep_set_job(handle, "fgn = { hurst = 0.7; paths = 8; length = 256; };", NULL, NULL, 0);
 *     sigsweep_select_point(handle, 0);
 *     float samples[8][256];
 *     sigsweep_array out = {"samples", samples, SIGSWEEP_FLOAT32, 2, {8, 256}};
 *     sigsweep_compute(handle, &out, 1);
 *     sigsweep_close(handle);
 *
 * The results have the bits that the `sigsweep` command gives on the same kind of device. One
 * thread at a time may use a handle, and different handles work in different threads at once. The
 * library prints nothing, handles no signals and never exits. docs/library.md is its manual. */
#ifndef SIGSWEEP_H
#define SIGSWEEP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* This is the number in libsigsweep.so.1. Later releases add functions and keep these. */
#define SIGSWEEP_ABI_VERSION 1

/* Returns the release of the library, such as "1.1.0". */
const char *sigsweep_version(void);

/* ---- Errors ---- */

typedef enum {
    SIGSWEEP_OK = 0,
    SIGSWEEP_FAILED = 1,  /* The device or the disk failed, or data proved bad when it was read. */
    SIGSWEEP_REFUSED = 2, /* The job or an argument is wrong. */
    SIGSWEEP_NO_MEMORY = 3, /* The host or the device has too little memory. */
    SIGSWEEP_CANCELLED = 75 /* The function of sigsweep_set_cancel_check said to stop. */
} sigsweep_status;

/* Returns the message of the calling thread's last failure. A handle stays usable after one, but a
 * job that fails to be set leaves it without a job, and a failure while computing leaves nothing
 * selected. */
const char *sigsweep_error(void);

/* ---- Arrays ---- */

typedef enum {
    SIGSWEEP_BOOL, /* One byte, which is 0 or 1. */
    SIGSWEEP_UINT8,
    SIGSWEEP_INT16,
    SIGSWEEP_INT32,
    SIGSWEEP_UINT32,
    SIGSWEEP_INT64,
    SIGSWEEP_UINT64,
    SIGSWEEP_FLOAT32,
    SIGSWEEP_FLOAT64,
    SIGSWEEP_COMPLEX64, /* A real and an imaginary part, each a float. */
    SIGSWEEP_COMPLEX128
} sigsweep_type;

#define SIGSWEEP_MAX_NDIM 8

/* An array of text has the type SIGSWEEP_UINT8 and a last axis of this name, along which lie the
 * bytes of one UTF-8 text. Shorter texts are padded with zeros, but the longest ends without one.
 */
#define SIGSWEEP_TEXT_AXIS "text_byte"

/* An array's values lie in row-major order without gaps. They may lie in the host's memory, or in
 * that of the handle's GPU; the library finds out which. */
typedef struct {
    const char *name;
    void *data;
    sigsweep_type type;
    int ndim; /* This is 0 for a single value. */
    uint64_t shape[SIGSWEEP_MAX_NDIM];
    /* The library fills these two in the arrays that it lists, and ignores them in yours. They give
     * the name of each axis, and the index at which the array starts within the whole point's. */
    const char *axes[SIGSWEEP_MAX_NDIM];
    uint64_t start[SIGSWEEP_MAX_NDIM];
} sigsweep_array;

/* Returns the bytes that an array of this type and shape takes, or SIZE_MAX if that is too many to
 * count or the type is unknown. */
size_t sigsweep_array_bytes(const sigsweep_array *array);

/* ---- Handles ---- */

/* A handle holds a device and a job, with the FFT plans and buffers that its last call needed. */
typedef struct sigsweep sigsweep;

typedef enum {
    SIGSWEEP_DEVICE_AUTO, /* Take a GPU if there is one, and otherwise the CPU. */
    SIGSWEEP_DEVICE_GPU,
    SIGSWEEP_DEVICE_CPU
} sigsweep_device;

/* Opens a handle. `gpu` is CUDA's number for the GPU, or -1 for the calling thread's current one.
 * `threads` is for a CPU, and 0 means as many as OpenMP would use. */
sigsweep_status sigsweep_open(sigsweep_device device, int gpu, int threads, sigsweep **handle);

/* Frees a handle, which may be NULL. */
void sigsweep_close(sigsweep *handle);

/* Returns CUDA's number for the handle's GPU, or -1 if it computes on the CPU. */
int sigsweep_gpu(const sigsweep *handle);

/* Describes the device for people, and says why SIGSWEEP_DEVICE_AUTO found no GPU. */
const char *sigsweep_device_name(const sigsweep *handle);

/* Queues all later work on this cudaStream_t. A new handle has a stream of its own, which is
 * ordered with CUDA's legacy default stream. A handle on the CPU ignores the call. */
sigsweep_status sigsweep_set_stream(sigsweep *handle, void *stream);

/* ---- Jobs ---- */

/* Checks a job and makes it the handle's, with nothing selected. FFT plans and buffers are kept
 * from the job before if the workload is the same.
 *
 * `text` has the syntax of a job file. Messages name `path` as that file, and relative paths start
 * at its folder. If it is NULL, they say "job" and start at the working directory.
 *
 * Each of the `inputs` stands in for the parameter of its name, such as "directions.az_rad". The
 * descriptions are copied, but the values are not: leave them unchanged until the job's last
 * sigsweep_compute, or set the job again after changing them. */
sigsweep_status sigsweep_set_job(sigsweep *handle, const char *text, const char *path,
                                 const sigsweep_array *inputs, size_t input_count);

/* Checks only the names, types and ranges in a job's text, in which required parameters may still
 * be missing. It needs no handle. */
sigsweep_status sigsweep_check_job(const char *text, const char *path);

/* Returns warning number `index` about the job, or NULL if it has no more. Computing the summaries
 * of its last point may add some. */
const char *sigsweep_warning(const sigsweep *handle, size_t index);

/* These return the number of points in the job's sweep, and the number of units in one of them.
 * Both are 0 if there is no such job or point. */
size_t sigsweep_points(const sigsweep *handle);
uint64_t sigsweep_units(const sigsweep *handle, size_t point);

/* Returns how many units a point's summaries cover, once this handle has computed those units, and
 * otherwise 0. That is sigsweep_units, unless `min_errors` ends the point earlier. The handle knows
 * this only of the point that it has computed last. */
uint64_t sigsweep_units_used(const sigsweep *handle, size_t point);

/* Gives a description of the job as JSON: its parameters, its sweep, its axes and its arrays. The
 * text lives until the job is set again. */
sigsweep_status sigsweep_describe(sigsweep *handle, const char **json);

/* ---- Selecting what to compute ----
 *
 * A point is one combination of a sweep's values, so a job without a sweep has only point 0. A
 * point is cut into units, which can be computed in any order. Each unit makes its part of the
 * large arrays, which are called stored. The small arrays, or summaries, follow from all units. */

/* Selects a whole point, with all its arrays. */
sigsweep_status sigsweep_select_point(sigsweep *handle, size_t point);

/* Selects one unit of a point, with its part of each stored array. */
sigsweep_status sigsweep_select_unit(sigsweep *handle, size_t point, uint64_t unit);

/* Selects the summaries of a point, and the labels of its axes. First compute all of the point's
 * units with this handle, with no other point or job in between. With `min_errors`, it is enough to
 * compute them in order until sigsweep_units_used is above 0, and any later ones are ignored. */
sigsweep_status sigsweep_select_summaries(sigsweep *handle, size_t point);

/* Selects a batch: the stored arrays of some consecutive items, such as paths. It takes at most
 * 2^30 bytes, unless one item is larger. `position` counts the items before the batch, and is 0 for
 * the first batch of a point. `next` gets the position of the following batch, or 0 if this is the
 * last. */
sigsweep_status sigsweep_select_batch(sigsweep *handle, size_t point, uint64_t position,
                                      uint64_t *next);

/* Returns the arrays of the selection, whose `data` is NULL, and gives their number. The list lives
 * until the next selection or job. */
const sigsweep_array *sigsweep_arrays(const sigsweep *handle, size_t *count);

/* ---- Computing ---- */

/* Computes the selection. Each output must have the name, type and shape of one of its arrays, and
 * an array without an output, or whose `data` is NULL, is dropped. On a GPU the work follows
 * whatever is queued on the handle's stream. All of it has finished when the call returns. */
sigsweep_status sigsweep_compute(sigsweep *handle, const sigsweep_array *outputs, size_t count);

/* Makes sigsweep_compute call `should_cancel` about every 50 ms, on the calling thread. If that
 * returns anything but 0, the computation ends with SIGSWEEP_CANCELLED. The function must not use
 * the handle. NULL removes it. */
void sigsweep_set_cancel_check(sigsweep *handle, int (*should_cancel)(void *context),
                               void *context);

/* ---- Running the function of a job's `reduce` group ---- */

/* The function that a job names, with the bytes of its file. */
typedef struct {
    const char *path, *name;
    const char *source;
    size_t source_bytes;
    const char *array_library; /* The value of reduce.arrays, such as "numpy". */
    const char *arguments;     /* Its keyword arguments at one point, as a JSON object. */
} sigsweep_function;

/* A language that can run such functions, as the Python package does, provides these callbacks.
 * They are called one at a time, but not always from the same thread. What they give stays theirs,
 * and must live until the next callback. */
typedef struct {
    void *context; /* It is passed to each callback. */
    /* Loads the function and checks its arguments. `version` gets the name and the version of the
     * array library, on which the bits of the function's results depend. */
    sigsweep_status (*load)(void *context, const sigsweep_function *function, const char **version);
    /* Sets `data` in each array of a batch, to memory that no queued work uses. `gpu` is as
     * sigsweep_gpu returns it. */
    sigsweep_status (*allocate)(void *context, int gpu, sigsweep_array *batch, size_t count);
    /* Calls the function on that batch, which is now filled, and waits for its results. */
    sigsweep_status (*call)(void *context, const char *arguments, const sigsweep_array **results,
                            size_t *count);
    /* Returns the message of the last callback that failed. */
    const char *(*error)(void *context);
} sigsweep_reducer;

/* Gives the handle the callbacks for the jobs that it gets afterwards. Without them, a job that has
 * a `reduce` group is refused. */
void sigsweep_set_reducer(sigsweep *handle, const sigsweep_reducer *reducer);

#ifdef __cplusplus
}
#endif

#endif
