/* Flooding belief propagation in single precision. A CUDA block decodes one code block after
 * another, and its thread z takes check z of every row and bit z of every column. */
#include "gpu/ldpc/decoders.cuh"

namespace
{

struct decoder {
    const ss_ldpc_code &code;
    const int16_t *soft_bits;
    float *totals;   /* The shared columns, as [column][z] in shared memory. */
    float *messages; /* They lie as [entry][check]. */
    int z;

    __device__ float input(int column) const
    {
        return ss_ldpc_bp_input(soft_bits[column * code.lifting + z]);
    }

    __device__ float &message(int entry) const
    {
        return messages[entry * code.lifting + z];
    }

    /* Returns the LLR of the bit that an entry puts into this thread's check. */
    __device__ float total(int entry) const
    {
        const int column = code.columns[entry];
        return column < ss_ldpc_shared_columns(&code)
                   ? totals[column * code.lifting +
                            ss_ldpc_wrap(z + code.shifts[entry], code.lifting)]
                   : input(column) + message(entry);
    }

    /* Sets each bit's total to its input plus all its messages. */
    __device__ void update_bits() const
    {
        __syncthreads();
        for (int column = 0; column < ss_ldpc_shared_columns(&code); column++)
            totals[column * code.lifting + z] = input(column);
#pragma unroll 4
        for (int entry = 0; entry < code.row_starts[code.rows]; entry++)
            if (code.columns[entry] < ss_ldpc_shared_columns(&code))
                totals[code.columns[entry] * code.lifting + z] +=
                    messages[entry * code.lifting +
                             ss_ldpc_wrap(z + code.lifting - code.shifts[entry], code.lifting)];
        __syncthreads();
    }

    __device__ void update_check(int row) const
    {
        const int begin = code.row_starts[row], count = code.row_starts[row + 1] - begin;
        float factors[SS_LDPC_MAX_ROW_ENTRIES], product = 1;
        for (int i = 0; i < count; i++)
            product *= factors[i] = ss_ldpc_bp_factor(total(begin + i) - message(begin + i));
        for (int i = 0; i < count; i++)
            message(begin + i) = ss_ldpc_bp_message(product, factors[i]);
    }

    __device__ bool checks_hold() const
    {
        bool odd = false;
        for (int row = 0; !odd && row < code.rows; row++)
            for (int entry = code.row_starts[row]; entry < code.row_starts[row + 1]; entry++)
                odd ^= total(entry) < 0;
        return !__syncthreads_or(odd);
    }

    /* Returns the number of iterations. */
    __device__ int run(const ss_ldpc_decoder &settings) const
    {
        for (int entry = 0; entry < code.row_starts[code.rows]; entry++)
            message(entry) = 0;
        update_bits();
        int iterations = 0;
        do {
            for (int row = 0; row < code.rows; row++)
                update_check(row);
            update_bits();
        } while (++iterations < settings.iterations && !(settings.early_stop && checks_hold()));
        return iterations;
    }
};

__global__ void __launch_bounds__(SS_LDPC_MAX_LIFTING)
    bp_kernel(const __grid_constant__ ss_ldpc_decode_args args, float *messages)
{
    extern __shared__ float totals[];
    const ss_ldpc_code &code = args.code;
    const int z = static_cast<int>(threadIdx.x);
    messages += size_t{blockIdx.x} * code.row_starts[code.rows] * code.lifting;
    for (int block = blockIdx.x; block < args.blocks; block += gridDim.x) {
        if (!ss_ldpc_is_wanted(&args, block))
            continue;
        const int iterations =
            decoder{code, args.soft_bits + int64_t{block} * args.pitch, totals, messages, z}.run(
                args.decoder);
        uint32_t decisions = 0;
        for (int column = 0; column < code.info_columns; column++)
            decisions |= uint32_t{totals[column * code.lifting + z] < 0} << column;
        args.decisions[int64_t{block} * code.lifting + z] = decisions;
        if (z == 0)
            args.iterations[block] = iterations;
    }
}

} // namespace

ss_status ss_ldpc_decode_bp(ss_device *device, const ss_ldpc_decode_args &args, ss_buffer *messages,
                            ss_error *err)
{
    enum { THREADS_PER_MULTIPROCESSOR = 1536 };
    const ss_ldpc_code &code = args.code;
    const int blocks =
        ss_min(args.blocks, ss_gpu_of(device)->multiprocessors * THREADS_PER_MULTIPROCESSOR /
                                ss_max(2L * SS_WARP_SIZE, code.lifting));
    if (ss_buffer_reserve(device, messages,
                          sizeof(float) * blocks * code.row_starts[code.rows] * code.lifting, err))
        return err->status;
    bp_kernel<<<blocks, code.lifting, sizeof(float) * ss_ldpc_shared_columns(&code) * code.lifting,
                ss_gpu_stream(device)>>>(args, static_cast<float *>(messages->data));
    return ss_gpu_check_launch("decode by belief propagation", err);
}
