#include "io/mwa/tile_row.h"

#include "engines/beam/series.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Says whether the field is what a program writes in place of a missing number. */
static bool is_missing_value(const char *field)
{
    static const char *const words[] = {"nan", "-nan", "inf", "-inf", "na", "n/a", "null", "--"};
    bool missing = *field == '#' && !isdigit((unsigned char)field[1]); /* #1 is a name. */
    for (size_t i = 0; i < SS_COUNT(words); i++)
        missing = missing || strcasecmp(field, words[i]) == 0;
    return missing;
}

/* Says whether the row is a tile with some empty cells: it is wide enough, and has only numbers and
 * empty fields after its name. */
static bool is_tile_with_gaps(const ss_csv *csv)
{
    int numbers = 0;
    double number;
    for (int i = 0; i < csv->count; i++)
        if (ss_csv_number(csv->fields[i], &number))
            numbers++;
        else if (i > 0 && *csv->fields[i])
            return false;
    return csv->parsed_fields >= SS_BEAM_DIPOLES && numbers > 1;
}

bool ss_mwa_tile_row_holds_data(const ss_csv *csv)
{
    int numbers = 0;
    double number;
    for (int i = 0; i < csv->count; i++)
        numbers += ss_csv_number(csv->fields[i], &number) || is_missing_value(csv->fields[i]);
    return numbers == csv->count || (numbers >= SS_BEAM_DIPOLES / 2 && 2 * numbers > csv->count) ||
           is_tile_with_gaps(csv);
}

bool ss_mwa_tile_row_counts_up(const ss_csv *csv, int first)
{
    double start, number;
    bool counts = csv->count > first + 1 && ss_csv_number(csv->fields[first], &start) && start <= 1;
    for (int i = 0; counts && first + i < csv->count; i++)
        counts = ss_csv_number(csv->fields[first + i], &number) &&
                 (number == start + i || number == start + i % SS_BEAM_DIPOLES);
    return counts;
}

/* Returns the first number in a heading, or -1 if it has none. */
static long number_in(const char *heading)
{
    const char *digits = strpbrk(heading, "0123456789");
    return digits ? strtol(digits, NULL, 10) : -1;
}

bool ss_mwa_tile_row_is_shuffled(const ss_csv *csv, int first)
{
    uint64_t seen = 0;
    bool ordered = true;
    for (long i = 0, start = 0; first + i < csv->count; i++) {
        const long number = number_in(csv->fields[first + i]);
        if (number < 0 || number > SS_BEAM_FEEDS * SS_BEAM_DIPOLES)
            return false;
        start = i ? start : number;
        seen |= UINT64_C(1) << number;
        ordered = ordered && (number == start + i || number == start + i % SS_BEAM_DIPOLES);
    }
    seen >>= !(seen & 1);
    return !ordered && (seen == UINT16_MAX || seen == UINT32_MAX);
}

bool ss_mwa_tile_row_starts_with_y(const ss_csv *csv, int first, int width)
{
    if (width != SS_BEAM_FEEDS * SS_BEAM_DIPOLES)
        return false;
    const char *a = csv->fields[first], *b = csv->fields[first + SS_BEAM_DIPOLES];
    while (*a && *a == *b)
        a++, b++;
    return tolower((unsigned char)*a) == 'y' && tolower((unsigned char)*b) == 'x';
}

/* Says whether two headings are the same, but for their first numbers and letter case. */
static bool are_alike(const char *a, const char *b)
{
    const size_t prefix = strcspn(a, "0123456789");
    if (prefix != strcspn(b, "0123456789") || strncasecmp(a, b, prefix) != 0)
        return false;
    a += prefix, b += prefix;
    return strcasecmp(a + strspn(a, "0123456789"), b + strspn(b, "0123456789")) == 0;
}

/* Says whether the 16 headings from `first` on are alike, and count up from `start`. */
static bool numbers_one_feed(const ss_csv *csv, int first, long start)
{
    for (int i = 0; i < SS_BEAM_DIPOLES; i++) {
        const char *heading = ss_csv_field(csv, first + i);
        if (number_in(heading) != start + i || !are_alike(csv->fields[first], heading))
            return false;
    }
    return true;
}

/* Says whether headings outside the given ones may belong to dipoles. That is so if one is like the
 * given ones, or if there are numbered headings for half a feed. */
static bool has_stray_dipoles(const ss_csv *csv, int first, int width)
{
    int numbered = 0;
    for (int i = 0; i < csv->count; i++) {
        if ((i >= first && i < first + width) || number_in(csv->fields[i]) < 0)
            continue;
        if (are_alike(csv->fields[i], csv->fields[first]) || ++numbered == SS_BEAM_DIPOLES / 2)
            return true;
    }
    return false;
}

int ss_mwa_tile_row_find_dipoles(const ss_csv *csv, int *first)
{
    for (*first = 0; *first + SS_BEAM_DIPOLES <= csv->count; ++*first) {
        const long start = number_in(csv->fields[*first]);
        if ((start != 0 && start != 1) || !numbers_one_feed(csv, *first, start))
            continue;
        const int second = *first + SS_BEAM_DIPOLES;
        const bool has_both_feeds = numbers_one_feed(csv, second, start) ||
                                    numbers_one_feed(csv, second, start + SS_BEAM_DIPOLES);
        const int width = (has_both_feeds ? SS_BEAM_FEEDS : 1) * SS_BEAM_DIPOLES;
        return has_stray_dipoles(csv, *first, width) ? 0 : width;
    }
    return 0;
}
