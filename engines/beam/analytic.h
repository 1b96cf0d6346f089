/* The analytic models of an MWA tile, mwa_pb and RTS. A tile is 4 x 4 short crossed dipoles over a
 * ground plane, with no mutual coupling, so its Jones matrix is a product:
 *
 *     J = element pattern * ground-plane gain * array factor
 *
 * Where the azimuth `az` or the zenith angle `za` has a complex type, it is the angle's phasor: its
 * real part is the cosine and its imaginary part is the sine. */
#pragma once

#include "engines/beam/series.h"

#define SS_BEAM_DIPOLE_SPACING_M 1.1

typedef struct {
    double spacing, height; /* The spacing and the height of the dipoles, times the wavenumber. */
    bool rts;               /* This selects the RTS element pattern. */
} ss_beam_analytic;

/* Gives the element pattern of crossed short dipoles, as [feed][basis]. The east-west feed comes
 * first, and the basis vectors point along growing zenith angle and growing azimuth. */
SS_INLINE void ss_beam_element_pattern(ss_complex_f64 az, ss_complex_f64 za, double element[4])
{
    element[0] = za.re * az.im;
    element[1] = az.re;
    element[2] = za.re * az.re;
    element[3] = -az.im;
}

/* Returns the gain of a horizontal dipole together with its image in the ground plane. `height` is
 * the dipole's height times the wavenumber. */
SS_INLINE double ss_beam_ground_plane_gain(double height, ss_complex_f64 za)
{
    return 2 * sin(height * za.re);
}

/* Returns the voltage gain of crossed dipoles that are fed in quadrature, for a circularly
 * polarised wave of their own hand. Its magnitude is 1 at the zenith. This is the antenna of
 * `detect`, and `beam` does not use it. */
SS_INLINE ss_complex_f64 ss_beam_circular_gain(double height, ss_complex_f64 az, ss_complex_f64 za)
{
    double element[4];
    ss_beam_element_pattern(az, za, element);
    const double ground = ss_beam_ground_plane_gain(height, za) /
                          ss_beam_ground_plane_gain(height, ss_complex_f64_of(1, 0));
    return ss_complex_f64_of(ground * (element[0] - element[3]) / 2,
                             ground * (element[1] + element[2]) / 2);
}

/* Gives the element pattern in the convention of the RTS, from the hour angle and the declination.
 * The north-south feed comes first, and the basis vectors are the sky's north and east. `latitude`
 * is in radians. */
SS_INLINE void ss_beam_rts_element_pattern(ss_complex_f64 az, ss_complex_f64 za, double latitude,
                                           double element[4])
{
    const ss_complex_f64 latitude_phasor = ss_phasor_rad_f64(latitude);
    /* `east` and `north` are components of the direction's unit vector, and x is
     * cos(declination) cos(hour angle). */
    const double east = za.im * az.im, north = za.im * az.re;
    const double x = za.re * latitude_phasor.re - north * latitude_phasor.im,
                 sin_dec = za.re * latitude_phasor.im + north * latitude_phasor.re;
    const double cos_dec = sqrt(x * x + east * east);
    const double cos_hour = cos_dec > 0 ? x / cos_dec : 1;
    const double sin_hour = cos_dec > 0 ? -east / cos_dec : 0;
    element[0] = latitude_phasor.re * cos_dec + latitude_phasor.im * sin_dec * cos_hour;
    element[1] = -latitude_phasor.im * sin_hour;
    element[2] = sin_dec * sin_hour;
    element[3] = cos_hour;
}

/* Returns the array factor of four elements in a line, at -1.5, -0.5, 0.5 and 1.5 spacings from its
 * centre. `half_step` is the phasor of the geometric phase across half a spacing. */
SS_INLINE ss_complex_f64 ss_beam_line_array_factor(const ss_complex_f64 weights[4],
                                                   ss_complex_f64 half_step)
{
    const ss_complex_f64 step = ss_cmul_f64(half_step, half_step);
    ss_complex_f64 sum = weights[3];
    for (int i = 2; i >= 0; i--)
        sum = ss_cmul_add_f64(sum, step, weights[i]);
    const ss_complex_f64 centring = ss_cmul_f64(step, half_step);
    return ss_cmul_f64(sum, ss_complex_f64_of(centring.re, -centring.im));
}

/* Returns the array factor of one feed. The sum runs eastward along each row of dipoles, and then
 * southward over the rows. */
SS_INLINE ss_complex_f64 ss_beam_array_factor(const ss_complex_f64 weights[SS_BEAM_DIPOLES],
                                              ss_complex_f64 east_half_step,
                                              ss_complex_f64 south_half_step)
{
    ss_complex_f64 rows[4];
    for (int row = 0; row < 4; row++)
        rows[row] = ss_beam_line_array_factor(&weights[4 * row], east_half_step);
    return ss_beam_line_array_factor(rows, south_half_step);
}

/* Gives a tile's Jones matrix. The RTS model keeps only the real parts, which is left to the
 * caller. */
SS_INLINE void ss_beam_analytic_jones(const ss_beam_analytic *model,
                                      const ss_beam_excitation *excitation,
                                      ss_beam_direction direction, double latitude,
                                      double jones[SS_BEAM_JONES_REALS])
{
    const ss_complex_f64 az = ss_phasor_rad_f64(direction.az), za = ss_phasor_rad_f64(direction.za);
    const ss_complex_f64 east = ss_phasor_rad_f64(model->spacing / 2 * za.im * az.im),
                         south = ss_phasor_rad_f64(-model->spacing / 2 * za.im * az.re);
    const ss_complex_f64 factors[SS_BEAM_FEEDS] = {
        ss_beam_array_factor(excitation->of[0], east, south),
        ss_beam_array_factor(excitation->of[1], east, south)};
    const double ground = ss_beam_ground_plane_gain(model->height, za);
    double element[4];
    if (model->rts)
        ss_beam_rts_element_pattern(az, za, latitude, element);
    else
        ss_beam_element_pattern(az, za, element);
    for (int i = 0; i < 4; i++) {
        jones[2 * i] = element[i] * ground * factors[i / 2].re;
        jones[2 * i + 1] = element[i] * ground * factors[i / 2].im;
    }
}
