#include "io/job/reduce.h"

#include "core/text.h"
#include "io/job/syntax.h"

#include <float.h>
#include <string.h>

const char *const ss_job_array_libraries[] = {"numpy", "torch", "cupy", NULL};

#define FIELD(label, field)                                                                        \
    .name = (label), .offset = offsetof(ss_job_reduce, field), .not_sweepable = true

const ss_param ss_job_reduce_params[] = {
    {.name = "reduce",
     .offset = offsetof(ss_job_reduce, present),
     .type = SS_PARAM_GROUP,
     .help = "Call a Python function on each batch of items, and store the mean of each array that "
             "it returns, with its standard error. Other names in this group are the function's "
             "keyword arguments"},
    {FIELD("reduce.function", function), .type = SS_PARAM_FUNCTION, .required = true,
     .help = "The function's file, relative to the job file, and its name"},
    {FIELD("reduce.arrays", array_library), .type = SS_PARAM_CHOICE,
     .choices = ss_job_array_libraries, .default_value = "numpy",
     .help = "The library whose arrays the function gets. Those of torch and cupy stay on the GPU"},
    {FIELD("reduce.store", store), .type = SS_PARAM_BOOL, .default_value = "false",
     .help = "Also store the function's value for each item, as NAME_each"},
    {0}};

static const char prefix[] = "reduce.";

/* The ways in which an argument's values are written. */
enum { HAS_REAL = 1, HAS_LIST = 2, HAS_BOOL = 4, HAS_TEXT = 8 };

typedef struct {
    ss_pool *pool;
    ss_param *params;
    unsigned forms[SS_JOB_MAX_ARGUMENTS];
    size_t count;
    ss_error *err;
} argument_finder;

static unsigned form_of(const config_setting_t *node);

static unsigned form_of_members(const config_setting_t *node)
{
    unsigned form = 0;
    for (int i = 0; i < config_setting_length(node); i++)
        form |= form_of(config_setting_get_elem(node, i));
    return form;
}

static unsigned form_of(const config_setting_t *node)
{
    const int type = config_setting_type(node);
    return config_setting_is_list(node) ? HAS_LIST | form_of_members(node)
           : type == CONFIG_TYPE_FLOAT  ? HAS_REAL
           : type == CONFIG_TYPE_BOOL   ? HAS_BOOL
           : type == CONFIG_TYPE_STRING ? HAS_TEXT
                                        : 0;
}

/* A range gives integers only if it has a step, and is written without points or exponents. */
static unsigned form_in_sweep(const config_setting_t *node)
{
    if (config_setting_is_group(node))
        return config_setting_get_member(node, "step") ? form_of_members(node) & HAS_REAL
                                                       : HAS_REAL;
    return config_setting_is_list(node) ? form_of_members(node) : form_of(node);
}

static ss_param_type type_of(unsigned form)
{
    if (form & HAS_LIST)
        return form & HAS_REAL ? SS_PARAM_REALS : SS_PARAM_INTEGERS;
    return form & HAS_TEXT   ? SS_PARAM_TEXT
           : form & HAS_BOOL ? SS_PARAM_BOOL
           : form & HAS_REAL ? SS_PARAM_REAL
                             : SS_PARAM_INTEGER;
}

/* Notes one value of the name "reduce.MEMBER". The reader refuses a member that gets no parameter
 * here. */
static ss_status note(argument_finder *finder, const char *member, unsigned form)
{
    char name[SS_JOB_NAME_BYTES];
    if (snprintf(name, sizeof name, "%s%s", prefix, member) >= (int)sizeof name - 1 ||
        *member == '_' || !ss_is_identifier(member) || ss_param_named(ss_job_reduce_params, name))
        return SS_OK;
    const ss_param *known = ss_param_named(finder->params, name);
    const size_t index = known ? (size_t)(known - finder->params) : finder->count++;
    if (index == SS_JOB_MAX_ARGUMENTS)
        return ss_refuse(finder->err, "reduce can give its function at most %d arguments",
                         SS_JOB_MAX_ARGUMENTS);
    finder->forms[index] |= form;
    const ss_param_type type = type_of(finder->forms[index]);
    /* A list holds doubles. */
    const double limit = type == SS_PARAM_INTEGERS ? 0x1p53 - 1 : DBL_MAX;
    finder->params[index] = (ss_param){
        .name = known ? known->name : ss_pool_printf(finder->pool, finder->err, "%s", name),
        .type = type,
        .offset = offsetof(ss_job_reduce, arguments) + index * sizeof(ss_param_value),
        .min = -limit,
        .max = limit,
        .help = "A keyword argument of the function that reduce names",
        .is_argument = true};
    return finder->params[index].name ? SS_OK : finder->err->status;
}

static ss_status note_group(argument_finder *finder, const config_setting_t *group,
                            unsigned (*form)(const config_setting_t *))
{
    for (int i = 0; group && config_setting_is_group(group) && i < config_setting_length(group);
         i++) {
        const config_setting_t *member = config_setting_get_elem(group, i);
        if (note(finder, config_setting_name(member), form(member)))
            return finder->err->status;
    }
    return SS_OK;
}

static bool is_in_group(const char *override)
{
    return strncmp(override, prefix, strlen(prefix)) == 0 && strchr(override, '=');
}

static ss_status note_override(argument_finder *finder, const char *override)
{
    char member[SS_JOB_NAME_BYTES];
    override += strlen(prefix);
    snprintf(member, sizeof member, "%.*s", (int)strcspn(override, " ="), override);
    config_t config;
    config_init(&config);
    const config_setting_t *node = ss_job_parse_value(&config, strchr(override, '=') + 1);
    const unsigned form = node ? form_of(node) : HAS_TEXT;
    config_destroy(&config);
    return note(finder, member, form);
}

ss_status ss_job_find_arguments(ss_job *job, const ss_job_source *source,
                                const config_setting_t *root, ss_error *err)
{
    const config_setting_t *group = config_setting_get_member(root, "reduce"),
                           *sweep = config_setting_get_member(root, "sweep");
    const config_setting_t *swept = sweep ? config_setting_get_member(sweep, "reduce") : NULL;
    bool mentioned = group || swept;
    for (size_t i = 0; i < source->override_count; i++)
        mentioned = mentioned || is_in_group(source->overrides[i]);
    if (!mentioned)
        return SS_OK;
    argument_finder finder = {.pool = &job->pool, .err = err};
    job->argument_params = finder.params =
        ss_pool_alloc(&job->pool, SS_JOB_MAX_ARGUMENTS + 1, sizeof(ss_param), err);
    if (!finder.params || note_group(&finder, group, form_of) ||
        note_group(&finder, swept, form_in_sweep))
        return err->status;
    for (size_t i = 0; i < source->override_count; i++)
        if (is_in_group(source->overrides[i]) && note_override(&finder, source->overrides[i]))
            return err->status;
    return SS_OK;
}
