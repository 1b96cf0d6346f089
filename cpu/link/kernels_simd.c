#include "cpu/common/box_muller.h"
#include "cpu/link/kernels.h"

enum { CAPACITY = SS_LINK_MAX_SUBCARRIERS + 2 * SS_SIMD_LANES };

void SS_SIMD_NAME(ss_link_receive)(const ss_link_receive_args *shared, uint32_t number)
{
    /* With its own copy, the compiler knows that no store changes the arguments. */
    const ss_link_receive_args args = *shared;
    const ss_link_symbol_place place = ss_link_symbol_place_of(&args.slot, number);
    const int count = args.slot.subcarriers;
    const int padded = (int)ss_ceil_div(count, 2L * SS_SIMD_LANES) * 2 * SS_SIMD_LANES;
    alignas(64) uint32_t radius[CAPACITY], angle[CAPACITY];
    alignas(64) float re[CAPACITY], im[CAPACITY];
    for (int m = 0; m < padded / 2; m++) {
        const ss_random_bits draw = ss_link_noise_draw(&args, place, m);
        for (int i = 0; i < 2; i++) {
            radius[2 * m + i] = draw.v[2 * i];
            angle[2 * m + i] = draw.v[2 * i + 1];
        }
    }
    ss_simd_box_muller_fast(radius, angle, padded, re, im);
    ss_complex *received = args.received + (size_t)number * count;
    for (int i = 0; i < count; i++)
        received[i] = ss_cscale_add(ss_complex_of(re[i], im[i]), args.noise,
                                    ss_link_clean_element(&args, place, i));
}
