/* Fading by a sum of sinusoids. The gain of a path at sample n is a sum of rays, each with a weight
 * w and a Doppler shift f in cycles per sample:
 *
 *     g(n) = sum over rays of w exp(2 pi i f n)
 *
 * Diffuse ray r of N has a Gaussian weight for each link, so g is exactly Rayleigh. It arrives from
 * the angle pi (r + U) / N, with U uniform between 0 and 1, so g has exactly Jakes's
 * autocorrelation. The last ray is the specular (line-of-sight) one. It is zero except on path 0,
 * and has one phase for all links. A link is a pair of a transmit and a receive antenna. */
#pragma once

#include "engines/channel/span.h"
#include "math/box_muller.h"

/* A path's number takes 8 bits of the position of its Philox draws. */
enum { SS_CHANNEL_MAX_PATHS = 256 };

/* The statistics from which the rays are drawn. */
typedef struct {
    uint64_t seed;
    int tx, rx, paths; /* The numbers of transmit antennas, receive antennas and paths. */
    int rays;          /* The number of rays in a path: N diffuse rays, then the specular one. */
    float diffuse[SS_CHANNEL_MAX_PATHS]; /* The RMS of each path's diffuse part. */
    float specular;                      /* The amplitude of the specular ray. */
    bool fixed_phase;                    /* The specular ray's phase is 0 instead of random. */
    /* The specular ray arrives at 90 degrees to the motion instead of 45, so it has no Doppler
     * shift. */
    bool from_side;
    double doppler; /* The maximum Doppler shift, in cycles per sample. */
} ss_channel_fading;

/* The rays of a range of realizations, which are also the arguments of the `draw_rays` kernel. */
typedef struct {
    ss_channel_fading fading;
    uint64_t first_realization;
    ss_complex *weights; /* The weights, as [realization][rx][tx][ray][path]. */
    /* The Doppler shifts in cycles per sample, as [realization][ray][path]. All links share
     * them. */
    double *frequencies;
} ss_channel_rays;

/* Returns the number of rays in all paths of one link. */
SS_INLINE int ss_channel_link_rays(const ss_channel_fading *fading)
{
    return fading->rays * fading->paths;
}

/* Returns a ray's Philox draw. Words 0 and 1 give its weight, and word 2 its angle of arrival. Word
 * 3 of a realization's first draw gives the specular ray's phase. */
SS_INLINE ss_random_bits ss_channel_ray_draw(const ss_channel_rays *rays, uint32_t realization,
                                             int rx, int tx, int ray, int path)
{
    return ss_random(rays->fading.seed, SS_RANDOM_RAYS, rays->first_realization + realization,
                     ss_channel_draw_position(rx, (int64_t)tx << 32 | ray << 8 | path));
}

/* Draws the rays. An item is a weight, and the items of a realization's first link also write the
 * Doppler shifts. */
SS_INLINE void ss_channel_rays_item(const ss_channel_rays *args, uint32_t item)
{
    const ss_channel_fading *fading = &args->fading;
    /* Taking the other indices off the item's number leaves its realization. */
    uint32_t realization = item;
    const int path = ss_take_index(&realization, fading->paths);
    const int ray = ss_take_index(&realization, fading->rays), diffuse_rays = fading->rays - 1;
    const int tx = ss_take_index(&realization, fading->tx);
    const int rx = ss_take_index(&realization, fading->rx);
    double angle = fading->from_side ? SS_PI / 2 : SS_PI / 4;
    if (ray < diffuse_rays) {
        const ss_random_bits draw = ss_channel_ray_draw(args, realization, rx, tx, ray, path);
        args->weights[item] = ss_cscale(ss_box_muller(draw.v[0], draw.v[1]),
                                        fading->diffuse[path] / sqrtf((float)diffuse_rays));
        angle = SS_PI * (ray + (draw.v[2] + 0.5) * 0x1p-32) / diffuse_rays;
    } else if (path == 0 && fading->specular > 0 && !fading->fixed_phase) {
        const ss_random_bits draw = ss_channel_ray_draw(args, realization, 0, 0, 0, 0);
        args->weights[item] = ss_cscale(ss_phasor_cycles(draw.v[3] * 0x1p-32), fading->specular);
    } else {
        args->weights[item] = ss_complex_of(path == 0 ? fading->specular : 0, 0);
    }
    if (rx == 0 && tx == 0)
        args->frequencies[((size_t)realization * fading->rays + ray) * fading->paths + path] =
            fading->doppler > 0 ? fading->doppler * cos(angle) : 0;
}

/* The arguments of the `correlate` kernel, which mixes the diffuse weights along one antenna axis.
 * Running it along both axes gives the Kronecker correlation. An item is a weight. */
typedef struct {
    int rays, paths;
    int antennas, stride; /* The length of the axis, and its stride in the weights. */
    const float *factor;  /* The lower Cholesky factor of the correlation, as [antenna][antenna]. */
    const ss_complex *from;
    ss_complex *to;
} ss_channel_correlate_args;

SS_INLINE void ss_channel_correlate_item(const ss_channel_correlate_args *args, uint32_t item)
{
    const int antenna = (int)(item / (uint32_t)args->stride % (uint32_t)args->antennas);
    const ss_complex *from = args->from + item - (size_t)antenna * args->stride;
    ss_complex sum = {0, 0};
    for (int i = 0; i <= antenna; i++)
        sum = ss_cscale_add(from[(size_t)i * args->stride],
                            args->factor[antenna * args->antennas + i], sum);
    const bool specular =
        item / (uint32_t)args->paths % (uint32_t)args->rays == (uint32_t)args->rays - 1;
    args->to[item] = specular ? args->from[item] : sum;
}

/* Returns a path's gain at a sample. `link` is an index into [realization][rx][tx]. */
SS_INLINE ss_complex ss_channel_path_gain(const ss_channel_rays *rays, uint32_t link, int path,
                                          double sample)
{
    const ss_channel_fading *fading = &rays->fading;
    const ss_complex *weights = rays->weights + (size_t)link * ss_channel_link_rays(fading);
    const double *frequencies =
        rays->frequencies +
        (size_t)(link / (uint32_t)(fading->rx * fading->tx)) * ss_channel_link_rays(fading);
    ss_complex sum = {0, 0};
    for (int at = path; at < ss_channel_link_rays(fading); at += fading->paths)
        sum = ss_cmul_add(weights[at], ss_phasor_cycles(frequencies[at] * sample), sum);
    return sum;
}

/* The arguments of the `sample_gains` kernel, which evaluates the path gains at evenly spaced
 * samples. An item is one gain of [realization][rx][tx][path][time]. */
typedef struct {
    ss_channel_rays rays;
    int64_t spacing, times; /* The gains are taken at `times` samples, `spacing` apart. */
    int64_t first_item;     /* The position of gains[0] in the whole array. */
    ss_complex *gains;
} ss_channel_sample_gains_args;

SS_INLINE void ss_channel_sample_gains_item(const ss_channel_sample_gains_args *args, uint32_t item)
{
    const ss_channel_fading *fading = &args->rays.fading;
    const double sample = (double)((args->first_item + item) % args->times * args->spacing);
    uint32_t link = (uint32_t)((args->first_item + item) / args->times);
    const int path = ss_take_index(&link, fading->paths);
    args->gains[item] = ss_channel_path_gain(&args->rays, link, path, sample);
}
