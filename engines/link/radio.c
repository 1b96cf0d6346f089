#include "engines/link/radio.h"

ss_status ss_link_radio_plan(ss_link_radio *radio, const ss_link_context *context,
                             const uint32_t *codewords, bool wants_response, ss_link_route *route,
                             ss_error *err)
{
    const ss_link_scenario *scenario = context->scenario;
    const ss_link_version *version = ss_link_version_of(context);
    route->map = (ss_link_map_args){context->tables->slot, codewords,
                                    version->transport.blocks * version->codeword_words,
                                    .places = version->places};
    route->receive = (ss_link_receive_args){.slot = context->tables->slot,
                                            .seed = scenario->seed,
                                            .first_realization = context->chunk.first,
                                            .realizations = context->chunk.count,
                                            .transmission = context->transmission,
                                            .noise = (float)sqrt(scenario->noise_power)};
    return wants_response || !ss_link_channel_needs_samples(scenario)
               ? ss_link_channel_response(&radio->channel, context, &route->receive.response, err)
               : SS_OK;
}

ss_status ss_link_radio_run(ss_link_radio *radio, const ss_link_context *context,
                            ss_link_route *route, ss_error *err)
{
    const ss_link_engines *engines = &context->engines;
    const ss_link_slot *slot = &context->tables->slot;
    const size_t elements = ss_link_slot_elements(slot);
    if (ss_link_reserve(context, &radio->sent, sizeof(ss_complex) * slot->layers * elements, err) ||
        ss_link_reserve(context, &radio->received, sizeof(ss_complex) * slot->rx * elements, err))
        return err->status;
    route->receive.sent = route->map.grids = radio->sent.data;
    route->receive.received = radio->received.data;
    if (engines->link->map(engines->device, &route->map,
                           elements / 2 * slot->layers * context->chunk.count, err) ||
        (ss_link_channel_needs_samples(context->scenario) &&
         ss_link_channel_send(&radio->channel, context, &route->receive, err)))
        return err->status;
    return engines->link->receive(engines->device, &route->receive, err);
}

double ss_link_radio_bytes(const ss_link_scenario *scenario)
{
    const ss_link_slot *slot = &scenario->slot;
    return ss_link_channel_bytes(scenario) +
           (double)sizeof(ss_complex) * (slot->layers + slot->rx) * ss_link_slot_elements(slot);
}

void ss_link_radio_release(ss_link_radio *radio, const ss_link_engines *engines)
{
    ss_link_channel_release(&radio->channel, engines);
    ss_buffer_release(engines->device, &radio->sent);
    ss_buffer_release(engines->device, &radio->received);
}
