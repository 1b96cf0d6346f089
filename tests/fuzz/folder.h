/* A private temporary folder for the fuzzers' input files, which is removed at exit. */
#pragma once

#include "core/error.h"

#include <stddef.h>

/* Writes a file in that folder, and returns its path, which is valid until the next call. */
const char *ss_fuzz_write(const char *name, const void *data, size_t size);

/* Requires the error to be a refusal that names the file. */
void ss_fuzz_check_refusal(const ss_error *err, const char *path);
