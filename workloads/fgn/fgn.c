/* The `fgn` workload. A unit is a batch of consecutive paths, and its partial result is their lag
 * sums. */
#include "workloads/fgn/schema.h"

#include "cpu/fgn/engine.h"
#include "engines/fgn/engine.h"
#include "gpu/fgn/engine.h"

/* Over all its pairs, a chunk has at most this many FFT points and lag sums, unless it is only one
 * pair. */
enum { CHUNK_FFT_POINTS = 1 << 25, CHUNK_LAG_SUMS = 1 << 20 };

/* The Hurst exponent is estimated from this many lags. */
enum { HURST_LAGS = 4 };

/* By default, a unit aims at no more than this many samples. */
static const double max_unit_samples = 0x1p28;

typedef struct {
    const ss_fgn_params *params;
    ss_fgn_spec spec;
    int64_t batch; /* The number of paths in a unit. */
    /* The most pairs in a chunk. It is the same whether or not paths are stored. */
    int chunk_pairs;
    ss_device *device;
    const ss_fgn_engine *engine;
    ss_fgn_generator *generator;
    ss_buffer samples, lag_sums;
} fgn_state;

static ss_status make_spec(const ss_fgn_params *p, uint64_t seed, ss_fgn_spec *spec, ss_error *err)
{
    const double length = (double)p->length;
    *spec = (ss_fgn_spec){.hurst = p->hurst,
                          .length = (int)p->length,
                          .size = ss_fgn_size((int)p->length),
                          .lags = (int)ss_ceil_div(p->lags, SS_FGN_LAG_GROUP) * SS_FGN_LAG_GROUP,
                          .f64 = p->precision == SS_PRECISION_DOUBLE,
                          .cumulative = p->process == SS_FGN_PROCESS_FBM,
                          .scale = isnan(p->horizon) ? 1 : pow(p->horizon / length, p->hurst),
                          .seed = seed};
    /* The limit leaves room in the floating-point range for running sums and for squares. */
    const double limit = spec->f64 ? 1e140 : 1e28;
    if (spec->scale > limit || spec->scale < 1 / limit)
        return ss_refuse_parameter(err, "horizon",
                                   "horizon scales the samples by %.1e, which is out of range for "
                                   "%s precision; bring horizon closer to length",
                                   spec->scale, ss_precision_names[p->precision]);
    return SS_OK;
}

static double memory_bytes(const void *state, const ss_device_budget *budget)
{
    (void)budget;
    const fgn_state *fgn = state;
    /* A unit that starts at an odd path touches one pair more than half its paths. */
    const int pairs = (int)ss_min(fgn->chunk_pairs, fgn->batch / 2 + 1);
    const double path_bytes = (double)ss_fgn_real_bytes(&fgn->spec) * fgn->spec.length;
    const double sample_bytes = fgn->params->store ? 2 * pairs * path_bytes : 0;
    return ss_fgn_workspace_bytes(&fgn->spec, pairs) + sample_bytes;
}

static ss_status select_point(void *state, const void *params, uint64_t seed, ss_point_shape *shape,
                              ss_error *err)
{
    fgn_state *fgn = state;
    const ss_fgn_params *p = fgn->params = params;
    if (make_spec(p, seed, &fgn->spec, err))
        return err->status;
    const double length = (double)p->length;
    const double pairs =
        ceil(ss_default_unit_values((double)p->paths * length, max_unit_samples) / length / 2);
    fgn->batch = ss_min(p->paths, p->batch ? p->batch : 2 * (int64_t)pairs);
    fgn->chunk_pairs =
        (int)ss_max(1, ss_min(CHUNK_FFT_POINTS / fgn->spec.size, CHUNK_LAG_SUMS / fgn->spec.lags));
    *shape = (ss_point_shape){.lengths = {[SS_FGN_AXIS_PATH] = p->paths,
                                          [SS_FGN_AXIS_STEP] = p->length,
                                          [SS_FGN_AXIS_LAG] = p->lags},
                              .unit_shape = {[SS_FGN_AXIS_PATH] = fgn->batch},
                              .omitted = {[SS_FGN_SAMPLES] = !p->store},
                              .chosen_type = fgn->spec.f64 ? SS_TYPE_F64 : SS_TYPE_F32,
                              .partial_bytes = fgn->spec.lags * sizeof(double)};
    return SS_OK;
}

/* Makes the paths of a chunk, adds to the lag sums of their units, and stores the paths if the job
 * asks. `unit` counts from the first one that is being computed. */
static ss_status run_chunk(fgn_state *fgn, ss_fgn_paths paths, int64_t unit, ss_sink *sink,
                           ss_error *err)
{
    double *lag_sums = (double *)fgn->lag_sums.data + unit * fgn->spec.lags;
    if (!fgn->params->store)
        return fgn->engine->generate(fgn->generator, &fgn->spec, paths, NULL, lag_sums, err);
    const uint64_t items = (uint64_t)paths.count * fgn->spec.length;
    void *samples = ss_sink_room(sink, SS_FGN_SAMPLES, items, ss_fgn_real_bytes(&fgn->spec),
                                 fgn->device, &fgn->samples, err);
    if (!samples ||
        fgn->engine->generate(fgn->generator, &fgn->spec, paths, samples, lag_sums, err))
        return err->status;
    return sink->write(sink, SS_FGN_SAMPLES, samples, items, err);
}

/* Returns the chunk that starts `done` paths after path `first`, and ends no more than `count`
 * paths after that path. It is several whole units if they are small. Otherwise it lies within a
 * unit, and ends with the unit or with a whole pair, so that no pair is transformed twice. If the
 * paths are not stored, the engine may take several such chunks at once. */
static ss_fgn_paths chunk_at(const fgn_state *fgn, uint64_t first, int64_t done, int64_t count)
{
    const int64_t most = 2L * fgn->chunk_pairs, batch = fgn->batch, left = count - done;
    first += done;
    if (left > batch && 2 * batch <= most && (first | batch) % 2 == 0 &&
        fgn->engine->takes_groups(fgn->generator, &fgn->spec))
        return (ss_fgn_paths){.first = first,
                              .count = (int)ss_min(left, ss_whole_chunks(most, batch)),
                              .group = (int)batch};
    const int64_t left_in_unit = ss_min(left, batch - done % batch);
    const int chunks = fgn->params->store || left_in_unit <= most
                           ? 1
                           : fgn->engine->most_chunks(fgn->generator, &fgn->spec);
    return (ss_fgn_paths){.first = first,
                          .count = (int)ss_min(left_in_unit, chunks * most - (int64_t)(first % 2)),
                          .chunk_pairs = chunks > 1 ? fgn->chunk_pairs : 0};
}

static ss_status run_unit(void *state, ss_device *device, const ss_box *unit, void *partial,
                          ss_sink *sink, ss_error *err)
{
    fgn_state *fgn = state;
    if (!fgn->generator) {
        fgn->device = device;
        fgn->engine = SS_ENGINE_FOR(device, ss_cpu_fgn, ss_gpu_fgn);
        fgn->generator = fgn->engine->create(device, err);
    }
    const uint64_t first = fgn->params->offset + unit->start[SS_FGN_AXIS_PATH];
    const int64_t count = (int64_t)unit->count[SS_FGN_AXIS_PATH];
    const size_t bytes = ss_ceil_div(count, fgn->batch) * fgn->spec.lags * sizeof(double);
    if (!fgn->generator || ss_buffer_queue_upload(device, &fgn->lag_sums, partial, bytes, err))
        return err->status;
    for (int64_t done = 0; done < count;) {
        const ss_fgn_paths paths = chunk_at(fgn, first, done, count);
        if (ss_device_poll(device, err) || run_chunk(fgn, paths, done / fgn->batch, sink, err))
            return err->status;
        done += paths.count;
    }
    return device->download(device, partial, fgn->lag_sums.data, bytes, err);
}

static void join_units(const void *state, const ss_device_budget *budget,
                       uint64_t shape[SS_MAX_AXES])
{
    const fgn_state *fgn = state;
    shape[SS_FGN_AXIS_PATH] = ss_joined_length(
        fgn->batch, (double)fgn->spec.size + fgn->spec.lags * sizeof(double), budget);
}

static uint64_t batch_items(const void *state, uint64_t first, uint64_t most_items)
{
    const fgn_state *fgn = state;
    const uint64_t chunk = 2UL * fgn->chunk_pairs, odd = (fgn->params->offset + first) % 2;
    return ss_whole_chunks(most_items, chunk) - odd;
}

/* Returns the sample autocovariance of the unscaled increments, or NaN if the paths are too short
 * for the lag. */
static double autocovariance(const fgn_state *fgn, const double *partials, int64_t lag)
{
    const ss_fgn_params *p = fgn->params;
    double sum = 0;
    for (int64_t unit = 0; unit < ss_ceil_div(p->paths, fgn->batch); unit++)
        sum += partials[unit * fgn->spec.lags + lag];
    return lag < p->length ? sum / ((double)p->paths * (double)(p->length - lag)) : NAN;
}

/* Estimates H from the sample autocovariance r. The second difference of fractional Brownian motion
 * has 4^H times the variance over two steps that it has over one, so
 *
 *     4^H = (2 r(0) + r(1) - 2 r(2) - r(3)) / (r(0) - r(1)).
 *
 * This converges quickly at every H. Paths that are too short for r(3) use the slower estimate 4^H
 * = 2 + 2 r(1) / r(0). */
static double estimate_hurst(const double r[HURST_LAGS])
{
    const double ratio =
        isnan(r[3]) ? 2 + 2 * r[1] / r[0] : (2 * r[0] + r[1] - 2 * r[2] - r[3]) / (r[0] - r[1]);
    return ratio > 0 ? log2(ratio) / 2 : NAN;
}

static ss_status finish(void *state, ss_device *device, const void *partials,
                        ss_summaries *summaries, ss_error *err)
{
    (void)device, (void)err;
    const fgn_state *fgn = state;
    const double variance_scale = fgn->spec.scale * fgn->spec.scale;
    double first_lags[HURST_LAGS];
    for (int64_t lag = 0; lag < fgn->params->lags; lag++)
        ss_summary_set_real(summaries, SS_FGN_AUTOCOVARIANCE, lag,
                            variance_scale * autocovariance(fgn, partials, lag));
    for (int lag = 0; lag < HURST_LAGS; lag++)
        first_lags[lag] = autocovariance(fgn, partials, lag);
    ss_summary_set_real(summaries, SS_FGN_VARIANCE, 0, variance_scale * first_lags[0]);
    ss_summary_set_real(summaries, SS_FGN_HURST_ESTIMATE, 0, estimate_hurst(first_lags));
    return SS_OK;
}

static void release(void *state)
{
    fgn_state *fgn = state;
    if (fgn->generator)
        fgn->engine->destroy(fgn->generator);
    ss_buffer_release(fgn->device, &fgn->samples);
    ss_buffer_release(fgn->device, &fgn->lag_sums);
}

static ss_point_draws describe_draws(const void *params)
{
    const ss_fgn_params *p = params;
    return (ss_point_draws){
        .stored = p->store, .first = p->offset, .count = p->paths, .count_name = "paths"};
}

const ss_workload ss_fgn_workload = {
    .name = "fgn",
    .summary = "fractional Gaussian noise and Brownian motion, with an exact covariance",
    .params = ss_fgn_param_table,
    .params_size = sizeof(ss_fgn_params),
    .axes = ss_fgn_axes,
    .arrays = ss_fgn_arrays,
    .memory_params = "length or batch",
    .item_axis = "path",
    .draws = describe_draws,
    .state_size = sizeof(fgn_state),
    .release = release,
    .select = select_point,
    .memory_bytes = memory_bytes,
    .run_unit = run_unit,
    .finish = finish,
    .join_units = join_units,
    .batch_items = batch_items};
