/* The queue through which the kernel of coherent_sum_sm90a.cu gets its inputs. The warps of one
 * warpgroup alternately copy slices into shared memory, and the other warps read them at their
 * own pace.
 *
 * A strip is 64 neighbouring code phases of a series, and slice k is the strip's values in the code
 * periods of coherent interval k. The sums of interval k read slices k and k + 1, with the code
 * shift of interval k. So a slice is wider than its strip, to serve two code shifts. */
#pragma once

#include "gpu/acquire/coherent_sum.cuh"
#include "gpu/common/hopper.cuh"

namespace ss_acquire_strips
{

constexpr int PERIODS = 20, STRIP = 64;
/* The most values in a row of a slice. Rows that lie 5 apart then start 8 banks apart. */
constexpr int PITCH = 88;
constexpr int ALIGNMENT = 4; /* The values in 16 bytes, which is the widest asynchronous copy. */

constexpr int VALUE_BYTES = sizeof(__half2);

using slice = __half2[PERIODS][PITCH];

/* Returns the values in a row of a slice, for a code drift in samples. */
inline __host__ __device__ int slice_width(double drift)
{
    return STRIP + ALIGNMENT - 1 + static_cast<int>(ceil(fabs(drift)));
}

/* Slices are numbered in the order in which they pass through the queue, and slice n lies at place
 * n % LENGTH. */
struct queue {
    /* This is a multiple of the writing warps, so one warp fills each place and cannot miss a
     * phase. */
    static constexpr int LENGTH = 2 * SS_WARPGROUP_WARPS;
    slice slices[LENGTH];
    /* Where the interval that ends in a slice starts in the slice before, and in this one. These
     * are byte offsets from `slices`. */
    int2 starts[LENGTH];
    ss_mbarrier filled[LENGTH], emptied[LENGTH];

    /* One thread calls this, before a barrier of the CUDA block. */
    __device__ void init(int readers)
    {
        for (int i = 0; i < LENGTH; i++) {
            /* Each lane arrives when its copies finish, and lane 0 again after writing `starts`. */
            filled[i].init(SS_WARP_SIZE + 1);
            emptied[i].init(readers);
        }
    }
};

/* A lane of a warp that fills the queue. It copies VALUES values at a time. */
template <int VALUES> struct writer {
    queue &to;
    unsigned first = 0; /* The first slice of the next strip. */

    /* Starts the copies of `width` values in each row, from series[start] on. Values beyond the end
     * of the series are not copied, and reach only code phases that are dropped. */
    static __device__ void copy(const ss_acquire_sum_args &args, const __half2 *series, int start,
                                int width, slice &into)
    {
#pragma unroll 1
        for (int column = threadIdx.x * VALUES; column < width; column += SS_WARP_SIZE * VALUES) {
            const __half2 *from = ss_gpu_keep_in_registers(series + start + column);
            const int remaining = static_cast<int>(args.length) - start - column;
#pragma unroll
            for (int row = 0; row < PERIODS; row++)
                ss_copy_async_if<VALUES * VALUE_BYTES>(row * args.grid.period < remaining,
                                                       &into[row][column],
                                                       from + row * args.grid.period);
        }
    }

    /* Returns the byte offset at which a code shift finds the strip, in a slice that starts at the
     * shift `least`. */
    static __device__ int start_in(unsigned number, int least, int shift)
    {
        return static_cast<int>(number % queue::LENGTH * sizeof(slice)) +
               (shift - least) * VALUE_BYTES;
    }

    /* Puts the warp's share of the slices of a strip. Warp w fills those whose number is w
     * modulo 4. */
    __device__ void put_strip(const ss_acquire_sum_args &args, const __half2 *series,
                              int strip_begin, double drift)
    {
        /* A slice starts at the lesser of its two code shifts, rounded down to 16 bytes. */
        const auto least_of = [](int a, int b) { return min(a, b) & -ALIGNMENT; };
        const auto shift_of = [=](int k) { return ss_acquire_code_shift(drift, max(k, 0)); };
#pragma unroll 1
        for (int k = (threadIdx.y - first) % SS_WARPGROUP_WARPS; k <= args.grid.noncoherent;
             k += SS_WARPGROUP_WARPS) {
            const unsigned number = first + k, place = number % queue::LENGTH;
            const int shift = shift_of(k - 1), least = least_of(shift, shift_of(k));
            to.emptied[place].wait(number / queue::LENGTH - 1);
            copy(args, series, k * PERIODS * args.grid.period + strip_begin + least,
                 slice_width(drift), to.slices[place]);
            to.filled[place].arrive_after_copies();
            if (threadIdx.x == 0) {
                to.starts[place] = {start_in(number - 1, least_of(shift_of(k - 2), shift), shift),
                                    start_in(number, least, shift)};
                to.filled[place].arrive();
            }
        }
        first += args.grid.noncoherent + 1;
    }
};

/* A lane of a warp that reads the queue. */
struct reader {
    queue &from;
    unsigned own;        /* The shared address of the lane's first value in the first slice. */
    unsigned number = 0; /* The first slice that the lane has not released. */
    /* The shared addresses of the lane's first value in the open interval's two slices. */
    unsigned leaving = 0, entering = 0;

    __device__ reader(queue &from, int row, int column)
        : from(from), own(ss_gpu_keep_in_registers(ss_shared_address(&from.slices[0][row][column])))
    {
    }

    /* Waits for the first coherent interval of a strip. */
    __device__ void start_strip()
    {
        from.filled[number % queue::LENGTH].wait(number / queue::LENGTH);
        open();
    }

    /* Waits for the second slice of the next coherent interval. */
    __device__ void open()
    {
        const unsigned place = (number + 1) % queue::LENGTH;
        from.filled[place].wait((number + 1) / queue::LENGTH);
        const int2 starts = from.starts[place];
        leaving = own + starts.x;
        entering = own + starts.y;
    }

    /* Returns the values that lie `row` rows below the lane's first, and `distance` columns from
     * those, in both slices. */
    __device__ uint4 values(int row, int distance) const
    {
        const auto at = [=](unsigned first, int column) {
            return static_cast<const unsigned *>(
                __cvta_shared_to_generic(first))[row * PITCH + column];
        };
        return {at(leaving, 0), at(leaving, distance), at(entering, 0), at(entering, distance)};
    }

    /* Releases the first slice of the open interval. After a strip's last interval, a second call
     * releases its last slice. */
    __device__ void release()
    {
        from.emptied[number++ % queue::LENGTH].arrive();
    }
};

} // namespace ss_acquire_strips
