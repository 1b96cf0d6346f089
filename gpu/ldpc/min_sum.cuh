/* The arithmetic of min-sum, on a pair of half-precision numbers that belong to two code blocks.
 *
 * The unit of the layered decoder is here the least subnormal number, 2^-24. The bits of a small
 * positive number then equal its count of units, so moving bytes is all that converts it. Messages
 * and totals carry a bias of 128 units, which makes a message an unsigned byte.
 *
 * A pair is a plain word, because CUDA's __half2 costs a copy each time that its bits are used. */
#pragma once

#include "core/portable.h"

using ss_ldpc_pair = uint32_t;

/* Multiplying by this puts a number's bits into both halves. */
constexpr ss_ldpc_pair SS_LDPC_BOTH = 0x10001;
constexpr ss_ldpc_pair SS_LDPC_BIAS = 128 * SS_LDPC_BOTH, SS_LDPC_SIGNS = 0x8000 * SS_LDPC_BOTH,
                       SS_LDPC_PLUS_ONE = 0x3c00 * SS_LDPC_BOTH;

/* Defines a function of two pairs, %1 and %2, by the PTX that leaves its result in %0. */
#define SS_LDPC_OPERATION(name, ptx)                                                               \
    inline __device__ ss_ldpc_pair name(ss_ldpc_pair a, ss_ldpc_pair b)                            \
    {                                                                                              \
        ss_ldpc_pair result;                                                                       \
        asm("{ .reg .b32 a, b; " ptx " }" : "=r"(result) : "r"(a), "r"(b));                        \
        return result;                                                                             \
    }

SS_LDPC_OPERATION(ss_ldpc_add, "add.f16x2 %0, %1, %2;")
SS_LDPC_OPERATION(ss_ldpc_subtract, "sub.f16x2 %0, %1, %2;")
SS_LDPC_OPERATION(ss_ldpc_biased_product, "mov.b32 a, 0x00800080; fma.rn.f16x2 %0, %1, %2, a;")

/* `lesser` and `greater` compare magnitudes, and `excess` is max(a - b, 0). Turing lacks their
 * instructions, but positive numbers compare as their bits do. */
#if __CUDA_ARCH__ >= 800
SS_LDPC_OPERATION(ss_ldpc_lesser, "abs.f16x2 a, %1; abs.f16x2 b, %2; min.f16x2 %0, a, b;")
SS_LDPC_OPERATION(ss_ldpc_greater, "abs.f16x2 a, %1; abs.f16x2 b, %2; max.f16x2 %0, a, b;")
SS_LDPC_OPERATION(ss_ldpc_excess, "mov.b32 a, 0xbc00bc00; fma.rn.relu.f16x2 %0, %2, a, %1;")
#else
SS_LDPC_OPERATION(ss_ldpc_excess, "sub.sat.f16x2 %0, %1, %2;")

inline __device__ ss_ldpc_pair ss_ldpc_lesser(ss_ldpc_pair a, ss_ldpc_pair b)
{
    return __vminu2(a & ~SS_LDPC_SIGNS, b & ~SS_LDPC_SIGNS);
}

inline __device__ ss_ldpc_pair ss_ldpc_greater(ss_ldpc_pair a, ss_ldpc_pair b)
{
    return __vmaxu2(a & ~SS_LDPC_SIGNS, b & ~SS_LDPC_SIGNS);
}
#endif

/* This gives the lesser magnitude, with the product of the signs. */
#if __CUDA_ARCH__ >= 860
SS_LDPC_OPERATION(ss_ldpc_signed_lesser, "min.xorsign.abs.f16x2 %0, %1, %2;")
#else
inline __device__ ss_ldpc_pair ss_ldpc_signed_lesser(ss_ldpc_pair a, ss_ldpc_pair b)
{
    return ss_ldpc_lesser(a, b) | ((a ^ b) & SS_LDPC_SIGNS);
}
#endif

/* The two least magnitudes among some numbers. `least` has the product of all their signs. */
struct ss_ldpc_minima {
    ss_ldpc_pair least, second;
};

/* Finds the minima of COUNT > 1 numbers as a tournament, whose branches can overlap in time. */
template <int COUNT> __device__ ss_ldpc_minima ss_ldpc_minima_of(const ss_ldpc_pair *q)
{
    if constexpr (COUNT == 2) {
        return {ss_ldpc_signed_lesser(q[0], q[1]), ss_ldpc_greater(q[0], q[1])};
    } else if constexpr (COUNT == 3) {
        const ss_ldpc_minima a = ss_ldpc_minima_of<2>(q);
        return {ss_ldpc_signed_lesser(a.least, q[2]),
                ss_ldpc_lesser(a.second, ss_ldpc_greater(a.least, q[2]))};
    } else {
        const ss_ldpc_minima a = ss_ldpc_minima_of<COUNT / 4 * 2>(q),
                             b = ss_ldpc_minima_of<COUNT - COUNT / 4 * 2>(q + COUNT / 4 * 2);
        return {
            ss_ldpc_signed_lesser(a.least, b.least),
            ss_ldpc_lesser(ss_ldpc_lesser(a.second, b.second), ss_ldpc_greater(a.least, b.least))};
    }
}

/* A check that has received all its bits' LLRs. Their magnitudes count only up to `limit`. */
class ss_ldpc_check
{
  public:
    __device__ ss_ldpc_check(ss_ldpc_minima minima, ss_ldpc_pair offset, ss_ldpc_pair limit)
        : second(ss_ldpc_lesser(minima.second, limit)), lessened(ss_ldpc_subtract(second, offset)),
          sum(ss_ldpc_add(ss_ldpc_lesser(minima.least, limit), lessened)),
          sign((minima.least & SS_LDPC_SIGNS) | SS_LDPC_PLUS_ONE)
    {
    }

    /* Returns the biased message to the bit that has sent q. The least magnitude among the other
     * bits is least + second - min(|q|, second). */
    __device__ ss_ldpc_pair message(ss_ldpc_pair q) const
    {
        return ss_ldpc_biased_product(ss_ldpc_excess(sum, ss_ldpc_lesser(q, second)),
                                      sign ^ (q & SS_LDPC_SIGNS));
    }

    /* Returns a sign bit for each half in which an extension row's check fails. One of odd parity
     * still holds if its message turns the bit of its own column, whose input is `own`. */
    __device__ uint32_t failures(ss_ldpc_pair own) const
    {
        return sign & ~ss_ldpc_subtract(own & ~SS_LDPC_SIGNS, lessened);
    }

  private:
    ss_ldpc_pair second, lessened, sum;
    ss_ldpc_pair sign; /* This is 1 or -1 in each half. */
};
