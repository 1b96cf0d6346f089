#include "io/csv.h"

#include "io/file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

ss_status ss_csv_open(ss_csv *csv, const char *path, ss_error *err)
{
    ss_file file;
    uint64_t size;
    if (ss_file_open_input(&file, path, &size, err))
        return err->status;
    csv->path = path;
    csv->file = fdopen(file.descriptor, "r");
    if (!csv->file) {
        ss_file_close(&file);
        return ss_out_of_memory(err, BUFSIZ);
    }
    csv_init(&csv->parser, 0);
    return SS_OK;
}

void ss_csv_close(ss_csv *csv)
{
    if (!csv->file)
        return;
    fclose(csv->file);
    csv_free(&csv->parser);
    csv->file = NULL;
}

ss_status ss_csv_seek(ss_csv *csv, ss_csv_position position, char separator, ss_error *err)
{
    csv_fini(&csv->parser, NULL, NULL, NULL);
    csv_set_delim(&csv->parser, (unsigned char)separator);
    csv->separator = separator;
    csv->position = position;
    if (fseeko(csv->file, position.offset, SEEK_SET) != 0)
        return ss_fail(err, "%s: %s", csv->path, strerror(errno));
    return SS_OK;
}

ss_status ss_csv_locate(const ss_csv *csv, ss_error *err)
{
    return ss_error_locate(err, "%s:%" PRId64, csv->path, csv->position.line);
}

/* libcsv calls this for each field. Fields past the limit are ignored. */
static void on_field(void *field, size_t size, void *context)
{
    ss_csv *csv = context;
    if (csv->parsed_fields == SS_CSV_MAX_FIELDS || (size == 0 && csv->separator == ' '))
        return;
    char *copy = csv->text + csv->text_bytes;
    if (size)
        memcpy(copy, field, size);
    copy[size] = '\0';
    csv->text_bytes += size + 1;
    csv->fields[csv->parsed_fields++] = copy;
    if (size)
        csv->count = csv->parsed_fields;
}

static void on_row_end(int terminator, void *context)
{
    (void)terminator;
    ((ss_csv *)context)->row_complete = true;
}

/* Reads one line into `line`, and ends it with \n whatever it ended with in the file. `size` is 0
 * at the end of the file. */
static ss_status read_line(ss_csv *csv, size_t room, size_t *size, ss_error *err)
{
    int byte;
    for (*size = 0; (byte = getc_unlocked(csv->file)) != EOF && byte != '\n' && byte != '\r';) {
        if (byte == '\0')
            return ss_refuse(err, "%s is not plain text; save the table as CSV in UTF-8",
                             csv->path);
        if (*size + 1 >= room)
            return ss_refuse(err, "%s:%" PRId64 ": a row is longer than %d bytes", csv->path,
                             csv->position.line + 1, SS_CSV_MAX_ROW_BYTES);
        csv->line[(*size)++] = (char)(byte == '\t' && csv->separator == ' ' ? ' ' : byte);
    }
    if (ferror(csv->file))
        return ss_fail(err, "%s: %s", csv->path, strerror(errno));
    csv->position.offset += (int64_t)*size + (byte != EOF);
    if (byte == '\r') {
        const int next = getc_unlocked(csv->file);
        csv->position.offset += next == '\n';
        if (next != '\n')
            ungetc(next, csv->file);
    }
    if (byte != EOF || *size) {
        csv->line[(*size)++] = '\n';
        csv->position.line++;
    }
    csv->line[*size] = '\0';
    return SS_OK;
}

/* Says whether the text after a # is a spreadsheet's error, such as N/A, DIV/0! or NAME?. Their
 * words depend on the language, but the only one with a question mark means "name". */
static bool is_spreadsheet_error(const char *text)
{
    const size_t word = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "N/A", 3) == 0 || (word && text[word] == '!') ||
           (*text == 'N' && text[word] == '?');
}

/* Returns the start of a row's fields, after any byte-order mark and comment sign, and decides
 * whether the row is a comment. It blanks a comment's quotation marks, because they need not come
 * in pairs. A numbered row stays as it is, because it may turn out to be data. */
static char *start_of_row(ss_csv *csv)
{
    char *start = csv->line + (strncmp(csv->line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    const char *sign = start + strspn(start, " ");
    csv->has_sign = *sign == '#';
    const bool numbered = csv->has_sign && isdigit((unsigned char)sign[1]);
    csv->has_numbered_row |= numbered;
    csv->is_comment =
        numbered ? !csv->numbered_rows_are_data : csv->has_sign && !is_spreadsheet_error(sign + 1);
    if (!csv->is_comment || numbered)
        return start;
    for (char *quote = start; (quote = strchr(quote, '"'));)
        *quote = ' ';
    return start + strspn(start, " #");
}

/* Reads one row, which may be empty. A row spans several lines if a quoted field holds a line
 * break. */
static ss_status read_row(ss_csv *csv, bool *ended, ss_error *err)
{
    const int64_t first_line = csv->position.line + 1;
    csv->row_complete = csv->unclosed_quote = false;
    csv->count = csv->parsed_fields = 0;
    csv->text_bytes = 0;
    *ended = csv->in_preamble && csv->position.offset >= SS_CSV_MAX_PREAMBLE_BYTES;
    for (size_t taken = 0, size = 0; !*ended && !csv->row_complete; taken += size) {
        if (taken < SS_CSV_MAX_ROW_BYTES && read_line(csv, SS_CSV_MAX_ROW_BYTES, &size, err))
            return err->status;
        *ended = size == 0;
        csv->unclosed_quote = taken && (*ended || taken + size > SS_CSV_MAX_ROW_BYTES);
        if (csv->unclosed_quote)
            return ss_refuse(err, "%s:%" PRId64 ": a quotation mark is never closed", csv->path,
                             first_line);
        const char *start = taken ? csv->line : start_of_row(csv);
        const size_t length = size - (size_t)(start - csv->line);
        if (!taken && strspn(start, " \t\n") == length)
            return SS_OK;
        if (csv_parse(&csv->parser, start, length, on_field, on_row_end, csv) != length)
            return ss_out_of_memory(err, length);
    }
    return SS_OK;
}

ss_status ss_csv_next(ss_csv *csv, ss_error *err)
{
    bool ended = false;
    do
        if (read_row(csv, &ended, err))
            return err->status;
    while (!ended && csv->count == 0);
    return SS_OK;
}

ss_status ss_csv_try_next(ss_csv *csv, ss_error *err)
{
    ss_error fault;
    if (ss_csv_next(csv, &fault) == SS_OK)
        return SS_OK;
    csv->count = 0;
    if (csv->unclosed_quote)
        return SS_OK;
    *err = fault;
    return err->status;
}

void ss_csv_note_data(ss_csv *csv)
{
    csv->has_plain_data |= csv->count && !csv->has_sign;
}

ss_status ss_csv_read_table(ss_csv *csv, ss_status (*read)(void *reader, ss_error *err),
                            void *reader, ss_error *err)
{
    const ss_status as_comments = read(reader, err);
    if (csv->has_plain_data || !csv->has_numbered_row)
        return as_comments;
    csv->numbered_rows_are_data = true;
    ss_error fault;
    const ss_status as_names = read(reader, &fault);
    /* The first reading may have given up before it came to a plain row. Its refusal then stands.
     */
    if (csv->has_plain_data && as_comments != SS_OK)
        return as_comments;
    if (as_names != SS_OK)
        *err = fault;
    return as_names;
}

const char *ss_csv_field(const ss_csv *csv, int column)
{
    return column >= 0 && column < csv->count ? csv->fields[column] : "";
}

ss_status ss_csv_refuse_total_row(const ss_csv *csv, int column, ss_error *err)
{
    const char *label = ss_csv_field(csv, column);
    if (strcasecmp(label, "total") != 0 && strcasecmp(label, "total:") != 0)
        return SS_OK;
    return ss_refuse(err, "the row \"%s\" seems to sum up the others; remove or rename it", label);
}

/* Steps over one character of a number, and returns it in the form that strtod takes. Decimal
 * commas, no-break spaces and the Unicode minus are translated. It returns 0 for a character that
 * no number has. */
static char next_number_char(const char **at)
{
    static const struct {
        const char *typeset;
        char plain;
    } forms[] = {{",", '.'}, {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2212", '-'}};
    if (isdigit((unsigned char)**at) || strchr(".+-eE ", **at))
        return *(*at)++;
    for (size_t i = 0; i < SS_COUNT(forms); i++)
        if (strncmp(*at, forms[i].typeset, strlen(forms[i].typeset)) == 0) {
            *at += strlen(forms[i].typeset);
            return forms[i].plain;
        }
    return '\0';
}

bool ss_csv_number(const char *field, double *number)
{
    char digits[64] = "", *end;
    for (size_t size = 0; *field; size++) {
        digits[size] = next_number_char(&field);
        if (!digits[size] || size + 1 == sizeof digits)
            return false;
    }
    *number = strtod(digits, &end);
    return end > digits && end[strspn(end, " ")] == '\0' && isfinite(*number);
}
