/* `sigsweep verify` checks a result against its checksums. It needs neither the job file nor the
 * inputs, because it rebuilds the partition from tables in the result file. */
#include "app/commands.h"

#include "core/text.h"
#include "runner/checkpoint/checksum.h"
#include "runner/checkpoint/stored.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    uint64_t intact, damaged;
} check_counts;

typedef struct {
    ss_stored_result stored;
    ss_records records;
    ss_bytes scratch;
    check_counts units, points;
    uint64_t unused_units; /* Those that come after the end of a finished point. */
    size_t first_damaged;  /* The first point in which damage was found. */
    ss_error *err;
} verifier_state;

static void count(verifier_state *verifier, check_counts *counts, size_t point, bool done,
                  bool intact)
{
    if (done && !intact && verifier->units.damaged + verifier->points.damaged == 0)
        verifier->first_damaged = point;
    counts->intact += intact;
    counts->damaged += done && !intact;
}

static ss_status check_point(verifier_state *verifier, size_t point)
{
    const ss_partition *partition = &verifier->stored.partition;
    const uint64_t first = partition->first_unit[point],
                   units = ss_records_point_units(&verifier->records, point);
    if (ss_checksum_point_is_sealed(&verifier->records, point))
        verifier->unused_units += ss_partition_point_units(partition, point) - units;
    for (uint64_t number = first; number < first + units; number++) {
        const ss_unit unit = ss_partition_unit(partition, point, number);
        bool intact;
        if (ss_checksum_check_unit(&verifier->stored.checkpoint, &verifier->records, &unit,
                                   &verifier->scratch, &intact, verifier->err))
            return verifier->err->status;
        count(verifier, &verifier->units, point,
              *ss_records_checksum(&verifier->records, number) != 0, intact);
    }
    count(verifier, &verifier->points, point,
          ss_checksum_point_is_sealed(&verifier->records, point),
          ss_checksum_point_is_intact(&verifier->records, point));
    return SS_OK;
}

/* Reads the records of many whole points from this one on. If the job stops on errors, it reads
 * only this point, and none of its unused units. */
static ss_status read_records(verifier_state *verifier, size_t point)
{
    const ss_checkpoint *checkpoint = &verifier->stored.checkpoint;
    ss_unit_range range = ss_unit_range_of_points(checkpoint->partition, point, 1 << 16);
    if (checkpoint->partition->stops_on_errors &&
        ss_checkpoint_range_of_point(checkpoint, point, &range, verifier->err))
        return verifier->err->status;
    return ss_checkpoint_read(checkpoint, &range, &verifier->records, verifier->err);
}

/* Checks every point. The records in hand end before point `end`. */
static ss_status check_points(verifier_state *verifier)
{
    const ss_partition *partition = &verifier->stored.partition;
    for (size_t point = 0, end = 0; point < partition->points; point++) {
        if (point == end) {
            if (read_records(verifier, point))
                return verifier->err->status;
            end += verifier->records.range.points;
        }
        if (check_point(verifier, point))
            return verifier->err->status;
    }
    return SS_OK;
}

/* A resumed run trusts the units below the watermark, and only a run on a complete file re-reads
 * them. That is why the repair of an incomplete file may take two runs, unless its job stops on
 * errors. */
static ss_status report_outcome(const verifier_state *verifier, const char *path)
{
    const ss_partition *partition = &verifier->stored.partition;
    const uint64_t units = ss_partition_units(partition) - verifier->unused_units,
                   points = partition->points;
    const bool complete = verifier->units.intact + verifier->units.damaged == units &&
                          verifier->points.intact + verifier->points.damaged == points;
    printf("%s: %" PRIu64 " of %s%" PRIu64 " unit%s and the summaries of %" PRIu64 " of %" PRIu64
           " point%s match their checksums\n",
           path, verifier->units.intact, partition->stops_on_errors && !complete ? "at most " : "",
           units, ss_plural(units), verifier->points.intact, points, ss_plural(points));
    if (verifier->units.damaged + verifier->points.damaged > 0)
        return ss_fail(
            verifier->err,
            "%s is damaged: %" PRIu64 " unit%s and the summaries of %" PRIu64
            " point%s, first at point %zu; %s",
            path, verifier->units.damaged, ss_plural(verifier->units.damaged),
            verifier->points.damaged, ss_plural(verifier->points.damaged), verifier->first_damaged,
            partition->stops_on_errors || (complete && verifier->stored.status.watermark == units)
                ? "run its job again to repair them"
                : "run its job to the end, and then once more to repair them");
    return complete ? SS_OK
                    : ss_incomplete(verifier->err,
                                    "%s is incomplete; run its job again to resume it", path);
}

static ss_status verify(verifier_state *verifier, const char *path)
{
    if (ss_stored_result_open(&verifier->stored, path, verifier->err))
        return verifier->err->status;
    ss_file_drop_cache(&verifier->stored.checkpoint.file);
    return check_points(verifier) ? verifier->err->status : report_outcome(verifier, path);
}

ss_status ss_command_verify(const ss_options *options, ss_error *err)
{
    verifier_state verifier = {.err = err};
    const ss_status status = verify(&verifier, options->operand);
    ss_bytes_free(&verifier.scratch);
    ss_bytes_free(&verifier.records.bytes);
    ss_stored_result_close(&verifier.stored);
    return status;
}
