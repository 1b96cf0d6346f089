#include "lib/warnings.h"

const char *sigsweep_warning(const sigsweep *handle, size_t index)
{
    if (!handle)
        return NULL;
    if (index < handle->plan.warnings.count)
        return ss_warning_list_at(&handle->plan.warnings, index);
    index -= handle->plan.warnings.count;
    if (index < handle->warnings.count)
        return ss_warning_list_at(&handle->warnings, index);
    index -= handle->warnings.count;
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
