/* The receiver holds a point's snapshot on the device. It searches the snapshot and cancels
 * satellites from it, and brings the statistics back to the host. */
#pragma once

#include "workloads/acquire/input.h"
#include "workloads/acquire/search_space.h"

/* Initialise a receiver to {0}. It keeps its FFT plans and buffers from one point to the next. */
typedef struct {
    ss_acquire_input input;
    ss_acquire_search_space space;
    int64_t sample_count;
    bool loaded;   /* `samples` holds the input's snapshot, with nothing cancelled. */
    int tuned_prn; /* The carrier of this PRN lies at 0 Hz in the samples. */
    ss_acquire_snapshot_levels levels;
    double cell_scale; /* The factor that converts the engine's cells to those of the CAF. */
    ss_device *device;
    const ss_acquire_engine *engine;
    ss_acquire_correlator *correlator;
    ss_buffer samples, bins, caf;
    ss_bytes row; /* What ss_acquire_receiver_row has fetched last. */
    /* Generating a code takes as long as a GPU's search for it, so each PRN keeps its last. */
    struct ss_acquire_kept_code {
        const ss_gnss_signal *signal;
        ss_gnss_code code;
    } codes[SS_GNSS_PRN_COUNT];
} ss_acquire_receiver;

/* Makes a correlator on the device if there is none yet, and loads the snapshot on the carrier of
 * this PRN. */
ss_status ss_acquire_receiver_start(ss_acquire_receiver *receiver, ss_device *device, int prn,
                                    ss_error *err);

/* Loads the input's snapshot, unless the receiver already holds it unchanged. */
ss_status ss_acquire_receiver_load(ss_acquire_receiver *receiver, ss_error *err);

/* Sets the search space for the searches that follow. It may need fewer samples than the receiver
 * holds, but not more. */
ss_status ss_acquire_receiver_set_space(ss_acquire_receiver *receiver,
                                        ss_acquire_search_space space, ss_error *err);

/* Returns a PRN's code. It stays valid until that PRN is asked for with another signal. */
const ss_gnss_code *ss_acquire_receiver_code(ss_acquire_receiver *receiver,
                                             const ss_gnss_signal *signal, int prn);

/* Returns a query for these Doppler bins, within the delay limits of the search space. */
ss_acquire_query ss_acquire_receiver_query(ss_acquire_receiver *receiver, int prn, int bin_begin,
                                           int bin_end);

/* Runs a query, and copies the statistics of its Doppler bins to `bins` in host memory. */
ss_status ss_acquire_receiver_search(ss_acquire_receiver *receiver,
                                     const ss_acquire_subband_plan *plan,
                                     const ss_acquire_query *query, ss_acquire_bin_stats *bins,
                                     ss_error *err);

/* These three do the same for several queries, so that a GPU need not wait for the host between
 * them. The first makes room for the statistics of `count` Doppler bins. The
 * second queues a query whose statistics start at `first`, and the third copies all to the host. */
ss_status ss_acquire_receiver_reserve(ss_acquire_receiver *receiver, size_t count, ss_error *err);
ss_status ss_acquire_receiver_queue(ss_acquire_receiver *receiver,
                                    const ss_acquire_subband_plan *plan,
                                    const ss_acquire_query *query, size_t first, ss_error *err);
ss_status ss_acquire_receiver_collect(ss_acquire_receiver *receiver, ss_acquire_bin_stats *bins,
                                      size_t count, ss_error *err);

/* Runs a query for a single Doppler bin with the exact method, and gives a row, which is the cells
 * of one hypothesis at all code phases, in host memory. They stay valid until the next call. This
 * ignores the query's delay limits. */
ss_status ss_acquire_receiver_row(ss_acquire_receiver *receiver, ss_acquire_query query,
                                  int hypothesis, ss_acquire_bin_stats *stats, float **cells,
                                  ss_error *err);

/* A satellite as it lies in the samples. */
typedef struct {
    const ss_gnss_signal *signal;
    int prn;
    ss_gnss_signal_params params;
} ss_acquire_satellite;

/* Cancels satellites from the whole snapshot, even if the search space needs only part of it. */
ss_status ss_acquire_receiver_cancel(ss_acquire_receiver *receiver,
                                     const ss_acquire_satellite *satellites, size_t count,
                                     ss_error *err);
void ss_acquire_receiver_release(ss_acquire_receiver *receiver);
