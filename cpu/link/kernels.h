/* The vector code of the link engine on a CPU, which is compiled at each vector level. */
#pragma once

#include "engines/link/reception.h"

/* Makes one received OFDM symbol, which is numbered as [realization][rx][symbol]. */
typedef void ss_link_receive_kernel(const ss_link_receive_args *args, uint32_t number);

extern ss_link_receive_kernel ss_link_receive_baseline, ss_link_receive_avx2,
    ss_link_receive_avx512;
