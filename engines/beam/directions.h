/* Directions on the sky, how to generate them, and their parallactic angles. */
#pragma once

#include "engines/beam/healpix.h"
#include "math/bits.h"

/* The greatest number of directions in a point. A double holds every integer up to it exactly. */
#define SS_BEAM_MAX_DIRECTIONS 1e15

typedef struct {
    /* The azimuth from north through east, and the zenith angle, in radians. */
    double az, za;
} ss_beam_direction;

/* The pairs of angles by which a user can give a direction. */
typedef enum {
    SS_BEAM_LOCAL_RAD, /* The azimuth and the zenith angle, in radians. */
    SS_BEAM_LOCAL_DEG, /* The same, in degrees. */
    SS_BEAM_J2000_DEG, /* The right ascension and the declination, in degrees. */
    SS_BEAM_COORDINATES
} ss_beam_coordinates;

/* The caller supplies the angles of listed directions. The others follow from their numbers. */
typedef enum {
    SS_BEAM_LISTED,
    SS_BEAM_GRID,
    SS_BEAM_SOBOL,
    SS_BEAM_HEALPIX
} ss_beam_directions_kind;

/* A chunk of consecutive directions. The pointers are to device memory. */
typedef struct {
    ss_beam_directions_kind kind;
    double step_deg;   /* The grid's step on both axes, in degrees. */
    uint64_t azimuths; /* The grid's number of directions at each zenith angle. */
    int64_t nside;     /* The resolution of local HEALPix pixels. */
    bool are_pixels;   /* Consecutive directions are neighbours on the sky. */
    double latitude;   /* The latitude of the array, in radians. */
    uint64_t first;    /* The number of the chunk's first direction. */
    int count;
    double *az, *za;
    /* The phasors exp(i q) of the parallactic angles, or NULL to leave the basis unrotated. */
    ss_complex_f64 *parallactic;
} ss_beam_directions;

/* Converts degrees to radians. It divides first, so that 90 degrees is exactly the horizon. */
SS_INLINE double ss_beam_radians(double degrees)
{
    return degrees / 180 * SS_PI;
}

SS_INLINE bool ss_beam_is_below_horizon(double za)
{
    return za > SS_PI / 2;
}

/* The angles of a pixel that is off the sphere are NaN. It is neither visible nor below the
 * horizon. */
SS_INLINE bool ss_beam_is_visible(double za)
{
    return za <= SS_PI / 2;
}

/* An angle may pass a limit of its range by this many radians, because files round pi. */
#define SS_BEAM_RANGE_SLACK 1e-4

/* These say whether an angle in radians is in its range, which NaN never is. A right ascension has
 * the range of an azimuth. */
SS_INLINE bool ss_beam_is_valid_az(double az)
{
    return fabs(az) <= 4 * SS_PI + SS_BEAM_RANGE_SLACK;
}

SS_INLINE bool ss_beam_is_valid_za(double za)
{
    return za >= 0 && za <= SS_PI + SS_BEAM_RANGE_SLACK;
}

SS_INLINE bool ss_beam_is_valid_dec(double dec)
{
    return fabs(dec) <= SS_PI / 2;
}

/* In f32, pi / 2 rounds to a zenith angle just below the horizon. This makes it pi / 2 again. */
SS_INLINE double ss_beam_restore_horizon(double za)
{
    return za == (double)(float)(SS_PI / 2) ? SS_PI / 2 : za;
}

/* Converts a direction as a user gives it to radians. */
SS_INLINE ss_beam_direction ss_beam_given_direction(double az, double za, bool in_degrees)
{
    const ss_beam_direction direction = {in_degrees ? ss_beam_radians(az) : az,
                                         in_degrees ? ss_beam_radians(za)
                                                    : ss_beam_restore_horizon(za)};
    return direction;
}

/* Gives a point of the first two Sobol dimensions as fractions of 2^64, without a table of
 * direction numbers. The first coordinate is the Gray code of the index with its bits reversed. The
 * second is the first multiplied by Pascal's triangle, modulo 2. */
SS_INLINE void ss_beam_sobol_2d(uint64_t index, uint64_t point[2])
{
    const uint64_t gray = index ^ index >> 1;
    uint64_t x = (uint64_t)ss_reverse_bits((uint32_t)gray) << 32 | ss_reverse_bits(gray >> 32);
    point[0] = x;
    uint64_t mask = UINT32_MAX;
    SS_UNROLL
    for (int shift = 32; shift > 0; shift /= 2, mask ^= mask << shift)
        x ^= (x & mask) << shift;
    point[1] = x;
}

/* Returns a RING pixel whose pole is the zenith. As in pyuvdata, its longitude runs from east
 * through north. */
SS_INLINE ss_beam_direction ss_beam_local_pixel(int64_t nside, uint64_t pixel)
{
    const ss_beam_pixel_centre centre = ss_beam_ring_centre(nside, (int64_t)pixel);
    const double az = SS_PI / 2 - centre.longitude;
    const ss_beam_direction direction = {
        az < -1e-12 ? az + 2 * SS_PI : fmax(az, 0.0),
        fmin(atan2(centre.colatitude.im, centre.colatitude.re), SS_PI / 2)};
    return direction;
}

/* Returns the generated direction with this number. On a grid, the azimuth
 * varies fastest. Sobol directions are uniform in azimuth and in 1 - cos(za) = 2 sin^2(za / 2), and
 * so in solid angle. */
SS_INLINE ss_beam_direction ss_beam_generated_direction(const ss_beam_directions *directions,
                                                        uint64_t index)
{
    if (directions->kind == SS_BEAM_HEALPIX)
        return ss_beam_local_pixel(directions->nside, index);
    if (directions->kind == SS_BEAM_GRID) {
        const uint64_t za_index = index / directions->azimuths;
        const ss_beam_direction direction = {
            ss_beam_radians((double)(index % directions->azimuths) * directions->step_deg),
            ss_beam_radians(fmin((double)za_index * directions->step_deg, 90.0))};
        return direction;
    }
    uint64_t point[2];
    ss_beam_sobol_2d(index, point);
    const ss_beam_direction direction = {
        (double)point[1] * (SS_PI * 0x1p-63),
        fmin(2 * asin(sqrt((double)point[0] * 0x1p-65)), SS_PI / 2)};
    return direction;
}

/* Stores the angles of one generated direction of the chunk. */
SS_INLINE void ss_beam_generate_item(const ss_beam_directions *directions, uint32_t item)
{
    const ss_beam_direction direction =
        ss_beam_generated_direction(directions, directions->first + item);
    directions->az[item] = direction.az;
    directions->za[item] = direction.za;
}

/* Stores the phasor of one direction's parallactic angle q. With L the latitude,
 *
 *     q = atan2(-cos L sin az, sin L sin za - cos L cos za cos az)
 *
 * At the celestial pole, where the angle is undefined, q is 0. */
SS_INLINE void ss_beam_parallactic_item(const ss_beam_directions *directions, uint32_t item)
{
    const ss_complex_f64 az = ss_phasor_rad_f64(directions->az[item]),
                         za = ss_phasor_rad_f64(directions->za[item]);
    const ss_complex_f64 latitude = ss_phasor_rad_f64(directions->latitude);
    const double x = latitude.im * za.im - latitude.re * za.re * az.re, y = -latitude.re * az.im;
    const double norm = sqrt(x * x + y * y);
    directions->parallactic[item] =
        norm > 0 ? ss_complex_f64_of(x / norm, y / norm) : ss_complex_f64_of(1, 0);
}
