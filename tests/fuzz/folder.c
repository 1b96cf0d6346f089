#include "tests/fuzz/folder.h"

#include "tests/fuzz/target.h"

#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX];

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *position)
{
    (void)info, (void)type, (void)position;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

static void make_folder(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/sigsweep-fuzz-XXXXXX", parent ? parent : P_tmpdir);
    SS_FUZZ_REQUIRE(mkdtemp(folder), folder);
    atexit(remove_folder);
}

const char *ss_fuzz_write(const char *name, const void *data, size_t size)
{
    static char path[PATH_MAX];
    if (!*folder)
        make_folder();
    snprintf(path, sizeof path, "%s/%s", folder, name);
    /* Removing the file is faster than truncating it, which makes some file systems flush it. */
    unlink(path);
    FILE *out = fopen(path, "wb");
    SS_FUZZ_REQUIRE(out, path);
    const size_t written = fwrite(data, 1, size, out);
    SS_FUZZ_REQUIRE(fclose(out) == 0 && written == size, path);
    return path;
}

void ss_fuzz_check_refusal(const ss_error *err, const char *path)
{
    SS_FUZZ_REQUIRE(err->status == SS_REFUSED && strstr(err->message, path), err->message);
}
