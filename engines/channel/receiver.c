#include "engines/channel/receiver.h"

/* Returns the noise power divided by the power of one transmit antenna, on a used subcarrier. */
static double regulariser_of(const ss_channel_apply_args *applied,
                             const ss_channel_waveform *waveform)
{
    /* Rounding to int16 adds noise of 1/12 LSB^2 to each of the two parts. Floats have no such
     * noise, so a floor keeps the equaliser's matrix invertible when the channel's is not. */
    const double rounding_power = 1.0 / 6, least_for_floats = 1e-10;
    const double noise = pow(applied->impairments.noise, 2);
    const double power = ss_channel_mean_symbol_power(waveform->levels) * pow(waveform->scale, 2) *
                         waveform->fft_size;
    return applied->unquantized ? fmax(noise / power, least_for_floats)
                                : (noise + rounding_power) / power;
}

static ss_channel_receive_args receive_args_of(const ss_channel_apply_args *applied,
                                               const ss_channel_demodulation *demodulation)
{
    const ss_channel_waveform *waveform = &demodulation->waveform;
    const int64_t window = demodulation->first_ofdm_symbol * ss_channel_ofdm_period(waveform) +
                           waveform->cyclic_prefix + demodulation->window_lag;
    return (ss_channel_receive_args){
        .waveform = *waveform,
        .filter = applied->filter,
        .received = applied->span,
        .samples = applied->samples,
        .unquantized = applied->unquantized,
        .sent = {.first_realization = applied->span.first_realization,
                 .realizations = applied->span.realizations,
                 .antennas = applied->filter.tx,
                 .first = demodulation->first_ofdm_symbol * waveform->fft_size,
                 .count = demodulation->ofdm_symbols * waveform->fft_size},
        .window_lag = demodulation->window_lag,
        .first_window = (int)(window - applied->span.first),
        .elements =
            waveform->fft_size * (applied->filter.max_slope > 0 ? demodulation->ofdm_symbols : 1),
        .regulariser = regulariser_of(applied, waveform),
        .bit_errors = demodulation->bit_errors,
        .squared_error = demodulation->squared_error};
}

static ss_status fft(ss_channel_receiver *receiver, ss_complex *data, size_t items, int size,
                     ss_error *err)
{
    return size == 1 ? SS_OK
                     : receiver->engine->fft(receiver->device, &receiver->plans, data, items, size,
                                             false, err);
}

ss_status ss_channel_receive(ss_channel_receiver *receiver, const ss_channel_apply_args *applied,
                             const ss_channel_demodulation *demodulation, ss_error *err)
{
    ss_device *device = receiver->device;
    const ss_channel_engine *engine = receiver->engine;
    ss_channel_receive_args args = receive_args_of(applied, demodulation);
    const size_t symbols = (size_t)ss_channel_span_rows(&args.received) * args.sent.count;
    const size_t elements = (size_t)args.sent.realizations * args.elements;
    const size_t responses = elements * args.received.antennas * args.sent.antennas;
    const size_t scratch = elements * ss_channel_lmmse_scratch_items(args.sent.antennas);
    if (ss_buffer_reserve(device, &receiver->spectra, symbols * sizeof *args.spectra, err) ||
        ss_buffer_reserve(device, &receiver->responses, responses * sizeof *args.responses, err) ||
        ss_buffer_reserve(device, &receiver->scratch, scratch * sizeof *args.scratch, err))
        return err->status;
    args.spectra = receiver->spectra.data;
    args.responses = receiver->responses.data;
    args.scratch = receiver->scratch.data;
    if (engine->cut_fft_windows(device, &args, symbols, err) ||
        fft(receiver, args.spectra, symbols, args.waveform.fft_size, err) ||
        engine->wrap_taps(device, &args, responses, err) ||
        fft(receiver, args.responses, responses, args.waveform.fft_size, err) ||
        engine->make_lmmse_weights(device, &args, elements, err))
        return err->status;
    return engine->decide(device, &args, err);
}

double ss_channel_receiver_workspace_bytes(const ss_channel_waveform *waveform,
                                           const ss_channel_fading *fading, double samples)
{
    const double elements = fading->doppler > 0 ? samples : waveform->fft_size;
    return sizeof(ss_complex) * fading->rx * (samples + elements * fading->tx) +
           sizeof(ss_complex_f64) * elements * ss_channel_lmmse_scratch_items(fading->tx);
}

void ss_channel_receiver_release(ss_channel_receiver *receiver)
{
    ss_buffer_release(receiver->device, &receiver->spectra);
    ss_buffer_release(receiver->device, &receiver->responses);
    ss_buffer_release(receiver->device, &receiver->scratch);
    if (receiver->plans)
        receiver->engine->release_plans(receiver->device, receiver->plans);
}
