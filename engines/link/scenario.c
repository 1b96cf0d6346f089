#include "engines/link/scenario.h"

/* The subcarriers fill at most 0.6 of the FFT, over which the channel's delay filters are flat. */
ss_link_ofdm ss_link_ofdm_of(int subcarriers, int numerology)
{
    ss_link_ofdm ofdm = {.size_bits = 7};
    while (5 * subcarriers > 3 * ss_link_fft_size(&ofdm))
        ofdm.size_bits++;
    const int size = ss_link_fft_size(&ofdm);
    for (int symbol = 0; symbol < SS_LINK_MAX_SYMBOLS; symbol++) {
        const bool starts_half_ms = symbol % (7 << numerology) == 0;
        ofdm.starts[symbol + 1] = ofdm.starts[symbol] + size + 144 * size / 2048 +
                                  (starts_half_ms ? size / 128 << numerology : 0);
    }
    return ofdm;
}

ss_ldpc_code ss_link_code_after(const ss_link_scenario *scenario, int transmissions)
{
    const ss_link_transport *transport = &scenario->transport;
    ss_ldpc_code code = ss_ldpc_code_of(transport->graph, transport->lifting);
    code.rows = 0;
    for (int i = 0; i < transmissions; i++)
        code.rows = (int)ss_max(code.rows, ss_link_version_rows(transport, scenario->versions[i]));
    return code;
}

int ss_link_soft_pitch(const ss_ldpc_code *code)
{
    const int bits = ss_ldpc_columns(code) * code->lifting;
    return (int)ss_ceil_div(bits, SS_LINK_SOFT_GROUP) * SS_LINK_SOFT_GROUP;
}
