/* Finds each tile's peak in the chunks of a unit. */
#pragma once

#include "workloads/beam/beamformer.h"

ss_status ss_beam_peaks_clear(ss_beamformer *self, ss_error *err);

/* Merges the keys that the current chunk has left for `count` beams from `first` on. `is_first`
 * says that it is the first chunk of the unit. */
ss_status ss_beam_peaks_gather(ss_beamformer *self, int first, int count, bool is_first,
                               ss_error *err);

/* Waits for the device, and merges its peaks into `peaks`. Of equal peaks, the earlier one is kept,
 * unless it has no power and so no direction. */
ss_status ss_beam_peaks_collect(ss_beamformer *self, ss_beam_peak *peaks, ss_error *err);
