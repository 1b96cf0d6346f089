/* Fuzzes the reader of WAV files, and those of raw and packed files for the inputs that have no WAV
 * header. The first two bytes choose the packing and the samples to read. */
#include "io/recording/recording.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/recording.h"
#include "tests/fuzz/target.h"

enum { MAX_SAMPLES = 64 };

/* Returns the code of value number `index`, one bit at a time. */
static int code_at(const uint8_t *data, const ss_recording_packing *packing, int64_t index)
{
    int code = 0;
    for (int i = 0; i < packing->bits; i++) {
        const int64_t bit = index * packing->bits + i;
        if (packing->high_first)
            code = 2 * code + (data[bit / 8] >> (7 - bit % 8) & 1);
        else
            code += (data[bit / 8] >> bit % 8 & 1) << i;
    }
    return code;
}

/* Requires the samples at the end of the file to be its codes, which are their own levels here. */
static void check_last_samples(const ss_recording *recording, const uint8_t *data)
{
    const int64_t count = ss_min(recording->samples, 1 + data[1] % MAX_SAMPLES),
                  first = recording->samples - count, width = recording->type.complex ? 2 : 1;
    ss_complex samples[MAX_SAMPLES];
    ss_error err;
    SS_FUZZ_REQUIRE(ss_recording_read(recording, 0, first, count, samples, &err) == SS_OK,
                    err.message);
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = (first + i) * width;
        const int in_phase = code_at(data, &recording->packing, index),
                  quadrature = width == 2 ? code_at(data, &recording->packing, index + 1) : 0;
        SS_FUZZ_REQUIRE(samples[i].re == (float)in_phase && samples[i].im == (float)quadrature,
                        recording->path);
    }
}

static void check_packed(const char *path, const uint8_t *data)
{
    ss_recording_packing packing = {.bits = 1 << data[0] % 3, .high_first = data[0] & 4};
    for (size_t code = 0; code < SS_COUNT(packing.levels); code++)
        packing.levels[code] = (float)code;
    ss_recording recording = {0};
    ss_error err;
    if (ss_recording_open(&recording, path, data[0] & 8 ? "ci8" : "ri8", 4e6, &err) ||
        ss_recording_set_packing(&recording, &packing, &err))
        SS_FUZZ_REQUIRE(err.status == SS_REFUSED, err.message);
    else
        check_last_samples(&recording, data);
    ss_recording_close(&recording);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ss_fuzz_check_recording(ss_fuzz_write("x.wav", data, size));
    if (size >= 2)
        check_packed(ss_fuzz_write("x.dat", data, size), data);
    return SS_FUZZ_TRIED;
}
