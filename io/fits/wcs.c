#include "io/fits/wcs.h"

#include <ctype.h>
#include <erfa.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wcslib/sph.h>
#include <wcslib/wcs.h>
#include <wcslib/wcsfix.h>
#include <wcslib/wcshdr.h>

#define RAD_PER_DEG (SS_PI / 180)
#define MAX_ANGLE_DEG 1e6

/* A celestial CTYPE has four letters for the coordinate, a hyphen, and three for the projection. */
enum { CODE_START = 5, CODE_END = 8 };

enum { VALUE_START = 9 }; /* A card's value follows its name and an equals sign. */

/* ---- What wcslib would let pass ---- */

static bool is_axis(const char *type, const char *coordinate)
{
    const size_t length = strcspn(type, "- ");
    return length == strlen(coordinate) && strncasecmp(type, coordinate, length) == 0;
}

static ss_status check_axis_types(const ss_fits_file *file, ss_error *err)
{
    const ss_fits_text types[2] = {ss_fits_keyword_text(file, "CTYPE1"),
                                   ss_fits_keyword_text(file, "CTYPE2")};
    const char *first = types[0].text, *second = types[1].text;
    if (!*first || !*second)
        return ss_refuse(err, "the image has no celestial axes: the keyword CTYPE%d is missing",
                         *first ? 2 : 1);
    if (!(is_axis(first, "RA") && is_axis(second, "DEC")) &&
        !(is_axis(first, "DEC") && is_axis(second, "RA"))) {
        const char *frame = is_axis(first, "GLON") || is_axis(first, "GLAT")   ? " (galactic)"
                            : is_axis(first, "ELON") || is_axis(first, "ELAT") ? " (ecliptic)"
                                                                               : "";
        return ss_refuse(err, "the first two axes are %s and %s%s, and must be RA and DEC in J2000",
                         first, second, frame);
    }
    if (ss_fits_require_j2000(file, err))
        return err->status;
    for (int i = 0; i < 2; i++)
        if (strlen(types[i].text) < CODE_END || !isalpha(types[i].text[CODE_START]) ||
            strncasecmp(types[i].text + CODE_START, "TAB", 3) == 0)
            return ss_refuse(err, "CTYPE%d is %s, which names no projection as RA---SIN does",
                             i + 1, types[i].text);
    return SS_OK;
}

/* wcslib would put the reference point at 0, and make the pixels one degree wide. */
static ss_status check_required_keywords(const ss_fits_file *file, ss_error *err)
{
    static const char *const names[] = {"CRVAL1", "CRVAL2", "CRPIX1", "CRPIX2"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!ss_fits_has_keyword(file, names[i]))
            return ss_refuse(err, "the keyword %s is missing", names[i]);
    static const char *const scales[2][6] = {
        {"CDELT1", "CD1_1", "CD1_2", "PC1_1", "PC1_2", "CD001001"},
        {"CDELT2", "CD2_1", "CD2_2", "PC2_1", "PC2_2", "CD002002"}};
    for (int axis = 0; axis < 2; axis++) {
        bool has_scale = false;
        for (size_t i = 0; i < sizeof *scales / sizeof **scales; i++)
            has_scale |= ss_fits_has_keyword(file, scales[axis][i]);
        if (!has_scale)
            return ss_refuse(err, "the keyword %s is missing, and there is no CD matrix",
                             scales[axis][0]);
    }
    return SS_OK;
}

/* wcslib would ignore a keyword whose number is malformed or is stored as a string. */
static ss_status check_numbers(const ss_fits_file *file, ss_error *err)
{
    static const char *const names[] = {"CRVAL1", "CRVAL2", "CRPIX1",  "CRPIX2", "CDELT1", "CDELT2",
                                        "CD1_1",  "CD1_2",  "CD2_1",   "CD2_2",  "PC1_1",  "PC1_2",
                                        "PC2_1",  "PC2_2",  "CROTA1",  "CROTA2", "PV1_1",  "PV1_2",
                                        "PV2_1",  "PV2_2",  "LONPOLE", "LATPOLE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char value[FLEN_CARD];
        int code = 0;
        if (fits_read_keyword(file->handle, names[i], value, NULL, &code) == 0 &&
            (value[0] == '\'' || !isfinite(ss_fits_keyword_number(file, names[i], 0))))
            return ss_refuse(err, "%s is %s%s, and must be a finite number", names[i],
                             value[0] == '\'' ? "the string " : "",
                             ss_fits_keyword_text(file, names[i]).text);
    }
    return SS_OK;
}

/* ---- What wcslib would crash on ---- */

/* Says whether the card names a coefficient of a SIP or a DSS distortion, such as AP_1_2 or AMDX3.
 */
static bool is_coefficient(const char *card)
{
    const char *stem_end = card + 1 + (card[1] == 'P');
    if (card[0] == 'A' || card[0] == 'B')
        if (stem_end[0] == '_' && isdigit(stem_end[1]))
            return true;
    return (strncmp(card, "AMDX", 4) == 0 || strncmp(card, "AMDY", 4) == 0) && isdigit(card[4]);
}

static bool holds_number(const char *card)
{
    char text[FLEN_CARD], *end;
    snprintf(text, sizeof text, "%.*s", SS_FITS_CARD_BYTES, card);
    char *value = text + VALUE_START + strspn(text + VALUE_START, " ");
    const size_t length = strspn(value, "0123456789+-.EeDd");
    char *exponent = strpbrk(value, "Dd");
    if (exponent)
        *exponent = 'E';
    (void)strtod(value, &end);
    return strncmp(text + VALUE_START - 1, "= ", 2) == 0 && length > 0 && end == value + length &&
           strchr("/", end[strspn(end, " ")]);
}

/* These projections need IRAF's cards WATi_nnn, whose reader in wcslib overflows its buffers. */
static bool is_iraf_projection(const char *card)
{
    const char *quote = memchr(card, '\'', SS_FITS_CARD_BYTES - CODE_END);
    return quote && (strncasecmp(quote + 1 + CODE_START, "TNX", 3) == 0 ||
                     strncasecmp(quote + 1 + CODE_START, "ZPX", 3) == 0);
}

/* wcslib allocates the square of any WCSAXES. It reads beyond its arrays if a header mixes the
 * records DPj or DQi of the draft standard for distortions with another form, such as SIP. It
 * follows a null pointer if a distortion's only coefficient is malformed. */
static ss_status check_card(const char *card, ss_error *err)
{
    enum { MAX_WCSAXES = 99 };
    if (strncmp(card, "WCSAXES", 7) == 0 && strtol(card + VALUE_START, NULL, 10) > MAX_WCSAXES)
        return ss_refuse(err, "WCSAXES must be at most %d", MAX_WCSAXES);
    if ((strncmp(card, "DP", 2) == 0 || strncmp(card, "DQ", 2) == 0) && isdigit(card[2]))
        return ss_refuse(err, "%.*s gives a distortion as records; give it as SIP or TPV instead",
                         (int)strcspn(card, " ="), card);
    if (strncmp(card, "CTYPE", 5) == 0 && (card[5] == '1' || card[5] == '2') && card[6] == ' ' &&
        is_iraf_projection(card))
        return ss_refuse(err, "%.6s names IRAF's TNX or ZPX; give the distortion as SIP or TPV",
                         card);
    if (is_coefficient(card) && !holds_number(card))
        return ss_refuse(err, "%.*s must be a number", (int)strcspn(card, " ="), card);
    return SS_OK;
}

/* wcslib would read a string that lacks its closing quote into the next cards, and overflow its
 * buffer. This ends the string with its card, as cfitsio does. */
static void close_string(char *card)
{
    enum { LAST = SS_FITS_CARD_BYTES - 1 };
    if (card[0] == '\'') /* After a closing quote, this would make an escaped one. */
        card[0] = '?';
    const size_t start = VALUE_START + strspn(card + VALUE_START, " ");
    if (start > LAST || card[start] != '\'')
        return;
    for (size_t i = start + 1; i <= LAST; i += card[i] == '\'' ? 2 : 1) /* '' is one quote. */
        if (card[i] == '\'' && (i == LAST || card[i + 1] != '\''))
            return;
    card[LAST - 1] = ' ';
    card[LAST] = start < LAST - 1 ? '\'' : ' ';
}

/* ---- wcslib ---- */

/* Copies the first two axes of the header's primary coordinates into the image's `wcs`. */
static ss_status parse_header(ss_fits_image *image, ss_error *err)
{
    for (const char *card = image->header; *card; card += SS_FITS_CARD_BYTES)
        if (check_card(card, err))
            return err->status;
    char *header = strdup(image->header);
    if (!header)
        return ss_out_of_memory(err, strlen(image->header));
    for (char *card = header; *card; card += SS_FITS_CARD_BYTES)
        if (strncmp(card, "WAT", 3) == 0) /* Only the refused TNX and ZPX need these. */
            memset(card, ' ', SS_FITS_CARD_BYTES);
        else
            close_string(card);
    struct wcsprm *all = NULL;
    int rejected, count = 0, kept = 2, axes[2] = {1, 2};
    const int parsed = wcspih(header, image->cards, WCSHDR_all, 0, &rejected, &count, &all);
    free(header);
    int code = WCSERR_NULL_POINTER;
    for (int i = 0; i < count && !parsed; i++)
        if (all[i].alt[0] == ' ')
            code = wcssub(1, &all[i], &kept, axes, image->wcs);
    wcsvfree(&count, &all);
    if (code == WCSERR_NON_SEPARABLE)
        return ss_refuse(err, "the celestial coordinates depend on a third axis");
    return code ? ss_refuse(err, "the header's coordinates are malformed") : SS_OK;
}

static void convert_case(char *text, int (*convert)(int))
{
    for (; *text; text++)
        *text = (char)convert((unsigned char)*text);
}

static ss_status check_units(const struct wcsprm *wcs, ss_error *err)
{
    for (int i = 0; i < 2; i++) {
        const bool is_degrees = !wcs->cunit[i][0] || ss_fits_is_one_of(wcs->cunit[i], "deg");
        if (!is_degrees && !ss_fits_is_one_of(wcs->cunit[i], "arcmin|arcsec|mas|rad"))
            return ss_refuse(err, "CUNIT%d is %s, and must be a unit of angle such as deg", i + 1,
                             wcs->cunit[i]);
        if (is_degrees && is_axis(wcs->ctype[i], "DEC") && !(fabs(wcs->crval[i]) <= 90))
            return ss_refuse(err, "CRVAL%d is %g, and must be from -90 to 90", i + 1,
                             wcs->crval[i]);
    }
    return SS_OK;
}

static bool has_area(const struct wcsprm *wcs)
{
    const double determinant = wcs->pc[0] * wcs->pc[3] - wcs->pc[1] * wcs->pc[2];
    return isnormal(wcs->cdelt[0] * wcs->cdelt[1] * determinant);
}

/* Translates the habits of AIPS and others, such as NCP and "DEGREES", and derives the rest. */
static ss_status set_up(const ss_fits_image *image, ss_error *err)
{
    struct wcsprm *wcs = image->wcs;
    for (int i = 0; i < 2; i++) {
        convert_case(wcs->ctype[i], toupper);
        convert_case(wcs->cunit[i], tolower);
    }
    unitfix(0, wcs);
    if (check_units(wcs, err))
        return err->status;
    int code = wcsset(wcs);
    if (!code) { /* Each fix would call wcsset again, which leaks memory after a failure. */
        celfix(wcs);
        if (image->columns <= INT_MAX && image->rows <= INT_MAX)
            cylfix((const int[]){(int)image->columns, (int)image->rows}, wcs);
        code = wcsset(wcs);
    }
    if (code == WCSERR_SINGULAR_MTX || (!code && !has_area(wcs)))
        return ss_refuse(err, "the pixels have no area: check CDELT, and the PC or CD matrix");
    if (code || wcs->lng < 0 || wcs->lat < 0)
        return ss_refuse(err, "the coordinates %s and %s are not valid: %s", wcs->ctype[0],
                         wcs->ctype[1], wcs_errmsg[code ? code : WCSERR_BAD_CTYPE]);
    for (int i = 0; i < 3; i++)
        if (!(fabs(wcs->cel.euler[i]) <= MAX_ANGLE_DEG))
            return ss_refuse(err, "CRVAL or LONPOLE is beyond %g degrees", MAX_ANGLE_DEG);
    return SS_OK;
}

/* ---- The projections that the engine knows ---- */

static bool find_zenithal_code(const struct wcsprm *wcs, ss_beam_zenithal *code)
{
    static const char *const names[] = {[SS_BEAM_SIN] = "SIN",
                                        [SS_BEAM_TAN] = "TAN",
                                        [SS_BEAM_STG] = "STG",
                                        [SS_BEAM_ZEA] = "ZEA",
                                        [SS_BEAM_ARC] = "ARC"};
    if (wcs->lin.dispre || wcs->lin.disseq || wcs->cel.theta0 != 90)
        return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(wcs->cel.prj.code, names[i]) == 0) {
            *code = (ss_beam_zenithal)i;
            return true;
        }
    return false;
}

/* wcsset has turned a CD matrix or CROTA2 into `pc`, and every unit into degrees. */
static void describe_plane(const struct wcsprm *wcs, ss_beam_projection *projection)
{
    for (int i = 0; i < 2; i++) {
        const int axis = i == 0 ? wcs->lng : wcs->lat;
        projection->per_column[i] = RAD_PER_DEG * wcs->cdelt[axis] * wcs->pc[2 * axis];
        projection->per_row[i] = RAD_PER_DEG * wcs->cdelt[axis] * wcs->pc[2 * axis + 1];
        projection->first_pixel[i] = (1 - wcs->crpix[0]) * projection->per_column[i] +
                                     (1 - wcs->crpix[1]) * projection->per_row[i];
        projection->slant[i] = projection->code == SS_BEAM_SIN ? wcs->cel.prj.pv[i + 1] : 0;
    }
}

/* The matrix's columns are the directions of the plane's x and y and of its centre. x lies at the
 * native longitude of 90 degrees, and y at 180. */
static ss_beam_rotation plane_to_j2000(const struct wcsprm *wcs)
{
    static const double phi[3] = {90, 180, 0}, theta[3] = {0, 0, 90};
    ss_beam_rotation rotation;
    for (int column = 0; column < 3; column++) {
        double ra, dec, axis[3];
        sphx2s(wcs->cel.euler, 1, 0, 1, 1, &phi[column], &theta[column], &ra, &dec);
        eraS2c(ra * RAD_PER_DEG, dec * RAD_PER_DEG, axis);
        for (int row = 0; row < 3; row++)
            rotation.of[row][column] = axis[row];
    }
    return rotation;
}

ss_status ss_fits_wcs_read(const ss_fits_file *file, ss_fits_image *image, ss_error *err)
{
    if (check_axis_types(file, err) || check_required_keywords(file, err) ||
        check_numbers(file, err))
        return err->status;
    image->wcs = ss_calloc(sizeof *image->wcs, err);
    if (!image->wcs)
        return err->status;
    image->wcs->flag = -1; /* This tells wcslib that the struct owns no memory yet. */
    if (parse_header(image, err) || set_up(image, err))
        return err->status;
    image->is_zenithal = find_zenithal_code(image->wcs, &image->projection.code);
    if (image->is_zenithal) {
        image->projection.columns = image->columns;
        describe_plane(image->wcs, &image->projection);
        image->to_j2000 = plane_to_j2000(image->wcs);
    }
    return SS_OK;
}

void ss_fits_wcs_free(struct wcsprm *wcs)
{
    if (wcs)
        wcsfree(wcs);
    free(wcs);
}
