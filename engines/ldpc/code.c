#include "engines/ldpc/code.h"

enum { SETS = 8 };

typedef struct {
    uint8_t row, column;
    uint16_t shifts[SETS];
} entry;

#define SS_LDPC_ENTRY(row, column, ...) {row, column, {__VA_ARGS__}},
static const entry graph_1[] = {
#include "engines/ldpc/base_graph_1.inc"
};
static const entry graph_2[] = {
#include "engines/ldpc/base_graph_2.inc"
};

/* The lifting sizes are a 2^j, for a = 2, 3, 5 ... 15. This returns their odd part. */
static int odd_part(int lifting)
{
    return lifting >> __builtin_ctz(lifting);
}

int ss_ldpc_lifting_from(int least)
{
    int lifting = (int)ss_max(2, least);
    while (odd_part(lifting) >= 2 * SETS)
        lifting++;
    return lifting;
}

ss_ldpc_code ss_ldpc_code_of(int graph, int lifting)
{
    const entry *entries = graph == 1 ? graph_1 : graph_2;
    const int count = graph == 1 ? SS_COUNT(graph_1) : SS_COUNT(graph_2);
    const int set = odd_part(lifting) / 2;
    ss_ldpc_code code = {.graph = graph, .lifting = lifting, .rows = entries[count - 1].row + 1};
    code.info_columns = entries[count - 1].column + 1 - code.rows;
    for (int i = 0; i < count; i++) {
        code.row_starts[entries[i].row + 1] = (uint16_t)(i + 1);
        code.columns[i] = entries[i].column;
        code.shifts[i] = (uint16_t)(entries[i].shifts[set] % lifting);
    }
    return code;
}
