#include "workloads/beam/reductions.h"

#include "workloads/beam/frequency_setup.h"
#include "workloads/beam/tile_group.h"

/* This many spare directions follow each beam's powers. A chunk's length is a power of 2, so
 * without them all beams of a direction would compete for one set of a CPU's cache. */
enum { PADDING = 8 };

static size_t real_bytes(const ss_beamformer *self)
{
    return ss_beam_is_f64(&self->params) ? sizeof(double) : sizeof(float);
}

/* Gives each computed beam its share: the fraction of the unflagged tiles that have this beam. It
 * is NaN if every tile is flagged. */
static ss_status upload_shares(ss_beamformer *self, ss_error *err)
{
    const int beams = ss_beamformer_beams(self);
    const double unflagged = ss_beam_unflagged_tiles(&self->tiles);
    self->host_shares.size = 0; /* Resizing then zeroes it. */
    if (ss_bytes_resize(&self->host_shares, beams * sizeof(double), err))
        return err->status;
    double *shares = (double *)self->host_shares.data;
    for (int tile = 0; tile < self->tiles.count; tile++)
        shares[ss_beamformer_beam_of(self, tile)] += !ss_beam_tile_is_flagged(&self->tiles, tile);
    for (int beam = 0; beam < beams; beam++)
        shares[beam] = unflagged > 0 ? shares[beam] / unflagged : NAN;
    return ss_buffer_queue_upload(self->device, &self->shares, shares, self->host_shares.size, err);
}

static ss_status clear_sums(ss_beamformer *self, ss_error *err)
{
    self->host_sums.size = 0; /* Resizing then zeroes it. */
    if (ss_bytes_resize(&self->host_sums, ss_beamformer_beams(self) * sizeof(ss_beam_sky_sums),
                        err))
        return err->status;
    return ss_buffer_queue_upload(self->device, &self->sky_sums, self->host_sums.data,
                                  self->host_sums.size, err);
}

static ss_status collect_sums(ss_beamformer *self, ss_beam_sky_sums *sums, ss_error *err)
{
    if (self->device->download(self->device, self->host_sums.data, self->sky_sums.data,
                               self->host_sums.size, err))
        return err->status;
    for (int tile = 0; tile < self->tiles.count; tile++)
        ss_beam_sky_sums_add(&sums[tile], (const ss_beam_sky_sums *)self->host_sums.data +
                                              ss_beamformer_beam_of(self, tile));
    return SS_OK;
}

/* Computes the powers of the beams from `first` on. A unique tile is a group of its own. */
static ss_status form_powers(ss_beamformer *self, int first, ss_beam_powers *powers,
                             bool is_first_chunk, ss_error *err)
{
    const size_t beam_bytes = powers->pitch * SS_BEAM_FEEDS * real_bytes(self);
    const int in_group = self->unique_count ? 1 : powers->beams;
    if (ss_buffer_reserve(self->device, &self->power, powers->beams * beam_bytes, err))
        return err->status;
    powers->values = self->power.data;
    for (int done = 0; done < powers->beams; done += in_group) {
        const ss_beam_tile_group group = {first + done, in_group, !self->unique_count && first > 0};
        const ss_beam_outputs outputs = {NULL, (char *)self->power.data + done * beam_bytes,
                                         powers->pitch};
        if (ss_beam_group_compute(self, &group, outputs, is_first_chunk, err))
            return err->status;
    }
    return SS_OK;
}

/* Adds the beams from `first` on to the chunk's mean, and writes that after the last beam. */
static ss_status average(ss_beamformer *self, int first, const ss_beam_powers *powers,
                         ss_sink *sink, ss_error *err)
{
    const size_t items = (size_t)SS_BEAM_FEEDS * powers->directions;
    const bool is_last = first + powers->beams == ss_beamformer_beams(self);
    void *mean = is_last ? ss_sink_room(sink, SS_BEAM_MEAN_POWER, items, real_bytes(self),
                                        self->device, &self->mean, err)
                         : NULL;
    if ((is_last && !mean) ||
        ss_buffer_reserve(self->device, &self->mean_sums, items * sizeof(double), err))
        return err->status;
    const ss_beam_average_args args = {.powers = *powers,
                                       .shares = (const double *)self->shares.data + first,
                                       .za = self->directions.chunk.za,
                                       .sums = self->mean_sums.data,
                                       .is_first = first == 0,
                                       .mean = mean};
    if (self->engine->average_tiles(self->device, &args, items, err))
        return err->status;
    return is_last ? sink->write(sink, SS_BEAM_MEAN_POWER, mean, items, err) : SS_OK;
}

static ss_status integrate(ss_beamformer *self, int first, const ss_beam_powers *powers,
                           ss_error *err)
{
    const ss_beam_integrate_args args = {
        *powers, self->params.directions.sky ? self->directions.kelvin.data : NULL,
        (ss_beam_sky_sums *)self->sky_sums.data + first};
    return self->engine->integrate_sky(self->device, &args, ss_beam_integrate_items(powers), err);
}

/* Reduces the current chunk, for as many beams at a time as a buffer of Jones matrices has room
 * for. */
static ss_status reduce_chunk(ss_beamformer *self, bool is_first_chunk, ss_sink *sink,
                              ss_error *err)
{
    const ss_beam_params *params = &self->params;
    const bool f64 = ss_beam_is_f64(params);
    const int beams = ss_beamformer_beams(self), directions = self->directions.chunk.count;
    const int most = SS_BEAM_FEED_REALS *
                     ss_beam_buffer_matrices(f64, ss_device_budget_of(self->device)) / directions;
    if (params->directions.sky && ss_beam_loader_load_kelvin(&self->directions, err))
        return err->status;
    for (int first = 0; first < beams; first += most) {
        ss_beam_powers powers = {NULL, f64, (int)ss_min(most, beams - first), directions,
                                 directions + PADDING};
        if (form_powers(self, first, &powers, is_first_chunk, err) ||
            (params->average_tiles && average(self, first, &powers, sink, err)) ||
            (ss_beam_integrates(params) && integrate(self, first, &powers, err)))
            return err->status;
    }
    return SS_OK;
}

ss_status ss_beam_reduce_tiles(ss_beamformer *self, const ss_beam_unit *unit,
                               ss_beam_partial *partial, ss_error *err)
{
    const ss_beam_params *params = &self->params;
    const uint64_t length = ss_beam_chunk_length(SS_BEAM_DIPOLES, ss_beam_is_f64(params),
                                                 ss_device_budget_of(self->device));
    if ((params->average_tiles && upload_shares(self, err)) ||
        (ss_beam_integrates(params) && clear_sums(self, err)))
        return err->status;
    for (uint64_t done = 0; done < unit->count; done += length) {
        ss_beam_loader_seek(&self->directions, unit->first + done,
                            (int)ss_min(length, unit->count - done));
        if (ss_device_poll(self->device, err) ||
            (unit->records ? ss_beam_loader_record(&self->directions, NULL, err)
                           : ss_beam_loader_load(&self->directions, err)) ||
            reduce_chunk(self, done == 0, unit->sink, err))
            return err->status;
    }
    return ss_beam_integrates(params)
               ? collect_sums(self, ss_beam_partial_sums(partial, self->tiles.count), err)
               : SS_OK;
}
