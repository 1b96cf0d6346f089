#include "io/fits/signature.h"

#include "io/fits/direction_table.h"

#include <string.h>

ss_fits_signature ss_fits_signature_of(const ss_file *file)
{
    static const char first_card[] = "SIMPLE  =", gzip[] = "\x1f\x8b";
    char start[sizeof first_card - 1];
    ss_error ignored;
    if (ss_file_read(file, 0, start, sizeof start, &ignored))
        return SS_FITS_FOREIGN;
    if (memcmp(start, gzip, sizeof gzip - 1) == 0)
        return SS_FITS_GZIP;
    return memcmp(start, first_card, sizeof start) == 0 ? SS_FITS_PLAIN : SS_FITS_FOREIGN;
}

bool ss_fits_has_signature(const char *path)
{
    ss_file file;
    uint64_t size;
    ss_error ignored;
    if (ss_file_open_input(&file, path, &size, &ignored))
        return false;
    const ss_fits_signature signature = ss_fits_signature_of(&file);
    ss_file_close(&file);
    return signature != SS_FITS_FOREIGN;
}
