/* The table of GNSS signals, whose rows are in signals.inc, and what follows from a row. Only the
 * host uses it. */
#pragma once

#include "core/error.h"
#include "engines/acquire/code.h"

SS_BEGIN_C

/* The PRNs of all signals lie in this range. A GLONASS frequency channel counts as a PRN. */
enum {
    SS_GNSS_FIRST_PRN = -7,
    SS_GNSS_LAST_PRN = 210,
    SS_GNSS_PRN_COUNT = SS_GNSS_LAST_PRN - SS_GNSS_FIRST_PRN + 1
};

/* A range includes both its ends. One whose `last` is 0 is empty. */
typedef struct {
    int first, last;
} ss_gnss_prn_range;

typedef struct {
    const char *name;
    ss_gnss_modulation modulation;
    ss_gnss_framing framing;
    ss_gnss_prn_range prns[2];
    int last_default_prn; /* By default a search takes the PRNs up to this one. */
    /* Fills a PRN's primary code, and its secondary code if each PRN has its own. */
    void (*generate)(int prn, ss_gnss_code *code);
    const char *secondary; /* The bits of a secondary code that all PRNs share, or NULL. */
    ss_gnss_prn_range geostationary_prns[2]; /* These PRNs have the framing that follows. */
    ss_gnss_framing geostationary_framing;
    /* If this is not 0, the satellites share one code, and PRN k has the carrier k steps above that
     * of `modulation`. This is frequency-division multiple access (FDMA). */
    double channel_spacing_hz;
    /* The delay of a search spans a coherent interval, which may have any length. Otherwise it
     * spans one code period. */
    bool delay_spans_interval;
} ss_gnss_signal;

/* These two are in the same order, and the names end with NULL. */
extern const ss_gnss_signal ss_gnss_signals[];
extern const char *const ss_gnss_signal_names[];

#define SS_GNSS_L1CA (&ss_gnss_signals[0])

bool ss_gnss_has_prn(const ss_gnss_signal *signal, int prn);

/* Refuses a PRN that the signal lacks, as a value of the parameter `name`. */
ss_status ss_gnss_check_prn(const ss_gnss_signal *signal, const char *name, int prn, ss_error *err);

/* These take a PRN that the signal has. */
ss_gnss_modulation ss_gnss_modulation_of(const ss_gnss_signal *signal, int prn);
ss_gnss_framing ss_gnss_framing_of(const ss_gnss_signal *signal, int prn);
ss_gnss_code ss_gnss_code_of(const ss_gnss_signal *signal, int prn);

/* Says whether no receiver can tell two PRNs apart. The C/A codes of PRNs 34 and 37 are equal. */
bool ss_gnss_prns_share_code(const ss_gnss_signal *signal, int a, int b);

/* Refuses a value of `coherent_ms` that is no multiple of the code period, or that is too long for
 * this PRN's data symbols or secondary code. */
ss_status ss_gnss_check_coherent_ms(const ss_gnss_signal *signal, int prn, int64_t coherent_ms,
                                    ss_error *err);

/* Returns the default of `coherent_ms`. That is one code period, or `interval_ms` for a signal
 * whose delay spans the coherent interval. */
int ss_gnss_default_coherent_ms(const ss_gnss_signal *signal, int interval_ms);

/* Returns the amplitude that gives a satellite this C/N0, in AWGN of unit power at this sample
 * rate. */
float ss_gnss_amplitude(const ss_gnss_modulation *modulation, double cn0_dbhz, double rate_hz);

/* Returns the rate of 2 samples a subchip, to which a simulation's default rate rises. */
double ss_gnss_least_default_rate_hz(const ss_gnss_signal *signal);

/* Returns the samples in a millisecond with which to search samples of this rate. The rate is
 * raised to a multiple of 1 kHz, and for BOC to at least 4 samples a chip, so that no side peak
 * wins. */
int ss_gnss_search_samples_per_ms(const ss_gnss_signal *signal, double rate_hz);

SS_END_C
