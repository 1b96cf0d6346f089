#include "runner/reuse/copy.h"

#include "io/buffered.h"
#include "runner/checkpoint/checksum.h"
#include "runner/status_file.h"
#include "runner/stop_request.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* What one thread needs to copy points. */
typedef struct {
    const ss_checkpoint *old, *checkpoint;
    ss_records old_records; /* The records of the old point that is being copied. */
    ss_records records;     /* The records of a group of the job's points. */
    ss_bytes checksums; /* The new checksums of the point's units, until all have proved intact. */
    ss_checksum_state hash;
    ss_buffered readers[SS_RECORD_SECTIONS], writers[SS_MAX_ARRAYS];
    uint64_t ends[SS_RECORD_SECTIONS]; /* Where each section of the old file ends. */
    ss_reuse_outcome outcome;          /* Its counts are those of this thread. */
    uint64_t copied_units;             /* The units copied in the current group. */
    ss_error *err;
} copier_state;

/* ---- One point ---- */

/* Returns where an extent of a section of the old file lies in memory, or NULL on failure. */
static const void *read_old(copier_state *copier, int section, ss_extent extent)
{
    return ss_buffered_read(&copier->readers[section], &copier->old->file,
                            copier->old->offsets[section] + extent.first, extent.count,
                            copier->ends[section], copier->err);
}

/* As in ss_checkpoint_read, the flags and checksums are read before what they vouch for. */
static ss_status read_old_records(copier_state *copier, size_t old_point)
{
    const ss_partition *partition = copier->old->partition;
    ss_unit_range range;
    if (ss_checkpoint_range_of_point(copier->old, old_point, &range, copier->err) ||
        ss_records_arrange(&copier->old_records, partition, &range, copier->err))
        return copier->err->status;
    for (int section = SS_RECORD_SECTIONS - 1; section >= 0; section--) {
        const ss_extent all = ss_records_extent(partition, &range, section);
        for (uint64_t done = 0; done < all.count; done += SS_BUFFERED_MAX_BYTES) {
            const ss_extent part = {all.first + done,
                                    ss_min(all.count - done, SS_BUFFERED_MAX_BYTES)};
            const void *data = read_old(copier, section, part);
            if (!data)
                return copier->err->status;
            memcpy(copier->old_records.sections[section] + done, data, part.count);
        }
    }
    return SS_OK;
}

/* The two files may pad the array differently, so an extent of one can be several of the other. */
static ss_status copy_hyperslab(copier_state *copier, const ss_unit *old_unit, const ss_unit *unit,
                                int array)
{
    const ss_checkpoint *checkpoint = copier->checkpoint;
    ss_hyperslab from = ss_partition_hyperslab(copier->old->partition, old_unit, array);
    ss_hyperslab to = ss_partition_hyperslab(checkpoint->partition, unit, array);
    while (from.next < from.items) {
        const ss_extent source = ss_hyperslab_advance(&from, SS_BUFFERED_MAX_BYTES);
        const char *data = read_old(copier, array, source);
        if (!data)
            return copier->err->status;
        ss_checksum_add(&copier->hash, array, data, source.count);
        for (uint64_t done = 0; done < source.count;) {
            const ss_extent target = ss_hyperslab_advance(&to, source.count - done);
            if (ss_buffered_write(&copier->writers[array], &checkpoint->file,
                                  checkpoint->offsets[array] + target.first, data + done,
                                  target.count, copier->err))
                return copier->err->status;
            done += target.count;
        }
    }
    return SS_OK;
}

/* Copies unit `index` of a point, and gives its new checksum, or 0 if it does not fit its old one.
 */
static ss_status copy_unit(copier_state *copier, ss_spot_check_pair pair, uint64_t index,
                           uint64_t *checksum)
{
    const ss_partition *old = copier->old->partition, *partition = copier->checkpoint->partition;
    const ss_unit old_unit =
        ss_partition_unit(old, pair.stored_point, old->first_unit[pair.stored_point] + index);
    const ss_unit unit =
        ss_partition_unit(partition, pair.point, partition->first_unit[pair.point] + index);
    for (int array = 0; array < partition->array_count; array++)
        if (ss_partition_has(partition, array, SS_ARRAY_HYPERSLABS) &&
            copy_hyperslab(copier, &old_unit, &unit, array))
            return copier->err->status;
    uint64_t *errors = ss_records_errors(&copier->records, unit.number);
    if (errors)
        *errors =
            old->stops_on_errors ? *ss_records_errors(&copier->old_records, old_unit.number) : 0;
    const uint64_t arrays = copier->hash.begun;
    const bool intact = ss_checksum_end_unit(&copier->hash, &copier->old_records, old_unit.point,
                                             old_unit.number) ==
                        *ss_records_checksum(&copier->old_records, old_unit.number);
    copier->hash.begun = arrays; /* The same hashes of the hyperslabs serve the new checksum. */
    *checksum =
        ss_checksum_end_unit(&copier->hash, &copier->records, unit.point, unit.number) * intact;
    return SS_OK;
}

static void copy_summary(const copier_state *copier, ss_spot_check_pair pair, int array)
{
    const ss_partition *old = copier->old->partition, *partition = copier->checkpoint->partition;
    const char *from = ss_records_of_point(&copier->old_records, pair.stored_point, array);
    char *to = ss_records_of_point(&copier->records, pair.point, array);
    const ss_box own = ss_partition_array_box(
        partition, array, partition->lengths + pair.point * partition->axis_count);
    const ss_box old_whole = ss_partition_array_box(old, array, old->dims);
    const ss_box whole = ss_partition_array_box(partition, array, partition->dims);
    const size_t size = ss_type_size(partition->types[array]);
    memset(to, 0, ss_box_items(&whole) * size);
    for (uint64_t item = 0, items = ss_box_items(&own), count; item < items; item += count) {
        const ss_extent source = ss_box_extent(&own, old_whole.count, item),
                        target = ss_box_extent(&own, whole.count, item);
        count = ss_min(source.count, target.count);
        memcpy(to + target.first * size, from + source.first * size, count * size);
    }
}

/* Copies a point, and sets its records only if all of it is intact. */
static ss_status copy_point(copier_state *copier, ss_spot_check_pair pair, bool *intact)
{
    const ss_partition *partition = copier->checkpoint->partition;
    const ss_unit_range range = {partition->first_unit[pair.point],
                                 ss_records_point_units(&copier->records, pair.point), pair.point,
                                 1};
    if (read_old_records(copier, pair.stored_point) ||
        ss_bytes_resize(&copier->checksums, range.units * sizeof(uint64_t), copier->err))
        return copier->err->status;
    uint64_t *checksums = (uint64_t *)copier->checksums.data;
    *intact = copier->old_records.range.units == range.units &&
              ss_checksum_point_is_intact(&copier->old_records, pair.stored_point);
    if (!*intact)
        return SS_OK;
    memcpy(ss_records_partial(&copier->records, range.first_unit),
           copier->old_records.sections[SS_SECTION_PARTIALS],
           range.units * partition->partial_bytes[pair.point]);
    for (uint64_t index = 0; *intact && index < range.units; index++) {
        if (copy_unit(copier, pair, index, &checksums[index]))
            return copier->err->status;
        *intact = checksums[index] != 0;
    }
    if (!*intact)
        return SS_OK;
    memcpy(ss_records_checksum(&copier->records, range.first_unit), checksums,
           copier->checksums.size);
    for (int array = 0; array < partition->array_count; array++)
        if (ss_partition_has(partition, array, SS_ARRAY_SUMMARY))
            copy_summary(copier, pair, array);
    ss_checksum_seal_point(&copier->records, pair.point);
    copier->copied_units += range.units;
    return SS_OK;
}

/* ---- A group of points, whose records are read and written together ---- */

static bool is_begun(const ss_records *records, size_t point)
{
    const uint64_t first = records->partition->first_unit[point];
    for (uint64_t unit = first; unit < first + ss_records_point_units(records, point); unit++)
        if (*ss_records_checksum(records, unit))
            return true;
    return false;
}

/* Returns the points from this one on that hold up to 16 MiB of hyperslabs, and at least one. */
static ss_unit_range group_from(const ss_partition *partition, size_t point)
{
    enum { GROUP_BYTES = 16 << 20, GROUP_POINTS = 2048 };
    if (partition->stops_on_errors)
        return ss_unit_range_of_point(partition, point);
    uint64_t point_bytes = 0;
    for (int array = 0; array < partition->array_count; array++)
        if (ss_partition_has(partition, array, SS_ARRAY_HYPERSLABS))
            point_bytes += ss_partition_point_bytes(partition, array);
    const size_t end =
        ss_min(partition->points,
               point + ss_max(1, ss_min(GROUP_POINTS, GROUP_BYTES / (point_bytes + 1))));
    return ss_unit_range_of_points(partition, point,
                                   partition->first_unit[end] - partition->first_unit[point]);
}

/* The pairs from `first` to before `end`, whose points lie in `range`. */
typedef struct {
    size_t first, end;
    ss_unit_range range;
} group;

/* Reads the job's own records of a group. In a job that stops on errors, that is one point, with
 * only the units that the old point has used. */
static ss_status read_group(copier_state *copier, const ss_spot_check_pair *pairs, const group *own)
{
    ss_unit_range range = own->range, old_range;
    if (copier->checkpoint->partition->stops_on_errors) {
        if (ss_checkpoint_range_of_point(copier->old, pairs[own->first].stored_point, &old_range,
                                         copier->err))
            return copier->err->status;
        range.units = old_range.units;
    }
    return ss_checkpoint_read(copier->checkpoint, &range, &copier->records, copier->err);
}

static ss_status copy_group(copier_state *copier, const ss_spot_check_pair *pairs, const group *own,
                            bool *changed)
{
    const ss_checkpoint *checkpoint = copier->checkpoint;
    ss_reuse_outcome *outcome = &copier->outcome;
    if (read_group(copier, pairs, own))
        return copier->err->status;
    *changed = false;
    for (const ss_spot_check_pair *pair = pairs + own->first; pair < pairs + own->end; pair++) {
        if (!is_begun(&copier->records, pair->point)) {
            if (copy_point(copier, *pair, &outcome->copied[pair->point]))
                return copier->err->status;
            outcome->damaged += !outcome->copied[pair->point];
            *changed |= outcome->copied[pair->point];
        }
        outcome->reused += ss_checksum_point_is_sealed(&copier->records, pair->point);
    }
    for (int array = 0; array < SS_MAX_ARRAYS; array++)
        if (ss_buffered_flush(&copier->writers[array], &checkpoint->file, copier->err))
            return copier->err->status;
    if (!*changed)
        return SS_OK;
    if (ss_checkpoint_write(checkpoint, &copier->records, &copier->records.range, copier->err))
        return copier->err->status;
    ss_status_file_add_units(copier->copied_units);
    copier->copied_units = 0;
    return SS_OK;
}

/* ---- All groups, which several threads share ---- */

typedef struct {
    const ss_reuse_match *match;
    const ss_checkpoint *checkpoint;
    pthread_mutex_t lock; /* It guards the members below. */
    size_t next;          /* The first pair that no thread has taken. */
    bool stopping;
    ss_reuse_outcome *outcome;
    ss_error *err;
    ss_status status;
} shared_state;

/* Takes the next group, unless there is none or some thread has said `stop`. */
static bool take_group(shared_state *shared, bool stop, group *taken)
{
    const ss_reuse_match *match = shared->match;
    pthread_mutex_lock(&shared->lock);
    shared->stopping |= stop;
    const bool takes = !shared->stopping && shared->next < match->count;
    if (takes) {
        const ss_unit_range range =
            group_from(shared->checkpoint->partition, match->pairs[shared->next].point);
        *taken = (group){shared->next, shared->next, range};
        while (taken->end < match->count &&
               match->pairs[taken->end].point < range.first_point + range.points)
            taken->end++;
        shared->next = taken->end;
    }
    pthread_mutex_unlock(&shared->lock);
    return takes;
}

static void find_section_ends(copier_state *copier)
{
    for (int section = 0; section < SS_RECORD_SECTIONS; section++) {
        ss_dataset dataset;
        if (ss_checkpoint_dataset(copier->old->partition, section, &dataset))
            copier->ends[section] =
                copier->old->offsets[section] + (uint64_t)ss_dataset_bytes(&dataset);
    }
}

static void free_buffers(copier_state *copier)
{
    for (int section = 0; section < SS_RECORD_SECTIONS; section++)
        ss_bytes_free(&copier->readers[section].bytes);
    for (int array = 0; array < SS_MAX_ARRAYS; array++)
        ss_bytes_free(&copier->writers[array].bytes);
    ss_bytes_free(&copier->old_records.bytes);
    ss_bytes_free(&copier->records.bytes);
    ss_bytes_free(&copier->checksums);
}

/* The work of one thread. A stop request counts only after a group has been copied, so that every
 * run makes progress. */
static void copy_groups(shared_state *shared)
{
    ss_error err;
    copier_state copier = {.old = &shared->match->old.checkpoint,
                           .checkpoint = shared->checkpoint,
                           .outcome = {.copied = shared->outcome->copied},
                           .err = &err};
    find_section_ends(&copier);
    ss_status status = SS_OK;
    group own;
    for (bool changed = false;
         take_group(shared, status != SS_OK || (changed && ss_stop_request_reason()), &own);)
        status = copy_group(&copier, shared->match->pairs, &own, &changed);
    free_buffers(&copier);
    pthread_mutex_lock(&shared->lock);
    shared->outcome->reused += copier.outcome.reused;
    shared->outcome->damaged += copier.outcome.damaged;
    if (status != SS_OK) {
        shared->status = status;
        *shared->err = err;
    }
    pthread_mutex_unlock(&shared->lock);
}

ss_status ss_reuse_copy(const ss_reuse_match *match, const ss_checkpoint *checkpoint,
                        ss_reuse_outcome *outcome, ss_error *err)
{
    /* More threads than this only wait for the file's write lock in the kernel. */
    enum { MOST_THREADS = 8 };
    *outcome =
        (ss_reuse_outcome){.copied = ss_calloc(checkpoint->partition->points * sizeof(bool), err)};
    if (!outcome->copied)
        return err->status;
    shared_state shared = {.match = match,
                           .checkpoint = checkpoint,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .outcome = outcome,
                           .err = err};
#pragma omp parallel num_threads((int)ss_min(omp_get_max_threads(), MOST_THREADS))
    copy_groups(&shared);
    if (shared.status != SS_OK || ss_file_sync(&checkpoint->file, err))
        return err->status;
    if (shared.next == match->count)
        return SS_OK;
    return ss_incomplete(
        err, "stopped by %s after copying %zu of %zu points; the same command resumes the job",
        ss_stop_request_name(ss_stop_request_reason()), shared.next, match->count);
}
