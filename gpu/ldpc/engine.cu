/* The LDPC engine on the GPU. */
#include "gpu/ldpc/engine.h"

#include "gpu/common/kernel.cuh"
#include "gpu/ldpc/decoders.cuh"

namespace
{

SS_LDPC_KERNELS(SS_GPU_KERNEL)

ss_status decode(ss_device *device, const ss_ldpc_decode_args *args, ss_buffer *workspace,
                 ss_error *err)
{
    return args->decoder.algorithm == SS_LDPC_LAYERED
               ? ss_ldpc_decode_layered(device, *args, err)
               : ss_ldpc_decode_bp(device, *args, workspace, err);
}

} // namespace

const ss_ldpc_engine ss_gpu_ldpc = {SS_LDPC_KERNELS(SS_KERNEL_INITIALIZER) decode};
