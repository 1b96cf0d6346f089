/* Reads beamformer delays or dipole amplitudes from a CSV file that has a row for each tile. */
#pragma once

#include "core/memory.h"
#include "core/params.h"

enum { SS_MWA_MAX_TILES = 65536 };

/* Initialise a table to {0}. */
typedef struct {
    char *path;
    ss_bytes numbers; /* The doubles [tile][width]. */
    size_t width;     /* The number of values for each tile. */
    /* The tiles' names as [tile][name_bytes], each padded with zeros. `name_bytes` is the length of
     * the longest, or 0 if the file has no names. */
    ss_bytes names;
    size_t name_bytes;
    char *repeated_name; /* The first name that occurs twice, or NULL. */
    /* Two hashes of the tiles' names, of which only the second depends on their order. A first
     * column that may hold either names or notes counts too. Without either, both are 0. */
    uint64_t name_set_hash, name_order_hash;
} ss_mwa_tile_table;

/* Reads a file whose rows have 16 numbers in the range of `param`. With `per_feed` they may have
 * 32. A title and a header are skipped, and a first column may hold names. If the header numbers
 * the dipoles, such as d0 to d15, other columns may stand before and after them. If the table
 * already holds this file, it is not read again. */
ss_status ss_mwa_tile_table_read(ss_mwa_tile_table *table, const char *path, const ss_param *param,
                                 bool per_feed, ss_error *err);
void ss_mwa_tile_table_free(ss_mwa_tile_table *table);

/* Says whether two tables name the same tiles in different orders. */
bool ss_mwa_tile_orders_differ(const ss_mwa_tile_table *a, const ss_mwa_tile_table *b);
