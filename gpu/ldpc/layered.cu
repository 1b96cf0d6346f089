/* Layered offset min-sum, in the half precision of min_sum.cuh.
 *
 * A thread takes one check of every row, for a pair of code blocks. It keeps their messages as
 * bytes: those of the first REGISTER_ROWS rows in registers, and the others in shared memory. The
 * totals of the columns that several rows use lie there too. A CUDA block interleaves G pairs, so
 * that a small Z fills its warps: thread z G + g has check z of pair g. The pairs then act as one
 * code of the lifting size Z G. */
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
    unsigned zero;                        /* See forget_addresses. */
    unsigned bit_bytes, bytes;            /* The totals' size for one z, and for all. */
    unsigned shifts[SS_LDPC_MAX_ENTRIES]; /* They are in bytes of the totals. */
};

template <int... I> using numbers = std::integer_sequence<int, I...>;

template <int GRAPH, int MAX_ROWS, int REGISTER_ROWS> class decoder
{
    using graph = ss_ldpc_graph<GRAPH>;

    static constexpr int WORDS = graph::template FIRST_PAIR<MAX_ROWS>,
                         NEAR_WORDS = graph::template FIRST_PAIR<REGISTER_ROWS>;

  public:
    /* The words of a thread that lie in shared memory. An odd number avoids bank conflicts. */
    static constexpr int FAR_WORDS = WORDS > NEAR_WORDS ? (WORDS - NEAR_WORDS) | 1 : 0;

    __device__ decoder(const kernel_args &args, char *totals, int z, int pair)
        : args(args), totals(totals),
          far(reinterpret_cast<uint32_t *>(totals + args.bytes) + threadIdx.x * FAR_WORDS),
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
        for (int i = 0; i < WORDS; i++)
            word(i) = SS_LDPC_BIAS | SS_LDPC_BIAS << 8;
        load_own_columns(first, second, ss_ldpc_numbers<MAX_ROWS - SS_LDPC_CORE_ROWS>{});
        __syncthreads();
    }

    /* Runs one iteration, and returns a sign bit for each block whose extension rows have failed. A
     * barrier must follow. */
    template <int... ROW> __device__ uint32_t iterate(numbers<ROW...>)
    {
        forget_addresses();
        uint32_t failures = 0;
        (void)((ROW < SS_LDPC_CORE_ROWS || ROW < args.call.code.rows
                ? failures |= update_row<ROW>(ss_ldpc_numbers<SHARED_ENTRIES<ROW>>{}),
                true : false) &&
               ...);
        return failures;
    }

    template <int... ROW> __device__ uint32_t core_failures(numbers<ROW...>)
    {
        forget_addresses();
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

    template <int ROW, int I>
    static constexpr bool IS_AWAITED =
        graph::template IS_AWAITED<graph::template FIRST_ENTRY<ROW> + I>;

    const kernel_args &args;
    char *totals;
    uint32_t *far;
    unsigned own_bytes;
    /* A word has the messages of a pair of entries, in its even and its odd bytes. A row's own
     * column keeps its input there instead. The compiler moves to local memory what the registers
     * cannot hold. */
    uint32_t near[NEAR_WORDS];

    __device__ uint32_t &word(int number)
    {
        return number < NEAR_WORDS ? near[number] : far[number - NEAR_WORDS];
    }

    /* This adds 0, but the compiler cannot know that. It would otherwise keep the addresses that it
     * has computed, in place of messages. */
    __device__ void forget_addresses()
    {
        own_bytes += args.zero;
    }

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
        word(graph::template FIRST_PAIR<ROW + 1> - 1) =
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

    template <int ROW> __device__ ss_ldpc_pair message(int entry)
    {
        const uint32_t bytes = word(graph::template FIRST_PAIR<ROW> + entry / 2);
        return entry % 2 ? __byte_perm(bytes, 0, 0x4341) : bytes & 0xff * SS_LDPC_BOTH;
    }

    template <int ROW, int... I> __device__ uint32_t update_row(numbers<I...>)
    {
        constexpr int SHARED = sizeof...(I), COUNT = graph::template ENTRIES<ROW>;
        ss_ldpc_pair *const places[] = {total_of<ROW, I>()...};
        const ss_ldpc_pair own = SHARED < COUNT ? message<ROW>(SHARED) : 0;
        const ss_ldpc_pair old[] = {message<ROW>(I)...};
        /* The columns that no other thread is writing can be read before the barrier. */
        const ss_ldpc_pair early[] = {IS_AWAITED<ROW, I> ? 0 : *places[I]...};
        if (graph::template WAITS<ROW>)
            __syncthreads();
        const ss_ldpc_pair q[] = {
            ss_ldpc_subtract(IS_AWAITED<ROW, I> ? *places[I] : early[I], old[I])..., unbiased(own)};
        const ss_ldpc_check check(ss_ldpc_minima_of<COUNT>(q), args.offset, args.limit);
        const ss_ldpc_pair messages[] = {check.message(q[I])..., own};
        ((*places[I] = ss_ldpc_add(q[I], messages[I])), ...);
#pragma unroll
        for (int i = 0; i < SHARED; i += 2)
            word(graph::template FIRST_PAIR<ROW> + i / 2) = messages[i + 1] * 256 + messages[i];
        return SHARED < COUNT ? check.failures(q[SHARED]) : 0;
    }
};

/* The last iteration in which a check has failed: for the extension rows and then for the core, by
 * pair and half. */
using stamp_table = int[2][MAX_PAIRS][2];

/* Returns a bit for each half of a thread's pair in which no thread has found a failure. */
__device__ unsigned satisfied_halves(uint32_t failures, int iteration, int (&stamps)[2])
{
    for (int half = 0; half < 2; half++)
        if (failures >> (15 + 16 * half) & 1)
            atomicMax(&stamps[half], iteration);
    __syncthreads();
    return (stamps[0] < iteration) | (stamps[1] < iteration) << 1;
}

template <int GRAPH, int MAX_ROWS, int REGISTER_ROWS>
__global__ void __launch_bounds__(SS_LDPC_MAX_LIFTING, 1)
    layered_kernel(const __grid_constant__ kernel_args args)
{
    extern __shared__ __align__(16) char totals[];
    __shared__ stamp_table stamps;
    const ss_ldpc_decode_args &call = args.call;
    const int z = threadIdx.x / args.pairs, pair = threadIdx.x % args.pairs;
    const int block = 2 * (blockIdx.x * args.pairs + pair);
    unsigned active = ss_ldpc_is_wanted(&call, block) | ss_ldpc_is_wanted(&call, block + 1) << 1;
    if (z < 2)
        stamps[z][pair][0] = stamps[z][pair][1] = 0;
    if (!__syncthreads_or(active))
        return;
    decoder<GRAPH, MAX_ROWS, REGISTER_ROWS> d(args, totals, z, pair);
    d.load(call.soft_bits + int64_t{min(block, call.blocks - 1)} * call.pitch + z,
           call.soft_bits + int64_t{min(block + 1, call.blocks - 1)} * call.pitch + z);
    for (int iteration = 1;; iteration++) {
        const uint32_t failures = d.iterate(ss_ldpc_numbers<MAX_ROWS>{});
        unsigned ending = active;
        if (iteration == call.decoder.iterations) {
            __syncthreads();
        } else if (call.decoder.early_stop) {
            ending &= satisfied_halves(failures, iteration, stamps[0][pair]);
            const uint32_t core =
                ending ? d.core_failures(ss_ldpc_numbers<SS_LDPC_CORE_ROWS>{}) : 0;
            ending &= satisfied_halves(core, iteration, stamps[1][pair]);
        } else {
            __syncthreads();
            continue;
        }
#pragma unroll 1
        for (int half = 0; half < 2; half++)
            if (ending >> half & 1) {
                call.decisions[int64_t{block + half} * call.code.lifting + z] = d.decisions(half);
                if (z == 0)
                    call.iterations[block + half] = iteration;
            }
        active ^= ending;
        if (!__syncthreads_or(active))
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

struct kernel_choice {
    void (*kernel)(kernel_args);
    size_t thread_bytes; /* The shared memory that each thread needs. */
};

template <int GRAPH, int MAX_ROWS, int REGISTER_ROWS>
constexpr kernel_choice choice = {layered_kernel<GRAPH, MAX_ROWS, REGISTER_ROWS>,
                                  pitch_bytes(ss_ldpc_graph<GRAPH>::SHARED_COLUMNS) +
                                      sizeof(uint32_t) *
                                          decoder<GRAPH, MAX_ROWS, REGISTER_ROWS>::FAR_WORDS};

/* A kernel for fewer rows needs less memory, so more small CUDA blocks run at once. The registers
 * cannot hold all of base graph 1. Where shared memory cannot take the rest, the compiler leaves it
 * in local memory. */
kernel_choice choose_kernel(const ss_ldpc_code &code, size_t most_thread_bytes)
{
    if (code.graph == 2)
        return code.rows <= 14 ? choice<2, 14, 14> : choice<2, 42, 42>;
    const kernel_choice best = code.rows <= 24 ? choice<1, 24, 16> : choice<1, 46, 16>;
    return best.thread_bytes <= most_thread_bytes ? best : choice<1, 46, 46>;
}

} // namespace

ss_status ss_ldpc_decode_layered(ss_device *device, const ss_ldpc_decode_args &call, ss_error *err)
{
    const ss_ldpc_code &code = call.code;
    const int pairs = choose_pairs(code.lifting);
    const unsigned bit_bytes = pairs * pitch_bytes(ss_ldpc_shared_columns(&code));
    const ss_ldpc_pair offset = call.decoder.offset * SS_LDPC_BOTH;
    kernel_args args = {call,
                        pairs,
                        offset,
                        offset + SS_LDPC_LAYERED_LIMIT * SS_LDPC_BOTH,
                        0,
                        bit_bytes,
                        code.lifting * bit_bytes,
                        {}};
    for (int entry = 0; entry < code.row_starts[code.rows]; entry++)
        args.shifts[entry] = code.shifts[entry] * bit_bytes;
    const int threads = code.lifting * pairs;
    const kernel_choice chosen =
        choose_kernel(code, (ss_gpu_of(device)->shared_bytes - sizeof(stamp_table)) / threads);
    const size_t bytes = threads * chosen.thread_bytes;
    if (ss_gpu_allow_shared(chosen.kernel, bytes, err))
        return err->status;
    chosen.kernel<<<ss_ceil_div(call.blocks, 2L * pairs), threads, bytes, ss_gpu_stream(device)>>>(
        args);
    return ss_gpu_check_launch("decode by layered min-sum", err);
}
