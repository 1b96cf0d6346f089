#include "engines/link/tables.h"

#include "engines/link/gold.h"

#include <ctype.h>

/* ---- The tables that the host makes. They go to the device as one array of words. ---- */

typedef struct {
    uint32_t *on_host;
    const uint32_t *on_device;
} word_cursor;

/* Returns the next `count` words on the host, and gives their address on the device. */
static uint32_t *take_words(word_cursor *cursor, int count, const uint32_t **on_device)
{
    *on_device = cursor->on_device;
    cursor->on_device += count;
    cursor->on_host += count;
    return cursor->on_host - count;
}

static ss_link_crc make_crc(uint32_t polynomial, int degree, int bits, word_cursor *cursor)
{
    ss_link_crc crc = {ss_reverse_bits(polynomial) >> (32 - degree), degree, bits, NULL};
    const int groups = ss_link_crc_groups(&crc);
    uint32_t *weights = take_words(cursor, groups, &crc.weights);
    const uint32_t one = 1U << (degree - 1),
                   group_shift = ss_link_crc_shift(&crc, one, SS_LINK_CRC_GROUP_BITS);
    weights[groups - 1] = one;
    uint32_t weight = ss_link_crc_shift(&crc, one, bits - (groups - 1) * SS_LINK_CRC_GROUP_BITS);
    for (int group = groups - 2; group >= 0;
         group--, weight = ss_link_crc_multiply(&crc, weight, group_shift))
        weights[group] = weight;
    return crc;
}

static void make_sequences(const ss_link_scenario *scenario, ss_link_slot *slot,
                           word_cursor *cursor)
{
    const uint32_t id = scenario->scrambling_id;
    const int words = ss_link_row_words(slot->coded_bits);
    ss_link_gold_sequence((scenario->rnti << 15) + id, words,
                          take_words(cursor, words, &slot->scrambler));
    uint32_t *pilots = take_words(cursor, SS_LINK_MAX_SYMBOLS * SS_LINK_PILOT_WORDS, &slot->pilots);
    for (int i = 0; i < slot->dmrs_count; i++) {
        const uint32_t symbol = slot->dmrs_symbols[i];
        ss_link_gold_sequence(((symbol + 1) * (2 * id + 1) << 17) + 2 * id, SS_LINK_PILOT_WORDS,
                              pilots + symbol * SS_LINK_PILOT_WORDS);
    }
}

static void read_payload(const char *digits, int bits, uint32_t *words)
{
    for (int bit = 0; bit < bits; bit++) {
        const int digit = tolower(digits[bit / 4]),
                  value = isdigit(digit) ? digit - '0' : digit - 'a' + 10;
        words[bit / 32] |= (uint32_t)(value >> (3 - bit % 4) & 1) << bit % 32;
    }
}

static void make_words(ss_link_tables *tables, const ss_link_scenario *scenario, word_cursor cursor)
{
    const ss_link_transport *transport = &scenario->transport;
    tables->slot = scenario->slot;
    make_sequences(scenario, &tables->slot, &cursor);
    tables->transport_crc =
        make_crc(transport->crc_bits == SS_LINK_LONG_CRC_BITS ? SS_LINK_CRC_24A : SS_LINK_CRC_16,
                 transport->crc_bits, transport->payload_bits, &cursor);
    tables->block_crc = make_crc(SS_LINK_CRC_24B, SS_LINK_LONG_CRC_BITS,
                                 transport->transport_bits_per_block, &cursor);
    tables->fixed_payload = NULL;
    if (scenario->payload_hex)
        read_payload(
            scenario->payload_hex, transport->payload_bits,
            take_words(&cursor, ss_link_transport_words(transport), &tables->fixed_payload));
}

static ss_status upload_words(ss_link_tables *tables, ss_device *device,
                              const ss_link_scenario *scenario, ss_error *err)
{
    /* A CRC has fewer weights than the transport block has words. */
    const size_t bytes = sizeof(uint32_t) * (ss_link_row_words(scenario->slot.coded_bits) +
                                             SS_LINK_MAX_SYMBOLS * SS_LINK_PILOT_WORDS +
                                             3 * ss_link_transport_words(&scenario->transport));
    ss_bytes host = {0};
    if (ss_buffer_reserve(device, &tables->words, bytes, err) || ss_bytes_resize(&host, bytes, err))
        return err->status;
    make_words(tables, scenario, (word_cursor){(uint32_t *)host.data, tables->words.data});
    const ss_status status = device->upload(device, tables->words.data, host.data, bytes, err);
    ss_bytes_free(&host);
    return status;
}

/* ---- The tables that the device makes ---- */

static ss_status make_version(ss_link_tables *tables, const ss_link_engines *engines,
                              const ss_link_transport *transport, int number, ss_error *err)
{
    const int pitch = ss_link_soft_pitch(&tables->code);
    const size_t sources = (size_t)transport->blocks * pitch, bits = transport->coded_bits;
    ss_buffer *memory = &tables->version_memory[number];
    if (ss_buffer_reserve(engines->device, memory, (sources + 2 * bits) * sizeof(int32_t), err))
        return err->status;
    ss_link_version *version = &tables->versions[number];
    *version = (ss_link_version){.transport = *transport,
                                 .start = ss_link_version_start(transport, number),
                                 .codeword_words = ss_ldpc_codeword_words(&tables->code),
                                 .soft_pitch = pitch,
                                 .sources = memory->data,
                                 .repeats = (int32_t *)memory->data + sources,
                                 .places = (uint32_t *)memory->data + sources + bits};
    return engines->link->make_places(engines->device, version, bits, err)
               ? err->status
               : engines->link->make_sources(engines->device, version, sources, err);
}

ss_status ss_link_tables_make(ss_link_tables *tables, const ss_link_engines *engines,
                              const ss_link_scenario *scenario, ss_error *err)
{
    tables->code = ss_link_code_after(scenario, scenario->transmissions);
    bool is_sent[SS_LINK_VERSIONS] = {false};
    for (int i = 0; i < scenario->transmissions; i++)
        is_sent[scenario->versions[i]] = true;
    ss_status status = upload_words(tables, engines->device, scenario, err);
    for (int number = 0; status == SS_OK && number < SS_LINK_VERSIONS; number++)
        if (is_sent[number])
            status = make_version(tables, engines, &scenario->transport, number, err);
    return status;
}

void ss_link_tables_release(ss_link_tables *tables, ss_device *device)
{
    ss_buffer_release(device, &tables->words);
    for (int number = 0; number < SS_LINK_VERSIONS; number++)
        ss_buffer_release(device, &tables->version_memory[number]);
}
