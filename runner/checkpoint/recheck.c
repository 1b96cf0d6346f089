#include "runner/checkpoint/recheck.h"

static ss_status write_durably(const ss_checkpoint *checkpoint, int section, uint64_t units,
                               ss_error *err)
{
    if (ss_file_write(&checkpoint->file, checkpoint->offsets[section], &units, sizeof units, err))
        return err->status;
    return ss_file_sync(&checkpoint->file, err);
}

ss_status ss_recheck_note_risk(const ss_checkpoint *checkpoint, bool *needs_single_writer,
                               ss_error *err)
{
    const uint64_t units = ss_partition_units(checkpoint->partition);
    ss_checkpoint_status progress;
    if (ss_checkpoint_read_status(checkpoint, &progress, err))
        return err->status;
    *needs_single_writer = progress.first_pending == units;
    const uint64_t at_risk = units - ss_min(progress.watermark, progress.first_pending);
    return *needs_single_writer ? SS_OK
                                : write_durably(checkpoint, SS_SECTION_UNCHECKED,
                                                ss_max(progress.unchecked, at_risk), err);
}

ss_status ss_recheck_begin(const ss_checkpoint *checkpoint, bool *due, ss_error *err)
{
    ss_checkpoint_status progress;
    if (ss_checkpoint_read_status(checkpoint, &progress, err))
        return err->status;
    *due = progress.unchecked > 0;
    const uint64_t first = ss_partition_units(checkpoint->partition) - progress.unchecked;
    if (*due && (write_durably(checkpoint, SS_SECTION_WATERMARK, first, err) ||
                 write_durably(checkpoint, SS_SECTION_UNCHECKED, 0, err)))
        return err->status;
    return SS_OK;
}
