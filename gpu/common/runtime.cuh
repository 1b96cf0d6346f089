/* What every GPU back end needs: the device's stream, checks of CUDA's error codes, and reductions
 * and scans over a warp or a thread block. */
#pragma once

#include "core/device.h"

#include <cuda_runtime.h>

struct ss_gpu {
    ss_device base;
    cudaStream_t
        stream; /* All work is queued here. It is `own_stream`, unless the caller gave another. */
    cudaStream_t own_stream;
    int multiprocessors;
    int capability;      /* The compute capability, such as 90 for Hopper. */
    size_t shared_bytes; /* The most shared memory that a thread block can ask for. */
};

inline const ss_gpu *ss_gpu_of(const ss_device *device)
{
    return reinterpret_cast<const ss_gpu *>(device);
}

inline cudaStream_t ss_gpu_stream(const ss_device *device)
{
    return ss_gpu_of(device)->stream;
}

/* Turns a CUDA error code into a status. `action` completes the message "the GPU failed to ...". */
inline ss_status ss_gpu_check(cudaError_t code, const char *action, ss_error *err)
{
    if (code == cudaSuccess)
        return SS_OK;
    ss_fail(err, "the GPU failed to %s: %s", action, cudaGetErrorString(code));
    err->lacks_memory = code == cudaErrorMemoryAllocation;
    return err->status;
}

/* Call this after a launch. A fault inside the kernel shows only at the next download. */
inline ss_status ss_gpu_check_launch(const char *action, ss_error *err)
{
    return ss_gpu_check(cudaGetLastError(), action, err);
}

/* A kernel can use more than 48 KiB of shared memory only after this call. */
template <typename Kernel>
ss_status ss_gpu_allow_shared(Kernel *kernel, size_t bytes, ss_error *err)
{
    return ss_gpu_check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                             static_cast<int>(bytes)),
                        "set shared memory aside", err);
}

/* Keeps a pointer to global memory in registers. Without this, the compiler would compute the
 * address again for each access. */
template <typename T> __device__ T *ss_gpu_keep_in_registers(T *pointer)
{
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

/* The same for a 32-bit integer. */
template <typename Word> __device__ Word ss_gpu_keep_in_registers(Word word)
{
    asm volatile("" : "+r"(word));
    return word;
}

struct ss_gpu_share {
    int begin, end;
};

/* Returns this thread block's range of `count` items, which the blocks of the grid share equally.
 */
inline __device__ ss_gpu_share ss_gpu_block_share(int64_t count)
{
    return {static_cast<int>(count * blockIdx.x / gridDim.x),
            static_cast<int>(count * (blockIdx.x + 1) / gridDim.x)};
}

constexpr int SS_WARP_SIZE = 32;
constexpr unsigned SS_WARP_ALL_LANES = 0xffffffff;

/* Reduces the values of a warp's lanes, and gives every lane the result. The order is fixed, so the
 * bits are too. */
template <typename T, typename Join> __device__ T ss_warp_reduce(T value, Join join)
{
    for (int distance = SS_WARP_SIZE / 2; distance > 0; distance /= 2)
        value = join(value, __shfl_xor_sync(SS_WARP_ALL_LANES, value, distance));
    return value;
}

template <typename T> __device__ T ss_warp_sum(T value)
{
    return ss_warp_reduce(value, [](T a, T b) { return a + b; });
}

/* Sums each of up to 32 values over a warp's lanes, and returns the sum of value i to lane i. Every
 * round halves the values that a lane holds, so this needs about one shuffle for each. */
template <int DISTANCE = 1, typename T, int COUNT>
__device__ T ss_warp_sum_each(const T (&values)[COUNT])
{
    if constexpr (DISTANCE == SS_WARP_SIZE) {
        static_assert(COUNT == 1);
        return values[0];
    } else {
        const bool keeps_odd = threadIdx.x & DISTANCE;
        T halved[(COUNT + 1) / 2];
#pragma unroll
        for (int i = 0; i < COUNT; i += 2) {
            const T even = values[i], odd = values[i + 1 < COUNT ? i + 1 : i];
            halved[i / 2] = (keeps_odd ? odd : even) +
                            __shfl_xor_sync(SS_WARP_ALL_LANES, keeps_odd ? even : odd, DISTANCE);
        }
        return ss_warp_sum_each<2 * DISTANCE>(halved);
    }
}

inline __device__ int ss_warp_max(int value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(SS_WARP_ALL_LANES, value);
#else
    return ss_warp_reduce(value, [](int a, int b) { return max(a, b); });
#endif
}

/* Replaces each thread's values by their sums over the thread block, which has THREADS threads. A
 * kernel may call it only once, because no barrier follows its reads of shared memory. */
template <int THREADS, typename T, int COUNT> __device__ void ss_block_sum(T (&sums)[COUNT])
{
    __shared__ T by_warp[THREADS / SS_WARP_SIZE][COUNT];
    for (int i = 0; i < COUNT; i++) {
        const T sum = ss_warp_sum(sums[i]);
        if (threadIdx.x % SS_WARP_SIZE == 0)
            by_warp[threadIdx.x / SS_WARP_SIZE][i] = sum;
    }
    __syncthreads();
    for (int i = 0; i < COUNT; i++) {
        sums[i] = 0;
        for (const auto &warp : by_warp)
            sums[i] += warp[i];
    }
}

/* Returns the sum of the values of this lane and of the lanes before it. */
template <typename T> __device__ T ss_warp_inclusive_scan(T value)
{
    for (int distance = 1; distance < SS_WARP_SIZE; distance *= 2) {
        const T before = __shfl_up_sync(SS_WARP_ALL_LANES, value, distance);
        value += threadIdx.x % SS_WARP_SIZE >= distance ? before : 0;
    }
    return value;
}

/* Returns the sum of the values of the threads before this one, and gives the whole block's sum in
 * `total`. `by_warp` is shared memory, which is free again after the next barrier. */
template <typename T>
__device__ T ss_block_exclusive_scan(T value, T (&by_warp)[SS_WARP_SIZE], T &total)
{
    const unsigned lane = threadIdx.x % SS_WARP_SIZE, warp = threadIdx.x / SS_WARP_SIZE;
    const T own = ss_warp_inclusive_scan(value);
    if (lane == SS_WARP_SIZE - 1)
        by_warp[warp] = own;
    __syncthreads();
    const T warps = ss_warp_inclusive_scan<T>(lane < blockDim.x / SS_WARP_SIZE ? by_warp[lane] : 0);
    total = __shfl_sync(SS_WARP_ALL_LANES, warps, SS_WARP_SIZE - 1);
    return __shfl_sync(SS_WARP_ALL_LANES, warps, warp) - by_warp[warp] + own - value;
}
