/* What the GPU kernels that apply the channel have in common. This is everything after the
 * filter: the CFO, the AWGN, the phase noise and the rounding to int16. */
#pragma once

#include "engines/channel/apply.h"
#include "gpu/common/box_muller.cuh"
#include "gpu/common/philox.cuh"
#include "gpu/common/runtime.cuh"

/* On the tensor cores, a warp filters a tile of this many samples at a time. */
constexpr int SS_CHANNEL_TENSOR_TILE = 128;

/* Applies a filter of several taps, whose segments are at least one tile long, on the tensor
 * cores. */
ss_status ss_channel_apply_tensor(ss_device *device, const ss_channel_apply_args *args,
                                  ss_error *err);

/* Says whether Hopper's warpgroup products suit the filter. The answer does not depend on the span.
 */
bool ss_channel_suits_warpgroups(const ss_device *device, const ss_channel_apply_args &args);

/* Applies a filter that they suit. */
ss_status ss_channel_apply_in_warpgroups(ss_device *device, const ss_channel_apply_args *args,
                                         ss_error *err);

/* Applies any filter, in direct form. Only this function can give an `unquantized` output. */
ss_status ss_channel_apply_direct(ss_device *device, const ss_channel_apply_args *args,
                                  ss_error *err);

/* A thread works on a vector of four consecutive samples of one antenna. Four samples use up whole
 * Philox draws, and their int16 values fill one 16-byte store. */
constexpr int SS_CHANNEL_VECTOR_SAMPLES = 4;
using ss_channel_vector = ss_complex[SS_CHANNEL_VECTOR_SAMPLES];

/* One thread's share of the ss_channel_output_sums. */
struct ss_channel_thread_sums {
    unsigned long long power;
    unsigned clipped;
};

/* The position of a vector's first sample, counted from the start of the span. */
struct ss_channel_position {
    int realization, antenna, at;
};

/* The arguments of `apply`, together with Philox's round keys. */
struct ss_channel_keyed_args : ss_channel_apply_args {
    ss_gpu_philox philox;

    explicit ss_channel_keyed_args(const ss_channel_apply_args &args)
        : ss_channel_apply_args(args), philox(args.impairments.seed)
    {
    }

    /* Returns the same bits as ss_channel_noise_draw. */
    __device__ ss_random_bits draw(ss_random_purpose purpose, ss_channel_position position,
                                   int64_t number) const
    {
        return philox.draw(purpose, span.first_realization + position.realization,
                           ss_channel_draw_position(span.first_antenna + position.antenna, number));
    }
};

__device__ inline void ss_channel_add_awgn(const ss_channel_keyed_args &args,
                                           ss_channel_position position, ss_channel_vector &y)
{
    const float scale = args.impairments.noise * SS_GPU_BOX_MULLER_SCALE;
#pragma unroll
    for (int i = 0; i < SS_CHANNEL_VECTOR_SAMPLES; i += 2) {
        const ss_random_bits draw =
            args.draw(SS_RANDOM_AWGN, position, (args.span.first + position.at) >> 1 | i / 2);
#pragma unroll
        for (int j = 0; j < 2; j++) {
            const float radius = ss_gpu_box_muller_radius(draw.v[2 * j]);
            const ss_complex phasor =
                ss_gpu_fast_phasor(ss_gpu_box_muller_angle(draw.v[2 * j + 1]));
            y[i + j] = ss_cscale_add(phasor, scale * radius, y[i + j]);
        }
    }
}

__device__ inline void ss_channel_apply_white_phase_noise(const ss_channel_keyed_args &args,
                                                          ss_channel_position position,
                                                          ss_channel_vector &y)
{
    const float scale =
        args.impairments.white_phase_rad * (static_cast<float>(M_SQRT2) * SS_GPU_BOX_MULLER_SCALE);
    const ss_random_bits draw =
        args.draw(SS_RANDOM_WHITE_PHASE_NOISE, position, (args.span.first + position.at) >> 2);
#pragma unroll
    for (int i = 0; i < SS_CHANNEL_VECTOR_SAMPLES; i += 2) {
        const float radius = ss_gpu_box_muller_radius(draw.v[i]);
        const ss_complex phasor = ss_gpu_fast_phasor(ss_gpu_box_muller_angle(draw.v[i + 1]));
        y[i] = ss_cmul(y[i], ss_gpu_fast_phasor(scale * radius * phasor.re));
        y[i + 1] = ss_cmul(y[i + 1], ss_gpu_fast_phasor(scale * radius * phasor.im));
    }
}

/* Applies the CFO, the AWGN and the phase noise to a vector. With `impairments.truncate` it also
 * rounds toward zero, so that the later rounding to the nearest integer changes nothing. */
__device__ inline void ss_channel_impair(const ss_channel_keyed_args &args,
                                         ss_channel_position position, ss_channel_vector &y)
{
    if (args.impairments.cfo) {
        int at = position.at;
        /* Without this barrier, the compiler computes the angles before the branch. */
        asm volatile("" : "+r"(at));
#pragma unroll
        for (int i = 0; i < SS_CHANNEL_VECTOR_SAMPLES; i++) {
            const float angle_pi =
                ss_channel_cfo_angle(&args.impairments, args.span.first + at + i);
            y[i] = ss_cmul(y[i], ss_gpu_fast_phasor(static_cast<float>(SS_PI) * angle_pi));
        }
    }
    /* With no branch between the two kinds of noise, their instructions can overlap. */
    if (args.impairments.white_phase_rad > 0) {
        ss_channel_add_awgn(args, position, y);
        ss_channel_apply_white_phase_noise(args, position, y);
    } else if (args.impairments.noise > 0) {
        ss_channel_add_awgn(args, position, y);
    }
    if (args.phases) {
        const float *phases =
            args.phases + position.realization * ss_channel_phase_pitch(&args.span) + position.at;
#pragma unroll
        for (int i = 0; i < SS_CHANNEL_VECTOR_SAMPLES; i++)
            y[i] = ss_cmul(y[i], ss_gpu_fast_phasor(phases[i]));
    }
    if (args.impairments.truncate)
#pragma unroll
        for (auto &z : y)
            z = ss_complex_of(truncf(z.re), truncf(z.im));
}

/* Rounds and saturates a sample, adds it to the sums, and returns its two int16 in one word. */
__device__ inline unsigned ss_channel_to_int16(ss_complex z, ss_channel_thread_sums &sums)
{
    const int re = __float2int_rn(z.re), im = __float2int_rn(z.im);
    const int kept_re = max(INT16_MIN, min(INT16_MAX, re));
    const int kept_im = max(INT16_MIN, min(INT16_MAX, im));
    sums.power += static_cast<unsigned>(kept_re * kept_re) + kept_im * kept_im;
    sums.clipped += (kept_re != re) + (kept_im != im);
    return __byte_perm(kept_re, kept_im, 0x5410);
}

/* Does the work of ss_channel_to_int16 for a sample that cannot saturate. Adding 1.5 * 2^23 leaves
 * the rounded integer in the float's low bits. */
__device__ inline unsigned ss_channel_to_int16_in_range(ss_complex z, ss_channel_thread_sums &sums)
{
    constexpr float SHIFTER = 0x1.8p23f;
    const int re = __float_as_int(z.re + SHIFTER) - __float_as_int(SHIFTER);
    const int im = __float_as_int(z.im + SHIFTER) - __float_as_int(SHIFTER);
    sums.power += static_cast<unsigned>(re * re + im * im);
    return __byte_perm(re, im, 0x5410);
}

__device__ inline float ss_channel_largest_part(const ss_channel_vector &y)
{
    float largest = fmaxf(fabsf(y[0].re), fabsf(y[0].im));
#pragma unroll
    for (int i = 1; i < SS_CHANNEL_VECTOR_SAMPLES; i++)
        largest = fmaxf(largest, fmaxf(fabsf(y[i].re), fabsf(y[i].im)));
    return largest;
}

/* Impairs, rounds, sums and stores a filtered vector, which must start inside the span. A vector
 * that is aligned, summed in full and free of saturation takes a faster path. */
__device__ inline void ss_channel_finish_vector(const ss_channel_keyed_args &args,
                                                ss_channel_position position, ss_channel_vector &y,
                                                ss_channel_thread_sums &sums)
{
    ss_channel_impair(args, position, y);
    const int row = position.realization * args.span.antennas + position.antenna;
    const unsigned first = row * args.span.count + position.at;
    auto *samples = reinterpret_cast<unsigned *>(args.samples);
    const bool summed = position.at >= args.summed_first &&
                        position.at + SS_CHANNEL_VECTOR_SAMPLES <= args.summed_end;
    if (summed & (first % SS_CHANNEL_VECTOR_SAMPLES == 0) &
        (ss_channel_largest_part(y) <= INT16_MAX)) {
        const uint4 packed = {
            ss_channel_to_int16_in_range(y[0], sums), ss_channel_to_int16_in_range(y[1], sums),
            ss_channel_to_int16_in_range(y[2], sums), ss_channel_to_int16_in_range(y[3], sums)};
        if (samples)
            *reinterpret_cast<uint4 *>(samples + first) = packed;
        return;
    }
#pragma unroll
    for (int i = 0; i < SS_CHANNEL_VECTOR_SAMPLES; i++) {
        ss_channel_thread_sums with_sample = sums;
        const unsigned packed = ss_channel_to_int16(y[i], with_sample);
        if (position.at + i >= args.summed_first && position.at + i < args.summed_end)
            sums = with_sample;
        if (samples && position.at + i < args.span.count)
            samples[first + i] = packed;
    }
}

/* Adds the threads' sums to the output sums. Every thread of the CUDA block must call this once. */
template <int THREADS>
__device__ void ss_channel_add_to_output_sums(const ss_channel_apply_args &args,
                                              ss_channel_thread_sums own)
{
    unsigned long long sums[] = {own.power, own.clipped};
    ss_block_sum<THREADS>(sums);
    if (threadIdx.x == 0) {
        ss_fixed_sum_add(&args.sums->power, ss_fixed_sum_of_count(sums[0]));
        ss_fixed_sum_add(&args.sums->clipped, ss_fixed_sum_of_count(sums[1]));
    }
}
