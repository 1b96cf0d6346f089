/* Copies the matching points of an old result into a job's checkpoint. Every byte is checked
 * against the old checksums on its way, and gets new ones, since a checksum covers the number of
 * its unit or point. */
#pragma once

#include "runner/reuse/match.h"

typedef struct {
    /* [point]: this run copied the point, and has synced it. The caller frees this. */
    bool *copied;
    size_t reused;  /* The matching points that the checkpoint now holds, also from earlier runs. */
    size_t damaged; /* The points that did not fit their old checksums, and were left out. */
} ss_reuse_outcome;

/* Copies each matching point of which the checkpoint has no unit yet. As in a round, data is
 * written before its checksums, so a kill loses only what is in flight. It returns SS_INCOMPLETE
 * after a stop request. */
ss_status ss_reuse_copy(const ss_reuse_match *match, const ss_checkpoint *checkpoint,
                        ss_reuse_outcome *outcome, ss_error *err);
