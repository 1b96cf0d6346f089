#include "workloads/beam/tile_group.h"

#include "workloads/beam/peaks.h"

static const ss_beam_patterns *patterns_of(const ss_beamformer *self, const ss_beam_term *term,
                                           const ss_beam_tile_group *group)
{
    return &term->pattern_sets[self->unique_count ? group->first : 0].patterns;
}

/* The fused kernel computes Sobol directions itself, but not their parallactic angles. */
static bool needs_loaded_angles(const ss_beamformer *self, const ss_beam_patterns *patterns)
{
    return self->directions.chunk.kind != SS_BEAM_SOBOL || self->params.parallactic ||
           self->term_count > 1 || !self->engine->can_fuse(self->device, patterns);
}

int ss_beam_group_chunk_length(const ss_beamformer *self, const ss_beam_tile_group *group)
{
    /* A chunk that needs no buffers is limited only by the kernel's 32-bit indices. */
    enum { WITHOUT_BUFFERS = 1 << 28 };
    const ss_beam_patterns *patterns = patterns_of(self, self->terms, group);
    return needs_loaded_angles(self, patterns) || ss_beam_stores(&self->params)
               ? ss_beam_chunk_length(patterns->count, patterns->f64,
                                      ss_device_budget_of(self->device))
               : WITHOUT_BUFFERS;
}

/* Computes one term of the group's beams. `form` comes without the weights. */
static ss_status form_term(ss_beamformer *self, ss_beam_term *term, const ss_beam_tile_group *group,
                           ss_beam_form_args form, ss_error *err)
{
    const ss_beam_patterns *patterns = patterns_of(self, term, group);
    /* This is the size of one tile's weights on the device, where they have the job's precision. */
    const size_t weight_bytes = sizeof(ss_beam_excitation) / (patterns->f64 ? 1 : 2);
    form.weights =
        self->unique_count ? NULL : (char *)term->weights.data + group->first * weight_bytes;
    if (needs_loaded_angles(self, patterns) && ss_beam_loader_load(&self->directions, err))
        return err->status;
    ss_beam_evaluate_args eval = {*patterns, self->directions.chunk, NULL, NULL};
    if (self->engine->can_fuse(self->device, patterns))
        return self->engine->interpolate_and_form(self->device, &eval, &form, err);
    const size_t values = (size_t)eval.directions.count * patterns->count;
    const size_t sort_bytes = ss_beam_sort_workspace_bytes(self->engine, &eval);
    if (ss_buffer_reserve(self->device, &term->values, values * ss_beam_jones_bytes(patterns->f64),
                          err) ||
        ss_buffer_reserve(self->device, &self->sort_workspace, sort_bytes, err))
        return err->status;
    eval.sort_workspace = sort_bytes ? self->sort_workspace.data : NULL;
    eval.values = term->values.data;
    if (!group->has_values &&
        (patterns->table ? self->engine->interpolate(self->device, &eval, err)
                         : self->engine->evaluate_directly(self->device, &eval, values, err)))
        return err->status;
    return self->engine->form_beams(self->device, &eval, &form, err);
}

/* Leaves the sum of both terms' Jones matrices in the first term's buffer. */
static ss_status add_terms(ss_beamformer *self, const ss_beam_tile_group *group, ss_error *err)
{
    const bool f64 = ss_beam_is_f64(&self->params);
    const size_t matrices = (size_t)group->count * self->directions.chunk.count;
    if (ss_buffer_reserve(self->device, &self->term_keys, group->count * sizeof(uint64_t), err))
        return err->status;
    for (ss_beam_term *term = self->terms; term < self->terms + SS_BEAM_MAX_TERMS; term++) {
        if (ss_buffer_reserve(self->device, &term->jones, matrices * ss_beam_jones_bytes(f64), err))
            return err->status;
        const ss_beam_form_args form = {
            .tiles = group->count, .jones = term->jones.data, .peaks = self->term_keys.data};
        if (form_term(self, term, group, form, err))
            return err->status;
    }
    const ss_beam_add_args args = {self->terms[0].jones.data, self->terms[1].jones.data, f64};
    return self->engine->add_jones(self->device, &args, matrices * SS_BEAM_JONES_REALS, err);
}

/* Forms one tile of `form` from Jones matrices that are already in the right basis. */
static ss_status form_from_jones(ss_beamformer *self, void *jones, ss_beam_form_args form, int tile,
                                 ss_error *err)
{
    const bool f64 = ss_beam_is_f64(&self->params);
    const size_t jones_offset = tile * form.pitch * ss_beam_jones_bytes(f64);
    ss_beam_evaluate_args eval = {{.count = 1, .f64 = f64}, self->directions.chunk, jones, NULL};
    eval.directions.parallactic = NULL;
    form.tiles = 1;
    form.jones = form.jones ? (char *)form.jones + jones_offset : NULL;
    form.power = form.power ? (char *)form.power + jones_offset / SS_BEAM_FEED_REALS : NULL;
    form.peaks += tile;
    return self->engine->form_beams(self->device, &eval, &form, err);
}

/* Interpolates between two tabulated frequencies, for as many tiles at a time as the buffers hold.
 */
static ss_status form_between_tables(ss_beamformer *self, const ss_beam_tile_group *group,
                                     ss_beam_form_args form, ss_error *err)
{
    const bool f64 = ss_beam_is_f64(&self->params);
    const int directions = self->directions.chunk.count;
    const int most = ss_beam_buffer_matrices(f64, ss_device_budget_of(self->device)) / directions;
    for (int done = 0; done < group->count; done += most) {
        const ss_beam_tile_group part = {group->first + done,
                                         (int)ss_min(most, group->count - done),
                                         group->has_values || done > 0};
        if (add_terms(self, &part, err))
            return err->status;
        char *jones = self->terms[0].jones.data;
        for (int i = 0; i < part.count; i++, jones += directions * ss_beam_jones_bytes(f64))
            if (form_from_jones(self, jones, form, done + i, err))
                return err->status;
    }
    return SS_OK;
}

ss_status ss_beam_group_compute(ss_beamformer *self, const ss_beam_tile_group *group,
                                ss_beam_outputs outputs, bool is_first, ss_error *err)
{
    const ss_beam_directions *chunk = &self->directions.chunk;
    const ss_beam_form_args form = {.tiles = group->count,
                                    .real_part = self->params.model == SS_BEAM_MODEL_RTS,
                                    .iau_order = self->params.iau_order,
                                    .jones = outputs.jones,
                                    .power = outputs.power,
                                    .peaks = (uint64_t *)self->peak_keys.data + group->first,
                                    .pitch = outputs.pitch ? outputs.pitch : (size_t)chunk->count};
    if (self->term_count > 1 ? form_between_tables(self, group, form, err)
                             : form_term(self, self->terms, group, form, err))
        return err->status;
    const ss_beam_blank_args blank = {form, chunk->za, ss_beam_is_f64(&self->params)};
    if (self->params.directions.image && ss_beam_stores(&self->params) &&
        self->engine->blank_off_sphere(self->device, &blank, chunk->count, err))
        return err->status;
    return ss_beam_peaks_gather(self, group->first, group->count, is_first, err);
}
