#include "workloads/beam/summaries.h"

static const ss_beam_partial *partial_of(const ss_beam_partials *partials, size_t frequency,
                                         int64_t range)
{
    return (const void *)(partials->data + frequency * partials->frequency_stride +
                          range * partials->range_stride);
}

/* Returns a tile's peak over all units of one frequency. Of equal peaks it returns the first. */
static const ss_beam_peak *highest_peak(const ss_beam_partials *partials, size_t frequency,
                                        int tile)
{
    const ss_beam_peak *best = &partial_of(partials, frequency, 0)->peaks[tile];
    for (int64_t range = 1; range < partials->ranges; range++) {
        const ss_beam_peak *peak = &partial_of(partials, frequency, range)->peaks[tile];
        best = peak->power > best->power ? peak : best;
    }
    return best;
}

/* Writes a peak into three consecutive arrays: its power as the mean of the two feeds, and its
 * azimuth and zenith angle in degrees. A beam with zero power has no peak, so its direction is
 * NaN. */
static void set_peak_summaries(const ss_beam_peak *peak, ss_summaries *summaries, int first_array,
                               size_t item)
{
    ss_summary_set_real(summaries, first_array, item, peak->power / SS_BEAM_FEEDS);
    ss_summary_set_real(summaries, first_array + 1, item,
                        peak->power > 0 ? peak->direction.az / SS_PI * 180 : NAN);
    ss_summary_set_real(summaries, first_array + 2, item,
                        peak->power > 0 ? peak->direction.za / SS_PI * 180 : NAN);
}

static void summarise_peaks(const ss_beamformer *beamformer, const ss_beam_partials *partials,
                            ss_summaries *summaries)
{
    const size_t frequencies = beamformer->params.frequencies_hz.count;
    const ss_beam_peak *top = highest_peak(partials, 0, 0);
    for (int tile = 0; tile < beamformer->tiles.count; tile++)
        for (size_t i = 0; i < frequencies; i++) {
            const ss_beam_peak *peak = highest_peak(partials, i, tile);
            set_peak_summaries(peak, summaries, SS_BEAM_PEAK_POWER, tile * frequencies + i);
            top = peak->power > top->power ? peak : top;
        }
    set_peak_summaries(top, summaries, SS_BEAM_TOP_POWER, 0);
}

/* With P a feed's power in a pixel, the solid angle is the sum of P times the pixel's area, and the
 * antenna temperature is the mean of the sky's T with the weights P. A dead tile has none. */
static void summarise_sky(const ss_beamformer *beamformer, const ss_beam_partials *partials,
                          size_t frequency, int tile, ss_summaries *summaries)
{
    const ss_beam_params *params = &beamformer->params;
    ss_beam_sky_sums sums = {0};
    for (int64_t range = 0; range < partials->ranges; range++)
        ss_beam_sky_sums_add(&sums, ss_beam_partial_sums(partial_of(partials, frequency, range),
                                                         beamformer->tiles.count) +
                                        tile);
    const double scale =
        isnan(params->spectral_index)
            ? 1
            : pow(params->frequencies_hz.items[frequency] / params->sky_frequency_hz,
                  params->spectral_index);
    for (int feed = 0; feed < SS_BEAM_FEEDS; feed++) {
        const size_t item =
            (tile * params->frequencies_hz.count + frequency) * SS_BEAM_FEEDS + feed;
        const double power = ss_fixed_sum_value(sums.of[feed][SS_BEAM_SUM_POWER]);
        const double weighted = ss_fixed_sum_value(sums.of[feed][SS_BEAM_SUM_POSITIVE]) -
                                ss_fixed_sum_value(sums.of[feed][SS_BEAM_SUM_NEGATIVE]);
        ss_summary_set_real(summaries, SS_BEAM_SOLID_ANGLE, item,
                            power / SS_BEAM_SKY_SUM_SCALE * beamformer->directions.source.pixel_sr);
        ss_summary_set_real(summaries, SS_BEAM_ANTENNA_TEMPERATURE, item,
                            power > 0 ? scale * weighted / power : NAN);
    }
}

static void describe_observed_tile(const ss_beam_tiles *tiles, int tile, ss_summaries *summaries)
{
    const ss_beam_tile settings = ss_beam_tiles_at(tiles, tile);
    ss_summary_set_flag(summaries, SS_BEAM_FLAGGED, tile, ss_beam_tile_is_flagged(tiles, tile));
    for (int dipole = 0; dipole < SS_BEAM_DIPOLES; dipole++) {
        ss_summary_set_integer(summaries, SS_BEAM_TILE_DELAYS, tile * SS_BEAM_DIPOLES + dipole,
                               (int64_t)settings.delays[dipole]);
        for (int feed = 0; feed < SS_BEAM_FEEDS; feed++)
            ss_summary_set_real(summaries, SS_BEAM_TILE_AMPLITUDES,
                                (tile * SS_BEAM_FEEDS + feed) * SS_BEAM_DIPOLES + dipole,
                                settings.amplitudes[feed][dipole]);
    }
}

static void describe_tile(const ss_beam_tiles *tiles, int tile, ss_summaries *summaries)
{
    for (int dipole = 0; dipole < SS_BEAM_DIPOLES; dipole++)
        ss_summary_set_flag(summaries, SS_BEAM_DEAD, tile * SS_BEAM_DIPOLES + dipole,
                            ss_beam_dipole_has_failed(tiles, tile, dipole));
    if (tiles->name_bytes)
        ss_summary_set_text(summaries, SS_BEAM_TILE_NAME, tile, ss_beam_tile_name(tiles, tile),
                            tiles->name_bytes);
    if (tiles->metafits)
        describe_observed_tile(tiles, tile, summaries);
}

static void describe_directions(const ss_beamformer *beamformer, const ss_beam_partials *partials,
                                ss_summaries *summaries)
{
    const ss_fits_image *image = &beamformer->directions.source.image;
    uint64_t below_horizon = 0;
    for (int64_t range = 0; range < partials->ranges; range++)
        below_horizon += partial_of(partials, 0, range)->below_horizon;
    ss_summary_set_integer(summaries, SS_BEAM_BELOW_HORIZON, 0, (int64_t)below_horizon);
    ss_summary_set_real(summaries, SS_BEAM_BEAM_TIME, 0, beamformer->observation.gps_time_s);
    for (int card = 0; beamformer->params.directions.image && card < image->cards; card++)
        ss_summary_set_text(summaries, SS_BEAM_IMAGE_HEADER, card,
                            image->header + (size_t)card * SS_FITS_CARD_BYTES, SS_FITS_CARD_BYTES);
}

void ss_beam_summarise(const ss_beamformer *beamformer, const ss_beam_partials *partials,
                       ss_summaries *summaries)
{
    const ss_param_list frequencies = beamformer->params.frequencies_hz;
    summarise_peaks(beamformer, partials, summaries);
    describe_directions(beamformer, partials, summaries);
    for (int tile = 0; tile < beamformer->tiles.count; tile++)
        describe_tile(&beamformer->tiles, tile, summaries);
    for (size_t i = 0; i < frequencies.count; i++) {
        ss_summary_set_real(summaries, SS_BEAM_FREQUENCY, i, frequencies.items[i]);
        ss_summary_set_real(
            summaries, SS_BEAM_TABLE_FREQUENCY, i,
            ss_beam_model_table_frequency(&beamformer->model, frequencies.items[i]));
        for (int tile = 0;
             ss_beam_integrates(&beamformer->params) && tile < beamformer->tiles.count; tile++)
            summarise_sky(beamformer, partials, i, tile, summaries);
    }
}
