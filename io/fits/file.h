/* Opens a FITS file through cfitsio, and moves among its header and data units (HDUs).
 *
 * The functions that the readers share leave the file's name out of their messages. Each reader
 * adds it once. */
#pragma once

#include "io/file.h"

#include <fitsio.h>

typedef struct ss_fits_file {
    ss_file input;
    bool is_gzip;     /* cfitsio holds all of such a file in memory. */
    fitsfile *handle; /* This may be NULL while the file is suspended. */
    int hdu;          /* The number of the current HDU, from 1. */
} ss_fits_file;

/* Opens a regular file at its first HDU, or returns NULL and fills `err`. Only this function names
 * the file in its messages. `path` is a plain name, and must outlive the file. */
ss_fits_file *ss_fits_open(const char *path, ss_error *err);
void ss_fits_close(ss_fits_file *file);

/* A reader suspends its file between calls. Otherwise a forked process would share the position of
 * cfitsio's stream with its parent, and either could read the wrong bytes. */
void ss_fits_suspend(ss_fits_file *file);
ss_status ss_fits_resume(ss_fits_file *file, ss_error *err);

/* Suspends the file at the end of a read. The job has started by then, so any `status` but SS_OK
 * becomes SS_FAILED, with the file's name before its message. */
ss_status ss_fits_finish_read(ss_fits_file *file, ss_status status, ss_error *err);

/* Moves to the next HDU. If there is none, the refusal says that the file has no `wanted`. */
ss_status ss_fits_next_hdu(ss_fits_file *file, const char *wanted, ss_error *err);

/* Says whether the current HDU is a binary or an ASCII table, and not a compressed image. */
bool ss_fits_is_table(const ss_fits_file *file);

/* Gives the number of rows of the current HDU. It refuses what is not a whole table. */
ss_status ss_fits_count_rows(const ss_fits_file *file, uint64_t *rows, ss_error *err);

/* Refuses with "cannot read WHAT", and with the meaning of cfitsio's status `code`. */
ss_status ss_fits_refuse_code(int code, const char *what, ss_error *err);
