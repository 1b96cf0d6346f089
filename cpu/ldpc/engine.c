/* The LDPC engine on the CPU. The threads share out the blocks. */
#include "cpu/ldpc/engine.h"

#include "cpu/common/kernel.h"
#include "cpu/ldpc/kernels.h"

#include <omp.h>

SS_LDPC_KERNELS(SS_CPU_KERNEL)

static ss_status decode(ss_device *device, const ss_ldpc_decode_args *args, ss_buffer *workspace,
                        ss_error *err)
{
    const bool layered = args->decoder.algorithm == SS_LDPC_LAYERED;
    ss_ldpc_kernel *kernel =
        layered ? SS_SIMD_SELECT(device, ss_ldpc_layered) : SS_SIMD_SELECT(device, ss_ldpc_bp);
    const size_t bytes = layered ? sizeof(ss_ldpc_layered_memory) : sizeof(ss_ldpc_bp_memory);
    const int group = layered ? ss_ldpc_cpu_group(args->code.lifting) : 1;
    if (ss_buffer_reserve(device, workspace, bytes * ss_cpu_threads(device), err))
        return err->status;
#pragma omp parallel for schedule(dynamic) num_threads(ss_cpu_threads(device))
    for (int first = 0; first < args->blocks; first += group)
        kernel(args, first, (char *)workspace->data + bytes * omp_get_thread_num());
    return SS_OK;
}

const ss_ldpc_engine ss_cpu_ldpc = {SS_LDPC_KERNELS(SS_KERNEL_INITIALIZER) decode};
