#include "cpu/common/fingerprint.h"

#include "cpu/common/fft.h"
#include "math/fingerprint.h"

static ss_status add_fft(bool f64, uint64_t *fingerprint, ss_error *err)
{
    enum { SIZE = 256 };
    alignas(64) union {
        float f32[2 * SIZE];
        double f64[2 * SIZE];
    } from, to;
    ss_cpu_fft fft = {0};
    if (ss_cpu_fft_plan(&fft, (ss_cpu_fft_spec){.size = SIZE, .f64 = f64}, &from, &to, err))
        return err->status;
    for (int i = 0; i < 2 * SIZE; i++)
        if (f64)
            from.f64[i] = ss_fingerprint_argument(i);
        else
            from.f32[i] = (float)ss_fingerprint_argument(i);
    ss_cpu_fft_run(&fft, &from, &to);
    ss_cpu_fft_release(&fft);
    *fingerprint = ss_fingerprint_add(*fingerprint, &to, f64 ? sizeof to.f64 : sizeof to.f32);
    return SS_OK;
}

ss_status ss_cpu_fingerprint(ss_device *device, uint64_t *fingerprint, ss_error *err)
{
    *fingerprint = SS_SIMD_SELECT(device, ss_cpu_fingerprint_vectors)(ss_fingerprint_of_libm());
    return add_fft(false, fingerprint, err) ? err->status : add_fft(true, fingerprint, err);
}
