/* Fills the summaries of a point of `acquire`, and warns of those that suggest a mistake.
 * `prn_index` is a position on the axis `prn`. */
#pragma once

#include "core/workload.h"
#include "workloads/acquire/peak.h"

void ss_acquire_report_bins(const ss_acquire_receiver *receiver, const ss_acquire_bin_stats *bins,
                            size_t prn_index, ss_summaries *summaries);
void ss_acquire_report_peak(ss_acquire_receiver *receiver, const ss_acquire_peak *peak,
                            size_t prn_index, ss_summaries *summaries);
void ss_acquire_report_unsearched(const ss_acquire_grid *grid, size_t prn_index,
                                  ss_summaries *summaries);
void ss_acquire_report_axes(const ss_acquire_receiver *receiver, ss_summaries *summaries);

/* This is the workload's `review`. */
int ss_acquire_review(const void *params, const double greatest[SS_MAX_ARRAYS],
                      const char *warnings[SS_MAX_REVIEW_WARNINGS]);
