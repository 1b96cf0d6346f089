/* The keys of SigMF 1.2 that decide what the samples mean. */
#include "io/recording/sigmf.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Each reader leaves its result alone if the key is missing or null. */
static const json_t *member(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static ss_status read_real(const json_t *object, const char *key, double *real, ss_error *err)
{
    const json_t *value = member(object, key);
    if (value && !json_is_number(value))
        return ss_refuse(err, "%s must be a number, without quotes", key);
    *real = value ? json_number_value(value) : *real;
    return SS_OK;
}

static ss_status read_count(const json_t *object, const char *key, int64_t *count, ss_error *err)
{
    const json_t *value = member(object, key);
    if (!value)
        return SS_OK;
    const double real = json_is_number(value) ? json_number_value(value) : -1;
    if (real < 0 || real >= 0x1p62 || real != floor(real))
        return ss_refuse(err, "%s must be a whole number from 0 to 2^62", key);
    *count = json_is_integer(value) ? json_integer_value(value) : (int64_t)real;
    return SS_OK;
}

static ss_status read_text(const json_t *object, const char *key, ss_pool *pool, const char **text,
                           ss_error *err)
{
    const json_t *value = member(object, key);
    if (!value)
        return SS_OK;
    if (!json_is_string(value))
        return ss_refuse(err, "%s must be text", key);
    *text = ss_pool_print(pool, err, "%s", json_string_value(value));
    return *text ? SS_OK : err->status;
}

/* A time in another form than RFC 3339 declares nothing. */
static void read_time(const json_t *object, ss_capture *capture)
{
    const char *text = json_string_value(member(object, "core:datetime"));
    struct tm calendar = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &calendar) : NULL;
    if (!rest)
        return;
    const size_t decimals = *rest == '.' ? strspn(rest + 1, "0123456789") : 0;
    strptime(rest + decimals + (*rest == '.'), "%z", &calendar);
    const long zone_s = calendar.tm_gmtoff;
    capture->time_s =
        (long double)(timegm(&calendar) - zone_s) + (decimals ? strtold(rest, NULL) : 0);
    capture->time_sample = capture->first;
    capture->time_quantum_s = pow(10, -(double)decimals);
}

/* `capture` comes as a copy of the one before. */
static ss_status read_capture(const json_t *object, bool is_first, ss_capture *capture,
                              ss_error *err)
{
    const int64_t previous = capture->first;
    int64_t header_bytes = 0, index = -1;
    capture->frequency_hz = NAN;
    if (!json_is_object(object) || (!is_first && !member(object, "core:sample_start")))
        return ss_refuse(err, "each capture must be an object with core:sample_start");
    if (read_count(object, "core:sample_start", &capture->first, err) ||
        read_count(object, "core:header_bytes", &header_bytes, err) ||
        read_count(object, "core:global_index", &index, err) ||
        read_real(object, "core:frequency", &capture->frequency_hz, err))
        return err->status;
    if (capture->first < previous)
        return ss_refuse(err, "captures must be in order of core:sample_start");
    capture->byte = (uint64_t)ss_min((int64_t)capture->byte + header_bytes, INT64_MAX / 2);
    capture->has_index = index >= 0;
    if (capture->has_index)
        capture->lost = index - capture->first;
    read_time(object, capture);
    return SS_OK;
}

/* Capture 0 declares nothing, and covers any samples before the first that does. */
static ss_status read_captures(const json_t *list, int64_t offset, ss_recording *recording,
                               ss_error *err)
{
    if (list && !json_is_array(list))
        return ss_refuse(err, "captures must be a list");
    const size_t count = json_array_size(list) + 1;
    ss_capture *captures = ss_pool_take(&recording->pool, count, sizeof *captures, err);
    if (!captures)
        return err->status;
    captures[0] = (ss_capture){.frequency_hz = NAN, .time_s = NAN};
    for (size_t i = 1; i < count; i++) {
        captures[i] = captures[i - 1];
        if (read_capture(json_array_get(list, i - 1), i == 1, &captures[i], err))
            return err->status;
    }
    captures[0].lost = captures[count > 1].lost;
    /* The standard leaves open whether these count from core:offset; one below it cannot. */
    for (size_t i = count - 1; i > 0 && captures[1].first >= offset; i--) {
        captures[i].first -= offset;
        captures[i].time_sample -= offset;
    }
    recording->captures = captures;
    recording->capture_count = count;
    return SS_OK;
}

static ss_status check_extensions(const json_t *global, ss_error *err)
{
    const json_t *list = member(global, "core:extensions");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *extension = json_array_get(list, i);
        const char *name = json_string_value(member(extension, "name"));
        if (json_is_false(member(extension, "optional")))
            return ss_refuse(err,
                             "it requires the extension \"%.60s\", which sigsweep does not know",
                             name ? name : "");
    }
    return SS_OK;
}

static ss_status read_root(const json_t *root, ss_recording *recording, ss_sigmf_extras *extras,
                           ss_error *err)
{
    const json_t *global = member(root, "global");
    if (!json_is_object(global))
        return ss_refuse(err, "not SigMF metadata: it has no \"global\" object");
    int64_t offset = 0;
    extras->metadata_only = json_is_true(member(global, "core:metadata_only"));
    if (read_text(global, "core:datatype", &recording->pool, &extras->datatype, err) ||
        read_text(global, "core:dataset", &recording->pool, &extras->dataset, err) ||
        read_real(global, "core:sample_rate", &recording->rate_hz, err) ||
        read_count(global, "core:num_channels", &recording->channels, err) ||
        read_count(global, "core:trailing_bytes", &extras->trailing_bytes, err) ||
        read_count(global, "core:offset", &offset, err) || check_extensions(global, err))
        return err->status;
    if (recording->channels < 1 || recording->channels > SS_MAX_CHANNELS)
        return ss_refuse(err, "core:num_channels must be from 1 to %d", SS_MAX_CHANNELS);
    if (extras->dataset && strchr(extras->dataset, '/'))
        return ss_refuse(err, "core:dataset must be a bare file name, not \"%.200s\"",
                         extras->dataset);
    return read_captures(member(root, "captures"), offset, recording, err);
}

ss_status ss_sigmf_parse(const ss_bytes *text, ss_recording *recording, ss_sigmf_extras *extras,
                         ss_error *err)
{
    const char *json = (const char *)text->data;
    const size_t mark = strncmp(json, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t fault;
    json_t *root = json_loadb(json + mark, text->size - mark, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return ss_refuse(err, "%s:%d: not valid JSON in UTF-8: %s", recording->meta_path,
                         fault.line, fault.text);
    const ss_status status = read_root(root, recording, extras, err);
    json_decref(root);
    return status ? ss_error_locate(err, "%s", recording->meta_path) : SS_OK;
}
