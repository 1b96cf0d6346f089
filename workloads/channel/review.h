/* Warns of jobs that are legal, but whose results are almost surely not what their author wants. */
#pragma once

#include "workloads/channel/array.h"
#include "workloads/channel/input.h"

/* Adds a point's likely mistakes to `params->findings`. It may open the point's recording as
 * `input`. `array` is where an input array will be measured, and must outlive `params`. */
void ss_channel_survey(ss_channel_params *params, ss_channel_input *input,
                       const ss_channel_array *array);

/* This is the workload's `review`, which gives a warning for each of the findings. */
int ss_channel_review(const void *params, const double greatest[SS_MAX_ARRAYS],
                      const char *warnings[SS_MAX_REVIEW_WARNINGS]);
