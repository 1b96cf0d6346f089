/* Reduces the tiles' powers in a unit on the device, to their mean and to each tile's sums over the
 * sky. It also finds the peaks. Unlike stored beams, it takes all tiles of a chunk before the next.
 */
#pragma once

#include "workloads/beam/beamformer.h"

/* Writes `mean_power` to the unit's sink, and adds to the sums in `partial`. */
ss_status ss_beam_reduce_tiles(ss_beamformer *self, const ss_beam_unit *unit,
                               ss_beam_partial *partial, ss_error *err);
