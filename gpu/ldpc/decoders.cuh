/* The GPU's two LDPC decoders. */
#pragma once

#include "engines/ldpc/decoder.h"
#include "gpu/common/runtime.cuh"

ss_status ss_ldpc_decode_layered(ss_device *device, const ss_ldpc_decode_args &call, ss_error *err);

/* `messages` receives the messages of the blocks that are being decoded. */
ss_status ss_ldpc_decode_bp(ss_device *device, const ss_ldpc_decode_args &args, ss_buffer *messages,
                            ss_error *err);
