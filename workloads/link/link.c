/* The `link` workload. A unit is a batch of transport blocks, and its partial result counts their
 * errors. */
#include "math/special.h"
#include "workloads/link/chain.h"
#include "workloads/link/review.h"
#include "workloads/link/spec.h"

typedef struct {
    const ss_link_params *params;
    ss_link_scenario scenario;
    int64_t batch;
    ss_link_chain chain;
    bool prepared; /* The chain has been prepared for the selected point. */
} link_state;

/* Estimates the work of one realization, as a multiple of that for a coded bit in AWGN. The
 * constants are rough, because the estimate only decides the sizes of units. */
static double realization_cost(const ss_link_scenario *scenario)
{
    const double decoding = fmax(scenario->transport.coded_bits, scenario->transport.payload_bits);
    return decoding * (scenario->decoder.algorithm == SS_LDPC_LAYERED ? 0.75 : 8) +
           ss_link_radio_bytes(scenario) / 64;
}

/* By default a point has about 32 units, each of which keeps a GPU busy for a millisecond or so.
 * With min_errors the units have that size whatever the cap. */
static int64_t choose_batch(const ss_link_params *p, const ss_link_scenario *scenario)
{
    const double least = 0x1p25, most = 0x1p28, cost = realization_cost(scenario);
    if (p->min_errors)
        return p->batch ? p->batch : (int64_t)ceil(least / cost);
    const double usual =
        fmax(least, 2 * ss_default_unit_values((double)p->realizations * cost, most / 2));
    return ss_min(p->realizations, p->batch ? p->batch : (int64_t)ceil(usual / cost));
}

/* Returns the size of the even chunks into which `count` realizations are cut. It does not depend
 * on `store`, because cuFFT's bits can depend on it. */
static int chunk_size(const link_state *link, int64_t count, const ss_device_budget *budget)
{
    const double bytes =
        ss_link_chain_bytes(&link->scenario) + ss_link_chain_stored_bytes(&link->scenario);
    const int64_t most = (int64_t)fmax(1, budget->workspace_bytes / bytes);
    return (int)ss_ceil_div(count, ss_ceil_div(count, most));
}

static ss_status select_point(void *state, const void *params, uint64_t seed, ss_point_shape *shape,
                              ss_error *err)
{
    link_state *link = state;
    const ss_link_params *p = link->params = params;
    link->prepared = false;
    if (ss_link_scenario_make(&link->scenario, p, seed, err))
        return err->status;
    const ss_link_slot *slot = &link->scenario.slot;
    link->batch = choose_batch(p, &link->scenario);
    *shape =
        (ss_point_shape){.lengths = {[SS_LINK_AXIS_REALIZATION] = p->realizations,
                                     [SS_LINK_AXIS_BIT] = link->scenario.transport.payload_bits,
                                     [SS_LINK_AXIS_CODED_BIT] = slot->coded_bits,
                                     [SS_LINK_AXIS_RX] = slot->rx,
                                     [SS_LINK_AXIS_LAYER] = slot->layers,
                                     [SS_LINK_AXIS_SYMBOL] = slot->symbols,
                                     [SS_LINK_AXIS_SUBCARRIER] = slot->subcarriers},
                         .unit_shape = {[SS_LINK_AXIS_REALIZATION] = link->batch},
                         .partial_bytes = sizeof(ss_link_counts),
                         .min_errors = p->min_errors};
    for (int array = 0; array < SS_LINK_BLOCKS; array++)
        shape->omitted[array] = !p->store;
    return SS_OK;
}

static double memory_bytes(const void *state, const ss_device_budget *budget)
{
    const link_state *link = state;
    return chunk_size(link, link->batch, budget) *
           (ss_link_chain_bytes(&link->scenario) +
            (link->params->store ? ss_link_chain_stored_bytes(&link->scenario) : 0));
}

static ss_status run_unit(void *state, ss_device *device, const ss_box *unit, void *partial,
                          ss_sink *sink, ss_error *err)
{
    link_state *link = state;
    if (!link->prepared && ss_link_chain_prepare(&link->chain, device, &link->scenario, err))
        return err->status;
    link->prepared = true;
    const int64_t count = (int64_t)unit->count[SS_LINK_AXIS_REALIZATION];
    return ss_link_chain_run(
        &link->chain, link->params->offset + unit->start[SS_LINK_AXIS_REALIZATION], count,
        chunk_size(link, ss_max(count, link->batch), ss_device_budget_of(device)), partial,
        link->params->store ? sink : NULL, err);
}

/* The counts of joined units all go to the first. Only cuFFT's bits could depend on the chunks. */
static void join_units(const void *state, const ss_device_budget *budget,
                       uint64_t shape[SS_MAX_AXES])
{
    const link_state *link = state;
    if (!ss_link_channel_needs_samples(&link->scenario) && !link->params->min_errors)
        shape[SS_LINK_AXIS_REALIZATION] =
            ss_joined_length(link->batch, realization_cost(&link->scenario), budget);
}

/* A CPU's results do not depend on its chunks, so batches end where a GPU's chunks do. */
static uint64_t batch_items(const void *state, uint64_t first, uint64_t most_items)
{
    (void)first;
    const link_state *link = state;
    return ss_whole_chunks(most_items,
                           chunk_size(link, link->batch, &ss_device_budgets[SS_DEVICE_GPU]));
}

static uint64_t unit_errors(const void *state, const void *partial)
{
    (void)state;
    return ((const ss_link_counts *)partial)->block_errors;
}

static void summarise_code(const ss_link_transport *transport, ss_summaries *out)
{
    ss_summary_set_integer(out, SS_LINK_TRANSPORT_BLOCK_BITS, 0, transport->payload_bits);
    ss_summary_set_integer(out, SS_LINK_TRANSMITTED_BITS, 0, transport->coded_bits);
    ss_summary_set_integer(out, SS_LINK_BITS_PER_SYMBOL, 0, transport->bits_per_symbol);
    ss_summary_set_integer(out, SS_LINK_BASE_GRAPH, 0, transport->graph);
    ss_summary_set_integer(out, SS_LINK_LIFTING, 0, transport->lifting);
    ss_summary_set_integer(out, SS_LINK_CODE_BLOCKS, 0, transport->blocks);
}

static void summarise_counts(const link_state *link, double blocks, const ss_link_counts *all,
                             ss_summaries *out)
{
    const ss_link_transport *transport = &link->scenario.transport;
    const double bler = (double)all->block_errors / blocks,
                 transmissions = blocks + (double)all->retransmissions;
    const double throughput = (blocks - (double)all->block_errors) / transmissions;
    const double slots_per_s = link->params->subcarrier_spacing_hz / 15;
    double low, high;
    ss_wilson_interval(bler, blocks, &low, &high);
    ss_summary_set_integer(out, SS_LINK_BLOCKS, 0, (int64_t)blocks);
    ss_summary_set_integer(out, SS_LINK_BLOCK_ERRORS, 0, (int64_t)all->block_errors);
    ss_summary_set_integer(out, SS_LINK_UNDETECTED_ERRORS, 0, (int64_t)all->undetected_errors);
    ss_summary_set_integer(out, SS_LINK_TRANSMISSIONS, 0, (int64_t)transmissions);
    ss_summary_set_real(out, SS_LINK_BLER, 0, bler);
    ss_summary_set_real(out, SS_LINK_BLER_LOW, 0, low);
    ss_summary_set_real(out, SS_LINK_BLER_HIGH, 0, high);
    ss_summary_set_real(out, SS_LINK_FIRST_BLER, 0, (double)all->first_errors / blocks);
    ss_summary_set_real(out, SS_LINK_BER, 0,
                        (double)all->bit_errors / (blocks * transport->payload_bits));
    ss_summary_set_real(out, SS_LINK_THROUGHPUT, 0, throughput);
    ss_summary_set_real(out, SS_LINK_THROUGHPUT_BPS, 0,
                        throughput * transport->payload_bits * slots_per_s);
    ss_summary_set_real(out, SS_LINK_MEAN_ITERATIONS, 0,
                        (double)all->iterations / (transmissions * transport->blocks));
}

static ss_status finish(void *state, ss_device *device, const void *partials, ss_summaries *out,
                        ss_error *err)
{
    (void)device, (void)err;
    const link_state *link = state;
    ss_link_counts all = {0};
    for (uint64_t unit = 0; unit < out->units; unit++)
        ss_link_add_counts(&all, (const ss_link_counts *)partials + unit);
    summarise_counts(link,
                     (double)ss_min(link->params->realizations, (int64_t)out->units * link->batch),
                     &all, out);
    summarise_code(&link->scenario.transport, out);
    return SS_OK;
}

static void release(void *state)
{
    ss_link_chain_release(&((link_state *)state)->chain);
}

static ss_point_draws describe_draws(const void *params)
{
    const ss_link_params *p = params;
    return (ss_point_draws){.stored = p->store,
                            .first = p->offset,
                            .count = p->realizations,
                            .count_name = "realizations"};
}

const ss_workload ss_link_workload = {
    .name = "link",
    .summary = "block error rates of a coded 5G NR link: LDPC, OFDM, MIMO fading and HARQ",
    .params = ss_link_param_table,
    .params_size = sizeof(ss_link_params),
    .axes = ss_link_axes,
    .arrays = ss_link_arrays,
    .memory_params = "batch, prbs or rx_antennas",
    .item_axis = "realization",
    .draws = describe_draws,
    .review = ss_link_review,
    .state_size = sizeof(link_state),
    .release = release,
    .survey = ss_link_survey,
    .select = select_point,
    .memory_bytes = memory_bytes,
    .run_unit = run_unit,
    .finish = finish,
    .unit_errors = unit_errors,
    .join_units = join_units,
    .batch_items = batch_items};
