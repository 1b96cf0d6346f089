/* Sums that threads add to in any order, with the same result: fixed point, in units of 2^-40. */
#pragma once

#include "core/portable.h"

/* Starts as {0}, and holds up to 2^88. */
typedef struct {
    uint64_t low, high;
} ss_tally;

/* Returns what was there. */
SS_INLINE uint64_t ss_atomic_add(uint64_t *to, uint64_t value)
{
#ifdef __CUDA_ARCH__
    return atomicAdd((unsigned long long *)to, (unsigned long long)value);
#else
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
#endif
}

SS_INLINE ss_tally ss_tally_of_count(uint64_t count)
{
    const ss_tally tally = {count << 40, count >> 24};
    return tally;
}

/* For a value of 0 or more. */
SS_INLINE ss_tally ss_tally_of(double value)
{
    const double scaled = fmin(value, 0x1p80) * 0x1p-24, high = floor(scaled);
    const ss_tally tally = {(uint64_t)((scaled - high) * 0x1p64), (uint64_t)high};
    return tally;
}

SS_INLINE double ss_tally_value(ss_tally tally)
{
    return (double)tally.high * 0x1p24 + (double)tally.low * 0x1p-40;
}

SS_INLINE void ss_tally_add(ss_tally *to, ss_tally more)
{
    const bool carry = more.low && ss_atomic_add(&to->low, more.low) + more.low < more.low;
    if (more.high || carry)
        ss_atomic_add(&to->high, more.high + carry);
}
