/* Reads the keywords of a file's current HDU. A keyword without a value counts as missing. */
#pragma once

#include "io/fits/file.h"

/* This is returned by value, so that a call can stand among the arguments of another. */
typedef struct {
    char text[FLEN_VALUE];
} ss_fits_text;

/* Returns the name of a numbered keyword, such as CTYPE3. */
ss_fits_text ss_fits_numbered(const char *stem, int number);

/* Returns a value of any type as ASCII text without outer spaces, or "" if it is missing. */
ss_fits_text ss_fits_keyword_text(const ss_fits_file *file, const char *name);
bool ss_fits_has_keyword(const ss_fits_file *file, const char *name);

/* Says whether the text is one of the words, in any letter case. A | ends each word but the last.
 */
bool ss_fits_is_one_of(const char *text, const char *words);

/* Returns a number, which may be stored as a string. The result is `missing` for a missing keyword,
 * and NaN for a value that is not a number. */
double ss_fits_keyword_number(const ss_fits_file *file, const char *name, double missing);

/* Reads a number that must be there, and must lie from `least` to `most`. */
ss_status ss_fits_require_number(const ss_fits_file *file, const char *name, double least,
                                 double most, double *value, ss_error *err);

/* Refuses equatorial coordinates that the header declares to be neither J2000 nor ICRS. The first
 * header speaks for an extension that declares nothing. */
ss_status ss_fits_require_j2000(const ss_fits_file *file, ss_error *err);
