/* Applies the channel on the CPU, to one tile of one antenna at a time. Real and imaginary parts
 * lie in separate arrays. These are padded, so that every loop can run on to the end of a whole
 * vector. */
#include "cpu/channel/kernels.h"
#include "cpu/common/box_muller.h"

enum {
    VECTORS = 4, /* The convolution keeps this many vectors of output in registers. */
    REGISTER_SAMPLES = VECTORS * SS_SIMD_LANES,
    STAGED_TAPS = 256, /* The input is staged for this many taps at a time. */
    /* An array holds a tile, its padding, and the earlier input that the staged taps reach. */
    CAPACITY = SS_CHANNEL_CPU_TILE + REGISTER_SAMPLES + STAGED_TAPS
};

/* Complex samples, with the real and the imaginary parts apart. */
typedef struct {
    alignas(64) float re[CAPACITY];
    float im[CAPACITY];
} planes;

/* The tile that is being computed, at one receive antenna. */
typedef struct {
    const ss_channel_apply_args *args;
    int realization, antenna; /* These two and `at` count from the start of the span. */
    int at, count;            /* The tile's first sample and its number of samples. */
    int padded;               /* `count`, rounded up to whole vectors. */
} tile;

static int round_up(int count, int multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

/* ---- The filter ---- */

/* Copies `count` samples of a row of the input into x, from sample `first` on. Samples that lie
 * outside the input become zero. */
static void stage_input(const ss_channel_signal *input, const ss_complex *row, int64_t first,
                        int count, planes *x)
{
    const int64_t start = first - input->first;
    const int begin = (int)ss_min(count, ss_max(0, -start));
    const int end = (int)ss_max(begin, ss_min(count, input->count - start));
    for (int i = 0; i < begin; i++)
        x->re[i] = x->im[i] = 0;
#pragma omp simd
    for (int i = begin; i < end; i++) {
        x->re[i] = row[start + i].re;
        x->im[i] = row[start + i].im;
    }
    for (int i = end; i < count; i++)
        x->re[i] = x->im[i] = 0;
}

/* Computes y[i] += sum over l of taps[l] x[length - 1 + i - l]. */
static void convolve(const ss_complex *taps, int length, const planes *x, int count, float *y_re,
                     float *y_im)
{
    for (int i = 0; i < count; i += REGISTER_SAMPLES) {
        ss_simd_complex sums[VECTORS];
        for (int v = 0; v < VECTORS; v++)
            sums[v] = (ss_simd_complex){ss_simd_load(y_re + i + v * SS_SIMD_LANES),
                                        ss_simd_load(y_im + i + v * SS_SIMD_LANES)};
        for (int l = 0, from = i + length - 1; l < length; l++, from--)
            for (int v = 0; v < VECTORS; v++) {
                const ss_simd_complex in = {ss_simd_load_once(x->re + from + v * SS_SIMD_LANES),
                                            ss_simd_load_once(x->im + from + v * SS_SIMD_LANES)};
                sums[v] = ss_simd_cmul_add(in, taps[l], sums[v]);
            }
        for (int v = 0; v < VECTORS; v++) {
            ss_simd_store(y_re + i + v * SS_SIMD_LANES, sums[v].re);
            ss_simd_store(y_im + i + v * SS_SIMD_LANES, sums[v].im);
        }
    }
}

/* Adds the convolutions of all transmit antennas with the taps of one term to y. */
static void add_term(const tile *t, const ss_complex *taps, int64_t first, int count, float *y_re,
                     float *y_im)
{
    const ss_channel_filter *f = &t->args->filter;
    planes x;
    for (int tx = 0; tx < f->tx; tx++)
        for (int l = 0; l < f->length; l += STAGED_TAPS) {
            const int length = (int)ss_min(STAGED_TAPS, f->length - l);
            stage_input(&t->args->input,
                        ss_channel_signal_row(&t->args->input, t->realization, f->tx, tx),
                        first - l - (length - 1), count + length - 1, &x);
            convolve(taps + tx * f->pitch + l, length, &x, count, y_re, y_im);
        }
}

/* Filters samples that lie in one segment, and combines the terms by Horner's rule. */
static void filter_segment(const tile *t, int64_t first, int count, float *y_re, float *y_im)
{
    const ss_channel_filter *f = &t->args->filter;
    const ss_complex *taps = ss_channel_taps_at(f, t->realization, t->antenna, first);
    memset(y_re, 0, count * sizeof *y_re);
    memset(y_im, 0, count * sizeof *y_im);
    for (int term = f->terms - 1; term > 0; term--) {
        add_term(t, taps + term * ss_channel_term_stride(f), first, count, y_re, y_im);
        const float start = ss_channel_tau(f, first), tau_step = ss_channel_tau_step(f);
#pragma omp simd
        for (int i = 0; i < count; i++) {
            y_re[i] *= start + tau_step * (float)i;
            y_im[i] *= start + tau_step * (float)i;
        }
    }
    add_term(t, taps, first, count, y_re, y_im);
}

/* Filters a tile segment by segment. Each segment overwrites the padding of the one before. */
static void filter(const tile *t, planes *y)
{
    const int64_t segment = ss_channel_segment_samples(&t->args->filter);
    for (int i = 0, count; i < t->count; i += count) {
        const int64_t first = t->args->span.first + t->at + i;
        count = (int)ss_min(t->count - i, segment - (first & (segment - 1)));
        filter_segment(t, first, round_up(count, REGISTER_SAMPLES), y->re + i, y->im + i);
    }
}

/* ---- Impairments ---- */

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that one loop fills what the next reads */

/* Rotates each sample by its own angle, which is given as a multiple of pi. */
static void rotate(planes *y, const float *angles_pi, int count)
{
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const ss_complex phasor = ss_simd_phasor_pi(angles_pi[i]);
        const float re = y->re[i], im = y->im[i];
        y->re[i] = re * phasor.re - im * phasor.im;
        y->im[i] = re * phasor.im + im * phasor.re;
    }
}

/* Fills z with `count` complex normals, two from each draw, from draw `first` on. */
static void draw_normals(const tile *t, ss_random_purpose purpose, int64_t first, int count,
                         planes *z)
{
    alignas(64) uint32_t radius[CAPACITY], angle[CAPACITY];
    count = round_up(count, 2 * SS_SIMD_LANES);
    for (int i = 0; i < count / 2; i++) {
        const ss_random_bits draw =
            ss_channel_noise_draw(t->args, purpose, t->realization, t->antenna, first + i);
        radius[2 * i] = draw.v[0];
        angle[2 * i] = draw.v[1];
        radius[2 * i + 1] = draw.v[2];
        angle[2 * i + 1] = draw.v[3];
    }
    ss_simd_box_muller_fast(radius, angle, count, z->re, z->im);
}

/* The angles are those of ss_channel_cfo_angle. Its product is made here by repeated addition,
 * which is exact, because NEON cannot multiply 64-bit integers. */
static void apply_cfo(const tile *t, planes *y)
{
    alignas(64) float angles[CAPACITY];
    const uint64_t cfo = t->args->impairments.cfo;
    uint64_t phase = cfo * (uint64_t)(t->args->span.first + t->at);
    for (int i = 0; i < t->padded; i++, phase += cfo)
        angles[i] = (float)(int32_t)(phase >> 32) * 0x1p-31f;
    rotate(y, angles, t->padded);
}

static void add_awgn(const tile *t, planes *y)
{
    const float noise = t->args->impairments.noise;
    planes z;
    draw_normals(t, SS_RANDOM_AWGN, (t->args->span.first + t->at) / 2, t->padded, &z);
#pragma omp simd
    for (int i = 0; i < t->padded; i++) {
        y->re[i] += noise * z.re[i];
        y->im[i] += noise * z.im[i];
    }
}

static void apply_white_phase_noise(const tile *t, planes *y)
{
    /* Each part of a complex normal has the variance 1 / 2, and `rotate` takes multiples of pi. */
    const float scale = t->args->impairments.white_phase_rad * (float)(M_SQRT2 / SS_PI);
    alignas(64) float angles[CAPACITY];
    planes z;
    draw_normals(t, SS_RANDOM_WHITE_PHASE_NOISE, (t->args->span.first + t->at) / 4, t->padded / 2,
                 &z);
    for (int i = 0; i < t->padded / 2; i++) {
        angles[2 * i] = scale * z.re[i];
        angles[2 * i + 1] = scale * z.im[i];
    }
    rotate(y, angles, t->padded);
}

/* Applies the phase noise that all antennas share. */
static void apply_common_phase(const tile *t, planes *y)
{
    const float *phases =
        t->args->phases + (size_t)t->realization * ss_channel_phase_pitch(&t->args->span) + t->at;
    alignas(64) float angles[CAPACITY];
    for (int i = 0; i < t->padded; i++)
        angles[i] = phases[i] * (float)(1 / SS_PI);
    rotate(y, angles, t->padded);
}

/* ---- Output ---- */

/* Rounds and saturates real or imaginary parts to int16 values. It sets `clipped` to 1 where they
 * saturated, and to 0 elsewhere. */
static void round_part(const float *part, int count, bool truncate, int32_t *rounded,
                       int32_t *clipped)
{
    /* Adding and then subtracting 1.5 * 2^23 rounds a float to the nearest integer. Without that,
     * the cast to an integer truncates. The first clamp keeps both within their range. */
    const float shifter = truncate ? 0 : 0x1.8p23f;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const float whole = (float)(int32_t)((ss_clampf(part[i], -1e5f, 1e5f) + shifter) - shifter);
        const float saturated = ss_clampf(whole, INT16_MIN, INT16_MAX);
        rounded[i] = (int32_t)saturated;
        clipped[i] = saturated != whole;
    }
}

/* Rounds a tile to int16 and adds it to the sums. It stores the result unless `samples` is NULL. */
static void quantize_int16(const tile *t, const planes *y, int16_t *samples,
                           ss_channel_tile_sums *sums)
{
    alignas(64) int32_t re[SS_CHANNEL_CPU_TILE], im[SS_CHANNEL_CPU_TILE],
        clips[2][SS_CHANNEL_CPU_TILE];
    round_part(y->re, t->padded, t->args->impairments.truncate, re, clips[0]);
    round_part(y->im, t->padded, t->args->impairments.truncate, im, clips[1]);
    const int end = (int)ss_min(t->count, t->args->summed_end - t->at);
    uint64_t power = 0;
    int32_t clipped = 0;
    for (int i = (int)ss_max(0, t->args->summed_first - t->at); i < end; i++) {
        power += (uint32_t)(re[i] * re[i]) + (uint32_t)(im[i] * im[i]);
        clipped += clips[0][i] + clips[1][i];
    }
    sums->power += power;
    sums->clipped += clipped;
    for (int i = 0; samples && i < t->count; i++) {
        samples[2 * i] = (int16_t)re[i];
        samples[2 * i + 1] = (int16_t)im[i];
    }
}

static void store_unquantized(const tile *t, const planes *y, ss_complex *samples)
{
    for (int i = 0; i < t->count; i++)
        samples[i] = ss_complex_of(y->re[i], y->im[i]);
}

/* NOLINTEND(clang-analyzer-core.*) */

static ss_channel_tile_sums apply_tile(const ss_channel_apply_args *args, int realization, int at)
{
    const ss_channel_span *span = &args->span;
    const int count = (int)ss_min(SS_CHANNEL_CPU_TILE, span->count - at);
    tile t = {args, realization, 0, at, count, round_up(count, SS_SIMD_LANES)};
    ss_channel_tile_sums sums = {0};
    for (; t.antenna < span->antennas; t.antenna++) {
        planes y;
        filter(&t, &y);
        if (args->impairments.cfo)
            apply_cfo(&t, &y);
        if (args->impairments.noise > 0)
            add_awgn(&t, &y);
        if (args->impairments.white_phase_rad > 0)
            apply_white_phase_noise(&t, &y);
        if (args->phases)
            apply_common_phase(&t, &y);
        const size_t first = ((size_t)realization * span->antennas + t.antenna) * span->count + at;
        if (args->unquantized)
            store_unquantized(&t, &y, args->unquantized + first);
        else
            quantize_int16(&t, &y, args->samples ? args->samples + 2 * first : NULL, &sums);
    }
    return sums;
}

const ss_channel_kernels SS_SIMD_NAME(ss_channel_kernels) = {apply_tile};
