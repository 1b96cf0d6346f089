/* The detection theory of a search in additive white Gaussian noise (AWGN). docs/detect.md gives
 * the formulas. */
#pragma once

#include "engines/detect/trial.h"

/* Returns the probability that the cell nearest to an unimpaired signal exceeds the threshold. */
double ss_detect_nearest_cell_pd(const ss_detect_scenario *scenario);
