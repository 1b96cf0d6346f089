/* The centres of HEALPix pixels, after Gorski et al. 2005. The sphere has 12 nside^2 pixels of
 * equal area, on the rings 1 to 4 nside - 1 of constant latitude, which count from the north pole.
 */
#pragma once

#include "math/complex.h"

/* A point of a map with this nside has fewer than SS_BEAM_MAX_DIRECTIONS. */
enum { SS_BEAM_MAX_NSIDE = 1 << 23 };

typedef struct {
    int64_t nside;
    bool nested; /* The ordering is NESTED, which needs a power of 2 as nside, and else RING. */
} ss_beam_healpix;

typedef struct {
    ss_complex_f64 colatitude; /* Its cosine and its sine. */
    double longitude;          /* In radians, from -pi / 4 to 2 pi. */
} ss_beam_pixel_centre;

/* Returns a quarter of the pixels of a ring. */
SS_INLINE int64_t ss_beam_ring_quarter(int64_t nside, int64_t ring)
{
    return ss_min(nside, ss_min(ring, 4 * nside - ring));
}

/* Returns the point of a ring that lies this many half pixels from longitude 0. */
SS_INLINE ss_beam_pixel_centre ss_beam_on_ring(int64_t nside, int64_t ring, int64_t half_pixels)
{
    const double n = (double)nside, quarter = (double)ss_beam_ring_quarter(nside, ring);
    /* `depth` is 1 - |cos(colatitude)|, which keeps its digits near the poles. */
    const double depth = quarter < n ? quarter * quarter / (3 * n * n)
                                     : 1 - fabs((double)(2 * nside - ring)) * 2 / (3 * n);
    const ss_beam_pixel_centre centre = {
        ss_complex_f64_of(ring > 2 * nside ? depth - 1 : 1 - depth, sqrt(depth * (2 - depth))),
        (double)half_pixels * (SS_PI / 4) / quarter};
    return centre;
}

/* Returns the ring of a pixel in a polar cap, where 2 i (i - 1) pixels come before ring i. */
SS_INLINE int64_t ss_beam_cap_ring(int64_t pixel)
{
    return (1 + (int64_t)sqrt((double)(1 + 2 * pixel))) / 2;
}

SS_INLINE ss_beam_pixel_centre ss_beam_ring_centre(int64_t nside, int64_t pixel)
{
    const int64_t cap = 2 * nside * (nside - 1), from_end = 12 * nside * nside - 1 - pixel;
    if (pixel < cap) {
        const int64_t ring = ss_beam_cap_ring(pixel);
        return ss_beam_on_ring(nside, ring, 2 * (pixel - 2 * ring * (ring - 1)) + 1);
    }
    if (from_end < cap) {
        const int64_t ring = ss_beam_cap_ring(from_end);
        return ss_beam_on_ring(nside, 4 * nside - ring, 2 * (2 * ring * (ring + 1) - from_end) - 1);
    }
    /* Between the caps, every second ring starts half a pixel from longitude 0. */
    const int64_t row = (pixel - cap) / (4 * nside);
    return ss_beam_on_ring(nside, nside + row, 2 * (pixel - cap - 4 * nside * row) + 1 - row % 2);
}

/* The sphere has 12 faces, in three rows of four. Within its face, a pixel's number interleaves the
 * bits of its distances x and y from the face's southern corner. */
SS_INLINE ss_beam_pixel_centre ss_beam_nested_centre(int64_t nside, int64_t pixel)
{
    const int64_t face = pixel / (nside * nside);
    int64_t x = 0, y = 0;
    for (int64_t rest = pixel - face * nside * nside, bit = 1; rest; rest /= 4, bit *= 2) {
        x += bit * (rest & 1);
        y += bit * (rest >> 1 & 1);
    }
    const int64_t ring = (face / 4 + 2) * nside - x - y - 1;
    const int64_t eighths = 2 * (face % 4) + (face / 4 != 1); /* The longitude of the face. */
    return ss_beam_on_ring(nside, ring, eighths * ss_beam_ring_quarter(nside, ring) + x - y);
}

SS_INLINE ss_beam_pixel_centre ss_beam_healpix_centre(ss_beam_healpix map, uint64_t pixel)
{
    return map.nested ? ss_beam_nested_centre(map.nside, (int64_t)pixel)
                      : ss_beam_ring_centre(map.nside, (int64_t)pixel);
}
