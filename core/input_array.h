/* An input array is a caller's array that stands in for a parameter's file or list. */
#pragma once

#include "core/array.h"
#include "core/device.h"

typedef struct ss_input_array {
    const char *name; /* The parameter, such as "directions.az_rad". */
    const void *data; /* The items in row-major order, aligned like their real parts. */
    ss_type type;
    int ndim;
    uint64_t shape[SS_MAX_NDIM];
    ss_device *device; /* The device that computes the job. */
    bool on_device;    /* The items lie in that device's memory, and otherwise on the host. */
} ss_input_array;

uint64_t ss_input_array_items(const ss_input_array *array);

/* What a parameter asks of its array. */
typedef struct {
    /* The items are complex, and otherwise real. Either may have single or double precision. */
    bool complex;
    int min_ndim, max_ndim;
    const char *shapes; /* The shapes in words, such as "[sample]". */
} ss_input_array_form;

/* Refuses an array that is empty or does not have this form. */
ss_status ss_input_array_check(const ss_input_array *array, ss_input_array_form form,
                               ss_error *err);

/* Returns the address on the device of `count` items from item `first` on. Items on the host are
 * uploaded into `staging`. It returns NULL, with `err` filled, on failure. */
const void *ss_input_array_on_device(const ss_input_array *array, uint64_t first, uint64_t count,
                                     ss_buffer *staging, ss_error *err);

/* Copies `bytes` bytes from byte `offset` of the array to the host. */
ss_status ss_input_array_read(const ss_input_array *array, uint64_t offset, void *to, size_t bytes,
                              ss_error *err);
