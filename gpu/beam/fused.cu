/* The fused kernel, which interpolates one tile's table from shared memory and forms its beam. A
 * thread takes one direction.
 *
 * Directions come in no order, so the threads' reads would conflict on the banks of the shared
 * memory. But a direction reads four consecutive nodes of a row, each with two feeds of 16 bytes,
 * and those cover every bank once. So each of eight neighbouring threads starts at a different one
 * of those eight feeds, and reads them in cyclic order. */
#include "gpu/beam/kernels.cuh"

namespace
{

/* COLUMNS is the spline's width along the azimuth. ROWS, below, is its width along the zenith
 * angle. */
constexpr int THREADS = 1024, COLUMNS = 4;

/* The first node that a direction reads, and the fractions of a step by which it lies beyond it. */
struct table_position {
    int row, column;
    float row_fraction, column_fraction;
    bool above_horizon;
};

template <typename Real>
__device__ table_position position_at(Real za_steps, Real az_steps, bool above_horizon)
{
    const int row = static_cast<int>(za_steps), column = static_cast<int>(az_steps);
    return {row, column, static_cast<float>(za_steps - row), static_cast<float>(az_steps - column),
            above_horizon};
}

/* Returns a direction's position in the table. With SOBOL, it computes the direction from its
 * number instead of reading the angles. */
template <bool SOBOL>
__device__ table_position locate(const ss_beam_evaluate_args &eval, int direction)
{
    const ss_beam_spline &spline = eval.patterns.spline;
    if (!SOBOL) {
        const double za = eval.directions.za[direction];
        return position_at(ss_beam_za_steps(&spline, fmin(za, SS_PI / 2)),
                           ss_beam_az_steps(&spline, eval.directions.az[direction]),
                           ss_beam_is_visible(za));
    }
    uint64_t point[2]; /* This follows ss_beam_generated_direction, but in f32. */
    ss_beam_sobol_2d(eval.directions.first + direction, point);
    const float half_za = asinf(sqrtf(static_cast<float>(point[0]) * 0x1p-65f));
    const float cycles = static_cast<float>(static_cast<uint32_t>(point[1] >> 32)) * 0x1p-32f;
    return position_at(half_za *
                           (static_cast<float>(spline.za.steps) * static_cast<float>(1 / SS_PI)),
                       cycles * static_cast<float>(spline.az.steps), true);
}

/* Replaces values[i] by values[(i + shift) % 4], with constant indices so that they stay in
 * registers. */
__device__ void rotate(float (&values)[COLUMNS], int shift)
{
#pragma unroll
    for (int bit = 1; bit < COLUMNS; bit *= 2) {
        const float old[] = {values[0], values[1], values[2], values[3]};
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            values[i] = shift & bit ? old[(i + bit) % COLUMNS] : old[i];
    }
}

/* Interpolates both feeds. `bank_offset`, from 0 to 7, says which of the eight feeds of a row is
 * read first. sums[f] receives feed f ^ (bank_offset % 2). `pitch` is the number of feeds in a row
 * of the table. */
template <int ROWS>
__device__ void interpolate(const ss_beam_feed_f32 *table, int pitch, table_position at,
                            int bank_offset, ss_beam_feed_f32 (&sums)[SS_BEAM_FEEDS])
{
    float row_weights[ROWS], column_weights[COLUMNS];
    ss_beam_spline_weights(at.row_fraction, ROWS, row_weights);
    ss_beam_spline_weights(at.column_fraction, COLUMNS, column_weights);
    const int start = bank_offset / 2 - at.column;
    rotate(column_weights, start);
    const ss_beam_feed_f32 *corner = table + at.row * pitch + at.column * SS_BEAM_FEEDS;
#pragma unroll
    for (int c = 0; c < COLUMNS; c++)
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const float weight = row_weights[r] * column_weights[c];
#pragma unroll
            for (int f = 0; f < SS_BEAM_FEEDS; f++) {
                const ss_beam_feed_f32 *top =
                    corner + ((start + c) & 3) * SS_BEAM_FEEDS + (f ^ bank_offset % 2);
                const ss_beam_feed_f32 node = top[r * pitch];
#pragma unroll
                for (int i = 0; i < SS_BEAM_FEED_REALS; i++)
                    sums[f].parts[i] += weight * node.parts[i];
            }
        }
}

template <int ROWS, bool SOBOL>
__global__ void __launch_bounds__(THREADS, 1)
    fused_kernel(const __grid_constant__ ss_beam_evaluate_args eval,
                 const __grid_constant__ ss_beam_form_args form)
{
    extern __shared__ ss_beam_feed_f32 table[];
    const int pitch = SS_BEAM_FEEDS * ss_beam_spline_columns(&eval.patterns.spline);
    for (int i = threadIdx.x; i < pitch * ss_beam_spline_rows(&eval.patterns.spline); i += THREADS)
        table[i] = static_cast<const ss_beam_feed_f32 *>(eval.patterns.table)[i];
    __syncthreads();
    const int first = blockIdx.x * THREADS + threadIdx.x;
    /* The offset decides the order of a sum. It follows from the direction's number and not from
     * the thread's, so that the result does not depend on where a chunk starts. */
    const int bank_offset =
        static_cast<int>((eval.directions.first + first) % (COLUMNS * SS_BEAM_FEEDS));
    uint64_t peak = 0;
    for (int direction = first; direction < eval.directions.count;
         direction += gridDim.x * THREADS) {
        const table_position at = locate<SOBOL>(eval, direction);
        ss_beam_feed_f32 sums[SS_BEAM_FEEDS] = {};
        if (at.above_horizon)
            interpolate<ROWS>(table, pitch, at, bank_offset, sums);
        float power = 0;
#pragma unroll
        for (int f = 0; f < SS_BEAM_FEEDS; f++) {
            if (eval.directions.parallactic)
                ss_beam_rotate_to_sky(&sums[f], eval.directions.parallactic[direction]);
            power += ss_beam_store_feed(&form, direction, f ^ bank_offset % 2, sums[f]);
        }
        const uint64_t key = ss_beam_peak_key(power, direction);
        peak = key > peak ? key : peak;
    }
    ss_beam_warp_update_peak(form.peaks, peak);
}

template <bool SOBOL> auto kernel_for(int rows)
{
    return rows == 4   ? fused_kernel<4, SOBOL>
           : rows == 5 ? fused_kernel<5, SOBOL>
                       : fused_kernel<6, SOBOL>;
}

} // namespace

bool ss_beam_can_fuse(ss_device *device, const ss_beam_patterns *patterns)
{
    return patterns->table &&
           ss_beam_spline_is_small(&patterns->spline, patterns->count, patterns->f64) &&
           ss_beam_spline_bytes(&patterns->spline, 1, false) <= ss_gpu_of(device)->shared_bytes;
}

ss_status ss_beam_interpolate_and_form(ss_device *device, const ss_beam_evaluate_args *eval,
                                       const ss_beam_form_args *form, ss_error *err)
{
    const ss_beam_spline &spline = eval->patterns.spline;
    const auto kernel = eval->directions.kind == SS_BEAM_SOBOL ? kernel_for<true>(spline.za.width)
                                                               : kernel_for<false>(spline.za.width);
    const size_t bytes = ss_beam_spline_bytes(&spline, 1, false);
    const unsigned blocks =
        ss_min(ss_ceil_div(eval->directions.count, THREADS), ss_gpu_of(device)->multiprocessors);
    if (ss_gpu_allow_shared(kernel, bytes, err))
        return err->status;
    kernel<<<blocks, THREADS, bytes, ss_gpu_stream(device)>>>(*eval, *form);
    return ss_gpu_check_launch("interpolate a beam", err);
}
