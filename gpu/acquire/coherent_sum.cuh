/* The kernels that turn a sub-band's interpolated bins into partial statistics of its Doppler bins.
 * They reduce the cells where they compute them, so the CAF is never in memory unless the query
 * asks for it. */
#pragma once

#include "engines/acquire/hypotheses.h"
#include "gpu/common/runtime.cuh"

struct ss_acquire_sum_args {
    ss_acquire_grid grid;
    ss_acquire_query query;
    ss_acquire_subband subband;
    int bins_per_interp, snapshots;
    /* The input, as [interpolated bin - subband.interp_begin][snapshot][length]. */
    const void *interps;
    size_t length;
    /* The output, as [Doppler bin - subband.bin_begin][snapshot][partials_per_bin]. */
    ss_acquire_partial_stats *partials;
    int partials_per_bin;
    ss_acquire_hypotheses hypotheses;
};

constexpr int SS_ACQUIRE_SUM_WARPS = 4;

/* A kernel for a coherent sum, with what its launch needs. */
struct ss_acquire_sum_kernel {
    void (*kernel)(ss_acquire_sum_args);
    bool half_precision; /* The kernel reads __half2 instead of ss_complex. */
    int partials_per_bin;
    /* The CUDA grid is this many blocks, by the interpolated bins, by the snapshots. */
    int blocks;
    int warps = SS_ACQUIRE_SUM_WARPS; /* A block's warps, which threadIdx.y counts. */
    size_t shared_bytes = 0;          /* Its dynamic shared memory. */
    bool is_persistent = false;       /* The grid is `blocks` alone, which share all the work. */
};

/* Chooses a kernel for the sliding sum in single precision. There is one for every grid
 * with T > 1. */
ss_acquire_sum_kernel ss_acquire_f32_sum_kernel(const ss_acquire_grid &grid, int bins_per_interp);

/* Chooses a kernel for the fast method that uses the tensor cores. `kernel` is null if none serves
 * the grid. */
ss_acquire_sum_kernel ss_acquire_tensor_sum_kernel(const ss_acquire_grid &grid,
                                                   int bins_per_interp);

/* The same with Hopper's warpgroup products. `kernel` is null unless T is 20 and the GPU has those.
 * It is also null if a comb has only one Doppler bin, or if the code drifts by more than 21 samples
 * in a coherent interval. */
ss_acquire_sum_kernel ss_acquire_warpgroup_sum_kernel(const ss_device *device,
                                                      const ss_acquire_grid &grid,
                                                      int bins_per_interp);

/* Returns the kernel for the wipe-off sum. */
ss_acquire_sum_kernel ss_acquire_wipe_off_kernel(const ss_acquire_grid &grid, int bins_per_interp);

/* A series is the values of one interpolated bin in one snapshot. */
struct ss_acquire_series {
    int interp; /* This is counted from `subband.interp_begin`. */
    int snapshot;

    /* Returns the series that the CUDA grid gives to this block. */
    static __device__ ss_acquire_series of_block()
    {
        return {static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.z)};
    }

    template <typename Value> __device__ const Value *values(const ss_acquire_sum_args &args) const
    {
        return static_cast<const Value *>(args.interps) +
               (interp * args.snapshots + snapshot) * args.length;
    }

    /* Returns the first Doppler bin that the series serves. */
    __device__ int first_bin(const ss_acquire_sum_args &args) const
    {
        return args.subband.first_bin + (args.subband.interp_begin + interp) * args.bins_per_interp;
    }

    /* Says whether the series serves a Doppler bin, and the query asks for it. */
    __device__ bool is_wanted_for(const ss_acquire_sum_args &args, int bin) const
    {
        return bin >= args.subband.bin_begin &&
               bin < min(args.subband.bin_end, first_bin(args) + args.bins_per_interp);
    }
};

/* Adds a cell to a lane's partial statistics. Among equal peaks it keeps the first. */
inline __device__ void ss_acquire_partial_add(ss_acquire_partial_stats &partial, float cell,
                                              int delay, bool is_reference, bool in_limits)
{
    if (is_reference) {
        partial.sum += cell;
        partial.squares = fmaf(cell, cell, partial.squares);
    }
    if (in_limits && cell > partial.peak) {
        partial.peak = cell;
        partial.delay = delay;
    }
}

/* Returns the partial statistics of a Doppler bin in a snapshot. */
inline __device__ ss_acquire_partial_stats *ss_acquire_partials_of(const ss_acquire_sum_args &args,
                                                                   int bin, int snapshot)
{
    const int64_t position = (bin - args.subband.bin_begin) * args.snapshots + snapshot;
    return args.partials + position * args.partials_per_bin;
}

/* Combines the partial statistics of a warp's lanes, and stores them as number `index` of the
 * Doppler bin, in this CUDA block's snapshot. */
inline __device__ void ss_acquire_partial_store(const ss_acquire_sum_args &args, int bin, int index,
                                                ss_acquire_partial_stats own)
{
    /* A peak is -1 or not negative, so peaks compare as their bits do. */
    const int bits = __float_as_int(own.peak), highest = ss_warp_max(bits);
    own.peak = __int_as_float(highest);
    own.delay = -ss_warp_max(bits == highest ? -own.delay : -INT_MAX);
    own.sum = ss_warp_sum(own.sum);
    own.squares = ss_warp_sum(own.squares);
    if (threadIdx.x == 0)
        ss_acquire_partials_of(args, bin, static_cast<int>(blockIdx.z))[index] = own;
}
