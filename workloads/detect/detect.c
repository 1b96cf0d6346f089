/* The `detect` workload. A unit is a range of trials, and its partial result counts their hits and
 * false alarms. */
#include "workloads/detect/chain.h"

#include "engines/detect/theory.h"
#include "math/special.h"

typedef struct {
    ss_detect_spec spec;
    int64_t batch; /* The trials in a unit. */
    ss_detect_chain chain;
} detect;

/* Returns the default number of trials in a unit. The cost of a trial is counted in generated
 * samples. Generating a sample costs about as much as searching it in 256 Doppler bins. Units must
 * be the same on every device, so even on a CPU the default is a whole number of the chunks that a
 * GPU would take. */
static int64_t default_batch(const ss_detect_spec *spec)
{
    const ss_acquire_grid *grid = &spec->scenario.grid;
    const double bins_per_sample_cost = 256, max_unit_cost = 0x1p25;
    const double cost =
        (double)ss_acquire_snapshot_samples(grid) * (1 + grid->bins / bins_per_sample_cost);
    const double trials =
        ss_default_unit_values((double)spec->params->trials * cost, max_unit_cost) / cost;
    const int chunk = ss_detect_chunk_trials(spec, &ss_device_budgets[SS_DEVICE_GPU]);
    return chunk * (int64_t)ceil(trials / chunk);
}

static ss_status select_point(void *state, const void *point, uint64_t seed, ss_point_shape *shape,
                              ss_error *err)
{
    detect *d = state;
    const ss_detect_params *params = point;
    if (ss_detect_spec_make(&d->spec, params, seed, err))
        return err->status;
    d->batch = ss_min(params->trials, params->batch ? params->batch : default_batch(&d->spec));
    *shape = (ss_point_shape){
        .lengths = {[SS_DETECT_AXIS_TRIAL] = params->trials,
                    [SS_DETECT_AXIS_SAMPLE] = ss_acquire_snapshot_samples(&d->spec.scenario.grid)},
        .unit_shape = {[SS_DETECT_AXIS_TRIAL] = d->batch},
        .omitted = {[SS_DETECT_SAMPLES] = !params->store_samples},
        .partial_bytes = sizeof(ss_detect_counts)};
    for (int array = SS_DETECT_HIT; array < SS_DETECT_SAMPLES; array++)
        shape->omitted[array] = !params->store;
    return SS_OK;
}

static double memory_bytes(const void *state, const ss_device_budget *budget)
{
    const detect *d = state;
    return (double)ss_min(d->batch, ss_detect_chunk_trials(&d->spec, budget)) *
           ss_detect_trial_workspace_bytes(&d->spec, budget);
}

static ss_status run_unit(void *state, ss_device *device, const ss_box *unit, void *partial,
                          ss_sink *sink, ss_error *err)
{
    detect *d = state;
    ss_detect_spec_complete(&d->spec);
    return ss_detect_chain_run(&d->chain, device, &d->spec,
                               d->spec.params->offset + unit->start[SS_DETECT_AXIS_TRIAL],
                               (int64_t)unit->count[SS_DETECT_AXIS_TRIAL], partial, sink, err);
}

/* A CPU's results do not depend on its chunks, so batches end where a GPU's chunks do. */
static uint64_t batch_items(const void *state, uint64_t first, uint64_t most_items)
{
    const detect *d = state;
    const uint64_t left_in_trial_batch =
        SS_DETECT_MAX_TRIAL_BATCH - first % d->batch % SS_DETECT_MAX_TRIAL_BATCH;
    if (most_items >= left_in_trial_batch)
        return most_items - (most_items - left_in_trial_batch) % SS_DETECT_MAX_TRIAL_BATCH;
    return ss_min(left_in_trial_batch,
                  ss_whole_chunks(most_items, ss_detect_chunk_trials(
                                                  &d->spec, &ss_device_budgets[SS_DEVICE_GPU])));
}

static ss_status finish(void *state, ss_device *device, const void *partials,
                        ss_summaries *summaries, ss_error *err)
{
    (void)device, (void)err;
    detect *d = state;
    ss_detect_spec_complete(&d->spec);
    const ss_detect_counts *units = partials;
    const int64_t trials = d->spec.params->trials;
    ss_detect_counts all = {0};
    for (int64_t unit = 0; unit < ss_ceil_div(trials, d->batch); unit++) {
        all.hits += units[unit].hits;
        all.false_alarms += units[unit].false_alarms;
    }
    const double pd = (double)all.hits / (double)trials;
    ss_summary_set_real(summaries, SS_DETECT_PD, 0, pd);
    double low, high;
    ss_wilson_interval(pd, (double)trials, &low, &high);
    ss_summary_set_real(summaries, SS_DETECT_PD_LOW, 0, low);
    ss_summary_set_real(summaries, SS_DETECT_PD_HIGH, 0, high);
    ss_summary_set_real(summaries, SS_DETECT_PD_THEORY, 0,
                        ss_detect_nearest_cell_pd(&d->spec.scenario));
    ss_summary_set_real(summaries, SS_DETECT_PFA, 0, (double)all.false_alarms / (double)trials);
    ss_summary_set_real(summaries, SS_DETECT_THRESHOLD, 0, d->spec.scenario.threshold);
    ss_summary_set_real(summaries, SS_DETECT_SAMPLE_RATE, 0,
                        ss_acquire_sample_rate_hz(&d->spec.scenario.grid));
    return SS_OK;
}

static void release(void *state)
{
    ss_detect_chain_release(&((detect *)state)->chain);
}

static ss_point_draws describe_draws(const void *params)
{
    const ss_detect_params *p = params;
    return (ss_point_draws){
        .stored = p->store_samples, .first = p->offset, .count = p->trials, .count_name = "trials"};
}

const ss_workload ss_detect_workload = {
    .name = "detect",
    .summary =
        "probability of detecting a weak GNSS signal, given the antenna, fading, clock and ADC",
    .params = ss_detect_param_table,
    .params_size = sizeof(ss_detect_params),
    .axes = ss_detect_axes,
    .arrays = ss_detect_arrays,
    .memory_params = "batch, noncoherent, dwell_ms, coherent_ms or sample_rate",
    .item_axis = "trial",
    .draws = describe_draws,
    .state_size = sizeof(detect),
    .release = release,
    .select = select_point,
    .memory_bytes = memory_bytes,
    .run_unit = run_unit,
    .finish = finish,
    .batch_items = batch_items};
