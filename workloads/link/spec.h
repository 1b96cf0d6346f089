/* Checks a point of the `link` workload, and puts it into the engine's terms. */
#pragma once

#include "engines/link/scenario.h"
#include "workloads/link/schema.h"

/* Fills the scenario, or refuses an impossible combination of parameters. */
ss_status ss_link_scenario_make(ss_link_scenario *scenario, const ss_link_params *params,
                                uint64_t seed, ss_error *err);

/* Gives only the sizes of the point's coding, which is much quicker. */
ss_status ss_link_transport_make(ss_link_transport *transport, const ss_link_params *params,
                                 ss_error *err);
