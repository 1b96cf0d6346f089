#include "engines/channel/profiles.h"

#include "math/special.h"

/* TDL-A to TDL-E are from 3GPP TR 38.901, 7.7.2. TDLA30, TDLB100 and TDLC300 are from TS 38.104,
 * G.2.1. EPA, EVA and ETU are from TS 36.104, B.2. */
const ss_channel_profile ss_channel_profiles[SS_CHANNEL_PROFILES] = {
    [SS_CHANNEL_TDL_A] = {.paths = 23,
                          .normalised = true,
                          .delays = {0,      0.3819, 0.4025, 0.5868, 0.461,  0.5375, 0.6708, 0.575,
                                     0.7618, 1.5375, 1.8978, 2.2242, 2.1718, 2.4942, 2.5119, 3.0582,
                                     4.081,  4.4579, 4.5695, 4.7966, 5.0066, 5.3043, 9.6586},
                          .powers_db = {-13.4, 0,     -2.2,  -4,    -6,    -8.2,  -9.9,  -10.5,
                                        -7.5,  -15.9, -6.6,  -16.7, -12.4, -15.2, -10.8, -11.3,
                                        -12.7, -16.2, -18.3, -18.9, -16.6, -19.9, -29.7}},
    [SS_CHANNEL_TDL_B] = {.paths = 23,
                          .normalised = true,
                          .delays = {0,      0.1072, 0.2155, 0.2095, 0.287,  0.2986, 0.3752, 0.5055,
                                     0.3681, 0.3697, 0.57,   0.5283, 1.1021, 1.2756, 1.5474, 1.7842,
                                     2.0169, 2.8294, 3.0219, 3.6187, 4.1067, 4.279,  4.7834},
                          .powers_db = {0,    -2.2,  -4,   -3.2,  -9.8,  -1.2, -3.4, -5.2,
                                        -7.6, -3,    -8.9, -9,    -4.8,  -5.7, -7.5, -1.9,
                                        -7.6, -12.2, -9.8, -11.4, -14.9, -9.2, -11.3}},
    [SS_CHANNEL_TDL_C] = {.paths = 24,
                          .normalised = true,
                          .delays = {0,      0.2099, 0.2219, 0.2329, 0.2176, 0.6366,
                                     0.6448, 0.656,  0.6584, 0.7935, 0.8213, 0.9336,
                                     1.2285, 1.3083, 2.1704, 2.7105, 4.2589, 4.6003,
                                     5.4902, 5.6077, 6.3065, 6.6374, 7.0427, 8.6523},
                          .powers_db = {-4.4,  -1.2,  -3.5,  -5.2,  -2.5, 0,     -2.2,  -3.9,
                                        -7.4,  -7.1,  -10.7, -11.1, -5.1, -6.8,  -8.7,  -13.2,
                                        -13.9, -13.9, -15.8, -17.1, -16,  -15.7, -21.6, -22.8}},
    [SS_CHANNEL_TDL_D] = {.paths = 13,
                          .normalised = true,
                          .has_specular = true,
                          .specular_db = -0.2,
                          .delays = {0, 0.035, 0.612, 1.363, 1.405, 1.804, 2.596, 1.775, 4.042,
                                     7.937, 9.424, 9.708, 12.525},
                          .powers_db = {-13.5, -18.8, -21, -22.8, -17.9, -20.1, -21.9, -22.9, -27.8,
                                        -23.6, -24.8, -30, -27.7}},
    [SS_CHANNEL_TDL_E] = {.paths = 14,
                          .normalised = true,
                          .has_specular = true,
                          .specular_db = -0.03,
                          .delays = {0, 0.5133, 0.544, 0.563, 0.544, 0.7112, 1.9092, 1.9293, 1.9589,
                                     2.6426, 3.7136, 5.4524, 12.0034, 20.6519},
                          .powers_db = {-22.03, -15.8, -18.1, -19.8, -22.9, -22.4, -18.6, -20.8,
                                        -22.6, -22.3, -25.6, -20.2, -29.8, -29.2}},
    [SS_CHANNEL_TDLA30] = {.paths = 12,
                           .delays = {0, 10, 15, 20, 25, 50, 65, 75, 105, 135, 150, 290},
                           .powers_db = {-15.5, 0, -5.1, -5.1, -9.6, -8.2, -13.1, -11.5, -11, -16.2,
                                         -16.6, -26.2}},
    [SS_CHANNEL_TDLB100] = {.paths = 12,
                            .delays = {0, 10, 20, 30, 35, 45, 55, 120, 170, 245, 330, 480},
                            .powers_db = {0, -2.2, -0.6, -0.6, -0.3, -1.2, -5.9, -2.2, -0.8, -6.3,
                                          -7.5, -7.1}},
    [SS_CHANNEL_TDLC300] = {.paths = 12,
                            .delays = {0, 65, 70, 190, 195, 200, 240, 325, 520, 1045, 1510, 2595},
                            .powers_db = {-6.9, 0, -7.7, -2.5, -2.4, -9.9, -8, -6.6, -7.1, -13,
                                          -14.2, -16}},
    [SS_CHANNEL_EPA] = {.paths = 7,
                        .delays = {0, 30, 70, 90, 110, 190, 410},
                        .powers_db = {0, -1, -2, -3, -8, -17.2, -20.8}},
    [SS_CHANNEL_EVA] = {.paths = 9,
                        .delays = {0, 30, 150, 310, 370, 710, 1090, 1730, 2510},
                        .powers_db = {0, -1.5, -1.4, -3.6, -0.6, -9.1, -7, -12, -16.9}},
    [SS_CHANNEL_ETU] = {.paths = 9,
                        .delays = {0, 50, 120, 200, 230, 500, 1600, 2300, 5000},
                        .powers_db = {-1, -1, -1, 0, 0, 0, -3, -5, -7}}};

ss_channel_profile ss_channel_flat_profile(ss_channel_flat_fading kind, double rice_k_db)
{
    if (kind == SS_CHANNEL_RAYLEIGH)
        return (ss_channel_profile){.paths = 1};
    if (kind == SS_CHANNEL_RICE)
        return (ss_channel_profile){.paths = 1, .has_specular = true, .specular_db = rice_k_db};
    /* A channel without fading is a specular ray alone, with no diffuse power. */
    return (ss_channel_profile){.paths = 1, .has_specular = true, .powers_db = {-INFINITY}};
}

ss_channel_profile ss_channel_custom_profile(int paths, const double *delays_s,
                                             const double *powers_db)
{
    ss_channel_profile profile = {.paths = paths, .in_seconds = true};
    for (int path = 0; path < paths; path++) {
        profile.delays[path] = delays_s[path];
        profile.powers_db[path] = powers_db[path];
    }
    return profile;
}

ss_channel_fading ss_channel_fading_of(const ss_channel_profile *profile, uint64_t seed,
                                       double doppler, int sinusoids)
{
    const bool fades = isfinite(profile->powers_db[0]), moves = fades && doppler > 0;
    ss_channel_fading fading = {.seed = seed,
                                .tx = 1,
                                .rx = 1,
                                .paths = profile->paths,
                                .rays = 1 + (moves ? sinusoids : fades),
                                .fixed_phase = !fades,
                                .doppler = moves ? doppler : 0};
    const double specular = profile->has_specular ? ss_from_db(profile->specular_db) : 0;
    double total = specular;
    for (int path = 0; path < profile->paths; path++)
        total += ss_from_db(profile->powers_db[path]);
    fading.specular = (float)sqrt(specular / total);
    for (int path = 0; path < profile->paths; path++)
        fading.diffuse[path] = (float)sqrt(ss_from_db(profile->powers_db[path]) / total);
    return fading;
}
