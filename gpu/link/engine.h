/* The back end of the `link` engine that runs on a CUDA GPU. */
#pragma once

#include "engines/link/engine.h"

SS_BEGIN_C

extern const ss_link_engine ss_gpu_link;

SS_END_C
