#include "workloads/link/schema.h"

#include "engines/link/mcs.h"
#include "engines/link/scenario.h"

static const char *const waveforms[] = {"qpsk", "16qam", "64qam", "256qam", NULL};

static const char *const estimations[] = {
    [SS_LINK_PERFECT] = "perfect", [SS_LINK_DMRS] = "dmrs", NULL};

static const char *const decoders[] = {
    [SS_LDPC_LAYERED] = "layered", [SS_LDPC_BELIEF_PROPAGATION] = "bp", NULL};

#define FIELD(field) .name = #field, .offset = offsetof(ss_link_params, field)
#define GIVEN(field) .given_offset = offsetof(ss_link_params, field##_given)
#define INTEGER(least, most) .type = SS_PARAM_INTEGER, .min = (least), .max = (most)

const ss_param ss_link_param_table[] = {
    {FIELD(mcs), INTEGER(0, SS_LINK_MCS_ROWS - 1), GIVEN(mcs),
     .help = "The index of the modulation and coding scheme (MCS) in mcs_table. A job needs it, or "
             "else payload_bits and coded_bits"},
    {FIELD(mcs_table), INTEGER(1, SS_LINK_MCS_TABLES), .default_value = "1",
     .default_unless = "payload_bits", GIVEN(mcs_table),
     .help = "The MCS table of TS 38.214: 1 goes up to 64-QAM, 2 to 256-QAM, and 3 has low rates"},
    {FIELD(prbs), INTEGER(1, SS_LINK_MAX_PRBS), .default_value = "25",
     .default_unless = "payload_bits", GIVEN(prbs),
     .help = "The number of physical resource blocks (PRBs), of 12 subcarriers each"},
    {FIELD(payload_bits), INTEGER(1, 2e6), .unit = "bits",
     .help = "The size of a transport block without its CRC, in place of mcs"},
    {FIELD(coded_bits), INTEGER(2, 2e6), .unit = "bits",
     .help = "The coded bits of a transmission, with payload_bits. The slot has the fewest PRBs "
             "that hold them"},
    {FIELD(waveform), .type = SS_PARAM_CHOICE, .choices = waveforms, .default_value = "qpsk",
     .default_unless = "mcs", GIVEN(waveform), .help = "The modulation, with payload_bits"},
    {FIELD(subcarrier_spacing_hz), .type = SS_PARAM_REAL, .default_value = "30000", .min = 15e3,
     .max = 120e3, .unit = "Hz", .help = "The subcarrier spacing: 15, 30, 60 or 120 kHz",
     .hint = "it is in Hz, so 30 kHz is 30e3"},
    {FIELD(symbols), INTEGER(1, SS_LINK_MAX_SYMBOLS), .default_value = "14",
     .help = "The number of OFDM symbols, from the start of the slot and with those of the pilots"},
    {FIELD(dmrs_symbols), .type = SS_PARAM_INTEGERS, .max = SS_LINK_MAX_SYMBOLS - 1,
     .default_value = "[2, 11]", GIVEN(dmrs_symbols),
     .help = "The OFDM symbols that carry pilots (DMRS) and no data, counted from 0"},
    {FIELD(layers), INTEGER(1, SS_LINK_MAX_LAYERS), .default_value = "1",
     .help = "The number of MIMO layers, each of which is sent from its own antenna"},
    {FIELD(rx_antennas), INTEGER(1, SS_CHANNEL_MAX_ANTENNAS),
     .help = "The number of receive antennas, which is at least layers. Default: layers"},
    {FIELD(snr_db), .type = SS_PARAM_REAL, .default_value = "20", .min = -100, .max = 300,
     .unit = "dB",
     .help =
         "The SNR on a used subcarrier at each receive antenna, with all the layers that reach it"},
    SS_CHANNEL_FADING_PARAMS(offsetof(ss_link_params, propagation)),
    SS_CHANNEL_PHASE_NOISE_PARAMS(offsetof(ss_link_params, propagation)),
    {FIELD(estimation), .type = SS_PARAM_CHOICE, .choices = estimations, .default_value = "perfect",
     .help = "The receiver's channel estimate: perfect knows the fading but no frequency offset or "
             "phase noise, and dmrs has only the pilots"},
    {FIELD(averaged_pilots), INTEGER(2, SS_LINK_MAX_SUBCARRIERS / 2.0), .default_value = "6",
     .help =
         "The number of neighbouring pilots that the dmrs estimate averages, which must be even. "
         "A PRB has 6"},
    {FIELD(decoder), .type = SS_PARAM_CHOICE, .choices = decoders, .default_value = "layered",
     .help = "The LDPC decoder: layered offset min-sum, or the slower flooding belief propagation "
             "(bp)"},
    {FIELD(iterations), INTEGER(1, 1000), .default_value = "20",
     .help = "The greatest number of iterations of the LDPC decoder"},
    {FIELD(min_sum_offset), .type = SS_PARAM_REAL, .default_value = "0.5", .max = 8,
     .help = "The offset that the layered decoder takes off the magnitude of each message, as a "
             "log-likelihood ratio. It is rounded to eighths"},
    {FIELD(early_stop), .type = SS_PARAM_BOOL, .default_value = "true",
     .help = "Stop decoding a code block once its parity checks hold"},
    {FIELD(redundancy_versions), .type = SS_PARAM_INTEGERS, .max = SS_LINK_VERSIONS - 1,
     .default_value = "[0]",
     .help = "The redundancy version of each of up to 16 transmissions. A transport block is sent "
             "again while its CRC fails (HARQ)"},
    {FIELD(rnti), INTEGER(0, 65535), .default_value = "1",
     .help = "The radio network temporary identifier (RNTI), which seeds the scrambler"},
    {FIELD(scrambling_id), INTEGER(0, 1023), .default_value = "0",
     .help = "The scrambling identity, which seeds the scrambler and the pilots"},
    {FIELD(payload_hex), .type = SS_PARAM_TEXT,
     .help =
         "The payload of every transport block, as just enough hexadecimal digits with the first "
         "bit highest. Default: random payloads"},
    {FIELD(realizations), INTEGER(1, 1e12), .default_value = "1000",
     .help = "The number of transport blocks, each with its own payload, fading and noise. With "
             "min_errors it is their cap"},
    {FIELD(offset), INTEGER(0, (double)INT64_MAX), .default_value = "0",
     .help = "The index of the first realization, counted from 0, so that a later job can add new "
             "ones"},
    {FIELD(min_errors), INTEGER(0, 1e12), .default_value = "0",
     .help = "End a point after the fewest units that hold this many block errors; 0 computes all "
             "realizations"},
    {FIELD(store), .type = SS_PARAM_BOOL, .default_value = "false", .not_sweepable = true,
     .help = "Store the bits, the symbols and the channel's response of each first transmission"},
    {FIELD(batch), INTEGER(1, 1e12),
     .help =
         "The number of realizations in a unit of work. Default: chosen from the size of the job"},
    {0}};

const char *const ss_link_axes[] = {[SS_LINK_AXIS_REALIZATION] = "realization",
                                    [SS_LINK_AXIS_BIT] = "bit",
                                    [SS_LINK_AXIS_CODED_BIT] = "coded_bit",
                                    [SS_LINK_AXIS_RX] = "rx",
                                    [SS_LINK_AXIS_LAYER] = "layer",
                                    [SS_LINK_AXIS_SYMBOL] = "symbol",
                                    [SS_LINK_AXIS_SUBCARRIER] = "subcarrier",
                                    NULL};

/* A stored array has the realizations, and then the axes that follow its type. */
#define STORED(stored_type, ...)                                                                   \
    .role = SS_ARRAY_HYPERSLABS, .type = (stored_type), .units = "1",                              \
    .axes = {SS_LINK_AXIS_REALIZATION, __VA_ARGS__}
#define GRID SS_LINK_AXIS_SYMBOL, SS_LINK_AXIS_SUBCARRIER
#define COUNT .type = SS_TYPE_I64, .units = "1"
#define RATIO .type = SS_TYPE_F64, .units = "1"

const ss_array ss_link_arrays[] = {
    [SS_LINK_PAYLOAD] = {"payload", STORED(SS_TYPE_BYTE, SS_LINK_AXIS_BIT), .ndim = 2,
                         .long_name = "payload bits (with store)"},
    [SS_LINK_CODED] = {"coded", STORED(SS_TYPE_BYTE, SS_LINK_AXIS_CODED_BIT), .ndim = 2,
                       .long_name =
                           "coded bits of the first transmission, before scrambling (with store)"},
    [SS_LINK_LLR] = {"llr", STORED(SS_TYPE_F32, SS_LINK_AXIS_CODED_BIT), .ndim = 2,
                     .long_name = "log-likelihood ratio ln P(0) / P(1) of each coded bit, "
                                  "descrambled and clipped at +-128 (with store)"},
    [SS_LINK_TRANSMITTED] = {"transmitted", STORED(SS_TYPE_C64, SS_LINK_AXIS_LAYER, GRID),
                             .ndim = 4,
                             .long_name =
                                 "transmitted data of unit power, and pilots (with store)"},
    [SS_LINK_RECEIVED] = {"received", STORED(SS_TYPE_C64, SS_LINK_AXIS_RX, GRID), .ndim = 4,
                          .long_name = "received resource elements (with store)"},
    [SS_LINK_RESPONSE] = {"response",
                          STORED(SS_TYPE_C64, SS_LINK_AXIS_RX, SS_LINK_AXIS_LAYER, GRID), .ndim = 5,
                          .long_name = "true frequency response of the fading, in the middle of "
                                       "each OFDM symbol (with store)"},
    [SS_LINK_BLOCKS] = {"blocks", COUNT, .long_name = "transport blocks", .on_terminal = true},
    [SS_LINK_BLOCK_ERRORS] = {"block_errors", COUNT, .on_terminal = true,
                              .long_name =
                                  "transport blocks that are wrong after their last transmission"},
    [SS_LINK_BLER] = {"bler", RATIO, .on_terminal = true,
                      .long_name = "block error rate (BLER) after the last transmission"},
    [SS_LINK_BLER_LOW] = {"bler_low", RATIO,
                          .long_name = "lower end of the BLER's 95% Wilson interval"},
    [SS_LINK_BLER_HIGH] = {"bler_high", RATIO,
                           .long_name = "upper end of the BLER's 95% Wilson interval"},
    [SS_LINK_FIRST_BLER] = {"first_bler", RATIO,
                            .long_name = "block error rate after the first transmission"},
    [SS_LINK_BER] = {"ber", RATIO, .long_name = "bit error rate of the final payloads",
                     .on_terminal = true},
    [SS_LINK_UNDETECTED_ERRORS] = {"undetected_errors", COUNT,
                                   .long_name = "wrong transport blocks whose CRC held"},
    [SS_LINK_TRANSMISSIONS] = {"transmissions", COUNT,
                               .long_name = "slots sent, with the retransmissions"},
    [SS_LINK_THROUGHPUT] = {"throughput", RATIO, .on_terminal = true, .decimals = 4,
                            .long_name = "right transport blocks divided by transmissions"},
    [SS_LINK_THROUGHPUT_BPS] =
        {"throughput_bps", .type = SS_TYPE_F64, .units = "bit/s",
         .long_name = "rate of right payload bits, with a transmission in every slot"},
    [SS_LINK_MEAN_ITERATIONS] = {"mean_iterations", RATIO, .on_terminal = true, .decimals = 2,
                                 .long_name = "mean iterations in a decoding of a code block"},
    [SS_LINK_TRANSPORT_BLOCK_BITS] = {"transport_block_bits", COUNT,
                                      .long_name = "payload bits of a transport block"},
    [SS_LINK_TRANSMITTED_BITS] = {"transmitted_bits", COUNT, .long_name = "coded bits in one slot"},
    [SS_LINK_BITS_PER_SYMBOL] = {"bits_per_symbol", COUNT,
                                 .long_name = "coded bits in a QAM symbol"},
    [SS_LINK_BASE_GRAPH] = {"base_graph", COUNT, .long_name = "base graph of the LDPC code"},
    [SS_LINK_LIFTING] = {"lifting", COUNT, .long_name = "lifting size of the LDPC code"},
    [SS_LINK_CODE_BLOCKS] = {"code_blocks", COUNT, .long_name = "code blocks in a transport block"},
    {0}};
