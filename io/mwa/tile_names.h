/* Collects the names of tiles while their table is read. */
#pragma once

#include "io/mwa/tile_table.h"

/* Initialise a list to {0}. */
typedef struct {
    ss_pool text;
    ss_bytes entries;
    size_t longest; /* The length of the longest name, in bytes. */
} ss_mwa_tile_names;

ss_status ss_mwa_tile_names_add(ss_mwa_tile_names *list, const char *given, ss_error *err);
void ss_mwa_tile_names_free(ss_mwa_tile_names *list);

/* Sets the table's two hashes. */
void ss_mwa_tile_names_hash(const ss_mwa_tile_names *list, ss_mwa_tile_table *table);

/* Sets the table's `names`, `name_bytes` and `repeated_name`. This reorders the list. */
ss_status ss_mwa_tile_names_store(ss_mwa_tile_names *list, ss_mwa_tile_table *table, ss_error *err);
