#include "sweep/download.h"

#include "cpu/common/device.h"

#include <omp.h>

/* More threads than this do not copy faster than the bus delivers. */
enum { SLOT_BYTES = 16 << 20, MOST_THREADS = 8 };

static ss_status empty_slot(struct ss_download_slot *slot, ss_device *device, ss_error *err)
{
    if (slot->pending.rows == 0)
        return SS_OK;
    if (device->finish_transfer(slot->transfer, err))
        return err->status;
    ss_cpu_copy(&slot->pending, (int)ss_min(MOST_THREADS, omp_get_max_threads()));
    slot->pending.rows = 0;
    return SS_OK;
}

/* Starts a copy that fits in one slot. */
static ss_status queue_part(ss_download *download, ss_device *device, ss_copy part, ss_error *err)
{
    struct ss_download_slot *slot = &download->slots[download->next];
    download->next = (download->next + 1) % SS_DOWNLOAD_SLOTS;
    if (!slot->transfer)
        slot->transfer = device->open_transfer(device, SLOT_BYTES, err);
    const size_t bytes = part.rows * part.bytes;
    if (!slot->transfer || empty_slot(slot, device, err) ||
        ss_device_queue_copy(device, slot->transfer->on_device, part.from, bytes, err) ||
        device->start_transfer(device, slot->transfer, bytes, err))
        return err->status;
    part.from = slot->transfer->on_host;
    slot->pending = part;
    return SS_OK;
}

ss_status ss_download_queue(ss_download *download, ss_device *device, const ss_copy *copy,
                            ss_error *err)
{
    /* A part is either several whole rows, or a part of one. */
    const size_t most_rows = ss_max(1, SLOT_BYTES / copy->bytes);
    for (size_t row = 0; row < copy->rows; row += most_rows)
        for (size_t offset = 0; offset < copy->bytes; offset += SLOT_BYTES) {
            const ss_copy part = {.to = (char *)copy->to + row * copy->to_pitch + offset,
                                  .from = (const char *)copy->from + row * copy->bytes + offset,
                                  .bytes = ss_min(SLOT_BYTES, copy->bytes - offset),
                                  .rows = ss_min(most_rows, copy->rows - row),
                                  .to_pitch = copy->to_pitch};
            if (queue_part(download, device, part, err))
                return err->status;
        }
    return SS_OK;
}

ss_status ss_download_finish(ss_download *download, ss_device *device, ss_error *err)
{
    for (int i = 0; i < SS_DOWNLOAD_SLOTS; i++)
        if (empty_slot(&download->slots[(download->next + i) % SS_DOWNLOAD_SLOTS], device, err))
            return err->status;
    return SS_OK;
}

void ss_download_release(ss_download *download, ss_device *device)
{
    for (int i = 0; i < SS_DOWNLOAD_SLOTS; i++)
        if (download->slots[i].transfer)
            device->close_transfer(download->slots[i].transfer);
    *download = (ss_download){0};
}
