/* The device memory that the beam engine works in, and how many directions fit it. A caller cuts
 * its directions into chunks of that length. No result depends on where the cuts fall. */
#pragma once

#include "engines/beam/engine.h"

/* On every device a chunk holds at least this many directions, even for the 16 element patterns. */
enum { SS_BEAM_MIN_CHUNK_LENGTH = 1 << 15 };

/* Returns the number of Jones matrices in a buffer. There are two such buffers, one for the
 * patterns' values and one for the tiles' outputs, and each takes half of the budget. */
int ss_beam_buffer_matrices(bool f64, const ss_device_budget *budget);

/* Returns the greatest number of directions in a chunk, for this number of patterns. */
int ss_beam_chunk_length(int patterns, bool f64, const ss_device_budget *budget);

/* Returns the bytes that `eval->sort_workspace` should have, or 0 if it should be NULL because the
 * back end gains nothing by sorting these directions. */
size_t ss_beam_sort_workspace_bytes(const ss_beam_engine *engine,
                                    const ss_beam_evaluate_args *eval);

/* The sizes that decide how much memory the engine needs. */
typedef struct {
    double tiles;
    double patterns;        /* The greatest number of patterns that are kept at once. */
    double directions;      /* The number of all directions, which decides a table's size. */
    double unit_directions; /* The number of directions that are asked for at a time. */
    bool f64;
    bool has_tables;   /* The model is FEE, whose patterns may get spline tables. */
    bool stores;       /* Jones matrices or powers are wanted, besides the peaks. */
    bool reduces;      /* The powers are averaged over the tiles, or summed over the sky. */
    bool interpolates; /* The Jones matrices are interpolated between two frequencies. */
} ss_beam_workspace_spec;

/* Estimates the bytes of all the engine's buffers on a device with this budget. */
double ss_beam_workspace_bytes(const ss_beam_workspace_spec *spec, const ss_device_budget *budget);
