/* The warnings of `beam`, about legal jobs that are almost surely mistakes. */
#pragma once

#include "workloads/beam/beamformer.h"

/* Warns of the selected point, before it is computed. */
void ss_beam_warn(const ss_beamformer *beamformer, ss_warning_sink sink);

/* Warns of a complete job, as the `review` of an ss_workload does. */
int ss_beam_review(const void *params, const double greatest[SS_MAX_ARRAYS],
                   const char *warnings[SS_MAX_REVIEW_WARNINGS]);
