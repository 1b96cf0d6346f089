/* The FEE model's coefficient file, with the coefficients of the frequencies that were read last.
 */
#pragma once

#include "core/params.h"
#include "engines/beam/series_cache.h"
#include "io/mwa/fee_file.h"

/* The coefficients of one tabulated frequency. */
typedef struct {
    int64_t hz;       /* This is 0 if the entry is empty. */
    uint64_t version; /* No two readings from a file have the same version. */
    ss_beam_fee fee;
    /* Each feed's gain at the zenith, in a tile with zero delays and unit amplitudes. */
    double zenith_gains[SS_BEAM_FEEDS];
} ss_beam_tabulated;

/* Initialise the struct to {0}. */
typedef struct {
    ss_mwa_fee_file *file;
    ss_bytes
        checked_hz; /* A copy of the frequencies that last passed the check against the file. */
    bool checked_neighbours;
    ss_beam_tabulated entries[SS_BEAM_CACHED_SERIES];
    int oldest;
    uint64_t readings;
    ss_beam_series_cache series;
} ss_beam_coefficients;

/* Opens the file unless it is open already, and checks that it covers the frequencies. With
 * `interpolates`, it checks both tabulated neighbours of each. */
ss_status ss_beam_coefficients_select(ss_beam_coefficients *self, const char *path,
                                      ss_param_list frequencies_hz, bool interpolates,
                                      ss_error *err);

/* Returns the coefficients of a tabulated frequency, which live until the next call, or NULL with
 * `err` filled. */
const ss_beam_tabulated *ss_beam_coefficients_at(ss_beam_coefficients *self, int64_t table_hz,
                                                 ss_error *err);

void ss_beam_coefficients_release(ss_beam_coefficients *self);
