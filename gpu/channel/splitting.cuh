/* The tensor cores multiply in half precision, so each factor of the channel's filter is split into
 * two parts, high + low. The three products other than low times low give single precision, and the
 * small terms of a time-varying filter need only high times high. QAM symbols on a single carrier
 * are small integers times a scale, so they have no low part. */
#pragma once

#include "engines/channel/apply.h"
#include "gpu/common/tensor.cuh"

struct ss_channel_splitting {
    bool integer_input; /* The input has no low part. */
    /* This factor turns the input into integers, or else puts its peak between 2^14 and 2^15, near
     * the top of half precision's range. */
    float scale;
    float unscale; /* Its inverse. */
    /* The number of leading terms that need their low parts. Half precision alone has a relative
     * error of 3e-4, which is too much for a term above a tenth of the first. */
    int split_terms = 1;

    explicit ss_channel_splitting(const ss_channel_apply_args &args)
    {
        constexpr float LEAST_AMPLITUDE = 0x1p-40f; /* This keeps the scale of silence finite. */
        const ss_channel_signal &input = args.input;
        integer_input = input.quantum >= LEAST_AMPLITUDE;
        scale = integer_input ? 1 / input.quantum
                              : ldexpf(1, 14 - ilogbf(fmaxf(input.peak, LEAST_AMPLITUDE)));
        unscale = 1 / scale;
        for (float magnitude = args.filter.max_slope; magnitude > 0.1f;)
            magnitude *= args.filter.max_slope / static_cast<float>(++split_terms);
    }
};

/* Returns the factors that take the input's real and imaginary part, through a tap, to the output's
 * real or imaginary part. */
inline __device__ ss_half2_split ss_channel_weight_of(ss_complex tap, bool imaginary)
{
    return ss_half2_split_of(imaginary ? tap.im : tap.re, imaginary ? tap.re : -tap.im);
}
