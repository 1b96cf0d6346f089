/* The parameters, axes and arrays of the `link` workload. */
#pragma once

#include "core/workload.h"
#include "engines/channel/propagation.h"

typedef enum { SS_LINK_PERFECT, SS_LINK_DMRS } ss_link_estimation;

/* The likely mistakes that any point of a job makes, which review.h finds and reports. */
typedef struct {
    double code_rate; /* The greatest of any point, with its CRC and over all its transmissions. */
    bool sends_zeros, lacks_payload_version, rounds_offset;
    bool ignores_rotation; /* A perfect estimate meets a CFO or Wiener phase noise. */
} ss_link_findings;

/* ss_link_param_table describes these, and core/params.h says what one without a value holds. */
typedef struct {
    ss_channel_propagation_params propagation;
    const char *payload_hex;
    ss_param_list dmrs_symbols, redundancy_versions;
    double subcarrier_spacing_hz, snr_db, min_sum_offset;
    int64_t mcs, mcs_table, prbs, payload_bits, coded_bits, symbols, layers, rx_antennas;
    int64_t averaged_pilots, iterations, rnti, scrambling_id;
    int64_t realizations, offset, batch, min_errors;
    int waveform; /* Choice m has 2 (m + 1) bits in a symbol. */
    int estimation, decoder;
    bool early_stop, store;
    bool mcs_given, mcs_table_given, prbs_given, waveform_given, dmrs_symbols_given;
    ss_link_findings findings; /* This is no parameter. */
} ss_link_params;

enum {
    SS_LINK_AXIS_REALIZATION,
    SS_LINK_AXIS_BIT,
    SS_LINK_AXIS_CODED_BIT,
    SS_LINK_AXIS_RX,
    SS_LINK_AXIS_LAYER,
    SS_LINK_AXIS_SYMBOL,
    SS_LINK_AXIS_SUBCARRIER
};

enum {
    SS_LINK_PAYLOAD,
    SS_LINK_CODED,
    SS_LINK_LLR,
    SS_LINK_TRANSMITTED,
    SS_LINK_RECEIVED,
    SS_LINK_RESPONSE,
    SS_LINK_BLOCKS, /* The summaries start here. */
    SS_LINK_BLOCK_ERRORS,
    SS_LINK_BLER,
    SS_LINK_BLER_LOW,
    SS_LINK_BLER_HIGH,
    SS_LINK_FIRST_BLER,
    SS_LINK_BER,
    SS_LINK_UNDETECTED_ERRORS,
    SS_LINK_TRANSMISSIONS,
    SS_LINK_THROUGHPUT,
    SS_LINK_THROUGHPUT_BPS,
    SS_LINK_MEAN_ITERATIONS,
    SS_LINK_TRANSPORT_BLOCK_BITS,
    SS_LINK_TRANSMITTED_BITS,
    SS_LINK_BITS_PER_SYMBOL,
    SS_LINK_BASE_GRAPH,
    SS_LINK_LIFTING,
    SS_LINK_CODE_BLOCKS
};

extern const ss_param ss_link_param_table[];
extern const char *const ss_link_axes[];
extern const ss_array ss_link_arrays[];
