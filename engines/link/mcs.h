/* The modulation and coding schemes (MCS) and transport block sizes of 3GPP TS 38.214, section
 * 5.1.3. */
#pragma once

#include "core/portable.h"

/* Every target rate is a whole multiple of 1 / SS_LINK_RATE_ONE. */
enum { SS_LINK_MCS_TABLES = 3, SS_LINK_MCS_ROWS = 29, SS_LINK_RATE_ONE = 2048 };

typedef struct {
    int bits_per_symbol; /* This is 0 in a row that the table lacks. */
    int rate;            /* The target code rate times SS_LINK_RATE_ONE. */
} ss_link_mcs;

extern const ss_link_mcs ss_link_mcs_tables[SS_LINK_MCS_TABLES][SS_LINK_MCS_ROWS];

/* Returns the size of the transport block for physical resource blocks (PRBs) that each have
 * `prb_elements` resource elements for data. */
int ss_link_payload_bits(ss_link_mcs mcs, int prbs, int prb_elements, int layers);
