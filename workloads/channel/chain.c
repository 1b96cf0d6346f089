#include "workloads/channel/chain.h"

#include "cpu/channel/engine.h"
#include "gpu/channel/engine.h"

#include <float.h>

/* Gives the mean power of all transmit antennas together, for which an input must be measured. */
static ss_status find_sent_power(ss_channel_chain *chain, double *power, ss_error *err)
{
    const ss_channel_params *params = chain->spec->params;
    ss_status status = SS_OK;
    if (params->input_array) {
        status = ss_channel_array_prepare(&chain->array, params, err);
        *power = chain->array.power * pow(chain->array.gain, 2);
    } else if (params->input) {
        status = ss_channel_input_measure(chain->input, params->amplitude, err);
        *power = chain->input->power * pow(chain->input->gain, 2);
    } else {
        *power = chain->spec->power;
    }
    return status;
}

/* Returns the exponent that brings the expected power of a sample to about 2^16. A fixed-point sum
 * then resolves 2^-56 of it, and has room for 1e17 samples that are 2^14 times as strong. */
static int choose_power_exponent(double power)
{
    return 16 - ilogb(fmax(power, pow(FLT_TRUE_MIN, 2)));
}

ss_status ss_channel_chain_prepare(ss_channel_chain *chain, ss_device *device,
                                   const ss_channel_spec *spec, ss_channel_input *input,
                                   int64_t batch, ss_error *err)
{
    chain->device = chain->array.device = chain->transmitter.device = chain->fader.device =
        chain->receiver.device = device;
    chain->engine = chain->array.engine = chain->transmitter.engine = chain->fader.engine =
        chain->receiver.engine = SS_ENGINE_FOR(device, ss_cpu_channel, ss_gpu_channel);
    chain->spec = spec;
    chain->input = input;
    chain->batch = batch;
    double sent_power;
    if (find_sent_power(chain, &sent_power, err))
        return err->status;
    const double noise_power = ss_channel_noise_power(spec, sent_power);
    chain->impairments = spec->propagation.impairments;
    chain->impairments.noise = (float)sqrt(noise_power);
    chain->impairments.truncate = spec->params->rounding == SS_CHANNEL_TRUNCATE;
    chain->power_exponent = choose_power_exponent(sent_power + noise_power);
    chain->window_lag =
        spec->params->measure_ber
            ? ss_channel_strongest_taps(&spec->propagation.multipath, spec->waveform.cyclic_prefix)
            : 0;
    return ss_channel_fader_prepare(&chain->fader, &spec->propagation.multipath, err);
}

static struct ss_channel_device_sums *device_sums(const ss_channel_chain *chain)
{
    return chain->sums.data;
}

/* Makes the waveform of the whole running chunk, and gives the span's part of it. The bits of
 * cuFFT depend on how many FFTs it does at once, so they are then the same for any part. */
static ss_status transmit(ss_channel_chain *chain, const ss_channel_span *span,
                          ss_channel_signal *signal, ss_error *err)
{
    ss_channel_span whole = *span;
    whole.first_realization = (uint64_t)chain->spec->params->offset + chain->running.first;
    whole.realizations = (int)(chain->running.end - chain->running.first);
    if (ss_channel_transmit(&chain->transmitter, &chain->spec->waveform, &whole, signal, err))
        return err->status;
    signal->samples = ss_channel_signal_row(
        signal, (int)(span->first_realization - whole.first_realization), span->antennas, 0);
    return SS_OK;
}

/* Gives the transmitted signal over a span, from the array, the recording or the transmitter. */
static ss_status send(ss_channel_chain *chain, const ss_channel_span *span,
                      ss_channel_signal *signal, ss_error *err)
{
    const ss_channel_params *params = chain->spec->params;
    if (params->input_array)
        return ss_channel_array_load(&chain->array, span, signal, err);
    return params->input ? ss_channel_input_load(chain->input, chain->device, span, signal, err)
                         : transmit(chain, span, signal, err);
}

/* Gives the input that the filter needs for a span of received samples, `delay_samples` later than
 * it is sent. That input reaches back as far as the filter's last tap. If none of it arrives within
 * the span, its first sample is put just after the span, so that the signal is never empty. */
static ss_status send_delayed(ss_channel_chain *chain, const ss_channel_span *received,
                              ss_channel_signal *signal, ss_error *err)
{
    const ss_channel_filter *layout = &chain->spec->propagation.layout;
    const int64_t end = received->first + received->count;
    const int64_t delay = ss_min(chain->spec->params->delay_samples, end);
    ss_channel_span sent = *received;
    sent.first_antenna = 0;
    sent.antennas = layout->tx;
    sent.first = ss_max(0, received->first - delay - (layout->length - 1));
    sent.count = (int)ss_max(1, end - delay - sent.first);
    if (send(chain, &sent, signal, err))
        return err->status;
    signal->first += delay;
    return SS_OK;
}

/* Adds the energy of the float samples that `args` asks to sum. `apply` sums only int16. */
static ss_status add_float_energy(ss_channel_chain *chain, const ss_channel_apply_args *args,
                                  ss_error *err)
{
    const ss_channel_energy_args energy = {.rows = {.parts = args->unquantized + args->summed_first,
                                                    .rows = ss_channel_span_rows(&args->span),
                                                    .count = args->summed_end - args->summed_first,
                                                    .pitch = args->span.count},
                                           .scale = ldexp(1, chain->power_exponent),
                                           .sum = &args->sums->power};
    const size_t runs = ss_channel_runs(&energy.rows);
    return runs ? chain->engine->add_energy(chain->device, &energy, runs, err) : SS_OK;
}

/* Completes `args` and applies the channel. The caller has set the span and the samples to sum.
 * `output` gets the received samples. For int16, it may be NULL. */
static ss_status apply_channel(ss_channel_chain *chain, ss_channel_apply_args *args, void *output,
                               ss_error *err)
{
    const bool floats = ss_channel_output_type(chain->spec) == SS_TYPE_F32;
    args->realization_samples = chain->spec->length;
    args->impairments = chain->impairments;
    args->unquantized = floats ? output : NULL;
    args->samples = floats ? NULL : output;
    args->sums = &device_sums(chain)->output;
    if (send_delayed(chain, &args->span, &args->input, err) ||
        ss_channel_fader_filter(&chain->fader, &args->span, &args->filter, err) ||
        ss_channel_propagation_wiener_phase(&chain->spec->propagation, chain->device, chain->engine,
                                            &chain->phases, args, err) ||
        chain->engine->apply(chain->device, args, err))
        return err->status;
    return floats ? add_float_energy(chain, args, err) : SS_OK;
}

static size_t part_bytes(const ss_channel_chain *chain)
{
    return ss_type_size(ss_channel_output_type(chain->spec));
}

/* Applies the channel, and leaves the received samples in the chain's own buffer. */
static ss_status apply_into_buffer(ss_channel_chain *chain, ss_channel_apply_args *args,
                                   ss_error *err)
{
    const size_t bytes = 2 * part_bytes(chain) * ss_channel_span_items(&args->span);
    return ss_buffer_reserve(chain->device, &chain->samples, bytes, err)
               ? err->status
               : apply_channel(chain, args, chain->samples.data, err);
}

/* ---- Error rates. A span here has a chunk's realizations and all receive antennas. ---- */

/* Applies the channel to a range of OFDM symbols, and demodulates them. The last range also adds
 * the samples after the last whole OFDM symbol to the output sums. A lagging FFT window can end
 * after the realization, in which case the signal and the channel simply continue. */
static ss_status receive_symbols(ss_channel_chain *chain, ss_channel_span span,
                                 int64_t first_ofdm_symbol, int ofdm_symbols, ss_error *err)
{
    const int period = ss_channel_ofdm_period(&chain->spec->waveform);
    const int64_t begin = first_ofdm_symbol * period, end = begin + (int64_t)ofdm_symbols * period;
    const int64_t summed_end =
        first_ofdm_symbol + ofdm_symbols == ss_channel_ofdm_symbols(chain->spec)
            ? chain->spec->length
            : end;
    span.first = begin / SS_CHANNEL_BRIDGE_SAMPLES * SS_CHANNEL_BRIDGE_SAMPLES;
    span.count = (int)(ss_max(summed_end, end + chain->window_lag) - span.first);
    ss_channel_apply_args args = {.span = span,
                                  .summed_first = (int)(begin - span.first),
                                  .summed_end = (int)(summed_end - span.first)};
    ss_fixed_sum *squared_error = &device_sums(chain)->squared_error;
    const ss_channel_demodulation demodulation = {.waveform = chain->spec->waveform,
                                                  .window_lag = chain->window_lag,
                                                  .first_ofdm_symbol = first_ofdm_symbol,
                                                  .ofdm_symbols = ofdm_symbols,
                                                  .bit_errors = chain->bit_errors.data,
                                                  .squared_error = squared_error};
    return apply_into_buffer(chain, &args, err)
               ? err->status
               : ss_channel_receive(&chain->receiver, &args, &demodulation, err);
}

/* Demodulates all OFDM symbols of the span's realizations, and adds their bit errors to
 * `partial`. */
static ss_status count_errors(ss_channel_chain *chain, ss_channel_span span,
                              ss_channel_partial *partial, ss_error *err)
{
    const size_t bytes = span.realizations * sizeof(uint64_t);
    chain->host_bit_errors.size = 0; /* Growing from nothing fills the counts with zeros. */
    if (ss_bytes_resize(&chain->host_bit_errors, bytes, err) ||
        ss_buffer_upload(chain->device, &chain->bit_errors, chain->host_bit_errors.data, bytes,
                         err))
        return err->status;
    const int64_t ofdm_symbols = ss_channel_ofdm_symbols(chain->spec);
    const int64_t per_chunk = chain->chunk.samples / ss_channel_ofdm_period(&chain->spec->waveform);
    for (int64_t first = 0; first < ofdm_symbols; first += per_chunk)
        if (ss_device_poll(chain->device, err) ||
            receive_symbols(chain, span, first, (int)ss_min(per_chunk, ofdm_symbols - first), err))
            return err->status;
    if (chain->device->download(chain->device, chain->host_bit_errors.data, chain->bit_errors.data,
                                bytes, err))
        return err->status;
    const uint64_t *bit_errors = (const uint64_t *)chain->host_bit_errors.data;
    for (int i = 0; i < span.realizations; i++) {
        partial->bit_errors += bit_errors[i];
        partial->bit_errors_squared += (double)bit_errors[i] * (double)bit_errors[i];
    }
    return SS_OK;
}

/* ---- Samples and gains ---- */

typedef ss_status span_visitor(ss_channel_chain *chain, const ss_channel_span *span, ss_sink *sink,
                               ss_error *err);

/* Cuts the span's realizations into chunks along time, and visits each. A sink takes its items in
 * row-major order, so a stored realization of several chunks is visited antenna by antenna. */
static ss_status each_span(ss_channel_chain *chain, ss_channel_span span, span_visitor *visit,
                           bool stored, ss_sink *sink, ss_error *err)
{
    const int antennas = span.antennas, chunk_samples = chain->chunk.samples;
    if (stored && chunk_samples < chain->spec->length)
        span.antennas = 1;
    for (; span.first_antenna < antennas; span.first_antenna += span.antennas)
        for (span.first = 0; span.first < chain->spec->length; span.first += chunk_samples) {
            span.count = (int)ss_min(chunk_samples, chain->spec->length - span.first);
            if (ss_device_poll(chain->device, err) || visit(chain, &span, sink, err))
                return err->status;
        }
    return SS_OK;
}

/* Makes the received samples only for their sums, for which floats must pass through memory. */
static ss_status sum_samples(ss_channel_chain *chain, const ss_channel_span *span, ss_sink *sink,
                             ss_error *err)
{
    (void)sink;
    ss_channel_apply_args args = {.span = *span, .summed_end = span->count};
    return ss_channel_output_type(chain->spec) == SS_TYPE_F32
               ? apply_into_buffer(chain, &args, err)
               : apply_channel(chain, &args, NULL, err);
}

/* Makes the received samples and stores them. With measure_ber they are not summed, because
 * count_errors has already done so. */
static ss_status store_samples(ss_channel_chain *chain, const ss_channel_span *span, ss_sink *sink,
                               ss_error *err)
{
    ss_channel_apply_args args = {.span = *span,
                                  .summed_end = chain->spec->params->measure_ber ? 0 : span->count};
    const size_t parts = 2 * ss_channel_span_items(span);
    void *output = ss_sink_room(sink, SS_CHANNEL_SAMPLES, parts, part_bytes(chain), chain->device,
                                &chain->samples, err);
    if (!output || apply_channel(chain, &args, output, err))
        return err->status;
    return sink->write(sink, SS_CHANNEL_SAMPLES, output, parts, err);
}

/* Stores the transmitted samples. A signal that all realizations share is loaded once, so it is
 * written again for each. */
static ss_status store_transmitted(ss_channel_chain *chain, const ss_channel_span *span,
                                   ss_sink *sink, ss_error *err)
{
    ss_channel_signal signal;
    ss_status status = send(chain, span, &signal, err);
    const int copies = status == SS_OK && signal.shared ? span->realizations : 1;
    for (int i = 0; status == SS_OK && i < copies; i++)
        status = sink->write(sink, SS_CHANNEL_TRANSMITTED, signal.samples,
                             ss_channel_span_items(span) / copies, err);
    return status;
}

static ss_status store_gains(ss_channel_chain *chain, const ss_channel_span *span, ss_sink *sink,
                             ss_error *err)
{
    enum { GAINS_AT_ONCE = 1 << 19 };
    const ss_channel_fading *fading = &chain->spec->propagation.multipath.fading;
    const int64_t spacing = chain->spec->params->gain_step;
    ss_channel_gain_range range = {.first_realization = span->first_realization,
                                   .realizations = span->realizations,
                                   .spacing = spacing,
                                   .times = ss_ceil_div(chain->spec->length, spacing)};
    const int64_t items = range.times * ss_channel_span_rows(span) * fading->tx * fading->paths;
    for (; range.first_item < items; range.first_item += GAINS_AT_ONCE) {
        const ss_complex *gains;
        range.items = (int)ss_min(GAINS_AT_ONCE, items - range.first_item);
        if (ss_device_poll(chain->device, err) ||
            ss_channel_fader_gains(&chain->fader, &range, &gains, err) ||
            sink->write(sink, SS_CHANNEL_GAINS, gains, range.items, err))
            return err->status;
    }
    return SS_OK;
}

/* Computes all outputs of a range of realizations. The receiver needs all antennas together and the
 * sink takes them one by one, so a job with both measure_ber and store applies the channel
 * twice. */
static ss_status run_chunk(ss_channel_chain *chain, uint64_t first, int realizations,
                           ss_channel_partial *partial, ss_sink *sink, ss_error *err)
{
    const ss_channel_params *params = chain->spec->params;
    const ss_channel_span received = {.first_realization = first,
                                      .realizations = realizations,
                                      .antennas = (int)params->rx_antennas};
    ss_channel_span sent = received;
    sent.antennas = (int)params->tx_antennas;
    if ((params->measure_ber && count_errors(chain, received, partial, err)) ||
        ((params->store || !params->measure_ber) &&
         each_span(chain, received, params->store ? store_samples : sum_samples, params->store,
                   sink, err)) ||
        (params->store_transmitted && each_span(chain, sent, store_transmitted, true, sink, err)))
        return err->status;
    return params->store_gains ? store_gains(chain, &received, sink, err) : SS_OK;
}

ss_status ss_channel_chain_run(ss_channel_chain *chain, ss_channel_range range,
                               ss_channel_partial *partial, ss_sink *sink, ss_error *err)
{
    const ss_channel_spec *spec = chain->spec;
    /* Where chunks can change bits, they stay those of the units. Otherwise they may span units. */
    const bool as_units = ss_channel_chunk_matters(spec);
    const int64_t spread = as_units ? chain->batch : ss_max(chain->batch, range.end - range.first);
    chain->chunk = ss_channel_chunk_for(spec, spread, ss_device_budget_of(chain->device));
    if (ss_buffer_queue_upload(chain->device, &chain->sums, &partial->device,
                               sizeof partial->device, err))
        return err->status;
    for (int64_t next = range.first; next < range.end; next = chain->running.end) {
        chain->running =
            as_units
                ? ss_channel_chunk_around(spec, chain->batch, &chain->chunk, next)
                : (ss_channel_range){next, ss_min(next + chain->chunk.realizations, range.end)};
        if (run_chunk(chain, (uint64_t)spec->params->offset + next,
                      (int)(ss_min(chain->running.end, range.end) - next), partial, sink, err))
            return err->status;
    }
    return chain->device->download(chain->device, &partial->device, chain->sums.data,
                                   sizeof partial->device, err);
}

void ss_channel_chain_release(ss_channel_chain *chain)
{
    ss_channel_array_release(&chain->array);
    ss_channel_transmitter_release(&chain->transmitter);
    ss_channel_fader_release(&chain->fader);
    ss_channel_receiver_release(&chain->receiver);
    ss_buffer_release(chain->device, &chain->phases);
    ss_buffer_release(chain->device, &chain->samples);
    ss_buffer_release(chain->device, &chain->sums);
    ss_buffer_release(chain->device, &chain->bit_errors);
    ss_bytes_free(&chain->host_bit_errors);
}
