/* Combines the partial results of a point's units into its summaries. */
#pragma once

#include "workloads/beam/beamformer.h"

/* The partial results of a point. That of one frequency in one range of directions lies at
 * frequency * frequency_stride + range * range_stride bytes. */
typedef struct {
    const char *data;
    size_t frequency_stride, range_stride;
    int64_t ranges;
} ss_beam_partials;

void ss_beam_summarise(const ss_beamformer *beamformer, const ss_beam_partials *partials,
                       ss_summaries *summaries);
