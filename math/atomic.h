/* Atomic operations on integers, on either device. They order no other access to memory. */
#pragma once

#include "core/portable.h"

/* Adds atomically, and returns the value that was there before. */
SS_INLINE uint64_t ss_atomic_add(uint64_t *to, uint64_t value)
{
#ifdef __CUDA_ARCH__
    return atomicAdd((unsigned long long *)to, (unsigned long long)value);
#else
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
#endif
}

SS_INLINE void ss_atomic_xor(uint32_t *to, uint32_t value)
{
#ifdef __CUDA_ARCH__
    atomicXor(to, value);
#else
    __atomic_fetch_xor(to, value, __ATOMIC_RELAXED);
#endif
}

/* Sets a flag to 1, as other threads may do at the same time. */
SS_INLINE void ss_atomic_set(uint64_t *flag)
{
#ifdef __CUDA_ARCH__
    *flag = 1;
#else
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}
