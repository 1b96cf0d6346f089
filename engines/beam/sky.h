/* The kernels that turn a chunk of directions on the sky into azimuths and zenith angles. All
 * pointers are to device memory. A pixel that is off the sphere gets angles of NaN. */
#pragma once

#include "engines/beam/import.h"
#include "engines/beam/projection.h"

typedef struct {
    ss_beam_site site; /* It is prepared for the frame of the sources. */
    ss_beam_projection projection;
    ss_beam_healpix map;
    ss_beam_import_target target;
} ss_beam_sky_args;

/* The chunk's angles come as right ascensions and declinations in radians, and are replaced. */
SS_INLINE void ss_beam_turn_item(const ss_beam_sky_args *args, uint32_t item)
{
    const ss_beam_directions *chunk = &args->target.directions;
    ss_beam_keep_direction(&args->target, item,
                           ss_beam_observe_j2000(&args->site, chunk->az[item], chunk->za[item]));
}

/* The directions are the pixels of an image with `projection`. */
SS_INLINE void ss_beam_image_pixel_item(const ss_beam_sky_args *args, uint32_t item)
{
    const ss_beam_vector source =
        ss_beam_deproject(&args->projection, args->target.directions.first + item);
    ss_beam_keep_direction(&args->target, item, ss_beam_observe(&args->site, source));
}

/* The directions are the pixels of `map`. */
SS_INLINE void ss_beam_map_pixel_item(const ss_beam_sky_args *args, uint32_t item)
{
    const ss_beam_pixel_centre centre =
        ss_beam_healpix_centre(args->map, args->target.directions.first + item);
    const ss_beam_vector source = ss_beam_vector_at(
        centre.longitude, ss_complex_f64_of(centre.colatitude.im, centre.colatitude.re));
    ss_beam_keep_direction(&args->target, item, ss_beam_observe(&args->site, source));
}
