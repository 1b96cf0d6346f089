/* Reads directions from an HDF5, a FITS or a CSV file, one chunk at a time, so that a file of any
 * length needs little memory. The file's contents decide its format, and its name does not matter.
 */
#pragma once

#include "io/mwa/angles.h"

typedef struct ss_mwa_direction_file ss_mwa_direction_file;

/* Opens the file, or returns NULL and fills `err`. It checks all of a CSV file, but only both ends
 * of an HDF5 file's angles. */
ss_mwa_direction_file *ss_mwa_direction_file_open(const char *path, ss_error *err);
void ss_mwa_direction_file_close(ss_mwa_direction_file *file);

const char *ss_mwa_direction_file_path(const ss_mwa_direction_file *file);
ss_mwa_direction_layout ss_mwa_direction_file_layout(const ss_mwa_direction_file *file);

/* Reads `count` directions from number `first` on, in radians. It fails on an angle that is NaN or
 * out of range. */
ss_status ss_mwa_direction_file_read(ss_mwa_direction_file *file, uint64_t first, int count,
                                     double *az, double *za, ss_error *err);

/* Reads their names. Each takes the layout's `name_bytes`, and is padded with zeros. If the file
 * has no names, nothing is written. */
ss_status ss_mwa_direction_file_read_names(ss_mwa_direction_file *file, uint64_t first, int count,
                                           char *names, ss_error *err);
