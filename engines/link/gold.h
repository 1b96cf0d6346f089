/* The Gold sequence of 3GPP TS 38.211, section 5.2.1, which scrambles the data and makes the
 * pilots. */
#pragma once

#include <stdint.h>

/* Fills `words` words with the sequence that starts from the standard's c_init, packed as
 * math/bits.h describes. */
void ss_link_gold_sequence(uint32_t start, int words, uint32_t *bits);
