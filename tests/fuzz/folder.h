/* A private temporary folder, which is removed at exit. */
#pragma once

#include <stddef.h>

/* Writes a file there. The path that it returns holds until the next call. */
const char *ss_fuzz_write(const char *name, const void *data, size_t size);
