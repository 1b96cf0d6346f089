/* Stretches of an open recording. */
#include "io/recording/recording.h"

#include "core/text.h"

#include <inttypes.h>

static const ss_capture *capture_at(const ss_recording *recording, int64_t sample)
{
    size_t low = 0, high = recording->capture_count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (recording->captures[middle].first <= sample)
            low = middle;
        else
            high = middle;
    }
    return &recording->captures[low];
}

/* Seconds lost between two captures, as far as they declare it: by index, or else by times that
 * differ from the count of samples by more than their last digit and a sample. */
static double gap_s(const ss_recording *recording, const ss_capture *before,
                    const ss_capture *after)
{
    if (after->has_index)
        return (double)(after->lost - before->lost) / recording->rate_hz;
    const double gap = (double)(after->time_s - before->time_s) -
                       (double)(after->time_sample - before->time_sample) / recording->rate_hz;
    const double slack =
        fmax(before->time_quantum_s, after->time_quantum_s) + 1 / recording->rate_hz;
    return fabs(gap) > slack ? gap : 0;
}

ss_status ss_recording_tuning(const ss_recording *recording, int64_t first, int64_t count,
                              const char *advice, double *frequency_hz, ss_error *err)
{
    const ss_capture *capture = capture_at(recording, first);
    const ss_capture *last = capture_at(recording, first + count - 1);
    *frequency_hz = capture->frequency_hz;
    for (capture++; capture <= last; capture++) {
        const double gap = gap_s(recording, capture - 1, capture);
        const double at_s = (double)capture->first / recording->rate_hz;
        if (gap != 0)
            return ss_refuse(err,
                             "%s declares a gap of %g ms (core:%s) at %.9g s, inside the stretch "
                             "to be read; %s",
                             recording->meta_path, 1e3 * gap,
                             capture->has_index ? "global_index" : "datetime", at_s, advice);
        if (islessgreater(capture->frequency_hz, *frequency_hz))
            return ss_refuse(err,
                             "%s declares a retune (core:frequency %s to %s Hz) at %.9g s, inside "
                             "the stretch to be read; %s",
                             recording->meta_path, ss_format_real(*frequency_hz).text,
                             ss_format_real(capture->frequency_hz).text, at_s, advice);
        *frequency_hz = isnan(*frequency_hz) ? capture->frequency_hz : *frequency_hz;
    }
    return SS_OK;
}

static ss_status check_finite(const ss_recording *recording, int64_t first, int64_t count,
                              const ss_complex *samples, ss_error *err)
{
    for (int64_t i = 0; recording->type.kind == 'f' && i < count; i++)
        if (!isfinite(samples[i].re) || !isfinite(samples[i].im))
            return ss_fail(err,
                           "%s: sample %" PRId64 " is NaN, infinite or beyond single precision; "
                           "is the datatype right?",
                           recording->data.path, first + i);
    return SS_OK;
}

ss_status ss_recording_read(const ss_recording *recording, int64_t channel, int64_t first,
                            int64_t count, ss_complex *samples, ss_error *err)
{
    enum { PIECE_BYTES = 1 << 20 };
    const size_t size = ss_datatype_size(recording->type), frame = size * recording->channels;
    const ss_capture *last = &recording->captures[recording->capture_count - 1];
    ss_bytes piece = {0};
    ss_status status = ss_bytes_resize(&piece, PIECE_BYTES, err);
    for (int64_t at = first, end = first + count; status == SS_OK && at < end;) {
        const ss_capture *capture = capture_at(recording, at);
        const int64_t stop = capture < last ? ss_min(end, capture[1].first) : end;
        const int64_t run = ss_min(stop - at, PIECE_BYTES / frame);
        status = ss_file_read(&recording->data, capture->byte + (at - capture->first) * frame,
                              piece.data, run * frame, err);
        if (status == SS_OK)
            ss_datatype_decode(recording->type, piece.data + channel * size, frame, run,
                               samples + (at - first));
        at += run;
    }
    ss_bytes_free(&piece);
    return status ? status : check_finite(recording, first, count, samples, err);
}
