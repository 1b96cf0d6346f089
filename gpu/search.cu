/* The GPS search on the GPU: lines by FFT, series mixed from them, then a slider. */
#include "core/acquire/engine.h"
#include "gpu/fft.cuh"
#include "gpu/lines.cuh"
#include "gpu/runtime.cuh"
#include "gpu/slide.cuh"

#include <cuda_fp16.h>

#include <cstdlib>
#include <initializer_list>

struct ss_correlator {
    ss_device *device;
    ss_grid grid;
    ss_blocks blocks;
    bool fused; /* lines.cu makes the lines, else cuFFT */
    int streams;
    ss_fft_cache ffts;
    ss_buffer spectra;  /* [stream][block][size] */
    ss_buffer replicas; /* [line][size] */
    ss_buffer lines;    /* [line][stream][block][size]; if fused, as the series */
    ss_buffer series;   /* [series][stream][block][hop] */
    ss_buffer tallies;
};

constexpr int THREADS = 256; /* divides half of any FFT size */

/* Two neighbouring values, for 16-byte loads and stores. */
struct alignas(16) pair {
    ss_complex a, b;
};

struct alignas(8) half_pair {
    __half2 a, b;
};

static __device__ pair widen(pair value)
{
    return value;
}

static __device__ pair widen(half_pair value)
{
    return {{__low2float(value.a), __high2float(value.a)},
            {__low2float(value.b), __high2float(value.b)}};
}

static __device__ void store(pair value, pair *to)
{
    *to = value;
}

static __device__ void store(pair value, half_pair *to)
{
    *to = {__floats2half2_rn(value.a.re, value.a.im), __floats2half2_rn(value.b.re, value.b.im)};
}

/* Grid: blocks, points, streams. */
static __global__ void cut_kernel(const ss_complex *samples, int64_t count, ss_blocks blocks,
                                  ss_complex *spectra)
{
    const int n = blockIdx.y * THREADS + threadIdx.x;
    const int64_t sample = int64_t{blockIdx.x} * blocks.hop + n;
    spectra[(int64_t{blockIdx.z} * blocks.count + blockIdx.x) * blocks.size + n] =
        sample < count ? samples[blockIdx.z * count + sample] : ss_complex_of(0, 0);
}

/* Grid: points, then lines. */
static __global__ void replica_kernel(const __grid_constant__ ss_ca_code code, ss_grid grid,
                                      const __grid_constant__ ss_bands bands, int first_row,
                                      int size, ss_complex *replicas)
{
    const int n = blockIdx.x * THREADS + threadIdx.x;
    const double row = first_row + bands.line_rows[blockIdx.y];
    replicas[int64_t{blockIdx.y} * size + n] = ss_replica_sample(&code, &grid, size, row, n);
}

/* Grid: pairs of points, through all blocks. */
static __global__ void product_kernel(const pair *__restrict__ spectra,
                                      const pair *__restrict__ replicas, int block_pairs, int lines,
                                      pair *__restrict__ products)
{
    const size_t i = size_t{blockIdx.x} * THREADS + threadIdx.x;
    const size_t line_pairs = size_t{gridDim.x} * THREADS;
    const pair x = spectra[i];
    replicas += i & (block_pairs - 1);
#pragma unroll 3
    for (int line = 0; line < lines; line++) {
        const pair c = replicas[line * block_pairs];
        products[line * line_pairs + i] = {ss_mul(x.a, ss_conj(c.a)), ss_mul(x.b, ss_conj(c.b))};
    }
}

/* Grid: pairs of lags, through all blocks. It also drops each block's wrapped lags. */
template <typename Line, typename Pair>
static __global__ void mix_kernel(const Line *__restrict__ lines, ss_blocks blocks,
                                  const __grid_constant__ ss_bands bands, ss_band band,
                                  Pair *__restrict__ series)
{
    const unsigned hop_pairs = blocks.hop / 2, series_pairs = hop_pairs * blocks.count;
    const unsigned i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= series_pairs)
        return;
    const size_t block_pairs = blocks.size / 2, line_pairs = block_pairs * blocks.count;
    lines += i / hop_pairs * block_pairs + i % hop_pairs;
    pair y[SS_MAX_LINES] = {};
#pragma unroll
    for (int line = 0; line < SS_MAX_LINES; line++)
        if (line < bands.lines)
            y[line] = widen(lines[line * line_pairs]);
    series += i;
    for (int s = band.series_begin; s < band.series_end; s++, series += series_pairs) {
        pair sum = {};
#pragma unroll
        for (int line = 0; line < SS_MAX_LINES; line++) {
            sum.a = ss_scale_add(y[line].a, bands.weights[s][line], sum.a);
            sum.b = ss_scale_add(y[line].b, bands.weights[s][line], sum.b);
        }
        store(sum, series);
    }
}

/* Grid: rows, then streams; a warp for each. */
static __global__ void total_kernel(const __grid_constant__ ss_slide_work work, ss_row *rows)
{
    const ss_tally *tallies =
        work.tallies + (int64_t{blockIdx.x} * gridDim.y + blockIdx.y) * work.row_tallies;
    ss_total total = ss_total_empty();
#pragma unroll 4
    for (int i = threadIdx.x; i < work.row_tallies; i += SS_WARP) {
        const ss_tally tally = tallies[i];
        ss_total_add(&total, tally.peak, tally.delay, tally.sum, tally.squares);
    }
    for (int distance = SS_WARP / 2; distance > 0; distance /= 2)
        ss_total_add(&total, __shfl_xor_sync(SS_ALL_LANES, total.peak, distance),
                     __shfl_xor_sync(SS_ALL_LANES, total.delay, distance),
                     __shfl_xor_sync(SS_ALL_LANES, total.sum, distance),
                     __shfl_xor_sync(SS_ALL_LANES, total.squares, distance));
    if (threadIdx.x == 0)
        rows[blockIdx.y * ss_query_rows(&work.query) + blockIdx.x] =
            ss_row_of(&total, &work.grid, &work.query);
}

static ss_correlator *create(ss_device *device, ss_error *err)
{
    auto *c = static_cast<ss_correlator *>(ss_zeroed(sizeof(ss_correlator), err));
    if (c)
        c->device = device;
    return c;
}

static void destroy(ss_correlator *c)
{
    ss_fft_cache_release(c->device, &c->ffts);
    for (ss_buffer *buffer : {&c->spectra, &c->replicas, &c->lines, &c->series, &c->tallies})
        ss_buffer_release(c->device, buffer);
    free(c);
}

/* Those of all streams, one after the other. */
static ss_blocks all_blocks(const ss_correlator *c)
{
    return {c->blocks.size, c->blocks.hop, c->blocks.count * c->streams};
}

static ss_status reserve_blocks(ss_correlator *c, ss_buffer *buffer, int count, ss_error *err)
{
    return ss_buffer_reserve(c->device, buffer, sizeof(ss_complex) * count * c->blocks.size, err);
}

static ss_status transform(ss_correlator *c, ss_buffer *buffer, int batch, int direction,
                           ss_error *err)
{
    return ss_gpu_fft(c->device, &c->ffts, CUFFT_C2C, buffer->data, c->blocks.size, batch,
                      direction, err);
}

/* Blocks of half the usual size overlap more, but that costs less than a pass through memory. */
static void choose_blocks(ss_correlator *c)
{
    const int usual = ss_blocks_of(&c->grid).size;
    const bool halved = !ss_lines_can_fuse(c->device, usual) && usual / 2 >= 2 * c->grid.period &&
                        ss_lines_can_fuse(c->device, usual / 2);
    c->blocks = ss_blocks_sized(&c->grid, halved ? usual / 2 : usual);
    c->fused = ss_lines_can_fuse(c->device, c->blocks.size);
}

static ss_status load(ss_correlator *c, const ss_grid *grid, const ss_complex *samples, int streams,
                      ss_error *err)
{
    c->grid = *grid;
    c->streams = streams;
    choose_blocks(c);
    const ss_blocks blocks = c->blocks;
    if (reserve_blocks(c, &c->spectra, all_blocks(c).count, err))
        return err->status;
    const dim3 launch(blocks.count, blocks.size / THREADS, streams);
    cut_kernel<<<launch, THREADS, 0, ss_stream(c->device)>>>(
        samples, ss_grid_samples(grid), blocks, static_cast<ss_complex *>(c->spectra.data));
    if (ss_launched("cut the samples into blocks", err))
        return err->status;
    return transform(c, &c->spectra, all_blocks(c).count, CUFFT_FORWARD, err);
}

static ss_status make_replicas(ss_correlator *c, const ss_bands *bands, const ss_slide_work &work,
                               ss_error *err)
{
    replica_kernel<<<dim3(c->blocks.size / THREADS, bands->lines), THREADS, 0,
                     ss_stream(c->device)>>>(work.query.code, c->grid, *bands, work.band.first_row,
                                             c->blocks.size,
                                             static_cast<ss_complex *>(c->replicas.data));
    if (ss_launched("make the replicas", err))
        return err->status;
    return transform(c, &c->replicas, bands->lines, CUFFT_FORWARD, err);
}

template <typename Line, typename Pair>
static ss_status mix(ss_correlator *c, const ss_bands *bands, const ss_band &band, ss_error *err)
{
    ss_blocks blocks = all_blocks(c);
    blocks.size = c->fused ? blocks.hop : blocks.size;
    const unsigned launch = ss_ceil_div(int64_t{blocks.hop} / 2 * blocks.count, THREADS);
    mix_kernel<<<launch, THREADS, 0, ss_stream(c->device)>>>(static_cast<Line *>(c->lines.data),
                                                             blocks, *bands, band,
                                                             static_cast<Pair *>(c->series.data));
    return ss_launched("mix the series", err);
}

template <typename Pair>
static ss_status series_by_cufft(ss_correlator *c, const ss_bands *bands, const ss_band &band,
                                 ss_error *err)
{
    const ss_blocks blocks = all_blocks(c);
    if (reserve_blocks(c, &c->lines, bands->lines * blocks.count, err))
        return err->status;
    product_kernel<<<blocks.size / 2 / THREADS * blocks.count, THREADS, 0, ss_stream(c->device)>>>(
        static_cast<pair *>(c->spectra.data), static_cast<pair *>(c->replicas.data),
        blocks.size / 2, bands->lines, static_cast<pair *>(c->lines.data));
    if (ss_launched("multiply the spectra", err) ||
        transform(c, &c->lines, bands->lines * blocks.count, CUFFT_INVERSE, err))
        return err->status;
    return mix<pair, Pair>(c, bands, band, err);
}

template <typename Pair>
static ss_status make_series(ss_correlator *c, const ss_bands *bands, const ss_band &band,
                             ss_error *err)
{
    if (!c->fused)
        return series_by_cufft<Pair>(c, bands, band, err);
    ss_lines_work work = {all_blocks(c),
                          bands->lines,
                          static_cast<ss_complex *>(c->spectra.data),
                          static_cast<ss_complex *>(c->replicas.data),
                          c->series.data,
                          sizeof(Pair) == sizeof(half_pair)};
    if (bands->lines == bands->series) { /* each series is a line */
        work.lines = band.series_end - band.series_begin;
        work.replicas += band.series_begin * c->blocks.size;
        return ss_lines_fuse(c->device, work, err);
    }
    if (ss_buffer_reserve(c->device, &c->lines,
                          sizeof(Pair) * work.lines * work.blocks.count * work.blocks.hop / 2, err))
        return err->status;
    work.lags = c->lines.data;
    return ss_lines_fuse(c->device, work, err) ? err->status : mix<Pair, Pair>(c, bands, band, err);
}

static ss_status make_rows(ss_correlator *c, const ss_bands *bands, const ss_slider &slider,
                           const ss_slide_work &work, ss_row *rows, ss_error *err)
{
    const cudaStream_t stream = ss_stream(c->device);
    const ss_band &band = work.band;
    if ((slider.half_precision ? make_series<half_pair> : make_series<pair>)(c, bands, band, err))
        return err->status;
    const dim3 blocks(slider.blocks, band.series_end - band.series_begin, c->streams);
    slider.kernel<<<blocks, dim3(SS_WARP, SS_SLIDE_WARPS), 0, stream>>>(work);
    total_kernel<<<dim3(band.row_end - band.row_begin, c->streams), SS_WARP, 0, stream>>>(work,
                                                                                          rows);
    return ss_launched("sum the correlations", err);
}

static ss_status search(ss_correlator *c, const ss_bands *bands, const ss_query *query,
                        ss_row *rows, ss_error *err)
{
    const ss_blocks blocks = c->blocks;
    const ss_slider tensor = ss_tensor_slider(c->grid, bands->series_rows);
    const ss_slider slider = tensor.kernel ? tensor : ss_plain_slider(c->grid, bands->series_rows);
    const size_t length = static_cast<size_t>(blocks.count) * blocks.hop;
    const size_t series_bytes =
        c->streams * length / 2 * (slider.half_precision ? sizeof(half_pair) : sizeof(pair));
    const size_t row_bytes = sizeof(ss_tally) * c->streams * slider.row_tallies;
    if (reserve_blocks(c, &c->replicas, bands->lines, err) ||
        ss_buffer_reserve(c->device, &c->series, bands->series * series_bytes, err) ||
        ss_buffer_reserve(c->device, &c->tallies, ss_band_rows(bands) * row_bytes, err))
        return err->status;
    ss_slide_work work = {c->grid,
                          *query,
                          {},
                          bands->series_rows,
                          c->series.data,
                          length,
                          static_cast<ss_tally *>(c->tallies.data),
                          slider.row_tallies};
    for (int row = query->row_begin; row < query->row_end; row = work.band.row_end) {
        work.band = ss_band_at(bands, row, query->row_end);
        if (make_replicas(c, bands, work, err) ||
            make_rows(c, bands, slider, work, rows + (row - query->row_begin), err))
            return err->status;
    }
    return SS_OK;
}

const ss_search_engine ss_gpu_search = {create, destroy, load, search};
