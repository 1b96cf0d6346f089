#include "engines/acquire/hypotheses.h"

#include "core/memory.h"

int ss_acquire_hypothesis_count(const ss_acquire_grid *grid, const ss_gnss_framing *framing)
{
    return grid->wipes_off && framing->secondary_bits ? framing->secondary_bits : grid->coherent;
}

int ss_acquire_hypothesis_start(const ss_acquire_grid *grid, const ss_gnss_framing *framing,
                                int hypothesis)
{
    if (!framing->secondary_bits)
        return hypothesis;
    return framing->symbol_periods
               ? (int)ss_mod(-hypothesis, framing->secondary_bits) % grid->coherent
               : 0;
}

double ss_acquire_hypothesis_correlation(const ss_acquire_grid *grid, const ss_gnss_code *code,
                                         int a, int b)
{
    /* The comparison ends with the interval that holds this period. */
    enum { COMPARED_PERIODS = 200 };
    const int length = grid->coherent,
              intervals = (int)ss_min(grid->noncoherent, ss_ceil_div(COMPARED_PERIODS, length));
    const int start_a = ss_acquire_hypothesis_start(grid, &code->framing, a),
              start_b = ss_acquire_hypothesis_start(grid, &code->framing, b);
    const int64_t end = ss_min(start_a, start_b) + (int64_t)intervals * length;
    double product = 0, squares = 0;
    for (int64_t period = ss_max(start_a, start_b); period < end; period++) {
        product +=
            ss_gnss_secondary_level(code, a + period) * ss_gnss_secondary_level(code, b + period);
        if ((period + 1 - start_a) % length == 0 || (period + 1 - start_b) % length == 0) {
            squares += product * product;
            product = 0;
        }
    }
    return sqrt(squares / intervals) / length;
}

static void fill_weights(const ss_acquire_hypotheses *hypotheses, const ss_acquire_grid *grid,
                         const ss_gnss_code *code, float *weights)
{
    for (int i = 0; i < hypotheses->count; i++) {
        const int hypothesis = hypotheses->first + i,
                  start = ss_acquire_hypothesis_start(grid, &code->framing, hypothesis);
        for (size_t k = 0; k < (size_t)hypotheses->cycle; k++)
            for (int j = start; j < start + grid->coherent; j++)
                weights[(k * hypotheses->window + j) * hypotheses->pitch + i] =
                    ss_gnss_secondary_level(code, (int64_t)k * grid->coherent + j + hypothesis);
    }
}

ss_status ss_acquire_hypotheses_make(ss_acquire_hypotheses *hypotheses, const ss_acquire_grid *grid,
                                     const ss_acquire_query *query, ss_device *device,
                                     ss_buffer *weights, ss_error *err)
{
    const ss_gnss_framing *framing = &query->code->framing;
    *hypotheses = (ss_acquire_hypotheses){.count = ss_acquire_hypothesis_count(grid, framing)};
    if (!grid->wipes_off)
        return SS_OK;
    if (query->one_hypothesis)
        *hypotheses = (ss_acquire_hypotheses){.first = query->hypothesis, .count = 1};
    const int64_t bits = ss_max(1, framing->secondary_bits);
    hypotheses->window = framing->symbol_periods ? 2 * grid->coherent - 1 : grid->coherent;
    hypotheses->cycle = (int)ss_min(grid->noncoherent, bits / ss_gcd(bits, grid->coherent));
    hypotheses->pitch = SS_ACQUIRE_HYPOTHESIS_GROUP *
                        (int)ss_ceil_div(hypotheses->count, SS_ACQUIRE_HYPOTHESIS_GROUP);
    ss_bytes host = {0};
    if (ss_bytes_resize(
            &host, sizeof(float) * hypotheses->cycle * hypotheses->window * hypotheses->pitch, err))
        return err->status;
    fill_weights(hypotheses, grid, query->code, (float *)host.data);
    const ss_status status = ss_buffer_upload(device, weights, host.data, host.size, err);
    ss_bytes_free(&host);
    hypotheses->weights = weights->data;
    return status;
}
