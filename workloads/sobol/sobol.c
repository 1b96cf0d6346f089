/* The `sobol` workload. A unit is a box of replicates x dimensions x indices, and its partial
 * result is the moments of each of its components (see engines/sobol/engine.h). */
#include "cpu/sobol/engine.h"
#include "gpu/sobol/engine.h"
#include "workloads/sobol/spec.h"

#include <string.h>

enum { AXES = 3, MAX_UNIT_COMPONENTS = 1 << 16 };

/* The most values in a chunk, when they are stored. */
static const int64_t stored_chunk_values = 1 << 23;

/* By default, a unit aims at no more than this many values. */
static const double max_unit_values = 0x1p30;

/* The units that suit batches keep the partial results of a point within this many bytes, if they
 * can. */
static const double max_point_partial_bytes = 4e8;

typedef struct {
    const ss_sobol_params *params;
    ss_sobol_spec spec;
    uint64_t lengths[AXES], unit_shape[AXES]; /* The sizes of the sweep point and of a unit. */
    ss_device *device;
    ss_sobol_tables tables;
    ss_buffer values, moments;
    ss_bytes host_moments;
} sobol_state;

/* A unit takes as many indices as it can, and then as many dimensions. It takes several replicates
 * only if it has all their dimensions. So its components are consecutive, and its hyperslab lies in
 * long extents. */
static void take_components(const ss_sobol_params *p, int64_t components, uint64_t shape[AXES])
{
    shape[SS_SOBOL_AXIS_DIMENSION] = ss_min(components, p->dimensions);
    shape[SS_SOBOL_AXIS_REPLICATE] = ss_min(ss_max(1, components / p->dimensions), p->replicates);
}

static int64_t unit_components(const sobol_state *sobol)
{
    return (int64_t)(sobol->unit_shape[SS_SOBOL_AXIS_REPLICATE] *
                     sobol->unit_shape[SS_SOBOL_AXIS_DIMENSION]);
}

static double all_values(const ss_sobol_params *p)
{
    return (double)p->replicates * (double)p->dimensions * (double)p->count;
}

static void choose_unit_shape(sobol_state *sobol)
{
    const ss_sobol_params *p = sobol->params;
    /* The cap keeps the number within an int64_t. */
    const double values = fmin(ss_default_unit_values(all_values(p), max_unit_values), 0x1p62);
    const int64_t whole_segments =
        ss_ceil_div((int64_t)values, SS_SOBOL_SEGMENT) * SS_SOBOL_SEGMENT;
    const int64_t indices = ss_min(p->count, p->batch ? p->batch : whole_segments);
    sobol->unit_shape[SS_SOBOL_AXIS_INDEX] = indices;
    take_components(p, (int64_t)fmin(ceil(values / (double)indices), MAX_UNIT_COMPONENTS),
                    sobol->unit_shape);
}

static void describe_units(const sobol_state *sobol, ss_point_shape *shape)
{
    memcpy(shape->unit_shape, sobol->unit_shape, sizeof sobol->unit_shape);
    shape->partial_bytes = unit_components(sobol) * sizeof(ss_sobol_moments);
}

static ss_status select_point(void *state, const void *params, uint64_t seed, ss_point_shape *shape,
                              ss_error *err)
{
    sobol_state *sobol = state;
    const ss_sobol_params *p = sobol->params = params;
    if (ss_sobol_spec_of(p, seed, &sobol->spec, err))
        return err->status;
    sobol->lengths[SS_SOBOL_AXIS_REPLICATE] = p->replicates;
    sobol->lengths[SS_SOBOL_AXIS_DIMENSION] = p->dimensions;
    sobol->lengths[SS_SOBOL_AXIS_INDEX] = p->count;
    choose_unit_shape(sobol);
    *shape = (ss_point_shape){.omitted = {[SS_SOBOL_SAMPLES] = !p->store},
                              .chosen_type = ss_sobol_value_type(&sobol->spec)};
    memcpy(shape->lengths, sobol->lengths, sizeof sobol->lengths);
    describe_units(sobol, shape);
    return SS_OK;
}

/* An integrand needs whole Sobol points, so here a unit has all dimensions of one replicate. By
 * default, its number of points is a power of two. */
static void cut_for_batches(void *state, uint64_t most_items, ss_point_shape *shape)
{
    sobol_state *sobol = state;
    const ss_sobol_params *p = sobol->params;
    const double dimensions = (double)p->dimensions;
    const double usual =
        ss_default_unit_values(all_values(p), (double)most_items * dimensions) / dimensions;
    const double least = all_values(p) * sizeof(ss_sobol_moments) / max_point_partial_bytes;
    const double indices = fmin(exp2(floor(log2(fmax(usual, 2 * least)))), (double)p->count);
    sobol->unit_shape[SS_SOBOL_AXIS_INDEX] =
        ss_min(p->count, p->batch ? p->batch : (int64_t)indices);
    take_components(p, p->dimensions, sobol->unit_shape);
    describe_units(sobol, shape);
}

/* Units are joined along the indices only if they end where segments do. Otherwise a segment's
 * moments would span two units. */
static void join_units(const void *state, const ss_device_budget *budget,
                       uint64_t shape[SS_MAX_AXES])
{
    const sobol_state *sobol = state;
    const ss_sobol_params *p = sobol->params;
    uint64_t *indices = &shape[SS_SOBOL_AXIS_INDEX];
    if ((p->offset | *indices) % SS_SOBOL_SEGMENT == 0)
        *indices =
            ss_min(p->count, ss_joined_length(*indices, (double)unit_components(sobol), budget));
    take_components(p, (int64_t)ss_joined_length(unit_components(sobol), (double)*indices, budget),
                    shape);
    shape[SS_SOBOL_AXIS_REPLICATE] =
        ss_whole_chunks(shape[SS_SOBOL_AXIS_REPLICATE], sobol->unit_shape[SS_SOBOL_AXIS_REPLICATE]);
}

static uint64_t batch_items(const void *state, uint64_t first, uint64_t most_items)
{
    const sobol_state *sobol = state;
    return ss_whole_chunks(most_items, SS_SOBOL_SEGMENT) -
           (sobol->params->offset + first) % SS_SOBOL_SEGMENT;
}

static double memory_bytes(const void *state, const ss_device_budget *budget)
{
    (void)budget;
    const sobol_state *sobol = state;
    const ss_sobol_params *p = sobol->params;
    /* Values are counted at their largest size, and moments on both the device and the host. */
    const double value_bytes = p->store ? (double)stored_chunk_values * sizeof(double) : 0;
    const double moment_bytes =
        2.0 * (double)(p->replicates * p->dimensions) * sizeof(ss_sobol_moments);
    return ss_sobol_workspace_bytes(&sobol->spec) + value_bytes + moment_bytes;
}

/* Returns the components and indices of a unit. */
static ss_sobol_block block_of(const sobol_state *sobol, const ss_box *unit)
{
    const uint64_t *start = unit->start, *count = unit->count;
    const uint64_t first_component =
        start[SS_SOBOL_AXIS_REPLICATE] * sobol->params->dimensions + start[SS_SOBOL_AXIS_DIMENSION];
    const uint64_t components = count[SS_SOBOL_AXIS_REPLICATE] * count[SS_SOBOL_AXIS_DIMENSION];
    return (ss_sobol_block){.first_component = (uint32_t)first_component,
                            .components = (uint32_t)components,
                            .first = sobol->params->offset + start[SS_SOBOL_AXIS_INDEX],
                            .count = count[SS_SOBOL_AXIS_INDEX]};
}

static void add_moments(ss_sobol_moments *total, ss_sobol_moments more)
{
    total->sum += more.sum;
    total->squares += more.squares;
}

/* Returns the place of a component's moments among those of all units, for the unit that holds this
 * index. The index counts from the point's first. */
static uint64_t moments_place(const sobol_state *sobol, uint32_t component, uint64_t index)
{
    const uint64_t dimensions = sobol->params->dimensions, *shape = sobol->unit_shape;
    const uint64_t at[AXES] = {component / dimensions, component % dimensions, index};
    const uint64_t within =
        at[SS_SOBOL_AXIS_REPLICATE] % shape[SS_SOBOL_AXIS_REPLICATE] * dimensions +
        at[SS_SOBOL_AXIS_DIMENSION] % shape[SS_SOBOL_AXIS_DIMENSION];
    return ss_grid_box_at(AXES, sobol->lengths, shape, at) * unit_components(sobol) + within;
}

/* The partial results of the units that are being computed. */
typedef struct {
    ss_sobol_moments *moments;
    uint64_t first_place; /* The place of moments[0] among those of all units. */
} unit_totals;

/* Adds a chunk's moments to those of its units. Segments are added one by one, so a unit's moments
 * do not depend on how it is cut into chunks. */
static void add_to_totals(const sobol_state *sobol, const ss_sobol_block *chunk, unit_totals totals)
{
    const ss_sobol_moments *moments = (const ss_sobol_moments *)sobol->host_moments.data;
    const uint64_t first = chunk->first - sobol->params->offset,
                   segments = ss_sobol_segments(chunk);
    const uint64_t unit_indices = sobol->unit_shape[SS_SOBOL_AXIS_INDEX];
    for (uint32_t i = 0; i < chunk->components; i++) {
        ss_sobol_moments *total =
            totals.moments +
            (moments_place(sobol, chunk->first_component + i, first) - totals.first_place);
        uint64_t unit_end = (first / unit_indices + 1) * unit_indices,
                 segment_end = first - chunk->first % SS_SOBOL_SEGMENT + SS_SOBOL_SEGMENT;
        for (uint64_t segment = 0; segment < segments; segment++, segment_end += SS_SOBOL_SEGMENT) {
            add_moments(total, *moments++);
            if (segment_end == unit_end && segment + 1 < segments) {
                total += unit_components(sobol);
                unit_end += unit_indices;
            }
        }
    }
}

/* Computes a chunk into `values`, which may be NULL, and adds its moments to the totals. */
static ss_status run_chunk(sobol_state *sobol, const ss_sobol_block *chunk, void *values,
                           unit_totals totals, ss_sink *sink, ss_error *err)
{
    ss_device *device = sobol->device;
    const ss_sobol_engine *engine = SS_ENGINE_FOR(device, ss_cpu_sobol, ss_gpu_sobol);
    ss_bytes *host = &sobol->host_moments;
    if (ss_bytes_resize(
            host, chunk->components * ss_sobol_segments(chunk) * sizeof(ss_sobol_moments), err) ||
        ss_buffer_reserve(device, &sobol->moments, host->size, err) ||
        engine->generate(device, &sobol->spec, chunk, values, sobol->moments.data, err) ||
        device->download(device, host->data, sobol->moments.data, host->size, err))
        return err->status;
    add_to_totals(sobol, chunk, totals);
    return values
               ? sink->write(sink, SS_SOBOL_SAMPLES, values, chunk->components * chunk->count, err)
               : SS_OK;
}

/* A chunk is either several of the block's components, or a part of one that ends with a segment.
 */
static ss_status run_in_chunks(sobol_state *sobol, const ss_sobol_block *block, unit_totals totals,
                               ss_sink *sink, ss_error *err)
{
    const bool store = sobol->params->store;
    /* Values that are not stored need no buffer, but a run can be cancelled only between chunks. */
    const int64_t unstored_values = (int64_t)(8 * ss_device_budget_of(sobol->device)->buffer_bytes),
                  chunk_values = store ? stored_chunk_values : unstored_values,
                  count = (int64_t)block->count;
    const size_t bytes = ss_min(chunk_values, count * block->components) *
                         ss_type_size(ss_sobol_value_type(&sobol->spec));
    if (store && ss_buffer_reserve(sobol->device, &sobol->values, bytes, err))
        return err->status;
    ss_sobol_block chunk = {0};
    for (uint32_t component = 0; component < block->components; component += chunk.components) {
        chunk.first_component = block->first_component + component;
        chunk.components =
            (uint32_t)ss_min(block->components - component, ss_max(1, chunk_values / count));
        for (int64_t done = 0; done < count; done += (int64_t)chunk.count) {
            chunk.first = block->first + done;
            chunk.count = count - done <= chunk_values
                              ? count - done
                              : chunk_values - (int64_t)(chunk.first % SS_SOBOL_SEGMENT);
            if (ss_device_poll(sobol->device, err) ||
                run_chunk(sobol, &chunk, store ? sobol->values.data : NULL, totals, sink, err))
                return err->status;
        }
    }
    return SS_OK;
}

static ss_status run_unit(void *state, ss_device *device, const ss_box *unit, void *partial,
                          ss_sink *sink, ss_error *err)
{
    sobol_state *sobol = state;
    sobol->device = device;
    if (ss_sobol_tables_attach(&sobol->tables, device, sobol->params, &sobol->spec, err))
        return err->status;
    ss_sobol_block block = block_of(sobol, unit);
    const unit_totals totals = {
        partial, moments_place(sobol, block.first_component, unit->start[SS_SOBOL_AXIS_INDEX])};
    void *place = sobol->params->store ? ss_sink_place(sink, SS_SOBOL_SAMPLES, block.components,
                                                       block.count, &block.pitch)
                                       : NULL;
    return place ? run_chunk(sobol, &block, place, totals, sink, err)
                 : run_in_chunks(sobol, &block, totals, sink, err);
}

/* Sets element `index` of a mean and a variance, from the moments of `count` values. */
static void summarise(ss_sobol_moments moments, double count, double centre,
                      ss_summaries *summaries, int mean_array, int variance_array, uint64_t index)
{
    const double mean_deviation = moments.sum / count;
    ss_summary_set_real(summaries, mean_array, index, centre + mean_deviation);
    ss_summary_set_real(summaries, variance_array, index,
                        fmax(0, moments.squares / count - mean_deviation * mean_deviation));
}

static ss_status finish(void *state, ss_device *device, const void *partials,
                        ss_summaries *summaries, ss_error *err)
{
    (void)device, (void)err;
    const sobol_state *sobol = state;
    const int64_t components = sobol->params->replicates * sobol->params->dimensions;
    const uint64_t units_per_component =
        ss_ceil_div(sobol->params->count, sobol->unit_shape[SS_SOBOL_AXIS_INDEX]);
    const double count = (double)sobol->params->count;
    ss_sobol_moments overall = {0, 0};
    for (uint32_t component = 0; component < components; component++) {
        const ss_sobol_moments *first =
            (const ss_sobol_moments *)partials + moments_place(sobol, component, 0);
        ss_sobol_moments total = {0, 0};
        for (uint64_t unit = 0; unit < units_per_component; unit++)
            add_moments(&total, first[unit * unit_components(sobol)]);
        summarise(total, count, sobol->spec.centre, summaries, SS_SOBOL_MEAN, SS_SOBOL_VARIANCE,
                  component);
        add_moments(&overall, total);
    }
    summarise(overall, count * (double)components, sobol->spec.centre, summaries,
              SS_SOBOL_OVERALL_MEAN, SS_SOBOL_OVERALL_VARIANCE, 0);
    return SS_OK;
}

static void release(void *state)
{
    sobol_state *sobol = state;
    ss_sobol_tables_release(&sobol->tables, sobol->device);
    ss_buffer_release(sobol->device, &sobol->values);
    ss_buffer_release(sobol->device, &sobol->moments);
    ss_bytes_free(&sobol->host_moments);
}

static ss_point_draws describe_draws(const void *params)
{
    const ss_sobol_params *p = params;
    return (ss_point_draws){.why_none =
                                p->scramble == SS_SOBOL_SCRAMBLE_OWEN
                                    ? NULL
                                    : "Sobol points are random only with scramble = \"owen\"",
                            .stored = p->store,
                            .first = p->offset,
                            .count = p->count,
                            .count_name = "count"};
}

const ss_workload ss_sobol_workload = {
    .name = "sobol",
    .summary = "Sobol points for quasi-Monte Carlo, plain or scrambled, in several distributions",
    .params = ss_sobol_param_table,
    .params_size = sizeof(ss_sobol_params),
    .axes = ss_sobol_axes,
    .arrays = ss_sobol_arrays,
    .memory_params = "batch or dimensions",
    .item_axis = "index",
    .replicate_axis = "replicate",
    .draws = describe_draws,
    .state_size = sizeof(sobol_state),
    .release = release,
    .select = select_point,
    .memory_bytes = memory_bytes,
    .run_unit = run_unit,
    .finish = finish,
    .join_units = join_units,
    .cut_for_batches = cut_for_batches,
    .batch_items = batch_items};
