/* Fuzzes the readers of CSV tables. Each input is read as directions, as delays and as
 * amplitudes. */
#include "io/mwa/tile_table.h"
#include "tests/fuzz/directions.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/target.h"

#include <string.h>

static void check_tile_names(const ss_mwa_tile_table *table, size_t tiles)
{
    SS_FUZZ_REQUIRE(table->names.size == tiles * table->name_bytes, table->path);
    if (table->name_bytes)
        ss_fuzz_check_names((const char *)table->names.data, tiles, table->name_bytes);
    const char *repeated = table->repeated_name;
    if (!repeated)
        return;
    int occurrences = 0;
    for (size_t at = 0; at < table->names.size; at += table->name_bytes)
        occurrences +=
            strncasecmp((const char *)table->names.data + at, repeated, table->name_bytes) == 0;
    SS_FUZZ_REQUIRE(*repeated && occurrences > 1, repeated);
}

static void check_tiles(const char *path, bool per_feed)
{
    const ss_param param = {
        .name = "delays", .type = SS_PARAM_ROWS, .max = 32, .integers_only = !per_feed};
    ss_mwa_tile_table table = {0};
    ss_error err;
    if (ss_mwa_tile_table_read(&table, path, &param, per_feed, &err) != SS_OK) {
        ss_fuzz_check_refusal(&err, path);
    } else {
        const double *numbers = (const double *)table.numbers.data;
        const size_t count = table.numbers.size / sizeof *numbers;
        SS_FUZZ_REQUIRE(table.width == 16 || (per_feed && table.width == 32), path);
        SS_FUZZ_REQUIRE(count > 0 && count % table.width == 0, path);
        for (size_t i = 0; i < count; i++)
            SS_FUZZ_REQUIRE(numbers[i] >= 0 && numbers[i] <= param.max, path);
        check_tile_names(&table, count / table.width);
    }
    ss_mwa_tile_table_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = ss_fuzz_write("x.csv", data, size);
    ss_fuzz_check_directions(path);
    check_tiles(path, false);
    check_tiles(path, true);
    return SS_FUZZ_TRIED;
}
