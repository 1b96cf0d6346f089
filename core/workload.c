#include "core/workload.h"

#include <string.h>

const char *const ss_precisions[] = {[SS_SINGLE] = "single", [SS_DOUBLE] = "double", NULL};

bool ss_is_tabled(const ss_workload *workload, const ss_array *array)
{
    return array->role != SS_ARRAY_SLABS && !array->untabled &&
           (array->rank == 0 ||
            (array->rank == 1 && workload->table_axis &&
             strcmp(workload->axes[array->axes[0]], workload->table_axis) == 0));
}
