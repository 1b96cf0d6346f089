/* From a band's series to its rows: the sliding sums, reduced where they are made. */
#pragma once

#include "core/acquire/cells.h"
#include "core/device.h"

struct ss_slide_work {
    ss_grid grid;
    ss_query query;
    ss_band band;
    int series_rows;
    const ss_complex *series; /* [series - band.series_begin][length] */
    size_t length;
};

/* Fills `rows` from the band's row_begin on. `tallies` is scratch memory. */
ss_status ss_gpu_slide(ss_device *device, const ss_slide_work &work, ss_buffer *tallies,
                       ss_row *rows, ss_error *err);
