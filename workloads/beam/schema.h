/* The parameters, the axes and the arrays of the `beam` workload. */
#pragma once

#include "core/workload.h"
#include "io/mwa/angles.h"

typedef enum { SS_BEAM_MODEL_FEE, SS_BEAM_MODEL_MWA_PB, SS_BEAM_MODEL_RTS } ss_beam_model_choice;

typedef enum { SS_BEAM_NEAREST, SS_BEAM_LINEAR } ss_beam_frequency_interpolation;

/* One angle of every direction. The list is empty if a caller gives an array. */
typedef struct {
    ss_param_list list;
    const ss_input_array *array;
} ss_beam_angle_param;

typedef struct {
    ss_beam_angle_param angles[SS_BEAM_COORDINATES][SS_MWA_ANGLES];
    double grid_step_deg;
    int64_t sobol, healpix;
    const char *file, *image, *sky;
} ss_beam_direction_params;

typedef struct {
    const char *coefficients, *metafits;
    ss_param_list frequencies_hz;
    ss_param_rows delays, amplitudes;
    ss_beam_direction_params directions;
    double dead_fraction, latitude_deg, time_s, gps_time_s, sky_frequency_hz, spectral_index;
    int64_t tiles, batch;
    int model, precision, frequency_interpolation;
    bool has_directions, normalise, parallactic, iau_order, dead_dipoles;
    bool store, store_power, average_tiles;
    bool frequencies_hz_given, delays_given, amplitudes_given;
} ss_beam_params;

static inline bool ss_beam_is_f64(const ss_beam_params *params)
{
    return params->precision == SS_PRECISION_DOUBLE;
}

/* Says whether each tile's outputs are stored, and with them the directions. */
static inline bool ss_beam_stores(const ss_beam_params *params)
{
    return params->store || params->store_power;
}

/* Says whether the directions are pixels of equal area, over which the powers are summed. */
static inline bool ss_beam_integrates(const ss_beam_params *params)
{
    return params->directions.healpix || params->directions.sky;
}

static inline bool ss_beam_reduces(const ss_beam_params *params)
{
    return params->average_tiles || ss_beam_integrates(params);
}

/* The positions in the parameter table of those whose ranges also hold for values from files. */
enum { SS_BEAM_FREQUENCIES_PARAM = 2, SS_BEAM_DELAYS_PARAM, SS_BEAM_AMPLITUDES_PARAM };

/* In the MWA's convention, this beamformer delay marks a dead dipole. */
enum { SS_BEAM_DEAD_DELAY = 32 };

enum {
    SS_BEAM_AXIS_TILE,
    SS_BEAM_AXIS_FREQUENCY,
    SS_BEAM_AXIS_DIRECTION,
    SS_BEAM_AXIS_FEED,
    SS_BEAM_AXIS_BASIS,
    SS_BEAM_AXIS_DIPOLE,
    SS_BEAM_AXIS_CARD,
    SS_BEAM_AXIS_CARD_BYTE,
    SS_BEAM_AXIS_TILE_NAME_BYTE,
    SS_BEAM_AXIS_SOURCE_NAME_BYTE
};

enum {
    SS_BEAM_JONES,
    SS_BEAM_POWER,
    SS_BEAM_AZ,
    SS_BEAM_ZA,
    SS_BEAM_FREQUENCY,
    SS_BEAM_TABLE_FREQUENCY,
    SS_BEAM_DEAD,
    SS_BEAM_PEAK_POWER,
    SS_BEAM_PEAK_AZ,
    SS_BEAM_PEAK_ZA,
    SS_BEAM_TOP_POWER,
    SS_BEAM_TOP_AZ,
    SS_BEAM_TOP_ZA,
    SS_BEAM_BELOW_HORIZON,
    SS_BEAM_MEAN_POWER,
    SS_BEAM_SOLID_ANGLE,
    SS_BEAM_ANTENNA_TEMPERATURE,
    SS_BEAM_TILE_NAME,
    SS_BEAM_FLAGGED,
    SS_BEAM_TILE_DELAYS,
    SS_BEAM_TILE_AMPLITUDES,
    SS_BEAM_SOURCE_NAME,
    SS_BEAM_BEAM_TIME,
    SS_BEAM_IMAGE_HEADER
};

extern const ss_param ss_beam_param_table[];
extern const char *const ss_beam_axes[];
extern const ss_array ss_beam_arrays[];
