#include "io/mwa/angles.h"

/* However few digits it has, a zenith angle further than this below the horizon stays there. */
#define MAX_HORIZON_ROUNDING_RAD 1e-5

const char *ss_mwa_angle_name(ss_mwa_angle angle, ss_beam_coordinates coordinates)
{
    static const char *const names[SS_MWA_ANGLES][3] = {{"az_rad", "az_deg", "ra_deg"},
                                                        {"za_rad", "za_deg", "dec_deg"}};
    return names[angle][coordinates];
}

ss_status ss_mwa_refuse_unitless_angles(const char *path, ss_error *err)
{
    return ss_refuse(err,
                     "%s: the names ra and dec do not give a unit; rename them to ra_deg and "
                     "dec_deg, and " SS_MWA_USE_DEGREES,
                     path);
}

/* Says whether a zenith angle is pi / 2, rounded up to f32 or to the digits of a text. */
static bool is_rounded_horizon(double za, double resolution)
{
    return ss_beam_is_below_horizon(za) &&
           (ss_beam_restore_horizon(za) != za ||
            za - SS_PI / 2 < fmin(resolution, MAX_HORIZON_ROUNDING_RAD));
}

static bool is_in_range(ss_mwa_angle angle, ss_beam_coordinates coordinates, double radians)
{
    if (angle == SS_MWA_AZ)
        return ss_beam_is_valid_az(radians);
    return coordinates == SS_BEAM_J2000_DEG ? ss_beam_is_valid_dec(radians)
                                            : ss_beam_is_valid_za(radians);
}

ss_status ss_mwa_angle_to_radians(ss_mwa_angle angle, ss_beam_coordinates coordinates,
                                  double resolution, double *value, ss_error *err)
{
    static const char *const ranges[SS_MWA_ANGLES][3] = {
        {"-4 pi to 4 pi", "-720 to 720", "-720 to 720"}, {"0 to pi", "0 to 180", "-90 to 90"}};
    const double given = *value;
    if (coordinates != SS_BEAM_LOCAL_RAD)
        *value = ss_beam_radians(given);
    else if (angle == SS_MWA_ZA && is_rounded_horizon(given, resolution))
        *value = SS_PI / 2;
    if (is_in_range(angle, coordinates, *value))
        return SS_OK;
    return ss_refuse(err, "%s is %g, and must be from %s", ss_mwa_angle_name(angle, coordinates),
                     given, ranges[angle][coordinates]);
}
