/* Flooding belief propagation in single precision, for one block. */
#include "cpu/common/simd.h"
#include "cpu/ldpc/kernels.h"

typedef struct {
    const ss_ldpc_code *code;
    ss_ldpc_bp_memory *memory;
    int padded; /* Z, padded. */
} decoder;

static float *messages_of(const decoder *d, int entry)
{
    return d->memory->messages + entry * d->padded;
}

static float *inputs_of(const decoder *d, int column)
{
    return d->memory->inputs + column * d->padded;
}

static bool is_shared(const decoder *d, int entry)
{
    return d->code->columns[entry] < ss_ldpc_shared_columns(d->code);
}

static const float *totals_of(const decoder *d, int entry)
{
    return d->memory->totals[d->code->columns[entry]] + d->code->shifts[entry];
}

static void load(const decoder *d, const int16_t *soft_bits)
{
    const ss_ldpc_code *code = d->code;
    memset(messages_of(d, 0), 0, sizeof(float) * code->row_starts[code->rows] * d->padded);
    for (int column = 0; column < ss_ldpc_columns(code); column++)
        for (int z = 0; z < d->padded; z++)
            inputs_of(d, column)[z] =
                z < code->lifting ? ss_ldpc_bp_input(soft_bits[column * code->lifting + z]) : 0;
}

/* Sets each bit's total to its input plus all its messages. They are added up across both copies of
 * a column, which are then joined. */
static void update_bits(const decoder *d)
{
    const ss_ldpc_code *code = d->code;
    const int lifting = code->lifting;
    for (int column = 0; column < ss_ldpc_shared_columns(code); column++) {
        memset(d->memory->totals[column], 0, sizeof(float) * 2 * d->padded);
        memcpy(d->memory->totals[column], inputs_of(d, column), sizeof(float) * lifting);
    }
    for (int entry = 0; entry < code->row_starts[code->rows]; entry++)
        if (is_shared(d, entry)) {
            float *totals = d->memory->totals[code->columns[entry]] + code->shifts[entry];
            const float *messages = messages_of(d, entry);
#pragma omp simd
            for (int z = 0; z < lifting; z++)
                totals[z] += messages[z];
        }
    for (int column = 0; column < ss_ldpc_shared_columns(code); column++)
        for (float *total = d->memory->totals[column], *end = total + lifting; total < end; total++)
            total[0] = total[lifting] = total[0] + total[lifting];
}

static void update_checks(const decoder *d, int row)
{
    const int begin = d->code->row_starts[row], end = d->code->row_starts[row + 1];
    const int padded = ss_ldpc_cpu_padded(d->code->lifting);
    alignas(64) float products[SS_LDPC_MAX_LIFTING];
    for (int z = 0; z < padded; z++)
        products[z] = 1;
    for (int entry = begin; entry < end; entry++) {
        /* A bit of the row's own column sends only its input. */
        const float echo = is_shared(d, entry), *messages = messages_of(d, entry);
        const float *totals =
            is_shared(d, entry) ? totals_of(d, entry) : inputs_of(d, d->code->columns[entry]);
        float *factors = d->memory->factors[entry - begin];
#pragma omp simd
        for (int z = 0; z < padded; z++)
            products[z] *= factors[z] = ss_ldpc_bp_factor(totals[z] - echo * messages[z]);
    }
    for (int entry = begin; entry < end; entry++) {
        const float *factors = d->memory->factors[entry - begin];
        float *messages = messages_of(d, entry);
#pragma omp simd
        for (int z = 0; z < padded; z++)
            messages[z] = ss_ldpc_bp_message(products[z], factors[z]);
    }
}

static bool check_holds(const decoder *d, int row, int z)
{
    bool odd = false;
    for (int entry = d->code->row_starts[row]; entry < d->code->row_starts[row + 1]; entry++)
        odd ^= (is_shared(d, entry)
                    ? totals_of(d, entry)[z]
                    : inputs_of(d, d->code->columns[entry])[z] + messages_of(d, entry)[z]) < 0;
    return !odd;
}

static bool checks_hold(const decoder *d)
{
    for (int row = 0; row < d->code->rows; row++)
        for (int z = 0; z < d->code->lifting; z++)
            if (!check_holds(d, row, z))
                return false;
    return true;
}

void SS_SIMD_NAME(ss_ldpc_bp)(const ss_ldpc_decode_args *args, int block, void *memory)
{
    if (!ss_ldpc_is_wanted(args, block))
        return;
    const ss_ldpc_code *code = &args->code;
    const decoder d = {code, memory, ss_ldpc_cpu_padded(code->lifting)};
    load(&d, args->soft_bits + (size_t)block * args->pitch);
    update_bits(&d);
    int iterations = 0;
    do {
        for (int row = 0; row < code->rows; row++)
            update_checks(&d, row);
        update_bits(&d);
    } while (++iterations < args->decoder.iterations &&
             !(args->decoder.early_stop && checks_hold(&d)));
    args->iterations[block] = iterations;
    for (int z = 0; z < code->lifting; z++) {
        uint32_t decisions = 0;
        for (int column = 0; column < code->info_columns; column++)
            decisions |= (uint32_t)(d.memory->totals[column][z] < 0) << column;
        args->decisions[(size_t)block * code->lifting + z] = decisions;
    }
}
