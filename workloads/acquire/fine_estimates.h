/* Interpolates the Doppler and the delay of a detected peak between the cells. */
#pragma once

#include "workloads/acquire/cfar.h"

/* Sets the peak's `fine_bin` and `fine_delay`. Its satellite must still be in the samples. */
ss_status ss_acquire_estimate_finely(ss_acquire_receiver *receiver,
                                     const ss_acquire_cfar_decision *decision,
                                     ss_acquire_peak *peak, ss_error *err);
