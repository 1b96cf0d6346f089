/* Writes the files of the tests of io/fits, in a temporary folder. */
#pragma once

#include "tests/check.h"

#include <fitsio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEST_FITS "test.fits"

/* A case of bad input: the cards that spoil a good header, and a part of the refusal. */
typedef struct {
    const char *cards, *cause;
} test_refusal;

/* These two are the set-up and the teardown of a group of tests. */
static inline int test_enter_folder(void **state)
{
    static char folder[] = "/tmp/sigsweep-fits-XXXXXX";
    *state = folder;
    return !mkdtemp(folder) || chdir(folder);
}

static inline int test_leave_folder(void **state)
{
    unlink(TEST_FITS);
    return rmdir(*state);
}

/* Sets cards such as "A = 1; B = 'text'" in the current HDU. "-A" removes the keyword A. */
static inline void test_set_cards(fitsfile *file, const char *cards)
{
    for (const char *at = cards; *at; at += strspn(at, "; ")) {
        const size_t length = strcspn(at, ";");
        char line[FLEN_CARD] = "", card[FLEN_CARD], name[FLEN_KEYWORD];
        int type, name_length, code = 0;
        memcpy(line, at, length);
        if (line[0] == '-') {
            fits_delete_key(file, line + 1, &code);
        } else {
            fits_parse_template(line, card, &type, &code);
            fits_get_keyname(card, name, &name_length, &code);
            fits_update_card(file, name, card, &code);
        }
        assert_int_equal(code, 0);
        at += length;
    }
}

/* Starts TEST_FITS with an HDU that has no data. */
static inline fitsfile *test_create_fits(void)
{
    fitsfile *file;
    int code = 0;
    fits_create_file(&file, "!" TEST_FITS, &code);
    assert_int_equal(fits_create_img(file, BYTE_IMG, 0, NULL, &code), 0);
    return file;
}

static inline void test_close_fits(fitsfile *file)
{
    int code = 0;
    assert_int_equal(fits_close_file(file, &code), 0);
}

static inline void test_add_table(fitsfile *file, int type)
{
    int code = 0;
    assert_int_equal(fits_create_tbl(file, type, 0, 0, NULL, NULL, NULL, NULL, &code), 0);
}

/* Appends a column of `count` values. They are strings if the form has an A, and else doubles. */
static inline void test_add_column(fitsfile *file, const char *name, const char *form, int count,
                                   const void *values)
{
    int columns, code = 0;
    fits_get_num_cols(file, &columns, &code);
    fits_insert_col(file, columns + 1, (char *)name, (char *)form, &code);
    fits_write_col(file, strchr(form, 'A') ? TSTRING : TDOUBLE, columns + 1, 1, 1, count,
                   (void *)values, &code);
    assert_int_equal(code, 0);
}

/* Fails unless the status is `wanted`, and the message names the file once and then the cause. */
static inline void test_assert_error(ss_status status, ss_status wanted, const ss_error *err,
                                     const char *cause)
{
    if (status != wanted)
        fail_msg("the status is %d, where \"%s\" was expected", status, cause);
    if (strstr(err->message, TEST_FITS ": ") != err->message ||
        strstr(err->message + 1, TEST_FITS) || !strstr(err->message, cause))
        fail_msg("\"%s\" does not name the file once, and \"%s\"", err->message, cause);
}
