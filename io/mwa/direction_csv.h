/* Reads directions, and their names if there are any, from the named columns of a CSV file. The
 * functions do what those of io/mwa/direction_file.h describe. */
#pragma once

#include "io/csv.h"
#include "io/mwa/angles.h"

/* The number of a direction, and the position from which it is the next to be read. */
typedef struct {
    uint64_t number;
    ss_csv_position position;
} ss_mwa_direction_cursor;

/* A reader must start as {0}. */
typedef struct {
    ss_csv csv;
    ss_mwa_direction_layout layout;
    int header_fields;          /* The number of fields in the header, or 0 until it is found. */
    int columns[SS_MWA_ANGLES]; /* The column that holds each angle. */
    ss_beam_coordinates coordinates[SS_MWA_ANGLES]; /* Each angle's heading gives these. */
    int name_column;          /* The first column with the heading "name", or -1. */
    bool has_unitless_angles; /* Some row has the headings ra and dec. */
    ss_bytes seek_index;      /* The ss_csv_position of directions at regular intervals. */
    ss_mwa_direction_cursor next_angles, next_names; /* Where the last read of each kind ended. */
} ss_mwa_direction_csv;

/* Finds the header, and then counts and checks every row. `path` must outlive the reader, which
 * must be closed even if this fails. */
ss_status ss_mwa_direction_csv_open(ss_mwa_direction_csv *reader, const char *path, ss_error *err);
void ss_mwa_direction_csv_close(ss_mwa_direction_csv *reader);

ss_status ss_mwa_direction_csv_read(ss_mwa_direction_csv *reader, uint64_t first, int count,
                                    double *az, double *za, ss_error *err);
ss_status ss_mwa_direction_csv_read_names(ss_mwa_direction_csv *reader, uint64_t first, int count,
                                          char *names, ss_error *err);
