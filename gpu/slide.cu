/* A warp takes one strand at 32 code phases and EDGES bit edges. A lane keeps its cells in
 * registers through all windows, so the CAF never exists in memory unless it is asked for. */
#include "gpu/slide.cuh"

#include "gpu/runtime.cuh"

#include <cstdlib>

constexpr int WARPS = 4;

/* How a series is cut up. A row has tiles x chunks tallies. */
struct cut {
    int strands, chunks, tiles;
};

struct place {
    int series_row; /* the series' first */
    int row;        /* the strand's first */
    int edge, phase;
    int tally;
};

static __device__ ss_complex fetch(const ss_complex *from)
{
    const float2 value = __ldg(reinterpret_cast<const float2 *>(from));
    return ss_complex_of(value.x, value.y);
}

/* Asks L2 for a warp's samples in `periods` periods: each lane takes one period. */
static __device__ void prefetch(const ss_complex *own, int period, int periods)
{
    const int lane = threadIdx.x;
    if (lane < periods)
        for (int at = 0; at <= SS_WARP; at += SS_WARP / 2)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(own + (lane * (period - 1) + at)));
}

/* The sliding sum of core/acquire/cells.h. WHOLE: the warp has every edge, so that its sums can run
 * on into the next window. */
template <int EDGES, int ROWS, bool WHOLE>
static __device__ void accumulate(const ss_slide_work &work, const ss_complex *series,
                                  const place &at, float (&cells)[ROWS][EDGES], int tune)
{
    const ss_grid *grid = &work.grid;
    const int period = grid->period, edges = WHOLE ? EDGES : grid->coherent;
    const int window_samples = edges * period;
    const double drift = ss_series_drift(grid, at.series_row, work.series_rows);
    const ss_complex window_turn = ss_window_turn(grid, at.row);
    ss_complex turns[ROWS], sums[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        turns[r] = ss_period_turn(grid, at.row + r * ss_strand_spacing(grid));
    series += at.edge * period + min(at.phase, period - 1);
#pragma unroll 1
    for (int k = 0, previous = 0; k < grid->noncoherent; k++, series += window_samples) {
        const int shift = ss_window_shift(drift, k);
        const ss_complex *leaving = series + shift, *entering = leaving + window_samples;
        if (WHOLE && ROWS > 1 && tune && k + 2 < grid->noncoherent + 1 &&
            at.phase - threadIdx.x + 64 < period)
            prefetch(entering + window_samples, period, EDGES);
        if (ROWS == 1 || !WHOLE || ss_window_restarts(work.series_rows, k, shift, previous)) {
            const ss_complex first = fetch(leaving);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                sums[r] = first;
#pragma unroll(WHOLE ? EDGES : 4)
            for (int j = 1; j < edges; j++) {
                const ss_complex y = fetch(leaving + j * period);
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    sums[r] = ss_mul_add(sums[r], turns[r], y);
            }
        }
        previous = shift;
#pragma unroll
        for (int q = 0; q < EDGES; q++) {
            /* Edges past the last are dropped later; they only must not read past the series. */
            const int offset = (WHOLE ? q : min(q, edges - 1 - at.edge)) * period;
            const ss_complex change =
                ss_mul_add(fetch(leaving + offset), window_turn, fetch(entering + offset));
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                cells[r][q] =
                    fmaf(sums[r].re, sums[r].re, fmaf(sums[r].im, sums[r].im, cells[r][q]));
                sums[r] = ss_mul_add(sums[r], turns[r], change);
            }
        }
    }
}

/* The tally of all lanes' cells in one row. `inside` has a bit for each edge in the query's delays.
 */
template <int EDGES>
static __device__ ss_tally tally_row(const ss_slide_work &work, const place &at, int edges,
                                     unsigned inside, const float (&cells)[EDGES])
{
    float sum = 0, squares = 0, peak = -1;
#pragma unroll
    for (int q = 0; q < EDGES; q++) {
        if (q < edges) {
            sum += cells[q];
            squares = fmaf(cells[q], cells[q], squares);
        }
        if (inside >> q & 1)
            peak = fmaxf(peak, cells[q]);
    }
    for (int distance = SS_WARP / 2; distance > 0; distance /= 2)
        peak = fmaxf(peak, __shfl_xor_sync(SS_ALL_LANES, peak, distance));
    int delay = INT_MAX;
#pragma unroll
    for (int q = EDGES - 1; q >= 0; q--)
        if ((inside >> q & 1) && cells[q] == peak)
            delay = (at.edge + q) * work.grid.period + at.phase;
    for (int distance = SS_WARP / 2; distance > 0; distance /= 2)
        delay = min(delay, __shfl_xor_sync(SS_ALL_LANES, delay, distance));
    const bool counts = ss_query_counts(&work.query, &work.grid, at.phase);
    return {peak, delay, ss_warp_sum(counts ? sum : 0), ss_warp_sum(counts ? squares : 0)};
}

template <int EDGES>
static __device__ void store_row(const ss_slide_work &work, const place &at, int row,
                                 unsigned inside, const float (&cells)[EDGES])
{
    const ss_query &query = work.query;
    const int64_t first = int64_t{row - query.row_begin} * (query.delay_end - query.delay_begin) +
                          at.edge * work.grid.period + at.phase - query.delay_begin;
#pragma unroll
    for (int q = 0; q < EDGES; q++)
        if (inside >> q & 1)
            query.caf[first + q * work.grid.period] =
                static_cast<float>(cells[q] * query.caf_scale);
}

template <int EDGES, int ROWS, bool WHOLE, int BLOCKS>
static __global__ void __launch_bounds__(WARPS *SS_WARP, BLOCKS)
    slide_kernel(const __grid_constant__ ss_slide_work work, cut parts, ss_tally *tallies, int tune)
{
    const ss_grid *grid = &work.grid;
    const int item = blockIdx.x * WARPS + threadIdx.y;
    place at;
    at.tally = item / parts.strands;
    at.series_row = work.band.first_row + (work.band.series_begin + blockIdx.y) * work.series_rows;
    at.row = at.series_row + item % parts.strands;
    at.edge = WHOLE ? 0 : at.tally % parts.chunks * EDGES;
    at.phase = (WHOLE ? at.tally : at.tally / parts.chunks) * SS_WARP + threadIdx.x;
    const int row_end = min(work.band.row_end, at.series_row + work.series_rows);
    if (at.tally >= parts.tiles * parts.chunks || at.row >= row_end)
        return;

    float cells[ROWS][EDGES] = {};
    accumulate<EDGES, ROWS, WHOLE>(work, work.series + blockIdx.y * work.length, at, cells, tune);

    unsigned inside = 0;
#pragma unroll
    for (int q = 0; q < EDGES; q++) {
        const int delay = (at.edge + q) * grid->period + at.phase;
        if (at.phase < grid->period && delay >= work.query.delay_begin &&
            delay < work.query.delay_end)
            inside |= 1u << q;
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const int row = at.row + r * ss_strand_spacing(grid);
        if (row < work.band.row_begin || row >= row_end)
            continue;
        const ss_tally tally =
            tally_row(work, at, WHOLE ? EDGES : grid->coherent - at.edge, inside, cells[r]);
        if (threadIdx.x == 0)
            tallies[int64_t{row - work.band.row_begin} * parts.tiles * parts.chunks + at.tally] =
                tally;
        if (ROWS == 1 && work.query.caf)
            store_row(work, at, row, inside, cells[r]);
    }
}

/* One warp for each row. */
static __global__ void total_kernel(const __grid_constant__ ss_slide_work work,
                                    const ss_tally *tallies, int count, ss_row *rows)
{
    ss_total total = ss_total_empty();
#pragma unroll 4
    for (int i = threadIdx.x; i < count; i += SS_WARP) {
        const ss_tally tally = tallies[int64_t{blockIdx.x} * count + i];
        ss_total_add(&total, tally.peak, tally.delay, tally.sum, tally.squares);
    }
    for (int distance = SS_WARP / 2; distance > 0; distance /= 2)
        ss_total_add(&total, __shfl_xor_sync(SS_ALL_LANES, total.peak, distance),
                     __shfl_xor_sync(SS_ALL_LANES, total.delay, distance),
                     __shfl_xor_sync(SS_ALL_LANES, total.sum, distance),
                     __shfl_xor_sync(SS_ALL_LANES, total.squares, distance));
    if (threadIdx.x == 0)
        rows[blockIdx.x] = ss_row_of(&total, &work.grid, &work.query);
}

struct form {
    int edges, rows;
    bool whole;
    void (*kernel)(ss_slide_work, cut, ss_tally *, int);
};

template <int EDGES, int ROWS, bool WHOLE, int BLOCKS = 3> static form form_of()
{
    return {EDGES, ROWS, WHOLE, slide_kernel<EDGES, ROWS, WHOLE, BLOCKS>};
}

/* The common coherent times have forms of their own; the last four serve any. */
static form cheapest_form(int coherent, int strand_rows)
{
    static const form forms[] = {
        getenv("TUNE_B")
            ? (atoi(getenv("TUNE_B")) == 2 ? form_of<20, 5, true, 2>() : form_of<20, 5, true, 3>())
            : form_of<20, 5, true>(),
        form_of<20, 3, true>(),
        form_of<20, 1, true, 4>(),
        form_of<10, 3, true>(),
        form_of<10, 1, true>(),
        form_of<5, 2, true>(),
        form_of<5, 1, true>(),
        form_of<4, 1, true>(),
        form_of<2, 1, true>(),
        form_of<1, 1, true>(),
        form_of<20, SS_MAX_STRAND, false>(),
        form_of<20, 1, false>(),
        form_of<8, 3, false>(),
        form_of<8, 1, false>()};
    form best = {};
    int64_t least = INT64_MAX;
    for (const form &candidate : forms) {
        if (candidate.rows < strand_rows || (candidate.whole && candidate.edges != coherent))
            continue;
        const int restart = (candidate.whole ? 2 : 4) * coherent; /* FMAs, as is the rest */
        const int64_t cost = ss_ceil_div(coherent, candidate.edges) * candidate.rows *
                             (6 * candidate.edges + restart);
        if (cost < least) {
            least = cost;
            best = candidate;
        }
    }
    return best;
}

ss_status ss_gpu_slide(ss_device *device, const ss_slide_work &work, ss_buffer *tallies,
                       ss_row *rows, ss_error *err)
{
    const ss_grid *grid = &work.grid;
    const form chosen =
        cheapest_form(grid->coherent, ss_ceil_div(work.series_rows, ss_strand_spacing(grid)));
    const cut parts = {ss_strands(grid, work.series_rows),
                       static_cast<int>(ss_ceil_div(grid->coherent, chosen.edges)),
                       static_cast<int>(ss_ceil_div(grid->period, SS_WARP))};
    const int row_count = work.band.row_end - work.band.row_begin;
    const int row_tallies = parts.tiles * parts.chunks;
    if (ss_buffer_reserve(device, tallies, sizeof(ss_tally) * row_count * row_tallies, err))
        return err->status;
    auto *scratch = static_cast<ss_tally *>(tallies->data);
    const dim3 blocks(ss_ceil_div(int64_t{row_tallies} * parts.strands, WARPS),
                      work.band.series_end - work.band.series_begin);
    static const int tune = getenv("TUNE_P") ? atoi(getenv("TUNE_P")) : 1;
    chosen.kernel<<<blocks, dim3(SS_WARP, WARPS), 0, ss_stream(device)>>>(work, parts, scratch,
                                                                          tune);
    total_kernel<<<row_count, SS_WARP, 0, ss_stream(device)>>>(work, scratch, row_tallies, rows);
    return ss_launched("sum the correlations", err);
}
