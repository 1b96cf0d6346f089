/* The logarithm, the exponential and the sine in both precisions, for processors whose C library
 * has no vector forms of them. They have no calls, tables or branches after inlining, so a loop
 * around them is vectorised. Each multiply-add is explicit, so a vector's lanes and the scalar end
 * of a loop get the same bits. tests/unit/elementary.c measures the errors. */
#pragma once

#include "core/portable.h"

#include <float.h>
#include <string.h>

/* 1 / n! for n from 0 to 21. */
static const double ss_simd_inverse_factorials[] = {1,
                                                    1,
                                                    1 / 2.,
                                                    1 / 6.,
                                                    1 / 24.,
                                                    1 / 120.,
                                                    1 / 720.,
                                                    1 / 5040.,
                                                    1 / 40320.,
                                                    1 / 362880.,
                                                    1 / 3628800.,
                                                    1 / 39916800.,
                                                    1 / 479001600.,
                                                    1 / 6227020800.,
                                                    1 / 87178291200.,
                                                    1 / 1307674368000.,
                                                    1 / 20922789888000.,
                                                    1 / 355687428096000.,
                                                    1 / 6402373705728000.,
                                                    1 / 121645100408832000.,
                                                    1 / 2432902008176640000.,
                                                    1 / 51090942171709440000.};

#define real float
#define real_bits uint32_t
#define TYPED(name) name##_f32
#define BY_PRECISION(f32, f64) (f32)
#include "cpu/common/elementary_real.inc"

#define real double
#define real_bits uint64_t
#define TYPED(name) name##_f64
#define BY_PRECISION(f32, f64) (f64)
#include "cpu/common/elementary_real.inc"
