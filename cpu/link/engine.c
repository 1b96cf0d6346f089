/* The link engine on the CPU. */
#include "cpu/link/engine.h"

#include "cpu/common/kernel.h"
#include "cpu/link/kernels.h"

SS_LINK_KERNELS(SS_CPU_KERNEL)

static ss_status receive(ss_device *device, const ss_link_receive_args *args, ss_error *err)
{
    (void)err;
    ss_link_receive_kernel *kernel = SS_SIMD_SELECT(device, ss_link_receive);
    const uint32_t symbols = args->realizations * args->slot.rx * args->slot.symbols;
#pragma omp parallel for num_threads(ss_cpu_threads(device))
    for (uint32_t number = 0; number < symbols; number++)
        kernel(args, number);
    return SS_OK;
}

const ss_link_engine ss_cpu_link = {SS_LINK_KERNELS(SS_KERNEL_INITIALIZER) receive, NULL};
