/* The two members of ss_channel_engine that make OFDM in one kernel. */
#pragma once

#include "core/device.h"
#include "engines/channel/waveform.h"

bool ss_channel_can_fuse_ofdm(const ss_device *device, int fft_size);
ss_status ss_channel_make_ofdm(ss_device *device, const ss_channel_span *symbols,
                               const ss_channel_prefix_args *args, ss_error *err);
