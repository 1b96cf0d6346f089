#include "core/workload.h"

const char *const ss_precisions[] = {[SS_SINGLE] = "single", [SS_DOUBLE] = "double", NULL};
