/* Warns of jobs that are legal, but whose results are almost surely not what their author wants. */
#pragma once

#include "workloads/link/schema.h"

/* This is the workload's `survey`, which adds a point's likely mistakes to its `findings`. */
void ss_link_survey(void *state, void *params);

/* This is the workload's `review`, which gives a warning for each of the findings. */
int ss_link_review(const void *params, const double greatest[SS_MAX_ARRAYS],
                   const char *warnings[SS_MAX_REVIEW_WARNINGS]);
