#include "workloads/beam/frequency_setup.h"

static const ss_beam_excitation *excitation_of(const ss_beam_term *term, int tile)
{
    return (const ss_beam_excitation *)term->excitations.data + tile;
}

int ss_beamformer_unique_index(const ss_beamformer *self, int tile)
{
    int unique = 0;
    while (unique < self->unique_count &&
           !ss_beam_same_excitation(excitation_of(self->terms, tile),
                                    excitation_of(self->terms, self->unique_tiles[unique])))
        unique++;
    return unique;
}

static void find_unique_tiles(ss_beamformer *self)
{
    self->unique_count = 0;
    for (int tile = 0; tile < self->tiles.count; tile++) {
        if (ss_beamformer_unique_index(self, tile) < self->unique_count)
            continue;
        if (self->unique_count == SS_BEAM_MAX_UNIQUE_TILES) {
            self->unique_count = 0;
            return;
        }
        self->unique_tiles[self->unique_count++] = tile;
    }
}

/* Copies all tiles' excitations to the device, in the job's precision. */
static ss_status upload_weights(ss_beamformer *self, ss_beam_term *term, ss_error *err)
{
    const double *parts = (const double *)term->excitations.data;
    const size_t count = term->excitations.size / sizeof *parts;
    if (ss_beam_is_f64(&self->params))
        return ss_buffer_upload(self->device, &term->weights, parts, term->excitations.size, err);
    ss_bytes weights_f32 = {0};
    if (ss_bytes_resize(&weights_f32, count * sizeof(float), err))
        return err->status;
    for (size_t i = 0; i < count; i++)
        ((float *)weights_f32.data)[i] = (float)parts[i];
    const ss_status status =
        ss_buffer_upload(self->device, &term->weights, weights_f32.data, weights_f32.size, err);
    ss_bytes_free(&weights_f32);
    return status;
}

static ss_status prepare_patterns(ss_beamformer *self, ss_beam_term *term, int set, int first_tile,
                                  int tiles, ss_error *err)
{
    const ss_beam_pattern_spec spec = {excitation_of(term, first_tile), tiles,
                                       ss_beam_is_f64(&self->params),
                                       (double)self->directions.source.count};
    return ss_beam_pattern_set_prepare(&term->pattern_sets[set], self->device, self->engine,
                                       &self->model.at_frequency, &spec, err);
}

/* The first term decides which tiles are unique. */
static ss_status prepare_term(ss_beamformer *self, ss_beam_term *term, double hz, double weight,
                              ss_error *err)
{
    if (ss_beam_model_set_frequency(&self->model, hz, err) ||
        ss_bytes_resize(&term->excitations, self->tiles.count * sizeof(ss_beam_excitation), err))
        return err->status;
    for (int i = 0; i < self->tiles.count; i++) {
        const ss_beam_tile tile = ss_beam_tiles_at(&self->tiles, i);
        ((ss_beam_excitation *)term->excitations.data)[i] =
            ss_beam_model_excitation(&self->model, &tile, weight);
    }
    if (term == self->terms)
        find_unique_tiles(self);
    for (int unique = 0; unique < self->unique_count; unique++)
        if (prepare_patterns(self, term, unique, self->unique_tiles[unique], 1, err))
            return err->status;
    if (!self->unique_count && (upload_weights(self, term, err) ||
                                prepare_patterns(self, term, 0, 0, self->tiles.count, err)))
        return err->status;
    return SS_OK;
}

ss_status ss_beamformer_set_frequency(ss_beamformer *self, size_t frequency, ss_error *err)
{
    if (self->prepared_frequency == frequency + 1)
        return SS_OK;
    self->prepared_frequency = 0;
    const ss_beam_frequency_terms terms =
        ss_beam_model_terms(&self->model, self->params.frequencies_hz.items[frequency]);
    self->term_count = terms.count;
    for (int i = 0; i < terms.count; i++)
        if (prepare_term(self, &self->terms[i], terms.hz[i], terms.weights[i], err))
            return err->status;
    self->prepared_frequency = frequency + 1;
    return SS_OK;
}
