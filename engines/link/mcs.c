#include "engines/link/mcs.h"

/* These are tables 5.1.3.1-1 to -3, without the rows that are reserved for retransmissions. */
const ss_link_mcs ss_link_mcs_tables[SS_LINK_MCS_TABLES][SS_LINK_MCS_ROWS] = {
    {{2, 240},  {2, 314},  {2, 386},  {2, 502},  {2, 616},  {2, 758},  {2, 898},  {2, 1052},
     {2, 1204}, {2, 1358}, {4, 680},  {4, 756},  {4, 868},  {4, 980},  {4, 1106}, {4, 1232},
     {4, 1316}, {6, 876},  {6, 932},  {6, 1034}, {6, 1134}, {6, 1232}, {6, 1332}, {6, 1438},
     {6, 1544}, {6, 1644}, {6, 1746}, {6, 1820}, {6, 1896}},
    {{2, 240},  {2, 386},  {2, 616},  {2, 898},  {2, 1204}, {4, 756},  {4, 868},
     {4, 980},  {4, 1106}, {4, 1232}, {4, 1316}, {6, 932},  {6, 1034}, {6, 1134},
     {6, 1232}, {6, 1332}, {6, 1438}, {6, 1544}, {6, 1644}, {6, 1746}, {8, 1365},
     {8, 1422}, {8, 1508}, {8, 1594}, {8, 1682}, {8, 1770}, {8, 1833}, {8, 1896}},
    {{2, 60},   {2, 80},   {2, 100},  {2, 128},  {2, 156},  {2, 198},  {2, 240},  {2, 314},
     {2, 386},  {2, 502},  {2, 616},  {2, 758},  {2, 898},  {2, 1052}, {2, 1204}, {4, 680},
     {4, 756},  {4, 868},  {4, 980},  {4, 1106}, {4, 1232}, {6, 876},  {6, 932},  {6, 1034},
     {6, 1134}, {6, 1232}, {6, 1332}, {6, 1438}, {6, 1544}},
};

/* This is table 5.1.3.2-1. */
static const int short_sizes[] = {
    24,   32,   40,   48,   56,   64,   72,   80,   88,   96,   104,  112,  120,  128,  136,  144,
    152,  160,  168,  176,  184,  192,  208,  224,  240,  256,  272,  288,  304,  320,  336,  352,
    368,  384,  408,  432,  456,  480,  504,  528,  552,  576,  608,  640,  672,  704,  736,  768,
    808,  848,  888,  928,  984,  1032, 1064, 1128, 1160, 1192, 1224, 1256, 1288, 1320, 1352, 1416,
    1480, 1544, 1608, 1672, 1736, 1800, 1864, 1928, 2024, 2088, 2152, 2216, 2280, 2408, 2472, 2536,
    2600, 2664, 2728, 2792, 2856, 2976, 3104, 3240, 3368, 3496, 3624, 3752, 3824};

enum { LONGEST_SHORT_SIZE = 3824, MAX_COUNTED_ELEMENTS = 156 };

/* In the two functions below, `bits` is the standard's N_info times SS_LINK_RATE_ONE. */
static int short_size(int64_t bits)
{
    const int64_t whole = bits / SS_LINK_RATE_ONE;
    const int shift = (int)ss_max(3, ilogb((double)ss_max(1, whole)) - 6);
    const int *size = short_sizes;
    while (*size < whole >> shift << shift)
        size++;
    return *size;
}

static int long_size(int64_t bits, int rate)
{
    bits -= 24L * SS_LINK_RATE_ONE;
    const int64_t step = INT64_C(1) << (ilogb((double)bits / SS_LINK_RATE_ONE) - 5);
    const int64_t steps = (bits + step * SS_LINK_RATE_ONE / 2) / (step * SS_LINK_RATE_ONE);
    const int64_t with_crc = ss_max(3840, step * steps) + 24;
    const int64_t blocks = 4 * rate <= SS_LINK_RATE_ONE ? ss_ceil_div(with_crc, 3816)
                           : with_crc > 8448            ? ss_ceil_div(with_crc, 8424)
                                                        : 1;
    return (int)(8 * blocks * ss_ceil_div(with_crc, 8 * blocks) - 24);
}

int ss_link_payload_bits(ss_link_mcs mcs, int prbs, int prb_elements, int layers)
{
    const int64_t bits =
        ss_min(prb_elements, MAX_COUNTED_ELEMENTS) * prbs * mcs.rate * mcs.bits_per_symbol * layers;
    return bits <= (int64_t)LONGEST_SHORT_SIZE * SS_LINK_RATE_ONE ? short_size(bits)
                                                                  : long_size(bits, mcs.rate);
}
