#include "engines/acquire/signals.h"

#include "engines/acquire/code_generators.h"
#include "engines/acquire/hypotheses.h"
#include "math/special.h"

#include <inttypes.h>
#include <stdio.h>

#define SS_GNSS_SIGNAL(id, mhz, ms, chips, shape, ...)                                             \
    {.name = #id,                                                                                  \
     .generate = ss_gnss_generate_##id,                                                            \
     .modulation = {mhz##e6, ms, chips,                                                            \
                    (chips) * (SS_GNSS_CHIP_##shape == SS_GNSS_CHIP_PLAIN ? 1 : 2),                \
                    SS_GNSS_CHIP_##shape},                                                         \
     __VA_ARGS__},
const ss_gnss_signal ss_gnss_signals[] = {
#include "engines/acquire/signals.inc"
};
#undef SS_GNSS_SIGNAL

#define SS_GNSS_SIGNAL(id, ...) #id,
const char *const ss_gnss_signal_names[] = {
#include "engines/acquire/signals.inc"
    NULL};

static bool is_within(const ss_gnss_prn_range ranges[2], int prn)
{
    for (int i = 0; i < 2; i++)
        if (ranges[i].last && prn >= ranges[i].first && prn <= ranges[i].last)
            return true;
    return false;
}

bool ss_gnss_has_prn(const ss_gnss_signal *signal, int prn)
{
    return is_within(signal->prns, prn);
}

ss_status ss_gnss_check_prn(const ss_gnss_signal *signal, const char *name, int prn, ss_error *err)
{
    if (ss_gnss_has_prn(signal, prn))
        return SS_OK;
    char second[64] = "";
    if (signal->prns[1].last)
        snprintf(second, sizeof second, " or from %d to %d", signal->prns[1].first,
                 signal->prns[1].last);
    return ss_refuse_parameter(err, name, "%s must be from %d to %d%s for %s, not %d", name,
                               signal->prns[0].first, signal->prns[0].last, second, signal->name,
                               prn);
}

ss_gnss_modulation ss_gnss_modulation_of(const ss_gnss_signal *signal, int prn)
{
    ss_gnss_modulation modulation = signal->modulation;
    modulation.carrier_hz += prn * signal->channel_spacing_hz;
    return modulation;
}

ss_gnss_framing ss_gnss_framing_of(const ss_gnss_signal *signal, int prn)
{
    return is_within(signal->geostationary_prns, prn) ? signal->geostationary_framing
                                                      : signal->framing;
}

ss_gnss_code ss_gnss_code_of(const ss_gnss_signal *signal, int prn)
{
    ss_gnss_code code = {.modulation = ss_gnss_modulation_of(signal, prn),
                         .framing = ss_gnss_framing_of(signal, prn)};
    signal->generate(prn, &code);
    for (int i = 0; signal->secondary && i < code.framing.secondary_bits; i++)
        ss_gnss_flip_bit(code.secondary, i, signal->secondary[i] == '1');
    return code;
}

bool ss_gnss_prns_share_code(const ss_gnss_signal *signal, int a, int b)
{
    return a == b || (signal == SS_GNSS_L1CA && ss_min(a, b) == 34 && ss_max(a, b) == 37);
}

/* Returns the longest coherent sum in code periods, or 0 if there is no limit. */
static int most_coherent_periods(const ss_gnss_signal *signal, ss_gnss_framing framing)
{
    if (signal->delay_spans_interval)
        return 0;
    return framing.secondary_bits > SS_ACQUIRE_MAX_HYPOTHESES ? 1 : framing.symbol_periods;
}

ss_status ss_gnss_check_coherent_ms(const ss_gnss_signal *signal, int prn, int64_t coherent_ms,
                                    ss_error *err)
{
    const ss_gnss_framing framing = ss_gnss_framing_of(signal, prn);
    const int period_ms = signal->modulation.period_ms,
              most_ms = period_ms * most_coherent_periods(signal, framing);
    if (most_ms && coherent_ms > most_ms && is_within(signal->geostationary_prns, prn))
        return ss_refuse_parameter(
            err, "coherent_ms",
            "coherent_ms is %" PRId64
            ", but the geostationary PRN %d of %s allows at most %d; PRNs %d to %d allow %d",
            coherent_ms, prn, signal->name, most_ms, signal->geostationary_prns[0].last + 1,
            signal->geostationary_prns[1].first - 1,
            period_ms * most_coherent_periods(signal, signal->framing));
    if (most_ms && coherent_ms > most_ms)
        return ss_refuse_parameter(
            err, "coherent_ms",
            "coherent_ms is %" PRId64
            ", but %s allows at most %d, because %s; raise noncoherent instead",
            coherent_ms, signal->name, most_ms,
            framing.symbol_periods ? "its sign can change after that"
                                   : "its secondary code is too long to search");
    if (period_ms > 1 && coherent_ms % period_ms)
        return ss_refuse_parameter(err, "coherent_ms",
                                   "coherent_ms is %" PRId64
                                   ", but it must be a multiple of %d, the code period of %s",
                                   coherent_ms, period_ms, signal->name);
    return SS_OK;
}

int ss_gnss_default_coherent_ms(const ss_gnss_signal *signal, int interval_ms)
{
    return signal->delay_spans_interval ? interval_ms : signal->modulation.period_ms;
}

float ss_gnss_amplitude(const ss_gnss_modulation *modulation, double cn0_dbhz, double rate_hz)
{
    return (float)(ss_gnss_unit_amplitude(modulation) * sqrt(ss_from_db(cn0_dbhz) / rate_hz));
}

double ss_gnss_least_default_rate_hz(const ss_gnss_signal *signal)
{
    return 2 * ss_gnss_subchip_rate_hz(&signal->modulation);
}

int ss_gnss_search_samples_per_ms(const ss_gnss_signal *signal, double rate_hz)
{
    /* At a rate a little above a multiple of the chip rate, the samples fall on all parts of a
     * chip. The replica then has no bias in delay. */
    const double least_hz = 4 * ss_gnss_chip_rate_hz(&signal->modulation);
    if (signal->modulation.shape == SS_GNSS_CHIP_BOC && rate_hz < least_hz)
        rate_hz = least_hz * 1024 / 1023;
    return (int)ceil(rate_hz / 1000);
}
