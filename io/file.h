/* File access and paths. Reads and writes continue after an interruption or a short transfer, and
 * every message names the file. */
#pragma once

#include "core/memory.h"

/* An open file. Initialise it to {0}, which is a closed file. */
typedef struct {
    int descriptor;
    const char *path; /* This is NULL while the file is closed. The text is not copied. */
} ss_file;

/* Opens a regular file for reading, and gives its size in bytes. Anything else is refused. */
ss_status ss_file_open_input(ss_file *file, const char *path, uint64_t *size, ss_error *err);

/* Opens an existing file for reading and writing. */
ss_status ss_file_open_output(ss_file *file, const char *path, ss_error *err);

/* These transfer exactly `bytes` bytes at a position in the file, or fail. */
ss_status ss_file_read(const ss_file *file, uint64_t offset, void *data, size_t bytes,
                       ss_error *err);
ss_status ss_file_write(const ss_file *file, uint64_t offset, const void *data, size_t bytes,
                        ss_error *err);

/* Waits until all that was written is on the disk. Delayed write errors are reported here. */
ss_status ss_file_sync(const ss_file *file, ss_error *err);

/* Starts writing an extent of the file from the page cache to the disk, and does not wait. With 0
 * bytes, the extent reaches to the end of the file. This pays after a write of
 * SS_FILE_WORTH_WRITEBACK bytes. */
enum { SS_FILE_WORTH_WRITEBACK = 1 << 20 };
void ss_file_start_writeback(const ss_file *file, uint64_t offset, size_t bytes);

/* Drops the file's synced pages from this node's page cache, so that the next read comes from the
 * disk. */
void ss_file_drop_cache(const ss_file *file);

/* Closes the file if it is open. */
void ss_file_close(ss_file *file);

/* Reads a whole file or pipe into `text`, and puts a NUL after its last byte. It refuses more than
 * `limit` bytes. */
ss_status ss_file_read_all(const char *path, size_t limit, ss_bytes *text, ss_error *err);

/* Says whether the file's path still names the open file, which was not removed or replaced. */
bool ss_file_is_still_named(const ss_file *file);
bool ss_file_exists(const char *path);

/* Says whether two paths name the same existing file, also through links. */
bool ss_path_same_file(const char *a, const char *b);

/* Returns a relative `path` joined to the folder of `base_file`, or a copy of an absolute one.
 * Returns NULL, and fills `err`, if memory runs out. */
char *ss_path_beside(ss_pool *pool, const char *base_file, const char *path, ss_error *err);

/* Returns the path with its folder made absolute and free of links. The file's own name is kept,
 * even if it is a link. A path whose folder cannot be resolved is returned unchanged, so that
 * opening it reports the cause. Returns NULL, and fills `err`, if memory runs out. */
char *ss_path_absolute(ss_pool *pool, const char *path, ss_error *err);

/* Returns the part of a path after its last slash. */
const char *ss_path_name(const char *path);
bool ss_path_ends_with(const char *path, const char *suffix);

/* A stamp changes whenever a file is written to, replaced or removed, and also when its permissions
 * change. */
typedef struct {
    uint64_t inode, size;
    int64_t modified_ns, changed_ns;
    uint64_t mode, owner, group, links;
} ss_file_stamp;

/* Returns the file's stamp, which is all zeros if it cannot be opened. */
ss_file_stamp ss_file_stamp_of(const char *path);

/* Says whether the file has not been written to since it got this stamp. A new change time alone
 * counts as a write, because a writer can set the modification time back. If chmod, chown or ln
 * explains it, the stamp is renewed. */
bool ss_file_is_unchanged(const char *path, ss_file_stamp *stamp);
