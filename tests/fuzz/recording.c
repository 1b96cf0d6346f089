#include "tests/fuzz/recording.h"

#include "io/recording/recording.h"
#include "tests/fuzz/target.h"

#include <string.h>

enum { STRETCH = 256 };

static void check_captures(const ss_recording *r)
{
    SS_FUZZ_REQUIRE(r->capture_count > 0 && r->captures[0].first == 0, r->path);
    SS_FUZZ_REQUIRE(r->samples >= r->captures[r->capture_count - 1].first, r->path);
    for (size_t i = 1; i < r->capture_count; i++)
        SS_FUZZ_REQUIRE(r->captures[i].first >= r->captures[i - 1].first, r->path);
}

static void check_stretch(const ss_recording *r, int64_t channel, int64_t first, int64_t count)
{
    ss_complex samples[STRETCH];
    double frequency_hz;
    ss_error err;
    if (ss_recording_tuning(r, first, count, "read less", &frequency_hz, &err) != SS_OK)
        SS_FUZZ_REQUIRE(err.status == SS_REFUSED, err.message);
    if (ss_recording_read(r, channel, first, count, samples, &err) != SS_OK)
        SS_FUZZ_REQUIRE(r->type.kind == 'f' && strstr(err.message, "NaN"), err.message);
}

static void open_and_check(const char *path, const char *datatype, double rate_hz)
{
    ss_recording r = {0};
    ss_error err;
    if (ss_recording_open(&r, path, datatype, rate_hz, &err) != SS_OK) {
        SS_FUZZ_REQUIRE(err.status == SS_REFUSED && strchr(err.message, '/'), err.message);
        return;
    }
    check_captures(&r);
    const int64_t count = ss_min(r.samples, STRETCH), half = (count + 1) / 2;
    if (count > 0) {
        check_stretch(&r, 0, 0, count);
        check_stretch(&r, r.channels - 1, r.samples - half, half);
    }
    ss_recording_close(&r);
}

void ss_fuzz_check_recording(const char *path)
{
    open_and_check(path, NULL, NAN);
    open_and_check(path, "ci8", 2.5e6);
}
