#include "workloads/beam/direction_source.h"

#include <string.h>

static ss_status select_given(ss_beam_source *source, const ss_beam_direction_params *params,
                              ss_error *err)
{
    if (ss_beam_given_angles_select(&source->given, params, err))
        return err->status;
    source->origin = source->given.of[SS_MWA_AZ].array ? SS_BEAM_FROM_ARRAYS : SS_BEAM_FROM_LISTS;
    source->count = source->given.count;
    source->is_on_sky = source->given.coordinates == SS_BEAM_J2000_DEG;
    return SS_OK;
}

static ss_status select_file(ss_beam_source *source, const char *path, ss_error *err)
{
    if (!source->file || strcmp(ss_mwa_direction_file_path(source->file), path) != 0) {
        ss_mwa_direction_file_close(source->file);
        source->file = ss_mwa_direction_file_open(path, err);
    }
    if (!source->file)
        return ss_error_set_parameter(err, "directions.file");
    const ss_mwa_direction_layout layout = ss_mwa_direction_file_layout(source->file);
    source->origin = SS_BEAM_FROM_FILE;
    source->count = layout.count;
    source->is_on_sky = layout.is_j2000;
    source->name_bytes = layout.name_bytes;
    return SS_OK;
}

static ss_status select_image(ss_beam_source *source, const char *path, ss_error *err)
{
    if (ss_fits_image_open(&source->image, path, err))
        return ss_error_set_parameter(err, "directions.image");
    source->origin = SS_BEAM_FROM_IMAGE;
    source->count = source->image.columns * source->image.rows;
    source->is_on_sky = source->blank_chunk.are_pixels = true;
    return SS_OK;
}

static double pixel_area_sr(int64_t nside)
{
    return SS_PI / 3 / (double)(nside * nside);
}

static ss_status select_sky_map(ss_beam_source *source, const char *path, ss_error *err)
{
    if (ss_fits_sky_map_open(&source->sky_map, path, err))
        return ss_error_set_parameter(err, "directions.sky");
    const int64_t nside = source->sky_map.pixels.nside;
    source->origin = SS_BEAM_FROM_SKY_MAP;
    source->count = 12 * nside * nside;
    source->pixel_sr = pixel_area_sr(nside);
    source->is_on_sky = source->blank_chunk.are_pixels = true;
    return SS_OK;
}

/* The grid includes the horizon, but not the azimuth of 360 degrees. A step that is meant to divide
 * those ranges, such as 90 / 7, may miss by a rounding error, which `slack` allows for. */
static void select_grid(ss_beam_source *source, double step_deg)
{
    const double slack = 1e-9;
    ss_beam_directions *chunk = &source->blank_chunk;
    chunk->kind = SS_BEAM_GRID;
    chunk->are_pixels = true;
    chunk->step_deg = step_deg;
    chunk->azimuths = (uint64_t)ceil(360 / step_deg * (1 - slack));
    source->count = chunk->azimuths * ((uint64_t)(90 / step_deg * (1 + slack)) + 1);
}

/* The local pixels are those of the rings down to the horizon, which is ring 2 nside. */
static void select_local_pixels(ss_beam_source *source, int64_t nside)
{
    source->blank_chunk.kind = SS_BEAM_HEALPIX;
    source->blank_chunk.are_pixels = true;
    source->blank_chunk.nside = nside;
    source->count = 6 * nside * nside + 2 * nside;
    source->pixel_sr = pixel_area_sr(nside);
}

static void select_generated(ss_beam_source *source, const ss_beam_direction_params *params)
{
    source->origin = SS_BEAM_GENERATED;
    if (params->sobol) {
        source->blank_chunk.kind = SS_BEAM_SOBOL;
        source->count = params->sobol;
    } else if (params->healpix) {
        select_local_pixels(source, params->healpix);
    } else {
        select_grid(source, params->grid_step_deg);
    }
}

static ss_status check_one_form(const ss_beam_direction_params *params, ss_error *err)
{
    const int forms = ss_beam_has_given_angles(params) + !isnan(params->grid_step_deg) +
                      !!params->sobol + !!params->healpix + !!params->file + !!params->image +
                      !!params->sky;
    if (forms == 1)
        return SS_OK;
    return ss_refuse_parameter(
        err, "directions",
        "directions needs %sone of: { az_deg = [...]; za_deg = [...]; }, "
        "{ az_rad = [...]; za_rad = [...]; }, { ra_deg = [...]; dec_deg = [...]; }, "
        "{ grid_step_deg = 1; }, { sobol = 10000; }, { healpix = 64; }, { file = \"...\"; }, "
        "{ image = \"...\"; }, { sky = \"...\"; }",
        forms ? "only " : "");
}

ss_status ss_beam_source_select(ss_beam_source *source, const ss_beam_params *params, ss_error *err)
{
    const ss_beam_direction_params *given = &params->directions;
    if (check_one_form(given, err))
        return err->status;
    source->is_on_sky = false;
    source->name_bytes = 0;
    source->pixel_sr = 0;
    source->blank_chunk = (ss_beam_directions){.kind = SS_BEAM_LISTED,
                                               .latitude = ss_beam_radians(params->latitude_deg)};
    if (ss_beam_has_given_angles(given))
        return select_given(source, given, err);
    if (given->file)
        return select_file(source, given->file, err);
    if (given->image)
        return select_image(source, given->image, err);
    if (given->sky)
        return select_sky_map(source, given->sky, err);
    select_generated(source, given);
    return SS_OK;
}

void ss_beam_source_release(ss_beam_source *source)
{
    ss_mwa_direction_file_close(source->file);
    ss_fits_image_close(&source->image);
    ss_fits_sky_map_close(&source->sky_map);
}

ss_status ss_beam_source_read(const ss_beam_source *source, uint64_t first, int count, double *az,
                              double *za, ss_error *err)
{
    const ss_beam_given_angles *given = &source->given;
    if (source->origin == SS_BEAM_FROM_FILE)
        return ss_mwa_direction_file_read(source->file, first, count, az, za, err);
    if (source->origin == SS_BEAM_FROM_IMAGE)
        return ss_fits_image_read(&source->image, first, count, az, za, err);
    for (int i = 0; i < count; i++) {
        const ss_beam_direction direction = ss_beam_given_direction(
            given->of[SS_MWA_AZ].list.items[first + i], given->of[SS_MWA_ZA].list.items[first + i],
            given->coordinates != SS_BEAM_LOCAL_RAD);
        az[i] = direction.az;
        za[i] = direction.za;
    }
    return SS_OK;
}
