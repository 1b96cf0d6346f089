#include "io/fits/file.h"

#include "io/fits/signature.h"
#include "io/fits/structure.h"

#include <endian.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 2880 };

ss_status ss_fits_refuse_code(int code, const char *what, ss_error *err)
{
    char meaning[FLEN_STATUS];
    fits_get_errstatus(code, meaning);
    const bool ends_early = code == END_OF_FILE || code == READ_ERROR || code == NO_END;
    return ss_refuse(err, "cannot read %s: %s", what,
                     ends_early ? "the file is truncated" : meaning);
}

/* cfitsio would start itself at the first open, but two threads could then do so at once. */
static void start_cfitsio(void)
{
    fits_init_cfitsio();
}

/* Even fits_open_diskfile interprets a name: it drops leading spaces, expands ~, and takes ".Z" in
 * any folder's name for a format. So it gets the descriptor's name, where the system has one. */
static int open_handle(ss_fits_file *file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_cfitsio);
    char name[FLEN_FILENAME + 1];
    snprintf(name, sizeof name, "/proc/self/fd/%d", file->input.descriptor);
    if (!ss_file_exists(name))
        snprintf(name, sizeof name, "%s%s", *file->input.path == '/' ? "" : "./", file->input.path);
    int code = 0;
    fits_open_diskfile(&file->handle, name, READONLY, &code);
    return code;
}

/* A gzip file ends with the size of its contents modulo 2^32, and cfitsio allocates that much
 * before it reads. Deflate shrinks data by at most 1,032 times, and never doubles it. */
static bool declares_possible_size(const ss_file *gzip, uint64_t size)
{
    const uint64_t most = 1032 * size;
    uint32_t declared;
    ss_error ignored;
    if (ss_file_read(gzip, size - sizeof declared, &declared, sizeof declared, &ignored))
        return false;
    return most > UINT32_MAX || (le32toh(declared) >= size / 2 && le32toh(declared) <= most);
}

static ss_status open_first_hdu(ss_fits_file *file, uint64_t size, ss_error *err)
{
    if (size == 0)
        return ss_refuse(err, "the file is empty");
    const ss_fits_signature signature = ss_fits_signature_of(&file->input);
    if (signature == SS_FITS_FOREIGN)
        return ss_refuse(err, "not a FITS file");
    file->is_gzip = signature == SS_FITS_GZIP;
    file->hdu = 1;
    const bool is_whole = !file->is_gzip || declares_possible_size(&file->input, size);
    const int code = is_whole ? open_handle(file) : END_OF_FILE;
    if (code && file->is_gzip)
        return ss_refuse(err, "the file is compressed with gzip, and is truncated or not FITS");
    return code ? ss_fits_refuse_code(code, "the first header", err) : SS_OK;
}

ss_fits_file *ss_fits_open(const char *path, ss_error *err)
{
    ss_fits_file *file = ss_calloc(sizeof *file, err);
    uint64_t size;
    if (file && ss_file_open_input(&file->input, path, &size, err) == SS_OK) {
        if (open_first_hdu(file, size, err) == SS_OK)
            return file;
        ss_error_locate(err, "%s", path);
    }
    ss_fits_close(file);
    return NULL;
}

static void close_handle(ss_fits_file *file)
{
    int ignored = 0;
    if (file->handle)
        fits_close_file(file->handle, &ignored);
    file->handle = NULL;
}

void ss_fits_close(ss_fits_file *file)
{
    if (!file)
        return;
    close_handle(file);
    ss_file_close(&file->input);
    free(file);
}

void ss_fits_suspend(ss_fits_file *file)
{
    if (!file->is_gzip)
        close_handle(file);
}

ss_status ss_fits_resume(ss_fits_file *file, ss_error *err)
{
    int code = file->handle ? 0 : open_handle(file);
    if (code || fits_movabs_hdu(file->handle, file->hdu, NULL, &code))
        return ss_fits_refuse_code(code, "the headers again", err);
    return SS_OK;
}

ss_status ss_fits_finish_read(ss_fits_file *file, ss_status status, ss_error *err)
{
    ss_fits_suspend(file);
    if (status == SS_OK)
        return SS_OK;
    err->status = SS_FAILED;
    return ss_error_locate(err, "%s", file->input.path);
}

/* Returns the size of the file in bytes, after any decompression. */
static LONGLONG size_of(const ss_fits_file *file)
{
    return file->handle->Fptr->filesize;
}

ss_status ss_fits_next_hdu(ss_fits_file *file, const char *wanted, ss_error *err)
{
    LONGLONG header, data, end;
    int code = 0;
    if (fits_get_hduaddrll(file->handle, &header, &data, &end, &code))
        return ss_fits_refuse_code(code, "a header", err);
    if (end < data || end > size_of(file))
        return ss_refuse(err, "the file is truncated in HDU %d", file->hdu);
    if (end == size_of(file))
        return ss_refuse(err, "the file has no %s", wanted);
    if (size_of(file) - end >= BLOCK_BYTES && ss_fits_check_next_header(file, end - data, err))
        return err->status;
    if (fits_movabs_hdu(file->handle, ++file->hdu, NULL, &code) == 0)
        return SS_OK;
    char what[FLEN_CARD];
    snprintf(what, sizeof what, "the header of HDU %d", file->hdu);
    return ss_fits_refuse_code(size_of(file) - end < BLOCK_BYTES ? END_OF_FILE : code, what, err);
}

bool ss_fits_is_table(const ss_fits_file *file)
{
    int type = IMAGE_HDU, code = 0;
    fits_get_hdu_type(file->handle, &type, &code);
    return type != IMAGE_HDU;
}

ss_status ss_fits_count_rows(const ss_fits_file *file, uint64_t *rows, ss_error *err)
{
    if (!ss_fits_is_table(file))
        return ss_refuse(err, "HDU %d is not a table", file->hdu);
    LONGLONG header, data, end, count, row_bytes;
    int code = 0;
    if (fits_get_hduaddrll(file->handle, &header, &data, &end, &code) ||
        fits_get_num_rowsll(file->handle, &count, &code) ||
        fits_read_key(file->handle, TLONGLONG, "NAXIS1", &row_bytes, NULL, &code))
        return ss_fits_refuse_code(code, "the size of the table", err);
    /* `end` includes the padding, but it overflows if the declared size is huge. */
    if (end > size_of(file) || (double)count * (double)row_bytes > (double)(size_of(file) - data))
        return ss_refuse(err, "the file is truncated: its table declares %lld rows of %lld bytes",
                         count, row_bytes);
    *rows = (uint64_t)count;
    return SS_OK;
}
