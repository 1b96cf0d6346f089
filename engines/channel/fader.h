/* The fader draws realizations of a multipath fading channel on a device, and gives their filters
 * and their path gains. */
#pragma once

#include "engines/channel/engine.h"
#include "engines/channel/multipath.h"

/* Initialise `device` and `engine`, and leave the rest zero. The device memory that a call returns
 * stays valid until the next call. */
typedef struct {
    ss_device *device;
    const ss_channel_engine *engine;
    ss_channel_multipath multipath;
    ss_channel_filter layout; /* The filter's layout, without taps. */
    ss_channel_rays rays;     /* The rays that were drawn last, which the next call may reuse. */
    int realizations;         /* The number of realizations that `rays` holds. */
    bool has_tables;          /* `delay_taps` and `cholesky_factors` are those of `multipath`. */
    ss_buffer cholesky_factors[2]; /* The factors for the receive side and the transmit side. */
    ss_buffer weights[2]; /* Correlation reads the rays' weights from one and writes the other. */
    ss_buffer frequencies, delay_taps, phasors, slopes, gains, taps;
} ss_channel_fader;

/* Sets the channel that the calls below work on. */
ss_status ss_channel_fader_prepare(ss_channel_fader *fader, const ss_channel_multipath *multipath,
                                   ss_error *err);

/* Draws and correlates the rays of a range of realizations into `rays`, unless it holds them
 * already. The calls below do this themselves. */
ss_status ss_channel_fader_draw(ss_channel_fader *fader, uint64_t first, int realizations,
                                ss_error *err);

/* Computes the channel's filter over a span of receive antennas. */
ss_status ss_channel_fader_filter(ss_channel_fader *fader, const ss_channel_span *span,
                                  ss_channel_filter *filter, ss_error *err);

/* A range of the array of path gains, which is [realization][rx][tx][path][time]. */
typedef struct {
    uint64_t first_realization;
    int realizations;
    /* The gains are taken at `times` samples, `spacing` apart from sample 0. */
    int64_t spacing, times;
    int64_t first_item; /* The start of the range, counted from `first_realization`'s first gain. */
    int items;          /* The length of the range. */
} ss_channel_gain_range;

/* Computes a range of path gains, and points `gains` at them. */
ss_status ss_channel_fader_gains(ss_channel_fader *fader, const ss_channel_gain_range *range,
                                 const ss_complex **gains, ss_error *err);

/* Returns the device memory that the filter of one realization needs, over this many samples. */
double ss_channel_fader_workspace_bytes(const ss_channel_multipath *multipath,
                                        const ss_channel_filter *layout, double samples);

void ss_channel_fader_release(ss_channel_fader *fader);
