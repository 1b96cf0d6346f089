/* Counter-based random numbers. A draw is a pure function of the seed, its purpose, an item and a
 * position. There is no state, so any thread on any device can make any draw. */
#pragma once

#include "core/portable.h"

#ifdef __CUDACC__
#define R123_CUDA_DEVICE __host__ __device__
#endif
#ifdef __CUDA_ARCH__ /* On a GPU, a 64-bit product would cost one more addition. */
#define R123_USE_64BIT 0
#define R123_USE_PHILOX_64BIT 0
#define R123_USE_MULHILO32_MULHI_INTRIN 1
#define R123_MULHILO32_MULHI_INTRIN __umulhi
#endif
#define R123_USE_SSE 0
#include <Random123/philox.h>

/* Each use of random numbers has its own purpose, so that no two uses share draws. The values
 * decide every result: add new ones, but never renumber them. */
typedef enum {
    SS_RANDOM_GNSS_AWGN = 1,
    SS_RANDOM_DATA_BITS = 2,
    SS_RANDOM_OWEN_KEYS = 3,
    SS_RANDOM_FGN = 4,
    SS_RANDOM_QAM_SYMBOLS = 5,
    SS_RANDOM_RAYS = 6,
    SS_RANDOM_AWGN = 7,
    SS_RANDOM_WHITE_PHASE_NOISE = 8,
    SS_RANDOM_WIENER_ENDS = 9,
    SS_RANDOM_WIENER_INCREMENTS = 10,
    SS_RANDOM_DEAD_DIPOLES = 11,
    SS_RANDOM_PAYLOAD = 12,
    SS_RANDOM_SLOT_AWGN = 13
} ss_random_purpose;

/* One draw is four random 32-bit words, v[0] to v[3]. */
typedef philox4x32_ctr_t ss_random_bits;

/* Returns the counter in cuRAND's layout, so curand_init(seed, sequence, 4 * position) gives the
 * same draws. */
SS_INLINE philox4x32_ctr_t ss_philox_counter(uint64_t sequence, uint64_t position)
{
    const philox4x32_ctr_t counter = {{(uint32_t)position, (uint32_t)(position >> 32),
                                       (uint32_t)sequence, (uint32_t)(sequence >> 32)}};
    return counter;
}

/* Returns one draw of Philox4x32-10. Workloads call ss_random, which keeps their draws apart. */
SS_INLINE ss_random_bits ss_philox(uint64_t seed, uint64_t sequence, uint64_t position)
{
    const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    return philox4x32_R(10, ss_philox_counter(sequence, position), key);
}

/* Returns the position with the purpose in its top byte. */
SS_INLINE uint64_t ss_random_position(ss_random_purpose purpose, uint64_t position)
{
    return (uint64_t)purpose << 56 | (position & (UINT64_MAX >> 8));
}

/* Returns one draw for a purpose. Each item, such as a path or a realization, has its own sequence,
 * and `position` counts the draws within it. Only the low 56 bits of the position count. */
SS_INLINE ss_random_bits ss_random(uint64_t seed, ss_random_purpose purpose, uint64_t item,
                                   uint64_t position)
{
    return ss_philox(seed, item, ss_random_position(purpose, position));
}
