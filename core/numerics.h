/* Small numerical tools for planning and judging, on the host. */
#pragma once

#include "core/portable.h"

/* The value that a gamma variable of scale 1 and whole `shape` exceeds with `probability`. */
double ss_gamma_threshold(int64_t shape, double probability);

/* Factors a symmetric positive-definite n x n matrix in place, for ss_cholesky_solve. */
void ss_cholesky_factor(long double *matrix, int n);

/* Replaces the right-hand side `x` by the solution. */
void ss_cholesky_solve(const long double *factor, int n, long double *x);
