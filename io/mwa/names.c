#include "io/mwa/names.h"

#include "io/job/json.h"

#include <string.h>

static size_t trimmed_length(const char *text)
{
    size_t length = strlen(text);
    while (length && strchr(" \t\n", text[length - 1]))
        length--;
    return length;
}

ss_status ss_mwa_name_measure(const char *given, size_t *longest, ss_error *err)
{
    json_t *name = ss_job_json_text(given);
    if (!name)
        return ss_out_of_memory(err, strlen(given));
    const size_t length = trimmed_length(json_string_value(name));
    json_decref(name);
    *longest = length > *longest ? length : *longest;
    return SS_OK;
}

ss_status ss_mwa_name_store(const char *given, size_t bytes, char *stored, ss_error *err)
{
    json_t *name = ss_job_json_text(given);
    if (!name)
        return ss_out_of_memory(err, strlen(given));
    const size_t length = trimmed_length(json_string_value(name));
    if (length <= bytes) {
        memcpy(stored, json_string_value(name), length);
        memset(stored + length, 0, bytes - length);
    }
    json_decref(name);
    return length <= bytes ? SS_OK : ss_fail(err, "a name has changed since the job started");
}
