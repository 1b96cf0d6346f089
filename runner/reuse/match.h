/* Finds the finished points of an old result that a job can reuse. A point matches if it has the
 * same parameters and seed, and inputs with the same contents. */
#pragma once

#include "runner/provenance.h"
#include "runner/spot_check.h"

/* Initialise it to {0}, and do not move it. */
typedef struct {
    ss_stored_result old;
    ss_pool pool;
    ss_spot_check_pair *pairs; /* Each point of the job that has a match, in order. */
    size_t count;
    uint64_t units_left; /* The old result's finished units that the job has no use for. */
} ss_reuse_match;

/* Opens the old result and matches its points. It refuses one whose matching points this run would
 * not compute with the same bits. Call ss_reuse_match_close even if it fails. */
ss_status ss_reuse_match_open(ss_reuse_match *match, const char *old_path, ss_plan *plan,
                              ss_device *device, const ss_provenance *provenance, ss_error *err);
void ss_reuse_match_close(ss_reuse_match *match);

/* These give a key for each point of the old result, and of the job. Keys are equal if the points
 * have the same seed, inputs and parameters, apart from those in `ignored`, which ends with NULL.
 */
ss_status ss_reuse_match_old_keys(ss_reuse_match *match, const char *const *ignored,
                                  ss_job_point_key *keys, ss_error *err);
ss_status ss_reuse_match_job_keys(const ss_reuse_match *match, const ss_plan *plan,
                                  const char *const *ignored, ss_job_point_key *keys,
                                  ss_error *err);
