#include "runner/reuse/match.h"

#include "runner/result_layout.h"

#include <omp.h>
#include <string.h>

/* The old result's finished points, in a hash table with open addressing. */
typedef struct {
    ss_job_point_key *keys; /* [old point] */
    int8_t *finished;       /* [old point]; an entry is cleared when its point has been matched. */
    uint32_t *slots;        /* Each holds an old point plus 1, or 0. */
    size_t mask;
} point_table;

/* Returns the slot that holds this key, or else the empty one in which it belongs. */
static uint32_t *slot_of(const point_table *table, ss_job_point_key key)
{
    size_t at = key.low & table->mask;
    while (table->slots[at] && memcmp(&table->keys[table->slots[at] - 1], &key, sizeof key) != 0)
        at = (at + 1) & table->mask;
    return &table->slots[at];
}

static bool sweeps_inputs(const ss_job *job)
{
    for (const ss_job_axis *axis = job->axes; axis < job->axes + job->axis_count; axis++)
        for (size_t i = 0; !axis->range && i < axis->count; i++)
            if (ss_param_input(axis->setting->param, &axis->values[i]))
                return true;
    return false;
}

/* Mixes the checksum of each old point's inputs into its key. Release 1.0 stored only one list of
 * inputs for the whole job. That serves if the job swept none, and otherwise none of its points
 * matches. */
static ss_status add_old_inputs(ss_reuse_match *match, const ss_job *job, ss_job_point_key *keys,
                                ss_error *err)
{
    const ss_stored_result *old = &match->old;
    uint64_t *checksums = ss_pool_alloc(&match->pool, job->points, sizeof *checksums, err);
    const char *ends = ss_result_text(old->result, "progress/inputs", err);
    const bool by_point = ss_result_has(old->result, SS_RESULT_LAYOUT_INPUT_CHECKSUM);
    if (!checksums || !ends ||
        (by_point && ss_stored_result_read_by_point(old, SS_RESULT_LAYOUT_INPUT_CHECKSUM,
                                                    SS_TYPE_U64, checksums, err)))
        return err->status;
    const uint64_t shared = by_point ? 0 : ss_inputs_ends_checksum(ends) + sweeps_inputs(job);
    for (size_t point = 0; point < job->points; point++)
        keys[point].high ^= by_point ? checksums[point] : shared;
    return SS_OK;
}

ss_status ss_reuse_match_old_keys(ss_reuse_match *match, const char *const *ignored,
                                  ss_job_point_key *keys, ss_error *err)
{
    ss_job job = {0};
    ss_status status = ss_provenance_read_job(match->old.result, &job, err);
    if (status == SS_OK && job.points != match->old.partition.points)
        status = ss_refuse(err, "its job does not have the points that the file has");
    if (status == SS_OK && (ss_job_point_keys_without(&job, ignored, keys, err) ||
                            add_old_inputs(match, &job, keys, err)))
        status = err->status;
    ss_job_free(&job);
    return status;
}

static void add_job_inputs(const ss_reuse_match *match, const ss_plan *plan, ss_job_point_key *keys)
{
    const bool middles = ss_result_has(match->old.result, SS_RESULT_LAYOUT_INPUT_CHECKSUM);
    for (size_t point = 0; point < plan->job.points; point++)
        keys[point].high ^= ss_inputs_point_checksum(&plan->inputs, point, middles);
}

ss_status ss_reuse_match_job_keys(const ss_reuse_match *match, const ss_plan *plan,
                                  const char *const *ignored, ss_job_point_key *keys, ss_error *err)
{
    if (ss_job_point_keys_without(&plan->job, ignored, keys, err))
        return err->status;
    add_job_inputs(match, plan, keys);
    return SS_OK;
}

static ss_status fill_table(ss_reuse_match *match, point_table *table, ss_error *err)
{
    const size_t points = match->old.partition.points;
    for (table->mask = 1; table->mask < 2 * points;)
        table->mask = 2 * table->mask + 1;
    table->keys = ss_pool_alloc(&match->pool, points, sizeof *table->keys, err);
    table->finished = ss_pool_alloc(&match->pool, points, sizeof *table->finished, err);
    table->slots = ss_pool_alloc(&match->pool, table->mask + 1, sizeof *table->slots, err);
    if (!table->keys || !table->finished || !table->slots ||
        ss_reuse_match_old_keys(match, (const char *const[]){NULL}, table->keys, err) ||
        ss_stored_result_read_by_point(&match->old, "progress/finished", SS_TYPE_FLAG,
                                       table->finished, err))
        return err->status;
    for (size_t point = 0; point < points; point++) {
        uint32_t *slot = table->finished[point] ? slot_of(table, table->keys[point]) : NULL;
        if (slot && !*slot)
            *slot = (uint32_t)point + 1;
    }
    return SS_OK;
}

/* Fills the table of the old points on this thread, which may call HDF5, and meanwhile finds the
 * job's keys on another. */
static ss_status find_both_keys(ss_reuse_match *match, point_table *table, const ss_job *job,
                                ss_job_point_key *keys, ss_error *err)
{
    ss_error keys_error;
    ss_status table_status = SS_OK, keys_status = SS_OK;
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0)
            table_status = fill_table(match, table, err);
        if (omp_get_thread_num() == omp_get_num_threads() - 1)
            keys_status = ss_job_point_keys(job, keys, &keys_error);
    }
    if (table_status != SS_OK || keys_status == SS_OK)
        return table_status;
    *err = keys_error;
    return keys_status;
}

static ss_status find_pairs(ss_reuse_match *match, const ss_plan *plan, ss_error *err)
{
    const size_t points = plan->job.points;
    point_table table = {0};
    uint64_t matched_units = 0;
    ss_job_point_key *keys = ss_pool_alloc(&match->pool, points, sizeof *keys, err);
    match->pairs = ss_pool_alloc(&match->pool, points, sizeof *match->pairs, err);
    if (!keys || !match->pairs || find_both_keys(match, &table, &plan->job, keys, err))
        return err->status;
    add_job_inputs(match, plan, keys);
    for (size_t point = 0; point < points; point++) {
        const uint32_t slot = *slot_of(&table, keys[point]);
        if (!slot)
            continue;
        if (!ss_stored_result_is_cut_alike(&match->old, slot - 1, &plan->partition, point))
            return ss_refuse(err, "it is from a build of sigsweep that cuts points into other "
                                  "units, or stores other arrays");
        match->pairs[match->count++] = (ss_spot_check_pair){point, slot - 1};
        ss_unit_range range;
        if (ss_checkpoint_range_of_point(&match->old.checkpoint, slot - 1, &range, err))
            return err->status;
        matched_units += table.finished[slot - 1] ? range.units : 0;
        table.finished[slot - 1] = 0;
    }
    match->units_left = ss_max(0, (int64_t)(match->old.status.done - matched_units));
    return SS_OK;
}

static ss_status check_bits(ss_reuse_match *match, ss_plan *plan, ss_device *device,
                            const ss_provenance *provenance, ss_error *err)
{
    bool same_build, same_bits;
    if (ss_provenance_compare_device(provenance, match->old.result, &same_build, err))
        return err->status;
    if (same_build)
        return SS_OK;
    if (ss_spot_check(plan, device, &match->old, match->pairs, match->count, &same_bits, err))
        return err->status;
    return same_bits
               ? SS_OK
               : ss_refuse(err, "it is from another build of sigsweep, which gives other numbers");
}

ss_status ss_reuse_match_open(ss_reuse_match *match, const char *old_path, ss_plan *plan,
                              ss_device *device, const ss_provenance *provenance, ss_error *err)
{
    if (ss_stored_result_open(&match->old, old_path, err)) {
        err->status = SS_REFUSED; /* Here a damaged file is bad input. */
        return ss_error_locate(err, "--reuse");
    }
    if (find_pairs(match, plan, err) ||
        (match->count > 0 && check_bits(match, plan, device, provenance, err)))
        return ss_error_locate(err, "cannot reuse %s", old_path);
    if (match->count > 0)
        ss_provenance_warn_of_inputs(plan, match->old.result, old_path);
    return SS_OK;
}

void ss_reuse_match_close(ss_reuse_match *match)
{
    ss_stored_result_close(&match->old);
    ss_pool_free(&match->pool);
}
