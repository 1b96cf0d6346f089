/* Records are what the checkpoint holds about a range of units, apart from their hyperslabs. They
 * are each unit's partial result and checksum, and each whole point's summaries, checksum and
 * finished flag. A job that stops on errors also records each unit's errors, and how many units
 * each finished point has used. */
#pragma once

#include "sweep/partition.h"

/* A range of consecutive units has one of two forms. Either it is whole points with all their
 * units, or `points` is 0 and it is only some of the units of `first_point`. In a job
 * that stops on errors, a range has at most one whole point, and only the units that it uses. */
typedef struct {
    uint64_t first_unit, units;
    uint64_t first_point, points;
} ss_unit_range;

/* Returns a range of up to `most` units that starts at unit `first`. It is as many whole points as
 * fit, or else units from the rest of one point. It is shortened until its records take 16 MiB or
 * less, but it always has one unit. */
ss_unit_range ss_unit_range_from(const ss_partition *partition, uint64_t first, uint64_t most);

/* Returns the range that is one whole point. */
ss_unit_range ss_unit_range_of_point(const ss_partition *partition, size_t point);

/* Returns the whole points from this one on that have up to `most` units together. It returns this
 * point even if that alone has more. */
ss_unit_range ss_unit_range_of_points(const ss_partition *partition, size_t point, uint64_t most);

/* A section is a dataset of the file that a run writes to. Sections below SS_MAX_ARRAYS are the
 * workload's arrays. Records are written in this order, so data always comes before the checksums
 * and flags that vouch for it. docs/result-file.md describes the datasets. */
enum {
    SS_SECTION_PARTIALS = SS_MAX_ARRAYS,
    SS_SECTION_ERRORS,
    SS_SECTION_CHECKSUMS,
    SS_SECTION_USED_UNITS,
    SS_SECTION_SUMMARY_CHECKSUMS,
    SS_SECTION_FINISHED,
    SS_RECORD_SECTIONS, /* The sections from here on hold one number for the whole job. */
    SS_SECTION_WATERMARK = SS_RECORD_SECTIONS,
    SS_SECTION_UNCHECKED,
    SS_SECTION_SECONDS,
    SS_SECTIONS
};

/* Returns the bytes of a section that belong to the range's records. The extent is empty for a
 * workload's array that is not a summary, and for a section that the job lacks. */
ss_extent ss_records_extent(const ss_partition *partition, const ss_unit_range *range, int section);

/* The records of one range, in memory. Each section has the layout that it has in the file, so one
 * write stores it. All sections lie in one buffer, so one message carries them. Initialise it to
 * {0}, and free `bytes` afterwards. */
typedef struct {
    ss_bytes bytes;
    const ss_partition *partition;
    ss_unit_range range;
    unsigned char *sections[SS_RECORD_SECTIONS]; /* These point into `bytes`. */
} ss_records;

/* Makes these the records of a range. The bytes that the buffer already holds are kept, since they
 * may have come in a message, and any that it lacks are zero. */
ss_status ss_records_arrange(ss_records *records, const ss_partition *partition,
                             const ss_unit_range *range, ss_error *err);

/* These return where the checksum and the partial result of one of the range's units lie. */
uint64_t *ss_records_checksum(const ss_records *records, uint64_t unit);
void *ss_records_partial(const ss_records *records, uint64_t unit);

/* Returns where a unit's errors lie, or NULL unless the job stops on errors. */
uint64_t *ss_records_errors(const ss_records *records, uint64_t unit);

/* Returns how many units one of the range's whole points has in the range. */
uint64_t ss_records_point_units(const ss_records *records, size_t point);

/* Returns where a point's entry lies in a section that has one for each point, such as a summary or
 * SS_SECTION_FINISHED. For any other section, and one that the job lacks, it returns NULL. */
void *ss_records_of_point(const ss_records *records, size_t point, int section);
