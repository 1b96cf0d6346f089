#include "sweep/caller_array.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(SIGSWEEP_BOOL - SS_TYPE_FLAG == 0 && SIGSWEEP_FLOAT32 - SS_TYPE_F32 == 0 &&
                   SIGSWEEP_COMPLEX128 - SS_TYPE_C128 == 0,
               "the public types have the numbers of the project's own");
_Static_assert(SS_MAX_NDIM <= SIGSWEEP_MAX_NDIM, "every array fits the public description");

sigsweep_array ss_caller_array_of(const ss_selected_point *point, int array, const ss_box *box)
{
    const ss_array *declared = &point->workload->arrays[array];
    sigsweep_array described = {.name = declared->name,
                                .type =
                                    (sigsweep_type)ss_workload_array_type(declared, point->shape),
                                .ndim = declared->ndim};
    for (int i = 0; i < declared->ndim; i++) {
        described.axes[i] = point->workload->axes[declared->axes[i]];
        described.start[i] = box->start[declared->axes[i]];
        described.shape[i] = box->count[declared->axes[i]];
    }
    if (declared->type == SS_TYPE_TEXT) {
        described.type = SIGSWEEP_UINT8;
        described.axes[declared->ndim - 1] = SIGSWEEP_TEXT_AXIS;
    }
    return described;
}

size_t sigsweep_array_bytes(const sigsweep_array *array)
{
    if (!array || (unsigned)array->type > SIGSWEEP_COMPLEX128 ||
        (unsigned)array->ndim > SIGSWEEP_MAX_NDIM)
        return SIZE_MAX;
    size_t bytes = ss_type_size((ss_type)array->type);
    for (int i = 0; i < array->ndim; i++)
        if (__builtin_mul_overflow(bytes, array->shape[i], &bytes))
            return SIZE_MAX;
    return bytes;
}

static size_t alignment_of(ss_type type)
{
    return ss_type_size(type) / (type == SS_TYPE_C64 || type == SS_TYPE_C128 ? 2 : 1);
}

ss_status ss_caller_array_import(const sigsweep_array *given, ss_device *device,
                                 ss_input_array *array, ss_error *err)
{
    const char *name = given->name;
    if (!name)
        return ss_refuse(err, "an array has no name");
    const size_t bytes = sigsweep_array_bytes(given);
    if (bytes > PTRDIFF_MAX || given->ndim > SS_MAX_NDIM)
        return ss_refuse(err, "%s has an unknown type, or too many axes or items", name);
    if (bytes > 0 && !given->data)
        return ss_refuse(err, "%s has no data", name);
    *array = (ss_input_array){.name = name,
                              .data = given->data,
                              .type = (ss_type)given->type,
                              .ndim = given->ndim,
                              .device = device};
    memcpy(array->shape, given->shape, given->ndim * sizeof *array->shape);
    if ((uintptr_t)given->data % alignment_of(array->type) != 0)
        return ss_refuse(err, "the address of %s must be a multiple of %zu bytes", name,
                         alignment_of(array->type));
    const ss_memory_place place = device->locate(device, given->data);
    if (place == SS_MEMORY_OTHER_GPU)
        return ss_refuse(err, "%s lies on another GPU than number %d, which computes", name,
                         device->gpu);
    array->on_device = place == SS_MEMORY_OWN;
    return SS_OK;
}

ss_caller_array_form ss_caller_array_describe(ss_type type, int ndim, const uint64_t *shape)
{
    ss_caller_array_form form;
    char *end = form.text + sprintf(form.text, "%s[", ss_type_name(type));
    for (int i = 0; i < ndim; i++)
        end += sprintf(end, "%s%" PRIu64, i ? ", " : "", shape[i]);
    sprintf(end, "]");
    return form;
}
