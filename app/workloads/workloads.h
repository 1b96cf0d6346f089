/* The workloads that this program has. */
#pragma once

#include "core/workload.h"
#include "io/result/read.h"

/* Ends with NULL. */
extern const ss_workload *const ss_workloads[];

/* NULL if there is none of that name. */
const ss_workload *ss_workload_named(const char *name);

/* The one that made a result; NULL, with `err` filled, if it is not known. */
const ss_workload *ss_workload_of_result(ss_result *result, const char *path, ss_error *err);
