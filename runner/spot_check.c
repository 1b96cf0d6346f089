#include "runner/spot_check.h"

#include "core/clock.h"
#include "math/bits.h"
#include "runner/checkpoint/checksum.h"
#include "runner/compute.h"
#include "sweep/executor.h"

enum { MOST_UNITS = 16, MOST_SECONDS = 10 };

/* The checker is itself a sink, which hashes a unit's hyperslabs and keeps nothing. */
typedef struct {
    ss_sink sink;
    ss_checksum_state hash;
    ss_bytes scratch;
    ss_plan *plan;
    ss_device *device;
    const ss_stored_result *stored;
    ss_records records; /* Those of the stored point that is being checked. */
    uint64_t tried[MOST_UNITS];
    int tried_count;
    bool same;
} checker_state;

static ss_status hash_items(ss_sink *sink, int array, const void *items, uint64_t count,
                            ss_error *err)
{
    checker_state *checker = (checker_state *)sink;
    const uint64_t total = count * ss_type_size(checker->plan->partition.types[array]);
    for (uint64_t done = 0, bytes; done < total; done += bytes) {
        bytes = ss_min(total - done, checker->scratch.size);
        if (checker->device->download(checker->device, checker->scratch.data,
                                      (const char *)items + done, bytes, err))
            return err->status;
        ss_checksum_add(&checker->hash, array, checker->scratch.data, bytes);
    }
    return SS_OK;
}

/* Returns the stored unit that lies this fraction of the way through the records' units, or else
 * the next one that is done and has not been tried. It returns SS_NO_UNIT if there is none. */
static uint64_t choose_unit(const checker_state *checker, double fraction)
{
    const ss_unit_range *range = &checker->records.range;
    uint64_t span = range->units;
    while (span > 0 && !*ss_records_checksum(&checker->records, range->first_unit + span - 1))
        span--;
    for (uint64_t i = 0; i < span; i++) {
        const uint64_t unit = range->first_unit + ((uint64_t)(fraction * (double)span) + i) % span;
        bool eligible = *ss_records_checksum(&checker->records, unit) != 0;
        for (int k = 0; k < checker->tried_count; k++)
            eligible = eligible && checker->tried[k] != unit;
        if (eligible)
            return unit;
    }
    return SS_NO_UNIT;
}

static ss_status check_summaries(checker_state *checker, ss_spot_check_pair pair, ss_error *err)
{
    const uint64_t *checksum =
        ss_records_of_point(&checker->records, pair.stored_point, SS_SECTION_SUMMARY_CHECKSUMS);
    const uint64_t stored = *checksum;
    if (!ss_checksum_point_is_intact(&checker->records, pair.stored_point))
        return SS_OK;
    if (ss_compute_summaries(checker->plan, checker->device, pair.point, &checker->records,
                             pair.stored_point, err))
        return err->status;
    checker->same = *checksum == stored;
    return SS_OK;
}

static ss_status check_pair(checker_state *checker, ss_spot_check_pair pair, double fraction,
                            ss_error *err)
{
    const ss_partition *partition = &checker->plan->partition;
    const ss_checkpoint *checkpoint = &checker->stored->checkpoint;
    ss_unit_range range;
    if (ss_checkpoint_range_of_point(checkpoint, pair.stored_point, &range, err) ||
        ss_checkpoint_read(checkpoint, &range, &checker->records, err))
        return err->status;
    const uint64_t stored_unit = choose_unit(checker, fraction);
    if (stored_unit == SS_NO_UNIT)
        return SS_OK;
    checker->tried[checker->tried_count++] = stored_unit;
    const ss_unit unit = ss_partition_unit(
        partition, pair.point, partition->first_unit[pair.point] + stored_unit - range.first_unit);
    void *partial = ss_records_partial(&checker->records, stored_unit);
    if (ss_executor_run_unit(checker->plan, checker->device, &unit, partial, &checker->sink, err))
        return err->status;
    ss_compute_errors(checker->plan, &checker->records, stored_unit);
    checker->same =
        ss_checksum_end_unit(&checker->hash, &checker->records, pair.stored_point, stored_unit) ==
        *ss_records_checksum(&checker->records, stored_unit);
    return checker->same ? check_summaries(checker, pair, err) : SS_OK;
}

/* Returns where try number i looks, from 0 to just below 1: at the start, at the end, and then
 * along the van der Corput sequence, so that the sample is spread out however soon it is cut short.
 */
static double place_of_try(int i)
{
    return i == 1 ? 1 - 0x1p-32 : ss_reverse_bits((uint32_t)ss_max(0, i - 1)) * 0x1p-32;
}

ss_status ss_spot_check(ss_plan *plan, ss_device *device, const ss_stored_result *stored,
                        const ss_spot_check_pair *pairs, size_t count, bool *same, ss_error *err)
{
    checker_state checker = {.sink = {.write = hash_items},
                             .plan = plan,
                             .device = device,
                             .stored = stored,
                             .same = true};
    const double until_s = ss_clock() + MOST_SECONDS;
    ss_status status = ss_bytes_resize(&checker.scratch, 1 << 20, err);
    for (int i = 0; status == SS_OK && count > 0 && checker.same && i < MOST_UNITS &&
                    (checker.tried_count == 0 || ss_clock() < until_s);
         i++) {
        const double place = place_of_try(i);
        status = check_pair(&checker, pairs[(size_t)(place * (double)count)], place, err);
    }
    *same = checker.same;
    ss_bytes_free(&checker.scratch);
    ss_bytes_free(&checker.records.bytes);
    return status;
}
