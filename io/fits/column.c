#include "io/fits/column.h"

#include "core/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static bool is_real_type(int type)
{
    return type == TBYTE || type == TSBYTE || type == TSHORT || type == TLONG ||
           type == TLONGLONG || type == TFLOAT || type == TDOUBLE;
}

static void describe_ascii(const ss_fits_file *file, ss_fits_column *column)
{
    ss_fits_text form = ss_fits_keyword_text(file, ss_fits_numbered("TFORM", column->number).text);
    int type, decimals = 0, code = 0;
    long width, start = 0;
    fits_ascii_tform(form.text, &type, &width, &decimals, &code);
    fits_read_key(file->handle, TLONG, ss_fits_numbered("TBCOL", column->number).text, &start, NULL,
                  &code);
    column->ascii_start = (uint64_t)start;
    /* The formats with an exponent may write 1.57 as 0.157E+01. */
    column->resolution = pow(10, strchr("EeDd", form.text[0]) ? 1 - decimals : -decimals);
}

ss_fits_column ss_fits_column_at(const ss_fits_file *file, int number)
{
    int type, hdu_type, code = 0;
    LONGLONG repeat, width;
    if (fits_get_coltypell(file->handle, number, &type, &repeat, &width, &code) ||
        fits_get_hdu_type(file->handle, &hdu_type, &code))
        return (ss_fits_column){0};
    ss_fits_column column = {
        .number = number,
        .name = ss_fits_keyword_text(file, ss_fits_numbered("TTYPE", number).text),
        .unit = ss_fits_keyword_text(file, ss_fits_numbered("TUNIT", number).text),
        .is_real = is_real_type(type) && width <= SS_FITS_MAX_TEXT_BYTES,
        .is_text = type == TSTRING && repeat > 0,
        .repeat = (uint64_t)repeat,
        .width = (uint64_t)width};
    if (!column.name.text[0])
        column.name = ss_fits_numbered("number ", number);
    if (hdu_type == ASCII_TBL)
        describe_ascii(file, &column);
    return column;
}

ss_fits_column ss_fits_column_named(const ss_fits_file *file, const char *name)
{
    int count = 0, code = 0;
    fits_get_num_cols(file->handle, &count, &code);
    for (int number = 1; number <= count; number++) {
        const ss_fits_text key = ss_fits_numbered("TTYPE", number);
        if (strcasecmp(ss_fits_keyword_text(file, key.text).text, name) == 0)
            return ss_fits_column_at(file, number);
    }
    ss_fits_column missing = {0};
    snprintf(missing.name.text, sizeof missing.name.text, "%s", name);
    return missing;
}

ss_status ss_fits_require_reals(const ss_fits_column *column, uint64_t repeat, ss_error *err)
{
    if (!column->number)
        return ss_refuse(err, "the column %s is missing", column->name.text);
    if (!column->is_real || column->repeat != repeat)
        return ss_refuse(err, "the column %s must hold %" PRIu64 " real number%s in each row",
                         column->name.text, repeat, ss_plural(repeat));
    return SS_OK;
}

ss_status ss_fits_require_text(const ss_fits_column *column, ss_error *err)
{
    if (!column->number)
        return ss_refuse(err, "the column %s is missing", column->name.text);
    if (!column->is_text || column->width > SS_FITS_MAX_TEXT_BYTES)
        return ss_refuse(err, "the column %s must hold text of at most %d bytes", column->name.text,
                         SS_FITS_MAX_TEXT_BYTES);
    return SS_OK;
}

static ss_status refuse_column(int code, const ss_fits_column *column, ss_error *err)
{
    char what[2 * FLEN_VALUE];
    snprintf(what, sizeof what, "the column %s", column->name.text);
    return ss_fits_refuse_code(code, what, err);
}

static int read_values(const ss_fits_file *file, const ss_fits_column *column, uint64_t first,
                       int count, double *values)
{
    int any_null, code = 0;
    return fits_read_col_dbl(file->handle, column->number, (LONGLONG)(first / column->repeat) + 1,
                             (LONGLONG)(first % column->repeat) + 1, count, NAN, values, &any_null,
                             &code);
}

/* cfitsio takes a blank field for 0, and fails on one such as "NaN". Both become NaN here. */
static int read_ascii_value(const ss_fits_file *file, const ss_fits_column *column, uint64_t row,
                            double *value)
{
    char field[SS_FITS_MAX_TEXT_BYTES + 1];
    int code = 0;
    if (fits_read_tblbytes(file->handle, (LONGLONG)row + 1, (LONGLONG)column->ascii_start,
                           (LONGLONG)column->width, (unsigned char *)field, &code))
        return code;
    field[column->width] = '\0';
    if (!strpbrk(field, "0123456789") || read_values(file, column, row, 1, value) ||
        !isfinite(*value))
        *value = NAN;
    return 0;
}

ss_status ss_fits_read_reals(const ss_fits_file *file, const ss_fits_column *column, uint64_t first,
                             int count, double *values, ss_error *err)
{
    int code = 0;
    if (column->ascii_start)
        for (int i = 0; i < count && !code; i++)
            code = read_ascii_value(file, column, first + (uint64_t)i, &values[i]);
    else
        code = read_values(file, column, first, count, values);
    return code ? refuse_column(code, column, err) : SS_OK;
}

/* Returns the length of the UTF-8 character that begins a string, or 0 if it is not valid. */
static int character_bytes(const unsigned char *text)
{
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc2 || text[0] > 0xf4)
        return 0;
    const int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t point = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3fU);
    }
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const bool is_surrogate = point >= 0xd800 && point <= 0xdfff;
    return point >= least[length] && point <= 0x10ffff && !is_surrogate ? length : 0;
}

ss_status ss_fits_read_text(const ss_fits_file *file, const ss_fits_column *column, uint64_t row,
                            char text[SS_FITS_MAX_TEXT_BYTES + 1], ss_error *err)
{
    char null[] = "";
    int any_null, code = 0;
    if (fits_read_col_str(file->handle, column->number, (LONGLONG)row + 1, 1, 1, null, &text,
                          &any_null, &code))
        return refuse_column(code, column, err);
    for (size_t end = strlen(text); end > 0 && text[end - 1] == ' '; end--)
        text[end - 1] = '\0';
    while (*text) {
        const int length = character_bytes((const unsigned char *)text);
        if (length)
            text += length;
        else
            *text++ = '?';
    }
    return SS_OK;
}
