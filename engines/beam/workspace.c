#include "engines/beam/workspace.h"

int ss_beam_buffer_matrices(bool f64, const ss_device_budget *budget)
{
    return (int)ss_max(SS_BEAM_DIPOLES * SS_BEAM_MIN_CHUNK_LENGTH,
                       (int64_t)(budget->buffer_bytes / 2 / (double)ss_beam_jones_bytes(f64)));
}

int ss_beam_chunk_length(int patterns, bool f64, const ss_device_budget *budget)
{
    const int64_t peak_key_limit = INT64_C(1) << ss_beam_peak_index_bits(f64);
    return (int)ss_min(ss_beam_buffer_matrices(f64, budget) / patterns, peak_key_limit);
}

/* Sorting pays if each direction reads the nodes of 16 patterns, and the directions are many and in
 * no useful order. Neighbouring pixels read the same nodes already. */
size_t ss_beam_sort_workspace_bytes(const ss_beam_engine *engine, const ss_beam_evaluate_args *eval)
{
    const ss_beam_directions *directions = &eval->directions;
    const bool sorts = engine->sorts_directions && eval->patterns.count > 1 &&
                       !directions->are_pixels && directions->count > SS_BEAM_SKY_PATCHES;
    return sorts ? sizeof *eval->sort_workspace * (directions->count + SS_BEAM_SKY_PATCHES) : 0;
}

double ss_beam_workspace_bytes(const ss_beam_workspace_spec *spec, const ss_device_budget *budget)
{
    /* A table is made only if it saves work, so this estimate gives it no more nodes than the
     * directions read. */
    enum { MAX_NODES_READ = SS_BEAM_MAX_SPLINE_WIDTH * SS_BEAM_MAX_SPLINE_WIDTH };
    const double max_matrices = ss_beam_buffer_matrices(spec->f64, budget);
    const double matrix_bytes = (double)ss_beam_jones_bytes(spec->f64);
    const double table_bytes =
        fmin(SS_BEAM_MAX_TABLE_BYTES, MAX_NODES_READ * matrix_bytes * spec->directions);
    /* A direction has two angles, a parallactic phasor and an index for sorting. */
    const double directions = fmin(spec->unit_directions, max_matrices) *
                              (2 * sizeof(double) + sizeof(ss_complex_f64) + sizeof(int32_t));
    const double values = fmin(spec->unit_directions * spec->patterns, max_matrices) * matrix_bytes;
    /* The two feeds' powers add a quarter to each Jones matrix. */
    const double outputs =
        fmin(spec->unit_directions * spec->tiles, max_matrices) * 1.25 * matrix_bytes;
    /* The excitations are kept twice on the host, and once on the device. */
    const double weights = 3 * spec->tiles * sizeof(ss_beam_excitation);
    /* A reduction has a buffer of powers, and five doubles for each direction: the sums and the
     * means of two feeds, and a temperature. */
    const double reduction =
        outputs + fmin(spec->unit_directions, max_matrices / SS_BEAM_DIPOLES) * 5 * sizeof(double);
    const double setup = values + (spec->has_tables ? spec->patterns * table_bytes : 0) + weights;
    return directions + (spec->stores ? outputs : 0) + (spec->reduces ? reduction : 0) +
           (spec->interpolates ? 2 * (setup + outputs) : setup);
}
