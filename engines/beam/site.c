#include "engines/beam/site.h"

static ss_beam_rotation product(const ss_beam_rotation *second, const ss_beam_rotation *first)
{
    ss_beam_rotation both = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int i = 0; i < 3; i++)
                both.of[row][column] += second->of[row][i] * first->of[i][column];
    return both;
}

ss_beam_site ss_beam_site_for_frame(ss_beam_site site, const ss_beam_rotation *to_j2000)
{
    site.to_local = product(&site.to_local, to_j2000);
    return site;
}

#if SS_WITH_ERFA

#include <erfa.h>
#include <erfam.h>
#include <string.h>

#define SITE_LONGITUDE_RAD 2.0362898668561042
#define SITE_HEIGHT_M 377.827
#define GPS_EPOCH_JULIAN_DATE 2444244.5
#define TAI_MINUS_GPS_S 19

ss_status ss_beam_site_require(ss_error *err)
{
    (void)err;
    return SS_OK;
}

/* Returns the rotation from J2000 to the local frame. ERFA's `bpn` leads to the equator of date, on
 * which the meridian has the longitude `eral`. */
static ss_beam_rotation local_rotation(const eraASTROM *astrom)
{
    const double c = cos(astrom->eral), s = sin(astrom->eral);
    const ss_beam_rotation from_equator = {{{-astrom->sphi * c, -astrom->sphi * s, astrom->cphi},
                                            {-s, c, 0},
                                            {astrom->cphi * c, astrom->cphi * s, astrom->sphi}}};
    ss_beam_rotation to_equator;
    memcpy(to_equator.of, astrom->bpn, sizeof to_equator.of);
    return product(&from_equator, &to_equator);
}

static ss_beam_vector in_local_frame(const ss_beam_site *site, const double vector[3])
{
    return ss_beam_rotate(&site->to_local, ss_beam_vector_of(vector[0], vector[1], vector[2]));
}

ss_status ss_beam_site_prepare(ss_beam_site *site, double gps_time_s, double dut1_s, ss_error *err)
{
    const double days = floor(gps_time_s / ERFA_DAYSEC), seconds = gps_time_s - days * ERFA_DAYSEC;
    double utc[2], equation_of_origins;
    eraASTROM astrom;
    /* A status of 1 only says that leap seconds may have been announced since ERFA's release. The
     * pressure of zero turns refraction off. */
    if (eraTaiutc(GPS_EPOCH_JULIAN_DATE + days, (seconds + TAI_MINUS_GPS_S) / ERFA_DAYSEC, &utc[0],
                  &utc[1]) < 0 ||
        eraApco13(utc[0], utc[1], dut1_s, SITE_LONGITUDE_RAD, SS_BEAM_SITE_LATITUDE_RAD,
                  SITE_HEIGHT_M, 0, 0, 0, 0, 0, 0, &astrom, &equation_of_origins) < 0)
        return ss_fail(err, "ERFA cannot convert the GPS time %.0f s", gps_time_s);
    site->to_local = local_rotation(&astrom);
    site->velocity = in_local_frame(site, astrom.v);
    site->contraction = astrom.bm1;
    site->from_sun = in_local_frame(site, astrom.eh);
    site->deflection = ERFA_SRS / astrom.em;
    return SS_OK;
}

#else

ss_status ss_beam_site_require(ss_error *err)
{
    return ss_refuse(err, "this build has no ERFA, which sky coordinates need; run "
                          "jobs/install-packages.sh, and build again");
}

ss_status ss_beam_site_prepare(ss_beam_site *site, double gps_time_s, double dut1_s, ss_error *err)
{
    (void)site, (void)gps_time_s, (void)dut1_s;
    return ss_beam_site_require(err);
}

#endif
