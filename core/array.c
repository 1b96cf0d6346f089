#include "core/array.h"

size_t ss_type_size(ss_type type)
{
    static const size_t sizes[] = {
        [SS_FLAG] = 1, [SS_BYTE] = 1, [SS_I16] = 2, [SS_I32] = 4, [SS_U32] = 4,   [SS_I64] = 8,
        [SS_U64] = 8,  [SS_F32] = 4,  [SS_F64] = 8, [SS_C64] = 8, [SS_C128] = 16, [SS_TEXT] = 1};
    return sizes[type];
}

ss_box ss_box_in_grid(int rank, const uint64_t *lengths, const uint64_t *steps, uint64_t number)
{
    ss_box box = {.rank = rank};
    for (int axis = rank - 1; axis >= 0; axis--) {
        const uint64_t along = (lengths[axis] - 1) / steps[axis] + 1;
        box.start[axis] = number % along * steps[axis];
        box.count[axis] = ss_min(steps[axis], lengths[axis] - box.start[axis]);
        number /= along;
    }
    return box;
}

uint64_t ss_box_items(const ss_box *box)
{
    uint64_t items = 1;
    for (int axis = 0; axis < box->rank; axis++)
        items *= box->count[axis];
    return items;
}

ss_run ss_box_run(const ss_box *box, const uint64_t *extents, uint64_t item)
{
    uint64_t first = 0, stride = 1, length = 1, rest = item;
    bool contiguous = true; /* the box spans every later axis */
    for (int axis = box->rank - 1; axis >= 0; axis--) {
        first += (box->start[axis] + rest % box->count[axis]) * stride;
        rest /= box->count[axis];
        stride *= extents[axis];
        if (contiguous)
            length *= box->count[axis];
        contiguous = contiguous && box->count[axis] == extents[axis];
    }
    return (ss_run){.first = first, .count = length - item % length};
}
