/* Checks the header of an extension before cfitsio reads it. On some damaged headers, cfitsio
 * allocates memory by a number that it has not read, overflows a buffer or divides by zero. */
#pragma once

#include "io/fits/file.h"

/* Checks the HDU after the current one, which starts `offset` bytes after the current HDU's data
 * do. Any other damage is left for cfitsio to refuse. */
ss_status ss_fits_check_next_header(const ss_fits_file *file, LONGLONG offset, ss_error *err);
