/* A point's beam model, at one frequency at a time. It reads the FEE coefficients, and turns a
 * tile's beamformer delays and amplitudes into its excitation. */
#pragma once

#include "engines/beam/patterns.h"
#include "workloads/beam/coefficients.h"
#include "workloads/beam/tiles.h"

/* Initialise a model to {0}. */
typedef struct {
    const ss_beam_params *params;
    ss_beam_coefficients coefficients;

    double frequency_hz;                /* The frequency that is computed. */
    ss_beam_pattern_model at_frequency; /* The model as the engine takes it. */
    const double *zenith_gains;         /* The FEE model's gain at the zenith, for each feed. */
} ss_beam_model;

/* Checks the model's parameters, and that the coefficient file covers the frequencies. */
ss_status ss_beam_model_select(ss_beam_model *model, const ss_beam_params *params, ss_error *err);
void ss_beam_model_release(ss_beam_model *model);

/* A requested frequency's beam is a weighted sum of the beams at up to this many frequencies. */
enum { SS_BEAM_MAX_TERMS = 2 };

typedef struct {
    int count;
    double hz[SS_BEAM_MAX_TERMS], weights[SS_BEAM_MAX_TERMS];
} ss_beam_frequency_terms;

/* Returns the frequencies that are computed for a requested one. For the FEE model those are the
 * nearest tabulated frequency or both neighbours, and for the analytic models the requested one. */
ss_beam_frequency_terms ss_beam_model_terms(const ss_beam_model *model, double requested_hz);

/* Returns the frequency that the beam of a requested one stands for. */
double ss_beam_model_table_frequency(const ss_beam_model *model, double requested_hz);

/* Sets `frequency_hz` and `at_frequency` to those of a term, and reads its FEE coefficients unless
 * it already holds them. */
ss_status ss_beam_model_set_frequency(ss_beam_model *model, double hz, ss_error *err);

/* Returns a tile's excitation at the frequency that is set, times `weight`. It includes the
 * normalisation. */
ss_beam_excitation ss_beam_model_excitation(const ss_beam_model *model, const ss_beam_tile *tile,
                                            double weight);
