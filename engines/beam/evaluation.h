/* The arguments of the beam engine's kernels, and the item functions of its elementwise kernels.
 *
 * A pattern is a Jones matrix as a function of direction. It is either that of a whole tile, or one
 * of the 16 element patterns of which every tile is a weighted sum. All pointers are to device
 * memory. */
#pragma once

#include "core/kernel.h"
#include "engines/beam/analytic.h"
#include "engines/beam/spline.h"

#include <string.h>

/* Patterns that are ready on a device. patterns.h prepares them. */
typedef struct {
    int count; /* This is 1 for a whole tile, or SS_BEAM_DIPOLES for the element patterns. */
    bool f64;  /* The table, the values and the outputs are in f64, and otherwise in f32. */

    ss_beam_analytic analytic;
    /* The excitations [pattern] of an analytic model. This is NULL for the FEE model. */
    const ss_beam_excitation *excitations;

    /* The highest degree N of the FEE model's spherical waves. This member and those below are only
     * for that model. */
    int degree;
    /* The Fourier series [pattern][m][k]. They are prefiltered if there is a table. */
    const ss_beam_harmonic *series;
    ss_beam_spline spline;
    /* The series summed at the zenith angle of each row of the table, as [row][pattern][m]. */
    ss_beam_harmonic *row_harmonics;
    /* The spline table, or NULL if the series are summed directly. */
    void *table;
} ss_beam_patterns;

/* A GPU sorts directions into this many patches of sky. */
enum { SS_BEAM_SKY_PATCHES = 1 << 14 };

/* The patterns, the directions in which they are evaluated, and where their values go. */
typedef struct {
    ss_beam_patterns patterns;
    ss_beam_directions directions;
    void *values; /* The Jones matrices [direction][pattern]. */
    /* Room for sorting the directions: an index for each direction, and then a counter for each
     * patch of sky. If it is NULL, they are not sorted. */
    int32_t *sort_workspace;
} ss_beam_evaluate_args;

/* These two read and write one number of an array in either precision. */
SS_INLINE double ss_beam_load_real(const void *reals, size_t index, bool f64)
{
    return f64 ? ((const double *)reals)[index] : ((const float *)reals)[index];
}

SS_INLINE void ss_beam_store_real(void *reals, size_t index, bool f64, double value)
{
    if (f64)
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

SS_INLINE void ss_beam_store_jones(void *matrices, size_t index, bool f64, const double *jones)
{
    for (int i = 0; i < SS_BEAM_JONES_REALS; i++)
        ss_beam_store_real(matrices, index * SS_BEAM_JONES_REALS + i, f64, jones[i]);
}

/* Computes one item of `row_harmonics`. This is the first of the two kernels that make a table. */
SS_INLINE void ss_beam_row_harmonics_item(const ss_beam_patterns *patterns, uint32_t item)
{
    uint32_t row = item;
    const int m = ss_take_index(&row, patterns->degree + 1),
              pattern = ss_take_index(&row, patterns->count);
    patterns->row_harmonics[item] = ss_beam_harmonic_at(
        patterns->series + pattern * ss_beam_series_terms(patterns->degree), patterns->degree, m,
        ss_phasor_rad_f64(ss_beam_node_angle(patterns->spline.za, (int)row)));
}

/* Computes one Jones matrix of `table`, by summing its row's harmonics at its azimuth. */
SS_INLINE void ss_beam_table_item(const ss_beam_patterns *patterns, uint32_t item)
{
    uint32_t row = item;
    const int pattern = ss_take_index(&row, patterns->count);
    const int column = ss_take_index(&row, ss_beam_spline_columns(&patterns->spline));
    double jones[SS_BEAM_JONES_REALS] = {0};
    ss_beam_add_harmonics(patterns->row_harmonics +
                              (size_t)(row * patterns->count + pattern) * (patterns->degree + 1),
                          patterns->degree, ss_beam_node_angle(patterns->spline.az, column), jones);
    ss_beam_store_jones(patterns->table, item, patterns->f64, jones);
}

/* Computes one Jones matrix of `values` without a table. It is zero below the horizon. */
SS_INLINE void ss_beam_evaluate_directly_item(const ss_beam_evaluate_args *eval, uint32_t item)
{
    const ss_beam_patterns *patterns = &eval->patterns;
    uint32_t direction = item;
    const int pattern = ss_take_index(&direction, patterns->count);
    const ss_beam_direction angles = {eval->directions.az[direction],
                                      eval->directions.za[direction]};
    double jones[SS_BEAM_JONES_REALS] = {0};
    if (ss_beam_is_visible(angles.za) && patterns->excitations)
        ss_beam_analytic_jones(&patterns->analytic, &patterns->excitations[pattern], angles,
                               eval->directions.latitude, jones);
    else if (ss_beam_is_visible(angles.za))
        ss_beam_add_series(patterns->series + pattern * ss_beam_series_terms(patterns->degree),
                           patterns->degree, angles, jones);
    ss_beam_store_jones(eval->values, item, patterns->f64, jones);
}

/* The tiles that are formed from the patterns' values, and where their outputs go. Weights and
 * outputs have the precision of the patterns. */
typedef struct {
    int tiles;
    /* The complex weights [tile][feed][dipole], or NULL if the one pattern is the tile itself. */
    const void *weights;
    bool real_part;  /* Drop the imaginary parts, as the RTS model does. */
    bool iau_order;  /* Reverse the four elements of each Jones matrix. */
    void *jones;     /* The Jones matrices [tile][direction], or NULL. */
    void *power;     /* The powers [tile][direction][feed], or NULL. */
    uint64_t *peaks; /* Each tile's greatest peak key so far. The caller starts them at zero. */
    /* The directions from one tile's outputs to the next tile's, or 0 for the chunk's own count. */
    size_t pitch;
} ss_beam_form_args;

SS_INLINE size_t ss_beam_form_pitch(const ss_beam_evaluate_args *eval,
                                    const ss_beam_form_args *form)
{
    return form->pitch ? form->pitch : (size_t)eval->directions.count;
}

/* The outputs of tiles that have been formed in a chunk with these zenith angles. */
typedef struct {
    ss_beam_form_args form; /* Its pitch is not 0. */
    const double *za;
    bool f64;
} ss_beam_blank_args;

/* Sets all tiles' outputs in one direction to NaN, if that is a pixel off the sphere. */
SS_INLINE void ss_beam_blank_item(const ss_beam_blank_args *args, uint32_t direction)
{
    const ss_beam_form_args *form = &args->form;
    for (int tile = 0; isnan(args->za[direction]) && tile < form->tiles; tile++) {
        const size_t index = tile * form->pitch + direction;
        for (int i = 0; form->jones && i < SS_BEAM_JONES_REALS; i++)
            ss_beam_store_real(form->jones, index * SS_BEAM_JONES_REALS + i, args->f64, NAN);
        for (int i = 0; form->power && i < SS_BEAM_FEEDS; i++)
            ss_beam_store_real(form->power, index * SS_BEAM_FEEDS + i, args->f64, NAN);
    }
}

/* Two arrays of Jones matrices. An item is one of their real numbers. */
typedef struct {
    void *sum;
    const void *more;
    bool f64;
} ss_beam_add_args;

SS_INLINE void ss_beam_add_item(const ss_beam_add_args *args, uint32_t item)
{
    ss_beam_store_real(args->sum, item, args->f64,
                       ss_beam_load_real(args->sum, item, args->f64) +
                           ss_beam_load_real(args->more, item, args->f64));
}

/* A peak key lets one integer maximum find a beam's peak, in any order. Its high bits are the
 * leading bits of the power, summed over both feeds. Its low bits are the complement of a
 * direction's index in the chunk, so that the first of equal powers wins. An f32 power is kept
 * whole, and an f64 power to 3e-10 of its value. ss_beam_peak_key in feeds_real.inc makes a key.
 *
 * This function returns the number of low bits, and the next two take a key apart. */
SS_INLINE int ss_beam_peak_index_bits(bool f64)
{
    return f64 ? 21 : 32;
}

SS_INLINE int ss_beam_peak_direction(uint64_t key, bool f64)
{
    return (int)(~key & ((UINT64_C(1) << ss_beam_peak_index_bits(f64)) - 1));
}

SS_INLINE double ss_beam_peak_power(uint64_t key, bool f64)
{
    const uint64_t f64_bits = key >> ss_beam_peak_index_bits(true)
                                         << (ss_beam_peak_index_bits(true) - 1);
    const uint32_t f32_bits = (uint32_t)(key >> ss_beam_peak_index_bits(false));
    double as_f64;
    float as_f32;
    memcpy(&as_f64, &f64_bits, sizeof as_f64);
    memcpy(&as_f32, &f32_bits, sizeof as_f32);
    return f64 ? as_f64 : as_f32;
}

/* A tile's peak in the chunks so far. */
typedef struct {
    double power;                /* The sum of both feeds' powers. */
    uint64_t number;             /* The number of its direction within the point. */
    ss_beam_direction direction; /* This is set only for listed directions. */
} ss_beam_running_peak;

typedef struct {
    ss_beam_directions directions; /* The chunk that the keys belong to. */
    bool f64;
    bool is_first; /* No chunk came before, so `peaks` holds nothing yet. */
    uint64_t *keys;
    ss_beam_running_peak *peaks;
} ss_beam_gather_args;

/* Merges one tile's key into its peak, and clears the key for the next chunk. Of equal peaks, the
 * earlier one is kept. */
SS_INLINE void ss_beam_gather_item(const ss_beam_gather_args *args, uint32_t tile)
{
    const uint64_t key = args->keys[tile];
    const int index = ss_beam_peak_direction(key, args->f64);
    ss_beam_running_peak peak = {
        ss_beam_peak_power(key, args->f64), args->directions.first + index, {0, 0}};
    if (args->directions.kind == SS_BEAM_LISTED) {
        peak.direction.az = args->directions.az[index];
        peak.direction.za = args->directions.za[index];
    }
    if (args->is_first || peak.power > args->peaks[tile].power)
        args->peaks[tile] = peak;
    args->keys[tile] = 0;
}
