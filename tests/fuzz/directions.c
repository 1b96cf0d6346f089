#include "tests/fuzz/directions.h"

#include "io/mwa/direction_file.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/target.h"

#include <jansson.h>
#include <string.h>

void ss_fuzz_check_names(const char *names, size_t count, size_t bytes)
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
    ss_fuzz_check_names(names, count, bytes);
    free(names);
}

void ss_fuzz_check_directions(const char *path)
{
    ss_error err;
    ss_mwa_direction_file *file = ss_mwa_direction_file_open(path, &err);
    if (!file) {
        ss_fuzz_check_refusal(&err, path);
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
