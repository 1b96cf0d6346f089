/* Hybrid automatic repeat request (HARQ): after each transmission, a transport block either ends
 * and is counted, or waits to be sent again. */
#pragma once

#include "engines/link/segmentation.h"

/* The counts of a unit are integers, so the order in which they are added does not matter. */
typedef struct {
    uint64_t block_errors, first_errors, undetected_errors, bit_errors;
    uint64_t retransmissions;
    uint64_t iterations; /* The sum over all decodings of code blocks. */
} ss_link_counts;

/* An item of the `score` kernel takes this many realizations, which then share its atomic
 * additions. */
enum { SS_LINK_SCORED_TOGETHER = 8 };

typedef struct {
    ss_link_transport transport;
    int realizations;
    bool is_first, is_last;     /* This says which transmission has been decoded. */
    const uint32_t *decoded;    /* The transport blocks, as `join` makes them. */
    const uint32_t *remainders; /* The CRCs of their payloads. */
    const uint32_t *iterations; /* As [realization][block]. */
    const ss_link_comparison *comparisons;
    uint8_t *ended; /* A flag for each realization. The first transmission sets all. */
    ss_link_counts *counts;
} ss_link_score_args;

/* Zeros pass every CRC, and they are what a decoder decides when it has heard nothing. So, like
 * real receivers, this does not take them for a block unless they were sent. */
SS_INLINE bool ss_link_is_accepted(const ss_link_score_args *args, int realization)
{
    const ss_link_transport *transport = &args->transport;
    const ss_link_comparison comparison = args->comparisons[realization];
    const uint32_t crc =
        ss_bits_word(args->decoded + (size_t)realization * ss_link_transport_words(transport),
                     transport->payload_bits);
    return crc == args->remainders[realization] && (comparison.has_ones || !comparison.bit_errors);
}

SS_INLINE void ss_link_score_block(const ss_link_score_args *args, int realization,
                                   ss_link_counts *counts)
{
    const uint64_t bit_errors = args->comparisons[realization].bit_errors;
    const bool accepted = ss_link_is_accepted(args, realization), wrong = !accepted || bit_errors;
    for (int block = 0; block < args->transport.blocks; block++)
        counts->iterations += args->iterations[realization * args->transport.blocks + block];
    counts->first_errors += args->is_first && wrong;
    args->ended[realization] = accepted || args->is_last;
    if (accepted || args->is_last) {
        counts->block_errors += wrong;
        counts->undetected_errors += accepted && wrong;
        counts->bit_errors += bit_errors;
    } else {
        counts->retransmissions++;
    }
}

SS_INLINE void ss_link_add_count(uint64_t *to, uint64_t count)
{
    if (count)
        ss_atomic_add(to, count);
}

SS_INLINE void ss_link_add_counts(ss_link_counts *to, const ss_link_counts *more)
{
    ss_link_add_count(&to->block_errors, more->block_errors);
    ss_link_add_count(&to->first_errors, more->first_errors);
    ss_link_add_count(&to->undetected_errors, more->undetected_errors);
    ss_link_add_count(&to->bit_errors, more->bit_errors);
    ss_link_add_count(&to->retransmissions, more->retransmissions);
    ss_link_add_count(&to->iterations, more->iterations);
}

SS_INLINE void ss_link_score_item(const ss_link_score_args *args, uint32_t item)
{
    ss_link_counts counts = {0, 0, 0, 0, 0, 0};
    const int first = (int)item * SS_LINK_SCORED_TOGETHER;
    for (int i = first; i < first + SS_LINK_SCORED_TOGETHER && i < args->realizations; i++)
        if (args->is_first || !args->ended[i])
            ss_link_score_block(args, i, &counts);
    ss_link_add_counts(args->counts, &counts);
}
