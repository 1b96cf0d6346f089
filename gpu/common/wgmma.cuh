/* Hopper's warpgroup products (the wgmma instruction), for the files that are compiled for sm_90a.
 * They run in the background, while the warps go on.
 *
 * One multiplies a left factor of 64 rows by a right factor of several groups of 8 columns, over an
 * inner dimension of 8 words. Each warp takes 16 of the rows. For each group of columns, a lane
 * receives one ss_mma_sums, as gpu/common/tensor.cuh describes. */
#pragma once

#include "gpu/common/hopper.cuh"
#include "gpu/common/tensor.cuh"

/* Describes a factor in shared memory. It consists of blocks of 128 bytes, each of which has 4
 * words for each of 8 rows of a left factor, or of 8 columns of a right one. Blocks may overlap.
 * Distances are in units of 16 bytes. */
struct ss_wgmma_factor {
    static constexpr unsigned UNIT = 16;
    unsigned start;  /* The first block's shared address. */
    unsigned across; /* The distance from a block to that of the other 4 words. */
    unsigned along;  /* The distance from a block to that of the next 8 rows or columns. */

    static __device__ unsigned start_of(const void *block)
    {
        return ss_shared_address(block) / UNIT;
    }

    __device__ uint64_t descriptor() const
    {
        return uint64_t{along} << 32 | (start + (across << 16));
    }
};

/* Makes a thread's stores to shared memory visible to the products after the next barrier. */
inline __device__ void ss_wgmma_publish()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/* This must come between a thread's own use of registers and a product that takes them. */
inline __device__ void ss_wgmma_fence()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

#define SS_GROUP(i)                                                                                \
    "+f"(sums[i].upper.re), "+f"(sums[i].upper.im), "+f"(sums[i].lower.re), "+f"(sums[i].lower.im)
#define SS_TEN_GROUPS                                                                              \
    SS_GROUP(0), SS_GROUP(1), SS_GROUP(2), SS_GROUP(3), SS_GROUP(4), SS_GROUP(5), SS_GROUP(6),     \
        SS_GROUP(7), SS_GROUP(8), SS_GROUP(9)

/* Starts a product with 10 groups of columns, which adds to the sums or else replaces them. The
 * left factor is in registers, as for ss_mma. */
inline __device__ void ss_wgmma_start(ss_mma_sums (&sums)[10], uint4 left, ss_wgmma_factor right,
                                      bool adds)
{
    asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %45, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n80k16.f32.f16.f16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39}, {%40, %41, %42, %43}, %44, adds, 1, "
                 "1, 0; } "
                 : SS_TEN_GROUPS
                 : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "l"(right.descriptor()),
                   "r"(static_cast<int>(adds)));
}

/* Starts a product with 16 groups of columns, which adds to the sums. */
inline __device__ void ss_wgmma_start(ss_mma_sums (&sums)[16], ss_wgmma_factor left,
                                      ss_wgmma_factor right)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, "
                 "%47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, "
                 "%62, %63}, %64, %65, 1, 1, 1, 0, 0; "
                 : SS_TEN_GROUPS, SS_GROUP(10), SS_GROUP(11), SS_GROUP(12), SS_GROUP(13),
                   SS_GROUP(14), SS_GROUP(15)
                 : "l"(left.descriptor()), "l"(right.descriptor()));
}

/* Closes a batch of the products that have been started. */
inline __device__ void ss_wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/* Waits for the batches that compute these sums, which are all but the last LATER batches. */
template <int LATER, int GROUPS> __device__ void ss_wgmma_wait(ss_mma_sums (&sums)[GROUPS])
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(LATER) : "memory");
    /* This keeps the compiler from reading the sums earlier. */
#pragma unroll
    for (int i = 0; i < GROUPS; i++)
        asm volatile("" : SS_GROUP(i)::"memory");
}

#undef SS_TEN_GROUPS
#undef SS_GROUP
