/* Hopper's own instructions, for the files that are compiled for sm_90a. A warpgroup is four
 * consecutive warps. */
#pragma once

#include "gpu/common/runtime.cuh"
#include "gpu/common/tensor.cuh"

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

/* ---- Warpgroup products (the wgmma instruction) ----
 *
 * A warpgroup product is, for each of the four warps, ten of ss_mma's products over 8 words. They
 * have the same left factor, and the warps share the ten right factors. It runs in the background.
 */

constexpr int SS_WGMMA_FACTORS = 10;

/* The right factors in shared memory, as [factor][right or next_right][lane]. */
struct alignas(128) ss_wgmma_right {
    __half2 words[SS_WGMMA_FACTORS][2][SS_WARP_SIZE];
};

/* A product addresses its right factors in units of 16 bytes. */
constexpr unsigned SS_WGMMA_RIGHT_UNITS = sizeof(ss_wgmma_right) / 16;

inline __device__ unsigned ss_wgmma_address(const ss_wgmma_right *right)
{
    return ss_shared_address(right) / 16;
}

/* Makes a thread's stores to right factors visible to the products after the next barrier. */
inline __device__ void ss_wgmma_publish()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/* This must come between a thread's own use of registers and a product that takes them. */
inline __device__ void ss_wgmma_fence()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

#define SS_WGMMA_SUM(i)                                                                            \
    "+f"(sums[i].upper.re), "+f"(sums[i].upper.im), "+f"(sums[i].lower.re), "+f"(sums[i].lower.im)
#define SS_WGMMA_SUMS                                                                              \
    SS_WGMMA_SUM(0), SS_WGMMA_SUM(1), SS_WGMMA_SUM(2), SS_WGMMA_SUM(3), SS_WGMMA_SUM(4),           \
        SS_WGMMA_SUM(5), SS_WGMMA_SUM(6), SS_WGMMA_SUM(7), SS_WGMMA_SUM(8), SS_WGMMA_SUM(9)

/* Starts a product, which adds to the sums or else replaces them. `right` comes from
 * ss_wgmma_address. */
template <typename Sum>
__device__ void ss_wgmma_start(Sum (&sums)[SS_WGMMA_FACTORS], uint4 left, unsigned right, bool adds)
{
    /* A descriptor also has the distances between a factor's halves and between the factors. */
    constexpr unsigned HALF = SS_WGMMA_RIGHT_UNITS / SS_WGMMA_FACTORS / 2;
    const uint64_t descriptor = uint64_t{2 * HALF} << 32 | (right + (HALF << 16));
    asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %45, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n80k16.f32.f16.f16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, "
                 "%18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, "
                 "%34, %35, %36, %37, %38, %39}, {%40, %41, %42, %43}, %44, adds, 1, 1, 0; }"
                 : SS_WGMMA_SUMS
                 : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "l"(descriptor),
                   "r"(static_cast<int>(adds)));
}

/* Closes a batch of the products that have been started. */
inline __device__ void ss_wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/* Waits for the batches that compute these sums, which are all but the last LATER batches. */
template <int LATER, typename Sum> __device__ void ss_wgmma_wait(Sum (&sums)[SS_WGMMA_FACTORS])
{
    asm volatile("wgmma.wait_group.sync.aligned %40;" : SS_WGMMA_SUMS : "n"(LATER) : "memory");
}

#undef SS_WGMMA_SUMS
#undef SS_WGMMA_SUM
