/* The draws of math/random.h, for kernels that spend much of their time on them. */
#pragma once

#include "math/random.h"

/* Philox's round keys for a seed. The host computes them and passes them as a kernel's parameters,
 * so they cost the kernel neither instructions nor registers. */
struct ss_gpu_philox {
    philox4x32_key_t keys[10];

    explicit ss_gpu_philox(uint64_t seed)
    {
        for (uint32_t round = 0; round < SS_COUNT(keys); round++)
            keys[round] = {{static_cast<uint32_t>(seed) + round * PHILOX_W32_0,
                            static_cast<uint32_t>(seed >> 32) + round * PHILOX_W32_1}};
    }

    /* Returns the same bits as ss_random. */
    __device__ ss_random_bits draw(ss_random_purpose purpose, uint64_t item,
                                   uint64_t position) const
    {
        ss_random_bits bits = ss_philox_counter(item, ss_random_position(purpose, position));
#pragma unroll
        for (const auto &key : keys) {
            const product a(bits.v[0], PHILOX_M4x32_0), b(bits.v[2], PHILOX_M4x32_1);
            bits = {{b.high ^ bits.v[1] ^ key.v[0], b.low, a.high ^ bits.v[3] ^ key.v[1], a.low}};
        }
        return bits;
    }

  private:
    /* A 64-bit product in one instruction. From C, the compiler often takes two. */
    struct product {
        uint32_t low, high;

        __device__ product(uint32_t a, uint32_t b) : low(), high()
        {
            asm("{ .reg .b64 wide; mul.wide.u32 wide, %2, %3; mov.b64 {%0, %1}, wide; }"
                : "=r"(low), "=r"(high)
                : "r"(a), "r"(b));
        }
    };
};
