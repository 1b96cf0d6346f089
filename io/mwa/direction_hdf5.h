/* Reads directions, and their names if there are any, from one-dimensional datasets at the root of
 * an HDF5 file. The functions do what those of io/mwa/direction_file.h describe. */
#pragma once

#include "io/hdf5_input.h"
#include "io/mwa/angles.h"

typedef struct {
    const char *path;
    ss_mwa_direction_layout layout;
    ss_beam_coordinates coordinates[SS_MWA_ANGLES]; /* Each dataset's name gives these. */
} ss_mwa_direction_hdf5;

/* Checks the datasets' shapes and the angles at both of their ends, and measures all names. `path`
 * must outlive the reader. */
ss_status ss_mwa_direction_hdf5_open(ss_mwa_direction_hdf5 *reader, const char *path,
                                     ss_error *err);

ss_status ss_mwa_direction_hdf5_read(const ss_mwa_direction_hdf5 *reader, uint64_t first, int count,
                                     double *az, double *za, ss_error *err);
ss_status ss_mwa_direction_hdf5_read_names(const ss_mwa_direction_hdf5 *reader, uint64_t first,
                                           int count, char *names, ss_error *err);
