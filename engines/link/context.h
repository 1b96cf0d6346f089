/* The context is what every stage is given: the scenario, its tables and the chunk to work on. */
#pragma once

#include "engines/link/tables.h"

typedef struct {
    ss_link_engines engines;
    const ss_link_scenario *scenario;
    const ss_link_tables *tables;
    ss_link_chunk chunk;
    int transmission; /* It counts from 0. */
} ss_link_context;

static inline const ss_link_version *ss_link_version_of(const ss_link_context *context)
{
    return &context->tables->versions[context->scenario->versions[context->transmission]];
}

/* Makes a buffer hold `bytes` for each realization of the chunk. */
static inline ss_status ss_link_reserve(const ss_link_context *context, ss_buffer *buffer,
                                        size_t bytes, ss_error *err)
{
    return ss_buffer_reserve(context->engines.device, buffer, bytes * context->chunk.count, err);
}
