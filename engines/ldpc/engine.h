/* The LDPC engine encodes and decodes batches of code blocks of one code. Start with code.h. */
#pragma once

#include "engines/ldpc/decoder.h"
#include "engines/ldpc/encoder.h"

SS_BEGIN_C

/* These kernels are written once for both devices, as core/kernel.h describes. */
#define SS_LDPC_KERNELS(X)                                                                         \
    X(spread, ss_ldpc_encode_args, ss_ldpc_spread_item)                                            \
    X(add_parity, ss_ldpc_encode_args, ss_ldpc_parity_item)

typedef struct {
    SS_LDPC_KERNELS(SS_KERNEL_MEMBER)
    /* Decodes the blocks. It grows `workspace` as it needs, whatever the number of blocks. */
    ss_status (*decode)(ss_device *device, const ss_ldpc_decode_args *args, ss_buffer *workspace,
                        ss_error *err);
} ss_ldpc_engine;

/* Fills `args->codewords`. It sets `args->parities` itself. */
ss_status ss_ldpc_encode(const ss_ldpc_engine *engine, ss_device *device, ss_ldpc_encode_args *args,
                         ss_error *err);

SS_END_C
