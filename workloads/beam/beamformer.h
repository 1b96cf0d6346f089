/* The beamformer computes one unit: the beams of all tiles at one frequency, in a range of
 * directions. It cuts the unit into chunks, sends them through the engine, and writes the outputs.
 * It is not the tile's own analog beamformer, after which the beamformer delays are named.
 *
 * Tiles with the same excitation have the same beam, so only the unique tiles are computed. */
#pragma once

#include "engines/beam/workspace.h"
#include "workloads/beam/direction_loader.h"
#include "workloads/beam/model.h"

typedef struct {
    double power; /* The sum of both feeds' powers. */
    ss_beam_direction direction;
} ss_beam_peak;

/* A unit's partial result. */
typedef struct {
    /* The number of directions below the horizon. Only units of the first frequency count them. */
    uint64_t below_horizon;
    /* The peak of each tile. If the point sums over the sky, each tile's sums follow them. */
    ss_beam_peak peaks[];
} ss_beam_partial;

static inline ss_beam_sky_sums *ss_beam_partial_sums(const ss_beam_partial *partial, int tiles)
{
    return (ss_beam_sky_sums *)(partial->peaks + tiles);
}

/* Up to this many unique tiles get a pattern each. If there are more, it is cheaper to evaluate the
 * 16 element patterns and to form every tile as their weighted sum. */
enum { SS_BEAM_MAX_UNIQUE_TILES = SS_BEAM_DIPOLES };

/* What the beamformer holds for one term of ss_beam_frequency_terms. */
typedef struct {
    ss_bytes excitations; /* The ss_beam_excitation of each tile, times the term's weight. */
    /* The pattern of each unique tile. If there are too many, set 0 has the element patterns. */
    ss_beam_pattern_set pattern_sets[SS_BEAM_MAX_UNIQUE_TILES];
    ss_buffer weights; /* The excitations on the device, for summing element patterns. */
    ss_buffer values;  /* The patterns' values in a chunk. */
    ss_buffer jones;   /* The term's part of some tiles' Jones matrices, if there are two terms. */
} ss_beam_term;

/* Initialise a beamformer to {0}. */
typedef struct {
    ss_beam_params params; /* The point's parameters, with the default frequencies filled in. */
    ss_beam_observation observation;
    ss_beam_model model;
    ss_beam_tiles tiles;
    ss_beam_loader directions;

    ss_device *device;
    const ss_beam_engine *engine;

    /* The per-frequency set-up, which frequency_setup.h makes. */
    size_t prepared_frequency; /* The index of its frequency plus 1, or 0 if there is no set-up. */
    int unique_count;          /* The number of unique tiles, or 0 if there are too many. */
    int unique_tiles[SS_BEAM_MAX_UNIQUE_TILES]; /* The first tile with each excitation. */
    int term_count;
    ss_beam_term terms[SS_BEAM_MAX_TERMS];

    /* The buffers of a chunk. */
    ss_buffer sort_workspace, jones, power;
    /* The uint64_t key and the ss_beam_running_peak of each beam that is computed. They stay on the
     * device until the unit ends. */
    ss_buffer peak_keys, peaks;
    ss_buffer term_keys; /* It takes the keys of single terms, which are never read. */
    /* The buffers of reductions.h. */
    ss_buffer shares, mean_sums, mean, sky_sums;
    /* Each has its own room on the host, because a unit queues all three uploads before it waits.
     */
    ss_bytes host_peaks, host_shares, host_sums;
    /* Room for the `jones` and the `power` of a box with several frequencies. */
    ss_buffer assembled[SS_BEAM_POWER + 1];
} ss_beamformer;

/* The part of a unit that the beamformer is computing. */
typedef struct {
    uint64_t first, count; /* The range of directions. */
    bool records; /* The unit counts its directions below the horizon, and stores any angles. */
    ss_sink *sink;
} ss_beam_unit;

/* Checks a point's parameters, opens its files, and makes it the point that is computed. */
ss_status ss_beamformer_select(ss_beamformer *self, const ss_beam_params *params, uint64_t seed,
                               ss_error *err);

/* Estimates the bytes of memory for units of `batch` directions. */
double ss_beamformer_memory_bytes(const ss_beamformer *self, uint64_t batch,
                                  const ss_device_budget *budget);

/* Computes the directions of `box` at its first frequency. `partial` comes zeroed, or as the
 * directions before have left it. */
ss_status ss_beamformer_run_unit(ss_beamformer *self, ss_device *device, const ss_box *box,
                                 ss_beam_partial *partial, ss_sink *sink, ss_error *err);

void ss_beamformer_release(ss_beamformer *self);
