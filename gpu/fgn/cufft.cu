/* The FFT variant that serves every spec. One kernel draws the spectra into device memory, cuFFT
 * transforms them in place, and another kernel stores the samples. */
#include "gpu/fgn/launch.cuh"
#include "gpu/fgn/spectrum.cuh"
#include "gpu/fgn/store.cuh"

namespace
{

/* Fills args.transforms with the spectra. Each thread draws four bins. The threads exchange them in
 * shared memory, so that the stores to device memory are coalesced. */
template <typename Real> __global__ void draw_kernel(const __grid_constant__ ss_fgn_args args)
{
    __shared__ ss_fgn_complex<Real> bins[4 * SS_FGN_THREADS];
    __shared__ unsigned destinations[4 * SS_FGN_THREADS];
    const unsigned size = args.spec.size, pair = ss_fgn_thread_index() / (size / 4);
    ss_fgn_draw_bins<Real>(args, size, pair, ss_fgn_thread_index() % (size / 4), 0,
                           [=](int slot, int k, ss_fgn_complex<Real> z) {
                               const int at =
                                   slot / 2 * 2 * SS_FGN_THREADS + 2 * threadIdx.x + slot % 2;
                               bins[at] = z;
                               destinations[at] = pair * size + k;
                           });
    __syncthreads();
#pragma unroll
    for (int at = threadIdx.x; at < 4 * SS_FGN_THREADS; at += SS_FGN_THREADS)
        if (destinations[at] < ss_fgn_pairs(args.paths) * size)
            static_cast<ss_fgn_complex<Real> *>(args.transforms)[destinations[at]] = bins[at];
}

/* Copies the scaled increments to the samples, with a thread for each step of each pair. */
template <typename Real> __global__ void store_kernel(const __grid_constant__ ss_fgn_args args)
{
    const int pair = ss_fgn_thread_index() / args.spec.length,
              step = ss_fgn_thread_index() % args.spec.length;
    if (pair < ss_fgn_pairs(args.paths)) {
        const ss_fgn_complex<Real> x = ss_fgn_increments<Real>(args, pair)[step];
        ss_fgn_sample_writer<Real>(args, pair, step)
            .put(0, x.re, x.im, static_cast<Real>(args.spec.scale));
    }
}

template <typename Real>
ss_status launch(ss_device *device, const ss_fgn_args &args, ss_gpu_fft_cache *ffts, ss_error *err)
{
    const ss_fgn_spec &spec = args.spec;
    const cudaStream_t stream = ss_gpu_stream(device);
    const int64_t pairs = ss_fgn_pairs(args.paths);
    draw_kernel<Real>
        <<<ss_fgn_blocks_for(pairs * spec.size / 4), SS_FGN_THREADS, 0, stream>>>(args);
    if (ss_gpu_fft(device, ffts, spec.f64 ? CUFFT_Z2Z : CUFFT_C2C, args.transforms, spec.size,
                   static_cast<int>(pairs), CUFFT_INVERSE, err))
        return err->status;
    if (args.samples && !spec.cumulative)
        store_kernel<Real>
            <<<ss_fgn_blocks_for(pairs * spec.length), SS_FGN_THREADS, 0, stream>>>(args);
    return SS_OK;
}

} // namespace

ss_status ss_fgn_cufft_launch(ss_device *device, const ss_fgn_args &args, ss_gpu_fft_cache *ffts,
                              ss_error *err)
{
    return (args.spec.f64 ? launch<double> : launch<float>)(device, args, ffts, err);
}
