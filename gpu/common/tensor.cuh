/* Matrix products on the tensor cores, with half-precision factors and single-precision sums. A
 * warp multiplies a left factor of 16 rows by a right factor of 8 columns.
 *
 * A word of 32 bits holds one complex number in half precision. For g from 0 to 7 and t from 0 to
 * 3, lane 4 g + t supplies word t of rows g and g + 8 of the left factor, and word t of column g of
 * the right factor. It receives columns 2 t and 2 t + 1 of those two rows of the product, as
 * `upper` and `lower`. The product is a real one: each word counts as two real numbers. */
#pragma once

#include "math/complex.h"

#include <cuda_fp16.h>

using ss_half2_bits = unsigned;

inline __device__ ss_half2_bits ss_half2_bits_of(__half2 value)
{
    return *reinterpret_cast<const ss_half2_bits *>(&value);
}

/* What a lane receives of a product. */
struct ss_mma_sums {
    ss_complex upper, lower;
};

/* A complex number split into two half-precision parts, whose sum has 22 significant bits. Of the
 * four products of two such numbers, low times low is negligible. */
struct ss_half2_split {
    ss_half2_bits high, low;
};

inline __device__ ss_half2_split ss_half2_split_of(float re, float im)
{
    const __half2 high = __floats2half2_rn(re, im);
    const __half2 low = __floats2half2_rn(re - __low2float(high), im - __high2float(high));
    return {ss_half2_bits_of(high), ss_half2_bits_of(low)};
}

/* Adds a product whose inner dimension is 4 words. */
inline __device__ void ss_mma(ss_complex &upper, ss_complex &lower, ss_half2_bits left_upper,
                              ss_half2_bits left_lower, ss_half2_bits right)
{
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(upper.re), "+f"(upper.im), "+f"(lower.re), "+f"(lower.im)
        : "r"(left_upper), "r"(left_lower), "r"(right));
}

/* Adds a product whose inner dimension is 8 words. `left` holds the upper and the lower row's words
 * for `right`, and then those for `next_right`. This is cheaper than two products over 4 words, if
 * the words can lie side by side in registers. */
inline __device__ void ss_mma(ss_complex &upper, ss_complex &lower, uint4 left, ss_half2_bits right,
                              ss_half2_bits next_right)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(upper.re), "+f"(upper.im), "+f"(lower.re), "+f"(lower.im)
        : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right), "r"(next_right));
#else
    ss_mma(upper, lower, left.x, left.y, right);
    ss_mma(upper, lower, left.z, left.w, next_right);
#endif
}
