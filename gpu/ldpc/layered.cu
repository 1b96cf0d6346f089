/* Layered offset min-sum, in the half precision of min_sum.cuh.
 *
 * A thread takes one check of every row, for a pair of code blocks. It keeps their messages as
 * bytes in its registers, and the totals of the shared columns lie in shared memory. A CUDA block
 * interleaves G pairs, so that a small Z fills its warps: thread z G + g has check z of pair g. The
 * pairs then act as one code of the lifting size Z G. */
#include "gpu/ldpc/decoders.cuh"
#include "gpu/ldpc/graph.cuh"
#include "gpu/ldpc/min_sum.cuh"

namespace
{

constexpr int MAX_PAIRS = SS_WARP_SIZE;

/* Shared memory has the totals as [thread][column]. An odd pitch avoids bank conflicts. */
constexpr __host__ __device__ unsigned pitch_bytes(int shared_columns)
{
    return (shared_columns | 1) * sizeof(ss_ldpc_pair);
}

struct kernel_args {
    ss_ldpc_decode_args call;
    int pairs;
    ss_ldpc_pair offset, limit;
    unsigned bit_bytes, bytes;            /* The totals' size for one z, and for all. */
    unsigned shifts[SS_LDPC_MAX_ENTRIES]; /* They are in bytes of the totals. */
};

template <int... I> using numbers = std::integer_sequence<int, I...>;

template <int GRAPH, int MAX_ROWS> class decoder
{
    using graph = ss_ldpc_graph<GRAPH>;

  public:
    __device__ decoder(const kernel_args &args, char *totals, int z, int pair)
        : args(args), totals(totals),
          own_bytes(z * args.bit_bytes + pair * pitch_bytes(graph::SHARED_COLUMNS))
    {
    }

    /* `first` and `second` point to bit z of the first column of the two blocks. */
    __device__ void load(const int16_t *first, const int16_t *second)
    {
#pragma unroll
        for (int column = 0; column < graph::SHARED_COLUMNS; column++)
            own_total(column) = input(first, second, column);
#pragma unroll
        for (uint32_t &word : words)
            word = SS_LDPC_BIAS | SS_LDPC_BIAS << 8;
        load_own_columns(first, second, ss_ldpc_numbers<MAX_ROWS - SS_LDPC_CORE_ROWS>{});
        __syncthreads();
    }

    /* Runs one iteration, and returns a sign bit for each block whose extension rows have failed.
     */
    template <int... ROW> __device__ uint32_t iterate(numbers<ROW...>)
    {
        /* Without this, the compiler would try to keep every address from one iteration to the
         * next. */
        asm volatile("" : "+r"(own_bytes));
        uint32_t failures = 0;
        ((ROW < SS_LDPC_CORE_ROWS || ROW < args.call.code.rows
          ? failures |= update_row<ROW>(ss_ldpc_numbers<SHARED_ENTRIES<ROW>>{}),
          true : false) &&
         ...);
        __syncthreads();
        return failures;
    }

    template <int... ROW> __device__ uint32_t core_failures(numbers<ROW...>)
    {
        asm volatile("" : "+r"(own_bytes));
        return (parity<ROW>(ss_ldpc_numbers<SHARED_ENTRIES<ROW>>{}) | ...);
    }

    __device__ uint32_t decisions(int half)
    {
        uint32_t bits = 0;
#pragma unroll
        for (int column = 0; column < graph::INFO_COLUMNS; column++)
            bits |= (unbiased(own_total(column)) >> (15 + 16 * half) & 1) << column;
        return bits;
    }

  private:
    template <int ROW>
    static constexpr int SHARED_ENTRIES = graph::template ENTRIES<ROW> - (ROW >= SS_LDPC_CORE_ROWS);

    const kernel_args &args;
    char *totals;
    unsigned own_bytes;
    /* A word has the messages of a pair of entries, in its even and its odd bytes. A row's own
     * column keeps its input there instead. The compiler moves to local memory what the registers
     * cannot hold. */
    uint32_t words[graph::template FIRST_PAIR<MAX_ROWS>];

    static __device__ ss_ldpc_pair unbiased(ss_ldpc_pair biased)
    {
        return ss_ldpc_subtract(biased, SS_LDPC_BIAS);
    }

    __device__ ss_ldpc_pair input(const int16_t *first, const int16_t *second, int column) const
    {
        const int at = column * args.call.code.lifting;
        return ss_ldpc_layered_input(first[at]) + ss_ldpc_layered_input(second[at]) * 0x10000 +
               SS_LDPC_BIAS;
    }

    /* Rows that are not in use load another column, so that no branch keeps the loads apart. */
    template <int ROW> __device__ void load_own_column(const int16_t *first, const int16_t *second)
    {
        const ss_ldpc_pair own =
            input(first, second, ROW < args.call.code.rows ? graph::INFO_COLUMNS + ROW : 0);
        words[graph::template FIRST_PAIR<ROW + 1> - 1] =
            SHARED_ENTRIES<ROW> % 2 ? SS_LDPC_BIAS | own << 8 : own;
    }

    template <int... I>
    __device__ void load_own_columns(const int16_t *first, const int16_t *second, numbers<I...>)
    {
        (load_own_column<SS_LDPC_CORE_ROWS + I>(first, second), ...);
    }

    __device__ ss_ldpc_pair &own_total(int column)
    {
        return reinterpret_cast<ss_ldpc_pair *>(totals + own_bytes)[column];
    }

    /* Returns the total of the bit that entry I of a row puts into this thread's check. */
    template <int ROW, int I> __device__ ss_ldpc_pair *total_of()
    {
        constexpr int ENTRY = graph::template FIRST_ENTRY<ROW> + I;
        const unsigned bytes = own_bytes + args.shifts[ENTRY];
        return reinterpret_cast<ss_ldpc_pair *>(totals + min(bytes, bytes - args.bytes)) +
               graph::template COLUMN<ENTRY>;
    }

    template <int ROW, int... I> __device__ uint32_t parity(numbers<I...>)
    {
        return (unbiased(*total_of<ROW, I>()) ^ ...);
    }

    template <int ROW> __device__ ss_ldpc_pair message(int entry) const
    {
        const uint32_t word = words[graph::template FIRST_PAIR<ROW> + entry / 2];
        return entry % 2 ? __byte_perm(word, 0, 0x4341) : word & 0xff * SS_LDPC_BOTH;
    }

    template <int ROW, int... I> __device__ uint32_t update_row(numbers<I...>)
    {
        constexpr int SHARED = sizeof...(I), COUNT = graph::template ENTRIES<ROW>;
        ss_ldpc_pair *const places[] = {total_of<ROW, I>()...};
        const ss_ldpc_pair own = SHARED < COUNT ? message<ROW>(SHARED) : 0;
        if (graph::template WAITS<ROW>)
            __syncthreads();
        const ss_ldpc_pair q[] = {ss_ldpc_subtract(*places[I], message<ROW>(I))..., unbiased(own)};
        const ss_ldpc_check check(ss_ldpc_minima_of<COUNT>(q), args.offset, args.limit);
        const ss_ldpc_pair messages[] = {check.message(q[I])..., own};
        ((*places[I] = ss_ldpc_add(q[I], messages[I])), ...);
#pragma unroll
        for (int i = 0; i < SHARED; i += 2)
            words[graph::template FIRST_PAIR<ROW> + i / 2] = messages[i + 1] * 256 + messages[i];
        return SHARED < COUNT ? check.failures(q[SHARED]) : 0;
    }
};

/* Returns a bit for each half of a thread's pair in which no thread has found a failure. `stamps`
 * has the last iteration in which one was found. */
__device__ unsigned satisfied_halves(uint32_t failures, int iteration, int (&stamps)[2])
{
    for (int half = 0; half < 2; half++)
        if (failures >> (15 + 16 * half) & 1)
            atomicMax(&stamps[half], iteration);
    __syncthreads();
    return (stamps[0] < iteration) | (stamps[1] < iteration) << 1;
}

template <int GRAPH, int MAX_ROWS>
__global__ void __launch_bounds__(SS_LDPC_MAX_LIFTING, 1)
    layered_kernel(const __grid_constant__ kernel_args args)
{
    extern __shared__ __align__(16) char totals[];
    __shared__ int stamps[MAX_PAIRS][2];
    const ss_ldpc_decode_args &call = args.call;
    const int z = threadIdx.x / args.pairs, pair = threadIdx.x % args.pairs;
    const int block = 2 * (blockIdx.x * args.pairs + pair);
    unsigned active = ss_ldpc_is_wanted(&call, block) | ss_ldpc_is_wanted(&call, block + 1) << 1;
    if (z == 0)
        stamps[pair][0] = stamps[pair][1] = 0;
    if (!__syncthreads_or(active))
        return;
    decoder<GRAPH, MAX_ROWS> d(args, totals, z, pair);
    d.load(call.soft_bits + int64_t{min(block, call.blocks - 1)} * call.pitch + z,
           call.soft_bits + int64_t{min(block + 1, call.blocks - 1)} * call.pitch + z);
    for (int iteration = 1;; iteration++) {
        const uint32_t failures = d.iterate(ss_ldpc_numbers<MAX_ROWS>{});
        const bool is_last = iteration == call.decoder.iterations;
        if (!is_last && !call.decoder.early_stop)
            continue;
        const unsigned ending =
            active &
            (is_last ? 3
                     : satisfied_halves(failures |
                                            d.core_failures(ss_ldpc_numbers<SS_LDPC_CORE_ROWS>{}),
                                        iteration, stamps[pair]));
#pragma unroll 1
        for (int half = 0; half < 2; half++)
            if (ending >> half & 1) {
                call.decisions[int64_t{block + half} * call.code.lifting + z] = d.decisions(half);
                if (z == 0)
                    call.iterations[block + half] = iteration;
            }
        if (!__syncthreads_or(active ^= ending))
            return;
    }
}

/* Returns the fewest pairs that leave at most an eighth of the lanes idle. More would wait longer
 * for the slowest of their blocks. */
int choose_pairs(int lifting)
{
    int pairs = ss_ceil_div(2L * SS_WARP_SIZE, lifting);
    while (8L * pairs * lifting <
           7 * ss_ceil_div(int64_t{pairs} * lifting, SS_WARP_SIZE) * SS_WARP_SIZE)
        pairs++;
    return pairs;
}

/* A kernel for fewer rows needs fewer registers, so more small CUDA blocks run at once. */
auto kernel_for(const ss_ldpc_code &code)
{
    if (code.graph == 1)
        return code.rows <= 24 ? layered_kernel<1, 24> : layered_kernel<1, 46>;
    return code.rows <= 14 ? layered_kernel<2, 14> : layered_kernel<2, 42>;
}

} // namespace

ss_status ss_ldpc_decode_layered(ss_device *device, const ss_ldpc_decode_args &call, ss_error *err)
{
    const ss_ldpc_code &code = call.code;
    const int pairs = choose_pairs(code.lifting);
    const unsigned bit_bytes = pairs * pitch_bytes(ss_ldpc_shared_columns(&code));
    const ss_ldpc_pair offset = call.decoder.offset * SS_LDPC_BOTH;
    kernel_args args = {call,      pairs,
                        offset,    offset + SS_LDPC_LAYERED_LIMIT * SS_LDPC_BOTH,
                        bit_bytes, code.lifting * bit_bytes,
                        {}};
    for (int entry = 0; entry < code.row_starts[code.rows]; entry++)
        args.shifts[entry] = code.shifts[entry] * bit_bytes;
    kernel_for(code)<<<ss_ceil_div(call.blocks, 2L * pairs), code.lifting * pairs, args.bytes,
                       ss_gpu_stream(device)>>>(args);
    return ss_gpu_check_launch("decode by layered min-sum", err);
}
