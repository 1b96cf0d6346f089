#include "workloads/detect/spec.h"

#include "engines/acquire/engine.h"
#include "engines/acquire/threshold.h"
#include "engines/channel/fader.h"
#include "engines/channel/profiles.h"
#include "math/special.h"

#include <inttypes.h>

enum {
    MAX_SAMPLES = 1 << 26, /* The limit on the samples of one trial. */
    SINUSOIDS = 32         /* The sinusoids that make up the fading gain. */
};

static int64_t coherent_ms_of(const ss_detect_params *params)
{
    const ss_gnss_signal *signal = &ss_gnss_signals[params->signal];
    const int default_ms = ss_gnss_default_coherent_ms(signal, SS_DETECT_DEFAULT_COHERENT_MS);
    return params->coherent_ms ? params->coherent_ms : default_ms;
}

/* Refuses parameters that contradict each other. As in `channel`, a fading parameter is accepted
 * whenever `fading` is set, even to a model that ignores it, so that `fading` can be swept. */
static ss_status check_combinations(const ss_detect_params *params, ss_error *err)
{
    const ss_param_rule rules[] = {
        {!params->fading_given && !isnan(params->rice_k_db), "rice_k_db",
         "needs fading = \"rice\""},
        {params->fading == SS_CHANNEL_RICE && isnan(params->rice_k_db), "fading",
         "\"rice\" needs rice_k_db"},
        {!params->fading_given && params->fading_doppler_hz > 0, "fading_doppler_hz",
         "needs fading = \"rayleigh\" or \"rice\""},
        {params->dwell_ms && params->noncoherent, "dwell_ms", "and noncoherent exclude each other"},
        {params->dwell_ms % coherent_ms_of(params) != 0, "dwell_ms",
         "must be a multiple of coherent_ms"}};
    return ss_param_check_rules(rules, SS_COUNT(rules), err);
}

/* Checks the point against its signal, and gives the samples in a code period. */
static ss_status choose_period(const ss_detect_params *params, int *period, ss_error *err)
{
    const ss_gnss_signal *signal = &ss_gnss_signals[params->signal];
    const double rate_hz = isnan(params->sample_rate) ? fmax(SS_DETECT_DEFAULT_RATE_HZ,
                                                             ss_gnss_least_default_rate_hz(signal))
                                                      : params->sample_rate;
    *period = ss_gnss_search_samples_per_ms(signal, rate_hz) * signal->modulation.period_ms;
    if (*period < signal->modulation.subchips || *period > SS_ACQUIRE_MAX_PERIOD)
        return ss_refuse_parameter(
            err, "sample_rate", "sample_rate must be from %g to %g Hz for %s, not %g",
            ss_gnss_subchip_rate_hz(&signal->modulation),
            fmin(1e9, 1000.0 * SS_ACQUIRE_MAX_PERIOD / signal->modulation.period_ms), signal->name,
            rate_hz);
    if (ss_gnss_check_prn(signal, "prn", (int)params->prn, err))
        return err->status;
    return ss_gnss_check_coherent_ms(signal, (int)params->prn, coherent_ms_of(params), err);
}

static ss_status choose_grid(const ss_detect_params *params, int period, ss_acquire_grid *grid,
                             ss_error *err)
{
    const ss_gnss_signal *signal = &ss_gnss_signals[params->signal];
    const int64_t intervals =
        params->dwell_ms ? params->dwell_ms / coherent_ms_of(params) : params->noncoherent;
    *grid =
        (ss_acquire_grid){.period = period,
                          .coherent = (int)coherent_ms_of(params) / signal->modulation.period_ms,
                          .noncoherent = (int)intervals,
                          .oversampling = (int)params->doppler_oversampling};
    ss_acquire_set_signal(grid, signal);
    grid->modulation = ss_gnss_modulation_of(signal, (int)params->prn);
    ss_acquire_cover_doppler(grid, -params->doppler_max_hz, params->doppler_max_hz);
    if (ss_acquire_snapshot_samples(grid) > MAX_SAMPLES)
        return ss_refuse_parameter(
            err,
            params->dwell_ms ? "dwell_ms"
            : intervals > 1  ? "noncoherent"
                             : "coherent_ms",
            "a trial lasts %s, which is %" PRId64 " samples at this sample_rate; the limit is %d",
            params->dwell_ms ? "dwell_ms + coherent_ms" : "(noncoherent + 1) * coherent_ms",
            ss_acquire_snapshot_samples(grid), MAX_SAMPLES);
    if (grid->bins > SS_ACQUIRE_MAX_BINS)
        return ss_refuse_parameter(err, "doppler_max_hz",
                                   "doppler_max_hz gives %d Doppler bins, which coherent_ms and "
                                   "doppler_oversampling put %g Hz apart; the limit is %d",
                                   grid->bins, ss_acquire_doppler_hz(grid, 1), SS_ACQUIRE_MAX_BINS);
    return SS_OK;
}

/* Sets the grid and the code. A threshold of NaN tells ss_detect_spec_complete to compute it again.
 */
static void choose_search(ss_detect_spec *spec, const ss_acquire_grid *grid)
{
    const ss_detect_params *params = spec->params;
    const bool same = ss_acquire_grids_are_equal(grid, &spec->scenario.grid);
    ss_acquire_plan_layout(&spec->subband_plan, grid, params->method);
    const ss_gnss_signal *signal = &ss_gnss_signals[params->signal];
    const bool same_code = signal == spec->signal && params->prn == spec->prn;
    if (!same_code)
        spec->scenario.code = ss_gnss_code_of(signal, (int)params->prn);
    if (!same || !same_code || params->false_alarm != spec->false_alarm)
        spec->scenario.threshold = NAN;
    if (!same)
        spec->scenario.replica_lead = ss_acquire_replica_lead(grid);
    spec->scenario.grid = *grid;
    spec->false_alarm = params->false_alarm;
    spec->signal = signal;
    spec->prn = params->prn;
}

static void choose_signal(ss_detect_scenario *scenario, const ss_detect_params *params,
                          uint64_t seed)
{
    scenario->seed = seed;
    scenario->doppler_max_hz = params->doppler_max_hz;
    scenario->min_sin_elevation = sin(params->elevation_min_deg * (SS_PI / 180));
    scenario->amplitude = ss_gnss_amplitude(&scenario->grid.modulation, params->cn0_dbhz,
                                            ss_acquire_sample_rate_hz(&scenario->grid));
    scenario->data_bits = params->data_bits;
    scenario->dipole = params->antenna == SS_DETECT_DIPOLE;
}

/* Returns the flat fading channel. Its line-of-sight ray arrives from the side and so has no
 * Doppler of its own, because the trial's true Doppler already includes that. */
static ss_channel_multipath multipath_of(const ss_detect_params *params, double rate_hz,
                                         uint64_t seed)
{
    const ss_channel_profile profile = ss_channel_flat_profile(params->fading, params->rice_k_db);
    ss_channel_multipath multipath = {
        .fading =
            ss_channel_fading_of(&profile, seed, params->fading_doppler_hz / rate_hz, SINUSOIDS)};
    multipath.fading.from_side = true;
    return multipath;
}

/* Returns the oscillator's phase noise as a process for the fGn engine. The clock's error in
 * seconds is c B(t), where B is fractional Brownian motion with the Hurst exponent H. The error's
 * second difference over 1 s has the variance c^2 (4 - 4^H), which is twice the Allan variance. The
 * engine counts time in samples, so its path is also scaled by the sample rate to the power -H. */
static ss_fgn_spec clock_of(const ss_detect_params *params, const ss_acquire_grid *grid,
                            uint64_t seed)
{
    const double hurst = params->clock_hurst,
                 c = params->allan_deviation * sqrt(2 / (4 - pow(4, hurst)));
    const int length =
        ss_channel_phase_pitch(&(ss_channel_span){.count = (int)ss_acquire_snapshot_samples(grid)});
    return (ss_fgn_spec){.hurst = hurst,
                         .length = length,
                         .size = ss_fgn_size(length),
                         .cumulative = true,
                         .scale = 2 * SS_PI * grid->modulation.carrier_hz * c *
                                  pow(ss_acquire_sample_rate_hz(grid), -hurst),
                         .seed = seed};
}

ss_status ss_detect_spec_make(ss_detect_spec *spec, const ss_detect_params *params, uint64_t seed,
                              ss_error *err)
{
    ss_acquire_grid grid;
    int period;
    if (check_combinations(params, err) || choose_period(params, &period, err) ||
        choose_grid(params, period, &grid, err))
        return err->status;
    spec->params = params;
    choose_search(spec, &grid);
    choose_signal(&spec->scenario, params, seed);
    spec->multipath = multipath_of(params, ss_acquire_sample_rate_hz(&grid), seed);
    spec->clock = clock_of(params, &grid, seed);
    return SS_OK;
}

void ss_detect_spec_complete(ss_detect_spec *spec)
{
    ss_acquire_plan_weights(&spec->subband_plan);
    ss_detect_scenario *scenario = &spec->scenario;
    if (isnan(scenario->threshold))
        scenario->threshold =
            ss_acquire_threshold(&scenario->grid, &scenario->code,
                                 (int)ss_acquire_delay_count(&scenario->grid), spec->false_alarm);
}

double ss_detect_trial_workspace_bytes(const ss_detect_spec *spec, const ss_device_budget *budget)
{
    const ss_acquire_grid *grid = &spec->scenario.grid;
    const ss_channel_filter layout = ss_channel_filter_layout(&spec->multipath);
    const double samples = (double)ss_acquire_snapshot_samples(grid);
    const double search = ss_acquire_workspace_bytes(&spec->subband_plan, budget) +
                          sizeof(ss_acquire_bin_stats) * grid->bins;
    const double clock = spec->clock.scale > 0 ? spec->clock.length + spec->clock.size : 0;
    /* A trial has two searches, and three arrays of samples: its signal and its two snapshots. */
    return 2 * search + 3 * sizeof(ss_complex) * samples + sizeof(float) * clock +
           ss_channel_fader_workspace_bytes(&spec->multipath, &layout, samples);
}

int ss_detect_chunk_trials(const ss_detect_spec *spec, const ss_device_budget *budget)
{
    const double fitting = budget->workspace_bytes / ss_detect_trial_workspace_bytes(spec, budget);
    /* Each trial has two snapshots. A power of two divides a full trial batch into equal chunks. */
    return 1 << ilogb(fmax(1, fmin(fitting, SS_ACQUIRE_MAX_SNAPSHOTS / 2.0)));
}
