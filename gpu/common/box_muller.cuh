/* The Box-Muller transform of math/box_muller.h, as fast as a GPU can compute it. */
#pragma once

#include "math/box_muller.h"

/* Returns exp(i radians) from the special-function units. The error is below 1e-6 for angles of up
 * to 2 pi either way. */
inline __device__ ss_complex ss_gpu_fast_phasor(float radians)
{
    return ss_complex_of(__cosf(radians), __sinf(radians));
}

/* This is sqrt(ln 2). The hardware's logarithm is to base 2, so the radius lacks this factor. */
constexpr float SS_GPU_BOX_MULLER_SCALE = 0.83255461f;

/* The single-precision transform takes four instructions of the special-function units, and is
 * accurate to 4e-7. A normal is the phasor of this angle, which is in radians, times the radius
 * below, times SS_GPU_BOX_MULLER_SCALE. A caller can fold that constant into its own amplitude. */
inline __device__ float ss_gpu_box_muller_angle(uint32_t angle_bits)
{
    return static_cast<float>(static_cast<int32_t>(angle_bits)) *
           static_cast<float>(SS_PI * 0x1p-31);
}

inline __device__ float ss_gpu_box_muller_radius(uint32_t radius_bits)
{
    const float uniform = fmaf(static_cast<float>(radius_bits), 0x1p-32f, 0x1p-33f);
    float radius;
    /* CUDA's intrinsics would spend instructions on subnormal numbers, which cannot occur here. */
    asm("{ .reg .f32 log; lg2.approx.ftz.f32 log, %1; abs.f32 log, log;"
        "  sqrt.approx.ftz.f32 %0, log; }"
        : "=f"(radius)
        : "f"(uniform));
    return radius;
}

/* Returns a complex normal of power amplitude^2. box_muller_f64.cuh has that of double precision.
 */
inline __device__ ss_complex ss_gpu_box_muller(uint32_t radius_bits, uint32_t angle_bits,
                                               float amplitude)
{
    const float angle = ss_gpu_box_muller_angle(angle_bits);
    const float radius =
        ss_gpu_box_muller_radius(radius_bits) * (amplitude * SS_GPU_BOX_MULLER_SCALE);
    return {radius * __cosf(angle), radius * __sinf(angle)};
}
