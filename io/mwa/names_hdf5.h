/* Reads the names of directions from the dataset `name` at the root of an HDF5 file. */
#pragma once

#include "io/hdf5_input.h"

/* Returns the length of the longest name in bytes. It returns 0 unless the dataset has one axis of
 * `count` strings, all of which can be read. */
size_t ss_mwa_names_hdf5_measure(hid_t file, uint64_t count);

/* Reads `count` names from number `first` on. Each takes `bytes` bytes, and is padded with zeros.
 */
ss_status ss_mwa_names_hdf5_read(hid_t file, uint64_t first, int count, size_t bytes, char *names,
                                 ss_error *err);
