/* The two angles of a direction as files hold them: their names, their ranges, and their conversion
 * to radians. The readers of all formats share this. */
#pragma once

#include "core/error.h"
#include "engines/beam/directions.h"

/* In J2000, the right ascension takes the place of the azimuth, and the declination that of the
 * zenith angle. */
typedef enum { SS_MWA_AZ, SS_MWA_ZA, SS_MWA_ANGLES } ss_mwa_angle;

/* What a file of directions holds. */
typedef struct {
    uint64_t count;
    bool is_j2000;     /* It has right ascensions and declinations, and no local angles. */
    size_t name_bytes; /* The length of its longest name, or 0 if it has no names. */
} ss_mwa_direction_layout;

/* The accepted names, as a part of a message. */
#define SS_MWA_ANGLE_NAMES "az_deg and za_deg, az_rad and za_rad, or ra_deg and dec_deg"

/* The cure for sky coordinates in any other form, as a part of a message. */
#define SS_MWA_USE_DEGREES "give both angles in decimal degrees, of which an hour of ra has 15"

/* Refuses a file whose columns or datasets are named just ra and dec. */
ss_status ss_mwa_refuse_unitless_angles(const char *path, ss_error *err);

/* Returns the name of the angle's column or dataset, such as "za_deg". */
const char *ss_mwa_angle_name(ss_mwa_angle angle, ss_beam_coordinates coordinates);

/* Converts `value` to radians in place, and refuses it if it is NaN or out of range.
 *
 * Rounding can put a zenith angle of pi / 2 just below the horizon, where the beam is zero. Such a
 * value becomes pi / 2 again. `resolution` is the worth of the value's last digit if it was read
 * from text, and 0 otherwise. */
ss_status ss_mwa_angle_to_radians(ss_mwa_angle angle, ss_beam_coordinates coordinates,
                                  double resolution, double *value, ss_error *err);
