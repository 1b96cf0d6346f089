/* The directions that a job lists, or that a caller of the library gives as two arrays. */
#pragma once

#include "io/mwa/angles.h"
#include "workloads/beam/schema.h"

typedef struct {
    ss_beam_angle_param of[SS_MWA_ANGLES];
    ss_beam_coordinates coordinates;
    uint64_t count;
} ss_beam_given_angles;

/* Says whether the job has any list or array of angles. */
bool ss_beam_has_given_angles(const ss_beam_direction_params *params);

/* Fills `angles`, or refuses them unless they are two lists or two arrays of one kind and length.
 */
ss_status ss_beam_given_angles_select(ss_beam_given_angles *angles,
                                      const ss_beam_direction_params *params, ss_error *err);

/* Refuses the arrays, with a message that says what is wrong with this direction of theirs. */
ss_status ss_beam_given_angles_refuse(const ss_beam_given_angles *angles, uint64_t direction,
                                      ss_error *err);
