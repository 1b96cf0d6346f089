#include "io/mwa/tile_names.h"

#include "io/mwa/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    const char *name;
    uint64_t hash; /* This ignores letter case, and is 0 for an empty name. */
    size_t tile;
} entry;

static size_t count_of(const ss_mwa_tile_names *list)
{
    return list->entries.size / sizeof(entry);
}

static uint64_t hash_of(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = XXH3_64bits_withSeed(&(int){tolower((unsigned char)*name)}, sizeof(int), hash);
    return hash;
}

ss_status ss_mwa_tile_names_add(ss_mwa_tile_names *list, const char *given, ss_error *err)
{
    const size_t tile = count_of(list);
    size_t length = 0;
    if (ss_mwa_name_measure(given, &length, err))
        return err->status;
    char *name = ss_pool_alloc(&list->text, length + 1, 1, err);
    if (!name || ss_mwa_name_store(given, length, name, err) ||
        ss_bytes_resize(&list->entries, (tile + 1) * sizeof(entry), err))
        return err->status;
    ((entry *)list->entries.data)[tile] = (entry){name, hash_of(name), tile};
    list->longest = length > list->longest ? length : list->longest;
    return SS_OK;
}

void ss_mwa_tile_names_free(ss_mwa_tile_names *list)
{
    ss_pool_free(&list->text);
    ss_bytes_free(&list->entries);
    list->longest = 0;
}

void ss_mwa_tile_names_hash(const ss_mwa_tile_names *list, ss_mwa_tile_table *table)
{
    const entry *entries = (const entry *)list->entries.data;
    for (size_t i = 0; list->longest && i < count_of(list); i++) {
        const uint64_t hash = entries[i].hash;
        table->name_set_hash += hash;
        table->name_order_hash = XXH3_64bits_withSeed(&hash, sizeof hash, table->name_order_hash);
    }
}

static int by_hash_and_tile(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->tile > b->tile) - (a->tile < b->tile);
}

/* Returns the first name that an earlier tile has too, or NULL. Empty names do not count. */
static const char *find_repeated(entry *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, by_hash_and_tile);
    const entry *repeated = NULL;
    for (size_t i = 1; i < count; i++)
        if (*entries[i].name && entries[i].hash == entries[i - 1].hash &&
            (!repeated || entries[i].tile < repeated->tile))
            repeated = &entries[i];
    return repeated ? repeated->name : NULL;
}

ss_status ss_mwa_tile_names_store(ss_mwa_tile_names *list, ss_mwa_tile_table *table, ss_error *err)
{
    entry *entries = (entry *)list->entries.data;
    const size_t count = count_of(list), bytes = list->longest;
    if (bytes == 0)
        return SS_OK;
    if (ss_bytes_resize(&table->names, count * bytes, err))
        return err->status;
    table->name_bytes = bytes;
    for (size_t i = 0; i < count; i++)
        memcpy(table->names.data + i * bytes, entries[i].name, strlen(entries[i].name));
    const char *repeated = find_repeated(entries, count);
    if (!repeated)
        return SS_OK;
    table->repeated_name = strdup(repeated);
    return table->repeated_name ? SS_OK : ss_out_of_memory(err, bytes);
}
