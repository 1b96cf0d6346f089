/* The result file is its own checkpoint. Its datasets are contiguous, so once their offsets are
 * known, a run reads and writes them as plain bytes and does not need HDF5. Each dataset that a run
 * writes to is called a section, and records.h lists them. */
#pragma once

#include "io/file.h"
#include "io/result/read.h"
#include "runner/checkpoint/records.h"

typedef struct {
    const ss_partition *partition;
    ss_file file;
    uint64_t offsets[SS_SECTIONS]; /* The byte of the file at which each section starts. */
} ss_checkpoint;

/* Describes the dataset that holds a section. It returns false if the job has no such section. */
bool ss_checkpoint_dataset(const ss_partition *partition, int section, ss_dataset *dataset);

/* Finds the offsets. It fails unless the file's datasets have the partition's types and shapes. */
ss_status ss_checkpoint_locate(ss_checkpoint *checkpoint, const ss_result *result, ss_error *err);

/* Reads the records of a range. Flags and checksums are read first and written last, so a reader
 * never trusts data that a running job has yet to write. */
ss_status ss_checkpoint_read(const ss_checkpoint *checkpoint, const ss_unit_range *range,
                             ss_records *records, ss_error *err);

/* Writes the records of `done`, which is the records' own range or a leading part of it. */
ss_status ss_checkpoint_write(const ss_checkpoint *checkpoint, const ss_records *records,
                              const ss_unit_range *done, ss_error *err);

/* Gives the range that is one whole point. In a job that stops on errors, it has the units that the
 * point has used, or so far has records of. That may be none, and no record has been checked. */
ss_status ss_checkpoint_range_of_point(const ss_checkpoint *checkpoint, size_t point,
                                       ss_unit_range *range, ss_error *err);

/* How far earlier runs have come. It is read from the flags and from which checksums are set, so no
 * data has been checked. */
typedef struct {
    uint64_t done;         /* The number of units that have a checksum. */
    uint64_t recorded_end; /* No unit from this one on has a checksum. */
    /* The first unit that needs work: it is not done, or it is the last of an unfinished point. */
    uint64_t first_pending;
    uint64_t watermark; /* The records and hyperslabs of all units below this are on the disk. */
    uint64_t unchecked; /* How many of the job's last units await the recheck of recheck.h. */
    double seconds;     /* The time that all earlier runs have spent. */
} ss_checkpoint_status;

ss_status ss_checkpoint_read_status(const ss_checkpoint *checkpoint, ss_checkpoint_status *progress,
                                    ss_error *err);
