/* Stores the increments that a kernel has computed, as samples and for later kernels. */
#pragma once

#include "gpu/fgn/args.cuh"

/* Writes the samples of a pair's two paths, from a given step on. It skips the steps past the end,
 * and a path that was not asked for. */
template <typename Real> struct ss_fgn_sample_writer {
    Real *re, *im;
    int re_left, im_left; /* The steps that remain in each path; 0 if it is skipped. */

    __device__ ss_fgn_sample_writer(const ss_fgn_args &args, int pair, int step)
    {
        const int length = args.spec.length,
                  row = 2 * pair - static_cast<int>(args.paths.first % 2);
        re = ss_gpu_keep_in_registers(static_cast<Real *>(args.samples) + int64_t{row} * length +
                                      step);
        im = ss_gpu_keep_in_registers(re + length);
        re_left = ss_fgn_path_row(args.paths, pair, 0) < 0 ? 0 : length - step;
        im_left = ss_fgn_path_row(args.paths, pair, 1) < 0 ? 0 : length - step;
    }

    /* Writes the two samples that lie i steps after the writer's first. */
    template <typename Value> __device__ void put(int i, Value x_re, Value x_im, Value scale) const
    {
        if (i < re_left)
            re[i] = static_cast<Real>(scale * x_re);
        if (i < im_left)
            im[i] = static_cast<Real>(scale * x_im);
    }
};

/* Stores the thread's increments, which belong to steps first + i stride. They go to the samples
 * unless those are running sums, and to args.transforms if a later kernel reads them. */
template <int COUNT, typename Complex>
__device__ void ss_fgn_store_increments(const ss_fgn_args &args, int pair, int first, int stride,
                                        const Complex *increments)
{
    using Real = decltype(Complex::re);
    if (args.samples && !args.spec.cumulative) {
        const ss_fgn_sample_writer<Real> samples(args, pair, first);
        const auto scale = static_cast<Real>(args.spec.scale);
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            samples.put(i * stride, increments[i].re, increments[i].im, scale);
    }
    if (args.transforms) {
        Complex *to = static_cast<Complex *>(args.transforms) + pair * args.pitch + first;
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            to[i * stride] = increments[i];
    }
}
