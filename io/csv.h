/* Reads the rows of a table that is saved as text. It takes any line ends, with or without a
 * byte-order mark. The caller chooses the separator, and may try several. */
#pragma once

#include "core/memory.h"

#include <csv.h>

/* The separators that a table's reader tries, in this order. The last stands for any sequence of
 * spaces and tabs. */
#define SS_CSV_SEPARATORS "\t;,| "

enum {
    SS_CSV_MAX_FIELDS = 1024, /* Further fields of a row are ignored. */
    SS_CSV_MAX_ROW_BYTES = 1 << 16,
    SS_CSV_MAX_PREAMBLE_BYTES = 1 << 18 /* A table must start within this many bytes. */
};

/* A position in the file, as the numbers of bytes and of lines before it. */
typedef struct {
    int64_t offset, line;
} ss_csv_position;

/* Initialise a reader to {0}. */
typedef struct {
    FILE *file;
    const char *path;
    struct csv_parser parser;
    char separator;
    ss_csv_position position; /* The position after the current row. */
    /* The caller sets this while it looks for the table's start. The file then seems to end at
     * SS_CSV_MAX_PREAMBLE_BYTES, so that a wrong guess costs little. */
    bool in_preamble;

    /* ss_csv_read_table decides from these what a row such as #1 or #3C273 is. */
    bool has_numbered_row, has_plain_data, numbered_rows_are_data;

    /* The number of the current row's fields, without the empty ones at its end. It is 0 at the end
     * of the file. */
    int count;
    bool has_sign;   /* The row begins with #. */
    bool is_comment; /* That # starts a comment. It has been removed, unless a digit follows it. */
    const char *fields[SS_CSV_MAX_FIELDS];

    /* The state of parsing the current row. */
    bool row_complete, unclosed_quote;
    int parsed_fields; /* The number of fields, including the empty ones at the end. */
    size_t text_bytes; /* The bytes in use of `text`, which `fields` point into. */
    char line[SS_CSV_MAX_ROW_BYTES + 1], text[2 * SS_CSV_MAX_ROW_BYTES];
} ss_csv;

/* Opens the file. `path` must outlive the reader. Call ss_csv_seek before reading a row. */
ss_status ss_csv_open(ss_csv *csv, const char *path, ss_error *err);
void ss_csv_close(ss_csv *csv);

/* Moves to `position`, which is {0} or the position after some row, and sets the separator. */
ss_status ss_csv_seek(ss_csv *csv, ss_csv_position position, char separator, ss_error *err);

/* Reads the next row that is not empty. */
ss_status ss_csv_next(ss_csv *csv, ss_error *err);

/* Reads the next row while the separator is still a guess. A wrong separator can leave a quotation
 * mark unclosed, so that counts as the end of the file and not as an error. */
ss_status ss_csv_try_next(ss_csv *csv, ss_error *err);

/* Reads a whole table by calling `read`, which must start afresh and call ss_csv_note_data for each
 * row that it takes for data. Rows such as #3C273 are comments. But if that leaves no data row
 * without a #, the table is read again, and they are names such as #1 and #2. */
ss_status ss_csv_read_table(ss_csv *csv, ss_status (*read)(void *reader, ss_error *err),
                            void *reader, ss_error *err);
void ss_csv_note_data(ss_csv *csv);

/* Returns a field of the current row, or "" if the row has no such column. */
const char *ss_csv_field(const ss_csv *csv, int column);

/* Parses a finite number with a decimal point or a decimal comma, or returns false. */
bool ss_csv_number(const char *field, double *number);

/* Refuses the current row if it is a spreadsheet's total row, which has the label "Total" in
 * `column`. Any other label is taken as a name. */
ss_status ss_csv_refuse_total_row(const ss_csv *csv, int column, ss_error *err);

/* Puts the file's path and the current row's line number before the message in `err`. */
ss_status ss_csv_locate(const ss_csv *csv, ss_error *err);
