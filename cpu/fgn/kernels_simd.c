/* The kernels of cpu/fgn/kernels.h. This file is compiled once for each SIMD level. */
#include "cpu/common/box_muller.h"
#include "cpu/fgn/kernels.h"

/* The spectrum is drawn in strips of this many bins, so that the loops over a strip vectorise. */
enum { STRIP = 256 };

typedef struct {
    alignas(64) uint32_t radius[STRIP];
    uint32_t angle[STRIP];
} strip_bits;

/* Fills the Box-Muller words of `count` bins of one path. `first_bin` and `count` must be even. */
static void draw_bits(uint64_t seed, ss_fgn_paths paths, int pair, int part, int first_bin,
                      int count, strip_bits *bits)
{
    for (int i = 0; i < count / 2; i++) {
        const ss_random_bits draw = ss_fgn_random_bits(seed, paths, pair, part, first_bin / 2 + i);
        bits->radius[2 * i] = draw.v[0];
        bits->angle[2 * i] = draw.v[1];
        bits->radius[2 * i + 1] = draw.v[2];
        bits->angle[2 * i + 1] = draw.v[3];
    }
}

#define real float
#define WITH_PRECISION(name) name##_f32
#include "cpu/fgn/kernels_real.inc"
#undef real
#undef WITH_PRECISION

#define real double
#define WITH_PRECISION(name) name##_f64
#include "cpu/fgn/kernels_real.inc"

const ss_fgn_kernels SS_SIMD_NAME(ss_fgn_kernels)[2] = {{draw_spectrum_f32, store_and_sum_f32},
                                                        {draw_spectrum_f64, store_and_sum_f64}};
