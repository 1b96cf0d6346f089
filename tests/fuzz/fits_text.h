/* Makes a FITS file from a short text, in which a mutation does not shift the cards that follow.
 *
 * Each line is a card, and NAME=VALUE is padded as FITS demands. The line END closes a header. The
 * line --data ends the text, and the bytes after it are the data of the last header. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Writes that file with ss_fuzz_write, and returns its path. */
const char *ss_fuzz_write_fits(const uint8_t *data, size_t size);
