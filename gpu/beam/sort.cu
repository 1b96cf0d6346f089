/* A counting sort of directions by their patch of sky, so that directions which read the same nodes
 * of a table follow each other. The order within a patch varies from run to run, and no result
 * depends on it. */
#include "gpu/beam/kernels.cuh"

namespace
{

constexpr int THREADS = 1024, ZA_BINS = 64, AZ_BINS = SS_BEAM_SKY_PATCHES / ZA_BINS;
constexpr int THREAD_PATCHES = SS_BEAM_SKY_PATCHES / THREADS;

/* Returns the place of the counter of a direction's patch. The prefix sum gives each thread
 * consecutive patches, and their counters lie THREADS apart, so that its loads are coalesced. */
__device__ int counter_of(const ss_beam_directions &directions, int direction)
{
    const double cycles = directions.az[direction] * (0.5 / SS_PI);
    const int za_bin = static_cast<int>(directions.za[direction] * (2 * ZA_BINS / SS_PI));
    const unsigned patch = min(max(za_bin, 0), ZA_BINS - 1) * AZ_BINS +
                           static_cast<int>((cycles - floor(cycles)) * AZ_BINS) % AZ_BINS;
    return static_cast<int>(patch % THREAD_PATCHES * THREADS + patch / THREAD_PATCHES);
}

/* If `sorted` is NULL, this counts the directions of each patch. Otherwise `patches` holds the
 * patches' starts, and this scatters the directions' indices into `sorted`. */
__global__ void count_or_scatter_kernel(const __grid_constant__ ss_beam_directions directions,
                                        int32_t *patches, int32_t *sorted)
{
    const int direction = blockIdx.x * THREADS + threadIdx.x;
    if (direction >= directions.count)
        return;
    const int position = atomicAdd(&patches[counter_of(directions, direction)], 1);
    if (sorted)
        sorted[position] = direction;
}

/* Replaces the patches' counts by their starts, with an exclusive prefix sum in one block. */
__global__ void __launch_bounds__(THREADS) prefix_sum_kernel(int32_t *patches)
{
    __shared__ int warp_sums[SS_WARP_SIZE];
    int counts[THREAD_PATCHES], sum = 0, total;
    patches += threadIdx.x;
#pragma unroll
    for (int i = 0; i < THREAD_PATCHES; i++)
        sum += counts[i] = patches[i * THREADS];
    int start = ss_block_exclusive_scan(sum, warp_sums, total);
#pragma unroll
    for (int i = 0; i < THREAD_PATCHES; start += counts[i++])
        patches[i * THREADS] = start;
}

} // namespace

ss_status ss_beam_sort_directions(ss_device *device, const ss_beam_evaluate_args *eval,
                                  ss_error *err)
{
    const cudaStream_t stream = ss_gpu_stream(device);
    const unsigned blocks = ss_ceil_div(eval->directions.count, THREADS);
    int32_t *patches = eval->sort_workspace + eval->directions.count;
    if (ss_gpu_check(cudaMemsetAsync(patches, 0, SS_BEAM_SKY_PATCHES * sizeof *patches, stream),
                     "clear memory", err))
        return err->status;
    count_or_scatter_kernel<<<blocks, THREADS, 0, stream>>>(eval->directions, patches, nullptr);
    prefix_sum_kernel<<<1, THREADS, 0, stream>>>(patches);
    count_or_scatter_kernel<<<blocks, THREADS, 0, stream>>>(eval->directions, patches,
                                                            eval->sort_workspace);
    return ss_gpu_check_launch("sort the directions", err);
}
