#include "workloads/beam/given_angles.h"

#include "core/text.h"

#include <inttypes.h>

/* The parameters' names, as [coordinates][angle]. */
static const char *const param_names[SS_BEAM_COORDINATES][SS_MWA_ANGLES] = {
    {"directions.az_rad", "directions.za_rad"},
    {"directions.az_deg", "directions.za_deg"},
    {"directions.ra_deg", "directions.dec_deg"}};

static bool is_given(ss_beam_angle_param angle)
{
    return angle.array || angle.list.count > 0;
}

static size_t length_of(ss_beam_angle_param angle)
{
    return angle.array ? angle.array->shape[0] : angle.list.count;
}

/* Returns the first coordinates from `first` on of which the job has an angle, or
 * SS_BEAM_COORDINATES if there are none. */
static int next_given(const ss_beam_direction_params *params, int first)
{
    while (first < SS_BEAM_COORDINATES && !is_given(params->angles[first][SS_MWA_AZ]) &&
           !is_given(params->angles[first][SS_MWA_ZA]))
        first++;
    return first;
}

bool ss_beam_has_given_angles(const ss_beam_direction_params *params)
{
    return next_given(params, 0) < SS_BEAM_COORDINATES;
}

static ss_status check_pair(const ss_beam_given_angles *angles, ss_error *err)
{
    const ss_beam_angle_param az = angles->of[SS_MWA_AZ], za = angles->of[SS_MWA_ZA];
    const char *az_name = ss_mwa_angle_name(SS_MWA_AZ, angles->coordinates),
               *za_name = ss_mwa_angle_name(SS_MWA_ZA, angles->coordinates),
               *culprit = param_names[angles->coordinates][is_given(az) ? SS_MWA_AZ : SS_MWA_ZA];
    const ss_input_array_form form = {.min_ndim = 1, .max_ndim = 1, .shapes = "[direction]"};
    if ((az.array && ss_input_array_check(az.array, form, err)) ||
        (za.array && ss_input_array_check(za.array, form, err)))
        return err->status;
    if (length_of(az) != length_of(za))
        return ss_refuse_parameter(
            err, culprit,
            "directions has %zu value%s of %s and %zu of %s; each direction needs both",
            length_of(az), ss_plural(length_of(az)), az_name, length_of(za), za_name);
    if (!az.array != !za.array)
        return ss_refuse_parameter(
            err, culprit,
            "directions has %s as an array and %s as a list; give both in the same way",
            az.array ? az_name : za_name, az.array ? za_name : az_name);
    return SS_OK;
}

ss_status ss_beam_given_angles_select(ss_beam_given_angles *angles,
                                      const ss_beam_direction_params *params, ss_error *err)
{
    const int first = next_given(params, 0), second = next_given(params, first + 1);
    if (first == SS_BEAM_COORDINATES)
        return ss_refuse_parameter(err, "directions",
                                   "directions has no angles; give " SS_MWA_ANGLE_NAMES);
    if (second < SS_BEAM_COORDINATES)
        return ss_refuse_parameter(
            err, "directions", "directions has both %s and %s; give " SS_MWA_ANGLE_NAMES,
            ss_mwa_angle_name(is_given(params->angles[second][SS_MWA_AZ]) ? SS_MWA_AZ : SS_MWA_ZA,
                              second),
            ss_mwa_angle_name(is_given(params->angles[first][SS_MWA_ZA]) ? SS_MWA_ZA : SS_MWA_AZ,
                              first));
    *angles = (ss_beam_given_angles){
        .of = {params->angles[first][SS_MWA_AZ], params->angles[first][SS_MWA_ZA]},
        .coordinates = first};
    if (check_pair(angles, err))
        return err->status;
    angles->count = length_of(angles->of[SS_MWA_AZ]);
    return SS_OK;
}

static ss_status read_angle(const ss_input_array *array, uint64_t direction, double *value,
                            ss_error *err)
{
    if (array->type == SS_TYPE_F64)
        return ss_input_array_read(array, direction * sizeof *value, value, sizeof *value, err);
    float single = 0;
    const ss_status status =
        ss_input_array_read(array, direction * sizeof single, &single, sizeof single, err);
    *value = single;
    return status;
}

ss_status ss_beam_given_angles_refuse(const ss_beam_given_angles *angles, uint64_t direction,
                                      ss_error *err)
{
    for (int angle = 0; angle < SS_MWA_ANGLES; angle++) {
        double value;
        if (read_angle(angles->of[angle].array, direction, &value, err))
            return err->status;
        if (ss_mwa_angle_to_radians(angle, angles->coordinates, 0, &value, err)) {
            ss_error_locate(err, "directions: direction %" PRIu64, direction);
            return ss_error_set_parameter(err, param_names[angles->coordinates][angle]);
        }
    }
    return ss_refuse_parameter(err, "directions",
                               "directions: direction %" PRIu64 " was changed while it was read",
                               direction);
}
