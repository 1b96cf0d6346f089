/* The direct route goes from codewords to soft bits without storing a slot. */
#pragma once

#include "engines/link/engine.h"

/* This is the engine's `send_directly`. */
ss_status ss_link_send_directly(ss_device *device, const ss_link_route *route, ss_error *err);
