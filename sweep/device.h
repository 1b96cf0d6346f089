/* Opens the device that a job computes on. */
#pragma once

#include "core/device.h"

typedef enum {
    SS_DEVICE_PREFER_AUTO, /* Take a GPU if there is one, and otherwise the CPU. */
    SS_DEVICE_PREFER_GPU,  /* Take a GPU, and refuse the job if there is none. */
    SS_DEVICE_PREFER_CPU
} ss_device_preference;

typedef struct {
    ss_device_preference preference;
    /* Which of the visible GPUs to take, or -1 for the calling thread's current one. */
    int gpu_number;
    /* The process is one of several that take the GPUs in turn. `gpu_number` then counts modulo
     * their number, and the GPU stays the calling thread's current one. */
    bool in_turn;
    int threads; /* How many threads a CPU device uses. */
} ss_device_request;

/* Returns the device, for the caller to close, or NULL with `err` filled. If a GPU was wanted and
 * there is none, `why_no_gpu` gets the reason, which the caller should pass on to the user.
 * Otherwise it gets NULL. */
ss_device *ss_device_open(const ss_device_request *request, const char **why_no_gpu, ss_error *err);

/* Fills `err` with the reason why a forked child cannot use its parent's GPU. */
ss_status ss_device_refuse_fork(ss_error *err);
