#include "io/mwa/tile_layout.h"

#include "engines/beam/series.h"
#include "io/mwa/tile_row.h"

#include <string.h>

enum { MAX_PREAMBLE_ROWS = 100 }; /* The first tile must lie within this many rows. */

static ss_status refuse_disorder(const ss_csv *csv, ss_error *err)
{
    return ss_refuse(err,
                     "%s: by its header the columns are out of order; the dipoles must count up, "
                     "and all of X come before Y",
                     csv->path);
}

/* Where the numbers of a plain table start, and what surrounds them. */
typedef struct {
    char separator;
    ss_csv_position start;
    bool found;
    bool has_header;         /* The row before the first tile has a heading for each column. */
    bool has_names;          /* The first column holds the tiles' names or numbers. */
    bool names_are_index;    /* That column is only the row index of a data frame. */
    bool names_may_be_notes; /* The header numbers the dipoles, but does not say "tile". */
    bool may_be_header;      /* The first row counts up, and no header is above it. */
    bool columns_disordered; /* The headings show that the dipoles are out of order. */
} plain_table;

static bool names_tiles(const char *heading)
{
    return !*heading || strcasestr(heading, "tile") || strcasestr(heading, "name") ||
           strcasestr(heading, "ant") || strcasecmp(heading, "id") == 0 ||
           strcasecmp(heading, "index") == 0;
}

/* What a row would say about the table if it turned out to be the header. */
typedef struct {
    int headings;                 /* The number of headings, or 0 if the row cannot be a header. */
    bool numbers_columns;         /* A word is followed by the dipoles' numbers. */
    bool first_is_for_tiles;      /* The first heading may be that of a column of tiles. */
    bool only_first_is_for_tiles; /* That heading is a word, and the second names no tiles. */
    bool first_is_index;          /* The first heading is that of a data frame's index. */
    bool first_may_be_notes;      /* Numbered dipoles follow a heading that names no tiles. */
} header_guess;

static header_guess guess_header(const ss_csv *csv)
{
    const char *const *fields = csv->fields;
    const bool is_word = !strpbrk(fields[0], "0123456789");
    header_guess guess = {
        .headings = csv->count > 2 && strcmp(fields[1], fields[2]) != 0 ? csv->count : 0,
        .numbers_columns =
            is_word && (ss_mwa_tile_row_counts_up(csv, 1) || ss_mwa_tile_row_is_shuffled(csv, 1)),
        .first_is_index = !*fields[0] || strcasecmp(fields[0], "index") == 0};
    guess.first_is_for_tiles = guess.numbers_columns || names_tiles(fields[0]);
    guess.only_first_is_for_tiles =
        guess.headings && is_word && guess.first_is_for_tiles && !names_tiles(fields[1]);
    int first;
    guess.first_may_be_notes = !names_tiles(fields[0]) && ss_mwa_tile_row_find_dipoles(csv, &first);
    return guess;
}

static void describe_from_first_tile(const ss_csv *csv, const header_guess *above,
                                     plain_table *table)
{
    double number;
    const bool has_name = !ss_csv_number(csv->fields[0], &number);
    table->found = true;
    table->has_header = above->headings == csv->count;
    table->has_names = csv->count % SS_BEAM_DIPOLES == 1
                           ? has_name || (table->has_header && above->first_is_for_tiles)
                           : table->has_header && above->only_first_is_for_tiles;
    table->names_are_index = above->first_is_index && !has_name;
    table->names_may_be_notes = table->has_header && above->first_may_be_notes;
    table->may_be_header = !table->has_header && ss_mwa_tile_row_counts_up(csv, table->has_names);
}

/* Looks for the first row of data with the table's separator, and sets `found` if there is one. */
static ss_status find_data(ss_csv *csv, plain_table *table, ss_error *err)
{
    header_guess above = {0};
    if (ss_csv_seek(csv, table->start, table->separator, err))
        return err->status;
    for (int row = 0; row < MAX_PREAMBLE_ROWS; row++) {
        table->start = csv->position;
        if (ss_csv_try_next(csv, err))
            return err->status;
        if (csv->count == 0)
            break;
        const header_guess own = guess_header(csv);
        if (!csv->is_comment && !own.numbers_columns && ss_mwa_tile_row_holds_data(csv)) {
            describe_from_first_tile(csv, &above, table);
            break;
        }
        /* A remark or a commented-out tile below the header does not take the header's place. */
        if (!csv->is_comment || above.headings < SS_BEAM_DIPOLES ||
            (own.headings >= SS_BEAM_DIPOLES &&
             (own.numbers_columns || !ss_mwa_tile_row_holds_data(csv))))
            above = own;
        const int first = csv->count % SS_BEAM_DIPOLES;
        table->columns_disordered |=
            first <= 1 && (ss_mwa_tile_row_is_shuffled(csv, first) ||
                           ss_mwa_tile_row_starts_with_y(csv, first, csv->count - first));
    }
    return SS_OK;
}

/* Chooses the separator that finds data earliest in the file, and leaves the reader before that
 * row. */
static ss_status find_plain_table(ss_csv *csv, plain_table *best, ss_error *err)
{
    *best = (plain_table){0};
    csv->in_preamble = true;
    for (const char *separator = SS_CSV_SEPARATORS; *separator; separator++) {
        plain_table table = {.separator = *separator};
        if (find_data(csv, &table, err))
            return err->status;
        if (table.found && (!best->found || table.start.offset < best->start.offset))
            *best = table;
    }
    csv->in_preamble = false;
    if (!best->found)
        return ss_refuse(err,
                         "%s has no row of 16 numbers within its first %d rows and %d KiB; each "
                         "tile needs one, without units or curly quotes",
                         csv->path, MAX_PREAMBLE_ROWS, SS_CSV_MAX_PREAMBLE_BYTES >> 10);
    if (best->columns_disordered)
        return refuse_disorder(csv, err);
    return ss_csv_seek(csv, best->start, best->separator, err);
}

ss_status ss_mwa_tile_layout_find_plain(ss_csv *csv, ss_mwa_tile_layout *layout, ss_error *err)
{
    plain_table table;
    if (find_plain_table(csv, &table, err))
        return err->status;
    *layout =
        (ss_mwa_tile_layout){.first = table.has_names,
                             .label_column = table.has_names && !table.names_are_index ? 0 : -1,
                             .labels_are_names = !table.names_may_be_notes,
                             .may_be_header = table.may_be_header};
    return SS_OK;
}

/* Returns the column with the heading "tile", or else the one with "name", or else -1. */
static int find_name_column(const ss_csv *csv)
{
    static const char *const headings[] = {"tile", "name"};
    for (size_t h = 0; h < SS_COUNT(headings); h++)
        for (int i = 0; i < csv->count; i++)
            if (strcasecmp(csv->fields[i], headings[h]) == 0)
                return i;
    return -1;
}

/* Fills the layout and returns true if this row is a header that picks out the dipoles. Bare
 * numbers could be a tile's delays, so they need the heading of a name beside them. */
static bool try_numbered_header(const ss_csv *csv, ss_mwa_tile_layout *layout)
{
    int first;
    double number;
    const int width = ss_mwa_tile_row_find_dipoles(csv, &first), names = find_name_column(csv);
    if (!width || (names < 0 && ss_csv_number(csv->fields[first], &number)))
        return false;
    *layout = (ss_mwa_tile_layout){.first = first,
                                   .width = width,
                                   .header_fields = csv->parsed_fields,
                                   .label_column = names,
                                   .labels_are_names = true};
    return true;
}

/* Looks for that header above the first row of data, either in the comments or outside them. */
static ss_status find_numbered_header(ss_csv *csv, char separator, bool in_comments,
                                      ss_mwa_tile_layout *layout, ss_error *err)
{
    if (ss_csv_seek(csv, (ss_csv_position){0}, separator, err))
        return err->status;
    for (int row = 0; row < MAX_PREAMBLE_ROWS; row++) {
        if (ss_csv_try_next(csv, err))
            return err->status;
        if (csv->count == 0 ||
            (csv->is_comment == in_comments && try_numbered_header(csv, layout)) ||
            (!csv->is_comment && ss_mwa_tile_row_holds_data(csv)))
            break;
    }
    return SS_OK;
}

ss_status ss_mwa_tile_layout_find_numbered(ss_csv *csv, ss_mwa_tile_layout *layout, ss_error *err)
{
    *layout = (ss_mwa_tile_layout){0};
    csv->in_preamble = true;
    for (int pass = 0; pass < 2; pass++)
        for (const char *separator = SS_CSV_SEPARATORS; *separator && !layout->width; separator++)
            if (find_numbered_header(csv, *separator, pass == 1, layout, err))
                return err->status;
    csv->in_preamble = false;
    return ss_mwa_tile_row_starts_with_y(csv, layout->first, layout->width)
               ? refuse_disorder(csv, err)
               : SS_OK;
}
