#include "app/workloads/workloads.h"

#include <string.h>

#define WORKLOAD(name) extern const ss_workload ss_##name##_workload;
#include "app/workloads/list.inc"
#undef WORKLOAD

#define WORKLOAD(name) &ss_##name##_workload,
const ss_workload *const ss_workloads[] = {
#include "app/workloads/list.inc"
    NULL};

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
