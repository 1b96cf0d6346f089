/* The `beam` workload. A unit is all tiles at one frequency in `batch` consecutive directions, and
 * its partial result holds the tiles' peaks and their sums over the sky. A point that is cut for
 * batches may have all frequencies in each unit. */
#include "workloads/beam/all_frequencies.h"
#include "workloads/beam/summaries.h"
#include "workloads/beam/warnings.h"

/* The greatest number of beams in a point. A beam is one tile at one frequency, and each has a peak
 * in the partial results. */
enum { MAX_BEAMS = 40000000 };

/* The default `batch` keeps the partial results of a point within this many bytes, if it can. */
#define MAX_POINT_PARTIAL_BYTES 2e8

/* The default `batch` aims at no more than this many Jones matrices in a unit. */
#define MAX_UNIT_MATRICES 0x1p26

/* The default number of directions in a unit that is stored. Each tile's hyperslab is written
 * separately, and this many Jones matrices in f32 make a write of 1 MiB. A point with few tiles may
 * take more. One with more than SS_BEAM_MAX_UNIQUE_TILES does so only to limit its number of units,
 * because a unit of this size is one chunk on every device, so its element patterns are evaluated
 * once and not again for each tile. Changing the number would change the partition, and existing
 * result files could not be resumed. */
#define STORED_UNIT_DIRECTIONS (1 << 15)
_Static_assert(STORED_UNIT_DIRECTIONS <= SS_BEAM_MIN_CHUNK_LENGTH,
               "a stored unit must be one chunk");

typedef struct {
    const ss_beam_params *params;
    ss_beamformer beamformer;
    int64_t batch;
    size_t unit_frequencies; /* The number of frequencies in a unit, which is one or all. */
} beam_state;

/* Returns the size of one frequency's partial result. */
static size_t partial_bytes(const beam_state *self)
{
    const size_t sums = ss_beam_integrates(self->params) ? sizeof(ss_beam_sky_sums) : 0;
    return sizeof(ss_beam_partial) + self->beamformer.tiles.count * (sizeof(ss_beam_peak) + sums);
}

/* Returns the number of directions in a unit. */
static int64_t choose_batch(const beam_state *self)
{
    const ss_beam_params *params = self->params;
    const double tiles = self->beamformer.tiles.count;
    const double directions = (double)self->beamformer.directions.source.count;
    const double frequencies = (double)params->frequencies_hz.count;
    double wanted =
        ss_default_unit_values(tiles * frequencies * directions, MAX_UNIT_MATRICES) / tiles;
    if (ss_beam_stores(params))
        wanted = tiles > SS_BEAM_MAX_UNIQUE_TILES ? STORED_UNIT_DIRECTIONS
                                                  : fmax(wanted, STORED_UNIT_DIRECTIONS);
    /* `least` is the smallest batch that keeps the number of units, and the size of their partial
     * results, within the limits. */
    const double max_units =
        fmin(SS_DEFAULT_MAX_UNITS, MAX_POINT_PARTIAL_BYTES / (double)partial_bytes(self));
    const double least = directions / fmax(1, floor(max_units / frequencies));
    return (int64_t)fmin(directions,
                         params->batch ? (double)params->batch : ceil(fmax(wanted, least)));
}

static ss_point_shape shape_of(const beam_state *self)
{
    const ss_beam_params *params = self->params;
    const ss_beam_source *source = &self->beamformer.directions.source;
    const bool stores = ss_beam_stores(params);
    return (ss_point_shape){
        .lengths = {[SS_BEAM_AXIS_TILE] = self->beamformer.tiles.count,
                    [SS_BEAM_AXIS_FREQUENCY] = params->frequencies_hz.count,
                    [SS_BEAM_AXIS_DIRECTION] = source->count,
                    [SS_BEAM_AXIS_FEED] = SS_BEAM_FEEDS,
                    [SS_BEAM_AXIS_BASIS] = 2,
                    [SS_BEAM_AXIS_DIPOLE] = SS_BEAM_DIPOLES,
                    [SS_BEAM_AXIS_CARD] = params->directions.image ? source->image.cards : 1,
                    [SS_BEAM_AXIS_CARD_BYTE] = params->directions.image ? SS_FITS_CARD_BYTES : 0,
                    [SS_BEAM_AXIS_TILE_NAME_BYTE] = self->beamformer.tiles.name_bytes,
                    [SS_BEAM_AXIS_SOURCE_NAME_BYTE] = stores ? source->name_bytes : 0},
        .unit_shape = {[SS_BEAM_AXIS_FREQUENCY] = self->unit_frequencies,
                       [SS_BEAM_AXIS_DIRECTION] = self->batch},
        .omitted = {[SS_BEAM_JONES] = !params->store,
                    [SS_BEAM_POWER] = !params->store_power,
                    [SS_BEAM_AZ] = !stores,
                    [SS_BEAM_ZA] = !stores,
                    [SS_BEAM_MEAN_POWER] = !params->average_tiles,
                    [SS_BEAM_SOLID_ANGLE] = !ss_beam_integrates(params),
                    [SS_BEAM_ANTENNA_TEMPERATURE] = !params->directions.sky,
                    [SS_BEAM_FLAGGED] = !params->metafits,
                    [SS_BEAM_TILE_DELAYS] = !params->metafits,
                    [SS_BEAM_TILE_AMPLITUDES] = !params->metafits,
                    [SS_BEAM_BEAM_TIME] = !params->metafits && isnan(params->gps_time_s)},
        .chosen_type = ss_beam_is_f64(params) ? SS_TYPE_F64 : SS_TYPE_F32,
        .partial_bytes = self->unit_frequencies * partial_bytes(self)};
}

static ss_status select_point(void *state, const void *params, uint64_t seed, ss_point_shape *shape,
                              ss_error *err)
{
    beam_state *self = state;
    ss_beamformer *beamformer = &self->beamformer;
    self->params = &beamformer->params;
    if (ss_beamformer_select(beamformer, params, seed, err))
        return err->status;
    const size_t beams = beamformer->tiles.count * self->params->frequencies_hz.count;
    if (beams > MAX_BEAMS)
        return ss_refuse_parameter(err, "frequencies_hz",
                                   "tiles * frequencies is %zu, and the limit is %d; split the job",
                                   beams, MAX_BEAMS);
    self->batch = choose_batch(self);
    self->unit_frequencies = 1;
    *shape = shape_of(self);
    return SS_OK;
}

/* No result depends on where the directions are cut, so any units can be joined. Several tiles are
 * kept within one chunk, whose directions and patterns they then share. */
static void join_units(const void *state, const ss_device_budget *budget,
                       uint64_t shape[SS_MAX_AXES])
{
    const beam_state *self = state;
    const int tiles = self->beamformer.tiles.count;
    const uint64_t chunk =
        ss_beam_chunk_length(tiles > SS_BEAM_MAX_UNIQUE_TILES ? SS_BEAM_DIPOLES : 1,
                             ss_beam_is_f64(self->params), budget);
    const uint64_t joined =
        ss_joined_length(self->batch, (double)tiles * SS_BEAM_JONES_REALS, budget);
    shape[SS_BEAM_AXIS_DIRECTION] =
        tiles > 1 ? ss_whole_chunks(ss_min(joined, chunk), self->batch) : joined;
}

/* Tiles come before frequencies in the arrays. So the units of a batch with several tiles would not
 * lie in row-major order if each had one frequency. */
static void cut_for_batches(void *state, uint64_t most_items, ss_point_shape *shape)
{
    beam_state *self = state;
    self->batch = ss_min(self->batch, (int64_t)most_items);
    self->unit_frequencies =
        self->beamformer.tiles.count > 1 ? self->params->frequencies_hz.count : 1;
    *shape = shape_of(self);
}

/* A unit can be cut at any direction, but a part should be large enough to fill a GPU. */
static uint64_t batch_items(const void *state, uint64_t first, uint64_t most_items)
{
    enum { LEAST_PART_MATRICES = 1 << 22 };
    (void)first;
    return ss_whole_chunks(most_items, LEAST_PART_MATRICES /
                                           ((const beam_state *)state)->beamformer.tiles.count);
}

static double memory_bytes(const void *state, const ss_device_budget *budget)
{
    const beam_state *self = state;
    return ss_beamformer_memory_bytes(&self->beamformer, self->batch, budget);
}

static int list_inputs(const void *state, ss_input_file inputs[SS_MAX_INPUTS])
{
    const ss_beam_params *params = ((const beam_state *)state)->params;
    const ss_beam_direction_params *directions = &params->directions;
    /* A point has at most four of these. */
    const char *const paths[] = {params->model == SS_BEAM_MODEL_FEE ? params->coefficients : NULL,
                                 params->delays.path,
                                 params->amplitudes.path,
                                 directions->file,
                                 directions->image,
                                 directions->sky,
                                 params->metafits};
    int count = 0;
    for (size_t i = 0; i < SS_COUNT(paths); i++)
        if (paths[i])
            inputs[count++] = (ss_input_file){.path = paths[i]};
    return count;
}

static ss_status run_unit(void *state, ss_device *device, const ss_box *unit, void *partial,
                          ss_sink *sink, ss_error *err)
{
    beam_state *self = state;
    if (self->unit_frequencies > 1)
        return ss_beam_run_all_frequencies(&self->beamformer, device, unit, partial,
                                           partial_bytes(self), sink, err);
    return ss_beamformer_run_unit(&self->beamformer, device, unit, partial, sink, err);
}

static ss_status finish(void *state, ss_device *device, const void *partials,
                        ss_summaries *summaries, ss_error *err)
{
    (void)device, (void)err;
    const beam_state *self = state;
    const int64_t ranges =
        ss_ceil_div((int64_t)self->beamformer.directions.source.count, self->batch);
    const size_t bytes = partial_bytes(self);
    const ss_beam_partials all = {.data = partials,
                                  .frequency_stride =
                                      self->unit_frequencies > 1 ? bytes : ranges * bytes,
                                  .range_stride = self->unit_frequencies * bytes,
                                  .ranges = ranges};
    ss_beam_summarise(&self->beamformer, &all, summaries);
    return SS_OK;
}

static void warn(const void *state, ss_warning_sink sink)
{
    ss_beam_warn(&((const beam_state *)state)->beamformer, sink);
}

static void release(void *state)
{
    ss_beamformer_release(&((beam_state *)state)->beamformer);
}

/* The failed dipoles describe one array, which the points of a sweep may well share. So the beams
 * do not count as random samples. */
static ss_point_draws describe_draws(const void *params)
{
    const ss_beam_params *p = params;
    return (ss_point_draws){.why_none = p->dead_fraction > 0
                                            ? NULL
                                            : "a beam is random only with a dead_fraction above 0",
                            .count = 1};
}

const ss_workload ss_beam_workload = {
    .name = "beam",
    .summary = "Jones matrices of MWA tiles, for many tiles, frequencies and directions",
    .params = ss_beam_param_table,
    .params_size = sizeof(ss_beam_params),
    .axes = ss_beam_axes,
    .arrays = ss_beam_arrays,
    .memory_params = "batch or tiles",
    .item_axis = "direction",
    .draws = describe_draws,
    .review = ss_beam_review,
    .state_size = sizeof(beam_state),
    .release = release,
    .select = select_point,
    .warn = warn,
    .memory_bytes = memory_bytes,
    .inputs = list_inputs,
    .run_unit = run_unit,
    .finish = finish,
    .join_units = join_units,
    .cut_for_batches = cut_for_batches,
    .batch_items = batch_items};
