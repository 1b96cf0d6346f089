/* The zenithal projections of FITS images, from a pixel back to the sphere, after Calabretta and
 * Greisen 2002. Nearly every radio image has one of them. */
#pragma once

#include "engines/beam/vector.h"

typedef enum { SS_BEAM_SIN, SS_BEAM_TAN, SS_BEAM_STG, SS_BEAM_ZEA, SS_BEAM_ARC } ss_beam_zenithal;

/* The point (x, y) of a pixel in the plane of projection is, in radians,
 *
 *     first_pixel + column * per_column + row * per_row
 *
 * where the column and the row count from 0. */
typedef struct {
    ss_beam_zenithal code;
    uint64_t columns;
    double first_pixel[2], per_column[2], per_row[2];
    double slant[2]; /* The parameters xi and eta of a slanted SIN projection, which are often 0. */
} ss_beam_projection;

/* A pixel that only rounding has put outside the rim of a projection stays on the sphere. */
#define SS_BEAM_RIM_SLACK 1e-13

/* Returns the root of a number that is negative outside the rim, where the result is NaN. */
SS_INLINE double ss_beam_root_within_rim(double square)
{
    return square < -SS_BEAM_RIM_SLACK ? NAN : sqrt(fmax(square, 0.0));
}

/* A point at the depth d below the plane is projected to (x, y) + d * slant. Of the two points of
 * the sphere with that image, this returns the nearer. */
SS_INLINE ss_beam_vector ss_beam_from_sin(double x, double y, const double slant[2])
{
    const double a = 1 + slant[0] * slant[0] + slant[1] * slant[1],
                 b = 1 + slant[0] * x + slant[1] * y, c = x * x + y * y;
    const double depth = c / (b + ss_beam_root_within_rim(b * b - a * c));
    return ss_beam_vector_of(x - slant[0] * depth, y - slant[1] * depth, 1 - depth);
}

/* Returns the unit vector of a pixel, or NaNs if it is off the sphere. The first two components lie
 * along the plane's x and y, and the third points to the centre of the projection. */
SS_INLINE ss_beam_vector ss_beam_deproject(const ss_beam_projection *projection, uint64_t pixel)
{
    const uint64_t row = pixel / projection->columns, column = pixel - row * projection->columns;
    double plane[2];
    for (int i = 0; i < 2; i++)
        plane[i] = projection->first_pixel[i] + (double)column * projection->per_column[i] +
                   (double)row * projection->per_row[i];
    const double x = plane[0], y = plane[1], square = x * x + y * y;
    if (projection->code == SS_BEAM_SIN)
        return ss_beam_from_sin(x, y, projection->slant);
    double scale, height; /* The vector is (scale x, scale y, height). */
    if (projection->code == SS_BEAM_TAN) {
        scale = height = 1 / sqrt(1 + square);
    } else if (projection->code == SS_BEAM_STG) {
        scale = 4 / (4 + square);
        height = 2 * scale - 1;
    } else if (projection->code == SS_BEAM_ZEA) {
        scale = ss_beam_root_within_rim(1 - square / 4);
        height = 1 - square / 2;
    } else {
        const double radius = sqrt(square);
        scale = radius > SS_PI + SS_BEAM_RIM_SLACK ? NAN : radius > 0 ? sin(radius) / radius : 1;
        height = cos(radius);
    }
    return ss_beam_vector_of(scale * x, scale * y, isnan(scale) ? NAN : height);
}
