#include "workloads/beam/direction_loader.h"

static ss_status open_file(ss_beam_loader *loader, const char *path, ss_error *err)
{
    if (!loader->file || strcmp(ss_mwa_direction_file_path(loader->file), path) != 0) {
        ss_mwa_direction_file_close(loader->file);
        loader->file = ss_mwa_direction_file_open(path, err);
    }
    if (!loader->file)
        return ss_error_set_parameter(err, "directions.file");
    loader->count = ss_mwa_direction_file_layout(loader->file).count;
    return SS_OK;
}

/* The grid includes the horizon, but not the azimuth of 360 degrees. A step that is meant to divide
 * those ranges, such as 90 / 7, may miss by a rounding error, which `slack` allows for. */
static void select_grid(ss_beam_loader *loader, double step_deg)
{
    const double slack = 1e-9;
    loader->chunk.kind = SS_BEAM_GRID;
    loader->chunk.step_deg = step_deg;
    loader->chunk.azimuths = (uint64_t)ceil(360 / step_deg * (1 - slack));
    loader->count = loader->chunk.azimuths * ((uint64_t)(90 / step_deg * (1 + slack)) + 1);
}

ss_status ss_beam_loader_select(ss_beam_loader *loader, const ss_beam_params *params, ss_error *err)
{
    const ss_beam_direction_params *given = &params->directions;
    const int forms_given = ss_beam_has_given_angles(given) + !isnan(given->grid_step_deg) +
                            !!given->sobol + !!given->file;
    if (forms_given != 1)
        return ss_refuse_parameter(
            err, "directions",
            "directions needs %sone of: { az_deg = [...]; za_deg = [...]; }, "
            "{ az_rad = [...]; za_rad = [...]; }, "
            "{ grid_step_deg = 1; }, { sobol = 10000; }, { file = \"...\"; }",
            forms_given ? "only " : "");
    if (ss_beam_given_angles_select(&loader->given, given, err))
        return err->status;
    loader->params = params;
    loader->loaded = false;
    loader->chunk = (ss_beam_directions){.kind = given->sobol ? SS_BEAM_SOBOL : SS_BEAM_LISTED,
                                         .latitude = ss_beam_radians(params->latitude_deg)};
    loader->count = given->sobol ? (uint64_t)given->sobol : loader->given.count;
    if (!isnan(given->grid_step_deg))
        select_grid(loader, given->grid_step_deg);
    return given->file ? open_file(loader, given->file, err) : SS_OK;
}

void ss_beam_loader_release(ss_beam_loader *loader)
{
    ss_mwa_direction_file_close(loader->file);
    ss_bytes_free(&loader->host_angles);
    ss_buffer *const buffers[] = {&loader->az,
                                  &loader->za,
                                  &loader->parallactic,
                                  &loader->staging[SS_MWA_AZ],
                                  &loader->staging[SS_MWA_ZA],
                                  &loader->report};
    for (size_t i = 0; i < SS_COUNT(buffers); i++)
        ss_buffer_release(loader->device, buffers[i]);
}

static bool has_arrays(const ss_beam_loader *loader)
{
    return loader->given.of[SS_MWA_AZ].array != NULL;
}

ss_status ss_beam_loader_start(ss_beam_loader *loader, ss_device *device,
                               const ss_beam_engine *engine, ss_error *err)
{
    static const ss_beam_import_report empty;
    loader->device = device;
    loader->engine = engine;
    loader->below_horizon = 0;
    /* The memory of the last unit's sink may be gone, and each unit checks its own part of arrays.
     */
    if (loader->chunk.az != loader->az.data || loader->chunk.za != loader->za.data ||
        has_arrays(loader))
        loader->loaded = false;
    return has_arrays(loader)
               ? ss_buffer_queue_upload(device, &loader->report, &empty, sizeof empty, err)
               : SS_OK;
}

void ss_beam_loader_seek(ss_beam_loader *loader, uint64_t first, int count)
{
    loader->loaded = loader->loaded && first == loader->chunk.first && count == loader->chunk.count;
    loader->chunk.first = first;
    loader->chunk.count = count;
}

/* Gives the chunk's angles from the job's lists or from its file, in radians. */
static ss_status read_on_host(const ss_beam_loader *loader, double *az, double *za, ss_error *err)
{
    const ss_beam_directions *chunk = &loader->chunk;
    const ss_beam_given_angles *given = &loader->given;
    if (loader->params->directions.file)
        return ss_mwa_direction_file_read(loader->file, chunk->first, chunk->count, az, za, err);
    for (int i = 0; i < chunk->count; i++) {
        const ss_beam_direction direction = ss_beam_given_direction(
            given->of[SS_MWA_AZ].list.items[chunk->first + i],
            given->of[SS_MWA_ZA].list.items[chunk->first + i], given->in_degrees);
        az[i] = direction.az;
        za[i] = direction.za;
    }
    return SS_OK;
}

static ss_status upload_listed(ss_beam_loader *loader, bool counts, ss_error *err)
{
    ss_device *device = loader->device;
    const ss_beam_directions *chunk = &loader->chunk;
    const size_t bytes = chunk->count * sizeof(double);
    if (ss_bytes_resize(&loader->host_angles, 2 * bytes, err))
        return err->status;
    double *az = (double *)loader->host_angles.data, *za = az + chunk->count;
    if (read_on_host(loader, az, za, err) || device->upload(device, chunk->az, az, bytes, err))
        return err->status;
    for (int i = 0; counts && i < chunk->count; i++)
        loader->below_horizon += ss_beam_is_below_horizon(za[i]);
    return device->upload(device, chunk->za, za, bytes, err);
}

static ss_status import_arrays(ss_beam_loader *loader, bool counts, ss_error *err)
{
    const ss_beam_directions *chunk = &loader->chunk;
    ss_beam_angles angles[SS_MWA_ANGLES];
    for (int i = 0; i < SS_MWA_ANGLES; i++) {
        const ss_input_array *array = loader->given.of[i].array;
        angles[i].f64 = array->type == SS_TYPE_F64;
        angles[i].items =
            ss_input_array_on_device(array, chunk->first, chunk->count, &loader->staging[i], err);
        if (!angles[i].items)
            return err->status;
    }
    const ss_beam_import_args args = {.az = angles[SS_MWA_AZ],
                                      .za = angles[SS_MWA_ZA],
                                      .in_degrees = loader->given.in_degrees,
                                      .counts = counts,
                                      .directions = *chunk,
                                      .report = loader->report.data};
    return loader->engine->import_directions(loader->device, &args, chunk->count, err);
}

static ss_status fill_angles(ss_beam_loader *loader, bool counts, ss_error *err)
{
    const ss_beam_directions *chunk = &loader->chunk;
    if (chunk->kind != SS_BEAM_LISTED)
        return loader->engine->generate_directions(loader->device, chunk, chunk->count, err);
    return has_arrays(loader) ? import_arrays(loader, counts, err)
                              : upload_listed(loader, counts, err);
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

ss_status ss_beam_loader_record(ss_beam_loader *loader, ss_sink *sink, ss_error *err)
{
    const ss_beam_directions *chunk = &loader->chunk;
    if (load(loader, sink, true, err) ||
        (sink && (sink->write(sink, SS_BEAM_AZ, chunk->az, chunk->count, err) ||
                  sink->write(sink, SS_BEAM_ZA, chunk->za, chunk->count, err))))
        return err->status;
    return SS_OK;
}

ss_status ss_beam_loader_finish(ss_beam_loader *loader, uint64_t *below_horizon, ss_error *err)
{
    *below_horizon += loader->below_horizon;
    if (!has_arrays(loader))
        return SS_OK;
    ss_beam_import_report report;
    if (loader->device->download(loader->device, &report, loader->report.data, sizeof report, err))
        return err->status;
    for (int row = 0; row < SS_BEAM_COUNTER_ROWS; row++)
        for (int lane = 0; lane < SS_BEAM_COUNTER_LANES; lane++)
            *below_horizon += report.below_horizon[row][lane];
    return report.first_invalid
               ? ss_beam_given_angles_refuse(&loader->given, ~report.first_invalid, err)
               : SS_OK;
}
