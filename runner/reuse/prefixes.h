/* A point that stops on errors has the same units whatever its `min_errors` and its cap. So it can
 * begin with the units of an old point that differs only in those two, or that is unfinished. The
 * round then computes what else it needs, and its summaries. */
#pragma once

#include "runner/reuse/match.h"

/* Gives each point that has no match the units that it needs of such an old point, if the same
 * build computed them on the same kind of device. It sets `units` to their number, syncs them, and
 * takes them out of the match's `units_left`. */
ss_status ss_reuse_prefixes(ss_reuse_match *match, const ss_plan *plan,
                            const ss_provenance *provenance, const ss_checkpoint *checkpoint,
                            uint64_t *units, ss_error *err);
