/* elementary.h includes this once for each precision. It sets `real` to float or double,
 * `real_bits` to the unsigned integer of that size, TYPED to add _f32 or _f64 to a name, and
 * BY_PRECISION to choose one of two arguments. Each series ends where its next term is lost in
 * rounding. */

#define FMA BY_PRECISION(fmaf, fma)
#define FRACTION_BITS BY_PRECISION(23, 52)
#define EXPONENT_BIAS BY_PRECISION(127, 1023)
#define LN2_REST BY_PRECISION(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56) /* ln 2 - (real)M_LN2 */

SS_ALWAYS_INLINE real_bits TYPED(ss_simd_bits_of)(real x)
{
    real_bits bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

SS_ALWAYS_INLINE real TYPED(ss_simd_from_bits)(real_bits bits)
{
    real x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Returns ln(2^scale x) for a positive normal x. With x = 2^e (1 + f) and 1 + f within a factor of
 * sqrt 2 of 1,
 *
 *     s = f / (2 + f),    ln(1 + f) = 2 atanh s = f - s (f - 2 s^2 / 3 - 2 s^4 / 5 - ...). */
SS_ALWAYS_INLINE real TYPED(ss_simd_log_scaled)(real x, real scale)
{
    const real_bits least = TYPED(ss_simd_bits_of)((real)M_SQRT1_2);
    const real_bits bits = TYPED(ss_simd_bits_of)(x) + (TYPED(ss_simd_bits_of)(1) - least);
    const real e = (real)(bits >> FRACTION_BITS) + (scale - EXPONENT_BIAS);
    const real f = TYPED(ss_simd_from_bits)(bits % ((real_bits)1 << FRACTION_BITS) + least) - 1;
    const real s = f / (2 + f);
    const int degree = BY_PRECISION(9, 21);
    real series = (real)2 / degree;
    SS_UNROLL
    for (int n = degree - 2; n >= 3; n -= 2)
        series = FMA(series, s * s, (real)2 / n);
    return FMA(e, (real)M_LN2, f - FMA(s, FMA(series, -(s * s), f), -e * LN2_REST));
}

/* Returns ln x within 1.5 ulp, for any x. */
SS_ALWAYS_INLINE real TYPED(ss_simd_log)(real x)
{
    const bool subnormal = x < BY_PRECISION(FLT_MIN, DBL_MIN);
    const real y = TYPED(ss_simd_log_scaled)(subnormal ? x * 0x1p60f : x, subnormal ? -60 : 0);
    const real finite = x > 0 ? y : x == 0 ? -INFINITY : NAN;
    return x < INFINITY ? finite : x;
}

/* Returns exp x within 1 ulp, for any x. It is 2^k exp r, where k is the integer nearest to x / ln
 * 2 and r = x - k ln 2. */
SS_ALWAYS_INLINE real TYPED(ss_simd_exp)(real x)
{
    /* Beyond these limits the result is infinite or zero anyway. A NaN passes both. */
    x = x > EXPONENT_BIAS ? EXPONENT_BIAS : x;
    x = x < -EXPONENT_BIAS ? -EXPONENT_BIAS : x;
    /* Adding this rounds to an integer, which is then in the low bits of the sum. */
    const real shifter = BY_PRECISION(0x1.8p23f, 0x1.8p52);
    const real shifted = FMA(x, (real)M_LOG2E, shifter), k = shifted - shifter;
    const real r = FMA(k, -LN2_REST, FMA(k, -(real)M_LN2, x));
    const int degree = BY_PRECISION(7, 13);
    real series = (real)ss_simd_inverse_factorials[degree];
    SS_UNROLL
    for (int n = degree - 1; n >= 0; n--)
        series = FMA(series, r, (real)ss_simd_inverse_factorials[n]);
    /* 2^k itself may be out of range, so it is applied as two factors. */
    const real_bits exponents =
        TYPED(ss_simd_bits_of)(shifted) - TYPED(ss_simd_bits_of)(shifter) + 2 * EXPONENT_BIAS;
    return series * TYPED(ss_simd_from_bits)(exponents / 2 << FRACTION_BITS) *
           TYPED(ss_simd_from_bits)((exponents - exponents / 2) << FRACTION_BITS);
}

/* Returns sin(2 pi phase / 2^32) within 3 ulp. The phase is first reflected, exactly, into the
 * quarter cycles on either side of 0. */
SS_ALWAYS_INLINE real TYPED(ss_simd_sin_phase)(uint32_t phase)
{
    const uint32_t quarter = UINT32_C(1) << 30;
    const uint32_t reflected = phase + quarter >= 2 * quarter ? 2 * quarter - phase : phase;
    const real radians = SS_PI * 0x1p-31, x = (real)(int32_t)reflected * radians;
    const int degree = BY_PRECISION(13, 21);
    real series = (real)ss_simd_inverse_factorials[degree];
    SS_UNROLL
    for (int n = degree - 2; n >= 3; n -= 2)
        series = FMA(series, -(x * x), (real)ss_simd_inverse_factorials[n]);
    return FMA(series * -(x * x), x, x);
}

/* Returns cos(2 pi phase / 2^32) within 3 ulp. */
SS_ALWAYS_INLINE real TYPED(ss_simd_cos_phase)(uint32_t phase)
{
    return TYPED(ss_simd_sin_phase)(phase + (UINT32_C(1) << 30));
}

#undef FMA
#undef FRACTION_BITS
#undef EXPONENT_BIAS
#undef LN2_REST
#undef real
#undef real_bits
#undef TYPED
#undef BY_PRECISION
