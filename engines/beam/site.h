/* How the sky appears from the MWA's site at one time. ERFA prepares that on the host, and
 * ss_beam_observe then turns each direction, on either device. J2000 is taken to be the ICRS. There
 * is no refraction and no polar motion. */
#pragma once

#include "core/error.h"
#include "engines/beam/directions.h"
#include "engines/beam/vector.h"

#define SS_BEAM_SITE_LATITUDE_RAD (-0.4660608448386394)

/* The local frame has the axes north, east and up. */
typedef struct {
    ss_beam_rotation to_local; /* Precession, nutation, the Earth's rotation and the latitude. */
    ss_beam_vector velocity;   /* The site's barycentric velocity, over the speed of light. */
    double contraction;        /* sqrt(1 - velocity^2) */
    ss_beam_vector from_sun;   /* The unit vector from the Sun to the site. */
    double deflection;         /* The Sun's Schwarzschild radius, over its distance. */
} ss_beam_site;

/* Returns where a source at infinite distance is seen, from its unit vector. The Sun's gravity
 * bends its light, and the site's motion aberrates it. NaNs give NaNs. */
SS_INLINE ss_beam_direction ss_beam_observe(const ss_beam_site *site, ss_beam_vector source)
{
    source = ss_beam_rotate(&site->to_local, source);
    const double along_sun = ss_beam_dot(source, site->from_sun);
    /* The bending is at most 2 arcseconds, so f32 serves. Its limit applies within the Sun's disc.
     */
    const double bend = (float)site->deflection / fmaxf((float)(1 + along_sun), 1e-6f);
    source = ss_beam_combine(1 - bend * along_sun, source, bend, site->from_sun);
    /* The factor 1 / 2 stands for 1 / (1 + contraction), from which it differs by 1e-9. */
    const ss_beam_vector seen = ss_beam_combine(
        site->contraction, source, 1 + ss_beam_dot(source, site->velocity) / 2, site->velocity);
    const double az = atan2(seen.y, seen.x);
    const ss_beam_direction direction = {az < 0 ? az + 2 * SS_PI : az,
                                         atan2(sqrt(seen.x * seen.x + seen.y * seen.y), seen.z)};
    return direction;
}

/* The same, from a right ascension and a declination in radians. */
SS_INLINE ss_beam_direction ss_beam_observe_j2000(const ss_beam_site *site, double ra, double dec)
{
    return ss_beam_observe(site, ss_beam_vector_at(ra, ss_phasor_rad_f64(dec)));
}

SS_BEGIN_C

/* Refuses sky coordinates in a build that has no ERFA. */
ss_status ss_beam_site_require(ss_error *err);

/* Prepares the site for sources in J2000, which takes 0.1 ms. `dut1_s` is UT1 - UTC. */
ss_status ss_beam_site_prepare(ss_beam_site *site, double gps_time_s, double dut1_s, ss_error *err);

/* Returns the site for sources in another frame, whose vectors `to_j2000` turns into J2000's. */
ss_beam_site ss_beam_site_for_frame(ss_beam_site site, const ss_beam_rotation *to_j2000);

SS_END_C
