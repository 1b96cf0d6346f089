/* The loader brings a point's directions to the device as azimuths and zenith angles, one chunk at
 * a time. Directions on the sky are turned into those on the device. */
#pragma once

#include "engines/beam/engine.h"
#include "workloads/beam/direction_source.h"
#include "workloads/beam/observation.h"

/* Initialise a loader to {0}. */
typedef struct {
    const ss_beam_params *params;
    const ss_beam_observation *observation;
    ss_beam_source source;

    ss_device *device;
    const ss_beam_engine *engine;
    ss_beam_directions chunk; /* The current chunk. Its angles may lie in a sink's memory. */
    bool loaded;              /* The chunk's angles are on the device. */
    ss_bytes on_host;         /* The chunk's angles, names or temperatures, as they were read. */
    ss_buffer az, za, parallactic, names, kelvin;
    ss_buffer staging[SS_MWA_ANGLES]; /* The chunk of arrays that lie on the host. */

    ss_beam_site site;
    double site_gps_time_s, site_dut1_s; /* What `site` is prepared for, unless it is all zeros. */

    uint64_t below_horizon; /* The unit's count so far, if the host has the angles. */
    ss_buffer report;       /* The unit's ss_beam_import_report, if only the device has them. */
} ss_beam_loader;

/* Selects the point's source, and checks that directions on the sky have a time. */
ss_status ss_beam_loader_select(ss_beam_loader *loader, const ss_beam_params *params,
                                const ss_beam_observation *observation, ss_error *err);
void ss_beam_loader_release(ss_beam_loader *loader);

/* The functions below serve one unit, which begins with this call. */
ss_status ss_beam_loader_start(ss_beam_loader *loader, ss_device *device,
                               const ss_beam_engine *engine, ss_error *err);

/* Makes this range the current chunk. It does not load the angles, because the fused kernel may not
 * need them. */
void ss_beam_loader_seek(ss_beam_loader *loader, uint64_t first, int count);

/* Puts the chunk's angles on the device, with their parallactic angles if the job needs them. */
ss_status ss_beam_loader_load(ss_beam_loader *loader, ss_error *err);

/* Loads the chunk, and counts its directions below the horizon. It also writes the angles and any
 * names to the sink, unless that is NULL. */
ss_status ss_beam_loader_record(ss_beam_loader *loader, ss_sink *sink, ss_error *err);

/* Puts the temperatures of a sky map's chunk into `kelvin`. */
ss_status ss_beam_loader_load_kelvin(ss_beam_loader *loader, ss_error *err);

/* Ends the unit, and adds its count to `below_horizon`. It refuses arrays in which the unit met an
 * angle that is NaN or out of range. */
ss_status ss_beam_loader_finish(ss_beam_loader *loader, uint64_t *below_horizon, ss_error *err);
