/* Draws the random spectrum of a pair of fGn paths. */
#pragma once

#include "gpu/common/box_muller.cuh"
#include "gpu/common/box_muller_f64.cuh"
#include "gpu/fgn/args.cuh"

/* Calls put(slot, k, z[k]) for the four bins that come from one Philox position. Slots 0 and 1 lie
 * in the lower half of the spectrum, and slots 2 and 3 in the upper half. With a and b as bin k of
 * the two paths,
 *
 *     z[k] = a + i b,    z[size - k] = conj(a) + i conj(b).
 *
 * The real bins, 0 and size / 2, both come from the normal of bin 0. The position is the sum of the
 * thread's `first` and of `ahead`, which should be a constant, so that addresses are shared. */
template <typename Real, typename Put>
__device__ void ss_fgn_draw_bins(const ss_fgn_args &args, int size, int pair, int first, int ahead,
                                 Put put)
{
    const int position = first + ahead;
    const Real *amplitudes = static_cast<const Real *>(args.amplitudes);
    struct alignas(2 * sizeof(Real)) two_amplitudes {
        Real bins[2];
    };
    const two_amplitudes own =
        (static_cast<const two_amplitudes *>(args.amplitudes) + first)[ahead];
    const ss_random_bits words[] = {args.draw(pair, 0, position), args.draw(pair, 1, position)};
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const int k = 2 * position + i;
        const Real amplitude = k ? own.bins[i] : static_cast<Real>(M_SQRT2);
        const ss_fgn_complex<Real> a =
            ss_gpu_box_muller(words[0].v[2 * i], words[0].v[2 * i + 1], amplitude);
        const ss_fgn_complex<Real> b =
            ss_gpu_box_muller(words[1].v[2 * i], words[1].v[2 * i + 1], amplitude);
        if (k) {
            put(i, k, ss_fgn_complex<Real>{a.re - b.im, b.re + a.im});
            put(2 + i, size - k, ss_fgn_complex<Real>{a.re + b.im, b.re - a.im});
        } else {
            put(0, 0, ss_fgn_complex<Real>{amplitudes[0] * a.re, amplitudes[0] * b.re});
            put(2, size / 2,
                ss_fgn_complex<Real>{amplitudes[size / 2] * a.im, amplitudes[size / 2] * b.im});
        }
    }
}
