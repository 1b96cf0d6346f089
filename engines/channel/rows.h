/* Kernels that read rows of complex samples, which may be a caller's own. They scale the samples or
 * measure their level. */
#pragma once

#include "engines/channel/span.h"
#include "math/fixed_sum.h"

/* Rows of complex samples in device memory, which need only be aligned like their real parts. */
typedef struct {
    const void *parts; /* The real and the imaginary part of each sample in turn. */
    bool f64;          /* The parts are doubles, and otherwise floats. */
    int rows, count;   /* The number of rows, and of samples in each. */
    int64_t pitch;     /* The samples from the start of one row to that of the next. */
} ss_channel_rows;

/* Returns a sample, rounded to single precision. */
SS_INLINE ss_complex ss_channel_rows_sample(const ss_channel_rows *rows, uint32_t row, int at)
{
    const size_t part = 2 * ((size_t)row * (size_t)rows->pitch + (size_t)at);
    if (rows->f64) {
        const double *parts = (const double *)rows->parts + part;
        return ss_complex_of((float)parts[0], (float)parts[1]);
    }
    const float *parts = (const float *)rows->parts + part;
    return ss_complex_of(parts[0], parts[1]);
}

/* The arguments of the `scale_rows` kernel. An item is a sample of `to`. */
typedef struct {
    ss_channel_rows from;
    float gain;
    int count;      /* The length of a scaled row. Zeros follow the samples of `from`. */
    ss_complex *to; /* The scaled rows, without gaps. */
} ss_channel_scale_args;

SS_INLINE void ss_channel_scale_item(const ss_channel_scale_args *args, uint32_t item)
{
    uint32_t row = item;
    const int at = ss_take_index(&row, args->count);
    args->to[item] = at < args->from.count
                         ? ss_cscale(ss_channel_rows_sample(&args->from, row, at), args->gain)
                         : ss_complex_of(0, 0);
}

/* A row is measured in runs of up to SS_CHANNEL_RUN_SAMPLES samples, and each run is summed in
 * order. So a run's level depends on neither the threads nor the other rows. The runs of a group
 * are interleaved, so that neighbouring threads touch neighbouring memory. */
enum {
    SS_CHANNEL_RUN_SAMPLES = 256,
    SS_CHANNEL_GROUP_RUNS = 8,
    SS_CHANNEL_GROUP_SAMPLES = SS_CHANNEL_GROUP_RUNS * SS_CHANNEL_RUN_SAMPLES
};

/* Returns the number of runs in a row of `count` samples. */
SS_INLINE int ss_channel_row_runs(int count)
{
    return (count + SS_CHANNEL_RUN_SAMPLES - 1) / SS_CHANNEL_RUN_SAMPLES;
}

SS_INLINE size_t ss_channel_runs(const ss_channel_rows *rows)
{
    return (size_t)rows->rows * (size_t)ss_channel_row_runs(rows->count);
}

typedef struct {
    double energy; /* The sum of |sample|^2, which is finite only if every sample is. */
    double peak;   /* The largest magnitude of a real or an imaginary part. */
} ss_channel_level;

/* Returns the level of a run, which is numbered as [row][run]. */
SS_INLINE ss_channel_level ss_channel_run_level(const ss_channel_rows *rows, uint32_t run)
{
    uint32_t row = run;
    const int in_row = ss_take_index(&row, ss_channel_row_runs(rows->count));
    const int first = in_row / SS_CHANNEL_GROUP_RUNS * SS_CHANNEL_GROUP_SAMPLES;
    const int count = (int)ss_min(SS_CHANNEL_GROUP_SAMPLES, rows->count - first);
    const int stride = ss_channel_row_runs(count);
    double energy = 0;
    float peak = 0;
    for (int i = in_row % SS_CHANNEL_GROUP_RUNS; i < count; i += stride) {
        const ss_complex z = ss_channel_rows_sample(rows, row, first + i);
        const float larger = fabsf(z.re) > fabsf(z.im) ? fabsf(z.re) : fabsf(z.im);
        energy += (double)z.re * z.re + (double)z.im * z.im;
        peak = larger > peak ? larger : peak;
    }
    const ss_channel_level level = {energy, peak};
    return level;
}

/* The arguments of the `measure_runs` kernel. An item is a run. */
typedef struct {
    ss_channel_rows rows;
    ss_channel_level *levels; /* The output, as [row][run]. */
} ss_channel_measure_args;

SS_INLINE void ss_channel_measure_item(const ss_channel_measure_args *args, uint32_t item)
{
    args->levels[item] = ss_channel_run_level(&args->rows, item);
}

/* The arguments of the `add_energy` kernel, which adds the rows' energy times `scale` to a sum. An
 * item is a run. */
typedef struct {
    ss_channel_rows rows;
    double scale;
    ss_fixed_sum *sum;
} ss_channel_energy_args;

SS_INLINE void ss_channel_energy_item(const ss_channel_energy_args *args, uint32_t item)
{
    const double energy = ss_channel_run_level(&args->rows, item).energy;
    ss_fixed_sum_add(args->sum, ss_fixed_sum_of(energy * args->scale));
}
