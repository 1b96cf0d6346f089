#include "engines/link/coder.h"

static ss_status append_crcs(const ss_link_engines *engines, const ss_link_crc_args *args,
                             size_t rows, ss_error *err)
{
    return engines->link->divide(engines->device, args, rows * ss_link_crc_groups(&args->crc), err)
               ? err->status
               : engines->link->append(engines->device, args, rows, err);
}

static ss_status make_code_blocks(ss_link_coder *coder, const ss_link_context *context,
                                  ss_error *err)
{
    const ss_link_engines *engines = &context->engines;
    const ss_link_transport *transport = &context->scenario->transport;
    const int words = ss_link_transport_words(transport),
              block_words = ss_link_block_words(transport);
    const size_t count = context->chunk.count, blocks = count * transport->blocks;
    const ss_link_bits_args args = {.transport = *transport,
                                    .seed = context->scenario->seed,
                                    .first_realization = context->chunk.first,
                                    .fixed_payload = context->tables->fixed_payload,
                                    .sent = coder->transport_blocks.data,
                                    .blocks = coder->code_blocks.data,
                                    .remainders = coder->remainders.data};
    const ss_link_crc_args outer = {context->tables->transport_crc, args.sent, words,
                                    args.remainders},
                           inner = {context->tables->block_crc, args.blocks, block_words,
                                    args.remainders};
    if (engines->link->make_payloads(engines->device, &args, count * words / 4, err) ||
        append_crcs(engines, &outer, count, err) ||
        engines->link->segment(engines->device, &args, blocks * block_words, err))
        return err->status;
    return transport->blocks > 1 ? append_crcs(engines, &inner, blocks, err) : SS_OK;
}

ss_status ss_link_coder_run(ss_link_coder *coder, const ss_link_context *context, ss_error *err)
{
    const ss_link_transport *transport = &context->scenario->transport;
    const size_t word = sizeof(uint32_t), in_blocks = word * transport->blocks;
    if (ss_link_reserve(context, &coder->transport_blocks,
                        word * ss_link_transport_words(transport), err) ||
        ss_link_reserve(context, &coder->code_blocks, in_blocks * ss_link_block_words(transport),
                        err) ||
        ss_link_reserve(context, &coder->codewords,
                        in_blocks * ss_ldpc_codeword_words(&context->tables->code), err) ||
        ss_link_reserve(context, &coder->remainders, in_blocks, err) ||
        make_code_blocks(coder, context, err))
        return err->status;
    ss_ldpc_encode_args args = {.code = context->tables->code,
                                .blocks = context->chunk.count * transport->blocks,
                                .info = coder->code_blocks.data,
                                .pitch = ss_link_block_words(transport),
                                .codewords = coder->codewords.data};
    return ss_ldpc_encode(context->engines.ldpc, context->engines.device, &args, err);
}

double ss_link_coder_bytes(const ss_link_scenario *scenario)
{
    const ss_link_transport *transport = &scenario->transport;
    const ss_ldpc_code code = ss_link_code_after(scenario, scenario->transmissions);
    return (double)sizeof(uint32_t) * (ss_link_transport_words(transport) +
                                       transport->blocks * (ss_link_block_words(transport) +
                                                            ss_ldpc_codeword_words(&code) + 1));
}

void ss_link_coder_release(ss_link_coder *coder, ss_device *device)
{
    ss_buffer_release(device, &coder->transport_blocks);
    ss_buffer_release(device, &coder->codewords);
    ss_buffer_release(device, &coder->code_blocks);
    ss_buffer_release(device, &coder->remainders);
}
