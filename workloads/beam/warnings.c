#include "workloads/beam/warnings.h"

/* The MWA's coefficients are tabulated at this spacing, which is that of its coarse channels. */
#define TABLE_SPACING_HZ 1.28e6

/* A latitude that differs by more than this is not the MWA's with fewer digits. */
#define LATITUDE_SLACK_DEG 0.01

static void warn_of_distant_table(const ss_beamformer *beamformer, ss_warning_sink sink)
{
    const ss_param_list frequencies = beamformer->params.frequencies_hz;
    for (size_t i = 0; i < frequencies.count; i++) {
        const double table_hz =
            ss_beam_model_table_frequency(&beamformer->model, frequencies.items[i]);
        if (fabs(table_hz - frequencies.items[i]) > TABLE_SPACING_HZ) {
            int64_t neighbours_hz[2];
            ss_mwa_fee_file_neighbours(beamformer->model.coefficients.file, frequencies.items[i],
                                       neighbours_hz);
            ss_warn(sink, "the beam for %g MHz is that of %g MHz, the nearest frequency in %s; %s",
                    frequencies.items[i] / 1e6, table_hz / 1e6, beamformer->params.coefficients,
                    neighbours_hz[0] != neighbours_hz[1]
                        ? "use a fuller file, or set frequency_interpolation = \"linear\""
                        : "use a file that covers it, or change frequencies_hz");
            return;
        }
    }
}

static bool has_only_dead_delays(const ss_beam_tiles *tiles, int tile)
{
    const ss_beam_tile settings = ss_beam_tiles_at(tiles, tile);
    for (int dipole = 0; dipole < SS_BEAM_DIPOLES; dipole++)
        if (settings.delays[dipole] != SS_BEAM_DEAD_DELAY)
            return false;
    return true;
}

static void warn_of_dead_tile(const ss_beam_tiles *tiles, ss_warning_sink sink)
{
    int tile = 0;
    while (tile < tiles->count &&
           (ss_beam_tile_is_flagged(tiles, tile) || !has_only_dead_delays(tiles, tile)))
        tile++;
    if (tile == tiles->count)
        return;
    if (tiles->metafits)
        ss_warn(sink, "%s does not flag %s, whose delays are all 32, so that its beam is zero",
                tiles->metafits->path, ss_beam_tile_name(tiles, tile));
    else
        ss_warn(sink,
                "the delays of tile %d are all 32, which marks dead dipoles, so its beam is zero; "
                "give the delays of the pointing",
                tile);
}

static void warn_of_repeated_name(const ss_param_rows *rows, const ss_mwa_tile_table *file,
                                  ss_warning_sink sink)
{
    if (rows->path && file->repeated_name)
        ss_warn(sink,
                "%s names the tile %.100s more than once, and each row is a tile; give a tile one "
                "row, or set metafits to the observation's own file",
                rows->path, file->repeated_name);
}

static void warn_of_time_and_site(const ss_beamformer *beamformer, ss_warning_sink sink)
{
    const ss_beam_params *params = &beamformer->params;
    const bool is_on_sky = beamformer->directions.source.is_on_sky;
    if (!is_on_sky && (!isnan(params->time_s) || !isnan(params->gps_time_s)))
        ss_warn(sink,
                "%s changes nothing, because these directions are fixed on the ground; give ra_deg "
                "and dec_deg, an image or a sky",
                isnan(params->time_s) ? "gps_time_s" : "time_s");
    if (is_on_sky &&
        fabs(params->latitude_deg - SS_BEAM_SITE_LATITUDE_RAD / SS_PI * 180) > LATITUDE_SLACK_DEG)
        ss_warn(sink, "the sky is always seen from the MWA's site, whatever latitude_deg is; "
                      "remove it, or give azimuths and zenith angles");
}

void ss_beam_warn(const ss_beamformer *beamformer, ss_warning_sink sink)
{
    const ss_beam_params *params = &beamformer->params;
    const ss_beam_tiles *tiles = &beamformer->tiles;
    warn_of_distant_table(beamformer, sink);
    warn_of_dead_tile(tiles, sink);
    warn_of_repeated_name(&params->delays, &tiles->delay_file, sink);
    warn_of_repeated_name(&params->amplitudes, &tiles->amplitude_file, sink);
    if (tiles->metafits && ss_beam_unflagged_tiles(tiles) == 0)
        ss_warn(sink, "%s flags every tile%s", params->metafits,
                params->average_tiles ? ", so its mean_power is NaN" : "");
    warn_of_time_and_site(beamformer, sink);
}

int ss_beam_review(const void *params, const double greatest[SS_MAX_ARRAYS],
                   const char *warnings[SS_MAX_REVIEW_WARNINGS])
{
    (void)params;
    if (isnan(greatest[SS_BEAM_BEAM_TIME]) || greatest[SS_BEAM_TOP_POWER] > 0 ||
        !(greatest[SS_BEAM_BELOW_HORIZON] > 0))
        return 0;
    warnings[0] = "no direction is above the horizon, unless every tile is dead; check that the "
                  "time and the directions belong to the same observation";
    return 1;
}
