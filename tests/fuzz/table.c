/* Fuzzes the readers of CSV tables. Each input is read as directions, as delays and as
 * amplitudes. */
#include "io/mwa/direction_file.h"
#include "io/mwa/tile_table.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/target.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static void check_refusal(const ss_error *err)
{
    SS_FUZZ_REQUIRE(err->status == SS_REFUSED && strstr(err->message, "x.csv"), err->message);
}

/* Checks that the names are UTF-8 without trailing spaces, that zeros pad them, and that the
 * longest needs no padding. */
static void check_names(const char *names, size_t count, size_t bytes)
{
    size_t longest = 0;
    for (const char *name = names; name < names + count * bytes; name += bytes) {
        const size_t length = strnlen(name, bytes);
        json_t *text = json_stringn(name, length);
        SS_FUZZ_REQUIRE(text && (length == 0 || name[length - 1] != ' '), "a name is malformed");
        json_decref(text);
        for (size_t i = length; i < bytes; i++)
            SS_FUZZ_REQUIRE(name[i] == 0, "a name is not padded with zeros");
        longest = length > longest ? length : longest;
    }
    SS_FUZZ_REQUIRE(longest == bytes, "no name has the stated length");
}

/* Checks all names, and that the last is the same when it is read alone. */
static void check_direction_names(ss_mwa_direction_file *file)
{
    const ss_mwa_direction_layout layout = ss_mwa_direction_file_layout(file);
    const size_t count = layout.count, bytes = layout.name_bytes;
    ss_error err;
    char *names = malloc((count + 1) * bytes + 1);
    SS_FUZZ_REQUIRE(names, "out of memory");
    char *alone = names + count * bytes;
    SS_FUZZ_REQUIRE(!ss_mwa_direction_file_read_names(file, count - 1, 1, alone, &err) &&
                        !ss_mwa_direction_file_read_names(file, 0, (int)count, names, &err),
                    err.message);
    SS_FUZZ_REQUIRE(memcmp(alone - bytes, alone, bytes) == 0, "the last name differs");
    check_names(names, count, bytes);
    free(names);
}

static void check_tile_names(const ss_mwa_tile_table *table, size_t tiles)
{
    SS_FUZZ_REQUIRE(table->names.size == tiles * table->name_bytes, table->path);
    if (table->name_bytes)
        check_names((const char *)table->names.data, tiles, table->name_bytes);
    const char *repeated = table->repeated_name;
    if (!repeated)
        return;
    int occurrences = 0;
    for (size_t at = 0; at < table->names.size; at += table->name_bytes)
        occurrences +=
            strncasecmp((const char *)table->names.data + at, repeated, table->name_bytes) == 0;
    SS_FUZZ_REQUIRE(*repeated && occurrences > 1, repeated);
}

/* Checks that every angle is in range, and that the last direction is the same whether it is read
 * alone or after the others. */
static void check_directions(const char *path)
{
    ss_error err;
    ss_mwa_direction_file *file = ss_mwa_direction_file_open(path, &err);
    if (!file) {
        check_refusal(&err);
        return;
    }
    const uint64_t count = ss_mwa_direction_file_layout(file).count;
    const bool is_j2000 = ss_mwa_direction_file_layout(file).is_j2000;
    double last_az, last_za, az = NAN, za = NAN;
    SS_FUZZ_REQUIRE(!ss_mwa_direction_file_read(file, count - 1, 1, &last_az, &last_za, &err),
                    err.message);
    for (uint64_t i = 0; i < count; i++) {
        SS_FUZZ_REQUIRE(!ss_mwa_direction_file_read(file, i, 1, &az, &za, &err), err.message);
        SS_FUZZ_REQUIRE(fabs(az) < 13 && (is_j2000 ? fabs(za) < 1.6 : za >= 0 && za < 3.2), path);
    }
    SS_FUZZ_REQUIRE(az == last_az && za == last_za, path);
    check_direction_names(file);
    ss_mwa_direction_file_close(file);
}

static void check_tiles(const char *path, bool per_feed)
{
    const ss_param param = {
        .name = "delays", .type = SS_PARAM_ROWS, .max = 32, .integers_only = !per_feed};
    ss_mwa_tile_table table = {0};
    ss_error err;
    if (ss_mwa_tile_table_read(&table, path, &param, per_feed, &err) != SS_OK) {
        check_refusal(&err);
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
    check_directions(path);
    check_tiles(path, false);
    check_tiles(path, true);
    return SS_FUZZ_TRIED;
}
