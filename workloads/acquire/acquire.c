/* The `acquire` workload. A unit searches a range of Doppler bins for one PRN. `finish` then finds
 * the peak of each PRN, and runs the CFAR detector on the peaks. A `prn_index` is a position on the
 * axis `prn`. */
#include "workloads/acquire/detector.h"
#include "workloads/acquire/prns.h"
#include "workloads/acquire/refinement.h"
#include "workloads/acquire/report.h"

#include <float.h>

enum {
    CAF_BUFFER_BYTES = 64 << 20, /* The device memory through which a stored CAF passes. */
    /* The Doppler bins that a default unit aims at, for each method. */
    FAST_UNIT_BINS = 2048,
    EXACT_UNIT_BINS = 256
};

typedef struct {
    const ss_acquire_params *params;
    ss_acquire_receiver receiver;
    ss_acquire_prns prns;
    ss_acquire_subband_plan plan;
    int batch; /* The Doppler bins in a unit. */
    int units_per_prn;
    ss_bytes scratch;     /* The statistics of one PRN's Doppler bins, or a Doppler bin of NaN. */
    ss_bytes refinements; /* An ss_acquire_refinement for each PRN of a carrier. */
} acquire;

/* ---- A point ---- */

/* By default a unit is a whole number of sub-bands, because part of a sub-band costs all its FFTs.
 * It has at least `least` bins, so that the point does not have too many units. */
static void choose_unit_size(acquire *a)
{
    const int bins = a->receiver.space.grid.bins, subband_bins = ss_acquire_subband_bins(&a->plan);
    const int64_t wanted = a->plan.method == SS_ACQUIRE_FAST ? FAST_UNIT_BINS : EXACT_UNIT_BINS;
    const int64_t least = ss_ceil_div(bins, SS_DEFAULT_MAX_UNITS / ss_max(1, a->prns.count));
    const int64_t default_batch =
        subband_bins * ss_max(wanted / subband_bins, ss_ceil_div(least, subband_bins));
    const int64_t batch = a->params->batch ? a->params->batch : default_batch;
    a->units_per_prn = (int)ss_ceil_div(bins, batch);
    a->batch = (int)ss_min(bins, batch);
}

static ss_point_shape shape_of(const acquire *a)
{
    const ss_acquire_receiver *receiver = &a->receiver;
    const bool stores = a->params->store_caf;
    return (ss_point_shape){
        .lengths = {[SS_ACQUIRE_AXIS_PRN] = a->prns.count,
                    [SS_ACQUIRE_AXIS_DOPPLER] = receiver->space.grid.bins,
                    [SS_ACQUIRE_AXIS_DELAY] =
                        receiver->space.delay_end - receiver->space.delay_begin},
        .omitted = {[SS_ACQUIRE_CAF] = !stores, [SS_ACQUIRE_CAF_DELAY] = !stores},
        .unit_shape = {[SS_ACQUIRE_AXIS_PRN] = 1, [SS_ACQUIRE_AXIS_DOPPLER] = a->batch},
        .partial_bytes = a->batch * sizeof(ss_acquire_bin_stats)};
}

static void survey(void *state, void *point)
{
    ss_acquire_prns_survey(&((acquire *)state)->receiver.input, point);
}

static ss_status select_point(void *state, const void *point, uint64_t seed, ss_point_shape *shape,
                              ss_error *err)
{
    acquire *a = state;
    const ss_acquire_params *params = a->params = point;
    const ss_acquire_method method =
        params->store_caf ? SS_ACQUIRE_EXACT : (ss_acquire_method)params->method;
    a->receiver.loaded = false;
    if (ss_acquire_input_select(&a->receiver.input, params, seed, err) ||
        ss_acquire_prns_select(&a->prns, &a->receiver.input, err) ||
        ss_acquire_choose_space(&a->receiver.input, &a->receiver.space, err))
        return err->status;
    ss_acquire_plan_layout(&a->plan, &a->receiver.space.grid, method);
    choose_unit_size(a);
    *shape = shape_of(a);
    return SS_OK;
}

static double memory_bytes(const void *state, const ss_device_budget *budget)
{
    const acquire *a = state;
    const ss_acquire_grid *grid = &a->receiver.space.grid;
    const ss_acquire_snapshot_spec *snapshot = &a->receiver.input.snapshot;
    const bool is_resampled = snapshot->rate_hz != snapshot->output_rate_hz;
    return ss_acquire_workspace_bytes(&a->plan, budget) +
           (double)(ss_acquire_snapshot_samples(grid) + (is_resampled ? snapshot->count : 0)) *
               sizeof(ss_complex) +
           (a->params->store_caf ? CAF_BUFFER_BYTES : 0);
}

static int list_inputs(const void *state, ss_input_file inputs[SS_MAX_INPUTS])
{
    const acquire *a = state;
    const ss_recording *recording = &a->receiver.input.recording;
    inputs[0] =
        (ss_input_file){recording->data.path, recording->metadata_path, recording->metadata_hash};
    return a->params->recording && !a->params->recording_array;
}

static void fill_prns(const void *state, int array, void *labels)
{
    (void)array;
    const ss_acquire_prns *prns = &((const acquire *)state)->prns;
    for (int i = 0; i < prns->count; i++)
        ((int32_t *)labels)[i] = prns->numbers[i];
}

/* ---- A unit. Its partial result is an ss_acquire_bin_stats for each Doppler bin. ---- */

/* Fails if the stored CAF would overflow single precision, or lose digits to underflow. */
static ss_status check_storable(const ss_acquire_receiver *receiver,
                                const ss_acquire_bin_stats *bins, int count, ss_error *err)
{
    for (int i = 0; i < count; i++) {
        const double peak = bins[i].peak * receiver->cell_scale;
        if (peak > FLT_MAX || (peak > 0 && peak < FLT_MIN / FLT_EPSILON))
            return ss_fail(err,
                           "store_caf: the CAF's cells reach %.1e, which does not fit single "
                           "precision; rescale the recording's samples",
                           peak);
    }
    return SS_OK;
}

/* Searches the query's Doppler bins in chunks that fit the CAF buffer, and writes each to the
 * sink. */
static ss_status search_and_store(acquire *a, ss_acquire_query query, ss_acquire_bin_stats *bins,
                                  ss_sink *sink, ss_error *err)
{
    const int64_t delays = query.delay_end - query.delay_begin;
    const int64_t fitting = ss_max(1, CAF_BUFFER_BYTES / (delays * (int64_t)sizeof(float)));
    ss_acquire_receiver *receiver = &a->receiver;
    if (ss_buffer_reserve(receiver->device, &receiver->caf,
                          ss_min(fitting, a->batch) * delays * sizeof(float), err))
        return err->status;
    query.caf = receiver->caf.data;
    for (const int end = query.bin_end; query.bin_begin < end; query.bin_begin = query.bin_end) {
        const int last = (int)ss_min(end, query.bin_begin + fitting);
        query.bin_end = ss_acquire_subband_at(&a->plan, query.bin_begin, last).bin_end;
        const int count = ss_acquire_query_bins(&query);
        if (ss_acquire_receiver_search(receiver, &a->plan, &query, bins, err) ||
            check_storable(receiver, bins, count, err) ||
            sink->write(sink, SS_ACQUIRE_CAF, query.caf, count * delays, err))
            return err->status;
        bins += count;
    }
    return SS_OK;
}

/* Stores the CAF of a PRN that the point does not search, as NaN. */
static ss_status store_unsearched(acquire *a, ss_device *device, uint64_t bins, ss_sink *sink,
                                  ss_error *err)
{
    ss_acquire_receiver *receiver = &a->receiver;
    const size_t delays = receiver->space.delay_end - receiver->space.delay_begin;
    if (ss_bytes_resize(&a->scratch, delays * sizeof(float), err))
        return err->status;
    for (size_t i = 0; i < delays; i++)
        ((float *)a->scratch.data)[i] = NAN;
    receiver->device = device;
    ss_status status =
        ss_buffer_upload(device, &receiver->caf, a->scratch.data, a->scratch.size, err);
    for (uint64_t bin = 0; status == SS_OK && bin < bins; bin++)
        status = sink->write(sink, SS_ACQUIRE_CAF, receiver->caf.data, delays, err);
    return status;
}

/* Tunes the receiver to a PRN, and gives the query for the box's Doppler bins. */
static ss_status start_prn(acquire *a, ss_device *device, const ss_box *box, uint64_t prn_index,
                           ss_acquire_query *query, ss_error *err)
{
    ss_acquire_receiver *receiver = &a->receiver;
    if (ss_acquire_receiver_start(receiver, device, a->prns.numbers[prn_index], err))
        return err->status;
    ss_acquire_plan_weights(&a->plan);
    const int first = receiver->space.grid.first_bin + (int)box->start[SS_ACQUIRE_AXIS_DOPPLER];
    *query = ss_acquire_receiver_query(receiver, a->prns.numbers[prn_index], first,
                                       first + (int)box->count[SS_ACQUIRE_AXIS_DOPPLER]);
    return SS_OK;
}

/* Searches `count` neighbouring PRNs, and waits for the device only after the last. */
static ss_status search_prns(acquire *a, ss_device *device, const ss_box *box, uint64_t first,
                             uint64_t count, ss_acquire_bin_stats *stats, ss_error *err)
{
    const uint64_t bins = box->count[SS_ACQUIRE_AXIS_DOPPLER];
    ss_acquire_query query;
    for (uint64_t i = 0; i < count; i++)
        if (start_prn(a, device, box, first + i, &query, err) ||
            ss_acquire_receiver_reserve(&a->receiver, count * bins, err) ||
            ss_acquire_receiver_queue(&a->receiver, &a->plan, &query, i * bins, err))
            return err->status;
    return count ? ss_acquire_receiver_collect(&a->receiver, stats, count * bins, err) : SS_OK;
}

static ss_status run_stored_unit(acquire *a, ss_device *device, const ss_box *unit, void *partial,
                                 ss_sink *sink, ss_error *err)
{
    const uint64_t prn_index = unit->start[SS_ACQUIRE_AXIS_PRN];
    if (!a->prns.searched[prn_index])
        return store_unsearched(a, device, unit->count[SS_ACQUIRE_AXIS_DOPPLER], sink, err);
    ss_acquire_query query;
    return start_prn(a, device, unit, prn_index, &query, err)
               ? err->status
               : search_and_store(a, query, partial, sink, err);
}

static ss_status run_unit(void *state, ss_device *device, const ss_box *unit, void *partial,
                          ss_sink *sink, ss_error *err)
{
    acquire *a = state;
    if (a->params->store_caf)
        return run_stored_unit(a, device, unit, partial, sink, err);
    const uint64_t begin = unit->start[SS_ACQUIRE_AXIS_PRN],
                   end = begin + unit->count[SS_ACQUIRE_AXIS_PRN];
    for (uint64_t first = begin, prn_index = begin; prn_index <= end; prn_index++)
        if (prn_index == end || !a->prns.searched[prn_index]) {
            if (search_prns(a, device, unit, first, prn_index - first,
                            (ss_acquire_bin_stats *)partial + (first - begin) * a->batch, err))
                return err->status;
            first = prn_index + 1;
        }
    return SS_OK;
}

/* PRNs are joined if each is one unit. A unit's cost is the number of values in its interpolated
 * bins. */
static void join_units(const void *state, const ss_device_budget *budget,
                       uint64_t shape[SS_MAX_AXES])
{
    const acquire *a = state;
    const double values = (double)ss_ceil_div(a->batch, a->plan.bins_per_interp) *
                          (double)ss_acquire_snapshot_samples(&a->plan.grid);
    if (a->units_per_prn == 1 && !a->params->store_caf)
        shape[SS_ACQUIRE_AXIS_PRN] = ss_joined_length(1, values, budget);
}

/* ---- The summaries ---- */

typedef struct {
    const ss_acquire_bin_stats *partials;
    ss_summaries *summaries;
    int satellites;
    double interference_db;
} point_report;

static const ss_acquire_bin_stats *bins_of(const acquire *a, const point_report *report,
                                           size_t prn_index)
{
    return report->partials + prn_index * a->units_per_prn * a->batch;
}

/* Finds and reports the peaks of these PRNs, which share one carrier. */
static ss_status find_peaks(acquire *a, const point_report *report, const size_t *prn_indices,
                            size_t count, ss_acquire_peak *peaks, ss_error *err)
{
    ss_acquire_receiver *receiver = &a->receiver;
    const ss_acquire_grid *grid = &receiver->space.grid;
    if (ss_bytes_resize(&a->scratch, grid->bins * sizeof(ss_acquire_bin_stats), err) ||
        ss_bytes_resize(&a->refinements, count * sizeof(ss_acquire_refinement), err))
        return err->status;
    ss_acquire_bin_stats *bins = (ss_acquire_bin_stats *)a->scratch.data;
    ss_acquire_refinement *prns = (ss_acquire_refinement *)a->refinements.data;
    for (size_t i = 0; i < count; i++) {
        const int prn = a->prns.numbers[prn_indices[i]];
        /* Only in the wipe-off sum does the threshold depend on the PRN's code. */
        const double threshold =
            i > 0 && !grid->wipes_off
                ? prns[0].threshold
                : ss_acquire_receiver_threshold(receiver, prn, a->params->false_alarm);
        prns[i] = (ss_acquire_refinement){
            .prn = prn, .searched = bins_of(a, report, prn_indices[i]), .threshold = threshold};
    }
    if (a->plan.method == SS_ACQUIRE_FAST && ss_acquire_refine(receiver, prns, count, bins, err))
        return err->status;
    for (size_t i = 0; i < count; i++) {
        ss_acquire_refined_bins(&prns[i], grid, bins);
        peaks[i] = ss_acquire_peak_of(grid, prns[i].prn, prns[i].threshold, bins);
        ss_acquire_report_bins(receiver, bins, prn_indices[i], report->summaries);
    }
    return SS_OK;
}

/* Runs the detector on these PRNs, which share one carrier. */
static ss_status finish_carrier(acquire *a, ss_device *device, const size_t *prn_indices,
                                size_t count, point_report *report, ss_error *err)
{
    ss_acquire_receiver *receiver = &a->receiver;
    ss_acquire_peak peaks[SS_GNSS_PRN_COUNT];
    if (ss_acquire_receiver_start(receiver, device, a->prns.numbers[prn_indices[0]], err) ||
        find_peaks(a, report, prn_indices, count, peaks, err) ||
        ss_acquire_run_detector(receiver, peaks, count, err))
        return err->status;
    for (size_t i = 0; i < count; i++) {
        ss_acquire_report_peak(receiver, &peaks[i], prn_indices[i], report->summaries);
        report->satellites += peaks[i].detected;
    }
    report->interference_db = fmax(report->interference_db, receiver->levels.interference_db);
    return SS_OK;
}

static ss_status finish(void *state, ss_device *device, const void *partials,
                        ss_summaries *summaries, ss_error *err)
{
    acquire *a = state;
    point_report report = {.partials = partials, .summaries = summaries};
    size_t prn_indices[SS_GNSS_PRN_COUNT], count = 0;
    for (int prn_index = 0; prn_index < a->prns.count; prn_index++)
        if (a->prns.searched[prn_index])
            prn_indices[count++] = prn_index;
        else
            ss_acquire_report_unsearched(&a->receiver.space.grid, prn_index, summaries);
    const size_t per_carrier = a->receiver.space.signal->channel_spacing_hz != 0 ? 1 : count;
    for (size_t first = 0; first < count; first += per_carrier)
        if (finish_carrier(a, device, prn_indices + first, per_carrier, &report, err))
            return err->status;
    ss_summary_set_integer(summaries, SS_ACQUIRE_SATELLITES, 0, report.satellites);
    ss_summary_set_real(summaries, SS_ACQUIRE_INTERFERENCE, 0, report.interference_db);
    ss_acquire_report_axes(&a->receiver, summaries);
    return SS_OK;
}

static void release(void *state)
{
    acquire *a = state;
    ss_acquire_receiver_release(&a->receiver);
    ss_bytes_free(&a->scratch);
    ss_bytes_free(&a->refinements);
}

static ss_point_draws describe_draws(const void *params)
{
    const ss_acquire_params *p = params;
    return (ss_point_draws){
        .why_none =
            p->simulated
                ? NULL
                : "only simulate draws random numbers, and the search of a recording draws none",
        .stored = p->store_caf,
        .count = 1};
}

const ss_workload ss_acquire_workload = {
    .name = "acquire",
    .summary = "acquisition of GNSS satellites in a recording or a simulated sky",
    .params = ss_acquire_param_table,
    .params_size = sizeof(ss_acquire_params),
    .axes = ss_acquire_axes,
    .arrays = ss_acquire_arrays,
    .table_axis = "prn",
    .table_filter = "searched",
    .memory_params = "noncoherent or coherent_ms",
    .draws = describe_draws,
    .state_size = sizeof(acquire),
    .release = release,
    .review = ss_acquire_review,
    .survey = survey,
    .select = select_point,
    .memory_bytes = memory_bytes,
    .inputs = list_inputs,
    .fill_scale = fill_prns,
    .run_unit = run_unit,
    .finish = finish,
    .join_units = join_units};
