#include "workloads/beam/stored_beams.h"

#include "workloads/beam/frequency_setup.h"
#include "workloads/beam/tile_group.h"

typedef struct {
    ss_beam_tile_group beams;
    int first_tile;
    /* The sink's own memory for all of the unit's directions. Its pitch is 0 if there is none. */
    ss_beam_outputs placed;
} placed_group;

/* Gives the outputs of a chunk that starts `done` directions into the unit. They lie in the sink if
 * the group is placed there, and otherwise in the buffers. */
static ss_status find_outputs(ss_beamformer *self, const placed_group *group, uint64_t done,
                              ss_beam_outputs *outputs, ss_error *err)
{
    const ss_beam_params *params = &self->params;
    const size_t jones_bytes = ss_beam_jones_bytes(ss_beam_is_f64(&self->params)),
                 power_bytes = jones_bytes / SS_BEAM_FEED_REALS;
    if (group->placed.pitch) {
        *outputs =
            (ss_beam_outputs){params->store ? group->placed.jones + done * jones_bytes : NULL,
                              params->store_power ? group->placed.power + done * power_bytes : NULL,
                              group->placed.pitch};
        return SS_OK;
    }
    const size_t matrices = (size_t)group->beams.count * self->directions.chunk.count;
    if (ss_buffer_reserve(self->device, &self->jones, params->store ? matrices * jones_bytes : 0,
                          err) ||
        ss_buffer_reserve(self->device, &self->power,
                          params->store_power ? matrices * power_bytes : 0, err))
        return err->status;
    *outputs = (ss_beam_outputs){params->store ? self->jones.data : NULL,
                                 params->store_power ? self->power.data : NULL, 0};
    return SS_OK;
}

/* Asks the sink for its own memory for the next tiles. Returns a pitch of 0 unless it has that for
 * every array that is stored. */
static ss_beam_outputs place_tiles(const ss_beamformer *self, int tiles, const ss_beam_unit *unit)
{
    const ss_beam_params *params = &self->params;
    const uint64_t feeds = SS_BEAM_FEEDS * unit->count;
    uint64_t jones_pitch = 0, power_pitch = 0;
    char *jones = params->store
                      ? ss_sink_place(unit->sink, SS_BEAM_JONES, tiles, 2 * feeds, &jones_pitch)
                      : NULL;
    char *power = params->store_power
                      ? ss_sink_place(unit->sink, SS_BEAM_POWER, tiles, feeds, &power_pitch)
                      : NULL;
    if ((params->store && !jones) || (params->store_power && !power) ||
        (jones && power && jones_pitch != 2 * power_pitch))
        return (ss_beam_outputs){0};
    return (ss_beam_outputs){jones, power, (jones ? jones_pitch / 2 : power_pitch) / SS_BEAM_FEEDS};
}

static ss_status write_outputs(ss_beam_outputs outputs, uint64_t matrices, ss_sink *sink,
                               ss_error *err)
{
    const uint64_t feeds = SS_BEAM_FEEDS * matrices;
    if (outputs.jones && sink->write(sink, SS_BEAM_JONES, outputs.jones, 2 * feeds, err))
        return err->status;
    return outputs.power ? sink->write(sink, SS_BEAM_POWER, outputs.power, feeds, err) : SS_OK;
}

static ss_status compute_group(ss_beamformer *self, const placed_group *group,
                               const ss_beam_unit *unit, ss_error *err)
{
    const uint64_t length = ss_beam_group_chunk_length(self, &group->beams);
    for (uint64_t done = 0; done < unit->count; done += length) {
        const int count = (int)ss_min(length, unit->count - done);
        ss_beam_outputs outputs = {0};
        ss_beam_loader_seek(&self->directions, unit->first + done, count);
        if (ss_device_poll(self->device, err) ||
            (unit->records && group->first_tile == 0 &&
             ss_beam_loader_record(&self->directions,
                                   ss_beam_stores(&self->params) ? unit->sink : NULL, err)) ||
            find_outputs(self, group, done, &outputs, err))
            return err->status;
        if (ss_beam_group_compute(self, &group->beams, outputs, done == 0, err) ||
            (!group->placed.pitch &&
             write_outputs(outputs, (uint64_t)group->beams.count * count, unit->sink, err)))
            return err->status;
    }
    return write_outputs(group->placed, group->beams.count * unit->count, unit->sink, err);
}

/* Computes each unique tile from its own pattern. A tile that repeats an earlier one is computed
 * again only if its outputs are stored, and neither the sink nor the buffers hold them. */
static ss_status compute_unique_tiles(ss_beamformer *self, const ss_beam_unit *unit, ss_error *err)
{
    ss_beam_outputs placed[SS_BEAM_MAX_UNIQUE_TILES] = {0};
    for (int tile = 0, buffered = -1; tile < self->tiles.count; tile++) {
        const int unique = ss_beamformer_unique_index(self, tile);
        placed_group group = {{.first = unique, .count = 1}, tile, placed[unique]};
        if (tile > self->unique_tiles[unique] &&
            (!ss_beam_stores(&self->params) || group.placed.pitch || unique == buffered)) {
            ss_beam_outputs held = {0};
            if (find_outputs(self, &group, 0, &held, err) ||
                write_outputs(held, unit->count, unit->sink, err))
                return err->status;
            continue;
        }
        group.placed = placed[unique] = place_tiles(self, 1, unit);
        if (compute_group(self, &group, unit, err))
            return err->status;
        if (!group.placed.pitch)
            buffered = unit->count <= (uint64_t)ss_beam_group_chunk_length(self, &group.beams)
                           ? unique
                           : -1;
    }
    return SS_OK;
}

/* Forms the tiles from the element patterns: all at once in the sink's own memory, or else as many
 * at a time as the buffers hold. A unit of several chunks goes through the buffers one tile at a
 * time, and has to evaluate the element patterns again for each. */
static ss_status compute_from_dipoles(ss_beamformer *self, const ss_beam_unit *unit, ss_error *err)
{
    placed_group group = {.placed = place_tiles(self, self->tiles.count, unit)};
    const bool one_chunk = unit->count <= (uint64_t)ss_beam_group_chunk_length(self, &group.beams);
    const int buffer_matrices =
        ss_beam_buffer_matrices(ss_beam_is_f64(&self->params), ss_device_budget_of(self->device));
    const int max_tiles = !ss_beam_stores(&self->params) || group.placed.pitch ? self->tiles.count
                          : one_chunk ? buffer_matrices / (int)unit->count
                                      : 1;
    for (int first = 0; first < self->tiles.count; first += max_tiles) {
        group.first_tile = first;
        group.beams = (ss_beam_tile_group){first, (int)ss_min(max_tiles, self->tiles.count - first),
                                           one_chunk && first > 0};
        if (compute_group(self, &group, unit, err))
            return err->status;
    }
    return SS_OK;
}

ss_status ss_beam_compute_tiles(ss_beamformer *self, const ss_beam_unit *unit, ss_error *err)
{
    return self->unique_count ? compute_unique_tiles(self, unit, err)
                              : compute_from_dipoles(self, unit, err);
}
