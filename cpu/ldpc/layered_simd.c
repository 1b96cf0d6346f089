/* Layered offset min-sum on 16-bit integers. A row writes each of its columns back in the order of
 * its own checks, and notes by how much that has rotated the column. */
#include "cpu/common/simd.h"
#include "cpu/ldpc/kernels.h"

enum { LANES = SS_LDPC_CPU_PADDING };

typedef struct {
    const ss_ldpc_decode_args *args;
    ss_ldpc_layered_memory *memory;
    int first, group;
    int checks, padded; /* The checks in a row of all the group's blocks, and that padded. */
    int rotations[SS_LDPC_MAX_SHARED_COLUMNS];
    /* The two least magnitudes that each check of a row has received, and the product of all signs.
     */
    alignas(64) int16_t least[SS_LDPC_MAX_LIFTING], second[SS_LDPC_MAX_LIFTING],
        signs[SS_LDPC_MAX_LIFTING];
    int16_t failures[SS_LDPC_MAX_LIFTING]; /* These are negative where a check has not held. */
} decoder;

static inline int16_t lesser(int16_t a, int16_t b)
{
    return (int16_t)(a < b ? a : b);
}

static inline int16_t greater(int16_t a, int16_t b)
{
    return (int16_t)(a > b ? a : b);
}

static inline int16_t magnitude(int16_t a)
{
    return greater(a, (int16_t)-a);
}

/* Returns a column from the bit that belongs to check 0 of an entry with this shift. */
static const int16_t *shifted(const decoder *d, int column, int shift)
{
    const int offset = shift * d->group - d->rotations[column];
    return d->memory->totals[column] + (offset < 0 ? offset + d->checks : offset);
}

static int16_t *messages_of(const decoder *d, int entry)
{
    return d->memory->messages + entry * d->padded;
}

static void load_column(const decoder *d, int column, int16_t *restrict to)
{
    const int lifting = d->args->code.lifting;
    memset(to, 0, d->padded * sizeof *to);
    for (int g = 0; g < d->group && d->first + g < d->args->blocks; g++) {
        const int16_t *from =
            d->args->soft_bits + (size_t)(d->first + g) * d->args->pitch + column * lifting;
        for (int z = 0; z < lifting; z++)
            to[z * d->group + g] = (int16_t)ss_ldpc_layered_input(from[z]);
    }
}

static void repeat_column(const decoder *d, int column)
{
    int16_t *totals = d->memory->totals[column];
    memcpy(totals + d->checks, totals, d->checks * sizeof *totals);
}

static void load(decoder *d)
{
    const ss_ldpc_code *code = &d->args->code;
    memset(messages_of(d, 0), 0, sizeof(int16_t) * code->row_starts[code->rows] * d->padded);
    for (int column = 0; column < ss_ldpc_shared_columns(code); column++) {
        memset(d->memory->totals[column], 0, sizeof(int16_t) * 2 * d->padded);
        load_column(d, column, d->memory->totals[column]);
        repeat_column(d, column);
    }
    for (int row = SS_LDPC_CORE_ROWS; row < code->rows; row++)
        load_column(d, code->info_columns + row, messages_of(d, code->row_starts[row + 1] - 1));
}

/* Starts a row's checks, with the inputs of its own column if it has one. */
static void start_checks(decoder *d, const int16_t *restrict own)
{
    const int16_t limit = (int16_t)(SS_LDPC_LAYERED_LIMIT + d->args->decoder.offset);
#pragma omp simd
    for (int i = 0; i < ss_ldpc_cpu_padded(d->checks); i++) {
        d->signs[i] = (int16_t)(own ? own[i] : 0);
        d->least[i] = (int16_t)(own ? magnitude(own[i]) : limit);
        d->second[i] = limit;
    }
}

static void receive(decoder *d, int entry, int16_t *restrict sent)
{
    const ss_ldpc_code *code = &d->args->code;
    const int16_t *totals = shifted(d, code->columns[entry], code->shifts[entry]),
                  *messages = messages_of(d, entry);
    for (int first = 0, end = d->padded; first < end; first += LANES)
#pragma omp simd
        for (int i = first; i < first + LANES; i++) {
            const int16_t q = sent[i] = (int16_t)(totals[i] - messages[i]), size = magnitude(q);
            d->second[i] = lesser(d->second[i], greater(d->least[i], size));
            d->least[i] = lesser(d->least[i], size);
            d->signs[i] = (int16_t)(d->signs[i] ^ q);
        }
}

/* The least magnitude among the other bits is least + second - min(own, second). */
static void reply(decoder *d, int entry, const int16_t *restrict sent)
{
    const ss_ldpc_code *code = &d->args->code;
    const int16_t offset = (int16_t)d->args->decoder.offset;
    int16_t *totals = d->memory->totals[code->columns[entry]], *messages = messages_of(d, entry);
    for (int first = 0, end = d->padded; first < end; first += LANES)
#pragma omp simd
        for (int i = first; i < first + LANES; i++) {
            const int16_t others =
                (int16_t)(d->least[i] + d->second[i] - lesser(magnitude(sent[i]), d->second[i]));
            const int16_t size = greater((int16_t)(others - offset), 0);
            const int16_t message = (int16_t)((int16_t)(d->signs[i] ^ sent[i]) < 0 ? -size : size);
            messages[i] = message;
            totals[i] = (int16_t)(sent[i] + message);
        }
    repeat_column(d, code->columns[entry]);
    d->rotations[code->columns[entry]] = code->shifts[entry] * d->group;
}

/* A check of odd parity still holds if its message turns the bit of its own column. */
static void test_extension_row(decoder *d, const int16_t *restrict own)
{
    const int16_t offset = (int16_t)d->args->decoder.offset;
#pragma omp simd
    for (int i = 0; i < ss_ldpc_cpu_padded(d->checks); i++)
        d->failures[i] =
            (int16_t)(d->failures[i] |
                      ((int16_t)(d->second[i] - offset) <= magnitude(own[i]) ? d->signs[i] : 0));
}

static void update_row(decoder *d, int row)
{
    const bool has_own = row >= SS_LDPC_CORE_ROWS;
    const int begin = d->args->code.row_starts[row],
              end = d->args->code.row_starts[row + 1] - has_own;
    start_checks(d, has_own ? messages_of(d, end) : NULL);
    for (int entry = begin; entry < end; entry++)
        receive(d, entry, d->memory->sent[entry - begin]);
    for (int entry = begin; entry < end; entry++)
        reply(d, entry, d->memory->sent[entry - begin]);
    if (has_own)
        test_extension_row(d, messages_of(d, end));
}

static void test_core_row(decoder *d, int row)
{
    const ss_ldpc_code *code = &d->args->code;
    const int padded = ss_ldpc_cpu_padded(d->checks);
    memset(d->signs, 0, padded * sizeof *d->signs);
    for (int entry = code->row_starts[row]; entry < code->row_starts[row + 1]; entry++) {
        const int16_t *totals = shifted(d, code->columns[entry], code->shifts[entry]);
#pragma omp simd
        for (int i = 0; i < padded; i++)
            d->signs[i] = (int16_t)(d->signs[i] ^ totals[i]);
    }
#pragma omp simd
    for (int i = 0; i < padded; i++)
        d->failures[i] = (int16_t)(d->failures[i] | d->signs[i]);
}

static bool checks_hold(const decoder *d, int g)
{
    int failures = 0;
    for (int i = g; i < d->checks; i += d->group)
        failures |= d->failures[i];
    return failures >= 0;
}

static void decide(const decoder *d, int g, int iterations)
{
    const int lifting = d->args->code.lifting, group = d->group;
    uint32_t *restrict decisions = d->args->decisions + (size_t)(d->first + g) * lifting;
    memset(decisions, 0, lifting * sizeof *decisions);
    for (int column = 0; column < d->args->code.info_columns; column++) {
        const int16_t *totals = shifted(d, column, 0) + g;
        for (int z = 0; z < lifting; z++)
            decisions[z] |= (uint32_t)(totals[z * group] < 0) << column;
    }
    d->args->iterations[d->first + g] = iterations;
}

/* Runs one iteration for the blocks whose bits are set in `active`, and returns those that go on.
 */
static uint32_t iterate(decoder *d, int iteration, uint32_t active)
{
    const ss_ldpc_decoder *settings = &d->args->decoder;
    memset(d->failures, 0, d->padded * sizeof *d->failures);
    for (int row = 0; row < d->args->code.rows; row++)
        update_row(d, row);
    for (int row = 0; settings->early_stop && row < SS_LDPC_CORE_ROWS; row++)
        test_core_row(d, row);
    for (int g = 0; g < d->group; g++)
        if (active >> g & 1 &&
            (iteration == settings->iterations || (settings->early_stop && checks_hold(d, g)))) {
            decide(d, g, iteration);
            active ^= UINT32_C(1) << g;
        }
    return active;
}

void SS_SIMD_NAME(ss_ldpc_layered)(const ss_ldpc_decode_args *args, int first, void *memory)
{
    decoder d = {args, memory, first, .group = ss_ldpc_cpu_group(args->code.lifting)};
    d.checks = d.group * args->code.lifting;
    d.padded = ss_ldpc_cpu_padded(d.checks);
    uint32_t active = 0;
    for (int g = 0; g < d.group; g++)
        active |= (uint32_t)ss_ldpc_is_wanted(args, first + g) << g;
    if (active)
        load(&d);
    for (int iteration = 1; active; iteration++)
        active = iterate(&d, iteration, active);
}
