#include "engines/link/radio.h"

static ss_status map(ss_link_radio *radio, const ss_link_step *step, const uint32_t *codewords,
                     ss_error *err)
{
    const ss_link_slot *slot = &step->tables->slot;
    const ss_link_version *version = ss_link_version_of(step);
    const size_t elements = (size_t)slot->layers * ss_link_slot_elements(slot);
    if (ss_link_reserve(step, &radio->sent, elements * sizeof(ss_complex), err))
        return err->status;
    const ss_link_map_args args = {*slot, codewords,
                                   version->transport.blocks * version->codeword_words,
                                   version->places, radio->sent.data};
    return step->engines.link->map(step->engines.device, &args, step->chunk.count * elements / 2,
                                   err);
}

ss_status ss_link_radio_run(ss_link_radio *radio, const ss_link_step *step,
                            const uint32_t *codewords, bool wants_response, ss_error *err)
{
    const ss_link_scenario *scenario = step->scenario;
    const ss_link_slot *slot = &step->tables->slot;
    const bool needs_samples = ss_link_air_needs_samples(scenario);
    if (map(radio, step, codewords, err) ||
        ss_link_reserve(step, &radio->received,
                        sizeof(ss_complex) * slot->rx * ss_link_slot_elements(slot), err) ||
        ((wants_response || !needs_samples) &&
         ss_link_air_response(&radio->air, step, &radio->response, err)))
        return err->status;
    ss_link_receive_args args = {.slot = *slot,
                                 .seed = scenario->seed,
                                 .first_realization = step->chunk.first,
                                 .realizations = step->chunk.count,
                                 .transmission = step->transmission,
                                 .noise = (float)sqrt(scenario->noise_power),
                                 .response = radio->response,
                                 .sent = radio->sent.data,
                                 .received = radio->received.data};
    if (needs_samples && ss_link_air_send(&radio->air, step, &args, err))
        return err->status;
    return step->engines.link->receive(step->engines.device, &args, err);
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
