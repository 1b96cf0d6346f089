#include "gpu/common/device.h"

#include "core/process.h"
#include "gpu/common/fft.cuh"
#include "gpu/common/runtime.cuh"
#include "gpu/common/transfer.cuh"
#include "math/fingerprint.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

static void *allocate(ss_device *, size_t bytes, ss_error *err)
{
    void *memory = nullptr;
    if (ss_gpu_check(cudaMalloc(&memory, bytes), "find room", err) == SS_OK)
        return memory;
    cudaGetLastError(); /* This clears the error, or the next launch would report it. */
    return nullptr;
}

static void release(void *memory)
{
    cudaDeviceSynchronize(); /* Queued work may still use the memory. */
    cudaFree(memory);
}

static ss_status wait_for_work(ss_device *device, ss_error *err)
{
    return ss_gpu_check(cudaStreamSynchronize(ss_gpu_stream(device)), "finish its work", err);
}

static ss_status queue_copy(ss_device *device, const ss_copy *copy, ss_error *err)
{
    const cudaStream_t stream = ss_gpu_stream(device);
    if (copy->rows > 1 && copy->to_pitch <= INT32_MAX) /* CUDA takes no greater pitch. */
        return ss_gpu_check(cudaMemcpy2DAsync(copy->to, copy->to_pitch, copy->from, copy->bytes,
                                              copy->bytes, copy->rows, cudaMemcpyDefault, stream),
                            "copy data", err);
    cudaError_t code = cudaSuccess;
    for (size_t row = 0; code == cudaSuccess && row < copy->rows; row++)
        code = cudaMemcpyAsync(static_cast<char *>(copy->to) + row * copy->to_pitch,
                               static_cast<const char *>(copy->from) + row * copy->bytes,
                               copy->bytes, cudaMemcpyDefault, stream);
    return ss_gpu_check(code, "copy data", err);
}

static ss_status copy_and_wait(ss_device *device, void *to, const void *from, size_t bytes,
                               ss_error *err)
{
    return ss_device_queue_copy(device, to, from, bytes, err) ? err->status
                                                              : wait_for_work(device, err);
}

static ss_memory_place locate(ss_device *device, const void *memory)
{
    cudaPointerAttributes attributes = {};
    if (cudaPointerGetAttributes(&attributes, memory) != cudaSuccess)
        cudaGetLastError(); /* CUDA does not know the memory, so it is the host's. */
    if (attributes.type == cudaMemoryTypeDevice)
        return attributes.device == device->gpu ? SS_MEMORY_OWN : SS_MEMORY_OTHER_GPU;
    return attributes.type == cudaMemoryTypeManaged ? SS_MEMORY_OWN : SS_MEMORY_HOST;
}

/* The host computes the tables and constants that the kernels use. */
static ss_status fingerprint_host(ss_device *, uint64_t *fingerprint, ss_error *)
{
    *fingerprint = ss_fingerprint_of_libm();
    return SS_OK;
}

static int attach_thread(ss_device *device)
{
    int previous = device->gpu;
    cudaGetDevice(&previous);
    cudaSetDevice(device->gpu);
    return previous;
}

static void detach_thread(ss_device *device, int previous)
{
    if (previous != device->gpu)
        cudaSetDevice(previous);
}

static void use_stream(ss_device *device, void *stream)
{
    reinterpret_cast<ss_gpu *>(device)->stream = static_cast<cudaStream_t>(stream);
}

static void close_device(ss_device *device)
{
    cudaStreamDestroy(ss_gpu_of(device)->own_stream);
    free(device);
}

int ss_gpu_count(const char **why_none)
{
    int count = 0;
    const cudaError_t code = cudaGetDeviceCount(&count);
    *why_none = code == cudaErrorInsufficientDriver ? "the NVIDIA driver is missing or too old"
                                                    : cudaGetErrorString(code);
    if (code == cudaErrorInitializationError && ss_process_is_forked())
        return SS_GPU_LOST_IN_FORK;
    return code == cudaSuccess ? count : 0;
}

int ss_gpu_current(void)
{
    int ordinal = 0;
    cudaGetDevice(&ordinal);
    return ordinal;
}

static __global__ void probe_kernel()
{
}

/* Refuses a GPU that this build has no machine code for. Otherwise that would show only at the
 * first launch, after the result file has been created. */
static ss_status check_code(const cudaDeviceProp &gpu, ss_error *err)
{
    cudaFuncAttributes attributes;
    const cudaError_t code = cudaFuncGetAttributes(&attributes, probe_kernel);
    if (code == cudaSuccess || code == cudaErrorMemoryAllocation)
        return ss_gpu_check(code, "load the program", err);
    return ss_refuse(
        err,
        "this build cannot run on the %s (%s): build with -DCMAKE_CUDA_ARCHITECTURES=%d%d, which "
        "must be 75 or more, or give --device cpu",
        gpu.name, cudaGetErrorString(code), gpu.major, gpu.minor);
}

static void set_functions(ss_device *device)
{
    device->allocate = allocate;
    device->release = release;
    device->upload = device->download = copy_and_wait;
    device->queue_copy = queue_copy;
    device->wait = wait_for_work;
    device->locate = locate;
    device->open_transfer = ss_gpu_transfer_open;
    device->start_transfer = ss_gpu_transfer_start;
    device->finish_transfer = ss_gpu_transfer_finish;
    device->close_transfer = ss_gpu_transfer_close;
    device->fingerprint = fingerprint_host;
    device->attach_thread = attach_thread;
    device->detach_thread = detach_thread;
    device->use_stream = use_stream;
    device->close = close_device;
}

/* SIGSWEEP_SHARED_KIB makes the engines choose the kernels of a GPU with less shared memory, so
 * that they can be tested. Those can give other bits, so it is part of the device's kind. */
static void limit_shared_memory(ss_gpu *gpu)
{
    enum { LEAST_KIB = 64 };
    const char *text = getenv("SIGSWEEP_SHARED_KIB");
    const size_t kib = text ? ss_max(LEAST_KIB, strtol(text, nullptr, 10)) : SIZE_MAX;
    if (kib >= gpu->shared_bytes / 1024)
        return;
    gpu->shared_bytes = kib * 1024;
    const size_t length = strlen(gpu->base.kind);
    snprintf(gpu->base.kind + length, sizeof gpu->base.kind - length, ", %zu KiB shared", kib);
}

ss_device *ss_gpu_open(int ordinal, ss_error *err)
{
    cudaDeviceProp properties;
    cudaStream_t stream;
    int fft_version = 0;
    if (ss_gpu_fft_start(&fft_version, err) || ss_gpu_check(cudaSetDevice(ordinal), "start", err) ||
        ss_gpu_check(cudaGetDeviceProperties(&properties, ordinal), "describe itself", err) ||
        check_code(properties, err) ||
        ss_gpu_check(cudaStreamCreate(&stream), "make a stream", err))
        return nullptr;
    auto *gpu = static_cast<ss_gpu *>(ss_calloc(sizeof(ss_gpu), err));
    if (!gpu) {
        cudaStreamDestroy(stream);
        return nullptr;
    }
    gpu->stream = gpu->own_stream = stream;
    gpu->multiprocessors = properties.multiProcessorCount;
    gpu->capability = 10 * properties.major + properties.minor;
    gpu->shared_bytes = properties.sharedMemPerBlockOptin;
    ss_device *device = &gpu->base;
    device->type = SS_DEVICE_GPU;
    device->gpu = ordinal;
    set_functions(device);
    memcpy(device->uuid, properties.uuid.bytes, sizeof device->uuid);
    snprintf(device->kind, sizeof device->kind, "gpu: %.100s, cuFFT %d.%d.%d", properties.name,
             fft_version / 1000, fft_version / 100 % 10, fft_version % 100);
    limit_shared_memory(gpu);
    return device;
}

void ss_gpu_make_current(int ordinal)
{
    cudaSetDevice(ordinal);
}
