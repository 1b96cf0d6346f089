#include "workloads/acquire/report.h"

void ss_acquire_report_bins(const ss_acquire_receiver *receiver, const ss_acquire_bin_stats *bins,
                            size_t prn_index, ss_summaries *summaries)
{
    const int count = receiver->space.grid.bins;
    for (int bin = 0; bin < count; bin++)
        ss_summary_set_real(summaries, SS_ACQUIRE_PEAK_BY_DOPPLER, prn_index * count + bin,
                            bins[bin].peak * receiver->cell_scale);
}

/* Returns the peak's bit of the secondary code, or -1 if there is none or another bit fits as well.
 */
static int secondary_index(ss_acquire_receiver *receiver, const ss_acquire_peak *peak)
{
    const ss_acquire_grid *grid = &receiver->space.grid;
    if (!grid->wipes_off)
        return -1;
    const ss_gnss_code *code =
        ss_acquire_receiver_code(receiver, receiver->space.signal, peak->prn);
    const int index = peak->delay / grid->period;
    for (int other = 0; other < code->framing.secondary_bits; other++)
        if (other != index && ss_acquire_hypothesis_correlation(grid, code, index, other) == 1)
            return -1;
    return code->framing.secondary_bits ? index : -1;
}

void ss_acquire_report_peak(ss_acquire_receiver *receiver, const ss_acquire_peak *peak,
                            size_t prn_index, ss_summaries *summaries)
{
    const ss_acquire_grid *grid = &receiver->space.grid;
    const bool at_edge =
        peak->bin == grid->first_bin || peak->bin == grid->first_bin + grid->bins - 1;
    const double cn0 = peak->signal / (peak->noise * 1e-3 * ss_acquire_coherent_ms(grid));
    ss_summary_set_flag(summaries, SS_ACQUIRE_SEARCHED, prn_index, true);
    ss_summary_set_flag(summaries, SS_ACQUIRE_DETECTED, prn_index, peak->detected);
    ss_summary_set_flag(summaries, SS_ACQUIRE_AT_EDGE, prn_index, at_edge);
    ss_summary_set_real(summaries, SS_ACQUIRE_DOPPLER, prn_index,
                        ss_acquire_doppler_hz(grid, peak->bin));
    ss_summary_set_real(summaries, SS_ACQUIRE_DELAY, prn_index,
                        ss_acquire_reported_delay(grid, peak->delay) /
                            ss_acquire_sample_rate_hz(grid));
    ss_summary_set_real(summaries, SS_ACQUIRE_CN0, prn_index, cn0 > 0 ? 10 * log10(cn0) : NAN);
    ss_summary_set_real(summaries, SS_ACQUIRE_SNR, prn_index,
                        (peak->power - peak->mean) / peak->deviation);
    ss_summary_set_real(summaries, SS_ACQUIRE_PEAK, prn_index, peak->power * receiver->cell_scale);
    ss_summary_set_real(summaries, SS_ACQUIRE_MEAN, prn_index, peak->mean * receiver->cell_scale);
    ss_summary_set_real(summaries, SS_ACQUIRE_STD, prn_index,
                        peak->deviation * receiver->cell_scale);
    ss_summary_set_real(summaries, SS_ACQUIRE_DOPPLER_FINE, prn_index,
                        ss_acquire_doppler_hz(grid, peak->fine_bin));
    ss_summary_set_real(summaries, SS_ACQUIRE_DELAY_FINE, prn_index,
                        peak->fine_delay / ss_acquire_sample_rate_hz(grid) +
                            ss_acquire_input_start_error_s(&receiver->input));
    ss_summary_set_integer(summaries, SS_ACQUIRE_SECONDARY_INDEX, prn_index,
                           secondary_index(receiver, peak));
}

void ss_acquire_report_unsearched(const ss_acquire_grid *grid, size_t prn_index,
                                  ss_summaries *summaries)
{
    static const int reals[] = {SS_ACQUIRE_DOPPLER, SS_ACQUIRE_DELAY,        SS_ACQUIRE_CN0,
                                SS_ACQUIRE_SNR,     SS_ACQUIRE_PEAK,         SS_ACQUIRE_MEAN,
                                SS_ACQUIRE_STD,     SS_ACQUIRE_DOPPLER_FINE, SS_ACQUIRE_DELAY_FINE};
    for (size_t i = 0; i < SS_COUNT(reals); i++)
        ss_summary_set_real(summaries, reals[i], prn_index, NAN);
    for (int bin = 0; bin < grid->bins; bin++)
        ss_summary_set_real(summaries, SS_ACQUIRE_PEAK_BY_DOPPLER, prn_index * grid->bins + bin,
                            NAN);
    ss_summary_set_integer(summaries, SS_ACQUIRE_SECONDARY_INDEX, prn_index, -1);
}

void ss_acquire_report_axes(const ss_acquire_receiver *receiver, ss_summaries *summaries)
{
    const ss_acquire_search_space *space = &receiver->space;
    const ss_acquire_grid *grid = &space->grid;
    ss_summary_set_real(summaries, SS_ACQUIRE_SAMPLE_RATE, 0, ss_acquire_sample_rate_hz(grid));
    for (int bin = 0; bin < grid->bins; bin++)
        ss_summary_set_real(summaries, SS_ACQUIRE_CAF_DOPPLER, bin,
                            ss_acquire_doppler_hz(grid, grid->first_bin + bin));
    if (!receiver->input.params->store_caf)
        return;
    for (int delay = space->delay_begin; delay < space->delay_end; delay++)
        ss_summary_set_real(summaries, SS_ACQUIRE_CAF_DELAY, delay - space->delay_begin,
                            delay / ss_acquire_sample_rate_hz(grid));
}

int ss_acquire_review(const void *params, const double greatest[SS_MAX_ARRAYS],
                      const char *warnings[SS_MAX_REVIEW_WARNINGS])
{
    const ss_acquire_params *p = params;
    int count = 0;
    if (p->resample_hz < ss_gnss_chip_rate_hz(&ss_gnss_signals[p->signal].modulation) &&
        greatest[SS_ACQUIRE_SAMPLE_RATE] < 1.01 * p->resample_hz)
        warnings[count++] = "resample_hz is below the signal's chip rate, which loses most of its "
                            "power and can make false peaks; give at least twice that rate";
    if (greatest[SS_ACQUIRE_INTERFERENCE] > 1)
        warnings[count++] =
            "DC, tones or pulses raise the recording's noise by more than 1 dB, and can hide "
            "satellites; set interference = \"suppress\" to remove them";
    if (!p->simulated && greatest[SS_ACQUIRE_SATELLITES] == 0)
        warnings[count++] =
            "no satellite was found in the recording; the usual causes are a wrong if_hz, "
            "conjugate or datatype, or a receiver's clock that needs clock_ppm";
    return count;
}
