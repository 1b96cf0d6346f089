#include "tests/fuzz/fits_text.h"

#include "tests/fuzz/folder.h"
#include "tests/fuzz/target.h"

#include <stdbool.h>
#include <string.h>

enum { NAME_BYTES = 8, CARD_BYTES = 80, BLOCK_BYTES = 2880 };

static void pad(FILE *out, long multiple, int filler)
{
    for (long at = ftell(out); at % multiple != 0; at++)
        putc(filler, out);
}

static bool is_line(const char *line, size_t length, const char *text)
{
    return length == strlen(text) && memcmp(line, text, length) == 0;
}

static void write_card(FILE *out, const char *line, size_t length)
{
    const char *equals = memchr(line, '=', length);
    const size_t name_bytes = equals ? (size_t)(equals - line) : SIZE_MAX;
    if (name_bytes <= NAME_BYTES) {
        fprintf(out, "%-8.*s= ", (int)name_bytes, line);
        fwrite(equals + 1, 1, length - name_bytes - 1, out);
    } else {
        fwrite(line, 1, length, out);
    }
    pad(out, is_line(line, length, "END") ? BLOCK_BYTES : CARD_BYTES, ' ');
}

static void expand(FILE *out, const char *text, const char *end)
{
    for (const char *newline; (newline = memchr(text, '\n', (size_t)(end - text)));
         text = newline + 1) {
        if (is_line(text, (size_t)(newline - text), "--data")) {
            fwrite(newline + 1, 1, (size_t)(end - newline - 1), out);
            pad(out, BLOCK_BYTES, 0);
            return;
        }
        write_card(out, text, (size_t)(newline - text));
    }
}

const char *ss_fuzz_write_fits(const uint8_t *data, size_t size)
{
    char *fits = NULL;
    size_t fits_bytes;
    FILE *out = open_memstream(&fits, &fits_bytes);
    SS_FUZZ_REQUIRE(out, "out of memory");
    expand(out, (const char *)data, (const char *)data + size);
    SS_FUZZ_REQUIRE(fclose(out) == 0, "out of memory");
    const char *path = ss_fuzz_write("x.fits", fits, fits_bytes);
    free(fits);
    return path;
}
