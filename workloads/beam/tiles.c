#include "workloads/beam/tiles.h"

#include "core/text.h"
#include "io/fits/direction_table.h"
#include "math/random.h"

#include <string.h>

static size_t row_count(const ss_param_rows *rows)
{
    return rows->numbers.count / rows->width;
}

/* Passes on the reader's refusal, unless the file may be a metafits file in the wrong place. */
static ss_status refuse_table(const char *path, const char *name, ss_error *err)
{
    if (ss_fits_has_signature(path))
        return ss_refuse_parameter(
            err, name,
            "%s is not a CSV table, which %s needs; give an observation's file as metafits", path,
            name);
    return ss_error_set_parameter(err, name);
}

/* Sets `rows` to the delays or the amplitudes, and reads them from their CSV file if they have
 * one. */
static ss_status select_rows(ss_param_rows *rows, const ss_param_rows *given,
                             ss_mwa_tile_table *file, int param_index, ss_error *err)
{
    const ss_param *param = &ss_beam_param_table[param_index];
    const bool per_feed = param_index == SS_BEAM_AMPLITUDES_PARAM;
    *rows = *given;
    if (given->path) {
        if (ss_mwa_tile_table_read(file, given->path, param, per_feed, err))
            return refuse_table(given->path, param->name, err);
        rows->numbers = (ss_param_list){(const double *)file->numbers.data,
                                        file->numbers.size / sizeof(double)};
        rows->width = file->width;
    }
    if (rows->width != SS_BEAM_DIPOLES &&
        !(per_feed && rows->width == SS_BEAM_FEEDS * SS_BEAM_DIPOLES))
        return ss_refuse_parameter(err, param->name,
                                   "%s has %zu value%s for a tile, but needs 16%s", param->name,
                                   rows->width, ss_plural(rows->width), per_feed ? " or 32" : "");
    if (row_count(rows) > SS_MWA_MAX_TILES)
        return ss_refuse_parameter(err, param->name, "%s has %zu rows; the limit is %d tiles",
                                   param->name, row_count(rows), SS_MWA_MAX_TILES);
    return SS_OK;
}

/* Takes the names from the first table that has a name for each tile. */
static void take_names(ss_beam_tiles *tiles, const ss_param_rows *rows,
                       const ss_mwa_tile_table *file)
{
    if (!tiles->named_by && rows->path && file->name_bytes &&
        (int)row_count(rows) == tiles->count) {
        tiles->named_by = file;
        tiles->name_bytes = file->name_bytes;
    }
}

static ss_status select_from_rows(ss_beam_tiles *tiles, const ss_beam_params *params, ss_error *err)
{
    if (select_rows(&tiles->delays, &params->delays, &tiles->delay_file, SS_BEAM_DELAYS_PARAM,
                    err) ||
        select_rows(&tiles->amplitudes, &params->amplitudes, &tiles->amplitude_file,
                    SS_BEAM_AMPLITUDES_PARAM, err))
        return err->status;
    const int delays = (int)row_count(&tiles->delays);
    const int amplitudes = (int)row_count(&tiles->amplitudes);
    const int rows = (int)ss_max(delays, amplitudes);
    if (delays > 1 && amplitudes > 1 && delays != amplitudes)
        return ss_refuse_parameter(
            err, "amplitudes",
            "amplitudes has %d rows, and delays has %d; give each one row, or a row for each tile",
            amplitudes, delays);
    if (params->delays.path && params->amplitudes.path &&
        ss_mwa_tile_orders_differ(&tiles->delay_file, &tiles->amplitude_file))
        return ss_refuse_parameter(
            err, "amplitudes", "%s and %s name the same tiles in different orders; sort them alike",
            params->delays.path, params->amplitudes.path);
    tiles->count = params->tiles ? (int)params->tiles : rows;
    if (rows > 1 && rows != tiles->count)
        return ss_refuse_parameter(err, "tiles", "tiles is %d, but %s has %d rows", tiles->count,
                                   delays > 1 ? "delays" : "amplitudes", rows);
    take_names(tiles, &tiles->delays, &tiles->delay_file);
    take_names(tiles, &tiles->amplitudes, &tiles->amplitude_file);
    return SS_OK;
}

static const ss_fits_metafits_tile *observed_tile(const ss_beam_tiles *tiles, int tile)
{
    return (const ss_fits_metafits_tile *)tiles->metafits->tiles.data + tile;
}

ss_status ss_beam_tiles_select(ss_beam_tiles *tiles, const ss_beam_params *params,
                               const ss_beam_observation *observation, uint64_t seed, ss_error *err)
{
    tiles->metafits = observation->metafits;
    tiles->ideal = !params->dead_dipoles;
    tiles->named_by = NULL;
    tiles->name_bytes = 0;
    tiles->dead_fraction = params->dead_fraction;
    tiles->seed = seed;
    if (!tiles->metafits)
        return select_from_rows(tiles, params, err);
    tiles->count = (int)(tiles->metafits->tiles.size / sizeof(ss_fits_metafits_tile));
    for (int tile = 0; tile < tiles->count; tile++)
        tiles->name_bytes =
            ss_max((int64_t)tiles->name_bytes, (int64_t)strlen(observed_tile(tiles, tile)->name));
    return SS_OK;
}

void ss_beam_tiles_release(ss_beam_tiles *tiles)
{
    ss_mwa_tile_table_free(&tiles->delay_file);
    ss_mwa_tile_table_free(&tiles->amplitude_file);
}

bool ss_beam_dipole_has_failed(const ss_beam_tiles *tiles, int tile, int dipole)
{
    return tiles->dead_fraction > 0 &&
           ss_random(tiles->seed, SS_RANDOM_DEAD_DIPOLES, tile, dipole).v[0] * 0x1p-32 <
               tiles->dead_fraction;
}

/* Returns a tile's delays or amplitudes. A single row serves every tile. */
static const double *row_of(const ss_param_rows *rows, int tile)
{
    return rows->numbers.items + (row_count(rows) > 1 ? tile * rows->width : 0);
}

/* Returns a tile's settings as the job or the observation gives them. */
static ss_beam_tile given_tile(const ss_beam_tiles *tiles, int tile)
{
    ss_beam_tile settings;
    if (!tiles->metafits) {
        const double *amplitudes = row_of(&tiles->amplitudes, tile);
        memcpy(settings.delays, row_of(&tiles->delays, tile), sizeof settings.delays);
        /* A row of 16 amplitudes serves both feeds. */
        memcpy(settings.amplitudes[0], amplitudes, sizeof settings.amplitudes[0]);
        memcpy(settings.amplitudes[1], amplitudes + tiles->amplitudes.width - SS_BEAM_DIPOLES,
               sizeof settings.amplitudes[1]);
        return settings;
    }
    const ss_fits_metafits_tile *observed = observed_tile(tiles, tile);
    memcpy(settings.delays, tiles->ideal ? tiles->metafits->ideal_delays : observed->delays,
           sizeof settings.delays);
    for (int feed = 0; feed < SS_BEAM_FEEDS; feed++)
        for (int dipole = 0; dipole < SS_BEAM_DIPOLES; dipole++)
            settings.amplitudes[feed][dipole] =
                tiles->ideal ? 1 : observed->amplitudes[feed][dipole];
    return settings;
}

ss_beam_tile ss_beam_tiles_at(const ss_beam_tiles *tiles, int tile)
{
    ss_beam_tile settings = given_tile(tiles, tile);
    for (int dipole = 0; dipole < SS_BEAM_DIPOLES; dipole++)
        if (settings.delays[dipole] == SS_BEAM_DEAD_DELAY ||
            ss_beam_dipole_has_failed(tiles, tile, dipole))
            settings.amplitudes[0][dipole] = settings.amplitudes[1][dipole] = 0;
    return settings;
}

const char *ss_beam_tile_name(const ss_beam_tiles *tiles, int tile)
{
    return tiles->metafits ? observed_tile(tiles, tile)->name
                           : (const char *)tiles->named_by->names.data + tile * tiles->name_bytes;
}

bool ss_beam_tile_is_flagged(const ss_beam_tiles *tiles, int tile)
{
    return tiles->metafits && observed_tile(tiles, tile)->flagged;
}

int ss_beam_unflagged_tiles(const ss_beam_tiles *tiles)
{
    int count = 0;
    for (int tile = 0; tile < tiles->count; tile++)
        count += !ss_beam_tile_is_flagged(tiles, tile);
    return count;
}
