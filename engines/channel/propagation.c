#include "engines/channel/propagation.h"

#include "core/text.h"
#include "math/special.h"

/* By default, white phase noise has the variance of one Wiener increment at this linewidth. The two
 * factors are those with which OpenAirInterface's GPU code sets that variance. */
#define DEFAULT_WHITE_LINEWIDTH_HZ (1e-5 * 300)

const char *const ss_channel_profile_names[] = {
    [SS_CHANNEL_NO_FADING] = "none",
    [SS_CHANNEL_RAYLEIGH] = "rayleigh",
    [SS_CHANNEL_RICE] = "rice",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_TDL_A] = "TDL-A",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_TDL_B] = "TDL-B",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_TDL_C] = "TDL-C",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_TDL_D] = "TDL-D",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_TDL_E] = "TDL-E",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_TDLA30] = "TDLA30",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_TDLB100] = "TDLB100",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_TDLC300] = "TDLC300",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_EPA] = "EPA",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_EVA] = "EVA",
    [SS_CHANNEL_FIRST_TDL + SS_CHANNEL_ETU] = "ETU",
    NULL};

const char *const ss_channel_phase_noise_names[] = {[SS_CHANNEL_NO_PHASE_NOISE] = "none",
                                                    [SS_CHANNEL_WHITE_PHASE] = "white",
                                                    [SS_CHANNEL_WIENER_PHASE] = "wiener",
                                                    NULL};

/* Refuses parameters that contradict each other or have no effect. A setting of one `profile` or
 * `phase_noise` is allowed when the job chooses another, because that choice may be swept. */
static ss_status check_combinations(const ss_channel_propagation_params *p, ss_error *err)
{
    const bool no_profile = !p->profile_given, no_phase_noise = !p->phase_noise_given;
    const ss_param_rule rules[] = {
        {p->filter_taps % 2 != 0, "filter_taps", "must be even"},
        {no_profile && p->doppler_hz > 0, "doppler_hz",
         "needs a profile; for a carrier frequency offset without fading, set frequency_offset_hz"},
        {no_profile && p->delay_spread_s != SS_CHANNEL_DEFAULT_DELAY_SPREAD, "delay_spread_s",
         "needs a profile"},
        {no_profile && p->tx_correlation > 0, "tx_correlation", "needs a profile"},
        {no_profile && p->rx_correlation > 0, "rx_correlation", "needs a profile"},
        {no_profile && !isnan(p->rice_k_db), "rice_k_db", "needs profile = \"rice\""},
        {p->profile == SS_CHANNEL_RICE && isnan(p->rice_k_db), "profile",
         "\"rice\" needs rice_k_db"},
        {no_phase_noise && !isnan(p->phase_std_rad), "phase_std_rad",
         "needs phase_noise = \"white\""},
        {no_phase_noise && !isnan(p->linewidth_hz), "linewidth_hz",
         "needs phase_noise = \"wiener\""},
        {p->phase_noise == SS_CHANNEL_WIENER_PHASE && isnan(p->linewidth_hz), "phase_noise",
         "\"wiener\" needs linewidth_hz"}};
    return ss_param_check_rules(rules, SS_COUNT(rules), err);
}

static ss_status check_frequencies(const ss_channel_propagation_params *p,
                                   const ss_channel_setup *setup, ss_error *err)
{
    const double half = setup->rate_hz / 2;
    const char *beyond = p->doppler_hz > half                  ? "doppler_hz"
                         : fabs(p->frequency_offset_hz) > half ? "frequency_offset_hz"
                         : p->linewidth_hz > half              ? "linewidth_hz"
                                                               : NULL;
    if (beyond)
        return ss_refuse_parameter(
            err, beyond, "%s is beyond half the sample rate (%s Hz); reduce it, or raise %s",
            beyond, ss_format_real(half).text, setup->rate_name);
    return SS_OK;
}

static ss_channel_profile profile_of(const ss_channel_propagation_params *p)
{
    return p->profile >= SS_CHANNEL_FIRST_TDL
               ? ss_channel_profiles[p->profile - SS_CHANNEL_FIRST_TDL]
               : ss_channel_flat_profile(p->profile, p->rice_k_db);
}

static void choose_multipath(ss_channel_propagation *propagation,
                             const ss_channel_propagation_params *p, const ss_channel_setup *setup)
{
    const ss_channel_profile profile = profile_of(p);
    ss_channel_multipath *multipath = &propagation->multipath;
    *multipath = (ss_channel_multipath){
        .fading = ss_channel_fading_of(&profile, setup->seed, p->doppler_hz / setup->rate_hz,
                                       (int)p->sinusoids),
        .delay_filter_taps = (int)p->filter_taps,
        .tx_correlation = p->tx_correlation,
        .rx_correlation = p->rx_correlation};
    multipath->fading.tx = setup->tx;
    multipath->fading.rx = setup->rx;
    for (int path = 0; path < profile.paths; path++) {
        propagation->path_delays_s[path] =
            profile.delays[path] * (profile.normalised ? p->delay_spread_s : 1e-9);
        multipath->delays[path] = propagation->path_delays_s[path] * setup->rate_hz;
    }
}

static ss_status check_longest_delay(const ss_channel_multipath *multipath,
                                     const ss_channel_propagation_params *p,
                                     const ss_channel_setup *setup, ss_error *err)
{
    const double longest = ceil(ss_channel_longest_delay(multipath) - SS_CHANNEL_DELAY_TOLERANCE);
    if (longest <= SS_CHANNEL_MAX_DELAY)
        return SS_OK;
    const bool scaled = profile_of(p).normalised;
    const char *name = scaled ? "delay_spread_s" : setup->rate_name;
    return ss_refuse_parameter(err, name,
                               "at a sample rate of %s Hz the longest path is %.0f samples late, "
                               "and the limit is %d; %s%s%s",
                               ss_format_real(setup->rate_hz).text, longest, SS_CHANNEL_MAX_DELAY,
                               scaled ? "" : "lower ", name,
                               scaled ? " is in seconds, so 100 ns is 100e-9" : "");
}

static void choose_impairments(ss_channel_propagation *propagation,
                               const ss_channel_propagation_params *p,
                               const ss_channel_setup *setup)
{
    /* This is the variance of a Wiener increment for each Hz of linewidth. */
    const double per_hz = 2 * SS_PI / setup->rate_hz;
    const double white_rad =
        isnan(p->phase_std_rad) ? sqrt(DEFAULT_WHITE_LINEWIDTH_HZ * per_hz) : p->phase_std_rad;
    /* The CFO is scaled by 2^63 and then doubled, because half a cycle times 2^64 would overflow
     * llround. */
    propagation->impairments = (ss_channel_impairments){
        .seed = setup->seed,
        .cfo = 2 * (uint64_t)llround(ldexp(p->frequency_offset_hz / setup->rate_hz, 63)),
        .white_phase_rad = p->phase_noise == SS_CHANNEL_WHITE_PHASE ? (float)white_rad : 0};
    propagation->wiener_increment_rad =
        p->phase_noise == SS_CHANNEL_WIENER_PHASE ? sqrt(p->linewidth_hz * per_hz) : 0;
}

ss_status ss_channel_propagation_make(ss_channel_propagation *propagation,
                                      const ss_channel_propagation_params *params,
                                      const ss_channel_setup *setup, ss_error *err)
{
    if (check_combinations(params, err) || check_frequencies(params, setup, err))
        return err->status;
    choose_multipath(propagation, params, setup);
    if (check_longest_delay(&propagation->multipath, params, setup, err))
        return err->status;
    propagation->layout = ss_channel_filter_layout(&propagation->multipath);
    choose_impairments(propagation, params, setup);
    return SS_OK;
}

ss_status ss_channel_propagation_wiener_phase(const ss_channel_propagation *propagation,
                                              ss_device *device, const ss_channel_engine *engine,
                                              ss_buffer *phases, ss_channel_apply_args *args,
                                              ss_error *err)
{
    const size_t count = (size_t)args->span.realizations * ss_channel_phase_pitch(&args->span);
    if (propagation->wiener_increment_rad == 0)
        return SS_OK;
    if (ss_buffer_reserve(device, phases, count * sizeof(float), err))
        return err->status;
    args->phases = phases->data;
    const ss_channel_wiener_args wiener = {
        propagation->impairments.seed, propagation->wiener_increment_rad, args->span, phases->data};
    return engine->make_wiener_phase(device, &wiener, count / SS_CHANNEL_BRIDGE_SAMPLES, err);
}

double ss_channel_propagation_wiener_bytes(const ss_channel_propagation *propagation,
                                           double samples)
{
    return propagation->wiener_increment_rad > 0
               ? sizeof(float) * (samples + SS_CHANNEL_BRIDGE_SAMPLES)
               : 0;
}
