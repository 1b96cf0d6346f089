/* What every rank does: tasks, until it gets an empty one. */
#pragma once

#include "app/run/unit.h"

/* A failure is reported to the coordinator, which then stops the other ranks. */
ss_status ss_worker_run(const ss_worker *worker, ss_error *err);
