/* Reads directions, and their names if there are any, from the columns of a FITS table. The
 * functions do what those of io/mwa/direction_file.h describe. */
#pragma once

#include "io/mwa/angles.h"

/* A reader must start as {0}. */
typedef struct {
    ss_mwa_direction_layout layout;
    struct ss_fits_direction_source *source;
} ss_fits_direction_table;

/* Says whether a file begins as a FITS file does, or as a gzip file, which may hold one. */
bool ss_fits_has_signature(const char *path);

/* `path` must outlive the reader, which must be closed even if this fails. */
ss_status ss_fits_direction_table_open(ss_fits_direction_table *reader, const char *path,
                                       ss_error *err);
void ss_fits_direction_table_close(ss_fits_direction_table *reader);

ss_status ss_fits_direction_table_read(ss_fits_direction_table *reader, uint64_t first, int count,
                                       double *az, double *za, ss_error *err);
ss_status ss_fits_direction_table_read_names(ss_fits_direction_table *reader, uint64_t first,
                                             int count, char *names, ss_error *err);
