/* The link engine on the GPU. */
#include "gpu/link/engine.h"

#include "gpu/common/box_muller.cuh"
#include "gpu/common/kernel.cuh"
#include "gpu/link/direct_route.cuh"

namespace
{

SS_LINK_KERNELS(SS_GPU_KERNEL)

/* An item is a pair of received resource elements. */
__device__ void receive_item(const ss_link_receive_args *args, uint32_t item)
{
    uint32_t number = item;
    const int m = ss_take_index(&number, args->slot.subcarriers / 2);
    const ss_link_symbol_place place = ss_link_symbol_place_of(&args->slot, number);
    const ss_random_bits draw = ss_link_noise_draw(args, place, m);
    ss_link_element_pair pair;
#pragma unroll
    for (int i = 0; i < 2; i++)
        pair.at[i] = ss_cscale_add(ss_gpu_box_muller(draw.v[2 * i], draw.v[2 * i + 1], args->noise),
                                   1, ss_link_clean_element(args, place, 2 * m + i));
    reinterpret_cast<ss_link_element_pair *>(args->received)[item] = pair;
}

SS_GPU_KERNEL(receive_pairs, ss_link_receive_args, receive_item)

ss_status receive(ss_device *device, const ss_link_receive_args *args, ss_error *err)
{
    const size_t rows = size_t{1} * args->realizations * args->slot.rx;
    return receive_pairs(device, args, rows * ss_link_slot_elements(&args->slot) / 2, err);
}

} // namespace

const ss_link_engine ss_gpu_link = {SS_LINK_KERNELS(SS_KERNEL_INITIALIZER) receive,
                                    ss_link_send_directly};
