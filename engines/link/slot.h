/* A slot is a grid of resource elements, by OFDM symbol and subcarrier, for each layer or antenna.
 * It follows 3GPP TS 38.211, sections 5.1 and 6.3.1, with the pilots of section 6.4.1.1. Those are
 * called demodulation reference signals (DMRS), and have OFDM symbols to themselves. */
#pragma once

#include "core/kernel.h"
#include "math/bits.h"
#include "math/complex.h"

enum {
    SS_LINK_MAX_SYMBOLS = 14,
    SS_LINK_MAX_LAYERS = 4,
    SS_LINK_MAX_PRBS = 275,
    SS_LINK_PRB_SUBCARRIERS = 12,
    SS_LINK_MAX_SUBCARRIERS = SS_LINK_MAX_PRBS * SS_LINK_PRB_SUBCARRIERS,
    /* The pilots of an OFDM symbol have a bit for each subcarrier, and a word to spare. */
    SS_LINK_PILOT_WORDS = SS_LINK_MAX_SUBCARRIERS / 32 + 2
};

typedef struct {
    int subcarriers, symbols, layers, rx; /* `rx` counts the receive antennas. */
    int bits_per_symbol, coded_bits;
    int dmrs_count;
    uint8_t dmrs_symbols[SS_LINK_MAX_SYMBOLS], data_symbols[SS_LINK_MAX_SYMBOLS];
    /* The position of each OFDM symbol among `data_symbols`, or -1 if it has pilots. */
    int16_t data_positions[SS_LINK_MAX_SYMBOLS];
    /* The scrambling sequence, and the pilots' bits as [OFDM symbol][word], both on the device. */
    const uint32_t *scrambler, *pilots;
} ss_link_slot;

/* Returns the resource elements of one layer or antenna. */
SS_INLINE int ss_link_slot_elements(const ss_link_slot *slot)
{
    return slot->symbols * slot->subcarriers;
}

/* Two neighbouring resource elements, which take one access to memory. */
typedef struct {
    alignas(16) ss_complex at[2];
} ss_link_element_pair;

/* Returns the factor that gives QAM unit power, if its levels are the odd integers. */
SS_INLINE float ss_link_qam_scale(int bits_per_symbol)
{
    return bits_per_symbol == 2   ? 0.70710678f
           : bits_per_symbol == 4 ? 0.31622777f
           : bits_per_symbol == 6 ? 0.15430335f
                                  : 0.07669650f;
}

/* Returns the QAM symbol of these bits. The even ones give the real part. With t = 1 - 2 bit, an
 * axis of three bits has the level t0 (4 - t1 (2 - t2)). */
SS_INLINE ss_complex ss_link_qam_symbol(uint32_t bits, int bits_per_symbol)
{
    float re = 0, im = 0, weight = 1;
    for (int i = bits_per_symbol - 2; i >= 0; i -= 2, weight *= 2) {
        /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a symbol has at most 8 bits */
        re = ss_flip_sign(weight - re, bits >> i);
        im = ss_flip_sign(weight - im, bits >> (i + 1));
    }
    return ss_cscale(ss_complex_of(re, im), ss_link_qam_scale(bits_per_symbol));
}

/* Returns pilot m of an OFDM symbol on a layer's port, which sends it on subcarrier 2 m + layer
 * / 2. Its power is 2. The two ports of a subcarrier differ by the sign of every second pilot. */
SS_INLINE ss_complex ss_link_pilot(const ss_link_slot *slot, int symbol, int layer, int m)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): m is not negative */
    const uint32_t bits = (slot->pilots[symbol * SS_LINK_PILOT_WORDS + m / 16] >> m % 16 * 2) ^
                          (layer & m & 1 ? 3 : 0);
    return ss_complex_of(ss_flip_sign(1, bits), ss_flip_sign(1, bits >> 1));
}

/* The arguments of the `map` kernel, which scrambles the coded bits and fills the slots. An item is
 * a pair of resource elements. */
typedef struct {
    ss_link_slot slot;
    const uint32_t *codewords; /* As [realization][pitch] words. */
    int pitch;
    const uint32_t *places; /* The place of each coded bit among a realization's codewords. */
    ss_complex *grids;      /* The output, as [realization][layer][symbol][subcarrier]. */
} ss_link_map_args;

/* Returns the symbol that starts at a coded bit, or 0 after the last. */
SS_INLINE ss_complex ss_link_data_symbol(const ss_link_map_args *args, const uint32_t *codewords,
                                         int first)
{
    const ss_link_slot *slot = &args->slot;
    if (first >= slot->coded_bits)
        return ss_complex_of(0, 0);
    uint32_t bits = ss_bits_word(slot->scrambler, first);
    for (int i = 0; i < slot->bits_per_symbol; i += 2)
        bits ^= (ss_bits_at(codewords, args->places[first + i]) |
                 ss_bits_at(codewords, args->places[first + i + 1]) << 1)
                << i;
    return ss_link_qam_symbol(bits, slot->bits_per_symbol);
}

/* Returns what a layer sends on subcarriers 2 m and 2 m + 1 of an OFDM symbol. */
SS_INLINE ss_link_element_pair ss_link_sent_pair(const ss_link_map_args *args, uint32_t realization,
                                                 int layer, int symbol, int m)
{
    const ss_link_slot *slot = &args->slot;
    const int position = slot->data_positions[symbol];
    const uint32_t *codewords = args->codewords + (size_t)realization * args->pitch;
    ss_link_element_pair pair;
    SS_UNROLL
    for (int i = 0; i < 2; i++) {
        const int element = position * slot->subcarriers + 2 * m + i;
        pair.at[i] =
            position >= 0
                ? ss_link_data_symbol(args, codewords,
                                      (element * slot->layers + layer) * slot->bits_per_symbol)
            : i == layer / 2 ? ss_link_pilot(slot, symbol, layer, m)
                             : ss_complex_of(0, 0);
    }
    return pair;
}

SS_INLINE void ss_link_map_item(const ss_link_map_args *args, uint32_t item)
{
    uint32_t rest = item;
    const int m = ss_take_index(&rest, args->slot.subcarriers / 2);
    const int symbol = ss_take_index(&rest, args->slot.symbols);
    const int layer = ss_take_index(&rest, args->slot.layers);
    ((ss_link_element_pair *)args->grids)[item] = ss_link_sent_pair(args, rest, layer, symbol, m);
}
