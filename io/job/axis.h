/* The values of one swept parameter, from a list or a range. */
#pragma once

#include "io/job/job.h"
#include "io/job/values.h"

/* Fills the axis' values, count and range. */
ss_status ss_axis_read(const ss_converter *c, const config_setting_t *setting, ss_axis *axis);
