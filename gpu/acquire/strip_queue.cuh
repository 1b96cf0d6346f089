/* The queue through which the kernel of coherent_sum_sm90a.cu gets its inputs. One warpgroup copies
 * slices into shared memory, and the others read them at their own pace.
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
    static constexpr int LENGTH = 8;
    slice slices[LENGTH];
    /* Where the interval that ends in a slice starts in the slice before, and in this one. These
     * are byte offsets from `slices`. */
    int2 starts[LENGTH];
    ss_mbarrier filled[LENGTH], emptied[LENGTH];

    /* One thread calls this, before a barrier of the CUDA block. */
    __device__ void init(int readers)
    {
        for (int i = 0; i < LENGTH; i++) {
            filled[i].init(SS_WARPGROUP_SIZE + 1); /* Each thread's copies arrive, and `starts`. */
            emptied[i].init(readers);
        }
    }
};

/* A thread of the warpgroup that fills the queue. It copies VALUES values at a time, in one row. */
template <int VALUES> struct writer {
    static constexpr int ROW_THREADS = SS_WARPGROUP_SIZE / PERIODS;
    queue &to;
    int row, column;
    unsigned number = 0; /* The next slice. */

    __device__ writer(queue &to, int thread)
        : to(to), row(ss_gpu_keep_in_registers(thread / ROW_THREADS)),
          column(ss_gpu_keep_in_registers(thread % ROW_THREADS * VALUES))
    {
    }

    /* Starts the copies of the thread's row, of which `count` values lie from `from` on. */
    __device__ void copy_row(const __half2 *from, int count)
    {
        __half2 *into = &to.slices[number % queue::LENGTH][row][column];
#pragma unroll
        for (int i = 0; i < PITCH; i += ROW_THREADS * VALUES)
            ss_copy_async_if<VALUES * VALUE_BYTES>(i < count, into + i, from + i);
    }

    /* Puts all slices of a strip. Values beyond the end of the series are not copied, and reach
     * only code phases that are dropped. */
    __device__ void put_strip(const ss_acquire_sum_args &args, const __half2 *series, int strip,
                              double drift)
    {
        const int count = row < PERIODS ? slice_width(drift) - column : 0;
        int unshifted = row * args.grid.period + strip + column, shift_before = 0, leaving = 0;
#pragma unroll 1
        for (int k = 0; k <= args.grid.noncoherent; k++, number++) {
            const int shift = ss_acquire_code_shift(drift, k),
                      least = min(shift_before, shift) & -ALIGNMENT, from = unshifted + least;
            const int place = number % queue::LENGTH, origin = place * PERIODS * PITCH - least;
            to.emptied[place].wait(number / queue::LENGTH - 1);
            copy_row(ss_gpu_keep_in_registers(series + from),
                     min(count, static_cast<int>(args.length) - from));
            to.filled[place].arrive_after_copies();
            if (row == 0 && column == 0) {
                to.starts[place] = {leaving * VALUE_BYTES, (origin + shift_before) * VALUE_BYTES};
                to.filled[place].arrive();
            }
            leaving = origin + shift;
            shift_before = shift;
            unshifted += PERIODS * args.grid.period;
        }
    }
};

/* A lane of a warp that reads the queue. */
struct reader {
    queue &from;
    unsigned own;        /* The shared address of the lane's first value in the first slice. */
    unsigned number = 0; /* The first slice that the lane has not released. */
    unsigned leaving = 0, entering = 0; /* The same in the two slices of the open interval. */

    __device__ reader(queue &from, int row, int column)
        : from(from), own(ss_gpu_keep_in_registers(ss_shared_address(&from.slices[0][row][column])))
    {
    }

    /* Waits for the next coherent interval. A thread's copies arrive in order, so its second slice
     * vouches for the first. */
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
