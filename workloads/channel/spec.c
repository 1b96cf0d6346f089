#include "workloads/channel/spec.h"

#include "math/special.h"

#include <inttypes.h>

/* A cyclic prefix must cover the longest path, plus one sample for each of the `filter_taps` beyond
 * this number. */
enum { UNCOVERED_FILTER_TAPS = 16 };

#define STORES_NOTHING "leaves the number of realizations open, so none can be stored; set "

/* Refuses parameters that contradict each other or have no effect. */
static ss_status check_combinations(const ss_channel_params *p, ss_error *err)
{
    const bool recorded = p->input != NULL;
    const ss_param_rule rules[] = {
        {recorded && p->waveform >= 0, "waveform",
         "and input exclude each other; remove one of them"},
        {recorded && p->subcarriers, "subcarriers",
         "applies only to a waveform, and input is sent as it is; remove one of them"},
        {recorded && p->measure_ber, "measure_ber",
         "needs a waveform, because the bits of an input are not known"},
        {!recorded && p->datatype, "datatype", "needs an input"},
        {p->input_array && p->datatype, "datatype",
         "is for files, and input is an array; remove datatype"},
        {p->sample_type == SS_CHANNEL_FLOAT32 && p->rounding == SS_CHANNEL_TRUNCATE, "rounding",
         "applies only to int16, and sample_type is \"float32\"; remove one of them"},
        {p->waveform == SS_CHANNEL_CONSTANT && p->subcarriers, "subcarriers",
         "needs a QAM waveform"},
        {p->waveform == SS_CHANNEL_CONSTANT && p->measure_ber, "measure_ber",
         "needs a QAM waveform"},
        {p->amplitude < 1e-3 && p->measure_ber, "measure_ber",
         "needs an amplitude of 0.001 or more"},
        {p->cyclic_prefix && !p->subcarriers, "cyclic_prefix", "needs subcarriers"},
        {p->cyclic_prefix > p->subcarriers, "cyclic_prefix", "cannot be longer than subcarriers"},
        {p->min_errors && !p->measure_ber, "min_errors",
         "counts bit errors, so it needs measure_ber = true"},
        {p->min_errors && p->store, "min_errors", STORES_NOTHING "store = false"},
        {p->min_errors && p->store_transmitted, "min_errors",
         STORES_NOTHING "store_transmitted = false"},
        {p->min_errors && p->store_gains, "min_errors", STORES_NOTHING "store_gains = false"},
        {!isnan(p->snr_db) && !isnan(p->noise_power), "snr_db",
         "and noise_power exclude each other; remove one of them"}};
    return ss_param_check_rules(rules, SS_COUNT(rules), err);
}

static void choose_waveform(ss_channel_spec *spec, uint64_t seed)
{
    const ss_channel_params *p = spec->params;
    ss_channel_waveform *waveform = &spec->waveform;
    if (p->input) { /* An input is sent as it is, as on a single carrier. */
        *waveform = (ss_channel_waveform){.fft_size = 1};
        return;
    }
    *waveform = (ss_channel_waveform){.seed = seed,
                                      .levels = 1 << p->waveform,
                                      .fft_size = (int)ss_max(1, p->subcarriers),
                                      .cyclic_prefix = (int)p->cyclic_prefix};
    spec->power = pow(p->amplitude, 2);
    /* The antennas share the power, and the inverse FFT multiplies it by `fft_size`. */
    waveform->scale = (float)sqrt(spec->power / ((double)p->tx_antennas * waveform->fft_size *
                                                 ss_channel_mean_symbol_power(waveform->levels)));
}

static ss_status check_delays(const ss_channel_spec *spec, ss_error *err)
{
    const ss_channel_params *p = spec->params;
    const double longest =
        ceil(ss_channel_longest_delay(&spec->propagation.multipath) - SS_CHANNEL_DELAY_TOLERANCE);
    /* The taps that a longer fractional-delay filter adds are too strong to leave uncovered. */
    const double added = ss_channel_filter_delay(&spec->propagation.multipath)
                             ? fmax(0, (double)p->propagation.filter_taps - UNCOVERED_FILTER_TAPS)
                             : 0;
    if (p->subcarriers && (double)p->cyclic_prefix < longest + added && !p->allow_short_prefix)
        return ss_refuse_parameter(
            err, "cyclic_prefix",
            "cyclic_prefix is %" PRId64 " samples, shorter than the channel, "
            "which lasts %.0f samples%s; lengthen it, or set "
            "allow_short_prefix = true",
            p->cyclic_prefix, longest + added, added > 0 ? " with these filter_taps" : "");
    if (p->measure_ber && !p->subcarriers && longest > 0)
        return ss_refuse_parameter(err, "measure_ber",
                                   "measure_ber needs a flat profile or OFDM; set subcarriers, and "
                                   "a cyclic_prefix of %.0f or more",
                                   longest + added);
    return SS_OK;
}

static ss_status check_length(const ss_channel_spec *spec, ss_error *err)
{
    const ss_channel_params *p = spec->params;
    const double samples = (double)p->realizations * (double)spec->length *
                           (double)ss_max(p->tx_antennas, p->rx_antennas);
    if (samples > 1e17)
        return ss_refuse_parameter(err, "realizations",
                                   "realizations * length * antennas is %.1e; the limit is 1e17",
                                   samples);
    if (p->measure_ber && ss_channel_ofdm_symbols(spec) == 0)
        return ss_refuse_parameter(err, "length",
                                   "length is %" PRId64 ", but measure_ber needs a whole OFDM "
                                   "symbol: subcarriers + cyclic_prefix is %d",
                                   spec->length, ss_channel_ofdm_period(&spec->waveform));
    return SS_OK;
}

ss_status ss_channel_spec_make(ss_channel_spec *spec, const ss_channel_params *p, uint64_t seed,
                               ss_channel_input *input, ss_error *err)
{
    const bool from_file = ss_channel_reads_file(p);
    if (check_combinations(p, err) || (from_file && ss_channel_input_select(input, p, err)))
        return err->status;
    *spec = (ss_channel_spec){.params = p, .length = p->length, .rate_hz = p->sample_rate};
    if (from_file) {
        spec->length = input->length;
        spec->rate_hz = input->recording.rate_hz;
    }
    choose_waveform(spec, seed);
    const ss_channel_setup setup = {.seed = seed,
                                    .rate_hz = spec->rate_hz,
                                    .rate_name = "sample_rate",
                                    .tx = (int)p->tx_antennas,
                                    .rx = (int)p->rx_antennas};
    if (ss_channel_propagation_make(&spec->propagation, &p->propagation, &setup, err) ||
        check_delays(spec, err))
        return err->status;
    return check_length(spec, err);
}

double ss_channel_noise_power(const ss_channel_spec *spec, double power)
{
    const ss_channel_params *p = spec->params;
    return isnan(p->noise_power) ? power / ss_from_db(p->snr_db) : p->noise_power;
}

int64_t ss_channel_ofdm_symbols(const ss_channel_spec *spec)
{
    return spec->length / ss_channel_ofdm_period(&spec->waveform);
}

ss_type ss_channel_output_type(const ss_channel_spec *spec)
{
    return spec->params->sample_type == SS_CHANNEL_FLOAT32 ? SS_TYPE_F32 : SS_TYPE_I16;
}
