#include "workloads/beam/direction_loader.h"

ss_status ss_beam_loader_select(ss_beam_loader *loader, const ss_beam_params *params,
                                const ss_beam_observation *observation, ss_error *err)
{
    if (ss_beam_source_select(&loader->source, params, err))
        return err->status;
    loader->params = params;
    loader->observation = observation;
    loader->loaded = false;
    loader->chunk = loader->source.blank_chunk;
    if (loader->source.is_on_sky && isnan(observation->gps_time_s))
        return ss_refuse_parameter(err, "directions",
                                   "directions on the sky need the time of an observation; set "
                                   "metafits or gps_time_s");
    return loader->source.is_on_sky ? ss_beam_site_require(err) : SS_OK;
}

void ss_beam_loader_release(ss_beam_loader *loader)
{
    ss_beam_source_release(&loader->source);
    ss_bytes_free(&loader->on_host);
    ss_buffer *const buffers[] = {&loader->az,
                                  &loader->za,
                                  &loader->parallactic,
                                  &loader->names,
                                  &loader->kelvin,
                                  &loader->staging[SS_MWA_AZ],
                                  &loader->staging[SS_MWA_ZA],
                                  &loader->report};
    for (size_t i = 0; i < SS_COUNT(buffers); i++)
        ss_buffer_release(loader->device, buffers[i]);
}

/* Says whether the device counts the directions below the horizon, as the host never sees them. */
static bool has_report(const ss_beam_loader *loader)
{
    return loader->source.origin == SS_BEAM_FROM_ARRAYS || loader->source.is_on_sky;
}

static ss_status prepare_site(ss_beam_loader *loader, ss_error *err)
{
    const ss_beam_observation *observation = loader->observation;
    if (loader->site.contraction > 0 && loader->site_gps_time_s == observation->gps_time_s &&
        loader->site_dut1_s == observation->dut1_s)
        return SS_OK;
    if (ss_beam_site_prepare(&loader->site, observation->gps_time_s, observation->dut1_s, err))
        return err->status;
    loader->site_gps_time_s = observation->gps_time_s;
    loader->site_dut1_s = observation->dut1_s;
    return SS_OK;
}

ss_status ss_beam_loader_start(ss_beam_loader *loader, ss_device *device,
                               const ss_beam_engine *engine, ss_error *err)
{
    static const ss_beam_import_report empty;
    loader->device = device;
    loader->engine = engine;
    loader->below_horizon = 0;
    /* The last unit's angles cannot serve again if they lay in its sink, whose memory may be gone.
     * Nor can those from a caller's arrays, which each unit must check. */
    if (loader->chunk.az != loader->az.data || loader->chunk.za != loader->za.data ||
        loader->source.origin == SS_BEAM_FROM_ARRAYS)
        loader->loaded = false;
    if (loader->source.is_on_sky && prepare_site(loader, err))
        return err->status;
    return has_report(loader)
               ? ss_buffer_queue_upload(device, &loader->report, &empty, sizeof empty, err)
               : SS_OK;
}

void ss_beam_loader_seek(ss_beam_loader *loader, uint64_t first, int count)
{
    loader->loaded = loader->loaded && first == loader->chunk.first && count == loader->chunk.count;
    loader->chunk.first = first;
    loader->chunk.count = count;
}

static ss_beam_import_target target_of(const ss_beam_loader *loader, bool counts)
{
    return (ss_beam_import_target){loader->chunk, counts, loader->report.data};
}

/* Reads the chunk on the host and uploads it. The device then turns any J2000 coordinates. */
static ss_status upload_angles(ss_beam_loader *loader, bool counts, ss_error *err)
{
    ss_device *device = loader->device;
    const ss_beam_directions *chunk = &loader->chunk;
    const size_t bytes = chunk->count * sizeof(double);
    if (ss_bytes_resize(&loader->on_host, 2 * bytes, err))
        return err->status;
    double *az = (double *)loader->on_host.data, *za = az + chunk->count;
    if (ss_beam_source_read(&loader->source, chunk->first, chunk->count, az, za, err) ||
        device->upload(device, chunk->az, az, bytes, err) ||
        device->upload(device, chunk->za, za, bytes, err))
        return err->status;
    if (loader->source.is_on_sky) {
        const ss_beam_sky_args args = {.site = loader->site, .target = target_of(loader, counts)};
        return loader->engine->turn_j2000(device, &args, chunk->count, err);
    }
    for (int i = 0; counts && i < chunk->count; i++)
        loader->below_horizon += ss_beam_is_below_horizon(za[i]);
    return SS_OK;
}

static ss_status import_arrays(ss_beam_loader *loader, bool counts, ss_error *err)
{
    const ss_beam_directions *chunk = &loader->chunk;
    const ss_beam_given_angles *given = &loader->source.given;
    ss_beam_angles angles[SS_MWA_ANGLES];
    for (int i = 0; i < SS_MWA_ANGLES; i++) {
        const ss_input_array *array = given->of[i].array;
        angles[i].f64 = array->type == SS_TYPE_F64;
        angles[i].items =
            ss_input_array_on_device(array, chunk->first, chunk->count, &loader->staging[i], err);
        if (!angles[i].items)
            return err->status;
    }
    const ss_beam_import_args args = {.az = angles[SS_MWA_AZ],
                                      .za = angles[SS_MWA_ZA],
                                      .in_degrees = given->coordinates == SS_BEAM_LOCAL_DEG,
                                      .site = loader->site,
                                      .target = target_of(loader, counts)};
    return loader->source.is_on_sky
               ? loader->engine->import_j2000(loader->device, &args, chunk->count, err)
               : loader->engine->import_directions(loader->device, &args, chunk->count, err);
}

static ss_status place_image_pixels(ss_beam_loader *loader, bool counts, ss_error *err)
{
    const ss_fits_image *image = &loader->source.image;
    const ss_beam_sky_args args = {.site = ss_beam_site_for_frame(loader->site, &image->to_j2000),
                                   .projection = image->projection,
                                   .target = target_of(loader, counts)};
    return loader->engine->place_image_pixels(loader->device, &args, loader->chunk.count, err);
}

static ss_status place_map_pixels(ss_beam_loader *loader, bool counts, ss_error *err)
{
    const ss_fits_sky_map *map = &loader->source.sky_map;
    const ss_beam_sky_args args = {.site = ss_beam_site_for_frame(loader->site, &map->to_j2000),
                                   .map = map->pixels,
                                   .target = target_of(loader, counts)};
    return loader->engine->place_map_pixels(loader->device, &args, loader->chunk.count, err);
}

static ss_status fill_angles(ss_beam_loader *loader, bool counts, ss_error *err)
{
    const ss_beam_directions *chunk = &loader->chunk;
    const ss_beam_origin origin = loader->source.origin;
    if (origin == SS_BEAM_GENERATED)
        return loader->engine->generate_directions(loader->device, chunk, chunk->count, err);
    if (origin == SS_BEAM_FROM_ARRAYS)
        return import_arrays(loader, counts, err);
    if (origin == SS_BEAM_FROM_SKY_MAP)
        return place_map_pixels(loader, counts, err);
    if (origin == SS_BEAM_FROM_IMAGE && loader->source.image.is_zenithal)
        return place_image_pixels(loader, counts, err);
    return upload_angles(loader, counts, err);
}

/* Returns room for one angle of the chunk, in the sink if there is one and it has any. */
static double *room_for(ss_beam_loader *loader, ss_sink *sink, int array, ss_buffer *spare,
                        ss_error *err)
{
    const size_t count = loader->chunk.count;
    if (sink)
        return ss_sink_room(sink, array, count, sizeof(double), loader->device, spare, err);
    return ss_buffer_reserve(loader->device, spare, count * sizeof(double), err) ? NULL
                                                                                 : spare->data;
}

static ss_status load(ss_beam_loader *loader, ss_sink *sink, bool counts, ss_error *err)
{
    ss_beam_directions *chunk = &loader->chunk;
    const size_t rotated = loader->params->parallactic ? chunk->count : 0;
    loader->loaded = false;
    chunk->az = room_for(loader, sink, SS_BEAM_AZ, &loader->az, err);
    chunk->za = room_for(loader, sink, SS_BEAM_ZA, &loader->za, err);
    if (!chunk->az || !chunk->za ||
        ss_buffer_reserve(loader->device, &loader->parallactic,
                          rotated * sizeof *chunk->parallactic, err))
        return err->status;
    chunk->parallactic = rotated ? loader->parallactic.data : NULL;
    if (fill_angles(loader, counts, err) ||
        (rotated && loader->engine->parallactic_angles(loader->device, chunk, rotated, err)))
        return err->status;
    loader->loaded = true;
    return SS_OK;
}

ss_status ss_beam_loader_load(ss_beam_loader *loader, ss_error *err)
{
    return loader->loaded ? SS_OK : load(loader, NULL, false, err);
}

static ss_status write_names(ss_beam_loader *loader, ss_sink *sink, ss_error *err)
{
    const ss_beam_directions *chunk = &loader->chunk;
    const size_t bytes = chunk->count * loader->source.name_bytes;
    if (ss_bytes_resize(&loader->on_host, bytes, err) ||
        ss_mwa_direction_file_read_names(loader->source.file, chunk->first, chunk->count,
                                         (char *)loader->on_host.data, err) ||
        ss_buffer_upload(loader->device, &loader->names, loader->on_host.data, bytes, err))
        return err->status;
    return sink->write(sink, SS_BEAM_SOURCE_NAME, loader->names.data, bytes, err);
}

ss_status ss_beam_loader_record(ss_beam_loader *loader, ss_sink *sink, ss_error *err)
{
    const ss_beam_directions *chunk = &loader->chunk;
    if (load(loader, sink, true, err) ||
        (sink && (sink->write(sink, SS_BEAM_AZ, chunk->az, chunk->count, err) ||
                  sink->write(sink, SS_BEAM_ZA, chunk->za, chunk->count, err))))
        return err->status;
    return sink && loader->source.name_bytes ? write_names(loader, sink, err) : SS_OK;
}

ss_status ss_beam_loader_load_kelvin(ss_beam_loader *loader, ss_error *err)
{
    const ss_beam_directions *chunk = &loader->chunk;
    const size_t bytes = chunk->count * sizeof(double);
    if (ss_bytes_resize(&loader->on_host, bytes, err) ||
        ss_fits_sky_map_read(&loader->source.sky_map, chunk->first, chunk->count,
                             (double *)loader->on_host.data, err))
        return err->status;
    return ss_buffer_upload(loader->device, &loader->kelvin, loader->on_host.data, bytes, err);
}

ss_status ss_beam_loader_finish(ss_beam_loader *loader, uint64_t *below_horizon, ss_error *err)
{
    *below_horizon += loader->below_horizon;
    if (!has_report(loader))
        return SS_OK;
    ss_beam_import_report report;
    if (loader->device->download(loader->device, &report, loader->report.data, sizeof report, err))
        return err->status;
    for (int row = 0; row < SS_BEAM_COUNTER_ROWS; row++)
        for (int lane = 0; lane < SS_BEAM_COUNTER_LANES; lane++)
            *below_horizon += report.below_horizon[row][lane];
    return report.first_invalid
               ? ss_beam_given_angles_refuse(&loader->source.given, ~report.first_invalid, err)
               : SS_OK;
}
