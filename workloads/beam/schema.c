#include "workloads/beam/schema.h"

#include "io/mwa/tile_table.h"

static const char *const models[] = {[SS_BEAM_MODEL_FEE] = "fee",
                                     [SS_BEAM_MODEL_MWA_PB] = "mwa_pb",
                                     [SS_BEAM_MODEL_RTS] = "rts",
                                     NULL};

static const char *const interpolations[] = {
    [SS_BEAM_NEAREST] = "nearest", [SS_BEAM_LINEAR] = "linear", NULL};

#define FIELD(field) .name = #field, .offset = offsetof(ss_beam_params, field)
#define GIVEN(field) .given_offset = offsetof(ss_beam_params, field##_given)
#define ANGLES(field, coordinates, angle)                                                          \
    .name = "directions." #field, .type = SS_PARAM_REALS,                                          \
    .offset = offsetof(ss_beam_params, directions.angles[coordinates][angle].list),                \
    .array_offset = offsetof(ss_beam_params, directions.angles[coordinates][angle].array)
#define FLAG(on) .type = SS_PARAM_BOOL, .default_value = (on)

const ss_param ss_beam_param_table[] = {
    {FIELD(model), .type = SS_PARAM_CHOICE, .choices = models, .default_value = "fee",
     .help =
         "The beam model: fully embedded element (fee), or an analytic one, which needs no file"},
    {FIELD(coefficients), .type = SS_PARAM_INPUT, .default_variable = "MWA_BEAM_FILE",
     .help = "The MWA's HDF5 file of spherical-wave coefficients, for the fee model. Default: "
             "$MWA_BEAM_FILE"},
    [SS_BEAM_FREQUENCIES_PARAM] =
        {FIELD(frequencies_hz), .type = SS_PARAM_REALS, GIVEN(frequencies_hz), .min = 1e6,
         .max = 1e10, .unit = "Hz",
         .help = "The observing frequencies. Default: that of the image, or else the centres of "
                 "the coarse channels in metafits; without those it is required",
         .hint = "150 MHz is 150e6"},
    [SS_BEAM_DELAYS_PARAM] = {FIELD(delays), .type = SS_PARAM_ROWS, .integers_only = true,
                              .default_value = "[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]",
                              .default_unless = "metafits", GIVEN(delays),
                              .max = SS_BEAM_DEAD_DELAY,
                              .help = "The beamformer delays, 16 for each tile, in steps of 435 "
                                      "ps; 32 marks a dead dipole"},
    [SS_BEAM_AMPLITUDES_PARAM] = {FIELD(amplitudes), .type = SS_PARAM_ROWS, .max = 1000,
                                  .default_unless = "metafits", GIVEN(amplitudes),
                                  .default_value =
                                      "[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]",
                                  .help = "The dipole amplitudes: 16 for each tile, or 16 for X "
                                          "and then 16 for Y"},
    {FIELD(tiles), .type = SS_PARAM_INTEGER, .min = 1, .max = SS_MWA_MAX_TILES,
     .help = "The number of tiles, which may all share one row of delays or amplitudes. Default: "
             "the number of rows"},
    {FIELD(dead_fraction), .type = SS_PARAM_REAL, .default_value = "0", .max = 1,
     .help = "The probability that a dipole fails, on both of its feeds"},
    {FIELD(metafits), .type = SS_PARAM_INPUT,
     .help = "The metafits file of an observation, which gives its start and its tiles, in place "
             "of delays, amplitudes and tiles"},
    {FIELD(dead_dipoles), FLAG("true"),
     .help = "Use the dead dipoles and the gains in metafits. False gives every tile the ideal "
             "delays and unit amplitudes"},
    {FIELD(gps_time_s), .type = SS_PARAM_REAL, .max = 1e10, .unit = "s",
     .help =
         "The GPS time at which the observation starts, for directions on the sky without metafits",
     .hint = "it is an observation's id, such as 1244973688"},
    {FIELD(time_s), .type = SS_PARAM_REAL, .min = -1e8, .max = 1e8, .unit = "s",
     .help = "The time of the beam after the observation's start. Default: the middle of the "
             "observation in metafits, or else 0",
     .hint = "gps_time_s takes a GPS time"},
    {FIELD(frequency_interpolation), .type = SS_PARAM_CHOICE, .choices = interpolations,
     .default_value = "nearest",
     .help = "Between its tabulated frequencies, the fee model takes the nearest, or interpolates "
             "the Jones matrices linearly"},
    {FIELD(sky_frequency_hz), .type = SS_PARAM_REAL, .min = 1e6, .max = 1e12, .unit = "Hz",
     .help = "The frequency of the map in directions.sky, from which spectral_index scales it. "
             "Default: the map is not scaled",
     .hint = "408 MHz is 408e6"},
    {FIELD(spectral_index), .type = SS_PARAM_REAL, .min = -10, .max = 10,
     .help = "The power of the frequency with which the sky's temperature scales, such as -2.55; "
             "needs sky_frequency_hz"},
    {FIELD(normalise), FLAG("true"),
     .help =
         "Divide each feed by its zenith response in a tile with zero delays and unit amplitudes"},
    {FIELD(parallactic), FLAG("false"),
     .help = "Rotate the Jones matrices by the parallactic angle, to the sky's east and north"},
    {FIELD(iau_order), FLAG("false"),
     .help = "Put north first on both axes of the Jones matrices (IAU order); needs parallactic"},
    {FIELD(latitude_deg), .type = SS_PARAM_REAL, .default_value = "-26.703319405555554", .min = -90,
     .max = 90, .unit = "degrees",
     .help =
         "The latitude of the array, for parallactic and for the rts model. Default: the MWA's"},
    {FIELD(precision), .type = SS_PARAM_CHOICE, .choices = ss_precision_names,
     .default_value = "single",
     .help = "The floating-point precision. Errors are within 1e-5 (single) or 1e-9 (double) of a "
             "tile's peak"},
    {FIELD(store), FLAG("true"), .not_sweepable = true, .help = "Store the Jones matrices"},
    {FIELD(store_power), FLAG("false"), .not_sweepable = true, .help = "Store each feed's power"},
    {FIELD(average_tiles), FLAG("false"), .not_sweepable = true,
     .help = "Store each feed's mean power over the unflagged tiles, which is the primary beam of "
             "an image"},
    {FIELD(batch), .type = SS_PARAM_INTEGER, .min = 1, .max = SS_BEAM_MAX_DIRECTIONS,
     .help =
         "The number of directions in a unit of work. Default: chosen from the size of the job"},
    {.name = "directions",
     .offset = offsetof(ss_beam_params, has_directions),
     .type = SS_PARAM_GROUP,
     .help = "The directions of the beam. Give one of: az_deg and za_deg, az_rad and za_rad, "
             "ra_deg and dec_deg, grid_step_deg, sobol, healpix, file, image, sky"},
    {ANGLES(az_deg, SS_BEAM_LOCAL_DEG, SS_MWA_AZ), .min = -720, .max = 720, .unit = "degrees",
     .help = "The azimuths of the directions, from north through east"},
    {ANGLES(za_deg, SS_BEAM_LOCAL_DEG, SS_MWA_ZA), .max = 180, .unit = "degrees",
     .help = "The zenith angles of the directions, one for each azimuth"},
    {ANGLES(az_rad, SS_BEAM_LOCAL_RAD, SS_MWA_AZ), .min = -12.5664, .max = 12.5664, .unit = "rad",
     .help = "The azimuths of the directions, from north through east",
     .hint = "az_deg takes degrees"},
    {ANGLES(za_rad, SS_BEAM_LOCAL_RAD, SS_MWA_ZA), .max = 3.1416, .unit = "rad",
     .help = "The zenith angles of the directions, one for each azimuth",
     .hint = "za_deg takes degrees"},
    {ANGLES(ra_deg, SS_BEAM_J2000_DEG, SS_MWA_AZ), .min = -720, .max = 720, .unit = "degrees",
     .help = "The J2000 right ascensions of the directions, which need metafits or gps_time_s"},
    {ANGLES(dec_deg, SS_BEAM_J2000_DEG, SS_MWA_ZA), .min = -90, .max = 90, .unit = "degrees",
     .help = "The J2000 declinations of the directions, one for each right ascension"},
    {FIELD(directions.grid_step_deg), .type = SS_PARAM_REAL, .min = 1e-5, .max = 360,
     .unit = "degrees",
     .help = "The step of a grid of directions, with zenith angles from 0 to 90 and azimuths from "
             "0 to below 360"},
    {FIELD(directions.sobol), .type = SS_PARAM_INTEGER, .min = 1, .max = SS_BEAM_MAX_DIRECTIONS,
     .help =
         "The number of Sobol directions, which cover the sky uniformly and start at the zenith"},
    {FIELD(directions.healpix), .type = SS_PARAM_INTEGER, .min = 1, .max = SS_BEAM_MAX_NSIDE,
     .help =
         "The nside of local HEALPix pixels, in RING order from the zenith down to the horizon"},
    {FIELD(directions.file), .type = SS_PARAM_INPUT,
     .help =
         "An HDF5, CSV or FITS table of directions, with " SS_MWA_ANGLE_NAMES ", and perhaps name"},
    {FIELD(directions.image), .type = SS_PARAM_INPUT,
     .help = "A FITS image in J2000, whose pixels are the directions, row by row"},
    {FIELD(directions.sky), .type = SS_PARAM_INPUT,
     .help =
         "A HEALPix map of brightness temperature in a FITS file, whose pixels are the directions"},
    {0}};

const char *const ss_beam_axes[] = {[SS_BEAM_AXIS_TILE] = "tile",
                                    [SS_BEAM_AXIS_FREQUENCY] = "frequency",
                                    [SS_BEAM_AXIS_DIRECTION] = "direction",
                                    [SS_BEAM_AXIS_FEED] = "feed",
                                    [SS_BEAM_AXIS_BASIS] = "basis",
                                    [SS_BEAM_AXIS_DIPOLE] = "dipole",
                                    [SS_BEAM_AXIS_CARD] = "card",
                                    [SS_BEAM_AXIS_CARD_BYTE] = "card_byte",
                                    [SS_BEAM_AXIS_TILE_NAME_BYTE] = "tile_name_byte",
                                    [SS_BEAM_AXIS_SOURCE_NAME_BYTE] = "source_name_byte",
                                    NULL};

#define BY_DIRECTION                                                                               \
    .role = SS_ARRAY_HYPERSLABS, .type = SS_TYPE_F64, .ndim = 1, .axes = {SS_BEAM_AXIS_DIRECTION}, \
    .units = "rad"
#define BY_FREQUENCY .type = SS_TYPE_F64, .ndim = 1, .axes = {SS_BEAM_AXIS_FREQUENCY}, .units = "Hz"
#define BY_BEAM .type = SS_TYPE_F64, .ndim = 2, .axes = {SS_BEAM_AXIS_TILE, SS_BEAM_AXIS_FREQUENCY}
#define BY_FEED                                                                                    \
    .type = SS_TYPE_F64, .ndim = 3,                                                                \
    .axes = {SS_BEAM_AXIS_TILE, SS_BEAM_AXIS_FREQUENCY, SS_BEAM_AXIS_FEED}
#define TEXTS(axis, byte_axis)                                                                     \
    .type = SS_TYPE_TEXT, .ndim = 2, .axes = {(axis), (byte_axis)}, .units = "1"

const ss_array ss_beam_arrays[] = {
    [SS_BEAM_JONES] = {.name = "jones",
                       .role = SS_ARRAY_HYPERSLABS,
                       .type = SS_TYPE_CHOSEN_COMPLEX,
                       .ndim = 5,
                       .axes = {SS_BEAM_AXIS_TILE, SS_BEAM_AXIS_FREQUENCY, SS_BEAM_AXIS_DIRECTION,
                                SS_BEAM_AXIS_FEED, SS_BEAM_AXIS_BASIS},
                       .units = "1",
                       .long_name = "Jones matrix (with store)"},
    [SS_BEAM_POWER] = {.name = "power",
                       .role = SS_ARRAY_HYPERSLABS,
                       .type = SS_TYPE_CHOSEN,
                       .ndim = 4,
                       .axes = {SS_BEAM_AXIS_TILE, SS_BEAM_AXIS_FREQUENCY, SS_BEAM_AXIS_DIRECTION,
                                SS_BEAM_AXIS_FEED},
                       .units = "1",
                       .long_name = "power response of a feed (with store_power)"},
    [SS_BEAM_AZ] = {.name = "az_rad",
                    BY_DIRECTION,
                    .long_name = "azimuth (with store or store_power)"},
    [SS_BEAM_ZA] = {.name = "za_rad",
                    BY_DIRECTION,
                    .long_name = "zenith angle (with store or store_power)"},
    [SS_BEAM_FREQUENCY] = {.name = "frequency_hz",
                           BY_FREQUENCY,
                           .long_name = "requested frequency"},
    [SS_BEAM_TABLE_FREQUENCY] = {.name = "table_frequency_hz",
                                 BY_FREQUENCY,
                                 .long_name = "frequency at which the beam was computed"},
    [SS_BEAM_DEAD] = {.name = "dead",
                      .type = SS_TYPE_FLAG,
                      .ndim = 2,
                      .axes = {SS_BEAM_AXIS_TILE, SS_BEAM_AXIS_DIPOLE},
                      .units = "1",
                      .long_name = "whether the dipole failed at random (see dead_fraction)"},
    [SS_BEAM_PEAK_POWER] = {.name = "peak_power",
                            BY_BEAM,
                            .units = "1",
                            .long_name = "peak of the beam's power, averaged over the two feeds"},
    [SS_BEAM_PEAK_AZ] = {.name = "peak_az_deg",
                         BY_BEAM,
                         .units = "degrees",
                         .long_name = "azimuth of the beam's peak"},
    [SS_BEAM_PEAK_ZA] = {.name = "peak_za_deg",
                         BY_BEAM,
                         .units = "degrees",
                         .long_name = "zenith angle of the beam's peak"},
    [SS_BEAM_TOP_POWER] = {.name = "top_power",
                           .type = SS_TYPE_F64,
                           .units = "1",
                           .long_name = "highest peak power of any tile and frequency",
                           .on_terminal = true,
                           .decimals = 5},
    [SS_BEAM_TOP_AZ] = {.name = "top_az_deg",
                        .type = SS_TYPE_F64,
                        .units = "degrees",
                        .long_name = "azimuth of the highest peak",
                        .on_terminal = true,
                        .decimals = 2},
    [SS_BEAM_TOP_ZA] = {.name = "top_za_deg",
                        .type = SS_TYPE_F64,
                        .units = "degrees",
                        .long_name = "zenith angle of the highest peak",
                        .on_terminal = true,
                        .decimals = 2},
    [SS_BEAM_BELOW_HORIZON] = {.name = "below_horizon",
                               .type = SS_TYPE_I64,
                               .units = "1",
                               .long_name =
                                   "number of directions below the horizon, where the beam is zero",
                               .on_terminal = true},
    [SS_BEAM_MEAN_POWER] = {.name = "mean_power",
                            .role = SS_ARRAY_HYPERSLABS,
                            .type = SS_TYPE_CHOSEN,
                            .ndim = 3,
                            .axes = {SS_BEAM_AXIS_FREQUENCY, SS_BEAM_AXIS_DIRECTION,
                                     SS_BEAM_AXIS_FEED},
                            .units = "1",
                            .long_name =
                                "mean power response of the unflagged tiles (with average_tiles)"},
    [SS_BEAM_SOLID_ANGLE] = {.name = "solid_angle_sr",
                             BY_FEED,
                             .units = "sr",
                             .long_name =
                                 "integral of a feed's power over the sky (with healpix or sky)"},
    [SS_BEAM_ANTENNA_TEMPERATURE] =
        {.name = "antenna_temperature_k",
         BY_FEED,
         .units = "K",
         .long_name = "mean temperature of the sky, weighted by a feed's power (with sky)"},
    [SS_BEAM_TILE_NAME] = {.name = "tile_name",
                           TEXTS(SS_BEAM_AXIS_TILE, SS_BEAM_AXIS_TILE_NAME_BYTE),
                           .long_name =
                               "name of the tile (with metafits, or a table that has names)"},
    [SS_BEAM_FLAGGED] = {.name = "flagged",
                         .type = SS_TYPE_FLAG,
                         .ndim = 1,
                         .axes = {SS_BEAM_AXIS_TILE},
                         .units = "1",
                         .long_name = "whether the tile is flagged as bad (with metafits)"},
    [SS_BEAM_TILE_DELAYS] = {.name = "tile_delays",
                             .type = SS_TYPE_I32,
                             .ndim = 2,
                             .axes = {SS_BEAM_AXIS_TILE, SS_BEAM_AXIS_DIPOLE},
                             .units = "1",
                             .long_name = "beamformer delay in steps of 435 ps (with metafits)"},
    [SS_BEAM_TILE_AMPLITUDES] =
        {.name = "tile_amplitudes",
         .type = SS_TYPE_F64,
         .ndim = 3,
         .axes = {SS_BEAM_AXIS_TILE, SS_BEAM_AXIS_FEED, SS_BEAM_AXIS_DIPOLE},
         .units = "1",
         .long_name = "amplitude of a dipole, which is 0 if it is dead (with metafits)"},
    [SS_BEAM_SOURCE_NAME] = {.name = "source_name",
                             .role = SS_ARRAY_HYPERSLABS,
                             TEXTS(SS_BEAM_AXIS_DIRECTION, SS_BEAM_AXIS_SOURCE_NAME_BYTE),
                             .long_name =
                                 "name of the direction in its file (with store or store_power)"},
    [SS_BEAM_BEAM_TIME] =
        {.name = "beam_gps_time_s",
         .type = SS_TYPE_F64,
         .units = "s",
         .long_name = "GPS time at which the beam sees the sky (with metafits or gps_time_s)"},
    [SS_BEAM_IMAGE_HEADER] = {.name = "image_header",
                              TEXTS(SS_BEAM_AXIS_CARD, SS_BEAM_AXIS_CARD_BYTE),
                              .long_name = "card of the image's FITS header (with image)"},
    {0}};
