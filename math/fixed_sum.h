/* Fixed-point sums in units of 2^-40. Integer addition is associative, so threads can add to one in
 * any order and still get the same bits. */
#pragma once

#include "math/atomic.h"

/* A 128-bit sum, which holds values up to 2^88. Initialise it to {0}. */
typedef struct {
    uint64_t low, high;
} ss_fixed_sum;

/* Converts an integer exactly. */
SS_INLINE ss_fixed_sum ss_fixed_sum_of_count(uint64_t count)
{
    const ss_fixed_sum sum = {count << 40, count >> 24};
    return sum;
}

/* Converts a value, which must not be negative. Values above 2^80 are cut to that. */
SS_INLINE ss_fixed_sum ss_fixed_sum_of(double value)
{
    const double scaled = fmin(value, 0x1p80) * 0x1p-24, high = floor(scaled);
    const ss_fixed_sum sum = {(uint64_t)((scaled - high) * 0x1p64), (uint64_t)high};
    return sum;
}

SS_INLINE double ss_fixed_sum_value(ss_fixed_sum sum)
{
    return (double)sum.high * 0x1p24 + (double)sum.low * 0x1p-40;
}

SS_INLINE ss_fixed_sum ss_fixed_sum_plus(ss_fixed_sum a, ss_fixed_sum b)
{
    const ss_fixed_sum sum = {a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
    return sum;
}

/* Adds `more` to a sum. Any number of threads may do so at once, but the sum can be read only when
 * all have finished, because its two words change separately. */
SS_INLINE void ss_fixed_sum_add(ss_fixed_sum *to, ss_fixed_sum more)
{
    const bool carry = more.low && ss_atomic_add(&to->low, more.low) + more.low < more.low;
    if (more.high || carry)
        ss_atomic_add(&to->high, more.high + carry);
}
