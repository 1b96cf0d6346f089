/* Checks a point of the `link` workload, and puts it into the engine's terms. */
#pragma once

#include "engines/link/scenario.h"
#include "workloads/link/schema.h"

ss_status ss_link_scenario_make(ss_link_scenario *scenario, const ss_link_params *params,
                                uint64_t seed, ss_error *err);

/* This is the workload's `review`. */
int ss_link_review(const void *params, const double greatest[SS_MAX_ARRAYS],
                   const char *warnings[SS_MAX_REVIEW_WARNINGS]);
