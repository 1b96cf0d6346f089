#include "runner/reuse/prefixes.h"

#include "runner/checkpoint/checksum.h"
#include "runner/stopping/resume.h"

#include <stdlib.h>
#include <string.h>

/* An old point that has a stopping rule. */
typedef struct {
    ss_job_point_key key;
    size_t point;
    uint64_t units; /* The number of its units that are intact from the first on. */
} old_prefix;

typedef struct {
    ss_reuse_match *match;
    const ss_checkpoint *checkpoint;
    old_prefix *prefixes; /* They are sorted by key, and only the longest of each key is kept. */
    size_t count;
    uint64_t *taken; /* [old point]: the most units that a point of the job has had from it. */
    ss_records old_records, records;
    ss_error *err;
} prefix_copier;

/* ---- The old points ---- */

static int compare_keys(const void *first, const void *second)
{
    return memcmp(&((const old_prefix *)first)->key, &((const old_prefix *)second)->key,
                  sizeof(ss_job_point_key));
}

static void keep_longest(prefix_copier *copier, size_t listed)
{
    old_prefix *prefixes = copier->prefixes;
    qsort(prefixes, listed, sizeof *prefixes, compare_keys);
    for (size_t i = 0; i < listed; i++)
        if (i == 0 || compare_keys(&prefixes[copier->count - 1], &prefixes[i]) != 0)
            prefixes[copier->count++] = prefixes[i];
        else if (prefixes[i].units > prefixes[copier->count - 1].units)
            prefixes[copier->count - 1] = prefixes[i];
}

static ss_status list_old_prefixes(prefix_copier *copier, const char *const *ignored)
{
    ss_reuse_match *match = copier->match;
    const ss_partition *old = &match->old.partition;
    ss_error *err = copier->err;
    ss_job_point_key *keys = ss_pool_alloc(&match->pool, old->points, sizeof *keys, err);
    copier->prefixes = ss_pool_alloc(&match->pool, old->points, sizeof *copier->prefixes, err);
    copier->taken = ss_pool_alloc(&match->pool, old->points, sizeof *copier->taken, err);
    if (!keys || !copier->prefixes || !copier->taken ||
        ss_reuse_match_old_keys(match, ignored, keys, err))
        return err->status;
    size_t listed = 0;
    for (size_t point = 0; point < old->points; point++) {
        ss_resume_point intact;
        if (old->min_errors[point] == 0)
            continue;
        if (ss_resume_point_read(&intact, &match->old.checkpoint, point, &copier->old_records, err))
            return err->status;
        copier->prefixes[listed++] = (old_prefix){keys[point], point, intact.prefix.units};
    }
    keep_longest(copier, listed);
    for (size_t i = 0; i < match->count; i++) /* These are not in `units_left`. */
        copier->taken[match->pairs[i].stored_point] = ss_partition_units(old);
    return SS_OK;
}

/* ---- Copying ---- */

/* Returns how many of an old point's units the job's point has too. The last unit before a cap may
 * be short, and is then not that of a point with another cap. */
static uint64_t shared_units(const prefix_copier *copier, const old_prefix *from, size_t point)
{
    const ss_partition *old = &copier->match->old.partition, *own = copier->checkpoint->partition;
    const int axis = ss_workload_axis(own->workload, own->workload->item_axis);
    const size_t old_entry = from->point * old->axis_count + axis,
                 entry = point * own->axis_count + axis;
    if (old->unit_shape[old_entry] != own->unit_shape[entry] ||
        old->partial_bytes[from->point] != own->partial_bytes[point])
        return 0;
    if (old->lengths[old_entry] == own->lengths[entry])
        return from->units;
    const uint64_t items = ss_min(old->lengths[old_entry], own->lengths[entry]);
    return ss_min(from->units, items / own->unit_shape[entry]);
}

/* Copies a unit's records, with a new checksum, and returns its errors. */
static uint64_t copy_unit(const prefix_copier *copier, uint64_t old_unit, uint64_t unit)
{
    const ss_records *records = &copier->records;
    const size_t point = records->range.first_point;
    ss_checksum_state hash;
    hash.begun = 0;
    memcpy(ss_records_partial(records, unit), ss_records_partial(&copier->old_records, old_unit),
           records->partition->partial_bytes[point]);
    *ss_records_errors(records, unit) = *ss_records_errors(&copier->old_records, old_unit);
    *ss_records_checksum(records, unit) = ss_checksum_end_unit(&hash, records, point, unit);
    return *ss_records_errors(records, unit);
}

/* Copies the shared units until the point ends, and adds their number to `units`. */
static ss_status copy_prefix(prefix_copier *copier, const old_prefix *from, size_t point,
                             uint64_t *units)
{
    const ss_checkpoint *old = &copier->match->old.checkpoint, *own = copier->checkpoint;
    const uint64_t shared = shared_units(copier, from, point);
    const ss_unit_range source = {old->partition->first_unit[from->point], shared, from->point, 0};
    ss_unit_range target = {own->partition->first_unit[point], shared, point, 0};
    if (ss_checkpoint_read(old, &source, &copier->old_records, copier->err) ||
        ss_records_arrange(&copier->records, own->partition, &target, copier->err))
        return copier->err->status;
    ss_prefix prefix = {0};
    while (prefix.units < shared && !ss_stopping_ends_point(own->partition, point, prefix))
        ss_prefix_add_unit(&prefix, copy_unit(copier, source.first_unit + prefix.units,
                                              target.first_unit + prefix.units));
    target.units = prefix.units;
    *units += prefix.units;
    const uint64_t newly_taken = prefix.units - ss_min(prefix.units, copier->taken[from->point]);
    copier->taken[from->point] += newly_taken;
    copier->match->units_left -= ss_min(copier->match->units_left, newly_taken);
    return ss_checkpoint_write(own, &copier->records, &target, copier->err);
}

static ss_status copy_prefixes(prefix_copier *copier, const ss_plan *plan, uint64_t *units)
{
    const ss_workload *workload = plan->workload;
    const char *const ignored[] = {
        "min_errors", workload->draws ? workload->draws(plan->params).count_name : NULL, NULL};
    ss_reuse_match *match = copier->match;
    ss_job_point_key *keys =
        ss_pool_alloc(&match->pool, plan->job.points, sizeof *keys, copier->err);
    if (!keys || list_old_prefixes(copier, ignored) ||
        ss_reuse_match_job_keys(match, plan, ignored, keys, copier->err))
        return copier->err->status;
    for (size_t point = 0, pair = 0; point < plan->job.points; point++) {
        const bool has_match = pair < match->count && match->pairs[pair].point == point;
        pair += has_match;
        const old_prefix *from = bsearch(&(old_prefix){.key = keys[point]}, copier->prefixes,
                                         copier->count, sizeof *from, compare_keys);
        if (from && !has_match && plan->partition.min_errors[point] > 0 &&
            copy_prefix(copier, from, point, units))
            return copier->err->status;
    }
    return ss_file_sync(&copier->checkpoint->file, copier->err);
}

ss_status ss_reuse_prefixes(ss_reuse_match *match, const ss_plan *plan,
                            const ss_provenance *provenance, const ss_checkpoint *checkpoint,
                            uint64_t *units, ss_error *err)
{
    bool same_build;
    ss_error other_device;
    *units = 0;
    if (!plan->partition.stops_on_errors || !match->old.partition.stops_on_errors ||
        ss_provenance_compare_device(provenance, match->old.result, &same_build, &other_device) ||
        !same_build)
        return SS_OK;
    prefix_copier copier = {.match = match, .checkpoint = checkpoint, .err = err};
    const ss_status status = copy_prefixes(&copier, plan, units);
    ss_bytes_free(&copier.old_records.bytes);
    ss_bytes_free(&copier.records.bytes);
    return status;
}
