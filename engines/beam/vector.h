/* Vectors and rotations in three dimensions, for directions on the sky. */
#pragma once

#include "math/complex.h"

typedef struct {
    double x, y, z;
} ss_beam_vector;

/* A matrix, as [row][column], that turns the vectors of one frame into those of another. */
typedef struct {
    double of[3][3];
} ss_beam_rotation;

SS_INLINE ss_beam_vector ss_beam_vector_of(double x, double y, double z)
{
    const ss_beam_vector vector = {x, y, z};
    return vector;
}

/* Returns the unit vector at a longitude in radians, and at the latitude whose phasor is given. */
SS_INLINE ss_beam_vector ss_beam_vector_at(double longitude, ss_complex_f64 latitude)
{
    const ss_complex_f64 phasor = ss_phasor_rad_f64(longitude);
    return ss_beam_vector_of(latitude.re * phasor.re, latitude.re * phasor.im, latitude.im);
}

SS_INLINE double ss_beam_dot(ss_beam_vector a, ss_beam_vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Returns s a + t b. */
SS_INLINE ss_beam_vector ss_beam_combine(double s, ss_beam_vector a, double t, ss_beam_vector b)
{
    return ss_beam_vector_of(s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z);
}

SS_INLINE ss_beam_vector ss_beam_rotate(const ss_beam_rotation *rotation, ss_beam_vector vector)
{
    double parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = rotation->of[i][0] * vector.x + rotation->of[i][1] * vector.y +
                   rotation->of[i][2] * vector.z;
    return ss_beam_vector_of(parts[0], parts[1], parts[2]);
}
