/* Reads the MWA's HDF5 file of spherical-wave coefficients for the FEE model. Only the frequencies
 * that are asked for are read. */
#pragma once

#include "engines/beam/fee.h"

typedef struct ss_mwa_fee_file ss_mwa_fee_file;

/* Opens the file and lists its frequencies. It returns NULL and fills `err` if the file is of
 * another kind. */
ss_mwa_fee_file *ss_mwa_fee_file_open(const char *path, ss_error *err);
void ss_mwa_fee_file_close(ss_mwa_fee_file *file);

const char *ss_mwa_fee_file_path(const ss_mwa_fee_file *file);

/* Returns the nearest tabulated frequency in Hz, or the lower of two that are equally near. */
int64_t ss_mwa_fee_file_nearest(const ss_mwa_fee_file *file, double frequency_hz);

/* Gives the tabulated frequencies next below and next above a frequency. Both are the nearest if it
 * is tabulated itself, or lies outside their range. */
void ss_mwa_fee_file_neighbours(const ss_mwa_fee_file *file, double frequency_hz,
                                int64_t table_hz[2]);

/* Refuses a tabulated frequency unless all 32 of its datasets exist and have valid modes. It does
 * not read the coefficients. */
ss_status ss_mwa_fee_file_check(ss_mwa_fee_file *file, int64_t table_hz, ss_error *err);

/* Reads the coefficients of a tabulated frequency, which must have passed ss_mwa_fee_file_check. */
ss_status ss_mwa_fee_file_read(const ss_mwa_fee_file *file, int64_t table_hz, ss_beam_fee *fee,
                               ss_error *err);
