#include "workloads/beam/beamformer.h"

#include "cpu/beam/engine.h"
#include "gpu/beam/engine.h"
#include "workloads/beam/frequency_setup.h"
#include "workloads/beam/peaks.h"
#include "workloads/beam/reductions.h"
#include "workloads/beam/stored_beams.h"

/* Without frequencies_hz, a point has its image's frequency, or else its coarse channels' centres.
 */
static ss_status take_default_frequencies(ss_beamformer *self, ss_error *err)
{
    const ss_fits_metafits *metafits = self->observation.metafits;
    const char *image = self->params.directions.image;
    const double *image_hz = &self->directions.source.image.frequency_hz;
    if (image && !isnan(*image_hz)) {
        self->params.frequencies_hz = (ss_param_list){image_hz, 1};
        if (!ss_param_check_range(&ss_beam_param_table[SS_BEAM_FREQUENCIES_PARAM], *image_hz, err))
            return SS_OK;
        ss_error_locate(err, "the frequency of %s", image);
        return ss_error_set_parameter(err, "directions.image");
    }
    if (!metafits)
        return ss_refuse_parameter(
            err, "frequencies_hz",
            "beam needs frequencies_hz, unless metafits or an image of one frequency gives it");
    self->params.frequencies_hz = (ss_param_list){(const double *)metafits->centres_hz.data,
                                                  metafits->centres_hz.size / sizeof(double)};
    return SS_OK;
}

static ss_status check_spectrum(const ss_beam_params *params, ss_error *err)
{
    const bool has_frequency = !isnan(params->sky_frequency_hz),
               has_index = !isnan(params->spectral_index);
    const ss_param_rule rules[] = {
        {has_frequency && !params->directions.sky, "sky_frequency_hz",
         "needs a map in directions.sky"},
        {has_index && !params->directions.sky, "spectral_index", "needs a map in directions.sky"},
        {has_frequency && !has_index, "sky_frequency_hz", "needs spectral_index, such as -2.55"},
        {has_index && !has_frequency, "spectral_index",
         "needs sky_frequency_hz, the frequency of the map"}};
    return ss_param_check_rules(rules, SS_COUNT(rules), err);
}

ss_status ss_beamformer_select(ss_beamformer *self, const ss_beam_params *params, uint64_t seed,
                               ss_error *err)
{
    self->params = *params;
    self->prepared_frequency = 0;
    if (ss_beam_observation_select(&self->observation, params, err) ||
        ss_beam_tiles_select(&self->tiles, params, &self->observation, seed, err) ||
        ss_beam_loader_select(&self->directions, &self->params, &self->observation, err) ||
        (!params->frequencies_hz_given && take_default_frequencies(self, err)) ||
        ss_beam_model_select(&self->model, &self->params, err))
        return err->status;
    return check_spectrum(params, err);
}

double ss_beamformer_memory_bytes(const ss_beamformer *self, uint64_t batch,
                                  const ss_device_budget *budget)
{
    const ss_beam_params *params = &self->params;
    const bool is_fee = params->model == SS_BEAM_MODEL_FEE;
    const ss_beam_workspace_spec spec = {
        .tiles = self->tiles.count,
        .patterns = fmin(self->tiles.count, SS_BEAM_MAX_UNIQUE_TILES),
        .directions = (double)self->directions.source.count,
        .unit_directions = (double)batch,
        .f64 = ss_beam_is_f64(params),
        .has_tables = is_fee,
        .stores = ss_beam_stores(params),
        .reduces = ss_beam_reduces(params),
        .interpolates = is_fee && params->frequency_interpolation == SS_BEAM_LINEAR};
    return ss_beam_workspace_bytes(&spec, budget);
}

/* A point that both stores its tiles and reduces them forms them twice, because the two need them
 * in different orders. Storing takes far longer than that. */
static ss_status compute(ss_beamformer *self, ss_beam_unit unit, ss_beam_partial *partial,
                         ss_error *err)
{
    if (!ss_beam_reduces(&self->params))
        return ss_beam_compute_tiles(self, &unit, err);
    if (ss_beam_stores(&self->params)) {
        if (ss_beam_compute_tiles(self, &unit, err))
            return err->status;
        unit.records = false;
    }
    return ss_beam_reduce_tiles(self, &unit, partial, err);
}

ss_status ss_beamformer_run_unit(ss_beamformer *self, ss_device *device, const ss_box *box,
                                 ss_beam_partial *partial, ss_sink *sink, ss_error *err)
{
    const size_t frequency = box->start[SS_BEAM_AXIS_FREQUENCY];
    /* The directions are the same at every frequency, so only the first records them. Generated
     * directions never lie below the horizon. */
    const ss_beam_unit unit = {
        .first = box->start[SS_BEAM_AXIS_DIRECTION],
        .count = box->count[SS_BEAM_AXIS_DIRECTION],
        .records = frequency == 0 &&
                   (ss_beam_stores(&self->params) || self->directions.chunk.kind == SS_BEAM_LISTED),
        .sink = sink};
    self->device = device;
    self->engine = SS_ENGINE_FOR(device, ss_cpu_beam, ss_gpu_beam);
    if (ss_beamformer_set_frequency(self, frequency, err) ||
        ss_beam_loader_start(&self->directions, device, self->engine, err) ||
        ss_beam_peaks_clear(self, err) || compute(self, unit, partial, err) ||
        ss_beam_peaks_collect(self, partial->peaks, err))
        return err->status;
    return ss_beam_loader_finish(&self->directions, &partial->below_horizon, err);
}

static void release_term(ss_beam_term *term, ss_device *device)
{
    for (int i = 0; i < SS_BEAM_MAX_UNIQUE_TILES; i++)
        ss_beam_pattern_set_release(&term->pattern_sets[i], device);
    ss_bytes_free(&term->excitations);
    ss_buffer_release(device, &term->weights);
    ss_buffer_release(device, &term->values);
    ss_buffer_release(device, &term->jones);
}

void ss_beamformer_release(ss_beamformer *self)
{
    ss_beam_observation_release(&self->observation);
    ss_beam_model_release(&self->model);
    ss_beam_tiles_release(&self->tiles);
    ss_beam_loader_release(&self->directions);
    for (int i = 0; i < SS_BEAM_MAX_TERMS; i++)
        release_term(&self->terms[i], self->device);
    ss_buffer *const buffers[] = {&self->sort_workspace,
                                  &self->jones,
                                  &self->power,
                                  &self->peak_keys,
                                  &self->peaks,
                                  &self->term_keys,
                                  &self->shares,
                                  &self->mean_sums,
                                  &self->mean,
                                  &self->sky_sums,
                                  &self->assembled[SS_BEAM_JONES],
                                  &self->assembled[SS_BEAM_POWER]};
    for (size_t i = 0; i < SS_COUNT(buffers); i++)
        ss_buffer_release(self->device, buffers[i]);
    ss_bytes_free(&self->host_peaks);
    ss_bytes_free(&self->host_shares);
    ss_bytes_free(&self->host_sums);
}
