/* libconfig's versions wrap large integers, read 010 as 8 or 10, join "x" "y", and drop the rest of
 * a file after an unclosed comment. So the text is first rewritten into a subset on which they all
 * agree, line for line, and what has no safe reading is refused. */
#include "io/job/syntax.h"

#include "core/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* libconfig takes 100 bytes a value, and time that grows as the square of a group's size. */
enum { MAX_DEPTH = 16, MAX_NAMES = 4096, MAX_NAME_LENGTH = 100, MAX_VALUES = 1200000 };

typedef struct {
    const char *at;
    char *out;
    char *last; /* the last character written that is not white space */
    int line, depth, names, values;
    char closers[MAX_DEPTH + 1]; /* by depth, the bracket that is due; none at depth 0 */
    ss_error *err;
} scanner;

static void put(scanner *s, char c)
{
    s->last = s->out;
    *s->out++ = c;
}

static void copy(scanner *s, size_t count)
{
    while (count--)
        put(s, *s->at++);
}

static bool follows(const scanner *s, char c)
{
    return s->last && *s->last == c;
}

/* Steps over one character, and keeps the line break if it is one: LF, CR LF or a lone CR. */
static void skip(scanner *s)
{
    const char c = *s->at++;
    if (c == '\n' || (c == '\r' && *s->at != '\n')) {
        *s->out++ = '\n';
        s->line++;
    }
}

static ss_status skip_comment(scanner *s)
{
    const bool block = s->at[0] == '/' && s->at[1] == '*';
    const char *end = block ? strstr(s->at + 2, "*/") : s->at + strcspn(s->at, "\r\n");
    if (!end)
        return ss_refuse(s->err, "this comment is never closed with */");
    while (s->at < end + (block ? 2 : 0))
        skip(s);
    *s->out++ = ' ';
    return SS_OK;
}

static bool value_is_due(const scanner *s)
{
    const bool in_list = s->depth > 0 && s->closers[s->depth] != '}';
    return follows(s, '=') || follows(s, ':') || follows(s, '(') || (in_list && follows(s, ','));
}

static ss_status copy_string(scanner *s)
{
    if (follows(s, '"'))
        return ss_refuse(s->err, "two strings follow each other; is a comma missing?");
    if (!value_is_due(s)) /* libconfig leaks a string at which it finds a syntax error */
        return ss_refuse(s->err, "a string is out of place; is = or a comma missing before it? "
                                 "Names have no quotes, and lists need [ ]");
    for (copy(s, 1); *s->at != '"'; copy(s, *s->at == '\\' ? 2 : 1)) {
        if (!*s->at || *s->at == '\n' || *s->at == '\r')
            return ss_refuse(s->err, "this string is not closed on its line by a straight \"");
        if (*s->at == '\\' && s->at[1] != '\\' && s->at[1] != '"')
            return ss_refuse(s->err, "write a backslash in a string as \\\\, or use / in a path");
    }
    copy(s, 1);
    return SS_OK;
}

static size_t word_length(const char *text, const char *also)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr(also, text[length])))
        length++;
    return length;
}

static ss_status copy_number(scanner *s)
{
    const size_t length = word_length(s->at, "_.+-"), signs = strspn(s->at, "+-");
    const size_t digits = strspn(s->at + signs, "0123456789");
    const size_t suffix = strspn(s->at + signs + digits, "L");
    const int shown = (int)ss_min(length, 40);
    const bool integer = digits > 0 && suffix <= 2 && signs + digits + suffix == length;
    char *end;
    errno = 0;
    if (integer)
        (void)strtoll(s->at, &end, 10);
    else
        (void)strtod(s->at, &end);
    if (end + (integer ? suffix : 0) != s->at + length ||
        (!integer && strspn(s->at, "0123456789.eE+-") != length))
        return ss_refuse(s->err, "\"%.*s\" is not a decimal number; text needs quotes", shown,
                         s->at);
    if (errno == ERANGE)
        return ss_refuse(s->err, "%.*s is beyond the range of numbers", shown, s->at);
    if (digits > 1 && s->at[signs] == '0')
        return ss_refuse(s->err, "\"%.*s\": write numbers without leading zeros or separators",
                         shown, s->at);
    copy(s, length);
    if (integer && !suffix)
        put(s, 'L');
    return SS_OK;
}

static ss_status copy_name(scanner *s)
{
    const size_t length = word_length(s->at, "_-.");
    const int shown = (int)ss_min(length, 60);
    const bool flag = (length == 4 && strncasecmp(s->at, "true", 4) == 0) ||
                      (length == 5 && strncasecmp(s->at, "false", 5) == 0);
    if (!flag && (follows(s, '=') || follows(s, ':') || follows(s, '(')))
        return ss_refuse(s->err,
                         "a value is missing before %.*s, or that is text without its double "
                         "quotes; a switch is true or false",
                         shown, s->at);
    if (length > MAX_NAME_LENGTH)
        return ss_refuse(s->err, "%.*s...: a name has at most %d characters", shown, s->at,
                         MAX_NAME_LENGTH);
    if (memchr(s->at, '.', length))
        return ss_refuse(s->err, "%.*s: a file nests such names, as in group = { name = ...; };",
                         shown, s->at);
    copy(s, length);
    return SS_OK;
}

static ss_status track_bracket(scanner *s, char c)
{
    if (strchr("([{", c)) {
        if (s->depth == MAX_DEPTH)
            return ss_refuse(s->err, "brackets nest more than %d deep", MAX_DEPTH);
        s->closers[++s->depth] = (char)(c == '(' ? ')' : c == '[' ? ']' : '}');
    } else if (strchr(")]}", c)) {
        if (s->depth == 0)
            return ss_refuse(s->err, "this %c closes nothing", c);
        if (c != s->closers[s->depth])
            return ss_refuse(s->err, "a %c is missing before this %c", s->closers[s->depth], c);
        s->depth--;
    }
    return SS_OK;
}

static ss_status copy_punctuation(scanner *s)
{
    const char c = *s->at++;
    if (!strchr("=:;,()[]{}", c))
        return c == '@' ? ss_refuse(s->err, "@include is not supported: a job is one file")
               : isprint((unsigned char)c)
                   ? ss_refuse(s->err, "unexpected character %c; text needs double quotes", c)
                   : ss_refuse(s->err,
                               "a character that is not plain ASCII stands outside a "
                               "string; a curly quote, dash or space from a word processor?");
    if (track_bracket(s, c))
        return s->err->status;
    s->names += c == '=' || c == ':';
    s->values += c == ',' || c == '(' || c == '[';
    if (s->names > MAX_NAMES || s->values > MAX_VALUES)
        return ss_refuse(s->err, "a job holds at most %d names and %d values", MAX_NAMES,
                         MAX_VALUES);
    if ((c == ')' || c == ']') && follows(s, ','))
        *s->last = ' ';
    put(s, (char)(c == '[' ? '(' : c == ']' ? ')' : c));
    return SS_OK;
}

static ss_status scan_token(scanner *s)
{
    const unsigned char c = (unsigned char)*s->at;
    if (isspace(c)) {
        skip(s);
        *s->out++ = ' ';
        return SS_OK;
    }
    if (c == '#' || (c == '/' && (s->at[1] == '/' || s->at[1] == '*')))
        return skip_comment(s);
    if (c == '"')
        return copy_string(s);
    if (isdigit(c) || strchr("+-.", c))
        return copy_number(s);
    return isalpha(c) ? copy_name(s) : copy_punctuation(s);
}

static ss_status rewrite(scanner *s)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(s->at, byte_order_mark, strlen(byte_order_mark)) == 0)
        s->at += strlen(byte_order_mark);
    while (*s->at)
        if (scan_token(s))
            return s->err->status;
    if (s->depth > 0)
        return ss_refuse(s->err, "the file ends with a bracket or brace still open");
    *s->out = '\n';
    return SS_OK;
}

ss_status ss_syntax_parse(config_t *config, const char *text, size_t size, int *line, ss_error *err)
{
    *line = 1;
    if (strlen(text) != size)
        return ss_refuse(err, "not a text file in UTF-8: it holds NUL bytes");
    ss_bytes clean = {0};
    if (ss_bytes_resize(&clean, 2 * size + 2, err))
        return err->status;
    scanner s = {.at = text, .out = (char *)clean.data, .line = 1, .err = err};
    ss_status status = rewrite(&s);
    *line = s.line;
    if (status == SS_OK && !config_read_string(config, (const char *)clean.data)) {
        const char *cause = config_error_text(config);
        *line = config_error_line(config);
        status = ss_refuse(err, "%s%s", cause,
                           strcmp(cause, "syntax error") == 0
                               ? "; settings read name = value; with a point for decimals, and "
                                 "lists read [1, 2]"
                               : "");
    }
    ss_bytes_free(&clean);
    return status;
}
