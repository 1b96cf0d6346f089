/* Judges whether a row of a table of tiles is data or a header, and what its headings say. */
#pragma once

#include "io/csv.h"

/* Says whether the row looks like data. It does if it has only numbers, or more numbers than a
 * title or a header such as "Dipole 1 Dipole 2" would have. */
bool ss_mwa_tile_row_holds_data(const ss_csv *csv);

/* Says whether the fields from `first` on count up from 0 or 1, as numbered headings do. The count
 * may start again for the second feed. */
bool ss_mwa_tile_row_counts_up(const ss_csv *csv, int first);

/* Says whether the headings from `first` on number all dipoles, but out of order. That happens if
 * they are sorted as text (d1, d10, d11), or if the feeds alternate (1x, 1y, 2x). */
bool ss_mwa_tile_row_is_shuffled(const ss_csv *csv, int first);

/* Says whether the `width` headings from `first` on put the Y feed before the X feed. */
bool ss_mwa_tile_row_starts_with_y(const ss_csv *csv, int first, int width);

/* Returns 16 or 32 if that many adjacent headings count up, and gives the first of their columns.
 * It returns 0 if there are none, or if other headings may belong to dipoles too. */
int ss_mwa_tile_row_find_dipoles(const ss_csv *csv, int *first);
