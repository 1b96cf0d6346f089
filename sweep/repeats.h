/* Warns of a valid job whose points repeat each other's random numbers in a way that its author is
 * unlikely to want. Points that differ in their parameters and share a seed are ordinary, and so is
 * a value that is listed twice. */
#pragma once

#include "sweep/plan.h"

/* Gives the sink each warning, which says what to change. The plan must have been partitioned,
 * so that all its points are valid. */
void ss_repeats_warn(const ss_plan *plan, ss_warning_sink sink);
