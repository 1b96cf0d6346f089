#include "runner/reuse/reuse.h"

#include "core/text.h"
#include "runner/reuse/copy.h"
#include "runner/reuse/prefixes.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ss_status copy_and_tell(ss_reuse_match *match, const ss_output_job *job,
                               const ss_checkpoint *checkpoint, ss_reuse_outcome *outcome,
                               ss_error *err)
{
    const char *old_path = match->old.checkpoint.file.path;
    const size_t points = checkpoint->partition->points;
    ss_file_drop_cache(&checkpoint->file);
    uint64_t units;
    if (ss_reuse_copy(match, checkpoint, outcome, err) ||
        ss_reuse_prefixes(match, job->plan, job->provenance, checkpoint, &units, err))
        return err->status;
    if (outcome->damaged > 0)
        fprintf(stderr,
                "warning: %zu of the points in %s did not match their checksums, and are computed "
                "again\n",
                outcome->damaged, old_path);
    fprintf(stderr, "reused %zu of %zu point%s from %s\n", outcome->reused, points,
            ss_plural(points), old_path);
    if (units > 0)
        fprintf(stderr, "reused %" PRIu64 " unit%s of its other points\n", units, ss_plural(units));
    return SS_OK;
}

/* Gives the old result a second name, NAME.old or else NAME.old2 and so on, unless an earlier run
 * has. Where the file system has no hard links, the file is renamed. */
static ss_status keep_old_result(ss_output *output, const struct stat *old, uint64_t units_left,
                                 ss_error *err)
{
    const char *name = ss_pool_printf(&output->pool, err, "%s.old", output->path);
    struct stat other = {0};
    for (int number = 2; name && lstat(name, &other) == 0 && other.st_ino != old->st_ino; number++)
        name = ss_pool_printf(&output->pool, err, "%s.old%d", output->path, number);
    if (!name)
        return err->status;
    if (other.st_ino != old->st_ino && link(output->path, name) != 0 &&
        rename(output->path, name) != 0)
        return ss_fail(err, "cannot keep %s as %s: %s", output->name, name, strerror(errno));
    fprintf(stderr,
            "warning: %s has %" PRIu64
            " finished unit%s that this job cannot reuse, so it is kept as %s\n",
            output->name, units_left, ss_plural(units_left), name);
    return SS_OK;
}

/* Gives the new result the old one's permissions and group, as far as the user and the file system
 * allow. */
static void inherit_access(const ss_file *file, const struct stat *old)
{
    const bool same_group = fchown(file->descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(file->descriptor, old->st_mode & (same_group ? 0777 : 0707));
}

/* Builds the new result beside the old one, or goes on building it, and then puts it in its place.
 */
static ss_status grow_in_place(ss_output *output, ss_reuse_match *match, const ss_output_job *job,
                               ss_checkpoint *checkpoint, ss_reuse_outcome *outcome, ss_error *err)
{
    const char *path =
        ss_pool_printf(&output->pool, err, "%s" SS_OUTPUT_REUSE_SUFFIX, output->path);
    if (!path)
        return err->status;
    struct stat old;
    if (access(output->path, W_OK) != 0 || stat(output->path, &old) != 0)
        return ss_refuse(err, "%s: %s", output->name, strerror(errno));
    const ss_output beside = {.name = path, .path = path};
    if (ss_output_open(&beside, job, false, checkpoint, err)) {
        ss_file_close(&checkpoint->file);
        if (ss_output_open(&beside, job, true, checkpoint, err))
            return err->status;
    }
    inherit_access(&checkpoint->file, &old);
    if (copy_and_tell(match, job, checkpoint, outcome, err) ||
        (match->units_left > 0 && keep_old_result(output, &old, match->units_left, err)))
        return err->status;
    if (rename(path, output->path) != 0)
        return ss_fail(err, "cannot rename %s to %s: %s", path, output->name, strerror(errno));
    return SS_OK;
}

ss_status ss_reuse_open(ss_output *output, const char *old_path, const ss_output_job *job,
                        bool overwrite, ss_checkpoint *checkpoint, bool **copied, ss_error *err)
{
    const bool in_place = ss_path_same_file(old_path, output->path);
    if (in_place && ss_output_holds_job(output, job))
        return ss_output_open(output, job, false, checkpoint, err);
    ss_reuse_match match = {0};
    ss_reuse_outcome outcome = {0};
    bool failed =
        ss_reuse_match_open(&match, old_path, job->plan, job->device, job->provenance, err);
    if (!failed && in_place)
        failed = grow_in_place(output, &match, job, checkpoint, &outcome, err);
    else if (!failed)
        failed = ss_output_open(output, job, overwrite, checkpoint, err) ||
                 copy_and_tell(&match, job, checkpoint, &outcome, err);
    ss_reuse_match_close(&match);
    *copied = outcome.copied;
    return failed ? err->status : SS_OK;
}
