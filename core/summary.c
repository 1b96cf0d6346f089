#include "core/summary.h"

#include <string.h>

/* Returns the summary's items, or NULL if the value is not to be stored. */
static void *checked_items(ss_summaries *summaries, int array, uint64_t index, bool fits_type)
{
    const ss_summary *summary = &summaries->arrays[array];
    if (summary->is_summary && (!summary->items || (fits_type && index < summary->count)))
        return summary->items;
    if (!summaries->misused)
        summaries->misused_array = array;
    summaries->misused = true;
    return NULL;
}

void ss_summary_set_real(ss_summaries *summaries, int array, uint64_t index, double value)
{
    const ss_type type = summaries->arrays[array].type;
    void *items =
        checked_items(summaries, array, index, type == SS_TYPE_F64 || type == SS_TYPE_F32);
    if (items && type == SS_TYPE_F64)
        ((double *)items)[index] = value;
    else if (items)
        ((float *)items)[index] = (float)value;
}

void ss_summary_set_integer(ss_summaries *summaries, int array, uint64_t index, int64_t value)
{
    const ss_type type = summaries->arrays[array].type;
    const bool fits_i32 = type == SS_TYPE_I32 && value >= INT32_MIN && value <= INT32_MAX;
    void *items = checked_items(summaries, array, index, type == SS_TYPE_I64 || fits_i32);
    if (items && type == SS_TYPE_I64)
        ((int64_t *)items)[index] = value;
    else if (items)
        ((int32_t *)items)[index] = (int32_t)value;
}

void ss_summary_set_flag(ss_summaries *summaries, int array, uint64_t index, bool value)
{
    int8_t *items =
        checked_items(summaries, array, index, summaries->arrays[array].type == SS_TYPE_FLAG);
    if (items)
        items[index] = (int8_t)value;
}

void ss_summary_set_text(ss_summaries *summaries, int array, uint64_t index, const char *text,
                         size_t bytes)
{
    const ss_summary *summary = &summaries->arrays[array];
    char *items = checked_items(summaries, array, index, summary->type == SS_TYPE_TEXT);
    if (!items)
        return;
    char *item = items + index * summary->text_bytes;
    const size_t length = bytes ? strnlen(text, ss_min(bytes, summary->text_bytes)) : 0;
    memset(item, 0, summary->text_bytes);
    if (length > 0)
        memcpy(item, text, length);
}
