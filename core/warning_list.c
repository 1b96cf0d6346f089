#include "core/warning_list.h"

#include "core/text.h"

#include <stdio.h>
#include <string.h>

static bool has_text(const ss_warning_list *warnings, const char *text)
{
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(ss_warning_list_at(warnings, i), text) == 0)
            return true;
    return false;
}

/* A warning for which there is no memory is dropped. */
static void append(ss_warning_list *warnings, const char *text)
{
    ss_error ignored;
    const size_t start = warnings->texts.size, bytes = strlen(text) + 1;
    if (ss_bytes_resize(&warnings->texts, start + bytes, &ignored))
        return;
    memcpy(warnings->texts.data + start, text, bytes);
    warnings->starts[warnings->count++] = start;
}

static void keep_if_new(void *context, const char *message)
{
    ss_warning_list *warnings = context;
    if (ss_warning_list_is_full(warnings))
        return;
    char text[SS_WARNING_BYTES];
    snprintf(text, sizeof text, "%s", message);
    ss_hide_control_characters(text);
    if (!has_text(warnings, text))
        append(warnings, warnings->count < SS_WARNING_LIST_MOST
                             ? text
                             : "this job has more warnings, which are not shown");
}

ss_warning_sink ss_warning_list_sink(ss_warning_list *warnings)
{
    return (ss_warning_sink){keep_if_new, warnings};
}
