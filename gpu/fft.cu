#include "gpu/fft.cuh"

#include "gpu/runtime.cuh"

#include <cufftXt.h>

static ss_status checked(cufftResult code, int size, int batch, ss_error *err)
{
    if (code == CUFFT_SUCCESS)
        return SS_OK;
    return ss_fail(err, "cuFFT failed on %d transforms of %d points: %s (%d)", batch, size,
                   code == CUFFT_ALLOC_FAILED ? "out of memory" : "error", static_cast<int>(code));
}

static void forget(ss_fft_cache::entry *entry)
{
    if (entry->size)
        cufftDestroy(entry->plan);
    *entry = {};
}

static ss_status make_plan(ss_device *device, ss_fft_cache *cache, ss_fft_cache::entry *entry,
                           cufftType type, int size, int batch, ss_error *err)
{
    if (checked(cufftCreate(&entry->plan), size, batch, err))
        return err->status;
    entry->size = size;
    entry->batch = batch;
    entry->type = type;
    long long points = size;
    size_t work_bytes = 0;
    if (checked(cufftSetAutoAllocation(entry->plan, 0), size, batch, err) ||
        checked(cufftMakePlanMany64(entry->plan, 1, &points, nullptr, 1, points, nullptr, 1, points,
                                    type, batch, &work_bytes),
                size, batch, err) ||
        checked(cufftSetStream(entry->plan, ss_stream(device)), size, batch, err) ||
        ss_buffer_reserve(device, &cache->work, work_bytes, err)) {
        forget(entry);
        return err->status;
    }
    return SS_OK;
}

static const ss_fft_cache::entry *plan_for(ss_device *device, ss_fft_cache *cache, cufftType type,
                                           int size, int batch, ss_error *err)
{
    for (const auto &entry : cache->entries)
        if (entry.size == size && entry.batch == batch && entry.type == type)
            return &entry;
    ss_fft_cache::entry *entry = &cache->entries[cache->oldest];
    cache->oldest = (cache->oldest + 1) % static_cast<int>(SS_COUNT(cache->entries));
    forget(entry);
    return make_plan(device, cache, entry, type, size, batch, err) ? nullptr : entry;
}

ss_status ss_gpu_fft(ss_device *device, ss_fft_cache *cache, cufftType type, void *data, int size,
                     int batch, int direction, ss_error *err)
{
    const ss_fft_cache::entry *entry = plan_for(device, cache, type, size, batch, err);
    if (!entry)
        return err->status;
    /* The work area moves when a later plan makes it grow. */
    if (cache->work.data &&
        checked(cufftSetWorkArea(entry->plan, cache->work.data), size, batch, err))
        return err->status;
    return checked(cufftXtExec(entry->plan, data, data, direction), size, batch, err);
}

void ss_fft_cache_release(ss_device *device, ss_fft_cache *cache)
{
    for (auto &entry : cache->entries)
        forget(&entry);
    ss_buffer_release(device, &cache->work);
}
