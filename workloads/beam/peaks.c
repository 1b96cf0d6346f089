#include "workloads/beam/peaks.h"

#include "workloads/beam/frequency_setup.h"

ss_status ss_beam_peaks_clear(ss_beamformer *self, ss_error *err)
{
    const size_t beams = ss_beamformer_beams(self);
    self->host_peaks.size = 0; /* Resizing then zeroes it, so that it can clear the keys. */
    if (ss_bytes_resize(&self->host_peaks, beams * sizeof(ss_beam_running_peak), err) ||
        ss_buffer_reserve(self->device, &self->peaks, self->host_peaks.size, err))
        return err->status;
    return ss_buffer_queue_upload(self->device, &self->peak_keys, self->host_peaks.data,
                                  beams * sizeof(uint64_t), err);
}

ss_status ss_beam_peaks_gather(ss_beamformer *self, int first, int count, bool is_first,
                               ss_error *err)
{
    const ss_beam_gather_args args = {.directions = self->directions.chunk,
                                      .f64 = ss_beam_is_f64(&self->params),
                                      .is_first = is_first,
                                      .keys = (uint64_t *)self->peak_keys.data + first,
                                      .peaks = (ss_beam_running_peak *)self->peaks.data + first};
    return self->engine->gather_peaks(self->device, &args, count, err);
}

ss_status ss_beam_peaks_collect(ss_beamformer *self, ss_beam_peak *peaks, ss_error *err)
{
    const ss_beam_directions *directions = &self->directions.chunk;
    if (self->device->download(self->device, self->host_peaks.data, self->peaks.data,
                               self->host_peaks.size, err))
        return err->status;
    for (int tile = 0; tile < self->tiles.count; tile++) {
        const ss_beam_running_peak *found =
            (const ss_beam_running_peak *)self->host_peaks.data + ss_beamformer_beam_of(self, tile);
        if (found->power > peaks[tile].power || peaks[tile].power == 0)
            peaks[tile] = (ss_beam_peak){
                found->power, directions->kind == SS_BEAM_LISTED
                                  ? found->direction
                                  : ss_beam_generated_direction(directions, found->number)};
    }
    return SS_OK;
}
