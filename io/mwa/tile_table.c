#include "io/mwa/tile_table.h"

#include "core/text.h"
#include "engines/beam/series.h"
#include "io/mwa/tile_layout.h"
#include "io/mwa/tile_names.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ss_mwa_tile_table *table;
    const ss_param *param;
    bool per_feed;
    /* Why the file is not a plain table, or NULL if it may be one. */
    const ss_error *plain_refusal;
    ss_csv csv;
    ss_mwa_tile_layout layout;
    ss_mwa_tile_names names;
} tile_reader;

/* Says whether the row's dipoles and name lie under their headings. Surplus fields may come from a
 * separator in a note, unless they have pushed a number past the dipoles or may have moved the
 * name. Spaces cannot mark an empty cell, so a row that they separate may be short only if no note
 * precedes the dipoles. */
static bool fits_header(const ss_csv *csv, const ss_mwa_tile_layout *layout)
{
    const int end = layout->first + layout->width;
    double number;
    if (csv->count > layout->header_fields)
        return layout->label_column <= end && !ss_csv_number(ss_csv_field(csv, end), &number);
    return csv->separator != ' ' || csv->count == layout->header_fields ||
           (layout->first == (layout->label_column == 0) && layout->label_column <= end);
}

/* Checks the number of the row's fields, of which `width` hold dipoles. */
static ss_status check_width(const tile_reader *reader, size_t width, ss_error *err)
{
    const ss_csv *csv = &reader->csv;
    if (reader->layout.width && !fits_header(csv, &reader->layout))
        return ss_refuse(err,
                         "the row has %d field%s, and the header has %d; give each column a "
                         "heading, and quote a field that is empty or holds the separator",
                         csv->count, ss_plural(csv->count), reader->layout.header_fields);
    if (reader->table->width && width != reader->table->width)
        return ss_refuse(err, "the row has %zu value%s, and the first has %zu", width,
                         ss_plural(width), reader->table->width);
    if (width == SS_BEAM_DIPOLES || (reader->per_feed && width == SS_BEAM_FEEDS * SS_BEAM_DIPOLES))
        return SS_OK;
    return ss_refuse(err, "the row has %zu value%s, and %s takes 16%s for each tile%s", width,
                     ss_plural(width), reader->param->name, reader->per_feed ? " or 32" : "",
                     width > SS_BEAM_DIPOLES && !reader->layout.width
                         ? "; a table with other columns needs a header in which only the dipoles "
                           "count up, such as d0 to d15, and the names are under \"tile\""
                         : "");
}

static ss_status read_number(const tile_reader *reader, int column, double *number, ss_error *err)
{
    const ss_param *param = reader->param;
    const char *field = ss_csv_field(&reader->csv, column);
    if (!ss_csv_number(field, number) || (param->integers_only && *number != rint(*number)))
        return ss_refuse(err, "column %d is \"%.40s\", and %s takes %snumbers", column + 1, field,
                         param->name, param->integers_only ? "whole " : "");
    return ss_param_check_range(param, *number, err);
}

static ss_status add_row(tile_reader *reader, ss_error *err)
{
    ss_mwa_tile_table *table = reader->table;
    const ss_csv *csv = &reader->csv;
    const ss_mwa_tile_layout *layout = &reader->layout;
    const int width = layout->width ? layout->width : csv->count - layout->first;
    const size_t before = table->numbers.size / sizeof(double);
    if (check_width(reader, width, err) || ss_csv_refuse_total_row(csv, 0, err) ||
        ss_csv_refuse_total_row(csv, layout->label_column, err))
        return err->status;
    table->width = width;
    if (before == SS_MWA_MAX_TILES * table->width)
        return ss_refuse(err, "the table has too many rows; the limit is %d tiles",
                         SS_MWA_MAX_TILES);
    if (ss_bytes_resize(&table->numbers, (before + width) * sizeof(double), err))
        return err->status;
    for (int i = 0; i < width; i++)
        if (read_number(reader, layout->first + i, (double *)table->numbers.data + before + i, err))
            return err->status;
    return ss_mwa_tile_names_add(&reader->names, ss_csv_field(csv, layout->label_column), err);
}

static ss_status read_rows(tile_reader *reader, ss_error *err)
{
    ss_csv *csv = &reader->csv;
    while (ss_csv_next(csv, err) == SS_OK) {
        if (csv->count == 0)
            return SS_OK;
        ss_csv_note_data(csv);
        if (csv->is_comment)
            continue;
        if (reader->layout.may_be_header && reader->table->numbers.size)
            return ss_refuse(err,
                             "%s: the first row counts up, so it may be a header or a tile; "
                             "remove it, or put a header of names above it",
                             csv->path);
        if (add_row(reader, err))
            return ss_csv_locate(csv, err);
    }
    return err->status;
}

/* Reads the table by its numbered header. Without that header or without tiles, the refusal of the
 * plain table stands. */
static ss_status read_numbered(tile_reader *reader, ss_error *err)
{
    if (ss_mwa_tile_layout_find_numbered(&reader->csv, &reader->layout, err) ||
        (reader->layout.width && read_rows(reader, err)))
        return err->status;
    if (reader->table->numbers.size)
        return SS_OK;
    *err = *reader->plain_refusal;
    return err->status;
}

static ss_status read_afresh(void *context, ss_error *err)
{
    tile_reader *reader = context;
    ss_mwa_tile_table_free(reader->table);
    ss_mwa_tile_names_free(&reader->names);
    if (reader->plain_refusal)
        return read_numbered(reader, err);
    return ss_mwa_tile_layout_find_plain(&reader->csv, &reader->layout, err)
               ? err->status
               : read_rows(reader, err);
}

static ss_status read_file(tile_reader *reader, const char *path, ss_error *err)
{
    memset(&reader->csv, 0, sizeof reader->csv);
    const bool failed = ss_csv_open(&reader->csv, path, err) ||
                        ss_csv_read_table(&reader->csv, read_afresh, reader, err);
    ss_csv_close(&reader->csv);
    return failed ? err->status : SS_OK;
}

/* Reads the file as a plain table, or else by its numbered header. In this order, a header can
 * never change the numbers of a plain table. */
static ss_status read_either_way(tile_reader *reader, const char *path, ss_error *err)
{
    const ss_status as_plain = read_file(reader, path, err);
    if (as_plain != SS_REFUSED)
        return as_plain;
    const ss_error refusal = *err;
    reader->plain_refusal = &refusal;
    const ss_status as_numbered = read_file(reader, path, err);
    reader->plain_refusal = NULL;
    return as_numbered;
}

static ss_status fill_table(tile_reader *reader, const char *path, ss_error *err)
{
    ss_mwa_tile_table *table = reader->table;
    if (read_either_way(reader, path, err))
        return err->status;
    ss_mwa_tile_names_hash(&reader->names, table);
    if (reader->layout.labels_are_names && ss_mwa_tile_names_store(&reader->names, table, err))
        return err->status;
    table->path = strdup(path);
    return table->path ? SS_OK : ss_out_of_memory(err, strlen(path));
}

ss_status ss_mwa_tile_table_read(ss_mwa_tile_table *table, const char *path, const ss_param *param,
                                 bool per_feed, ss_error *err)
{
    if (table->path && strcmp(table->path, path) == 0)
        return SS_OK;
    ss_mwa_tile_table_free(table);
    tile_reader *reader = ss_calloc(sizeof *reader, err);
    if (!reader)
        return err->status;
    reader->table = table;
    reader->param = param;
    reader->per_feed = per_feed;
    const ss_status status = fill_table(reader, path, err);
    ss_mwa_tile_names_free(&reader->names);
    free(reader);
    return status;
}

void ss_mwa_tile_table_free(ss_mwa_tile_table *table)
{
    free(table->path);
    ss_bytes_free(&table->numbers);
    ss_bytes_free(&table->names);
    free(table->repeated_name);
    *table = (ss_mwa_tile_table){0};
}

bool ss_mwa_tile_orders_differ(const ss_mwa_tile_table *a, const ss_mwa_tile_table *b)
{
    return a->name_set_hash && a->name_set_hash == b->name_set_hash &&
           a->name_order_hash != b->name_order_hash;
}
