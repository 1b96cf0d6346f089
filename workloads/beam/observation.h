/* The observation that a point belongs to: its metafits file, if it has one, and its time. */
#pragma once

#include "io/fits/metafits.h"
#include "workloads/beam/schema.h"

/* Initialise an observation to {0}. */
typedef struct {
    const ss_fits_metafits *metafits; /* This is NULL if the point has no such file. */
    double gps_time_s; /* The time of the beam, which is NaN if the point has no start. */
    double dut1_s;     /* UT1 - UTC. */
    ss_fits_metafits last_file;
} ss_beam_observation;

ss_status ss_beam_observation_select(ss_beam_observation *observation, const ss_beam_params *params,
                                     ss_error *err);
void ss_beam_observation_release(ss_beam_observation *observation);
