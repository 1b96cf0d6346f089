/* Hopper's own instructions by which warps work together, for the files that are compiled for
 * sm_90a. A warpgroup is four consecutive warps. */
#pragma once

#include "gpu/common/runtime.cuh"

/* Says whether the build has code for sm_90a, and the GPU can run it with this much shared memory.
 */
inline bool ss_gpu_runs_sm90a(const ss_gpu *gpu, size_t shared_bytes)
{
    return CUDART_VERSION >= 12000 && gpu->capability == 90 && shared_bytes <= gpu->shared_bytes;
}

/* Returns the address of something in shared memory, as these instructions take it. */
inline __device__ unsigned ss_shared_address(const void *pointer)
{
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/* Starts a copy from global to shared memory, if it is wanted. This does not branch. */
template <int BYTES> __device__ void ss_copy_async_if(bool is_wanted, void *to, const void *from)
{
    asm volatile(
        "{ .reg .pred wanted; setp.ne.b32 wanted, %0, 0;\n"
        "@wanted cp.async.ca.shared.global [%1], [%2], %3; }" ::"r"(static_cast<int>(is_wanted)),
        "r"(ss_shared_address(to)), "l"(from), "n"(BYTES)
        : "memory");
}

/* A barrier in shared memory, at which some threads arrive and others wait. A phase ends when
 * `arrivals` threads have arrived, and the next phase then begins. */
struct ss_mbarrier {
    uint64_t state;

    __device__ void init(unsigned arrivals)
    {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(ss_shared_address(this)),
                     "r"(arrivals)
                     : "memory");
    }

    __device__ void arrive()
    {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(ss_shared_address(this))
                     : "memory");
    }

    /* Arrives as soon as the asynchronous copies that this thread has started are complete. */
    __device__ void arrive_after_copies()
    {
        asm volatile(
            "cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(ss_shared_address(this))
            : "memory");
    }

    /* Waits for the end of a phase, which must be the current one or the one before it. The first
     * phase is number 0, and phase -1 has always ended. */
    __device__ void wait(unsigned phase)
    {
        asm volatile("{ .reg .pred ended;\n"
                     "again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;\n"
                     "@!ended bra again; }" ::"r"(ss_shared_address(this)),
                     "r"(phase % 2)
                     : "memory");
    }
};

constexpr int SS_WARPGROUP_WARPS = 4, SS_WARPGROUP_SIZE = SS_WARPGROUP_WARPS * SS_WARP_SIZE;

/* Waits for the warps of one warpgroup of the CUDA block. */
inline __device__ void ss_warpgroup_sync(int warpgroup)
{
    asm volatile("bar.sync %0, %1;" ::"r"(1 + warpgroup), "n"(SS_WARPGROUP_SIZE) : "memory");
}

/* These move registers between the warpgroups of a CUDA block. Each thread ends with REGISTERS. */
template <int REGISTERS> __device__ void ss_warpgroup_give_registers()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}

template <int REGISTERS> __device__ void ss_warpgroup_take_registers()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}
