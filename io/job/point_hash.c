/* Hashes the values of a point into its seed, and into the key that identifies it across jobs. Both
 * add up one hash for each parameter, so that the order of the parameters does not matter. */
#include "io/job/job.h"

#include "io/file.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* The bytes that stand for a value, however it was spelled. */
typedef struct {
    const void *data;
    size_t size;
    size_t width; /* The length of a row if the value has rows of numbers, and otherwise 0. */
} value_bytes;

static value_bytes text_bytes(const char *text)
{
    return (value_bytes){.data = text, .size = strlen(text)};
}

static value_bytes list_bytes(ss_param_list list, size_t width)
{
    return (value_bytes){list.items, list.count * sizeof *list.items, width};
}

/* Returns the bytes of a value that is present. docs/job-files.md defines them, because hashed
 * seeds must never change. Numbers are little-endian, and the reader has turned -0 into 0. */
static value_bytes bytes_of(const ss_param *param, const ss_param_value *value)
{
    if (ss_param_input(param, value))
        return text_bytes(ss_path_name(ss_param_input(param, value)));
    switch (param->type) {
    case SS_PARAM_CHOICE:
        return text_bytes(param->choices[value->integer]);
    case SS_PARAM_TEXT:
        return text_bytes(value->text);
    case SS_PARAM_REAL:
        return (value_bytes){.data = &value->real, .size = sizeof value->real};
    case SS_PARAM_ROWS:
        return list_bytes(value->rows.numbers, value->rows.width);
    default:
        return ss_param_is_list(param)
                   ? list_bytes(value->list, 0)
                   : (value_bytes){.data = &value->integer, .size = sizeof value->integer};
    }
}

/* Returns the seed with which a parameter's value is hashed. */
static uint64_t name_hash(const ss_param *param, value_bytes bytes)
{
    return XXH64(param->name, strlen(param->name), bytes.width);
}

/* ---- Seeds ---- */

/* Returns the value of the parameter `seed` at a point, whether it is swept or fixed. */
static uint64_t base_seed(const ss_job *job, size_t point)
{
    for (const ss_job_axis *axis = job->axes; axis < job->axes + job->axis_count; axis++)
        if (axis->setting->part ==
            SS_JOB_TOP_LEVEL) /* No other top-level parameter can be swept. */
            return (uint64_t)ss_job_axis_value(axis, point).integer;
    return (uint64_t)job->options.seed;
}

/* If no parameter of the workload is swept, the seed stays as it is. So a point's seed gives that
 * point alone, even in a job that still asks for hashed seeds. */
static uint64_t hashed_seed(const ss_job *job, size_t point, uint64_t seed)
{
    uint64_t sum = 0;
    bool swept = false;
    for (const ss_job_axis *axis = job->axes; axis < job->axes + job->axis_count; axis++) {
        if (axis->setting->part == SS_JOB_TOP_LEVEL)
            continue;
        const ss_param_value value = ss_job_axis_value(axis, point);
        const value_bytes bytes = bytes_of(axis->setting->param, &value);
        sum += XXH64(bytes.data, bytes.size, name_hash(axis->setting->param, bytes));
        swept = true;
    }
    const uint64_t words[] = {seed, sum};
    return swept ? XXH64(words, sizeof words, 0) >> 1 : seed;
}

uint64_t ss_job_point_seed(const ss_job *job, size_t point)
{
    const uint64_t seed = base_seed(job, point);
    if (job->options.point_seeds == SS_JOB_SEEDS_HASHED)
        return hashed_seed(job, point, seed);
    return seed + (job->options.point_seeds == SS_JOB_SEEDS_CONSECUTIVE ? point : 0);
}

/* ---- Keys ---- */

static ss_job_point_key hash_128(const void *data, size_t size, uint64_t seed)
{
    const XXH128_hash_t hash = XXH3_128bits_withSeed(data, size, seed);
    return (ss_job_point_key){hash.low64, hash.high64};
}

static ss_job_point_key add(ss_job_point_key a, ss_job_point_key b)
{
    return (ss_job_point_key){a.low + b.low, a.high + b.high};
}

/* Returns what a value adds to a key. To a workload, an empty list is the same as no value. A path
 * counts as no bytes, which no other value does. */
static ss_job_point_key key_term(const ss_param *param, const ss_param_value *value)
{
    if (!value->present ||
        (ss_param_is_list(param) && value->list.count == 0 && !param->is_argument))
        return (ss_job_point_key){0};
    const value_bytes bytes = param->type == SS_PARAM_FUNCTION ? text_bytes(value->function.name)
                              : ss_param_input(param, value)   ? text_bytes("")
                                                               : bytes_of(param, value);
    /* A function can tell 1 from 1.0 and from true, so an argument's type counts too. */
    return hash_128(bytes.data, bytes.size,
                    name_hash(param, bytes) +
                        (param->is_argument ? 2 * param->type + value->single : 0));
}

/* Of the top-level parameters, only the point's seed is in its key. */
static bool is_in_key(const ss_job_setting *setting, const char *const *ignored)
{
    while (*ignored && strcmp(*ignored, setting->param->name) != 0)
        ignored++;
    return setting->part != SS_JOB_TOP_LEVEL && !*ignored;
}

/* Returns the part of the key that all points share. */
static ss_job_point_key fixed_terms(const ss_job *job, const char *const *ignored)
{
    ss_job_point_key sum = hash_128(job->workload->name, strlen(job->workload->name), 0);
    for (const ss_job_setting *setting = job->settings;
         setting < job->settings + job->setting_count; setting++)
        if (is_in_key(setting, ignored) && !ss_job_axis_of(job, setting))
            sum = add(sum, key_term(setting->param, &setting->value));
    return sum;
}

/* Adds a sweep axis to every key. Each of its values is hashed only once. */
static ss_status add_axis_terms(const ss_job *job, const ss_job_axis *axis, ss_job_point_key *keys,
                                ss_error *err)
{
    ss_job_point_key *terms = ss_calloc(axis->count * sizeof *terms, err);
    if (!terms)
        return err->status;
    for (size_t i = 0; i < axis->count; i++) {
        const ss_param_value value = ss_job_axis_at(axis, i);
        terms[i] = key_term(axis->setting->param, &value);
    }
    for (size_t point = 0; point < job->points; point++)
        keys[point] = add(keys[point], terms[ss_job_axis_index(axis, point)]);
    free(terms);
    return SS_OK;
}

ss_status ss_job_point_keys(const ss_job *job, ss_job_point_key *keys, ss_error *err)
{
    return ss_job_point_keys_without(job, (const char *const[]){NULL}, keys, err);
}

ss_status ss_job_point_keys_without(const ss_job *job, const char *const *ignored,
                                    ss_job_point_key *keys, ss_error *err)
{
    const ss_job_point_key fixed = fixed_terms(job, ignored);
    for (size_t point = 0; point < job->points; point++) {
        const uint64_t seed = ss_job_point_seed(job, point);
        keys[point] = add(fixed, hash_128(&seed, sizeof seed, 0));
    }
    for (const ss_job_axis *axis = job->axes; axis < job->axes + job->axis_count; axis++)
        if (is_in_key(axis->setting, ignored) && add_axis_terms(job, axis, keys, err))
            return err->status;
    return SS_OK;
}
