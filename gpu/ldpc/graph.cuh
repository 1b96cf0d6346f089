/* The shape of the base graphs as constants, so that a kernel can unroll their rows. */
#pragma once

#include "engines/ldpc/code.h"

#include <utility>

struct ss_ldpc_shape {
    int columns[SS_LDPC_MAX_ENTRIES];
    int row_starts[SS_LDPC_MAX_ROWS + 1];
    /* A row shares a column with one of those since the last row of this kind, and so must wait. */
    bool waits[SS_LDPC_MAX_ROWS];
    bool is_awaited[SS_LDPC_MAX_ENTRIES]; /* The entry has such a column. */
    int pair_starts[SS_LDPC_MAX_ROWS +
                    1]; /* Like `row_starts`, with each row's entries in pairs. */
};

struct ss_ldpc_position {
    int row, column;
};

template <size_t COUNT>
constexpr ss_ldpc_shape ss_ldpc_shape_of(const ss_ldpc_position (&entries)[COUNT])
{
    ss_ldpc_shape shape = {};
    int count = 0, last_wait = 0;
    int rows_before[SS_LDPC_MAX_INFO_COLUMNS + SS_LDPC_MAX_ROWS] =
        {}; /* A column's last row + 1. */
    for (const auto [row, column] : entries) {
        if (row > 0 && shape.waits[row - 1])
            last_wait = row - 1;
        shape.waits[row] |= shape.is_awaited[count] = rows_before[column] > last_wait;
        rows_before[column] = row + 1;
        shape.columns[count++] = column;
        shape.row_starts[row + 1] = count;
        shape.pair_starts[row + 1] =
            shape.pair_starts[row] + (count - shape.row_starts[row] + 1) / 2;
    }
    return shape;
}

#define SS_LDPC_ENTRY(row, column, ...) {row, column},
constexpr ss_ldpc_position ss_ldpc_graph_1[] = {
#include "engines/ldpc/base_graph_1.inc"
};
constexpr ss_ldpc_position ss_ldpc_graph_2[] = {
#include "engines/ldpc/base_graph_2.inc"
};
#undef SS_LDPC_ENTRY

/* Device code can read scalar constants, but no constant arrays of the host. */
template <int GRAPH> struct ss_ldpc_graph {
    static constexpr int INFO_COLUMNS = GRAPH == 1 ? 22 : 10;
    static constexpr int SHARED_COLUMNS = INFO_COLUMNS + SS_LDPC_CORE_ROWS;
    static constexpr ss_ldpc_shape SHAPE =
        GRAPH == 1 ? ss_ldpc_shape_of(ss_ldpc_graph_1) : ss_ldpc_shape_of(ss_ldpc_graph_2);

    template <int ENTRY> static constexpr int COLUMN = SHAPE.columns[ENTRY];
    template <int ROW> static constexpr int FIRST_ENTRY = SHAPE.row_starts[ROW];
    template <int ROW>
    static constexpr int ENTRIES = SHAPE.row_starts[ROW + 1] - SHAPE.row_starts[ROW];
    template <int ROW> static constexpr int FIRST_PAIR = SHAPE.pair_starts[ROW];
    template <int ENTRY> static constexpr bool IS_AWAITED = SHAPE.is_awaited[ENTRY];
    template <int ROW> static constexpr bool WAITS = SHAPE.waits[ROW];
};

/* A function that takes this gets the numbers below COUNT as a pack of template arguments. */
template <int COUNT> using ss_ldpc_numbers = std::make_integer_sequence<int, COUNT>;
