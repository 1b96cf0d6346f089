/* Finds and reads the columns of the table that is a file's current HDU. Rows count from 0 here,
 * and from 1 in messages, as they do in FITS viewers. */
#pragma once

#include "io/fits/keyword.h"

enum { SS_FITS_MAX_TEXT_BYTES = 2048 };

typedef struct {
    int number; /* It counts from 1, and is 0 for a column that the table lacks. */
    ss_fits_text name, unit;
    bool is_real, is_text; /* Integers are real too. Arrays of variable length are neither. */
    uint64_t repeat;       /* The number of values in each row. */
    uint64_t width;        /* The number of bytes of each value. */
    uint64_t ascii_start;  /* Its first byte in a row of an ASCII table, from 1. Otherwise 0. */
    double resolution;     /* The worth of the last digit of an ASCII number near 1. Otherwise 0. */
} ss_fits_column;

/* These find a column by its number, or by its name in any letter case. */
ss_fits_column ss_fits_column_at(const ss_fits_file *file, int number);
ss_fits_column ss_fits_column_named(const ss_fits_file *file, const char *name);

/* These refuse a column that is missing, or does not hold `repeat` numbers or a text in each row.
 */
ss_status ss_fits_require_reals(const ss_fits_column *column, uint64_t repeat, ss_error *err);
ss_status ss_fits_require_text(const ss_fits_column *column, ss_error *err);

/* Reads `count` scaled values from number `first` on, running on from row to row. A value that is
 * null, blank or infinite becomes NaN. */
ss_status ss_fits_read_reals(const ss_fits_file *file, const ss_fits_column *column, uint64_t first,
                             int count, double *values, ss_error *err);

/* Reads a row's text without trailing spaces. A byte that is not valid UTF-8 becomes '?'. */
ss_status ss_fits_read_text(const ss_fits_file *file, const ss_fits_column *column, uint64_t row,
                            char text[SS_FITS_MAX_TEXT_BYTES + 1], ss_error *err);
