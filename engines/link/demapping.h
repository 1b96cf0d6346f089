/* Turns a received slot into soft bits, by linear minimum mean square error (LMMSE) equalisation
 * and the max-log rule. engines/ldpc/decoder.h defines a soft bit.
 *
 * With the noise power s and A = H^H H + s I, the equalised layers are z = A^-1 H^H y, and their
 * mean square errors e are the diagonal of s A^-1. The unbiased symbol z / (1 - e) then has the
 * noise power N0 = e / (1 - e). The LLRs need only that symbol over N0, which is z / e, and 1 / N0.
 */
#pragma once

#include "engines/ldpc/decoder.h"
#include "engines/link/response.h"

/* The arguments of the `demap` kernels, of which there is one for each number of layers. An item is
 * a resource element that has coded bits. */
typedef struct {
    ss_link_slot slot;
    ss_link_response response;
    float noise_power;
    int coded_elements; /* The number of such elements in one slot. */
    const ss_complex *received;
    int16_t *soft_bits; /* The descrambled output, as [realization][coded bit]. */
} ss_link_demap_args;

/* The lower triangle of A, and H^H y. */
typedef struct {
    ss_complex matrix[SS_LINK_MAX_LAYERS][SS_LINK_MAX_LAYERS], vector[SS_LINK_MAX_LAYERS];
} ss_link_equations;

SS_ALWAYS_INLINE void ss_link_add_antenna(ss_link_equations *equations, const ss_complex *h,
                                          ss_complex y, int layers)
{
    SS_UNROLL
    for (int i = 0; i < layers; i++) {
        equations->vector[i] = ss_cmul_add(ss_conj(h[i]), y, equations->vector[i]);
        SS_UNROLL
        for (int j = 0; j <= i; j++)
            equations->matrix[i][j] = ss_cmul_add(ss_conj(h[i]), h[j], equations->matrix[i][j]);
    }
}

/* Replaces the matrix by -A^-1 and the vector by z. This is the sweep operator, which eliminates
 * one layer after another and keeps the matrix Hermitian. No pivot can truly be less than s. */
/* NOLINTNEXTLINE(readability-function-cognitive-complexity): the branches vanish when unrolled */
SS_ALWAYS_INLINE void ss_link_solve(ss_link_equations *equations, float noise_power, int layers)
{
    ss_complex(*a)[SS_LINK_MAX_LAYERS] = equations->matrix, *b = equations->vector;
    SS_UNROLL
    for (int k = 0; k < layers; k++) {
        const float inverse = 1 / ((a[k][k].re > 0 ? a[k][k].re : 0) + noise_power);
        ss_complex column[SS_LINK_MAX_LAYERS];
        SS_UNROLL
        for (int i = 0; i < layers; i++)
            column[i] = i > k ? a[i][k] : ss_conj(a[k][i]);
        const ss_complex own = b[k];
        SS_UNROLL
        for (int i = 0; i < layers; i++) {
            const ss_complex factor = ss_cscale(column[i], -inverse);
            b[i] = i == k ? ss_cscale(own, inverse) : ss_cmul_add(factor, own, b[i]);
            SS_UNROLL
            for (int j = 0; j <= i; j++)
                a[i][j] = i == k && j == k   ? ss_complex_of(-inverse, 0)
                          : i == k || j == k ? ss_cscale(a[i][j], inverse)
                                             : ss_cmul_add(factor, ss_conj(column[j]), a[i][j]);
        }
    }
}

/* Returns the size of the LLR of an axis's first bit, which is the sign of its level. The axis has
 * the value u / gain, and the odd levels below `top`, on a scale where N0 is 1 / gain. The nearest
 * level of the other sign is 1, so with the nearest level n the LLR is (n + 1) (2 |u| - (n - 1)
 * gain). */
SS_INLINE float ss_link_sign_llr(float u, float gain, int top)
{
    float llr = 4 * fabsf(u);
    for (int n = 3; n < top; n += 2) {
        const float farther = (float)(n + 1) * (2 * fabsf(u) - (float)(n - 1) * gain);
        llr = farther > llr ? farther : llr;
    }
    return llr;
}

/* Returns an LLR of this size and the sign of u as a soft bit, negated if the lowest of `flips`
 * is 1. */
SS_INLINE int16_t ss_link_soft_bit(float size, float u, uint32_t flips)
{
    const float raised = size * SS_LDPC_SOFT_ONE + 0.5f;
    return (int16_t)(int)ss_flip_sign(copysignf(raised < INT16_MAX ? raised : INT16_MAX, u), flips);
}

/* The soft bits of a real and an imaginary axis. */
typedef struct {
    alignas(4) int16_t re;
    int16_t im;
} ss_link_soft_pair;

/* Gives a symbol's soft bits, from the symbol over N0 and from 1 / N0. The Gray code is symmetric,
 * so folding an axis about the middle of each half leaves the next bit as a sign. */
SS_ALWAYS_INLINE void ss_link_demap_symbol(ss_complex u, float gain, int bits_per_symbol,
                                           uint32_t scrambler, ss_link_soft_pair *pairs)
{
    const float scale = ss_link_qam_scale(bits_per_symbol);
    u = ss_cscale(u, scale);
    gain *= scale * scale;
    for (int top = 1 << bits_per_symbol / 2; top > 1; top /= 2, scrambler >>= 2) {
        const ss_link_soft_pair pair = {
            ss_link_soft_bit(ss_link_sign_llr(u.re, gain, top), u.re, scrambler),
            ss_link_soft_bit(ss_link_sign_llr(u.im, gain, top), u.im, scrambler >> 1)};
        *pairs++ = pair;
        const float middle = 0.5f * (float)top * gain;
        u = ss_complex_of(middle - fabsf(u.re), middle - fabsf(u.im));
    }
}

/* Equalises and demaps the resource element that is number `element` among a slot's coded ones. */
SS_ALWAYS_INLINE void ss_link_demap_element(const ss_link_demap_args *args,
                                            ss_link_equations *equations, uint32_t realization,
                                            int element, int layers)
{
    const ss_link_slot *slot = &args->slot;
    const int order = slot->bits_per_symbol, first = element * layers * order;
    const uint32_t scrambler = ss_bits_word(slot->scrambler, first);
    int16_t *soft_bits = args->soft_bits + (size_t)realization * slot->coded_bits + first;
    ss_link_solve(equations, args->noise_power, layers);
    SS_UNROLL
    for (int i = 0; i < layers; i++) {
        const float over_error = -1 / (args->noise_power * equations->matrix[i][i].re);
        ss_link_demap_symbol(ss_cscale(equations->vector[i], over_error), over_error - 1, order,
                             scrambler >> i * order, (ss_link_soft_pair *)(soft_bits + i * order));
    }
}

SS_ALWAYS_INLINE void ss_link_demap_item(const ss_link_demap_args *args, uint32_t item, int layers)
{
    const ss_link_slot *slot = &args->slot;
    uint32_t realization = item;
    const int element = ss_take_index(&realization, args->coded_elements);
    uint32_t position = (uint32_t)element;
    const int subcarrier = ss_take_index(&position, slot->subcarriers),
              symbol = slot->data_symbols[position];
    ss_link_equations equations = {{{{0, 0}}}, {{0, 0}}};
    for (int antenna = 0; antenna < slot->rx; antenna++) {
        const uint32_t row = realization * slot->rx + antenna;
        ss_complex h[SS_LINK_MAX_LAYERS];
        SS_UNROLL
        for (int i = 0; i < layers; i++)
            h[i] = args->response.values ? ss_link_response_at(&args->response, slot, row, antenna,
                                                               i, symbol, subcarrier)
                                         : ss_complex_of(antenna % layers == i, 0);
        ss_link_add_antenna(
            &equations, h,
            args->received[(row * slot->symbols + symbol) * slot->subcarriers + subcarrier],
            layers);
    }
    ss_link_demap_element(args, &equations, realization, element, layers);
}

#define SS_LINK_DEMAP_ITEM(layers)                                                                 \
    SS_INLINE void ss_link_demap_##layers##_item(const ss_link_demap_args *args, uint32_t item)    \
    {                                                                                              \
        ss_link_demap_item(args, item, layers);                                                    \
    }

SS_LINK_DEMAP_ITEM(1)
SS_LINK_DEMAP_ITEM(2)
SS_LINK_DEMAP_ITEM(3)
SS_LINK_DEMAP_ITEM(4)

/* The arguments of the `make_llrs` kernel, which turns soft bits into LLRs. An item is one of them.
 */
typedef struct {
    const int16_t *soft_bits;
    float *llrs;
} ss_link_llr_args;

SS_INLINE void ss_link_llr_item(const ss_link_llr_args *args, uint32_t item)
{
    args->llrs[item] = (float)args->soft_bits[item] / SS_LDPC_SOFT_ONE;
}
