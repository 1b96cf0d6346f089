/* A thread takes the same pair of resource elements in several realizations, which so share its
 * indices and its part of the tables. */
#include "gpu/link/direct_route.cuh"

#include "gpu/common/box_muller.cuh"
#include "gpu/common/runtime.cuh"

namespace
{

constexpr int THREADS = 256, REALIZATIONS = 8;

/* The soft bits of a QAM symbol, aligned for the widest stores that suit all symbols. */
template <int ORDER> struct alignas(ORDER % 8 == 0 ? 16 : ORDER % 4 == 0 ? 8 : 4) soft_symbol {
    ss_link_soft_pair pairs[ORDER / 2];
};

/* ORDER is the number of bits in a QAM symbol. */
template <int ORDER> struct element_pair {
    const ss_link_route &route;
    int first; /* The number of the first among the coded resource elements. */
    int count; /* The second may lie beyond them. */
    int symbol, m;
    uint32_t scrambler, places[2][ORDER];

    __device__ element_pair(const ss_link_route &route, int number)
        : route(route), first(2 * number), count(min(2, route.demap.coded_elements - first))
    {
        const ss_link_slot &slot = route.map.slot;
        symbol = slot.data_symbols[first / slot.subcarriers];
        m = first % slot.subcarriers / 2;
        scrambler = ss_bits_word(slot.scrambler, first * ORDER);
#pragma unroll
        for (int i = 0; i < 2 * ORDER; i++)
            places[i / ORDER][i % ORDER] =
                route.map.places[min(first * ORDER + i, slot.coded_bits - 1)];
    }

    __device__ ss_complex sent(uint32_t realization, int i) const
    {
        const uint32_t *codewords = route.map.codewords + realization * route.map.pitch;
        uint32_t bits = scrambler >> i * ORDER;
#pragma unroll
        for (int bit = 0; bit < ORDER; bit++)
            bits ^= ss_bits_at(codewords, places[i][bit]) << bit;
        return ss_link_qam_symbol(bits, ORDER);
    }

    /* Combines the antennas at the maximum ratio, which for one layer equals LMMSE. */
    __device__ void run(uint32_t realization) const
    {
        const ss_link_receive_args &receive = route.receive;
        const ss_complex x[] = {sent(realization, 0), sent(realization, 1)};
        ss_complex sums[2] = {};
        float powers[2] = {};
#pragma unroll 1
        for (int antenna = 0; antenna < receive.slot.rx; antenna++) {
            const ss_random_bits draw =
                ss_link_noise_draw(&receive, {realization, antenna, symbol}, m);
            ss_link_element_pair h = {{{1, 0}, {1, 0}}};
            if (receive.response.values)
                h = reinterpret_cast<const ss_link_element_pair *>(
                    receive.response.values)[(realization * receive.slot.rx + antenna) *
                                                 (receive.slot.subcarriers / 2) +
                                             m];
#pragma unroll
            for (int i = 0; i < 2; i++) {
                const ss_complex noise =
                    ss_gpu_box_muller(draw.v[2 * i], draw.v[2 * i + 1], receive.noise);
                sums[i] = ss_cmul_add(ss_conj(h.at[i]), ss_cmul_add(h.at[i], x[i], noise), sums[i]);
                powers[i] += h.at[i].re * h.at[i].re + h.at[i].im * h.at[i].im;
            }
        }
        const float gain = 1 / route.demap.noise_power;
        auto *symbols = reinterpret_cast<soft_symbol<ORDER> *>(route.demap.soft_bits) +
                        (realization * route.demap.coded_elements + first);
#pragma unroll
        for (int i = 0; i < 2; i++) {
            soft_symbol<ORDER> soft;
            ss_link_demap_symbol(ss_cscale(sums[i], gain), powers[i] * gain, ORDER,
                                 scrambler >> i * ORDER, soft.pairs);
            if (i < count)
                symbols[i] = soft;
        }
    }
};

template <int ORDER>
__global__ void __launch_bounds__(THREADS)
    direct_kernel(const __grid_constant__ ss_link_route route, int pairs)
{
    uint32_t group = blockIdx.x * THREADS + threadIdx.x;
    const element_pair<ORDER> pair(route, ss_take_index(&group, pairs));
    const uint32_t end =
        min((group + 1) * REALIZATIONS, static_cast<uint32_t>(route.receive.realizations));
#pragma unroll 2
    for (uint32_t realization = group * REALIZATIONS; realization < end; realization++)
        pair.run(realization);
}

} // namespace

ss_status ss_link_send_directly(ss_device *device, const ss_link_route *route, ss_error *err)
{
    const int order = route->map.slot.bits_per_symbol,
              pairs = ss_ceil_div(route->demap.coded_elements, 2);
    const auto kernel = order == 2   ? direct_kernel<2>
                        : order == 4 ? direct_kernel<4>
                        : order == 6 ? direct_kernel<6>
                                     : direct_kernel<8>;
    const int64_t items = pairs * ss_ceil_div(route->receive.realizations, REALIZATIONS);
    kernel<<<ss_ceil_div(items, THREADS), THREADS, 0, ss_gpu_stream(device)>>>(*route, pairs);
    return ss_gpu_check_launch("send the slots", err);
}
