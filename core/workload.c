#include "core/workload.h"

#include <string.h>

const char *const ss_precision_names[] = {
    [SS_PRECISION_SINGLE] = "single", [SS_PRECISION_DOUBLE] = "double", NULL};

bool ss_workload_is_table_column(const ss_workload *workload, const ss_array *array)
{
    return array->role != SS_ARRAY_HYPERSLABS && array->type != SS_TYPE_TEXT &&
           !array->not_in_table &&
           (array->ndim == 0 ||
            (array->ndim == 1 && workload->table_axis &&
             strcmp(workload->axes[array->axes[0]], workload->table_axis) == 0));
}

int ss_workload_axis(const ss_workload *workload, const char *name)
{
    for (int axis = 0; name && workload->axes[axis]; axis++)
        if (strcmp(workload->axes[axis], name) == 0)
            return axis;
    return -1;
}

int ss_workload_axis_count(const ss_workload *workload)
{
    int count = 0;
    while (workload->axes[count])
        count++;
    return count;
}

int ss_workload_array_count(const ss_workload *workload)
{
    int count = 0;
    while (workload->arrays[count].name)
        count++;
    return count;
}

ss_type ss_workload_array_type(const ss_array *array, const ss_point_shape *shape)
{
    if (array->type == SS_TYPE_CHOSEN_COMPLEX)
        return shape->chosen_type == SS_TYPE_F64 ? SS_TYPE_C128 : SS_TYPE_C64;
    return array->type == SS_TYPE_CHOSEN ? shape->chosen_type : array->type;
}

static uint32_t axes_of(const ss_array *array)
{
    uint32_t axes = 0;
    for (int i = 0; i < array->ndim; i++)
        axes |= 1U << array->axes[i];
    return axes;
}

uint32_t ss_workload_text_axes(const ss_workload *workload)
{
    uint32_t of_text = 0, of_numbers = 0;
    for (const ss_array *array = workload->arrays; array->name; array++)
        if (array->type == SS_TYPE_TEXT)
            of_text |= axes_of(array);
        else
            of_numbers |= axes_of(array);
    return of_text & ~of_numbers;
}

/* Omits the arrays of text that are empty, and returns the axes of the others. */
static uint32_t omit_empty_text(const ss_workload *workload, ss_point_shape *shape)
{
    uint32_t used = 0;
    for (int array = 0; workload->arrays[array].name; array++) {
        const ss_array *declared = &workload->arrays[array];
        if (declared->type != SS_TYPE_TEXT)
            continue;
        for (int i = 0; i < declared->ndim; i++)
            shape->omitted[array] |= shape->lengths[declared->axes[i]] == 0;
        used |= shape->omitted[array] ? 0 : axes_of(declared);
    }
    return used;
}

static void complete_text_axes(const ss_workload *workload, ss_point_shape *shape)
{
    const uint32_t text_axes = ss_workload_text_axes(workload),
                   used = omit_empty_text(workload, shape);
    for (int axis = 0; text_axes >> axis; axis++)
        if (text_axes >> axis & 1) {
            shape->lengths[axis] = used >> axis & 1 ? shape->lengths[axis] : 0;
            shape->unit_shape[axis] = ss_max(1, shape->lengths[axis]);
        }
}

void ss_workload_complete_shape(const ss_workload *workload, ss_point_shape *shape)
{
    complete_text_axes(workload, shape);
    for (int axis = 0; workload->axes[axis]; axis++)
        if (shape->unit_shape[axis] == 0)
            shape->unit_shape[axis] = shape->lengths[axis];
}
