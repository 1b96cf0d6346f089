#include "io/fits/structure.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    CARD_BYTES = FLEN_CARD - 1,
    MAX_COLUMNS = 999,
    MAX_STRING_BYTES = 68,
    MAX_INTEGER_BYTES = 28
};

typedef struct {
    char name[FLEN_CARD], value[FLEN_CARD]; /* Either is empty if it is malformed. */
} header_card;

/* Reads card number `index` of the header, and says whether it is there and comes before END. */
static bool read_card(const ss_fits_file *file, LONGLONG offset, LONGLONG index, header_card *card)
{
    char text[FLEN_CARD] = "", comment[FLEN_CARD];
    int length, code = 0;
    *card = (header_card){"", ""};
    if (fits_read_ext(file->handle, offset + index * CARD_BYTES, CARD_BYTES, text, &code))
        return false;
    fits_get_keyname(text, card->name, &length, &code);
    fits_parse_value(text, card->value, comment, &code);
    return strcmp(card->name, "END") != 0;
}

/* Returns the card's value if that is a whole number, and otherwise -1. */
static long long count_of(const header_card *card)
{
    char *end;
    const long long count = strtoll(card->value, &end, 10);
    return end == card->value || *end || count == LLONG_MAX ? -1 : count;
}

/* The standard fixes the cards that follow a table's XTENSION. */
static ss_status check_table_sizes(const ss_fits_file *file, LONGLONG offset, ss_error *err)
{
    static const char *const names[] = {"BITPIX", "NAXIS",  "NAXIS1", "NAXIS2",
                                        "PCOUNT", "GCOUNT", "TFIELDS"};
    header_card card;
    for (int i = 0; i < (int)SS_COUNT(names); i++)
        if (!read_card(file, offset, i + 1, &card) || strcmp(card.name, names[i]) != 0 ||
            count_of(&card) < 0)
            return ss_refuse(err,
                             "cannot read the header of HDU %d: its card %d must give %s as a "
                             "whole number",
                             file->hdu + 1, i + 2, names[i]);
    if (count_of(&card) > MAX_COLUMNS)
        return ss_refuse(err, "HDU %d declares more than %d columns", file->hdu + 1, MAX_COLUMNS);
    return SS_OK;
}

/* Without its quotes, a column's name or format can be longer than any string. A compressed image's
 * integers must be shorter still, as cfitsio copies a malformed one into a short message. */
static bool is_too_long(const header_card *card)
{
    static const char *const integers[] = {"BLANK",   "ZBITPIX", "ZBLANK", "ZDITHER0",
                                           "ZGCOUNT", "ZPCOUNT", "ZNAXIS", "ZVAL"};
    for (size_t i = 0; i < SS_COUNT(integers); i++)
        if (strncasecmp(card->name, integers[i], strlen(integers[i])) == 0)
            return strlen(card->value) > MAX_INTEGER_BYTES;
    return card->name[0] == 'T' && card->value[0] != '\'' && strlen(card->value) > MAX_STRING_BYTES;
}

static ss_status check_lengths(const ss_fits_file *file, LONGLONG offset, ss_error *err)
{
    header_card card;
    for (LONGLONG i = 0; read_card(file, offset, i, &card); i++)
        if (is_too_long(&card))
            return ss_refuse(err, "in HDU %d, the value of card %lld is too long", file->hdu + 1,
                             i + 1);
    return SS_OK;
}

/* The lengths of a compressed image's tiles are divisors. So is ZVAL1, if it is the length of a
 * block of Rice's code. */
static ss_status check_compression(const ss_fits_file *file, LONGLONG offset, ss_error *err)
{
    bool is_rice = false, has_bad_block = false;
    header_card card;
    for (LONGLONG i = 0; read_card(file, offset, i, &card); i++) {
        const bool is_length = count_of(&card) >= 1 && count_of(&card) <= INT_MAX;
        is_rice |= strcasecmp(card.name, "ZCMPTYPE") == 0 && strstr(card.value, "RICE");
        has_bad_block |= strcasecmp(card.name, "ZVAL1") == 0 && !is_length;
        const bool is_bad_axis = !is_length && (strncasecmp(card.name, "ZTILE", 5) == 0 ||
                                                strcasecmp(card.name, "ZNAXIS1") == 0);
        if (is_bad_axis || (is_rice && has_bad_block))
            return ss_refuse(err, "in HDU %d, %.8s must be a whole number above 0", file->hdu + 1,
                             is_bad_axis ? card.name : "ZVAL1");
    }
    return SS_OK;
}

ss_status ss_fits_check_next_header(const ss_fits_file *file, LONGLONG offset, ss_error *err)
{
    header_card first;
    if (!read_card(file, offset, 0, &first) || !strstr(first.value, "TABLE"))
        return SS_OK;
    if (check_table_sizes(file, offset, err) || check_lengths(file, offset, err))
        return err->status;
    return check_compression(file, offset, err);
}
