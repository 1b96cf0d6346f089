/* Turns the names that users give to sources and tiles into the form that results store, which is
 * valid UTF-8 without trailing spaces. In a name that is not UTF-8, each byte beyond ASCII becomes
 * the four characters \xNN, as it does in a job's JSON. */
#pragma once

#include "core/error.h"

/* Raises `longest` to the name's stored length in bytes, if that is greater. */
ss_status ss_mwa_name_measure(const char *given, size_t *longest, ss_error *err);

/* Stores the name in `bytes` bytes, and pads it with zeros. It fails if the name does not fit,
 * which means that its file has changed since it was measured. */
ss_status ss_mwa_name_store(const char *given, size_t bytes, char *stored, ss_error *err);
