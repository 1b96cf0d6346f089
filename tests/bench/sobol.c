/* Times the Sobol engine as it fills a buffer with points of 128 dimensions. On a GPU it also times
 * cuRAND. Usage: bench_sobol cpu|gpu [--quick] */
#include "tests/bench/report.h"
#include "tests/rig.h"

#include <omp.h>
#include <stdio.h>

#if SS_WITH_CUDA
#include <curand.h>
#endif

enum { DIMENSIONS = 128 };

typedef struct {
    test_rig rig;
    ss_sobol_spec spec;
    ss_sobol_block block;
    ss_buffer directions, values, moments;
    void *curand; /* The curandGenerator_t, in a build with CUDA. */
    ss_error err;
} bench;

static double values_per_second(bench *b, void (*work)(void *))
{
    return DIMENSIONS * (double)b->block.count / test_median_seconds(b->rig.device, work, b);
}

static void generate(void *context)
{
    bench *b = context;
    test_require(b->rig.sobol->generate(b->rig.device, &b->spec, &b->block, b->values.data,
                                        b->moments.data, &b->err),
                 &b->err);
}

#if SS_WITH_CUDA
#include <cuda_runtime_api.h>

static void generate_with_curand(void *context)
{
    bench *b = context;
    const size_t count = DIMENSIONS * b->block.count;
    const curandStatus_t status =
        b->spec.conversion == SS_SOBOL_UNIFORM_F32
            ? curandGenerateUniform(b->curand, b->values.data, count)
            : curandGenerateNormal(b->curand, b->values.data, count, 0, 1);
    if (status != CURAND_STATUS_SUCCESS || cudaDeviceSynchronize() != cudaSuccess)
        test_require(ss_fail(&b->err, "cuRAND failed to generate its points"), &b->err);
}

static void time_curand(bench *b, const char *name)
{
    curandGenerator_t generator;
    if (curandCreateGenerator(&generator, CURAND_RNG_QUASI_SOBOL32) ||
        curandSetQuasiRandomGeneratorDimensions(generator, DIMENSIONS))
        test_require(ss_fail(&b->err, "cuRAND failed to create a Sobol generator"), &b->err);
    b->curand = generator;
    char label[32];
    snprintf(label, sizeof label, "cuRAND, %s", name);
    bench_report(label, values_per_second(b, generate_with_curand), "values");
    curandDestroyGenerator(generator);
}
#endif

static void time_conversion(bench *b, const char *name, ss_sobol_conversion conversion, bool owen)
{
    b->spec = (ss_sobol_spec){.directions = b->directions.data,
                              .dimensions = DIMENSIONS,
                              .owen = owen,
                              .conversion = conversion,
                              .stddev = 1};
    bench_report(name, values_per_second(b, generate), "values");
#if SS_WITH_CUDA
    if (b->rig.device->type == SS_DEVICE_GPU && !owen &&
        ss_sobol_value_type(&b->spec) == SS_TYPE_F32)
        time_curand(b, name);
#endif
}

int main(int argc, char **argv)
{
    static ss_sobol_directions directions[DIMENSIONS];
    bench b = {.rig = test_rig_open(argc > 1 ? argv[1] : "cpu", omp_get_max_threads())};
    ss_device *device = b.rig.device;
    const int count = device->type == SS_DEVICE_GPU ? 1 << 23 : 1 << 20;
    b.block = (ss_sobol_block){.components = DIMENSIONS,
                               .count = bench_is_quick(argc, argv) ? 1 << 10 : count};
    ss_sobol_directions_joe_kuo(directions, DIMENSIONS);
    const size_t segments = DIMENSIONS * ss_sobol_segments(&b.block);
    test_require(ss_buffer_upload(device, &b.directions, directions, sizeof directions, &b.err),
                 &b.err);
    test_require(
        ss_buffer_reserve(device, &b.values, DIMENSIONS * b.block.count * sizeof(double), &b.err),
        &b.err);
    test_require(ss_buffer_reserve(device, &b.moments, segments * sizeof(ss_sobol_moments), &b.err),
                 &b.err);
    puts(device->kind);
    time_conversion(&b, "uniform", SS_SOBOL_UNIFORM_F32, false);
    time_conversion(&b, "uniform, owen", SS_SOBOL_UNIFORM_F32, true);
    time_conversion(&b, "uniform, double", SS_SOBOL_UNIFORM_F64, false);
    time_conversion(&b, "normal", SS_SOBOL_NORMAL_F32, false);
    ss_buffer_release(device, &b.directions);
    ss_buffer_release(device, &b.values);
    ss_buffer_release(device, &b.moments);
    device->close(device);
    return 0;
}
