#include "io/fits/keyword.h"

#include <math.h>
#include <string.h>
#include <strings.h>

ss_fits_text ss_fits_numbered(const char *stem, int number)
{
    ss_fits_text name;
    snprintf(name.text, sizeof name.text, "%s%d", stem, number);
    return name;
}

ss_fits_text ss_fits_keyword_text(const ss_fits_file *file, const char *name)
{
    ss_fits_text value = {""};
    char stored[FLEN_CARD];
    int code = 0;
    if (fits_read_key(file->handle, TSTRING, name, stored, NULL, &code))
        return value;
    snprintf(value.text, sizeof value.text, "%s", stored + strspn(stored, " "));
    for (char *letter = value.text; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    return value;
}

bool ss_fits_has_keyword(const ss_fits_file *file, const char *name)
{
    return ss_fits_keyword_text(file, name).text[0] != '\0';
}

bool ss_fits_is_one_of(const char *text, const char *words)
{
    for (const char *word = words;; word++) {
        const size_t length = strcspn(word, "|");
        if (length == strlen(text) && strncasecmp(text, word, length) == 0)
            return true;
        word += length;
        if (!*word)
            return false;
    }
}

double ss_fits_keyword_number(const ss_fits_file *file, const char *name, double missing)
{
    const ss_fits_text text = ss_fits_keyword_text(file, name);
    if (!text.text[0])
        return missing;
    double value;
    int code = 0;
    /* cfitsio would take the logical values for 1 and 0. */
    if (ss_fits_is_one_of(text.text, "T|F") ||
        fits_read_key(file->handle, TDOUBLE, name, &value, NULL, &code))
        return NAN;
    return value;
}

ss_status ss_fits_require_number(const ss_fits_file *file, const char *name, double least,
                                 double most, double *value, ss_error *err)
{
    if (!ss_fits_has_keyword(file, name))
        return ss_refuse(err, "the keyword %s is missing", name);
    *value = ss_fits_keyword_number(file, name, NAN);
    if (*value >= least && *value <= most)
        return SS_OK;
    return ss_refuse(err, "%s is %s, and must be a number from %g to %g", name,
                     ss_fits_keyword_text(file, name).text, least, most);
}

/* Refuses the frame of the current HDU, or says whether it declares one. RADECSYS and EPOCH are the
 * former names of RADESYS and EQUINOX. */
static ss_status check_frame(const ss_fits_file *file, bool *is_declared, ss_error *err)
{
    const char *system_key = ss_fits_has_keyword(file, "RADESYS") ? "RADESYS" : "RADECSYS";
    const char *equinox_key = ss_fits_has_keyword(file, "EQUINOX") ? "EQUINOX" : "EPOCH";
    const ss_fits_text system = ss_fits_keyword_text(file, system_key),
                       equinox = ss_fits_keyword_text(file, equinox_key);
    *is_declared = system.text[0] || equinox.text[0];
    if (system.text[0] && !ss_fits_is_one_of(system.text, "ICRS|FK5|J2000"))
        return ss_refuse(err, "%s is %s, and the coordinates must be J2000 (FK5 or ICRS)",
                         system_key, system.text);
    if (ss_fits_keyword_number(file, equinox_key, 2000) != 2000 &&
        !ss_fits_is_one_of(equinox.text, "J2000|J2000.|J2000.0"))
        return ss_refuse(err, "%s is %s, and the coordinates must be J2000", equinox_key,
                         equinox.text);
    return SS_OK;
}

ss_status ss_fits_require_j2000(const ss_fits_file *file, ss_error *err)
{
    bool is_declared;
    ss_status status = check_frame(file, &is_declared, err);
    if (status || is_declared)
        return status;
    int code = 0;
    fits_movabs_hdu(file->handle, 1, NULL, &code);
    status = check_frame(file, &is_declared, err);
    if (fits_movabs_hdu(file->handle, file->hdu, NULL, &code))
        return ss_fits_refuse_code(code, "the headers again", err);
    return status;
}
