#include "workloads/link/spec.h"

#include "engines/link/mcs.h"
#include "math/special.h"

#include <inttypes.h>
#include <string.h>

static const double base_spacing_hz = 15e3;

static int numerology_of(const ss_link_params *p)
{
    return ilogb(p->subcarrier_spacing_hz / base_spacing_hz);
}

static ss_status check_combinations(const ss_link_params *p, ss_error *err)
{
    const bool sized = p->payload_bits || p->coded_bits;
    const ss_param_rule rules[] = {
        {!sized && !p->mcs_given, "mcs",
         "is missing; give it, or else payload_bits and coded_bits"},
        {p->mcs_given && p->payload_bits, "payload_bits",
         "and mcs exclude each other; remove one of them"},
        {p->mcs_given && p->coded_bits, "coded_bits",
         "and mcs exclude each other; remove one of them"},
        {p->mcs_given && p->waveform_given, "waveform", "follows from mcs; remove one of them"},
        {sized && !p->coded_bits, "payload_bits", "needs coded_bits"},
        {sized && !p->payload_bits, "coded_bits", "needs payload_bits"},
        {sized && p->mcs_table_given, "mcs_table", "needs mcs, and does not go with payload_bits"},
        {sized && p->prbs_given, "prbs",
         "follows from coded_bits in a job with payload_bits; remove it"},
        {p->subcarrier_spacing_hz != ldexp(base_spacing_hz, numerology_of(p)),
         "subcarrier_spacing_hz", "must be 15000, 30000, 60000 or 120000"},
        {p->rx_antennas && p->rx_antennas < p->layers, "rx_antennas",
         "is less than layers, so the receiver could not separate them"},
        {p->estimation == SS_LINK_DMRS && !p->dmrs_symbols.count, "dmrs_symbols",
         "is empty, but estimation = \"dmrs\" needs pilots"},
        {p->averaged_pilots % 2 != 0, "averaged_pilots",
         "must be even, so that two ports can be told apart"},
        {!p->redundancy_versions.count || p->redundancy_versions.count > SS_LINK_MAX_TRANSMISSIONS,
         "redundancy_versions", "must have 1 to 16 versions"},
        {p->min_errors && p->store, "min_errors",
         "cannot end a point early while its arrays are stored; set store = false"}};
    return ss_param_check_rules(rules, SS_COUNT(rules), err);
}

/* Sorts the OFDM symbols into those with pilots and those with data. */
static ss_status assign_symbols(const ss_link_params *p, ss_link_slot *slot, ss_error *err)
{
    bool has_pilots[SS_LINK_MAX_SYMBOLS] = {false};
    for (size_t i = 0; i < p->dmrs_symbols.count; i++) {
        const int symbol = (int)p->dmrs_symbols.items[i];
        if (symbol >= slot->symbols)
            return ss_refuse_parameter(
                err, p->dmrs_symbols_given ? "dmrs_symbols" : "symbols",
                "dmrs_symbols has %d%s, but symbols is %d, and they count from 0", symbol,
                p->dmrs_symbols_given ? "" : " by default", slot->symbols);
        if (has_pilots[symbol])
            return ss_refuse_parameter(err, "dmrs_symbols", "dmrs_symbols has %d twice", symbol);
        has_pilots[symbol] = true;
    }
    for (int symbol = 0; symbol < slot->symbols; symbol++) {
        const int position = symbol - slot->dmrs_count;
        slot->data_positions[symbol] = (int16_t)(has_pilots[symbol] ? -1 : position);
        if (has_pilots[symbol])
            slot->dmrs_symbols[slot->dmrs_count++] = (uint8_t)symbol;
        else
            slot->data_symbols[position] = (uint8_t)symbol;
    }
    return slot->dmrs_count < slot->symbols
               ? SS_OK
               : ss_refuse_parameter(err, "dmrs_symbols",
                                     "dmrs_symbols leaves none of the symbols for data");
}

static int prb_elements(const ss_link_slot *slot)
{
    return (slot->symbols - slot->dmrs_count) * SS_LINK_PRB_SUBCARRIERS;
}

static ss_status size_by_mcs(const ss_link_params *p, ss_link_scenario *scenario, ss_error *err)
{
    const ss_link_slot *slot = &scenario->slot;
    const ss_link_mcs mcs = ss_link_mcs_tables[p->mcs_table - 1][p->mcs];
    if (!mcs.bits_per_symbol)
        return ss_refuse_parameter(err, "mcs",
                                   "mcs is %" PRId64 ", but mcs_table %" PRId64 " ends at %" PRId64,
                                   p->mcs, p->mcs_table, p->mcs - 1);
    const int prbs = (int)p->prbs;
    scenario->slot.subcarriers = SS_LINK_PRB_SUBCARRIERS * prbs;
    scenario->transport =
        ss_link_transport_of(ss_link_payload_bits(mcs, prbs, prb_elements(slot), slot->layers),
                             prbs * prb_elements(slot) * mcs.bits_per_symbol * slot->layers,
                             mcs.rate, SS_LINK_RATE_ONE, mcs.bits_per_symbol, slot->layers);
    return SS_OK;
}

static ss_status size_by_bits(const ss_link_params *p, ss_link_scenario *scenario, ss_error *err)
{
    const ss_link_slot *slot = &scenario->slot;
    const int order = 2 * (p->waveform + 1), group = order * slot->layers;
    const int most = SS_LINK_MAX_PRBS * prb_elements(slot) * group;
    if (p->coded_bits % group != 0)
        return ss_refuse_parameter(err, "coded_bits",
                                   "coded_bits is %" PRId64
                                   ", but must be a multiple of %d, to fill whole "
                                   "symbols of this waveform on all layers",
                                   p->coded_bits, group);
    if (p->coded_bits > most)
        return ss_refuse_parameter(err, "coded_bits",
                                   "coded_bits is %" PRId64
                                   ", but the largest slot, of %d PRBs, holds %d with "
                                   "this waveform and these layers",
                                   p->coded_bits, SS_LINK_MAX_PRBS, most);
    scenario->slot.subcarriers =
        SS_LINK_PRB_SUBCARRIERS * (int)ss_ceil_div(p->coded_bits / group, prb_elements(slot));
    const ss_link_transport t = scenario->transport =
        ss_link_transport_of((int)p->payload_bits, (int)p->coded_bits, p->payload_bits,
                             p->coded_bits, order, slot->layers);
    if (t.blocks * t.transport_bits_per_block != t.payload_bits + t.crc_bits)
        return ss_refuse_parameter(
            err, "payload_bits",
            "payload_bits is %d, which with its CRC does not cut into %d equal code "
            "blocks; %d would",
            t.payload_bits, t.blocks, t.blocks * (t.transport_bits_per_block + 1) - t.crc_bits);
    return t.coded_bits / group >= t.blocks
               ? SS_OK
               : ss_refuse_parameter(
                     err, "coded_bits",
                     "coded_bits leaves some of the %d code blocks without a symbol", t.blocks);
}

static ss_status check_payload(const char *digits, int bits, ss_error *err)
{
    const size_t length = strlen(digits), valid = strspn(digits, "0123456789abcdefABCDEF");
    if (valid < length)
        return ss_refuse_parameter(
            err, "payload_hex",
            "character %zu of payload_hex is no hexadecimal digit; give only 0-9 and a-f, "
            "without 0x or spaces",
            valid + 1);
    if (length != (size_t)ss_ceil_div(bits, 4))
        return ss_refuse_parameter(
            err, "payload_hex",
            "payload_hex has %zu digits, but the payload's %d bits take %" PRId64, length, bits,
            ss_ceil_div(bits, 4));
    return SS_OK;
}

static ss_status choose_slot(const ss_link_params *p, ss_link_scenario *scenario, ss_error *err)
{
    ss_link_slot *slot = &scenario->slot;
    const ss_link_transport *transport = &scenario->transport;
    *slot = (ss_link_slot){.symbols = (int)p->symbols,
                           .layers = (int)p->layers,
                           .rx = (int)(p->rx_antennas ? p->rx_antennas : p->layers)};
    if (assign_symbols(p, slot, err) ||
        (p->mcs_given ? size_by_mcs(p, scenario, err) : size_by_bits(p, scenario, err)))
        return err->status;
    slot->bits_per_symbol = transport->bits_per_symbol;
    slot->coded_bits = transport->coded_bits;
    scenario->ofdm = ss_link_ofdm_of(slot->subcarriers, numerology_of(p));
    return p->payload_hex ? check_payload(p->payload_hex, transport->payload_bits, err) : SS_OK;
}

ss_status ss_link_scenario_make(ss_link_scenario *scenario, const ss_link_params *p, uint64_t seed,
                                ss_error *err)
{
    *scenario = (ss_link_scenario){
        .seed = seed,
        .payload_hex = p->payload_hex,
        .rnti = (uint32_t)p->rnti,
        .scrambling_id = (uint32_t)p->scrambling_id,
        .transmissions = (int)p->redundancy_versions.count,
        .fades = p->propagation.profile != SS_CHANNEL_NO_FADING,
        .noise_power = ss_from_db(-p->snr_db),
        .decoder = {(ss_ldpc_algorithm)p->decoder, (int)p->iterations, p->early_stop,
                    (int)lround(p->min_sum_offset * SS_LDPC_LAYERED_ONE)}};
    if (check_combinations(p, err) || choose_slot(p, scenario, err))
        return err->status;
    for (int i = 0; i < scenario->transmissions; i++)
        scenario->versions[i] = (int)p->redundancy_versions.items[i];
    if (p->estimation == SS_LINK_DMRS)
        scenario->estimate_window =
            (int)ss_min(p->averaged_pilots / 2, scenario->slot.subcarriers / 4);
    const ss_channel_setup setup = {.seed = seed,
                                    .rate_hz = p->subcarrier_spacing_hz *
                                               ss_link_fft_size(&scenario->ofdm),
                                    .rate_name = "subcarrier_spacing_hz",
                                    .tx = scenario->slot.layers,
                                    .rx = scenario->slot.rx};
    return ss_channel_propagation_make(&scenario->propagation, &p->propagation, &setup, err);
}

ss_status ss_link_transport_make(ss_link_transport *transport, const ss_link_params *p,
                                 ss_error *err)
{
    ss_link_scenario scenario = {0};
    if (check_combinations(p, err) || choose_slot(p, &scenario, err))
        return err->status;
    *transport = scenario.transport;
    return SS_OK;
}
