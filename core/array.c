#include "core/array.h"

size_t ss_type_size(ss_type type)
{
    static const size_t sizes[] = {
        [SS_TYPE_FLAG] = 1, [SS_TYPE_BYTE] = 1, [SS_TYPE_I16] = 2,   [SS_TYPE_I32] = 4,
        [SS_TYPE_U32] = 4,  [SS_TYPE_I64] = 8,  [SS_TYPE_U64] = 8,   [SS_TYPE_F32] = 4,
        [SS_TYPE_F64] = 8,  [SS_TYPE_C64] = 8,  [SS_TYPE_C128] = 16, [SS_TYPE_TEXT] = 1};
    return sizes[type];
}

const char *ss_type_name(ss_type type)
{
    static const char *const names[] = {
        [SS_TYPE_FLAG] = "bool",     [SS_TYPE_BYTE] = "uint8",      [SS_TYPE_I16] = "int16",
        [SS_TYPE_I32] = "int32",     [SS_TYPE_U32] = "uint32",      [SS_TYPE_I64] = "int64",
        [SS_TYPE_U64] = "uint64",    [SS_TYPE_F32] = "float32",     [SS_TYPE_F64] = "float64",
        [SS_TYPE_C64] = "complex64", [SS_TYPE_C128] = "complex128", [SS_TYPE_TEXT] = "bytes"};
    return names[type];
}

ss_box ss_box_in_grid(int ndim, const uint64_t *lengths, const uint64_t *unit_shape,
                      uint64_t number)
{
    ss_box box = {.ndim = ndim};
    for (int axis = ndim - 1; axis >= 0; axis--) {
        if (unit_shape[axis] >= lengths[axis]) { /* This common case needs no division. */
            box.count[axis] = lengths[axis];
            continue;
        }
        const uint64_t along = ss_boxes_along(lengths[axis], unit_shape[axis]);
        box.start[axis] = number % along * unit_shape[axis];
        box.count[axis] = ss_min(unit_shape[axis], lengths[axis] - box.start[axis]);
        number /= along;
    }
    return box;
}

uint64_t ss_grid_boxes(int ndim, const uint64_t *lengths, const uint64_t *unit_shape)
{
    uint64_t boxes = 1;
    for (int axis = 0; axis < ndim; axis++)
        boxes *= ss_boxes_along(lengths[axis], unit_shape[axis]);
    return boxes;
}

uint64_t ss_grid_box_at(int ndim, const uint64_t *lengths, const uint64_t *unit_shape,
                        const uint64_t *at)
{
    uint64_t number = 0;
    for (int axis = 0; axis < ndim; axis++)
        if (unit_shape[axis] < lengths[axis])
            number = number * ss_boxes_along(lengths[axis], unit_shape[axis]) +
                     at[axis] / unit_shape[axis];
    return number;
}

uint64_t ss_box_items(const ss_box *box)
{
    uint64_t items = 1;
    for (int axis = 0; axis < box->ndim; axis++)
        items *= box->count[axis];
    return items;
}

ss_box ss_array_part(const ss_array *array, const ss_box *box)
{
    ss_box part = {.ndim = array->ndim};
    for (int i = 0; i < part.ndim; i++) {
        part.start[i] = box->start[array->axes[i]];
        part.count[i] = box->count[array->axes[i]];
    }
    return part;
}

bool ss_array_has_axis(const ss_array *array, int axis)
{
    for (int i = 0; i < array->ndim; i++)
        if (array->axes[i] == axis)
            return true;
    return false;
}

bool ss_array_is_written_by(const ss_array *array, const ss_box *box)
{
    uint32_t moved_axes = 0; /* Bit i says that the box does not start at 0 along axis i. */
    for (int axis = 0; axis < box->ndim; axis++)
        moved_axes |= (uint32_t)(box->start[axis] != 0) << axis;
    for (int i = 0; i < array->ndim; i++)
        moved_axes &= ~(1U << array->axes[i]);
    return moved_axes == 0;
}

ss_extent ss_box_extent(const ss_box *box, const uint64_t *dims, uint64_t item)
{
    uint64_t first = 0, stride = 1, length = 1, rest = item;
    bool contiguous = true; /* The box spans all of every later axis. */
    for (int axis = box->ndim - 1; axis >= 0; axis--) {
        first += (box->start[axis] + rest % box->count[axis]) * stride;
        rest /= box->count[axis];
        stride *= dims[axis];
        if (contiguous)
            length *= box->count[axis];
        contiguous = contiguous && box->count[axis] == dims[axis];
    }
    return (ss_extent){.first = first, .count = length - item % length};
}
