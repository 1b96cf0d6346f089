#include "runner/checkpoint/records.h"

static uint64_t bytes_per_point(const ss_partition *partition, int section)
{
    if (section == SS_SECTION_SUMMARY_CHECKSUMS || section == SS_SECTION_FINISHED)
        return section == SS_SECTION_FINISHED ? 1 : sizeof(uint64_t);
    if (section == SS_SECTION_USED_UNITS)
        return partition->stops_on_errors ? sizeof(uint64_t) : 0;
    return ss_partition_has(partition, section, SS_ARRAY_SUMMARY)
               ? ss_partition_point_bytes(partition, section)
               : 0;
}

ss_extent ss_records_extent(const ss_partition *partition, const ss_unit_range *range, int section)
{
    if (section == SS_SECTION_CHECKSUMS ||
        (section == SS_SECTION_ERRORS && partition->stops_on_errors))
        return (ss_extent){range->first_unit * sizeof(uint64_t), range->units * sizeof(uint64_t)};
    if (section == SS_SECTION_PARTIALS) {
        const uint64_t first = ss_partition_partial_offset(partition, range->first_unit);
        return (ss_extent){
            first,
            ss_partition_partial_offset(partition, range->first_unit + range->units) - first};
    }
    const uint64_t bytes = bytes_per_point(partition, section);
    return (ss_extent){range->first_point * bytes, range->points * bytes};
}

/* Gives each section its place in the records' buffer, at a multiple of 8 bytes, and returns the
 * buffer's size. */
static size_t place_sections(const ss_partition *partition, const ss_unit_range *range,
                             size_t *starts)
{
    size_t size = 0;
    for (int section = 0; section < SS_RECORD_SECTIONS; section++) {
        starts[section] = size;
        size += (ss_records_extent(partition, range, section).count + 7) / 8 * 8;
    }
    return size;
}

/* Does what ss_unit_range_from does, without the limit on the size of the records. */
static ss_unit_range range_of_any_size(const ss_partition *partition, uint64_t first, uint64_t most)
{
    const size_t point = ss_partition_point_of(partition, first);
    const uint64_t end = first + most, point_end = partition->first_unit[point + 1];
    if (first > partition->first_unit[point] || end < point_end)
        return (ss_unit_range){first, ss_min(end, point_end) - first, point, 0};
    const size_t after = end >= ss_partition_units(partition)
                             ? partition->points
                             : ss_partition_point_of(partition, end);
    return (ss_unit_range){first, partition->first_unit[after] - first, point, after - point};
}

ss_unit_range ss_unit_range_from(const ss_partition *partition, uint64_t first, uint64_t most)
{
    enum { MOST_BYTES = 16 << 20 };
    size_t starts[SS_RECORD_SECTIONS];
    ss_unit_range range = range_of_any_size(partition, first, most);
    while (range.units > 1 && place_sections(partition, &range, starts) > MOST_BYTES)
        range = range_of_any_size(partition, first, range.units / 2);
    return range;
}

ss_unit_range ss_unit_range_of_point(const ss_partition *partition, size_t point)
{
    return (ss_unit_range){partition->first_unit[point], ss_partition_point_units(partition, point),
                           point, 1};
}

ss_unit_range ss_unit_range_of_points(const ss_partition *partition, size_t point, uint64_t most)
{
    const ss_unit_range range = ss_unit_range_from(partition, partition->first_unit[point], most);
    return range.points > 0 ? range : ss_unit_range_of_point(partition, point);
}

ss_status ss_records_arrange(ss_records *records, const ss_partition *partition,
                             const ss_unit_range *range, ss_error *err)
{
    size_t starts[SS_RECORD_SECTIONS];
    if (ss_bytes_resize(&records->bytes, place_sections(partition, range, starts), err))
        return err->status;
    records->partition = partition;
    records->range = *range;
    for (int section = 0; section < SS_RECORD_SECTIONS; section++)
        records->sections[section] = records->bytes.data + starts[section];
    return SS_OK;
}

uint64_t *ss_records_checksum(const ss_records *records, uint64_t unit)
{
    return (uint64_t *)records->sections[SS_SECTION_CHECKSUMS] + (unit - records->range.first_unit);
}

void *ss_records_partial(const ss_records *records, uint64_t unit)
{
    const ss_partition *partition = records->partition;
    return records->sections[SS_SECTION_PARTIALS] +
           (ss_partition_partial_offset(partition, unit) -
            ss_partition_partial_offset(partition, records->range.first_unit));
}

uint64_t *ss_records_errors(const ss_records *records, uint64_t unit)
{
    return records->partition->stops_on_errors ? (uint64_t *)records->sections[SS_SECTION_ERRORS] +
                                                     (unit - records->range.first_unit)
                                               : NULL;
}

uint64_t ss_records_point_units(const ss_records *records, size_t point)
{
    return records->partition->stops_on_errors
               ? records->range.units
               : ss_partition_point_units(records->partition, point);
}

void *ss_records_of_point(const ss_records *records, size_t point, int section)
{
    const uint64_t bytes = bytes_per_point(records->partition, section);
    return bytes ? records->sections[section] + (point - records->range.first_point) * bytes : NULL;
}
