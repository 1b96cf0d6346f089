/* The checks that the fuzzers of the files of directions share. */
#pragma once

#include <stddef.h>

/* Requires that the names are UTF-8 without trailing spaces, that zeros pad them to `bytes`, and
 * that the longest needs no padding. */
void ss_fuzz_check_names(const char *names, size_t count, size_t bytes);

/* Requires that the file is either refused, or has every angle in range and well-formed names. The
 * last direction must be the same whether it is read alone or after the others. */
void ss_fuzz_check_directions(const char *path);
