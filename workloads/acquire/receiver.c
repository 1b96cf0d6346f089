#include "workloads/acquire/receiver.h"

#include "cpu/acquire/engine.h"
#include "gpu/acquire/engine.h"

ss_status ss_acquire_receiver_start(ss_acquire_receiver *receiver, ss_device *device, int prn,
                                    ss_error *err)
{
    const ss_gnss_signal *signal = receiver->space.signal;
    receiver->loaded &= signal->channel_spacing_hz == 0 || prn == receiver->tuned_prn;
    receiver->tuned_prn = prn;
    receiver->space.grid.modulation = ss_gnss_modulation_of(signal, prn);
    if (!receiver->correlator) {
        receiver->device = device;
        receiver->engine = SS_ENGINE_FOR(device, ss_cpu_acquire, ss_gpu_acquire);
        receiver->correlator = receiver->engine->create(device, err);
    }
    return receiver->correlator ? ss_acquire_receiver_load(receiver, err) : err->status;
}

ss_status ss_acquire_receiver_set_space(ss_acquire_receiver *receiver,
                                        ss_acquire_search_space space, ss_error *err)
{
    receiver->space = space;
    return receiver->engine->load(receiver->correlator, &space.grid, receiver->samples.data, 1,
                                  err);
}

ss_status ss_acquire_receiver_load(ss_acquire_receiver *receiver, ss_error *err)
{
    if (receiver->loaded)
        return SS_OK;
    receiver->sample_count = ss_acquire_snapshot_samples(&receiver->space.grid);
    if (ss_buffer_reserve(receiver->device, &receiver->samples,
                          receiver->sample_count * sizeof(ss_complex), err) ||
        ss_acquire_input_load(&receiver->input, receiver->tuned_prn, receiver->device,
                              receiver->engine, receiver->samples.data, &receiver->levels, err) ||
        ss_acquire_receiver_set_space(receiver, receiver->space, err))
        return err->status;
    const double scale = receiver->levels.sample_scale;
    receiver->cell_scale =
        scale * scale * (double)ss_acquire_interval_energy(&receiver->space.grid);
    receiver->loaded = true;
    return SS_OK;
}

const ss_gnss_code *ss_acquire_receiver_code(ss_acquire_receiver *receiver,
                                             const ss_gnss_signal *signal, int prn)
{
    struct ss_acquire_kept_code *kept = &receiver->codes[prn - SS_GNSS_FIRST_PRN];
    if (kept->signal != signal)
        *kept = (struct ss_acquire_kept_code){signal, ss_gnss_code_of(signal, prn)};
    return &kept->code;
}

ss_acquire_query ss_acquire_receiver_query(ss_acquire_receiver *receiver, int prn, int bin_begin,
                                           int bin_end)
{
    return (ss_acquire_query){.code =
                                  ss_acquire_receiver_code(receiver, receiver->space.signal, prn),
                              .bin_begin = bin_begin,
                              .bin_end = bin_end,
                              .delay_begin = receiver->space.delay_begin,
                              .delay_end = receiver->space.delay_end,
                              .caf_scale = receiver->cell_scale};
}

ss_status ss_acquire_receiver_reserve(ss_acquire_receiver *receiver, size_t count, ss_error *err)
{
    return ss_buffer_reserve(receiver->device, &receiver->bins,
                             count * sizeof(ss_acquire_bin_stats), err);
}

ss_status ss_acquire_receiver_queue(ss_acquire_receiver *receiver,
                                    const ss_acquire_subband_plan *plan,
                                    const ss_acquire_query *query, size_t first, ss_error *err)
{
    if (ss_device_poll(receiver->device, err))
        return err->status;
    return receiver->engine->search(receiver->correlator, plan, query,
                                    (ss_acquire_bin_stats *)receiver->bins.data + first, err);
}

ss_status ss_acquire_receiver_collect(ss_acquire_receiver *receiver, ss_acquire_bin_stats *bins,
                                      size_t count, ss_error *err)
{
    return receiver->device->download(receiver->device, bins, receiver->bins.data,
                                      count * sizeof *bins, err);
}

ss_status ss_acquire_receiver_search(ss_acquire_receiver *receiver,
                                     const ss_acquire_subband_plan *plan,
                                     const ss_acquire_query *query, ss_acquire_bin_stats *bins,
                                     ss_error *err)
{
    const size_t count = ss_acquire_query_bins(query);
    if (ss_acquire_receiver_reserve(receiver, count, err) ||
        ss_acquire_receiver_queue(receiver, plan, query, 0, err))
        return err->status;
    return ss_acquire_receiver_collect(receiver, bins, count, err);
}

ss_status ss_acquire_receiver_row(ss_acquire_receiver *receiver, ss_acquire_query query,
                                  int hypothesis, ss_acquire_bin_stats *stats, float **cells,
                                  ss_error *err)
{
    const ss_acquire_grid *grid = &receiver->space.grid;
    /* The statistics lie before the cells, so that one copy fetches both. */
    const size_t bytes = sizeof *stats + grid->period * sizeof **cells;
    if (ss_buffer_reserve(receiver->device, &receiver->caf, bytes, err) ||
        ss_bytes_resize(&receiver->row, bytes, err))
        return err->status;
    query.one_hypothesis = true;
    query.hypothesis = hypothesis;
    query.delay_begin = grid->wipes_off ? 0 : hypothesis * grid->period;
    query.delay_end = query.delay_begin + grid->period;
    ss_acquire_bin_stats *on_device = receiver->caf.data;
    query.caf = (float *)(on_device + 1);
    query.caf_scale = 1;
    ss_acquire_subband_plan plan;
    ss_acquire_plan_single_bin(&plan, query.bin_begin);
    if (ss_device_poll(receiver->device, err) ||
        receiver->engine->search(receiver->correlator, &plan, &query, on_device, err) ||
        receiver->device->download(receiver->device, receiver->row.data, on_device, bytes, err))
        return err->status;
    ss_acquire_bin_stats *on_host = (ss_acquire_bin_stats *)receiver->row.data;
    *stats = *on_host;
    *cells = (float *)(on_host + 1);
    return SS_OK;
}

ss_status ss_acquire_receiver_cancel(ss_acquire_receiver *receiver,
                                     const ss_acquire_satellite *satellites, size_t count,
                                     ss_error *err)
{
    receiver->loaded = false;
    for (const ss_acquire_satellite *satellite = satellites; satellite < satellites + count;
         satellite++)
        if (receiver->engine->cancel(
                receiver->device,
                ss_acquire_receiver_code(receiver, satellite->signal, satellite->prn),
                &satellite->params, receiver->sample_count, receiver->samples.data, err))
            return err->status;
    return ss_acquire_receiver_set_space(receiver, receiver->space, err);
}

void ss_acquire_receiver_release(ss_acquire_receiver *receiver)
{
    ss_acquire_input_release(&receiver->input);
    if (receiver->correlator)
        receiver->engine->destroy(receiver->correlator);
    ss_buffer_release(receiver->device, &receiver->samples);
    ss_buffer_release(receiver->device, &receiver->bins);
    ss_buffer_release(receiver->device, &receiver->caf);
    ss_bytes_free(&receiver->row);
}
