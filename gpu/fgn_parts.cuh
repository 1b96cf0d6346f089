/* The steps of making a pair of fGn paths, wherever its transform lies. */
#pragma once

#include "core/fgn/engine.h"
#include "gpu/runtime.cuh"

#include <type_traits>

template <typename Real>
using ss_two = std::conditional_t<std::is_same_v<Real, float>, ss_complex, ss_wide_complex>;

struct ss_fgn_work {
    ss_fgn_spec spec;
    ss_paths paths;
    const void *amplitudes;
    size_t pitch; /* from one pair's transform to the next */
    void *samples;
    double *sums; /* [lag][part of the paths] */
};

/* Short paths in one kernel. It fills the work's sums by [lag][pair], and its samples; or, if those
 * are cumulative, the transforms to make them from. */
bool ss_fgn_can_fuse(const ss_device *device, const ss_fgn_spec &spec);
ss_status ss_fgn_fuse(ss_device *device, const ss_fgn_work &work, ss_complex *transforms,
                      ss_error *err);

/* Long paths in two, which fill the first half of each transform. They need a pitch of two columns
 * more than the size, and amplitudes by [column][point] for columns 0 to half their number. */
constexpr int SS_FGN_COLUMN = 8192;
bool ss_fgn_can_split(const ss_device *device, const ss_fgn_spec &spec);
ss_status ss_fgn_split(ss_device *device, const ss_fgn_work &work, ss_complex *transforms,
                       ss_error *err);

/* ss_complex_normal on the special-function units. Their error of 4e-7 is that of the transform. */
inline __device__ ss_two<float> ss_normal(uint32_t radius_bits, uint32_t angle_bits,
                                          float amplitude)
{
    const float uniform = fmaf(static_cast<float>(radius_bits), 0x1p-32f, 0x1p-33f);
    const float angle =
        static_cast<float>(static_cast<int32_t>(angle_bits)) * static_cast<float>(SS_PI * 0x1p-31);
    float exponent, radius; /* the intrinsics would spend instructions on subnormals */
    asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(exponent) : "f"(uniform));
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(radius) : "f"(fabsf(exponent)));
    radius *= amplitude * 0.83255461116f; /* sqrt(ln 2) */
    return {radius * __cosf(angle), radius * __sinf(angle)};
}

inline __device__ ss_two<double> ss_normal(uint32_t radius_bits, uint32_t angle_bits,
                                           double amplitude)
{
    const double radius = amplitude * sqrt(-log((radius_bits + 0.5) * 0x1p-32));
    double sine, cosine;
    sincospi(static_cast<int32_t>(angle_bits) * 0x1p-31, &sine, &cosine);
    return {radius * cosine, radius * sine};
}

/* Calls put(slot, k, z) for the four bins that come from one Philox position: slots 0 and 1 in the
 * lower half of the spectrum, 2 and 3 in the upper. With a and b the two paths' bins,
 * z[k] = a + i b and z[size - k] = conj a + i conj b. */
template <typename Real, typename Put>
__device__ void ss_draw_bins(const ss_fgn_work &work, int size, int pair, int position, Put put)
{
    const Real *amplitudes = static_cast<const Real *>(work.amplitudes);
    const ss_draw first = ss_fgn_draw(work.spec.seed, work.paths, pair, 0, position);
    const ss_draw second = ss_fgn_draw(work.spec.seed, work.paths, pair, 1, position);
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const int k = 2 * position + i;
        const Real amplitude = k ? amplitudes[k] : static_cast<Real>(M_SQRT2);
        const ss_two<Real> a = ss_normal(first.v[2 * i], first.v[2 * i + 1], amplitude);
        const ss_two<Real> b = ss_normal(second.v[2 * i], second.v[2 * i + 1], amplitude);
        if (k) {
            put(i, k, ss_two<Real>{a.re - b.im, b.re + a.im});
            put(2 + i, size - k, ss_two<Real>{a.re + b.im, b.re - a.im});
        } else {
            put(0, 0, ss_two<Real>{amplitudes[0] * a.re, amplitudes[0] * b.re});
            put(2, size / 2,
                ss_two<Real>{amplitudes[size / 2] * a.im, amplitudes[size / 2] * b.im});
        }
    }
}

/* Adds the products of STEPS steps from `step` on with those `lag` to `lag` + 7 later.
 * get(first, i) gives step first + i of both paths; it is asked for up to 16 past their end. */
template <int STEPS, typename Real, typename Get>
__device__ void ss_add_lags(const ss_fgn_work &work, int pair, int step, int lag, Get get,
                            Real (&sums)[SS_LAG_GROUP])
{
    constexpr int REACH = STEPS + SS_LAG_GROUP - 1;
    ss_two<Real> later[REACH];
#pragma unroll
    for (int i = 0; i < REACH; i++)
        later[i] = get(step + lag, i);
    if (step + lag + REACH > work.spec.length)
#pragma unroll
        for (int i = 0; i < REACH; i++)
            later[i] = step + lag + i < work.spec.length ? later[i] : ss_two<Real>{};
    const bool has_re = ss_paths_row(work.paths, pair, 0) >= 0,
               has_im = ss_paths_row(work.paths, pair, 1) >= 0;
#pragma unroll
    for (int i = 0; i < STEPS; i++) {
        const ss_two<Real> x = lag ? get(step, i) : later[i];
        const Real re = has_re ? x.re : 0, im = has_im ? x.im : 0;
#pragma unroll
        for (int k = 0; k < SS_LAG_GROUP; k++)
            sums[k] = fma(re, later[i + k].re, fma(im, later[i + k].im, sums[k]));
    }
}

/* Lane l gets the warp's sum for lag l mod 8. In each of three rounds a lane hands its partner the
 * half of its sums that the partner keeps. */
template <typename Real> __device__ Real ss_fold_lags(Real (&sums)[SS_LAG_GROUP])
{
#pragma unroll
    for (int half = SS_LAG_GROUP / 2; half > 0; half /= 2)
#pragma unroll
        for (int k = 0; k < half; k++) {
            const bool upper = threadIdx.x & half;
            const Real given = upper ? sums[k] : sums[k + half],
                       kept = upper ? sums[k + half] : sums[k];
            sums[k] = kept + __shfl_xor_sync(SS_ALL_LANES, given, half);
        }
    for (int distance = SS_LAG_GROUP; distance < SS_WARP; distance *= 2)
        sums[0] += __shfl_xor_sync(SS_ALL_LANES, sums[0], distance);
    return sums[0];
}

/* Stores one step of both paths. */
template <typename Real>
__device__ void ss_store_step(const ss_fgn_work &work, int pair, int step, double re, double im)
{
    Real *samples = static_cast<Real *>(work.samples) + step;
    const int first = ss_paths_row(work.paths, pair, 0), second = ss_paths_row(work.paths, pair, 1);
    if (first >= 0)
        samples[int64_t{first} * work.spec.length] = static_cast<Real>(work.spec.scale * re);
    if (second >= 0)
        samples[int64_t{second} * work.spec.length] = static_cast<Real>(work.spec.scale * im);
}
