/* The back end of the `link` engine that runs on this process's CPU threads. */
#pragma once

#include "engines/link/engine.h"

extern const ss_link_engine ss_cpu_link;
