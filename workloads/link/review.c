#include "workloads/link/review.h"

#include "workloads/link/spec.h"

#include <string.h>

/* Versions 1 and 2 start among the parity bits, and seldom reach the payload. */
static bool sends_payload(const ss_link_params *p)
{
    for (size_t i = 0; i < p->redundancy_versions.count; i++)
        if (p->redundancy_versions.items[i] == 0 || p->redundancy_versions.items[i] == 3)
            return true;
    return false;
}

/* Returns the payload with the shorter CRC, over the coded bits of all transmissions. It is 0 for a
 * point that will be refused. */
static double code_rate(const ss_link_params *p)
{
    ss_link_transport transport;
    ss_error ignored = {0};
    if (ss_link_transport_make(&transport, p, &ignored))
        return 0;
    return (transport.payload_bits + 16) /
           (transport.coded_bits * (double)p->redundancy_versions.count);
}

static bool is_all_zeros(const char *digits)
{
    return digits && !digits[strspn(digits, "0")];
}

static bool rotates(const ss_channel_propagation_params *propagation)
{
    return propagation->frequency_offset_hz != 0 ||
           propagation->phase_noise == SS_CHANNEL_WIENER_PHASE;
}

void ss_link_survey(void *state, void *params)
{
    (void)state;
    ss_link_params *p = params;
    ss_link_findings *found = &p->findings;
    found->code_rate = fmax(found->code_rate, code_rate(p));
    found->sends_zeros |= is_all_zeros(p->payload_hex);
    found->lacks_payload_version |= !sends_payload(p);
    found->ignores_rotation |= p->estimation == SS_LINK_PERFECT && rotates(&p->propagation);
    found->rounds_offset |=
        p->decoder == SS_LDPC_LAYERED && fmod(p->min_sum_offset * SS_LDPC_LAYERED_ONE, 1) != 0;
}

int ss_link_review(const void *params, const double greatest[SS_MAX_ARRAYS],
                   const char *warnings[SS_MAX_REVIEW_WARNINGS])
{
    const ss_link_params *p = params;
    const ss_link_findings *found = &p->findings;
    const bool all_fail = greatest[SS_LINK_THROUGHPUT] == 0;
    int count = 0;
    /* TS 38.214 lets a receiver give up above a rate of 0.95. */
    if (found->code_rate > (all_fail ? 0.95 : 1))
        warnings[count++] = p->mcs_given ? "the code rate with the CRC is above 0.95, which is too "
                                           "high to decode; raise prbs or symbols, or lower mcs"
                                         : "the code rate with the CRC is above 0.95, which is too "
                                           "high to decode; raise coded_bits";
    else if (found->sends_zeros)
        warnings[count++] = "a decoder that hears nothing also decides zeros, so these error rates "
                            "are too low; remove payload_hex";
    if (all_fail && found->lacks_payload_version)
        warnings[count++] = "no block was decoded, and versions 1 and 2 alone seldom can be; start "
                            "redundancy_versions with 0";
    if (all_fail && found->ignores_rotation)
        warnings[count++] =
            "no block was decoded, and a perfect estimate does not follow a frequency "
            "offset or phase noise; set estimation = \"dmrs\", or raise snr_db";
    if (found->rounds_offset)
        warnings[count++] =
            "the layered decoder has rounded min_sum_offset to a multiple of 0.125; give "
            "such a multiple";
    return count;
}
