/* Puts the value of a parameter, and the range that it must lie in, into words. */
#include "core/params.h"

#include "core/text.h"

#include <inttypes.h>
#include <string.h>

static ss_short_text format_limit(double limit)
{
    return limit == (double)INT64_MAX ? (ss_short_text){"2^63 - 1"} : ss_format_real(limit);
}

ss_status ss_param_check_range(const ss_param *param, double number, ss_error *err)
{
    if (param->exclusive ? number > param->min && number < param->max
                         : number >= param->min && number <= param->max)
        return SS_OK;
    return ss_refuse(err,
                     param->exclusive ? "%s must be above %s and below %s%s%s, not %s%s%s"
                                      : "%s must be from %s to %s%s%s, not %s%s%s",
                     param->name, format_limit(param->min).text, format_limit(param->max).text,
                     param->unit ? " " : "", param->unit ? param->unit : "",
                     ss_format_real(number).text, param->hint ? "; " : "",
                     param->hint ? param->hint : "");
}

static void print_escaped(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fputc('\\', out);
        fputc(*text, out);
    }
}

static void print_quoted(FILE *out, const char *text)
{
    fputc('"', out);
    print_escaped(out, text);
    fputc('"', out);
}

/* Prints one real number of a value, or an item of its list. An argument's real number has a point,
 * so that it does not read back as an integer. */
static void print_number(FILE *out, const ss_param *param, double number)
{
    const ss_short_text digits = ss_format_real(number);
    if (param->is_argument && param->type == SS_PARAM_INTEGERS)
        fprintf(out, "%.0f", number);
    else
        fprintf(out, "%s%s", digits.text,
                param->is_argument && !strpbrk(digits.text, ".e") ? ".0" : "");
}

static void print_list(FILE *out, const ss_param *param, const ss_param_value *value)
{
    fputs(value->single ? "" : "[", out);
    for (size_t i = 0; i < value->list.count; i++) {
        fputs(i ? ", " : "", out);
        print_number(out, param, value->list.items[i]);
    }
    fputs(value->single ? "" : "]", out);
}

static void print_rows(FILE *out, const ss_param *param, const ss_param_rows *rows)
{
    if (rows->path) {
        print_quoted(out, rows->path);
        return;
    }
    const bool several = rows->numbers.count > rows->width;
    for (size_t first = 0; first < rows->numbers.count; first += rows->width) {
        fputs(first ? ", " : several ? "(" : "", out);
        print_list(out, param,
                   &(ss_param_value){.list = {rows->numbers.items + first, rows->width}});
    }
    fputs(several ? ")" : "", out);
}

static void print_set(FILE *out, ss_param_list set)
{
    fputc('"', out);
    for (size_t first = 0, last = 0; first < set.count; first = ++last) {
        while (last + 1 < set.count && set.items[last + 1] == set.items[last] + 1)
            last++;
        fprintf(out, "%s%.0f", first ? "," : "", set.items[first]);
        if (last > first)
            fprintf(out, "-%.0f", set.items[last]);
    }
    fputc('"', out);
}

void ss_param_print_value(FILE *out, const ss_param *param, const ss_param_value *value)
{
    switch (param->type) {
    case SS_PARAM_BOOL:
    case SS_PARAM_GROUP:
        fputs(value->integer ? "true" : "false", out);
        break;
    case SS_PARAM_INTEGER:
        fprintf(out, "%" PRId64, value->integer);
        break;
    case SS_PARAM_REAL:
        print_number(out, param, value->real);
        break;
    case SS_PARAM_CHOICE:
        print_quoted(out, param->choices[value->integer]);
        break;
    case SS_PARAM_TEXT:
    case SS_PARAM_INPUT:
        print_quoted(out, value->text);
        break;
    case SS_PARAM_FUNCTION:
        fputc('"', out);
        print_escaped(out, value->function.path);
        fprintf(out, ":%s\"", value->function.name);
        break;
    case SS_PARAM_SET:
        print_set(out, value->list);
        break;
    case SS_PARAM_ROWS:
        print_rows(out, param, &value->rows);
        break;
    default:
        print_list(out, param, value);
    }
}

void ss_param_print_domain(FILE *out, const ss_param *param)
{
    static const char *const names[] = {[SS_PARAM_BOOL] = "true or false",
                                        [SS_PARAM_INTEGER] = "integer",
                                        [SS_PARAM_REAL] = "number",
                                        [SS_PARAM_CHOICE] = "",
                                        [SS_PARAM_TEXT] = "text",
                                        [SS_PARAM_INPUT] = "path",
                                        [SS_PARAM_INTEGERS] = "list of integers",
                                        [SS_PARAM_REALS] = "list of numbers",
                                        [SS_PARAM_SET] = "list, or text such as \"1-7,9\"",
                                        [SS_PARAM_ROWS] = "list, list of lists or CSV file",
                                        [SS_PARAM_FUNCTION] = "text such as \"file.py:name\"",
                                        [SS_PARAM_GROUP] = "group"};
    fputs(names[param->type], out);
    fputs(param->integers_only ? " of integers" : "", out);
    for (size_t i = 0; param->choices && param->choices[i]; i++)
        fprintf(out, "%s\"%s\"",
                i == 0                  ? ""
                : param->choices[i + 1] ? ", "
                                        : " or ",
                param->choices[i]);
    if (param->min < param->max && !param->is_argument)
        fprintf(out, param->exclusive ? ", above %s and below %s" : ", %s to %s",
                format_limit(param->min).text, format_limit(param->max).text);
    if (param->unit)
        fprintf(out, " %s", param->unit);
}
