#include "workloads/channel/array.h"

#include "workloads/channel/input.h"

#include <inttypes.h>

/* ---- The shape ---- */

static bool is_shared(const ss_input_array *input)
{
    return input->ndim == 2;
}

static int64_t antennas_of(const ss_input_array *input)
{
    return (int64_t)input->shape[input->ndim - 2];
}

static int64_t samples_of(const ss_input_array *input)
{
    return (int64_t)input->shape[input->ndim - 1];
}

/* Returns the number of samples that a resolved point takes from each row. */
static int64_t samples_taken(const ss_channel_params *params)
{
    return ss_min(params->length, samples_of(params->input_array));
}

int64_t ss_channel_realizations(const ss_channel_params *params)
{
    const ss_input_array *input = params->input_array;
    return input && !is_shared(input) ? (int64_t)input->shape[0] : params->realizations;
}

static ss_status check_shape(const ss_channel_params *params, ss_error *err)
{
    const int64_t antennas = antennas_of(params->input_array);
    const int64_t realizations = ss_channel_realizations(params);
    if (antennas > SS_CHANNEL_MAX_ANTENNAS)
        return ss_refuse_parameter(err, "input",
                                   "input has %" PRId64 " transmit antennas, and the limit is %d; "
                                   "its last two axes must be [tx, sample]",
                                   antennas, SS_CHANNEL_MAX_ANTENNAS);
    if (params->tx_antennas_given && params->tx_antennas != antennas)
        return ss_refuse_parameter(err, "tx_antennas",
                                   "tx_antennas is %" PRId64 ", but input has %" PRId64
                                   " on its tx axis; remove tx_antennas",
                                   params->tx_antennas, antennas);
    if (params->realizations_given && params->realizations != realizations)
        return ss_refuse_parameter(
            err, "realizations",
            "realizations is %" PRId64 ", but input has %" PRId64
            "; remove realizations, or give one signal [tx, sample] for all of them",
            params->realizations, realizations);
    return SS_OK;
}

ss_status ss_channel_array_resolve(ss_channel_params *params, ss_error *err)
{
    const ss_input_array_form form = {.complex = true,
                                      .min_ndim = 2,
                                      .max_ndim = 3,
                                      .shapes = "[tx, sample] or [realization, tx, sample]"};
    if (ss_input_array_check(params->input_array, form, err) || check_shape(params, err))
        return err->status;
    params->realizations = ss_channel_realizations(params);
    params->tx_antennas = antennas_of(params->input_array);
    if (params->length == 0)
        params->length = samples_of(params->input_array);
    if (isnan(params->sample_rate))
        params->sample_rate = SS_CHANNEL_DEFAULT_SAMPLE_RATE;
    return SS_OK;
}

/* ---- Reading ---- */

/* Completes `rows`, whose numbers of rows and samples are set, so that they start at the array's
 * item `first`. If the array lies on the host, they are copied into `staging`. */
static ss_status view_rows(ss_channel_array *array, int64_t first, ss_channel_rows *rows,
                           ss_error *err)
{
    const ss_input_array *input = array->params->input_array;
    const size_t item_bytes = ss_type_size(input->type);
    const char *from = (const char *)input->data + first * item_bytes;
    rows->parts = from;
    rows->f64 = input->type == SS_TYPE_C128;
    rows->pitch = samples_of(input);
    if (input->on_device)
        return SS_OK;
    const size_t bytes = item_bytes * rows->rows * rows->count;
    const size_t copies = rows->count == rows->pitch ? 1 : rows->rows, each = bytes / copies;
    ss_status status = ss_buffer_reserve(array->device, &array->staging, bytes, err);
    for (size_t i = 0; status == SS_OK && i < copies; i++)
        status = ss_device_queue_copy(array->device, (char *)array->staging.data + i * each,
                                      from + i * rows->pitch * item_bytes, each, err);
    rows->parts = array->staging.data;
    rows->pitch = rows->count;
    return status;
}

/* ---- Measuring ---- */

/* Adds the level of some rows to `total`. Only the levels of their runs come to the host. */
static ss_status add_level(ss_channel_array *array, const ss_channel_rows *rows,
                           ss_channel_level *total, ss_error *err)
{
    ss_device *device = array->device;
    const size_t runs = ss_channel_runs(rows), bytes = runs * sizeof *total;
    if (ss_buffer_reserve(device, &array->levels, bytes, err) ||
        ss_bytes_resize(&array->host_levels, bytes, err))
        return err->status;
    const ss_channel_measure_args args = {*rows, array->levels.data};
    if (array->engine->measure_runs(device, &args, runs, err) ||
        device->download(device, array->host_levels.data, array->levels.data, bytes, err))
        return err->status;
    const ss_channel_level *levels = (const ss_channel_level *)array->host_levels.data;
    for (size_t i = 0; i < runs; i++) {
        total->energy += levels[i].energy;
        total->peak = levels[i].peak > total->peak ? levels[i].peak : total->peak;
    }
    return SS_OK;
}

/* Measures the samples that are taken from every row. Whole rows are taken as one long row. */
static ss_status measure(ss_channel_array *array, ss_channel_level *total, ss_error *err)
{
    enum { RUNS_AT_ONCE = 1 << 16, SAMPLES_AT_ONCE = RUNS_AT_ONCE * SS_CHANNEL_RUN_SAMPLES };
    const ss_input_array *input = array->params->input_array;
    const int64_t items = (int64_t)ss_input_array_items(input), pitch = samples_of(input);
    const bool whole = samples_taken(array->params) == pitch;
    const int64_t row_count = whole ? 1 : items / pitch,
                  length = whole ? items : array->params->length;
    const int rows_at_once =
        RUNS_AT_ONCE / ss_channel_row_runs((int)ss_min(length, SAMPLES_AT_ONCE));
    for (int64_t row = 0; row < row_count; row += rows_at_once)
        for (int64_t first = 0; first < length; first += SAMPLES_AT_ONCE) {
            ss_channel_rows rows = {.rows = (int)ss_min(rows_at_once, row_count - row),
                                    .count = (int)ss_min(SAMPLES_AT_ONCE, length - first)};
            if (view_rows(array, row * pitch + first, &rows, err) ||
                add_level(array, &rows, total, err))
                return err->status;
        }
    return SS_OK;
}

ss_status ss_channel_array_prepare(ss_channel_array *array, const ss_channel_params *params,
                                   ss_error *err)
{
    array->params = params;
    array->loaded.count = 0;
    ss_channel_level total = {0};
    if (measure(array, &total, err))
        return err->status;
    if (isnan(total.energy))
        return ss_refuse_parameter(err, "input", "input has a sample that is NaN");
    if (total.peak > SS_CHANNEL_MAX_INPUT_PEAK)
        return ss_refuse_parameter(err, "input",
                                   "input has a sample that is infinite or beyond %.0e",
                                   SS_CHANNEL_MAX_INPUT_PEAK);
    const int64_t signals = is_shared(params->input_array) ? 1 : params->realizations;
    array->power = total.energy / (double)(signals * samples_taken(params));
    if (array->power < SS_CHANNEL_MIN_INPUT_POWER)
        return ss_refuse_parameter(
            err, "input",
            "input is silent, because the samples that are sent are all zero; "
            "for noise alone, remove input, and set noise_power and amplitude = 0");
    array->peak = (float)total.peak;
    array->gain = ss_channel_input_gain(array->power, params->amplitude);
    return SS_OK;
}

/* ---- Loading ---- */

/* Says whether the channel can read these rows where they are. */
static bool is_ready(const ss_channel_rows *rows, float gain)
{
    return gain == 1 && !rows->f64 && (rows->rows == 1 || rows->pitch == rows->count) &&
           (uintptr_t)rows->parts % sizeof(ss_complex) == 0;
}

/* Points `samples` at the scaled samples of a span, whose realizations count from the array's
 * first. Zeros follow the array's last sample. */
static ss_status scale_span(ss_channel_array *array, const ss_channel_span *span, ss_error *err)
{
    const ss_input_array *input = array->params->input_array;
    const int64_t row = (int64_t)span->first_realization * antennas_of(input) + span->first_antenna;
    const size_t items = ss_channel_span_items(span);
    ss_channel_rows rows = {.rows = ss_channel_span_rows(span),
                            .count = ss_channel_samples_before(span, samples_of(input))};
    if (rows.count > 0 && view_rows(array, row * samples_of(input) + span->first, &rows, err))
        return err->status;
    if (rows.count == span->count && is_ready(&rows, array->gain)) {
        array->samples = rows.parts;
        return SS_OK;
    }
    if (ss_buffer_reserve(array->device, &array->scaled, items * sizeof(ss_complex), err))
        return err->status;
    array->samples = array->scaled.data;
    const ss_channel_scale_args args = {rows, array->gain, span->count, array->scaled.data};
    return array->engine->scale_rows(array->device, &args, items, err);
}

static bool same_span(const ss_channel_span *a, const ss_channel_span *b)
{
    return a->first_realization == b->first_realization && a->realizations == b->realizations &&
           a->first_antenna == b->first_antenna && a->antennas == b->antennas &&
           a->first == b->first && a->count == b->count;
}

ss_status ss_channel_array_load(ss_channel_array *array, const ss_channel_span *span,
                                ss_channel_signal *signal, ss_error *err)
{
    const bool shared = is_shared(array->params->input_array);
    ss_channel_span own = *span;
    own.first_realization = shared ? 0 : span->first_realization - array->params->offset;
    own.realizations = shared ? 1 : span->realizations;
    if (!same_span(&own, &array->loaded)) {
        array->loaded.count = 0;
        if (scale_span(array, &own, err))
            return err->status;
        array->loaded = own;
    }
    *signal = (ss_channel_signal){.samples = array->samples,
                                  .shared = shared,
                                  .first = span->first,
                                  .count = span->count,
                                  .peak = array->peak * array->gain};
    return SS_OK;
}

void ss_channel_array_release(ss_channel_array *array)
{
    ss_buffer_release(array->device, &array->staging);
    ss_buffer_release(array->device, &array->scaled);
    ss_buffer_release(array->device, &array->levels);
    ss_bytes_free(&array->host_levels);
}
