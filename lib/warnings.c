#include "lib/warnings.h"

#include <string.h>

static void keep_warning(void *context, const char *message)
{
    ss_bytes *warnings = context;
    ss_error ignored;
    const size_t used = warnings->size, size = strlen(message) + 1;
    if (!(used && memmem(warnings->data, used, message, size)) &&
        ss_bytes_resize(warnings, used + size, &ignored) == SS_OK)
        memcpy(warnings->data + used, message, size);
}

ss_warning_sink ss_lib_warning_sink(sigsweep *handle)
{
    return (ss_warning_sink){keep_warning, &handle->warnings};
}

const char *sigsweep_warning(const sigsweep *handle, size_t index)
{
    if (!handle)
        return NULL;
    if (index < handle->plan.warnings.count)
        return ss_point_warnings_at(&handle->plan.warnings, index);
    index -= handle->plan.warnings.count;
    for (size_t at = 0; at < handle->warnings.size; index--) {
        const char *message = (const char *)handle->warnings.data + at;
        if (index == 0)
            return message;
        at += strlen(message) + 1;
    }
    return index < handle->review.count ? handle->review.warnings[index] : NULL;
}

/* Returns the item of a summary as a double, or NaN if its type is no number. */
static double number_at(const void *item, ss_type type)
{
    switch (type) {
    case SS_TYPE_I32:
        return *(const int32_t *)item;
    case SS_TYPE_I64:
        return (double)*(const int64_t *)item;
    case SS_TYPE_F32:
        return *(const float *)item;
    case SS_TYPE_F64:
        return *(const double *)item;
    default:
        return NAN;
    }
}

void ss_lib_review_summaries(sigsweep *handle, void *const summaries[SS_MAX_ARRAYS])
{
    const ss_workload *workload = handle->plan.workload;
    ss_lib_review *review = &handle->review;
    if (!workload->review)
        return;
    for (int i = 0; workload->arrays[i].name; i++) {
        const ss_array *array = &workload->arrays[i];
        const double value =
            array->ndim == 0 && summaries[i] ? number_at(summaries[i], array->type) : NAN;
        review->greatest[i] = review->started ? fmax(review->greatest[i], value) : value;
    }
    review->started = true;
    if (handle->selection.point + 1 == handle->plan.job.points)
        review->count = workload->review(handle->plan.params, review->greatest, review->warnings);
}
