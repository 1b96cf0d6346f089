#include "workloads/link/chain.h"

#include "cpu/channel/engine.h"
#include "cpu/ldpc/engine.h"
#include "cpu/link/engine.h"
#include "gpu/channel/engine.h"
#include "gpu/ldpc/engine.h"
#include "gpu/link/engine.h"
#include "workloads/link/schema.h"

ss_status ss_link_chain_prepare(ss_link_chain *chain, ss_device *device,
                                const ss_link_scenario *scenario, ss_error *err)
{
    const ss_link_engines engines = {device, SS_ENGINE_FOR(device, ss_cpu_link, ss_gpu_link),
                                     SS_ENGINE_FOR(device, ss_cpu_ldpc, ss_gpu_ldpc),
                                     SS_ENGINE_FOR(device, ss_cpu_channel, ss_gpu_channel)};
    chain->context = (ss_link_context){engines, scenario, .tables = &chain->tables};
    return ss_link_tables_make(&chain->tables, &engines, scenario, err)
               ? err->status
               : ss_link_channel_prepare(&chain->radio.channel, &engines, scenario, err);
}

/* ---- The stored arrays ---- */

static size_t response_values(const ss_link_slot *slot)
{
    return (size_t)slot->rx * slot->layers * ss_link_slot_elements(slot);
}

static ss_status store_bits(ss_link_chain *chain, int array, ss_link_unpack_args args,
                            ss_sink *sink, ss_error *err)
{
    const ss_link_engines *engines = &chain->context.engines;
    const size_t count = (size_t)chain->context.chunk.count * args.bits;
    args.bytes = ss_sink_room(sink, array, count, 1, engines->device, &chain->stored, err);
    if (!args.bytes || engines->link->unpack(engines->device, &args, count, err))
        return err->status;
    return sink->write(sink, array, args.bytes, count, err);
}

static ss_status store_llrs(ss_link_chain *chain, ss_sink *sink, ss_error *err)
{
    const ss_link_engines *engines = &chain->context.engines;
    const size_t count = (size_t)chain->context.chunk.count * chain->tables.slot.coded_bits;
    const ss_link_llr_args args = {chain->receiver.soft_bits.data,
                                   ss_sink_room(sink, SS_LINK_LLR, count, sizeof(float),
                                                engines->device, &chain->stored, err)};
    if (!args.llrs || engines->link->make_llrs(engines->device, &args, count, err))
        return err->status;
    return sink->write(sink, SS_LINK_LLR, args.llrs, count, err);
}

static ss_status store_response(ss_link_chain *chain, const ss_link_response *response,
                                ss_sink *sink, ss_error *err)
{
    const ss_link_engines *engines = &chain->context.engines;
    const size_t count = chain->context.chunk.count * response_values(&chain->tables.slot);
    const ss_link_expand_args args = {chain->tables.slot, *response,
                                      ss_sink_room(sink, SS_LINK_RESPONSE, count,
                                                   sizeof(ss_complex), engines->device,
                                                   &chain->stored, err)};
    if (!args.values || engines->link->expand_response(engines->device, &args, count, err))
        return err->status;
    return sink->write(sink, SS_LINK_RESPONSE, args.values, count, err);
}

static ss_status store(ss_link_chain *chain, const ss_link_response *response, ss_sink *sink,
                       ss_error *err)
{
    const ss_link_version *version = ss_link_version_of(&chain->context);
    const ss_link_transport *transport = &version->transport;
    const ss_link_slot *slot = &chain->tables.slot;
    const size_t elements = (size_t)chain->context.chunk.count * ss_link_slot_elements(slot);
    const ss_link_unpack_args payload = {chain->coder.transport_blocks.data,
                                         ss_link_transport_words(transport),
                                         .bits = transport->payload_bits},
                              coded = {chain->coder.codewords.data,
                                       transport->blocks * version->codeword_words,
                                       transport->coded_bits, .places = version->places};
    if (store_bits(chain, SS_LINK_PAYLOAD, payload, sink, err) ||
        store_bits(chain, SS_LINK_CODED, coded, sink, err) || store_llrs(chain, sink, err) ||
        sink->write(sink, SS_LINK_TRANSMITTED, chain->radio.sent.data, slot->layers * elements,
                    err) ||
        sink->write(sink, SS_LINK_RECEIVED, chain->radio.received.data, slot->rx * elements, err))
        return err->status;
    return store_response(chain, response, sink, err);
}

/* ---- Running ---- */

static bool sends_directly(const ss_link_context *context)
{
    const ss_link_scenario *scenario = context->scenario;
    return context->engines.link->send_directly && scenario->slot.layers == 1 &&
           !scenario->estimate_window && !ss_link_channel_needs_samples(scenario);
}

/* The direct route also serves where the slots are made to be stored, so that storing changes no
 * bit. */
static ss_status transmit(ss_link_chain *chain, ss_sink *sink, ss_error *err)
{
    const ss_link_context *context = &chain->context;
    const bool wants_response = sink || !context->scenario->estimate_window,
               is_direct = sends_directly(context);
    ss_link_route route;
    if (ss_device_poll(context->engines.device, err) ||
        ss_link_radio_plan(&chain->radio, context, chain->coder.codewords.data, wants_response,
                           &route, err) ||
        ss_link_receiver_plan(&chain->receiver, context, &route, err) ||
        ((sink || !is_direct) && ss_link_radio_run(&chain->radio, context, &route, err)) ||
        (is_direct ? context->engines.link->send_directly(context->engines.device, &route, err)
                   : ss_link_receiver_run(&chain->receiver, context, &route, err)) ||
        (sink && store(chain, &route.receive.response, sink, err)))
        return err->status;
    return ss_link_decoder_run(&chain->decoder, context, chain->receiver.soft_bits.data,
                               chain->coder.transport_blocks.data, chain->counts.data, err);
}

static ss_status fetch_counts(ss_link_chain *chain, ss_link_counts *counts, ss_error *err)
{
    ss_device *device = chain->context.engines.device;
    return device->download(device, counts, chain->counts.data, sizeof *counts, err);
}

/* The whole chunk is sent again while any of its blocks waits for that, but only those are decoded.
 */
static ss_status run_chunk(ss_link_chain *chain, ss_link_counts *counts, ss_sink *sink,
                           ss_error *err)
{
    ss_link_context *context = &chain->context;
    context->transmission = 0;
    if (ss_link_coder_run(&chain->coder, context, err) || transmit(chain, sink, err))
        return err->status;
    while (++context->transmission < context->scenario->transmissions) {
        const uint64_t before = counts->retransmissions;
        if (fetch_counts(chain, counts, err))
            return err->status;
        if (counts->retransmissions == before)
            break;
        if (transmit(chain, NULL, err))
            return err->status;
    }
    return SS_OK;
}

ss_status ss_link_chain_run(ss_link_chain *chain, uint64_t first, int64_t count, int chunk_size,
                            ss_link_counts *counts, ss_sink *sink, ss_error *err)
{
    if (ss_buffer_queue_upload(chain->context.engines.device, &chain->counts, counts,
                               sizeof *counts, err))
        return err->status;
    for (int64_t done = 0; done < count; done += chunk_size) {
        chain->context.chunk = (ss_link_chunk){first + done, (int)ss_min(chunk_size, count - done)};
        if (run_chunk(chain, counts, sink, err))
            return err->status;
    }
    return fetch_counts(chain, counts, err);
}

double ss_link_chain_bytes(const ss_link_scenario *scenario)
{
    return ss_link_coder_bytes(scenario) + ss_link_radio_bytes(scenario) +
           ss_link_receiver_bytes(scenario) + ss_link_decoder_bytes(scenario);
}

double ss_link_chain_stored_bytes(const ss_link_scenario *scenario)
{
    return fmax(
        (double)(response_values(&scenario->slot) * sizeof(ss_complex)),
        fmax(scenario->transport.payload_bits, (double)sizeof(float) * scenario->slot.coded_bits));
}

void ss_link_chain_release(ss_link_chain *chain)
{
    ss_device *device = chain->context.engines.device;
    ss_link_tables_release(&chain->tables, device);
    ss_link_coder_release(&chain->coder, device);
    ss_link_radio_release(&chain->radio, &chain->context.engines);
    ss_link_receiver_release(&chain->receiver, device);
    ss_link_decoder_release(&chain->decoder, device);
    ss_buffer_release(device, &chain->counts);
    ss_buffer_release(device, &chain->stored);
}
