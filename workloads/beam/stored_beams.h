/* Computes each tile's peak in a unit, and writes its Jones matrices and powers if they are stored.
 * A sink takes all directions of a tile before the next tile. */
#pragma once

#include "workloads/beam/beamformer.h"

ss_status ss_beam_compute_tiles(ss_beamformer *self, const ss_beam_unit *unit, ss_error *err);
