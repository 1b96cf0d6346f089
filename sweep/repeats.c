#include "sweep/repeats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* The random numbers of one point, which are the items from `first` on of its seed. */
typedef struct {
    uint64_t seed;
    uint64_t group; /* Points are compared only within a group. */
    uint64_t first, count;
    uint64_t paths; /* A hash of the point's swept input paths. */
    size_t point;
} draw_range;

typedef struct {
    const ss_job *job;
    ss_warning_sink sink;
    ss_pool pool;
    void *params;
    ss_error err;
} checker;

/* The points to compare, and what makes two of them repeat each other. */
typedef struct {
    bool only_stored; /* Points that store no random samples are left out. */
    /* Only points with equal keys are compared. If this is NULL, all points are. */
    const ss_job_point_key *keys;
    /* Says whether an overlap of these two ranges matters. If this is NULL, every overlap does. */
    bool (*matters)(const draw_range *a, const draw_range *b);
} overlap_search;

static ss_point_draws draws_at(const checker *check, size_t point)
{
    ss_job_point(check->job, point, check->params);
    return check->job->workload->draws(check->params);
}

static bool is_named(const ss_job_axis *axis, const char *name)
{
    return name && strcmp(axis->setting->param->name, name) == 0;
}

/* Says whether the sweep gives this parameter several values. */
static bool varies(const ss_job *job, const char *name)
{
    for (const ss_job_axis *axis = job->axes; axis < job->axes + job->axis_count; axis++)
        if (is_named(axis, name))
            return axis->count > 1;
    return false;
}

/* Returns a hash of the paths that a point takes from the sweep, or 0 if it takes none. */
static uint64_t hash_swept_paths(const ss_job *job, size_t point)
{
    uint64_t hash = 0;
    for (const ss_job_axis *axis = job->axes; axis < job->axes + job->axis_count; axis++) {
        const char *path = axis->range
                               ? NULL
                               : ss_param_input(axis->setting->param,
                                                &axis->values[ss_job_axis_index(axis, point)]);
        if (path)
            hash = XXH3_64bits_withSeed(path, strlen(path), hash);
    }
    return hash;
}

static bool sweeps_paths(const ss_job *job)
{
    for (size_t point = 0; point < job->points; point++)
        if (hash_swept_paths(job, point))
            return true;
    return false;
}

/* ---- Finding two points that draw the same numbers ---- */

static int compare_ranges(const void *first, const void *second)
{
    const draw_range *a = first, *b = second;
    const uint64_t pairs[][2] = {{a->seed, b->seed},   {a->group, b->group}, {a->first, b->first},
                                 {a->count, b->count}, {a->paths, b->paths}, {a->point, b->point}};
    for (size_t i = 0; i < SS_COUNT(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

/* Lists the points that draw random numbers, and returns how many there are. */
static size_t list_ranges(const checker *check, const overlap_search *search, draw_range *ranges)
{
    size_t count = 0;
    for (size_t point = 0; point < check->job->points; point++) {
        const uint64_t seed = ss_job_point(check->job, point, check->params);
        const ss_point_draws draws = check->job->workload->draws(check->params);
        if (draws.why_none || (search->only_stored && !draws.stored))
            continue;
        const uint64_t paths = hash_swept_paths(check->job, point);
        const uint64_t group = search->keys ? search->keys[point].low + paths : 0;
        ranges[count++] = (draw_range){seed, group, draws.first, draws.count, paths, point};
    }
    return count;
}

/* Returns the first of two adjacent ranges that overlap, or NULL if there are none or memory runs
 * out. If any sorted ranges overlap, then two neighbours do. */
static const draw_range *find_overlap(checker *check, const overlap_search *search)
{
    draw_range *ranges =
        ss_pool_alloc(&check->pool, check->job->points, sizeof *ranges, &check->err);
    if (!ranges)
        return NULL;
    const size_t count = list_ranges(check, search, ranges);
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    for (const draw_range *a = ranges, *b = a + 1; b < ranges + count; a++, b++)
        if (a->seed == b->seed && a->group == b->group && b->first - a->first < a->count &&
            (!search->matters || search->matters(a, b)))
            return a;
    return NULL;
}

static bool paths_differ(const draw_range *a, const draw_range *b)
{
    return a->paths != b->paths;
}

static bool starts_differ(const draw_range *a, const draw_range *b)
{
    return a->first != b->first;
}

/* ---- The checks, each of which returns whether it has warned ---- */

/* A seed that only some points ignore is ordinary, as in a comparison of scrambles. */
static bool check_unused_seed(checker *check)
{
    if (!varies(check->job, "seed"))
        return false;
    for (size_t point = 0; point < check->job->points; point++)
        if (!draws_at(check, point).why_none)
            return false;
    ss_warn(check->sink, "seed is swept but has no effect, so points repeat each other: %s",
            draws_at(check, 0).why_none);
    return true;
}

static bool check_consecutive_seeds(checker *check)
{
    if (check->job->options.point_seeds != SS_JOB_SEEDS_CONSECUTIVE || !varies(check->job, "seed"))
        return false;
    const draw_range *pair = find_overlap(check, &(overlap_search){0});
    if (pair)
        ss_warn(check->sink,
                "points %zu and %zu both get the seed %" PRIu64 ", because consecutive seeds add "
                "the point's number to the swept seed; set point_seeds = \"hashed\", and remove "
                "any independent_points",
                pair[0].point, pair[1].point, pair->seed);
    return pair;
}

static bool check_file_names(checker *check)
{
    if (check->job->options.point_seeds != SS_JOB_SEEDS_HASHED || !sweeps_paths(check->job))
        return false;
    const draw_range *pair = find_overlap(check, &(overlap_search){.matters = paths_differ});
    if (pair)
        ss_warn(check->sink,
                "points %zu and %zu get the same seed, because point_seeds = \"hashed\" takes an "
                "input's name without its folder; give the swept files different names",
                pair[0].point, pair[1].point);
    return pair;
}

/* A Sobol sweep that stores random samples makes a data set, whose examples must be independent. */
static bool check_data_set(checker *check)
{
    const ss_job_options *options = &check->job->options;
    if (options->sweep_mode != SS_JOB_SWEEP_SOBOL ||
        options->point_seeds == SS_JOB_SEEDS_CONSECUTIVE)
        return false;
    const draw_range *pair = find_overlap(check, &(overlap_search){.only_stored = true});
    if (pair && options->point_seeds == SS_JOB_SEEDS_SHARED)
        ss_warn(check->sink,
                "the points of this Sobol sweep store samples that come from the same random "
                "numbers; for a data set of independent samples, set point_seeds = \"hashed\"");
    else if (pair)
        ss_warn(check->sink,
                "points %zu and %zu of this Sobol sweep have the same values, so point_seeds = "
                "\"hashed\" gives them the same samples; sweep seed too, over a wide range",
                pair[0].point, pair[1].point);
    return pair;
}

/* Returns the keys that the points would have if neither `offset` nor `count_name` were swept. */
static const ss_job_point_key *keys_without_range(checker *check, const char *count_name)
{
    const ss_job *job = check->job;
    ss_job rest = *job;
    rest.axes = ss_pool_alloc(&check->pool, job->axis_count, sizeof *rest.axes, &check->err);
    ss_job_point_key *keys = ss_pool_alloc(&check->pool, job->points, sizeof *keys, &check->err);
    if (!rest.axes || !keys)
        return NULL;
    rest.axis_count = 0;
    for (const ss_job_axis *axis = job->axes; axis < job->axes + job->axis_count; axis++)
        if (!is_named(axis, "offset") && !is_named(axis, count_name))
            rest.axes[rest.axis_count++] = *axis;
    return ss_job_point_keys(&rest, keys, &check->err) ? NULL : keys;
}

/* Points that start at the same offset are ordinary, as in a study of convergence. */
static bool check_offsets(checker *check)
{
    if (check->job->options.point_seeds != SS_JOB_SEEDS_SHARED || !varies(check->job, "offset"))
        return false;
    const char *count_name = draws_at(check, 0).count_name;
    const overlap_search search = {.keys = keys_without_range(check, count_name),
                                   .matters = starts_differ};
    const draw_range *pair = search.keys ? find_overlap(check, &search) : NULL;
    if (pair)
        ss_warn(check->sink,
                "points %zu and %zu partly repeat each other, because offset is %" PRIu64
                " and %" PRIu64 ", but %s is %" PRIu64 "; space the offsets by at least that much",
                pair[0].point, pair[1].point, pair[0].first, pair[1].first, count_name,
                pair->count);
    return pair;
}

void ss_repeats_warn(const ss_plan *plan, ss_warning_sink sink)
{
    static bool (*const checks[])(checker *) = {check_unused_seed, check_consecutive_seeds,
                                                check_file_names, check_data_set, check_offsets};
    if (!plan->workload->draws || plan->job.points == 1)
        return;
    checker check = {.job = &plan->job, .sink = sink};
    check.params = ss_pool_alloc(&check.pool, 1, plan->workload->params_size, &check.err);
    /* The first warning is enough, because the later checks would find the same points. */
    bool warned = false;
    for (size_t i = 0; !warned && check.err.status == SS_OK && i < SS_COUNT(checks); i++)
        warned = checks[i](&check);
    if (check.err.status != SS_OK)
        ss_warn(sink, "the points could not be checked for repeats: %s", check.err.message);
    ss_pool_free(&check.pool);
}
