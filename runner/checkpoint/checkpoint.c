#include "runner/checkpoint/checkpoint.h"

static ss_dataset array_dataset(const ss_partition *partition, int array)
{
    const ss_array *declared = &partition->workload->arrays[array];
    ss_dataset dataset =
        ss_dataset_along(declared->name, partition->types[array], "point", partition->points);
    for (int i = 0; i < ss_array_shown_ndim(declared); i++, dataset.ndim++) {
        dataset.dims[dataset.ndim] = partition->dims[declared->axes[i]];
        dataset.axes[dataset.ndim] = partition->workload->axes[declared->axes[i]];
    }
    if (declared->type == SS_TYPE_TEXT) {
        dataset.item_bytes = partition->dims[declared->axes[declared->ndim - 1]];
        dataset.null_padded = true;
    }
    dataset.units = declared->units;
    dataset.long_name = declared->long_name;
    dataset.starts_as_nan = declared->role == SS_ARRAY_SUMMARY &&
                            (declared->type == SS_TYPE_F32 || declared->type == SS_TYPE_F64);
    return dataset;
}

static ss_dataset progress_dataset(const ss_partition *partition, int section)
{
    switch (section) {
    case SS_SECTION_PARTIALS:
        return ss_dataset_along("progress/partials", SS_TYPE_BYTE, "progress/byte",
                                partition->first_partial[partition->points]);
    case SS_SECTION_CHECKSUMS:
        return ss_dataset_along("progress/checksum", SS_TYPE_U64, "progress/unit",
                                ss_partition_units(partition));
    case SS_SECTION_ERRORS:
        return ss_dataset_along("progress/errors", SS_TYPE_U64, "progress/unit",
                                ss_partition_units(partition));
    case SS_SECTION_USED_UNITS:
        return ss_dataset_along("progress/used_units", SS_TYPE_U64, "point", partition->points);
    case SS_SECTION_SUMMARY_CHECKSUMS:
        return ss_dataset_along("progress/summary_checksum", SS_TYPE_U64, "point",
                                partition->points);
    case SS_SECTION_FINISHED:
        return ss_dataset_along("progress/finished", SS_TYPE_FLAG, "point", partition->points);
    case SS_SECTION_WATERMARK:
        return ss_dataset_along("progress/synced", SS_TYPE_U64, "progress/run", 1);
    case SS_SECTION_UNCHECKED:
        return ss_dataset_along("progress/unchecked", SS_TYPE_U64, "progress/run", 1);
    default:
        return ss_dataset_along("progress/seconds", SS_TYPE_F64, "progress/run", 1);
    }
}

bool ss_checkpoint_dataset(const ss_partition *partition, int section, ss_dataset *dataset)
{
    if ((section == SS_SECTION_ERRORS || section == SS_SECTION_USED_UNITS) &&
        !partition->stops_on_errors)
        return false;
    if (section >= SS_MAX_ARRAYS)
        *dataset = progress_dataset(partition, section);
    else if (ss_partition_has(partition, section, SS_ARRAY_SUMMARY) ||
             ss_partition_has(partition, section, SS_ARRAY_HYPERSLABS))
        *dataset = array_dataset(partition, section);
    else
        return false;
    dataset->sparse = partition->stops_on_errors && section >= SS_SECTION_PARTIALS &&
                      section <= SS_SECTION_CHECKSUMS;
    return true;
}

ss_status ss_checkpoint_locate(ss_checkpoint *checkpoint, const ss_result *result, ss_error *err)
{
    ss_dataset dataset;
    for (int section = 0; section < SS_SECTIONS; section++)
        if (ss_checkpoint_dataset(checkpoint->partition, section, &dataset) &&
            ss_result_locate(result, &dataset, &checkpoint->offsets[section], err))
            return err->status;
    return SS_OK;
}

static ss_status read_section(const ss_checkpoint *checkpoint, int section, uint64_t first,
                              void *data, size_t bytes, ss_error *err)
{
    return ss_file_read(&checkpoint->file, checkpoint->offsets[section] + first, data, bytes, err);
}

ss_status ss_checkpoint_read(const ss_checkpoint *checkpoint, const ss_unit_range *range,
                             ss_records *records, ss_error *err)
{
    if (ss_records_arrange(records, checkpoint->partition, range, err))
        return err->status;
    for (int section = SS_RECORD_SECTIONS - 1; section >= 0; section--) {
        const ss_extent extent = ss_records_extent(checkpoint->partition, range, section);
        if (read_section(checkpoint, section, extent.first, records->sections[section],
                         extent.count, err))
            return err->status;
    }
    return SS_OK;
}

ss_status ss_checkpoint_write(const ss_checkpoint *checkpoint, const ss_records *records,
                              const ss_unit_range *done, ss_error *err)
{
    for (int section = 0; section < SS_RECORD_SECTIONS; section++) {
        const ss_extent extent = ss_records_extent(checkpoint->partition, done, section);
        if (ss_file_write(&checkpoint->file, checkpoint->offsets[section] + extent.first,
                          records->sections[section], extent.count, err))
            return err->status;
    }
    return SS_OK;
}

/* The status is read in blocks of this many checksums or flags. */
enum { BLOCK = 8192 };

/* Shortens a range to the units before the first that has no checksum. */
static ss_status keep_leading_units(const ss_checkpoint *checkpoint, ss_unit_range *range,
                                    ss_error *err)
{
    uint64_t checksums[BLOCK];
    for (uint64_t i = 0; i < range->units; i++) {
        if (i % BLOCK == 0 &&
            read_section(checkpoint, SS_SECTION_CHECKSUMS,
                         (range->first_unit + i) * sizeof *checksums, checksums,
                         ss_min(BLOCK, range->units - i) * sizeof *checksums, err))
            return err->status;
        if (!checksums[i % BLOCK])
            range->units = i;
    }
    return SS_OK;
}

ss_status ss_checkpoint_range_of_point(const ss_checkpoint *checkpoint, size_t point,
                                       ss_unit_range *range, ss_error *err)
{
    uint64_t used;
    *range = ss_unit_range_of_point(checkpoint->partition, point);
    if (!checkpoint->partition->stops_on_errors)
        return SS_OK;
    if (read_section(checkpoint, SS_SECTION_USED_UNITS, point * sizeof used, &used, sizeof used,
                     err))
        return err->status;
    if (used == 0 || used > range->units)
        return keep_leading_units(checkpoint, range, err);
    range->units = used;
    return SS_OK;
}

/* A job that stops on errors records each point's units in order, so no others need be read. */
static ss_status scan_prefixes(const ss_checkpoint *checkpoint, ss_checkpoint_status *progress,
                               ss_error *err)
{
    for (size_t point = 0; point < checkpoint->partition->points; point++) {
        ss_unit_range range;
        if (ss_checkpoint_range_of_point(checkpoint, point, &range, err))
            return err->status;
        progress->done += range.units;
        if (range.units > 0)
            progress->recorded_end = range.first_unit + range.units;
    }
    return SS_OK;
}

static ss_status scan_units(const ss_checkpoint *checkpoint, ss_checkpoint_status *progress,
                            ss_error *err)
{
    const uint64_t units = ss_partition_units(checkpoint->partition);
    uint64_t checksums[BLOCK];
    for (uint64_t unit = 0; unit < units; unit++) {
        if (unit % BLOCK == 0 &&
            read_section(checkpoint, SS_SECTION_CHECKSUMS, unit * sizeof *checksums, checksums,
                         ss_min(BLOCK, units - unit) * sizeof *checksums, err))
            return err->status;
        if (checksums[unit % BLOCK]) {
            progress->done++;
            progress->recorded_end = unit + 1;
        } else {
            progress->first_pending = ss_min(progress->first_pending, unit);
        }
    }
    return SS_OK;
}

static ss_status scan_points(const ss_checkpoint *checkpoint, ss_checkpoint_status *progress,
                             ss_error *err)
{
    const ss_partition *partition = checkpoint->partition;
    int8_t finished[BLOCK];
    for (size_t point = 0; point < partition->points; point++) {
        if (point % BLOCK == 0 && read_section(checkpoint, SS_SECTION_FINISHED, point, finished,
                                               ss_min(BLOCK, partition->points - point), err))
            return err->status;
        if (!finished[point % BLOCK])
            progress->first_pending =
                ss_min(progress->first_pending, partition->first_unit[point + 1] - 1);
    }
    return SS_OK;
}

ss_status ss_checkpoint_read_status(const ss_checkpoint *checkpoint, ss_checkpoint_status *progress,
                                    ss_error *err)
{
    const uint64_t units = ss_partition_units(checkpoint->partition);
    *progress = (ss_checkpoint_status){.first_pending = units};
    if (read_section(checkpoint, SS_SECTION_WATERMARK, 0, &progress->watermark,
                     sizeof progress->watermark, err) ||
        read_section(checkpoint, SS_SECTION_UNCHECKED, 0, &progress->unchecked,
                     sizeof progress->unchecked, err) ||
        read_section(checkpoint, SS_SECTION_SECONDS, 0, &progress->seconds,
                     sizeof progress->seconds, err) ||
        (checkpoint->partition->stops_on_errors ? scan_prefixes : scan_units)(checkpoint, progress,
                                                                              err) ||
        scan_points(checkpoint, progress, err))
        return err->status;
    if (progress->watermark > units) /* Such a watermark is damaged, and vouches for nothing. */
        progress->watermark = 0;
    if (progress->unchecked > units)
        progress->unchecked = units;
    return SS_OK;
}
