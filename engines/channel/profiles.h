/* Power delay profiles: 3GPP's tapped delay line (TDL) models, flat fading with a single path, and
 * a caller's own paths. */
#pragma once

#include "engines/channel/fading.h"

typedef enum {
    SS_CHANNEL_TDL_A,
    SS_CHANNEL_TDL_B,
    SS_CHANNEL_TDL_C,
    SS_CHANNEL_TDL_D,
    SS_CHANNEL_TDL_E,
    SS_CHANNEL_TDLA30,
    SS_CHANNEL_TDLB100,
    SS_CHANNEL_TDLC300,
    SS_CHANNEL_EPA,
    SS_CHANNEL_EVA,
    SS_CHANNEL_ETU,
    SS_CHANNEL_PROFILES
} ss_channel_profile_name;

/* A power delay profile. The paths are in the standard's order and have the standard's powers,
 * whose sum is not 1. */
typedef struct {
    int paths;
    bool normalised; /* The delays are multiples of the RMS delay spread, instead of nanoseconds. */
    bool in_seconds; /* The delays are in seconds, instead of nanoseconds. */
    bool has_specular;  /* Path 0 also has a specular (line-of-sight) ray. */
    double specular_db; /* The power of the specular ray. */
    double delays[SS_CHANNEL_MAX_PATHS];
    double powers_db[SS_CHANNEL_MAX_PATHS]; /* The power of each path's diffuse part. */
} ss_channel_profile;

extern const ss_channel_profile ss_channel_profiles[SS_CHANNEL_PROFILES];

typedef enum { SS_CHANNEL_NO_FADING, SS_CHANNEL_RAYLEIGH, SS_CHANNEL_RICE } ss_channel_flat_fading;

/* Returns a profile of one path. The K-factor `rice_k_db` is used only for SS_CHANNEL_RICE. */
ss_channel_profile ss_channel_flat_profile(ss_channel_flat_fading kind, double rice_k_db);

/* Returns a profile of up to SS_CHANNEL_MAX_PATHS Rayleigh paths, which keep their order. */
ss_channel_profile ss_channel_custom_profile(int paths, const double *delays_s,
                                             const double *powers_db);

/* Returns the fading of one link with this profile, scaled to a mean power gain of 1. `doppler` is
 * the maximum Doppler shift in cycles per sample. A path has `sinusoids` diffuse rays if it varies
 * in time, and one if it is static. */
ss_channel_fading ss_channel_fading_of(const ss_channel_profile *profile, uint64_t seed,
                                       double doppler, int sinusoids);
