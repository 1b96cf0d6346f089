#include "engines/ldpc/engine.h"

/* In the sum of the core rows, all parity cancels but its first column. That has three entries, of
 * which two have the same shift and cancel too. */
static ss_ldpc_parity first_parity(const ss_ldpc_code *code)
{
    ss_ldpc_parity parity = {.end = code->row_starts[SS_LDPC_CORE_ROWS],
                             .column = (uint16_t)code->info_columns};
    for (int entry = 0; entry < parity.end; entry++)
        if (code->columns[entry] == parity.column)
            parity.unshift ^= code->shifts[entry];
    return parity;
}

/* Fills the columns in which these rows end. None of the rows may need another's. */
static ss_status solve_rows(const ss_ldpc_engine *engine, ss_device *device,
                            ss_ldpc_encode_args *args, int first, int count, ss_error *err)
{
    const ss_ldpc_code *code = &args->code;
    for (int i = 0; i < count; i++) {
        const uint16_t begin = code->row_starts[first + i], end = code->row_starts[first + i + 1];
        args->parities[i] = (ss_ldpc_parity){begin, end, 0, code->columns[end - 1]};
    }
    const size_t items = (size_t)count * args->blocks * ss_ldpc_column_words(code->lifting);
    return items ? engine->add_parity(device, args, items, err) : SS_OK;
}

ss_status ss_ldpc_encode(const ss_ldpc_engine *engine, ss_device *device, ss_ldpc_encode_args *args,
                         ss_error *err)
{
    const ss_ldpc_code *code = &args->code;
    const size_t column_items = (size_t)args->blocks * ss_ldpc_column_words(code->lifting);
    args->parities[0] = first_parity(code);
    if (engine->spread(device, args, column_items * code->info_columns, err) ||
        engine->add_parity(device, args, column_items, err))
        return err->status;
    for (int row = 0; row < SS_LDPC_CORE_ROWS - 1; row++)
        if (solve_rows(engine, device, args, row, 1, err))
            return err->status;
    return solve_rows(engine, device, args, SS_LDPC_CORE_ROWS, code->rows - SS_LDPC_CORE_ROWS, err);
}
