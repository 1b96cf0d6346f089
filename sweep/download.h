/* Brings data from a GPU into ordinary host memory while the GPU goes on working. The data passes
 * through a ring of transfers: while one is filled and another crosses the bus, threads empty a
 * third. */
#pragma once

#include "core/device.h"

enum { SS_DOWNLOAD_SLOTS = 4 };

/* Initialise it to {0}. */
typedef struct {
    struct ss_download_slot {
        ss_transfer *transfer;
        /* The copy out of the transfer that is still due. It has no rows if none is. */
        ss_copy pending;
    } slots[SS_DOWNLOAD_SLOTS];
    int next;
} ss_download;

/* Starts a copy from the device to the host. Work that is queued afterwards may reuse its source.
 */
ss_status ss_download_queue(ss_download *download, ss_device *device, const ss_copy *copy,
                            ss_error *err);

/* Completes all copies. */
ss_status ss_download_finish(ss_download *download, ss_device *device, ss_error *err);

/* Abandons any copies that are not complete, and frees the transfers. The ring can be used again.
 */
void ss_download_release(ss_download *download, ss_device *device);
