#include "engines/channel/transmitter.h"

static ss_status make_symbols(ss_channel_transmitter *transmitter,
                              const ss_channel_waveform *waveform, const ss_channel_span *span,
                              ss_buffer *symbols, ss_error *err)
{
    if (ss_buffer_reserve(transmitter->device, symbols,
                          ss_channel_span_items(span) * sizeof(ss_complex), err))
        return err->status;
    const ss_channel_symbols_args args = {*waveform, *span, symbols->data};
    const size_t draws = (size_t)ss_channel_span_rows(span) * ss_channel_row_draws(span);
    const size_t guards =
        ss_channel_span_items(span) / waveform->fft_size * waveform->guard_subcarriers;
    if (transmitter->engine->make_symbols(transmitter->device, &args, draws, err))
        return err->status;
    return guards ? transmitter->engine->clear_guard_band(transmitter->device, &args, guards, err)
                  : SS_OK;
}

/* Makes every OFDM symbol that overlaps the span, and copies the span's samples out of them. */
static ss_status make_ofdm_symbols(ss_channel_transmitter *transmitter,
                                   const ss_channel_waveform *waveform, const ss_channel_span *span,
                                   ss_error *err)
{
    ss_device *device = transmitter->device;
    const ss_channel_engine *engine = transmitter->engine;
    const size_t items = ss_channel_span_items(span);
    const int period = ss_channel_ofdm_period(waveform), skipped = (int)(span->first % period);
    const int ofdm_symbols = (int)ss_ceil_div(skipped + span->count, period);
    ss_channel_span symbols = *span;
    symbols.first = span->first / period * waveform->fft_size;
    symbols.count = ofdm_symbols * waveform->fft_size;
    if (ss_buffer_reserve(device, &transmitter->samples, items * sizeof(ss_complex), err))
        return err->status;
    ss_channel_prefix_args args = {.waveform = *waveform,
                                   .row_symbols = ofdm_symbols,
                                   .skipped = skipped,
                                   .count = span->count,
                                   .samples = transmitter->samples.data};
    if (engine->can_fuse_ofdm && engine->can_fuse_ofdm(device, waveform->fft_size))
        return engine->make_ofdm(device, &symbols, &args, err);
    if (make_symbols(transmitter, waveform, &symbols, &transmitter->ofdm_symbols, err) ||
        (waveform->fft_size > 1 &&
         engine->fft(device, &transmitter->plans, transmitter->ofdm_symbols.data,
                     ss_channel_span_items(&symbols), waveform->fft_size, true, err)))
        return err->status;
    args.ofdm_symbols = transmitter->ofdm_symbols.data;
    return engine->add_cyclic_prefix(device, &args, items, err);
}

ss_status ss_channel_transmit(ss_channel_transmitter *transmitter,
                              const ss_channel_waveform *waveform, const ss_channel_span *span,
                              ss_channel_signal *signal, ss_error *err)
{
    const ss_status status =
        ss_channel_ofdm_period(waveform) == 1
            ? make_symbols(transmitter, waveform, span, &transmitter->samples, err)
            : make_ofdm_symbols(transmitter, waveform, span, err);
    /* A sample is the sum of the used subcarriers' QAM symbols with unit phasors, and the magnitude
     * of each symbol is below sqrt(2) `levels` `scale`. That gives the peak. */
    *signal = (ss_channel_signal){
        .samples = transmitter->samples.data,
        .first = span->first,
        .count = span->count,
        .peak = (float)(M_SQRT2 * waveform->levels * ss_channel_used_subcarriers(waveform) *
                        waveform->scale),
        .quantum = waveform->fft_size == 1 ? waveform->scale : 0};
    return status;
}

double ss_channel_transmitter_workspace_bytes(const ss_channel_waveform *waveform, double samples)
{
    const double fft_items =
        ss_channel_ofdm_period(waveform) == 1 ? 0 : samples + 2.0 * waveform->fft_size;
    return sizeof(ss_complex) * (samples + fft_items);
}

void ss_channel_transmitter_release(ss_channel_transmitter *transmitter)
{
    ss_buffer_release(transmitter->device, &transmitter->ofdm_symbols);
    ss_buffer_release(transmitter->device, &transmitter->samples);
    if (transmitter->plans)
        transmitter->engine->release_plans(transmitter->device, transmitter->plans);
}
