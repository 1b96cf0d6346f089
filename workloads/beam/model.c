#include "workloads/beam/model.h"

#include "core/text.h"

#define DELAY_STEP_S 435e-12 /* The step of the beamformer's delay lines. */
#define SPEED_OF_LIGHT_M_PER_S 299792458.0
#define MWA_PB_DIPOLE_HEIGHT_M 0.278
#define RTS_DIPOLE_HEIGHT_M 0.3

/* A smaller gain at the zenith is only rounding error, so nothing can be normalised by it. */
#define MIN_ZENITH_GAIN 1e-12

ss_status ss_beam_model_select(ss_beam_model *model, const ss_beam_params *params, ss_error *err)
{
    model->params = params;
    if (params->frequencies_hz.count == 0 || params->frequencies_hz.count > SS_DEFAULT_MAX_UNITS)
        return ss_refuse_parameter(err, "frequencies_hz", "frequencies_hz takes 1 to %d values",
                                   SS_DEFAULT_MAX_UNITS);
    if (params->iau_order && !params->parallactic)
        return ss_refuse_parameter(err, "iau_order", "iau_order needs parallactic = true");
    if (params->parallactic && params->model == SS_BEAM_MODEL_RTS)
        return ss_refuse_parameter(
            err, "parallactic",
            "the rts model is in the sky's basis already; set parallactic = false");
    if (params->model != SS_BEAM_MODEL_FEE)
        return SS_OK;
    if (!params->coefficients)
        return ss_refuse_parameter(err, "model",
                                   "the fee model needs the MWA's coefficient file: set "
                                   "coefficients or MWA_BEAM_FILE, or use model = \"mwa_pb\"");
    return ss_beam_coefficients_select(&model->coefficients, params->coefficients,
                                       params->frequencies_hz,
                                       params->frequency_interpolation == SS_BEAM_LINEAR, err);
}

void ss_beam_model_release(ss_beam_model *model)
{
    ss_beam_coefficients_release(&model->coefficients);
}

ss_beam_frequency_terms ss_beam_model_terms(const ss_beam_model *model, double requested_hz)
{
    const ss_mwa_fee_file *file = model->coefficients.file;
    if (model->params->model != SS_BEAM_MODEL_FEE)
        return (ss_beam_frequency_terms){1, {requested_hz}, {1}};
    if (model->params->frequency_interpolation == SS_BEAM_NEAREST)
        return (ss_beam_frequency_terms){
            1, {(double)ss_mwa_fee_file_nearest(file, requested_hz)}, {1}};
    int64_t table_hz[SS_BEAM_MAX_TERMS];
    ss_mwa_fee_file_neighbours(file, requested_hz, table_hz);
    const double below = (double)table_hz[0], above = (double)table_hz[1];
    if (below == above)
        return (ss_beam_frequency_terms){1, {below}, {1}};
    const double fraction = (requested_hz - below) / (above - below);
    return (ss_beam_frequency_terms){2, {below, above}, {1 - fraction, fraction}};
}

double ss_beam_model_table_frequency(const ss_beam_model *model, double requested_hz)
{
    const ss_beam_frequency_terms terms = ss_beam_model_terms(model, requested_hz);
    return terms.count == 1 ? terms.hz[0] : requested_hz;
}

static ss_status load_coefficients(ss_beam_model *model, int64_t table_hz, ss_error *err)
{
    const ss_beam_tabulated *tabulated =
        ss_beam_coefficients_at(&model->coefficients, table_hz, err);
    if (!tabulated)
        return err->status;
    model->at_frequency.fee = &tabulated->fee;
    model->at_frequency.fee_version = tabulated->version;
    model->zenith_gains = tabulated->zenith_gains;
    if (model->params->normalise &&
        fmin(model->zenith_gains[0], model->zenith_gains[1]) < MIN_ZENITH_GAIN)
        return ss_fail(err, "%s has no response at the zenith at %s Hz; set normalise = false",
                       ss_mwa_fee_file_path(model->coefficients.file),
                       ss_format_real((double)table_hz).text);
    return SS_OK;
}

ss_status ss_beam_model_set_frequency(ss_beam_model *model, double hz, ss_error *err)
{
    const int choice = model->params->model;
    const double wavenumber = 2 * SS_PI * hz / SPEED_OF_LIGHT_M_PER_S;
    model->frequency_hz = hz;
    model->at_frequency.fee = NULL;
    model->at_frequency.cache = &model->coefficients.series;
    model->at_frequency.analytic = (ss_beam_analytic){
        .spacing = wavenumber * SS_BEAM_DIPOLE_SPACING_M,
        .height = wavenumber *
                  (choice == SS_BEAM_MODEL_RTS ? RTS_DIPOLE_HEIGHT_M : MWA_PB_DIPOLE_HEIGHT_M),
        .rts = choice == SS_BEAM_MODEL_RTS};
    return choice == SS_BEAM_MODEL_FEE ? load_coefficients(model, (int64_t)model->frequency_hz, err)
                                       : SS_OK;
}

/* Returns a dipole's amplitude in a row of an analytic model's Jones matrix. Without metafits both
 * feeds take the lesser of its two amplitudes, as in mwa_hyperbeam. The RTS's first row is feed Y.
 */
static double analytic_amplitude(const ss_beam_model *model, const ss_beam_tile *tile, int row,
                                 int dipole)
{
    if (!model->params->metafits)
        return fmin(tile->amplitudes[0][dipole], tile->amplitudes[1][dipole]);
    return tile->amplitudes[model->at_frequency.analytic.rts ? 1 - row : row][dipole];
}

/* Returns the modulus of a dipole's weight. An analytic array factor is a mean over the dipoles. */
static double amplitude_of(const ss_beam_model *model, const ss_beam_tile *tile, int feed,
                           int dipole)
{
    const bool normalise = model->params->normalise;
    if (model->at_frequency.fee)
        return tile->amplitudes[feed][dipole] / (normalise ? model->zenith_gains[feed] : 1);
    const double zenith =
        ss_beam_ground_plane_gain(model->at_frequency.analytic.height, ss_complex_f64_of(1, 0));
    return analytic_amplitude(model, tile, feed, dipole) / SS_BEAM_DIPOLES /
           (normalise ? zenith : 1);
}

ss_beam_excitation ss_beam_model_excitation(const ss_beam_model *model, const ss_beam_tile *tile,
                                            double weight)
{
    /* The RTS model counts delays from their mean, in which dead dipoles are included. */
    double reference_delay = 0;
    for (int i = 0; model->at_frequency.analytic.rts && i < SS_BEAM_DIPOLES; i++)
        reference_delay += tile->delays[i] / SS_BEAM_DIPOLES;
    ss_beam_excitation excitation;
    for (int i = 0; i < SS_BEAM_DIPOLES; i++) {
        const ss_complex_f64 phasor = ss_phasor_rad_f64(
            2 * SS_PI * model->frequency_hz * DELAY_STEP_S * (reference_delay - tile->delays[i]));
        for (int feed = 0; feed < SS_BEAM_FEEDS; feed++)
            excitation.of[feed][i] = ss_cmul_f64(
                phasor, ss_complex_f64_of(weight * amplitude_of(model, tile, feed, i), 0));
    }
    return excitation;
}
