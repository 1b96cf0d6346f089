/* Layered offset min-sum on 16-bit integers. A row writes each of its columns back in the order of
 * its own checks, and notes by how much that has rotated the column. */
#include "cpu/ldpc/kernels.h"
#include "cpu/ldpc/lanes.h"

typedef struct {
    const ss_ldpc_decode_args *args;
    ss_ldpc_layered_memory *memory;
    int first, group;
    int checks, padded; /* The checks in a row of all the group's blocks, and that padded. */
    int rotations[SS_LDPC_MAX_SHARED_COLUMNS];
    int16_t failures[SS_LDPC_MAX_LIFTING]; /* These are negative where a check has not held. */
} decoder;

/* The row that is being updated. Its arrays have a row of `padded` values for each entry. */
typedef struct {
    int shared, checks, padded; /* `shared` counts its entries in shared columns. */
    bool has_own;
    ss_ldpc_lanes offset, limit;
    const int16_t *from[SS_LDPC_MAX_ROW_ENTRIES];
    int16_t *to[SS_LDPC_MAX_ROW_ENTRIES];
    int16_t *messages, *sent;
} row_state;

/* The two least magnitudes that some checks have received, and the product of all signs. */
typedef struct {
    ss_ldpc_lanes least, second, signs;
} check_lanes;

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

static inline check_lanes receive(const row_state *row, int first)
{
    const ss_ldpc_lanes own =
        row->has_own ? ss_ldpc_lanes_load(row->messages + row->shared * row->padded + first)
                     : row->limit;
    check_lanes checks = {ss_ldpc_lanes_abs(own), row->limit, own};
    for (int i = 0, at = first; i < row->shared; i++, at += row->padded) {
        const ss_ldpc_lanes q = ss_ldpc_lanes_load(row->from[i] + first) -
                                ss_ldpc_lanes_load(row->messages + at),
                            size = ss_ldpc_lanes_abs(q);
        ss_ldpc_lanes_store(row->sent + at, q);
        checks.second = ss_ldpc_lanes_min(checks.second, ss_ldpc_lanes_max(checks.least, size));
        checks.least = ss_ldpc_lanes_min(checks.least, size);
        checks.signs ^= q;
    }
    return checks;
}

/* The least magnitude among the other bits is least + second - min(|q|, second). */
static inline void reply(const row_state *row, int first, check_lanes checks)
{
    const ss_ldpc_lanes sum = checks.least + checks.second - row->offset;
    for (int i = 0, at = first; i < row->shared; i++, at += row->padded) {
        const ss_ldpc_lanes q = ss_ldpc_lanes_load(row->sent + at);
        const ss_ldpc_lanes size = sum - ss_ldpc_lanes_min(ss_ldpc_lanes_abs(q), checks.second);
        const ss_ldpc_lanes message =
            ss_ldpc_lanes_flip(ss_ldpc_lanes_max(size, ss_ldpc_lanes_of(0)), checks.signs ^ q);
        int16_t *totals = row->to[i] + first;
        ss_ldpc_lanes_store(row->messages + at, message);
        ss_ldpc_lanes_store(totals, q + message);
        ss_ldpc_lanes_store(totals + row->checks, q + message);
    }
}

/* A check of odd parity still holds if its message turns the bit of its own column. */
static inline void test_extension(const row_state *row, int first, check_lanes checks,
                                  int16_t *failures)
{
    const ss_ldpc_lanes own = ss_ldpc_lanes_load(row->messages + row->shared * row->padded + first);
    const ss_ldpc_lanes stays = checks.second - row->offset <= ss_ldpc_lanes_abs(own);
    ss_ldpc_lanes_store(failures + first,
                        ss_ldpc_lanes_load(failures + first) | (checks.signs & stays));
}

/* The replies go backwards, so that the second copy of a column replaces the padding of the first.
 */
static void update_row(decoder *d, int number)
{
    const ss_ldpc_code *code = &d->args->code;
    const int begin = code->row_starts[number], offset = d->args->decoder.offset;
    row_state row;
    row.has_own = number >= SS_LDPC_CORE_ROWS;
    row.shared = code->row_starts[number + 1] - begin - row.has_own;
    row.checks = d->checks;
    row.padded = d->padded;
    row.offset = ss_ldpc_lanes_of(offset);
    row.limit = ss_ldpc_lanes_of(SS_LDPC_LAYERED_LIMIT + offset);
    row.messages = messages_of(d, begin);
    row.sent = d->memory->sent;
    for (int i = 0; i < row.shared; i++) {
        const int column = code->columns[begin + i], shift = code->shifts[begin + i];
        row.from[i] = shifted(d, column, shift);
        row.to[i] = d->memory->totals[column];
        d->rotations[column] = shift * d->group;
    }
    check_lanes checks[SS_LDPC_MAX_LIFTING / SS_LDPC_LANES];
    const int vectors = (int)ss_ceil_div(row.checks, SS_LDPC_LANES);
    for (int i = 0; i < vectors; i++)
        checks[i] = receive(&row, i * SS_LDPC_LANES);
    for (int i = vectors - 1; i >= 0; i--) {
        reply(&row, i * SS_LDPC_LANES, checks[i]);
        if (row.has_own)
            test_extension(&row, i * SS_LDPC_LANES, checks[i], d->failures);
    }
}

static void test_core_row(decoder *d, int row)
{
    const ss_ldpc_code *code = &d->args->code;
    for (int first = 0; first < d->checks; first += SS_LDPC_LANES) {
        ss_ldpc_lanes signs = {0};
        for (int entry = code->row_starts[row]; entry < code->row_starts[row + 1]; entry++)
            signs ^=
                ss_ldpc_lanes_load(shifted(d, code->columns[entry], code->shifts[entry]) + first);
        ss_ldpc_lanes_store(d->failures + first, ss_ldpc_lanes_load(d->failures + first) | signs);
    }
}

/* Returns those of the blocks in `candidates` in which no check has failed. */
static uint32_t without_failures(const decoder *d, uint32_t candidates)
{
    for (int g = 0; g < d->group; g++)
        for (int i = g; candidates >> g & 1 && i < d->checks; i += d->group)
            candidates &= ~((uint32_t)(d->failures[i] < 0) << g);
    return candidates;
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
    uint32_t ending = settings->early_stop ? without_failures(d, active) : 0;
    for (int row = 0; ending && row < SS_LDPC_CORE_ROWS; row++)
        test_core_row(d, row);
    ending = iteration == settings->iterations ? active : without_failures(d, ending);
    for (int g = 0; g < d->group; g++)
        if (ending >> g & 1)
            decide(d, g, iteration);
    return active ^ ending;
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
