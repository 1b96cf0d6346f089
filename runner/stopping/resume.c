#include "runner/stopping/resume.h"

#include "runner/checkpoint/checksum.h"

/* Adds the intact units at the start of the records to the prefix, until the point ends. It says
 * whether the point may go on after the records' last unit. */
static bool extend_over(ss_prefix *prefix, const ss_records *records)
{
    const ss_unit_range *range = &records->range;
    for (uint64_t unit = range->first_unit; unit < range->first_unit + range->units; unit++) {
        if (!ss_checksum_record_is_intact(records, range->first_point, unit))
            return false;
        ss_prefix_add_unit(prefix, *ss_records_errors(records, unit));
        if (ss_stopping_ends_point(records->partition, range->first_point, *prefix))
            return false;
    }
    return true;
}

/* Each read is about as long as all those before it, so few unused units are read. */
static ss_status read_prefix(ss_prefix *prefix, const ss_checkpoint *checkpoint, size_t point,
                             ss_records *scratch, ss_error *err)
{
    enum { FIRST_READ_UNITS = 64 };
    const ss_partition *partition = checkpoint->partition;
    do {
        const uint64_t left = ss_partition_point_units(partition, point) - prefix->units;
        const ss_unit_range range =
            ss_unit_range_from(partition, partition->first_unit[point] + prefix->units,
                               ss_min(left, FIRST_READ_UNITS + prefix->units));
        if (ss_checkpoint_read(checkpoint, &range, scratch, err))
            return err->status;
    } while (extend_over(prefix, scratch));
    return SS_OK;
}

ss_status ss_resume_point_read(ss_resume_point *resume, const ss_checkpoint *checkpoint,
                               size_t point, ss_records *scratch, ss_error *err)
{
    const ss_partition *partition = checkpoint->partition;
    *resume = (ss_resume_point){0};
    if (read_prefix(&resume->prefix, checkpoint, point, scratch, err))
        return err->status;
    if (!ss_stopping_ends_point(partition, point, resume->prefix))
        return SS_OK;
    const ss_unit_range used = {partition->first_unit[point], resume->prefix.units, point, 1};
    if (ss_checkpoint_read(checkpoint, &used, scratch, err))
        return err->status;
    resume->finished = ss_checksum_point_is_intact(scratch, point);
    return SS_OK;
}
