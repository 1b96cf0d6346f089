#include "workloads/channel/review.h"

#include "workloads/channel/spec.h"

/* A droop that costs less SNR than this gets no warning. */
#define HARMLESS_DROOP_DB 0.1

/* An input that is scaled to a lower amplitude than this is faint. */
#define FAINT_AMPLITUDE 2

static bool rounds_input(const ss_channel_params *p)
{
    return p->input && p->sample_type == SS_CHANNEL_INT16;
}

/* Says whether the point rounds a faint input of floats. An unscaled array can be judged only when
 * it is sent, because a caller may replace it. */
static bool has_faint_input(const ss_channel_params *p, ss_channel_input *input)
{
    ss_error ignored = {0};
    if (!rounds_input(p) || p->amplitude == 0 || p->amplitude >= FAINT_AMPLITUDE)
        return false;
    if (p->input_array)
        return !isnan(p->amplitude);
    return ss_channel_input_select(input, p, &ignored) == SS_OK &&
           input->recording.type.kind == 'f' &&
           (!isnan(p->amplitude) || ss_channel_input_is_faint(input));
}

static bool separates_equal_links(const ss_channel_params *p)
{
    return p->measure_ber && p->tx_antennas > 1 && p->propagation.profile == SS_CHANNEL_NO_FADING;
}

static bool measures_droop(const ss_channel_params *p, ss_channel_input *input)
{
    if (!p->measure_ber || !p->subcarriers || p->propagation.profile < SS_CHANNEL_FIRST_TDL)
        return false;
    ss_channel_spec spec;
    ss_error ignored = {0};
    if (ss_channel_spec_make(&spec, p, 0, input, &ignored))
        return false;
    const double edge = 0.5 * ss_channel_used_subcarriers(&spec.waveform) / spec.waveform.fft_size;
    return ss_channel_droop_db(&spec.propagation.multipath, edge) > HARMLESS_DROOP_DB;
}

void ss_channel_survey(ss_channel_params *params, ss_channel_input *input,
                       const ss_channel_array *array)
{
    ss_channel_findings *found = &params->findings;
    found->faint_input = found->faint_input || has_faint_input(params, input);
    found->singular = found->singular || separates_equal_links(params);
    found->droops = found->droops || measures_droop(params, input);
    if (params->input_array && rounds_input(params) && isnan(params->amplitude))
        found->array_peak = &array->peak;
}

int ss_channel_review(const void *params, const double greatest[SS_MAX_ARRAYS],
                      const char *warnings[SS_MAX_REVIEW_WARNINGS])
{
    (void)greatest;
    const ss_channel_findings *found = &((const ss_channel_params *)params)->findings;
    int count = 0;
    if (found->faint_input || (found->array_peak && ss_channel_peak_is_faint(*found->array_peak)))
        warnings[count++] = "the input is so faint that int16 rounds it to almost nothing; set "
                            "amplitude = 1000 or so, or sample_type = \"float32\"";
    if (found->singular)
        warnings[count++] = "without fading every link has the gain 1, so the receiver cannot "
                            "separate the transmit antennas; set a profile, such as \"rayleigh\"";
    if (found->droops)
        warnings[count++] = "the fractional-delay filter droops at the band's edges, which makes "
                            "the error rates too high; set used_subcarriers to 0.6 of subcarriers, "
                            "or raise filter_taps";
    return count;
}
