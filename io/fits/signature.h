/* Tells a FITS file by its first bytes. This needs no library. */
#pragma once

#include "io/file.h"

typedef enum { SS_FITS_FOREIGN, SS_FITS_PLAIN, SS_FITS_GZIP } ss_fits_signature;

/* Every gzip file counts as SS_FITS_GZIP, whatever it holds. */
ss_fits_signature ss_fits_signature_of(const ss_file *file);
