#include "engines/link/decoder.h"

static ss_status reserve(ss_link_decoder *decoder, const ss_link_context *context, ss_error *err)
{
    const ss_link_transport *transport = &context->scenario->transport;
    const size_t word = sizeof(uint32_t), blocks = transport->blocks;
    const bool failed =
        ss_link_reserve(context, &decoder->combined,
                        blocks * ss_link_version_of(context)->soft_pitch * sizeof(int16_t), err) ||
        ss_link_reserve(context, &decoder->ended, 1, err) ||
        ss_link_reserve(context, &decoder->decisions, blocks * transport->lifting * word, err) ||
        ss_link_reserve(context, &decoder->iterations, blocks * word, err) ||
        ss_link_reserve(context, &decoder->decoded, ss_link_transport_words(transport) * word,
                        err) ||
        ss_link_reserve(context, &decoder->remainders, word, err) ||
        ss_link_reserve(context, &decoder->comparisons, sizeof(ss_link_comparison), err);
    return failed ? err->status : SS_OK;
}

static ss_status decode_blocks(ss_link_decoder *decoder, const ss_link_context *context,
                               const int16_t *soft_bits, ss_error *err)
{
    const ss_link_engines *engines = &context->engines;
    const ss_link_version *version = ss_link_version_of(context);
    const ss_link_transport *transport = &version->transport;
    const int longest =
        transport->coded_bits - ss_link_block_start(transport, transport->blocks - 1);
    const ss_link_recover_args recover = {.version = *version,
                                          .has_repeats = longest > transport->buffer_bits,
                                          .combines = context->transmission > 0,
                                          .received = soft_bits,
                                          .groups = decoder->combined.data,
                                          .comparisons = decoder->comparisons.data};
    const ss_ldpc_decode_args decode = {
        .code = ss_link_code_after(context->scenario, context->transmission + 1),
        .decoder = context->scenario->decoder,
        .blocks = context->chunk.count * transport->blocks,
        .soft_bits = decoder->combined.data,
        .pitch = version->soft_pitch,
        .skipped = recover.combines ? decoder->ended.data : NULL,
        .blocks_per_flag = transport->blocks,
        .decisions = decoder->decisions.data,
        .iterations = decoder->iterations.data};
    const size_t groups = (size_t)decode.blocks * decode.pitch / SS_LINK_SOFT_GROUP;
    return engines->link->recover(engines->device, &recover, groups, err)
               ? err->status
               : engines->ldpc->decode(engines->device, &decode, &decoder->workspace, err);
}

/* Joins the code blocks, compares them with what was sent, and computes the CRCs of their payloads.
 */
static ss_status check_blocks(ss_link_decoder *decoder, const ss_link_context *context,
                              uint32_t *sent, ss_error *err)
{
    const ss_link_engines *engines = &context->engines;
    const ss_link_bits_args join = {.transport = context->scenario->transport,
                                    .sent = sent,
                                    .decoded = decoder->decoded.data,
                                    .remainders = decoder->remainders.data,
                                    .decisions = decoder->decisions.data,
                                    .comparisons = decoder->comparisons.data};
    const ss_link_crc_args crc = {context->tables->transport_crc, join.decoded,
                                  ss_link_transport_words(&join.transport), join.remainders};
    const size_t count = context->chunk.count;
    return engines->link->join(engines->device, &join, count * crc.pitch, err)
               ? err->status
               : engines->link->divide(engines->device, &crc, count * ss_link_crc_groups(&crc.crc),
                                       err);
}

ss_status ss_link_decoder_run(ss_link_decoder *decoder, const ss_link_context *context,
                              const int16_t *soft_bits, uint32_t *sent, ss_link_counts *counts,
                              ss_error *err)
{
    if (reserve(decoder, context, err) || decode_blocks(decoder, context, soft_bits, err) ||
        check_blocks(decoder, context, sent, err))
        return err->status;
    const ss_link_score_args args = {.transport = context->scenario->transport,
                                     .realizations = context->chunk.count,
                                     .is_first = context->transmission == 0,
                                     .is_last = context->transmission + 1 ==
                                                context->scenario->transmissions,
                                     .decoded = decoder->decoded.data,
                                     .remainders = decoder->remainders.data,
                                     .iterations = decoder->iterations.data,
                                     .comparisons = decoder->comparisons.data,
                                     .ended = decoder->ended.data,
                                     .counts = counts};
    return context->engines.link->score(context->engines.device, &args,
                                        ss_ceil_div(context->chunk.count, SS_LINK_SCORED_TOGETHER),
                                        err);
}

double ss_link_decoder_bytes(const ss_link_scenario *scenario)
{
    const ss_link_transport *transport = &scenario->transport;
    const ss_ldpc_code code = ss_link_code_after(scenario, scenario->transmissions);
    const size_t words =
        transport->blocks * (transport->lifting + 1) + ss_link_transport_words(transport) + 2;
    return (double)(sizeof(int16_t) * transport->blocks * ss_link_soft_pitch(&code) +
                    sizeof(uint32_t) * words + sizeof(ss_link_comparison));
}

void ss_link_decoder_release(ss_link_decoder *decoder, ss_device *device)
{
    ss_buffer *const buffers[] = {&decoder->combined,   &decoder->ended,      &decoder->workspace,
                                  &decoder->decisions,  &decoder->iterations, &decoder->decoded,
                                  &decoder->remainders, &decoder->comparisons};
    for (size_t i = 0; i < SS_COUNT(buffers); i++)
        ss_buffer_release(device, buffers[i]);
}
