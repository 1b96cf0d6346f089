/* The back end of the `ldpc` engine that runs on this process's CPU threads. */
#pragma once

#include "engines/ldpc/engine.h"

extern const ss_ldpc_engine ss_cpu_ldpc;
