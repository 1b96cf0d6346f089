#include "engines/link/radio.h"

ss_status ss_link_radio_plan(ss_link_radio *radio, const ss_link_step *step,
                             const uint32_t *codewords, bool wants_response, ss_link_route *route,
                             ss_error *err)
{
    const ss_link_scenario *scenario = step->scenario;
    const ss_link_version *version = ss_link_version_of(step);
    route->map = (ss_link_map_args){step->tables->slot, codewords,
                                    version->transport.blocks * version->codeword_words,
                                    .places = version->places};
    route->receive = (ss_link_receive_args){.slot = step->tables->slot,
                                            .seed = scenario->seed,
                                            .first_realization = step->chunk.first,
                                            .realizations = step->chunk.count,
                                            .transmission = step->transmission,
                                            .noise = (float)sqrt(scenario->noise_power)};
    return wants_response || !ss_link_air_needs_samples(scenario)
               ? ss_link_air_response(&radio->air, step, &route->receive.response, err)
               : SS_OK;
}

ss_status ss_link_radio_run(ss_link_radio *radio, const ss_link_step *step, ss_link_route *route,
                            ss_error *err)
{
    const ss_link_engines *engines = &step->engines;
    const ss_link_slot *slot = &step->tables->slot;
    const size_t elements = ss_link_slot_elements(slot);
    if (ss_link_reserve(step, &radio->sent, sizeof(ss_complex) * slot->layers * elements, err) ||
        ss_link_reserve(step, &radio->received, sizeof(ss_complex) * slot->rx * elements, err))
        return err->status;
    route->receive.sent = route->map.grids = radio->sent.data;
    route->receive.received = radio->received.data;
    if (engines->link->map(engines->device, &route->map,
                           elements / 2 * slot->layers * step->chunk.count, err) ||
        (ss_link_air_needs_samples(step->scenario) &&
         ss_link_air_send(&radio->air, step, &route->receive, err)))
        return err->status;
    return engines->link->receive(engines->device, &route->receive, err);
}

double ss_link_radio_bytes(const ss_link_scenario *scenario)
{
    const ss_link_slot *slot = &scenario->slot;
    return ss_link_air_bytes(scenario) +
           (double)sizeof(ss_complex) * (slot->layers + slot->rx) * ss_link_slot_elements(slot);
}

void ss_link_radio_release(ss_link_radio *radio, const ss_link_engines *engines)
{
    ss_link_air_release(&radio->air, engines);
    ss_buffer_release(engines->device, &radio->sent);
    ss_buffer_release(engines->device, &radio->received);
}
