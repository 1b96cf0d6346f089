#include "workloads/beam/coefficients.h"

#include <stdlib.h>
#include <string.h>

/* A frequency may lie outside the coefficient file's range by up to this factor. */
#define MAX_FREQUENCY_RATIO 1.5

/* Fewer frequencies are kept if they would take more than this. Each of the MWA's takes 1 MB. */
enum { MAX_KEPT_BYTES = 48 << 20 };

static ss_status open_file(ss_beam_coefficients *self, const char *path, ss_error *err)
{
    if (self->file && strcmp(ss_mwa_fee_file_path(self->file), path) == 0)
        return SS_OK;
    ss_mwa_fee_file_close(self->file);
    for (size_t i = 0; i < SS_COUNT(self->entries); i++)
        self->entries[i].hz = 0;
    self->oldest = 0;
    self->checked_hz.size = 0;
    self->file = ss_mwa_fee_file_open(path, err);
    if (self->file)
        return SS_OK;
    ss_error_locate(err, "coefficients");
    return ss_error_set_parameter(err, "coefficients");
}

static ss_status check_frequency(ss_mwa_fee_file *file, double hz, bool interpolates, ss_error *err)
{
    const double lowest = (double)ss_mwa_fee_file_nearest(file, 0);
    const double highest = (double)ss_mwa_fee_file_nearest(file, 1e15);
    if (hz < lowest / MAX_FREQUENCY_RATIO || hz > highest * MAX_FREQUENCY_RATIO)
        return ss_refuse_parameter(
            err, "frequencies_hz", "frequencies_hz has %g MHz, far outside the %g to %g MHz of %s",
            hz / 1e6, lowest / 1e6, highest / 1e6, ss_mwa_fee_file_path(file));
    int64_t table_hz[2];
    ss_mwa_fee_file_neighbours(file, interpolates ? hz : (double)ss_mwa_fee_file_nearest(file, hz),
                               table_hz);
    if (ss_mwa_fee_file_check(file, table_hz[0], err) ||
        ss_mwa_fee_file_check(file, table_hz[1], err))
        return ss_error_set_parameter(err, "coefficients");
    return SS_OK;
}

ss_status ss_beam_coefficients_select(ss_beam_coefficients *self, const char *path,
                                      ss_param_list frequencies_hz, bool interpolates,
                                      ss_error *err)
{
    const size_t bytes = frequencies_hz.count * sizeof *frequencies_hz.items;
    if (open_file(self, path, err))
        return err->status;
    if (self->checked_hz.size == bytes && self->checked_neighbours == interpolates &&
        memcmp(self->checked_hz.data, frequencies_hz.items, bytes) == 0)
        return SS_OK;
    for (size_t i = 0; i < frequencies_hz.count; i++)
        if (check_frequency(self->file, frequencies_hz.items[i], interpolates, err))
            return err->status;
    if (ss_bytes_resize(&self->checked_hz, bytes, err))
        return err->status;
    memcpy(self->checked_hz.data, frequencies_hz.items, bytes);
    self->checked_neighbours = interpolates;
    return SS_OK;
}

/* Sets `zenith_gains` to each feed's response to a field along its own dipoles. At the zenith with
 * azimuth 0, the basis vector of azimuth points east, along X, and that of zenith angle points
 * north, along Y. */
static ss_status measure_zenith(ss_beam_tabulated *entry, ss_beam_legendre *legendre, ss_error *err)
{
    ss_beam_excitation ones;
    for (int i = 0; i < SS_BEAM_FEEDS * SS_BEAM_DIPOLES; i++)
        ones.of[i / SS_BEAM_DIPOLES][i % SS_BEAM_DIPOLES] = ss_complex_f64_of(1, 0);
    ss_beam_harmonic *series =
        ss_calloc(ss_beam_series_terms(entry->fee.degree) * sizeof *series, err);
    if (!series)
        return err->status;
    double jones[SS_BEAM_JONES_REALS] = {0};
    const ss_status status = ss_beam_fee_series(&entry->fee, &ones, legendre, series, err);
    ss_beam_add_series(series, entry->fee.degree, (ss_beam_direction){0, 0}, jones);
    entry->zenith_gains[0] = hypot(jones[2], jones[3]);
    entry->zenith_gains[1] = hypot(jones[4], jones[5]);
    free(series);
    return status;
}

const ss_beam_tabulated *ss_beam_coefficients_at(ss_beam_coefficients *self, int64_t table_hz,
                                                 ss_error *err)
{
    for (size_t i = 0; i < SS_COUNT(self->entries); i++)
        if (self->entries[i].hz == table_hz)
            return &self->entries[i];
    ss_beam_tabulated *entry = &self->entries[self->oldest];
    entry->hz = 0;
    if (ss_mwa_fee_file_read(self->file, table_hz, &entry->fee, err) ||
        measure_zenith(entry, &self->series.legendre, err))
        return NULL;
    entry->hz = table_hz;
    entry->version = ++self->readings;
    const int64_t kept =
        ss_min(SS_COUNT(self->entries), MAX_KEPT_BYTES / entry->fee.coefficients.size);
    self->oldest = self->oldest + 1 < kept ? self->oldest + 1 : 0;
    return entry;
}

void ss_beam_coefficients_release(ss_beam_coefficients *self)
{
    ss_mwa_fee_file_close(self->file);
    ss_bytes_free(&self->checked_hz);
    for (size_t i = 0; i < SS_COUNT(self->entries); i++)
        ss_bytes_free(&self->entries[i].fee.coefficients);
    ss_beam_series_cache_release(&self->series);
}
