/* The back end of the `ldpc` engine that runs on a CUDA GPU. */
#pragma once

#include "engines/ldpc/engine.h"

SS_BEGIN_C

extern const ss_ldpc_engine ss_gpu_ldpc;

SS_END_C
