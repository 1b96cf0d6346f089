/* The low-density parity-check (LDPC) codes of 5G NR, from 3GPP TS 38.212, section 5.3.2.
 *
 * A code is a base graph and a lifting size Z. A column of the graph stands for Z bits of the
 * codeword, and a row for Z parity checks. An entry with the shift s puts bit (z + s) mod Z of its
 * column into check z of its row.
 *
 * The first columns hold the information bits. The four core rows give the next four columns. Every
 * further row is an extension row, whose last entry is a column of its own with the shift 0. So a
 * code of a higher rate simply leaves out the last rows. */
#pragma once

#include "core/portable.h"

SS_BEGIN_C

enum {
    SS_LDPC_CORE_ROWS = 4,
    SS_LDPC_MAX_ROWS = 46,
    SS_LDPC_MAX_INFO_COLUMNS = 22,
    /* These are the columns that several rows share: the information and the core's parity. */
    SS_LDPC_MAX_SHARED_COLUMNS = SS_LDPC_MAX_INFO_COLUMNS + SS_LDPC_CORE_ROWS,
    SS_LDPC_MAX_ENTRIES = 316,
    SS_LDPC_MAX_ROW_ENTRIES = 19,
    SS_LDPC_MAX_LIFTING = 384
};

typedef struct {
    int graph, lifting; /* The base graph, which is 1 or 2, and Z. */
    int info_columns;   /* There are 22 in base graph 1, and 10 in base graph 2. */
    int rows;           /* The rows in use. A caller may lower this to as few as the core's. */
    uint16_t row_starts[SS_LDPC_MAX_ROWS + 1]; /* The number of each row's first entry. */
    uint8_t columns[SS_LDPC_MAX_ENTRIES];
    uint16_t shifts[SS_LDPC_MAX_ENTRIES]; /* They are less than Z. */
} ss_ldpc_code;

/* Returns the least of the 51 lifting sizes that is at least `least`, which is at most 384. */
int ss_ldpc_lifting_from(int least);

/* Returns the code with all its rows. `lifting` must be one of the 51 sizes. */
ss_ldpc_code ss_ldpc_code_of(int graph, int lifting);

SS_INLINE int ss_ldpc_columns(const ss_ldpc_code *code)
{
    return code->info_columns + code->rows;
}

SS_INLINE int ss_ldpc_shared_columns(const ss_ldpc_code *code)
{
    return code->info_columns + SS_LDPC_CORE_ROWS;
}

/* Returns a position below 2 Z, modulo Z. */
SS_INLINE int ss_ldpc_wrap(int position, int lifting)
{
    return position < lifting ? position : position - lifting;
}

SS_END_C
