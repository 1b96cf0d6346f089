#include "runner/checkpoint/checksum.h"

void ss_checksum_add(ss_checksum_state *hash, int array, const void *data, size_t bytes)
{
    if (!(hash->begun >> array & 1))
        XXH3_64bits_reset(&hash->arrays[array]);
    hash->begun |= UINT64_C(1) << array;
    XXH3_64bits_update(&hash->arrays[array], data, bytes);
}

/* These bits of a unit's checksum depend on its partial result alone, and not on its hyperslabs. */
static const uint64_t partial_bits = 0xffff;

static uint64_t hash_partial(const ss_records *records, size_t point, uint64_t unit)
{
    const uint64_t *errors = ss_records_errors(records, unit);
    const uint64_t sum = XXH3_64bits_withSeed(ss_records_partial(records, unit),
                                              records->partition->partial_bytes[point], unit);
    return errors ? XXH3_64bits_withSeed(errors, sizeof *errors, sum) : sum;
}

uint64_t ss_checksum_end_unit(ss_checksum_state *hash, const ss_records *records, size_t point,
                              uint64_t unit)
{
    const uint64_t partial = hash_partial(records, point, unit);
    uint64_t sum = partial;
    for (int array = 0; hash->begun; array++, hash->begun >>= 1)
        if (hash->begun & 1) {
            const uint64_t digest = XXH3_64bits_digest(&hash->arrays[array]);
            sum = XXH3_64bits_withSeed(&digest, sizeof digest, sum);
        }
    sum = (sum & ~partial_bits) | (partial & partial_bits);
    return sum ? sum : ~partial_bits;
}

bool ss_checksum_partial_is_intact(const ss_records *records, size_t point, uint64_t unit)
{
    const uint64_t recorded = *ss_records_checksum(records, unit);
    return ((recorded ^ hash_partial(records, point, unit)) & partial_bits) == 0;
}

bool ss_checksum_record_is_intact(const ss_records *records, size_t point, uint64_t unit)
{
    ss_checksum_state hash;
    hash.begun = 0;
    return ss_checksum_end_unit(&hash, records, point, unit) == *ss_records_checksum(records, unit);
}

ss_status ss_checksum_check_unit(const ss_checkpoint *checkpoint, const ss_records *records,
                                 const ss_unit *unit, ss_bytes *scratch, bool *intact,
                                 ss_error *err)
{
    const uint64_t recorded = *ss_records_checksum(records, unit->number);
    *intact = false;
    if (!recorded)
        return SS_OK;
    if (ss_bytes_resize(scratch, 1 << 20, err))
        return err->status;
    ss_checksum_state hash;
    hash.begun = 0;
    for (int array = 0; array < checkpoint->partition->array_count; array++)
        for (ss_hyperslab hyperslab = ss_partition_hyperslab(checkpoint->partition, unit, array);
             hyperslab.next < hyperslab.items;) {
            const ss_extent extent = ss_hyperslab_advance(&hyperslab, scratch->size);
            if (ss_file_read(&checkpoint->file, checkpoint->offsets[array] + extent.first,
                             scratch->data, extent.count, err))
                return err->status;
            ss_checksum_add(&hash, array, scratch->data, extent.count);
        }
    *intact = ss_checksum_end_unit(&hash, records, unit->point, unit->number) == recorded;
    return SS_OK;
}

static uint64_t point_checksum(const ss_records *records, size_t point)
{
    const ss_partition *partition = records->partition;
    uint64_t sum = XXH3_64bits_withSeed(
        ss_records_partial(records, partition->first_unit[point]),
        ss_records_point_units(records, point) * partition->partial_bytes[point], point);
    for (int array = 0; array < partition->array_count; array++)
        if (ss_partition_has(partition, array, SS_ARRAY_SUMMARY))
            sum = XXH3_64bits_withSeed(ss_records_of_point(records, point, array),
                                       ss_partition_point_bytes(partition, array), sum);
    return sum ? sum : 1;
}

void ss_checksum_seal_point(const ss_records *records, size_t point)
{
    uint64_t *used = ss_records_of_point(records, point, SS_SECTION_USED_UNITS);
    if (used)
        *used = ss_records_point_units(records, point);
    *(uint64_t *)ss_records_of_point(records, point, SS_SECTION_SUMMARY_CHECKSUMS) =
        point_checksum(records, point);
    *(int8_t *)ss_records_of_point(records, point, SS_SECTION_FINISHED) = 1;
}

bool ss_checksum_point_is_sealed(const ss_records *records, size_t point)
{
    return *(const int8_t *)ss_records_of_point(records, point, SS_SECTION_FINISHED) != 0;
}

bool ss_checksum_point_is_intact(const ss_records *records, size_t point)
{
    const uint64_t *used = ss_records_of_point(records, point, SS_SECTION_USED_UNITS);
    return *(const int8_t *)ss_records_of_point(records, point, SS_SECTION_FINISHED) == 1 &&
           (!used || *used == ss_records_point_units(records, point)) &&
           *(const uint64_t *)ss_records_of_point(records, point, SS_SECTION_SUMMARY_CHECKSUMS) ==
               point_checksum(records, point);
}
