/* Tests the LDPC engine against the parity checks, and against slow decoders that take one check at
 * a time. Usage: engine_ldpc cpu|gpu [PATTERN] */
#include "math/random.h"
#include "tests/check.h"
#include "tests/rig.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_BITS = (SS_LDPC_MAX_INFO_COLUMNS + SS_LDPC_MAX_ROWS) * SS_LDPC_MAX_LIFTING,
    /* A GPU's totals carry a bias of 128 units, and are exact up to 2,048 with it. */
    GPU_EXACT_TOTAL = 2048 - 128
};

static const uint32_t UNWRITTEN = 0xa5a5a5a5;

static test_rig rig;
static ss_error err;
static ss_buffer workspace; /* All tests share it, because it must serve any code after another. */

/* ---- Codewords and their soft bits. ---- */

typedef struct {
    ss_ldpc_code code;
    int blocks, pitch;
    uint8_t *bits;      /* The codewords, as [block][pitch]. */
    int16_t *soft_bits; /* They have the same layout. */
} batch;

static uint32_t random_word(void)
{
    static uint64_t position;
    return ss_philox(38212, 0, position++).v[0];
}

/* Returns the sum of four uniform numbers with unit variance, which is normal enough for noise. */
static double random_noise(void)
{
    const uint32_t word = random_word();
    return ((word & 255) + (word >> 8 & 255) + (word >> 16 & 255) + (word >> 24) - 510.0) / 147.8;
}

/* Returns the codeword's bit that an entry puts into check z of its row. */
static int bit_of(const ss_ldpc_code *code, int entry, int z)
{
    return code->columns[entry] * code->lifting + (z + code->shifts[entry]) % code->lifting;
}

static ss_ldpc_code code_of(int graph, int lifting, int rows)
{
    ss_ldpc_code code = ss_ldpc_code_of(graph, lifting);
    code.rows = (int)ss_min(rows, code.rows);
    return code;
}

/* Returns the engine's packed codewords, which the caller frees. */
static uint32_t *run_encoder(const batch *b, const uint32_t *info, int pitch)
{
    const size_t bytes = sizeof(uint32_t) * b->blocks * ss_ldpc_codeword_words(&b->code);
    uint32_t *words = memset(test_malloc(bytes), 0xa5, bytes);
    ss_buffer in = {0}, out = {0};
    assert_ok(ss_buffer_upload(rig.device, &in, info, sizeof *info * b->blocks * pitch, &err),
              &err);
    assert_ok(ss_buffer_upload(rig.device, &out, words, bytes, &err), &err);
    ss_ldpc_encode_args args = {.code = b->code,
                                .blocks = b->blocks,
                                .info = in.data,
                                .pitch = pitch,
                                .codewords = out.data};
    assert_ok(ss_ldpc_encode(rig.ldpc, rig.device, &args, &err), &err);
    assert_ok(rig.device->download(rig.device, words, out.data, bytes, &err), &err);
    ss_buffer_release(rig.device, &in);
    ss_buffer_release(rig.device, &out);
    return words;
}

/* Unpacks a codeword, whose columns must repeat their bits until their words are full. */
static void unpack(const ss_ldpc_code *code, const uint32_t *words, uint8_t *bits)
{
    const int lifting = code->lifting, places = 32 * ss_ldpc_column_words(lifting);
    for (int column = 0; column < ss_ldpc_columns(code); column++, bits += lifting)
        for (int i = 0; i < places; i++) {
            const uint8_t bit = (uint8_t)ss_bits_at(words, column * places + i);
            if (i < lifting)
                bits[i] = bit;
            else if (bit != bits[i % lifting])
                fail_msg("column %d does not repeat itself at Z = %d", column, lifting);
        }
}

/* Returns random codewords, which must begin with their information bits. */
static batch encode(ss_ldpc_code code, int blocks)
{
    batch b = {.code = code, .blocks = blocks, .pitch = ss_ldpc_columns(&code) * code.lifting + 3};
    b.bits = test_calloc((size_t)blocks * b.pitch, sizeof *b.bits);
    b.soft_bits = test_calloc((size_t)blocks * b.pitch, sizeof *b.soft_bits);
    const int info_bits = code.info_columns * code.lifting, pitch = (info_bits + 31) / 32 + 1;
    uint32_t *info = test_malloc(sizeof *info * blocks * pitch);
    for (int i = 0; i < blocks * pitch; i++)
        info[i] = random_word();
    uint32_t *words = run_encoder(&b, info, pitch);
    for (int block = 0; block < blocks; block++) {
        unpack(&code, words + block * ss_ldpc_codeword_words(&code), b.bits + block * b.pitch);
        for (int i = 0; i < info_bits; i++)
            if (b.bits[block * b.pitch + i] != ss_bits_at(info + block * pitch, i))
                fail_msg("information bit %d has changed at Z = %d", i, code.lifting);
    }
    test_free(words);
    test_free(info);
    return b;
}

/* Returns codewords after BPSK and AWGN, without their first two columns. The blocks' Eb/N0 take
 * turns from 1 dB below the code's waterfall to 2 dB above it. */
static batch noisy_batch(ss_ldpc_code code, int blocks)
{
    const batch b = encode(code, blocks);
    const double rate = code.info_columns / (ss_ldpc_columns(&code) - 2.0);
    for (int block = 0; block < blocks; block++) {
        const double ebn0_db = 0.8 + 4.5 * rate * rate + (block + 2) % 4 - 1;
        const double mean = 4 * rate * pow(10, ebn0_db / 10), deviation = sqrt(2 * mean);
        for (int i = block * b.pitch + 2 * code.lifting; i < (block + 1) * b.pitch; i++)
            b.soft_bits[i] = (int16_t)(SS_LDPC_SOFT_ONE *
                                       ((b.bits[i] ? -mean : mean) + deviation * random_noise()));
    }
    return b;
}

static void free_batch(const batch *b)
{
    test_free(b->bits);
    test_free(b->soft_bits);
}

static bool rows_hold(const ss_ldpc_code *code, int rows, const uint8_t *bits)
{
    for (int row = 0; row < rows; row++)
        for (int z = 0; z < code->lifting; z++) {
            int parity = 0;
            for (int entry = code->row_starts[row]; entry < code->row_starts[row + 1]; entry++)
                parity ^= bits[bit_of(code, entry, z)];
            if (parity)
                return false;
        }
    return true;
}

/* ---- The slow decoders. ---- */

typedef struct {
    uint8_t bits[MAX_BITS];
    int iterations;
    bool has_rounded; /* The device's arithmetic may have differed from the slow decoder's. */
} decoding;

typedef struct {
    ss_ldpc_code code;
    int offset, peak; /* The peak is the greatest magnitude that a total has had. */
    int totals[MAX_BITS], messages[SS_LDPC_MAX_LIFTING][SS_LDPC_MAX_ENTRIES];
} min_sum;

/* Gives each of `count` bits the product of the others' signs, times their least magnitude less the
 * offset. */
static void min_sum_messages(const int *q, int count, int offset, int *messages)
{
    int weakest = 0, negatives = 0, runner_up = INT16_MAX;
    for (int i = 0; i < count; i++) {
        weakest = abs(q[i]) < abs(q[weakest]) ? i : weakest;
        negatives += q[i] < 0;
    }
    for (int i = 0; i < count; i++)
        runner_up = i == weakest ? runner_up : (int)ss_min(runner_up, abs(q[i]));
    for (int i = 0; i < count; i++) {
        const int least = i == weakest ? runner_up : abs(q[weakest]);
        const int size = (int)ss_min(ss_max(least - offset, 0), SS_LDPC_LAYERED_LIMIT);
        messages[i] = (negatives - (q[i] < 0)) % 2 ? -size : size;
    }
}

/* Updates a check. It returns whether the signs that it received have even parity, or else its
 * message outweighs its last bit, which in an extension row is that of the row's own column. */
static bool update_check(min_sum *m, int row, int z)
{
    const int first = m->code.row_starts[row], count = m->code.row_starts[row + 1] - first;
    int *messages = m->messages[z] + first, negatives = 0;
    int bits[SS_LDPC_MAX_ROW_ENTRIES], q[SS_LDPC_MAX_ROW_ENTRIES] = {0};
    for (int i = 0; i < count; i++) {
        bits[i] = bit_of(&m->code, first + i, z);
        q[i] = m->totals[bits[i]] - messages[i];
        negatives += q[i] < 0;
    }
    min_sum_messages(q, count, m->offset, messages);
    for (int i = 0; i < count; i++) {
        m->totals[bits[i]] = q[i] + messages[i];
        m->peak = (int)ss_max(m->peak, abs(q[i]) + abs(messages[i]));
    }
    return negatives % 2 == 0 || abs(messages[count - 1]) > abs(q[count - 1]);
}

static void slow_layered(const ss_ldpc_code *code, ss_ldpc_decoder decoder,
                         const int16_t *soft_bits, decoding *out)
{
    static min_sum m;
    const int bits = ss_ldpc_columns(code) * code->lifting;
    m.code = *code, m.offset = decoder.offset, m.peak = 0;
    memset(m.messages, 0, code->lifting * sizeof *m.messages);
    for (int i = 0; i < bits; i++) {
        const long input = lround((double)soft_bits[i] * SS_LDPC_LAYERED_ONE / SS_LDPC_SOFT_ONE);
        m.totals[i] = (int)ss_max(-SS_LDPC_LAYERED_LIMIT, ss_min(input, SS_LDPC_LAYERED_LIMIT));
    }
    bool stops = false;
    for (out->iterations = 0; !stops && out->iterations < decoder.iterations; out->iterations++) {
        stops = decoder.early_stop;
        for (int row = 0; row < code->rows; row++)
            for (int z = 0; z < code->lifting; z++)
                stops &= update_check(&m, row, z) || row < SS_LDPC_CORE_ROWS;
        for (int i = 0; i < bits; i++)
            out->bits[i] = m.totals[i] < 0;
        stops = stops && rows_hold(code, SS_LDPC_CORE_ROWS, out->bits);
    }
    out->has_rounded = rig.device->type == SS_DEVICE_GPU && m.peak > GPU_EXACT_TOTAL;
}

/* Replaces a check's messages by the tanh rule, and adds the new ones to `sums`. */
static void propagate(const ss_ldpc_code *code, int row, int z, const double *totals,
                      double *messages, double *sums)
{
    const int begin = code->row_starts[row], end = code->row_starts[row + 1];
    double factors[SS_LDPC_MAX_ENTRIES];
    for (int entry = begin; entry < end; entry++)
        factors[entry] = tanh((totals[bit_of(code, entry, z)] - messages[entry]) / 2);
    for (int entry = begin; entry < end; entry++) {
        double product = 1 - 0x1p-23; /* This limits a message as single precision does. */
        for (int other = begin; other < end; other++)
            product *= other == entry ? 1 : factors[other];
        sums[bit_of(code, entry, z)] += messages[entry] = 2 * atanh(product);
    }
}

static void slow_flooding(const ss_ldpc_code *code, ss_ldpc_decoder decoder,
                          const int16_t *soft_bits, decoding *out)
{
    static double totals[MAX_BITS], sums[MAX_BITS];
    static double messages[SS_LDPC_MAX_LIFTING][SS_LDPC_MAX_ENTRIES];
    const int bits = ss_ldpc_columns(code) * code->lifting;
    memset(messages, 0, code->lifting * sizeof *messages);
    memset(sums, 0, sizeof sums);
    for (out->iterations = 0;; out->iterations++) {
        for (int i = 0; i < bits; i++) {
            totals[i] = fmax(-16, fmin((double)soft_bits[i] / SS_LDPC_SOFT_ONE, 16)) + sums[i];
            out->bits[i] = totals[i] < 0;
            sums[i] = 0;
        }
        if (out->iterations == decoder.iterations ||
            (out->iterations && decoder.early_stop && rows_hold(code, code->rows, out->bits)))
            return;
        for (int row = 0; row < code->rows; row++)
            for (int z = 0; z < code->lifting; z++)
                propagate(code, row, z, totals, messages[z], sums);
    }
}

/* ---- The engine's decoders. ---- */

static size_t output_words(const batch *b)
{
    return (size_t)b->blocks * (b->code.lifting + 1);
}

/* Returns the blocks' iterations followed by their decisions, which the caller frees. `skipped`
 * may be NULL, or has a flag for every three blocks. */
static uint32_t *decode(const batch *b, ss_ldpc_decoder decoder, const uint8_t *skipped)
{
    ss_device *device = rig.device;
    const size_t bytes = sizeof(uint32_t) * output_words(b);
    uint32_t *outputs = memset(test_malloc(bytes), 0xa5, bytes);
    ss_buffer in = {0}, flags = {0}, out = {0};
    assert_ok(
        ss_buffer_upload(device, &in, b->soft_bits, sizeof(int16_t) * b->blocks * b->pitch, &err),
        &err);
    assert_ok(ss_buffer_upload(device, &out, outputs, bytes, &err), &err);
    if (skipped)
        assert_ok(ss_buffer_upload(device, &flags, skipped, (b->blocks + 2) / 3, &err), &err);
    const ss_ldpc_decode_args args = {.code = b->code,
                                      .decoder = decoder,
                                      .blocks = b->blocks,
                                      .soft_bits = in.data,
                                      .pitch = b->pitch,
                                      .skipped = flags.data,
                                      .blocks_per_flag = 3,
                                      .decisions = (uint32_t *)out.data + b->blocks,
                                      .iterations = out.data};
    assert_ok(rig.ldpc->decode(device, &args, &workspace, &err), &err);
    assert_ok(device->download(device, outputs, out.data, bytes, &err), &err);
    ss_buffer_release(device, &in);
    ss_buffer_release(device, &flags);
    ss_buffer_release(device, &out);
    return outputs;
}

static const uint32_t *decisions_of(const batch *b, const uint32_t *outputs, int block)
{
    return outputs + b->blocks + block * b->code.lifting;
}

/* Returns how many of a block's decisions differ from the information bits in `bits`. */
static int differences(const batch *b, const uint32_t *outputs, int block, const uint8_t *bits)
{
    int count = 0;
    for (int z = 0; z < b->code.lifting; z++) {
        uint32_t word = decisions_of(b, outputs, block)[z];
        for (int column = 0; column < b->code.info_columns; column++)
            word ^= (uint32_t)bits[column * b->code.lifting + z] << column;
        count += ss_count_ones(word);
    }
    return count;
}

static bool is_right(const batch *b, int block, const decoding *slow)
{
    return memcmp(slow->bits, b->bits + block * b->pitch,
                  (size_t)b->code.info_columns * b->code.lifting) == 0;
}

/* Compares the layered decoder with the slow one, and returns the number of right blocks. Where a
 * GPU's totals have rounded, it only asks that a right block be right there too. */
static int compare_layered(const batch *b, ss_ldpc_decoder decoder)
{
    static decoding slow;
    uint32_t *outputs = decode(b, decoder, NULL);
    int right = 0;
    for (int block = 0; block < b->blocks; block++) {
        slow_layered(&b->code, decoder, b->soft_bits + block * b->pitch, &slow);
        right += is_right(b, block, &slow);
        const int wrong = differences(b, outputs, block, slow.bits);
        if (slow.has_rounded ? wrong && is_right(b, block, &slow)
                             : wrong || outputs[block] != (uint32_t)slow.iterations)
            fail_msg("graph %d, Z = %d, %d rows, offset %d, block %d: %d bits differ after %u "
                     "iterations, where the slow decoder took %d",
                     b->code.graph, b->code.lifting, b->code.rows, decoder.offset, block, wrong,
                     outputs[block], slow.iterations);
    }
    test_free(outputs);
    return right;
}

/* Returns an odd number of blocks, which is more than either device decodes together. */
static int blocks_for(int lifting)
{
    return (256 / lifting + 2) | 1;
}

/* The GPU has other kernels above 14 rows of graph 2, and above 24 rows of graph 1. */
static const int row_counts[] = {4, 5, 14, 15, 24, 25, SS_LDPC_MAX_ROWS};

TEST(the_lifting_sizes_and_graphs_have_the_standards_shape)
{
    int sizes = 0;
    for (int least = 2; least <= SS_LDPC_MAX_LIFTING; least = ss_ldpc_lifting_from(least) + 1)
        sizes++;
    assert_int_equal(sizes, 51);
    static const int known[][2] = {{1, 2}, {17, 18}, {33, 36}, {129, 144}, {240, 240}, {353, 384}};
    for (size_t i = 0; i < SS_COUNT(known); i++)
        assert_int_equal(ss_ldpc_lifting_from(known[i][0]), known[i][1]);
    const ss_ldpc_code first = ss_ldpc_code_of(1, 384), second = ss_ldpc_code_of(2, 208);
    assert_true(first.rows == 46 && first.info_columns == 22 && first.row_starts[46] == 316);
    assert_true(second.rows == 42 && second.info_columns == 10 && second.row_starts[42] == 197);
    assert_true(first.shifts[0] == 307 && second.shifts[0] == 143);
}

TEST(codewords_satisfy_every_parity_check)
{
    for (int graph = 1; graph <= 2; graph++)
        for (int z = 2, turn = 0; z <= SS_LDPC_MAX_LIFTING; z = ss_ldpc_lifting_from(z + 1)) {
            const int rows[] = {SS_LDPC_MAX_ROWS, row_counts[turn++ % 6]};
            for (int i = 0; i < 2; i++) {
                const batch b = encode(code_of(graph, z, rows[i]), 3);
                for (int block = 0; block < b.blocks; block++)
                    if (!rows_hold(&b.code, b.code.rows, b.bits + block * b.pitch))
                        fail_msg("graph %d, Z = %d, %d rows: a check fails", graph, z, b.code.rows);
                free_batch(&b);
            }
        }
}

TEST(the_layered_decoder_equals_the_slow_one_at_every_lifting_size)
{
    int turn = 0, blocks = 0, right = 0;
    for (int graph = 1; graph <= 2; graph++)
        for (int z = 2; z <= SS_LDPC_MAX_LIFTING; z = ss_ldpc_lifting_from(z + 1), turn++) {
            const int rows = row_counts[turn % SS_COUNT(row_counts)];
            const batch b = noisy_batch(code_of(graph, z, rows), blocks_for(z));
            right +=
                compare_layered(&b, (ss_ldpc_decoder){SS_LDPC_LAYERED, 8, .early_stop = turn % 3,
                                                      .offset = turn % 5 ? 4 : 0});
            blocks += b.blocks;
            free_batch(&b);
        }
    assert_between(right, 0.2 * blocks, 0.8 * blocks);
}

TEST(the_layered_decoder_equals_the_slow_one_at_every_setting)
{
    static const ss_ldpc_decoder decoders[] = {
        {SS_LDPC_LAYERED, 12, true, 4}, {SS_LDPC_LAYERED, 6, true, 0},
        {SS_LDPC_LAYERED, 1, true, 4},  {SS_LDPC_LAYERED, 3, false, 0},
        {SS_LDPC_LAYERED, 5, false, 4}, {SS_LDPC_LAYERED, 3, true, 32}};
    for (int graph = 1; graph <= 2; graph++)
        for (size_t i = 0; i < SS_COUNT(row_counts); i++) {
            const batch b = noisy_batch(code_of(graph, i % 2 ? 13 : 36, row_counts[i]), 7);
            int right = 0;
            for (size_t j = 0; j < SS_COUNT(decoders); j++)
                right += compare_layered(&b, decoders[j]);
            assert_true(right > 0);
            free_batch(&b);
        }
}

TEST(saturated_inputs_are_corrected_and_never_overflow)
{
    for (int graph = 1; graph <= 2; graph++) {
        const batch b = encode(ss_ldpc_code_of(graph, 20), 3);
        for (int i = 0; i < b.blocks * b.pitch; i++)
            b.soft_bits[i] = b.bits[i] ^ (i % 97 == 50) ? INT16_MIN : INT16_MAX;
        assert_int_equal(compare_layered(&b, (ss_ldpc_decoder){SS_LDPC_LAYERED, 20, true, 4}), 3);
        assert_int_equal(compare_layered(&b, (ss_ldpc_decoder){SS_LDPC_LAYERED, 100, false, 0}), 3);
        uint32_t *outputs =
            decode(&b, (ss_ldpc_decoder){SS_LDPC_BELIEF_PROPAGATION, 100, false, 0}, NULL);
        for (int block = 0; block < b.blocks; block++)
            assert_int_equal(differences(&b, outputs, block, b.bits + block * b.pitch), 0);
        test_free(outputs);
        free_batch(&b);
    }
}

/* Single precision may move a total across zero, so a few blocks may differ slightly. */
TEST(belief_propagation_follows_a_decoder_in_double_precision)
{
    static const int cases[][4] = {/* Each has the graph, Z, the rows and the blocks. */
                                   {1, 2, 46, 21}, {1, 15, 25, 7}, {1, 52, 4, 5},  {1, 384, 6, 1},
                                   {2, 3, 4, 21},  {2, 22, 42, 7}, {2, 72, 15, 5}, {2, 208, 7, 3}};
    static decoding slow;
    int blocks = 0, equal = 0, right = 0;
    for (size_t i = 0; i < SS_COUNT(cases); i++) {
        const batch b = noisy_batch(code_of(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
        const ss_ldpc_decoder decoder = {SS_LDPC_BELIEF_PROPAGATION, 12, .early_stop = i % 3 != 2};
        uint32_t *outputs = decode(&b, decoder, NULL);
        for (int block = 0; block < b.blocks; block++, blocks++) {
            slow_flooding(&b.code, decoder, b.soft_bits + block * b.pitch, &slow);
            const int wrong = differences(&b, outputs, block, slow.bits);
            assert_between(wrong, 0, is_right(&b, block, &slow) ? 0 : 2);
            assert_near(outputs[block], slow.iterations, 1);
            equal += !wrong && outputs[block] == (uint32_t)slow.iterations;
            right += is_right(&b, block, &slow);
        }
        test_free(outputs);
        free_batch(&b);
    }
    assert_between(equal, 0.9 * blocks, blocks);
    assert_between(right, 0.2 * blocks, 0.8 * blocks);
}

/* Decodes the batch without its first block and with some blocks skipped, so that each of the rest
 * has another place and other neighbours. */
static void compare_with_part(const batch *whole, ss_ldpc_decoder decoder)
{
    static const uint8_t skipped[] = {0, 1, 0, 255, 2, 1, 1, 0};
    const batch part = {whole->code, whole->blocks - 1, whole->pitch, NULL,
                        whole->soft_bits + whole->pitch};
    uint32_t *wanted = decode(whole, decoder, NULL), *outputs = decode(&part, decoder, skipped);
    for (int block = 0; block < part.blocks; block++) {
        const bool is_skipped = skipped[block / 3];
        assert_int_equal(outputs[block], is_skipped ? UNWRITTEN : wanted[block + 1]);
        for (int z = 0; z < part.code.lifting; z++)
            assert_int_equal(decisions_of(&part, outputs, block)[z],
                             is_skipped ? UNWRITTEN : decisions_of(whole, wanted, block + 1)[z]);
    }
    test_free(outputs);
    test_free(wanted);
}

TEST(a_block_ignores_its_neighbours_and_skipped_blocks_keep_their_outputs)
{
    static const int liftings[] = {2, 7, 40, 144};
    for (int graph = 1; graph <= 2; graph++)
        for (size_t i = 0; i < SS_COUNT(liftings); i++) {
            const batch b = noisy_batch(code_of(graph, liftings[i], i % 2 ? 9 : 30), 24);
            compare_with_part(&b, (ss_ldpc_decoder){SS_LDPC_LAYERED, 10, true, 4});
            compare_with_part(&b, (ss_ldpc_decoder){SS_LDPC_BELIEF_PROPAGATION, 10, true, 0});
            free_batch(&b);
        }
}

int main(int argc, char **argv)
{
    rig = test_rig_open(argc > 1 ? argv[1] : "cpu", 2);
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lifting_sizes_and_graphs_have_the_standards_shape),
        cmocka_unit_test(codewords_satisfy_every_parity_check),
        cmocka_unit_test(the_layered_decoder_equals_the_slow_one_at_every_lifting_size),
        cmocka_unit_test(the_layered_decoder_equals_the_slow_one_at_every_setting),
        cmocka_unit_test(saturated_inputs_are_corrected_and_never_overflow),
        cmocka_unit_test(belief_propagation_follows_a_decoder_in_double_precision),
        cmocka_unit_test(a_block_ignores_its_neighbours_and_skipped_blocks_keep_their_outputs)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ss_buffer_release(rig.device, &workspace);
    rig.device->close(rig.device);
    return failures;
}
