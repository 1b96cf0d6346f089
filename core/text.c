#include "core/text.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ss_short_text ss_format_real(double value)
{
    ss_short_text word;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(word.text, sizeof word.text, "%.*g", digits, value);
        if (strtod(word.text, NULL) == value)
            break;
    }
    return word;
}

ss_short_text ss_format_bytes(double bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < SS_COUNT(units); unit++)
        bytes /= 1000;
    ss_short_text word;
    snprintf(word.text, sizeof word.text, "%.3g %s", bytes, units[unit]);
    return word;
}

ss_short_text ss_format_duration(double seconds)
{
    ss_short_text word;
    const long whole = lround(seconds);
    if (seconds < 59.5)
        snprintf(word.text, sizeof word.text, "%.*f s", seconds < 10 ? 2 : 0, seconds);
    else if (whole < 3600)
        snprintf(word.text, sizeof word.text, "%ld min %02ld s", whole / 60, whole % 60);
    else
        snprintf(word.text, sizeof word.text, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
    return word;
}

const char *ss_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Returns the cost of the edits that turn `typed` into `name`, ignoring case. Letters left off the
 * end of the name cost less, because they are mostly a unit: "coherent" means "coherent_ms", not
 * "noncoherent". */
static size_t edit_distance(const char *typed, const char *name)
{
    enum { LONGEST = 64, EDIT = 4, LEFT_OFF = 1 };
    const size_t length = strnlen(name, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j * EDIT;
    for (size_t i = 0; typed[i] && i < LONGEST; i++) {
        size_t diagonal = row[0];
        row[0] += EDIT;
        for (size_t j = 1; j <= length; j++) {
            const bool same = tolower((unsigned char)typed[i]) == name[j - 1];
            const int64_t replace = diagonal + (same ? 0 : EDIT), drop = row[j] + EDIT;
            const int64_t add = row[j - 1] + (typed[i + 1] ? EDIT : LEFT_OFF);
            diagonal = row[j];
            row[j] = ss_min(replace, ss_min(drop, add));
        }
    }
    return row[length];
}

void ss_suggestion_offer(ss_suggestion *suggestion, const char *name)
{
    const size_t distance = edit_distance(suggestion->typed, name);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}

bool ss_is_identifier(const char *text)
{
    static const char characters[] =
        "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return *text > '9' && !text[strspn(text, characters)];
}

void ss_hide_control_characters(char *text)
{
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
}
