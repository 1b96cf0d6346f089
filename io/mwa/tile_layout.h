/* Finds where the rows of a table of tiles start, and what their columns hold. Both searches leave
 * the reader before the first tile. */
#pragma once

#include "io/csv.h"

typedef struct {
    int first; /* The column of the first dipole. */
    /* These are the numbers of the dipoles' columns and of all columns, if the header picks out the
     * dipoles. Otherwise they are 0, and the dipoles fill the rest of each row. */
    int width, header_fields;
    int label_column;      /* The column that tells the tiles apart, or -1. */
    bool labels_are_names; /* That column is known to hold names, and not notes. */
    bool may_be_header;    /* The first row counts up, so it could be a header as well as a tile. */
} ss_mwa_tile_layout;

/* Finds the layout of a plain table, whose rows hold only numbers after an optional name. */
ss_status ss_mwa_tile_layout_find_plain(ss_csv *csv, ss_mwa_tile_layout *layout, ss_error *err);

/* Finds the layout from a header in which 16 or 32 columns count up, such as d0 to d15. If there is
 * no such header, `width` is 0. */
ss_status ss_mwa_tile_layout_find_numbered(ss_csv *csv, ss_mwa_tile_layout *layout, ss_error *err);
