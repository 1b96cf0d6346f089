#include "workloads/acquire/simulator.h"

#include "core/text.h"
#include "math/special.h"

enum { MAX_SATELLITES = 1024 };

/* Returns the name of a parameter that is set although it only applies to recordings, or NULL. */
static const char *recording_option_in_use(const ss_acquire_params *params)
{
    const struct {
        const char *name;
        bool in_use;
    } options[] = {{"recording", params->recording != NULL},
                   {"datatype", params->datatype != NULL},
                   {"sample_rate", !isnan(params->sample_rate)},
                   {"if_hz", fabs(params->if_hz) > 0},
                   {"conjugate", params->conjugate},
                   {"half_lsb", params->half_lsb},
                   {"packing", params->packed},
                   {"clock_ppm", params->clock_ppm != 0},
                   {"interference", params->interference != SS_ACQUIRE_INTERFERENCE_NONE},
                   {"resample_hz", !isnan(params->resample_hz)},
                   {"input_channel", params->input_channel != 0}};
    for (size_t i = 0; i < SS_COUNT(options); i++)
        if (options[i].in_use)
            return options[i].name;
    return NULL;
}

/* Checks that a list has a value for each satellite. A list that is not required may be empty. */
static ss_status check_satellite_list(const ss_acquire_simulate_params *group, const char *name,
                                      ss_param_list list, bool required, ss_error *err)
{
    if (list.count == group->prns.count || (!list.count && !required))
        return SS_OK;
    return ss_refuse_parameter(
        err, list.count ? name : "simulate.prns",
        "%s has %zu value%s, but simulate.prns has %zu; each satellite needs one", name, list.count,
        ss_plural(list.count), group->prns.count);
}

static ss_status check_prns(const ss_acquire_input *input, ss_error *err)
{
    const ss_param_list prns = input->params->simulate.prns;
    for (size_t i = 0; i < prns.count; i++) {
        const int prn = (int)prns.items[i];
        if (ss_gnss_check_prn(input->signal, "simulate.prns", prn, err))
            return err->status;
        if (!ss_acquire_input_has_carrier(input, prn))
            return ss_refuse_parameter(
                err, "simulate.prns",
                "channel %d of %s lies outside the band; raise simulate.sample_rate", prn,
                input->signal->name);
    }
    return SS_OK;
}

ss_status ss_acquire_simulator_check(const ss_acquire_input *input, ss_error *err)
{
    const ss_acquire_params *params = input->params;
    const ss_acquire_simulate_params *group = &params->simulate;
    const char *misplaced = recording_option_in_use(params);
    if (misplaced)
        return ss_refuse_parameter(err, misplaced, "%s and simulate exclude each other%s",
                                   misplaced,
                                   isnan(params->sample_rate) ? "" : "; set simulate.sample_rate");
    if (group->prns.count > MAX_SATELLITES)
        return ss_refuse_parameter(err, "simulate.prns",
                                   "simulate.prns has %zu satellites; the limit is %d",
                                   group->prns.count, MAX_SATELLITES);
    if (check_satellite_list(group, "simulate.doppler_hz", group->doppler_hz, false, err) ||
        check_satellite_list(group, "simulate.delay_s", group->delay_s, false, err) ||
        check_satellite_list(group, "simulate.cn0_dbhz", group->cn0_dbhz, true, err))
        return err->status;
    for (size_t i = 0; i < group->doppler_hz.count; i++)
        if (fabs(group->doppler_hz.items[i]) > input->rate_hz / 2)
            return ss_refuse_parameter(err, "simulate.doppler_hz",
                                       "simulate.doppler_hz is beyond half the sample rate; lower "
                                       "it, or raise simulate.sample_rate");
    return check_prns(input, err);
}

static double item_or_zero(ss_param_list list, size_t index)
{
    return index < list.count ? list.items[index] : 0;
}

static ss_gnss_generator generator_of(const ss_acquire_input *input, size_t satellite,
                                      int tuned_prn)
{
    const ss_acquire_simulate_params *group = &input->params->simulate;
    const double rate_hz = input->snapshot.output_rate_hz;
    const int prn = (int)group->prns.items[satellite];
    const ss_gnss_modulation modulation = ss_gnss_modulation_of(input->signal, prn);
    ss_gnss_generator generator = {
        .signal = ss_gnss_signal_params_of(&modulation, rate_hz,
                                           item_or_zero(group->doppler_hz, satellite),
                                           item_or_zero(group->delay_s, satellite) * rate_hz),
        .amplitude = ss_gnss_amplitude(&modulation, group->cn0_dbhz.items[satellite], rate_hz),
        .data_bits = group->data_bits,
        .seed = input->seed,
        /* The PRN chooses the data bits, so a PRN that is listed twice is a signal and its echo. */
        .bit_sequence = (uint64_t)prn};
    generator.signal.cycles_per_sample +=
        (prn - tuned_prn) * input->signal->channel_spacing_hz / rate_hz;
    return generator;
}

ss_status ss_acquire_simulate(const ss_acquire_input *input, int tuned_prn, ss_device *device,
                              const ss_acquire_engine *engine, ss_complex *samples, ss_error *err)
{
    const ss_param_list prns = input->params->simulate.prns;
    const int64_t first = input->snapshot.first, count = input->snapshot.output_count;
    /* Each frequency channel has noise of its own. */
    const uint64_t noise = input->signal->channel_spacing_hz != 0 ? (uint64_t)tuned_prn : 0;
    ss_status status = engine->generate_awgn(
        device, &(ss_gnss_awgn_args){input->seed, noise, first, samples}, count, err);
    for (size_t i = 0; status == SS_OK && i < prns.count; i++) {
        const ss_gnss_satellite_args args = {ss_gnss_code_of(input->signal, (int)prns.items[i]),
                                             generator_of(input, i, tuned_prn), first, samples};
        status = engine->add_satellite(device, &args, count, err);
    }
    return status;
}
