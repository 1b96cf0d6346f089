#include "app/workloads/workloads.h"

#include <string.h>

/* A new workload is added here, and nowhere else outside its own files. */
#define EACH_WORKLOAD(X)                                                                           \
    X(ss_acquire_workload)                                                                         \
    X(ss_beam_workload)                                                                            \
    X(ss_channel_workload) X(ss_detect_workload) X(ss_fgn_workload) X(ss_sobol_workload)

#define DECLARE(workload) extern const ss_workload workload;
#define ADDRESS(workload) &(workload),

EACH_WORKLOAD(DECLARE)

const ss_workload *const ss_workloads[] = {EACH_WORKLOAD(ADDRESS) NULL};

const ss_workload *ss_workload_named(const char *name)
{
    const ss_workload *const *workload = ss_workloads;
    while (*workload && strcasecmp((*workload)->name, name) != 0)
        workload++;
    return *workload;
}

const ss_workload *ss_workload_of_result(ss_result *result, const char *path, ss_error *err)
{
    const char *name = ss_result_text(result, "workload", err);
    const ss_workload *workload = name ? ss_workload_named(name) : NULL;
    if (name && !workload)
        ss_refuse(err, "%s: this sigsweep has no workload \"%.40s\"", path, name);
    return workload;
}
