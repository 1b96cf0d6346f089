/* Fuzzes the readers of CSV tables. Each input is read as directions, as delays and as
 * amplitudes. */
#include "io/mwa/direction_file.h"
#include "io/mwa/tile_table.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/target.h"

#include <string.h>

static void check_refusal(const ss_error *err)
{
    SS_FUZZ_REQUIRE(err->status == SS_REFUSED && strstr(err->message, "x.csv"), err->message);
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
    double last_az, last_za, az = NAN, za = NAN;
    SS_FUZZ_REQUIRE(!ss_mwa_direction_file_read(file, count - 1, 1, &last_az, &last_za, &err),
                    err.message);
    for (uint64_t i = 0; i < count; i++) {
        SS_FUZZ_REQUIRE(!ss_mwa_direction_file_read(file, i, 1, &az, &za, &err), err.message);
        SS_FUZZ_REQUIRE(fabs(az) < 13 && za >= 0 && za < 3.2, path);
    }
    SS_FUZZ_REQUIRE(az == last_az && za == last_za, path);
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
