/* What the kernels of the GPU's fGn engine share: their arguments and their usual grid. */
#pragma once

#include "engines/fgn/engine.h"
#include "gpu/common/philox.cuh"
#include "gpu/common/runtime.cuh"

#include <type_traits>

/* The complex type whose parts are `Real`. After the FFT, its two parts hold the increments of a
 * pair's two paths at one step. */
template <typename Real>
using ss_fgn_complex = std::conditional_t<std::is_same_v<Real, float>, ss_complex, ss_complex_f64>;

/* The arguments of one call of the engine. All pointers are to device memory. */
struct ss_fgn_args {
    ss_fgn_spec spec;
    ss_fgn_paths paths;
    const void *amplitudes; /* What ss_fgn_embed computed. */
    /* The increments go here, as [pair][pitch]. It is null if no later kernel reads them. */
    void *transforms;
    size_t pitch;  /* The number of complex values from one pair to the next in `transforms`. */
    void *samples; /* The caller's array [path][step], or null. */
    /* The lag sums of each segment, as [lag][pair][segment]. A segment is the share of a pair's
     * steps that one warp or one CUDA block sums. */
    double *segment_sums;
    ss_gpu_philox philox;

    /* Returns the same words as ss_fgn_random_bits. */
    __device__ ss_random_bits draw(int pair, int part, uint32_t position) const
    {
        return philox.draw(SS_RANDOM_FGN, ss_fgn_path_number(paths, pair, part), position);
    }
};

template <typename Real>
__device__ const ss_fgn_complex<Real> *ss_fgn_increments(const ss_fgn_args &args, int pair)
{
    return static_cast<const ss_fgn_complex<Real> *>(args.transforms) + pair * args.pitch;
}

/* The size of a CUDA block, for the kernels that use the two functions below. */
constexpr int SS_FGN_THREADS = 256;

inline unsigned ss_fgn_blocks_for(int64_t threads)
{
    return ss_ceil_div(threads, SS_FGN_THREADS);
}

/* Returns the thread's index in the whole grid. */
inline __device__ unsigned ss_fgn_thread_index()
{
    return blockIdx.x * SS_FGN_THREADS + threadIdx.x;
}
