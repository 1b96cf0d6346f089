/* The `channel` workload. A unit is a batch of realizations, and its partial result holds their
 * sums. */
#include "workloads/channel/chain.h"

#include <string.h>

typedef struct {
    ss_channel_params params; /* The point's parameters, with the defaults that an array gives. */
    ss_channel_spec spec;
    ss_channel_input input;
    int64_t batch;
    ss_channel_chain chain;
    bool prepared; /* The chain has been prepared for the selected point. */
} channel;

/* The partial result of a unit of float samples, whose power is summed times 2^power_exponent. That
 * exponent depends on the input's power, which a process that computes no unit does not know. */
typedef struct {
    ss_channel_partial sums;
    int64_t power_exponent;
} float_partial;

static bool has_floats(const channel *c)
{
    return c->params.sample_type == SS_CHANNEL_FLOAT32;
}

static size_t partial_bytes(const channel *c)
{
    return has_floats(c) ? sizeof(float_partial) : sizeof(ss_channel_partial);
}

/* Estimates the time that one realization takes, as a multiple of the time for one sample of AWGN.
 * The constants are rough, because the estimate only decides the default `batch`. */
static double realization_cost(const ss_channel_spec *spec)
{
    const ss_channel_fading *fading = &spec->propagation.multipath.fading;
    const double length = (double)spec->length, links = fading->tx * fading->rx;
    const double segments = ceil(ldexp(length, -spec->propagation.layout.segment_bits));
    const double elements = fading->doppler > 0 ? length : spec->waveform.fft_size;
    const double filter =
        length * links * spec->propagation.layout.terms * spec->propagation.layout.length / 256;
    const double rays = (links + segments * (2 + links / 4)) * ss_channel_link_rays(fading);
    const double equaliser = elements * (4 + (links + pow(fading->tx, 2) / 6) * fading->tx);
    return length * fading->rx + filter + rays + (spec->params->measure_ber ? equaliser : 0);
}

/* Returns the number of realizations in a unit. By default, a unit aims to cost no more than 2^28
 * samples of AWGN. With min_errors it costs 2^23, which a CPU computes in a fraction of a second,
 * and it does not depend on the cap. */
static int64_t choose_batch(const ss_channel_spec *spec)
{
    const ss_channel_params *p = spec->params;
    const double cost = realization_cost(spec);
    if (p->min_errors)
        return p->batch ? p->batch : (int64_t)ceil(0x1p23 / cost);
    const double usual = ss_default_unit_values((double)p->realizations * cost, 0x1p28) / cost;
    return ss_min(p->realizations, p->batch ? p->batch : (int64_t)ceil(usual));
}

static ss_point_shape shape_of(const channel *c)
{
    const ss_channel_params *p = c->spec.params;
    return (ss_point_shape){
        .lengths = {[SS_CHANNEL_AXIS_REALIZATION] = p->realizations,
                    [SS_CHANNEL_AXIS_RX] = p->rx_antennas,
                    [SS_CHANNEL_AXIS_TX] = p->tx_antennas,
                    [SS_CHANNEL_AXIS_SAMPLE] = c->spec.length,
                    [SS_CHANNEL_AXIS_IQ] = 2,
                    [SS_CHANNEL_AXIS_PATH] = c->spec.propagation.multipath.fading.paths,
                    [SS_CHANNEL_AXIS_TIME] = ss_ceil_div(c->spec.length, p->gain_step)},
        .unit_shape = {[SS_CHANNEL_AXIS_REALIZATION] = c->batch},
        .omitted = {[SS_CHANNEL_SAMPLES] = !p->store,
                    [SS_CHANNEL_TRANSMITTED] = !p->store_transmitted,
                    [SS_CHANNEL_GAINS] = !p->store_gains,
                    [SS_CHANNEL_BER] = !p->measure_ber,
                    [SS_CHANNEL_BER_STDERR] = !p->measure_ber,
                    [SS_CHANNEL_BIT_ERRORS] = !p->measure_ber,
                    [SS_CHANNEL_BITS] = !p->measure_ber,
                    [SS_CHANNEL_EVM] = !p->measure_ber},
        .chosen_type = ss_channel_output_type(&c->spec),
        .partial_bytes = partial_bytes(c),
        .min_errors = p->min_errors};
}

static ss_status select_point(void *state, const void *params, uint64_t seed, ss_point_shape *shape,
                              ss_error *err)
{
    channel *c = state;
    c->prepared = false;
    c->params = *(const ss_channel_params *)params;
    if ((c->params.input_array && ss_channel_array_resolve(&c->params, err)) ||
        ss_channel_spec_make(&c->spec, &c->params, seed, &c->input, err) ||
        ss_channel_chunk_check(&c->spec, err))
        return err->status;
    c->batch = choose_batch(&c->spec);
    *shape = shape_of(c);
    return SS_OK;
}

static double memory_bytes(const void *state, const ss_device_budget *budget)
{
    const channel *c = state;
    return ss_channel_chunk_for(&c->spec, c->batch, budget).bytes;
}

static int list_inputs(const void *state, ss_input_file inputs[SS_MAX_INPUTS])
{
    const channel *c = state;
    const ss_recording *recording = &c->input.recording;
    inputs[0] =
        (ss_input_file){recording->data.path, recording->metadata_path, recording->metadata_hash};
    return ss_channel_reads_file(&c->params);
}

static ss_status run_unit(void *state, ss_device *device, const ss_box *unit, void *partial,
                          ss_sink *sink, ss_error *err)
{
    channel *c = state;
    if (!c->prepared &&
        ss_channel_chain_prepare(&c->chain, device, &c->spec, &c->input, c->batch, err))
        return err->status;
    c->prepared = true;
    if (has_floats(c))
        ((float_partial *)partial)->power_exponent = c->chain.power_exponent;
    const int64_t first = (int64_t)unit->start[SS_CHANNEL_AXIS_REALIZATION];
    const ss_channel_range range = {first,
                                    first + (int64_t)unit->count[SS_CHANNEL_AXIS_REALIZATION]};
    return ss_channel_chain_run(&c->chain, range, partial, sink, err);
}

/* The sums of joined units all go to the first one's partial result. That keeps their bits only if
 * they are in fixed point, which the sum of the squared bit errors is not. */
static void join_units(const void *state, const ss_device_budget *budget,
                       uint64_t shape[SS_MAX_AXES])
{
    const channel *c = state;
    if (!c->params.measure_ber)
        shape[SS_CHANNEL_AXIS_REALIZATION] =
            ss_joined_length(c->batch, realization_cost(&c->spec), budget);
}

/* A part ends where one of the GPU's chunks does. The CPU's bits do not depend on its chunks. */
static uint64_t batch_items(const void *state, uint64_t first, uint64_t most_items)
{
    const channel *c = state;
    const uint64_t chunk =
        ss_channel_chunk_for(&c->spec, c->batch, &ss_device_budgets[SS_DEVICE_GPU]).realizations;
    return ss_whole_chunks(most_items, chunk) - first % c->batch % chunk;
}

static uint64_t unit_errors(const void *state, const void *partial)
{
    (void)state;
    return ((const ss_channel_partial *)partial)->bit_errors;
}

static ss_channel_partial add_partials(const channel *c, const char *partials, int64_t units)
{
    ss_channel_partial all = {0};
    for (int64_t i = 0; i < units; i++) {
        const ss_channel_partial *unit =
            (const ss_channel_partial *)(partials + i * partial_bytes(c));
        ss_fixed_sum_add(&all.device.output.power, unit->device.output.power);
        ss_fixed_sum_add(&all.device.output.clipped, unit->device.output.clipped);
        ss_fixed_sum_add(&all.device.squared_error, unit->device.squared_error);
        all.bit_errors += unit->bit_errors;
        all.bit_errors_squared += unit->bit_errors_squared;
    }
    return all;
}

static void summarise_errors(const ss_channel_spec *spec, const ss_channel_partial *sums,
                             int64_t realizations, ss_summaries *out)
{
    const ss_channel_params *p = spec->params;
    const int64_t symbols =
        realizations * p->tx_antennas * ss_channel_ofdm_symbols(spec) * spec->waveform.fft_size;
    const int64_t bits = symbols * 2 * ilogb(spec->waveform.levels);
    const double count = (double)realizations, bit_errors = (double)sums->bit_errors;
    /* Errors come in bursts during fades, so the standard error treats realizations as independent,
     * and not bits. `spread` is the sum of the squared deviations of their bit errors from the
     * mean. */
    const double spread = fmax(0, sums->bit_errors_squared - bit_errors * bit_errors / count);
    ss_summary_set_integer(out, SS_CHANNEL_BITS, 0, bits);
    ss_summary_set_integer(out, SS_CHANNEL_BIT_ERRORS, 0, (int64_t)sums->bit_errors);
    ss_summary_set_real(out, SS_CHANNEL_BER, 0, bit_errors / (double)bits);
    ss_summary_set_real(out, SS_CHANNEL_BER_STDERR, 0,
                        count > 1 ? sqrt(spread * count / (count - 1)) / (double)bits : NAN);
    ss_summary_set_real(out, SS_CHANNEL_EVM, 0,
                        sqrt(ss_fixed_sum_value(sums->device.squared_error) / (double)symbols /
                             ss_channel_mean_symbol_power(spec->waveform.levels)));
}

static ss_status finish(void *state, ss_device *device, const void *partials, ss_summaries *out,
                        ss_error *err)
{
    (void)device, (void)err;
    const channel *c = state;
    const ss_channel_spec *spec = &c->spec;
    const int64_t realizations =
        c->params.min_errors ? ss_min(c->params.realizations, (int64_t)out->units * c->batch)
                             : c->params.realizations;
    const ss_channel_partial sums = add_partials(c, partials, ss_ceil_div(realizations, c->batch));
    const double samples = (double)(realizations * spec->params->rx_antennas * spec->length);
    const int exponent = has_floats(c) ? (int)((const float_partial *)partials)->power_exponent : 0;
    ss_summary_set_real(out, SS_CHANNEL_OUTPUT_POWER, 0,
                        ldexp(ss_fixed_sum_value(sums.device.output.power), -exponent) / samples);
    ss_summary_set_real(out, SS_CHANNEL_CLIPPED, 0,
                        ss_fixed_sum_value(sums.device.output.clipped) / (2 * samples));
    ss_summary_set_integer(out, SS_CHANNEL_FILTER_DELAY, 0,
                           ss_channel_filter_delay(&spec->propagation.multipath));
    ss_summary_set_real(out, SS_CHANNEL_SAMPLE_RATE, 0, spec->rate_hz);
    for (int path = 0; path < spec->propagation.multipath.fading.paths; path++)
        ss_summary_set_real(out, SS_CHANNEL_PATH_DELAY, path,
                            spec->propagation.path_delays_s[path]);
    if (spec->params->measure_ber)
        summarise_errors(spec, &sums, realizations, out);
    return SS_OK;
}

static void release(void *state)
{
    channel *c = state;
    ss_channel_input_release(&c->input, c->chain.device);
    ss_channel_chain_release(&c->chain);
}

static ss_point_draws describe_draws(const void *params)
{
    const ss_channel_params *p = params;
    const bool symbols = !p->input && p->waveform != SS_CHANNEL_CONSTANT,
               fades = p->propagation.profile != SS_CHANNEL_NO_FADING;
    const bool noisy =
        p->noise_power != 0 || p->propagation.phase_noise != SS_CHANNEL_NO_PHASE_NOISE;
    return (ss_point_draws){
        .why_none =
            symbols || fades || noisy
                ? NULL
                : "without symbols, a profile, noise_power or phase_noise, nothing is random",
        .stored = p->store || (p->store_transmitted && symbols) || (p->store_gains && fades),
        .first = p->offset,
        .count = ss_channel_realizations(p),
        .count_name = "realizations"};
}

const ss_workload ss_channel_workload = {
    .name = "channel",
    .summary = "radio channel realizations: fading, noise, phase noise and bit error rates",
    .params = ss_channel_param_table,
    .params_size = sizeof(ss_channel_params),
    .axes = ss_channel_axes,
    .arrays = ss_channel_arrays,
    .memory_params = "batch, rx_antennas, tx_antennas or subcarriers",
    .item_axis = "realization",
    .draws = describe_draws,
    .state_size = sizeof(channel),
    .release = release,
    .select = select_point,
    .memory_bytes = memory_bytes,
    .inputs = list_inputs,
    .run_unit = run_unit,
    .finish = finish,
    .unit_errors = unit_errors,
    .join_units = join_units,
    .batch_items = batch_items};
