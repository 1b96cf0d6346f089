#include "engines/link/receiver.h"

/* The receiver assumes at least this noise power, which keeps its matrices invertible in single
 * precision. */
static const double least_noise_power = 1e-6;

static size_t estimate_values(const ss_link_slot *slot)
{
    return (size_t)slot->rx * slot->layers * slot->dmrs_count * slot->subcarriers;
}

/* An OFDM symbol takes the straight line through the two nearest DMRS symbols. Beyond the first and
 * the last, the line goes on for half their distance at most, as it would magnify their noise. */
static void interpolate_in_time(const ss_link_slot *slot, ss_link_response *response)
{
    response->times = slot->dmrs_count;
    for (int symbol = 0, time = 0; slot->dmrs_count > 1 && symbol < slot->symbols; symbol++) {
        time += time + 2 < slot->dmrs_count && symbol >= slot->dmrs_symbols[time + 1];
        const int before = slot->dmrs_symbols[time], after = slot->dmrs_symbols[time + 1];
        response->symbol_times[symbol] = (uint8_t)time;
        response->weights[symbol] =
            ss_clampf((float)(symbol - before) / (float)(after - before), -0.5f, 1.5f);
    }
}

/* Sets the response of `demap` to an estimate, whose own noise then adds to that of each layer. */
static ss_status estimate(ss_link_receiver *receiver, const ss_link_context *context,
                          ss_link_demap_args *demap, ss_error *err)
{
    const ss_link_slot *slot = &demap->slot;
    if (ss_link_reserve(context, &receiver->estimates, estimate_values(slot) * sizeof(ss_complex),
                        err))
        return err->status;
    const ss_link_estimate_args args = {*slot, context->scenario->estimate_window, demap->received,
                                        receiver->estimates.data};
    demap->response = (ss_link_response){.values = args.estimates};
    interpolate_in_time(slot, &demap->response);
    demap->noise_power *= 1 + (float)slot->layers / (float)(4 * args.window);
    return context->engines.link->estimate(context->engines.device, &args,
                                           context->chunk.count * estimate_values(slot), err);
}

ss_status ss_link_receiver_plan(ss_link_receiver *receiver, const ss_link_context *context,
                                ss_link_route *route, ss_error *err)
{
    const ss_link_slot *slot = &context->tables->slot;
    if (ss_link_reserve(context, &receiver->soft_bits, slot->coded_bits * sizeof(int16_t), err))
        return err->status;
    route->demap = (ss_link_demap_args){
        .slot = *slot,
        .response = route->receive.response,
        .noise_power = (float)fmax(least_noise_power, context->scenario->noise_power),
        .coded_elements = slot->coded_bits / (slot->bits_per_symbol * slot->layers),
        .soft_bits = receiver->soft_bits.data};
    return SS_OK;
}

ss_status ss_link_receiver_run(ss_link_receiver *receiver, const ss_link_context *context,
                               ss_link_route *route, ss_error *err)
{
    ss_link_demap_args *args = &route->demap;
    args->received = route->receive.received;
    if (context->scenario->estimate_window && estimate(receiver, context, args, err))
        return err->status;
    const ss_link_engine *link = context->engines.link;
    const int layers = args->slot.layers;
    return (layers == 1   ? link->demap_1
            : layers == 2 ? link->demap_2
            : layers == 3 ? link->demap_3
                          : link->demap_4)(
        context->engines.device, args, (size_t)context->chunk.count * args->coded_elements, err);
}

double ss_link_receiver_bytes(const ss_link_scenario *scenario)
{
    const size_t estimates = scenario->estimate_window ? estimate_values(&scenario->slot) : 0;
    return (double)(estimates * sizeof(ss_complex) + scenario->slot.coded_bits * sizeof(int16_t));
}

void ss_link_receiver_release(ss_link_receiver *receiver, ss_device *device)
{
    ss_buffer_release(device, &receiver->estimates);
    ss_buffer_release(device, &receiver->soft_bits);
}
