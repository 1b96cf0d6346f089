/* Fuzzes the readers of FITS tables. Each input is a text as in fits_text.h, and is read as a
 * metafits file, as a HEALPix map and as a catalogue. */
#include "io/fits/metafits.h"
#include "io/fits/sky_map.h"
#include "tests/fuzz/directions.h"
#include "tests/fuzz/fits_text.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/target.h"

#include <string.h>

enum { DEAD_DELAY = 32, BLOCK_PIXELS = 12 };

static void check_tile(const ss_fits_metafits_tile *tile, const char *path)
{
    SS_FUZZ_REQUIRE(memchr(tile->name, 0, sizeof tile->name), path);
    ss_fuzz_check_names(tile->name, 1, strlen(tile->name));
    for (int i = 0; i < SS_BEAM_DIPOLES; i++) {
        SS_FUZZ_REQUIRE(tile->delays[i] >= 0 && tile->delays[i] <= DEAD_DELAY, path);
        for (int feed = 0; feed < SS_BEAM_FEEDS; feed++) {
            const double amplitude = tile->amplitudes[feed][i];
            SS_FUZZ_REQUIRE(isfinite(amplitude) && amplitude >= 0, path);
            SS_FUZZ_REQUIRE(tile->delays[i] < DEAD_DELAY || amplitude == 0, path);
        }
    }
}

static void check_metafits(const char *path)
{
    ss_fits_metafits metafits = {0};
    ss_error err;
    if (ss_fits_metafits_read(&metafits, path, &err) != SS_OK) {
        ss_fuzz_check_refusal(&err, path);
        return;
    }
    SS_FUZZ_REQUIRE(isfinite(metafits.start_gps_s + metafits.exposure_s + metafits.dut1_s), path);
    SS_FUZZ_REQUIRE(metafits.centres_hz.size > 0 && metafits.tiles.size > 0, path);
    const double *centres_hz = (const double *)metafits.centres_hz.data;
    for (size_t i = 0; i < metafits.centres_hz.size / sizeof *centres_hz; i++)
        SS_FUZZ_REQUIRE(centres_hz[i] > (i ? centres_hz[i - 1] : 0), path);
    const ss_fits_metafits_tile *tiles = (const ss_fits_metafits_tile *)metafits.tiles.data;
    for (size_t i = 0; i < metafits.tiles.size / sizeof *tiles; i++)
        check_tile(&tiles[i], path);
    ss_fits_metafits_free(&metafits);
}

/* Requires that a map which opens can be read at both ends, and that each pixel is finite or blank.
 */
static void check_sky_map(const char *path)
{
    ss_fits_sky_map map = {0};
    ss_error err;
    if (ss_fits_sky_map_open(&map, path, &err) != SS_OK) {
        ss_fuzz_check_refusal(&err, path);
        return;
    }
    const uint64_t count = (uint64_t)(12 * map.pixels.nside * map.pixels.nside),
                   starts[] = {0, count - BLOCK_PIXELS};
    for (size_t i = 0; i < SS_COUNT(starts); i++) {
        double kelvin[BLOCK_PIXELS];
        SS_FUZZ_REQUIRE(ss_fits_sky_map_read(&map, starts[i], BLOCK_PIXELS, kelvin, &err) == SS_OK,
                        err.message);
        for (int pixel = 0; pixel < BLOCK_PIXELS; pixel++)
            SS_FUZZ_REQUIRE(!isinf(kelvin[pixel]), path);
    }
    ss_fits_sky_map_close(&map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = ss_fuzz_write_fits(data, size);
    check_metafits(path);
    check_sky_map(path);
    ss_fuzz_check_directions(path);
    return SS_FUZZ_TRIED;
}
