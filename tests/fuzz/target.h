/* What a fuzz target defines, and how it reports a broken property. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SS_FUZZ_TRIED = 0, SS_FUZZ_SKIPPED = -1 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* It aborts, as that makes libFuzzer keep the input. */
#define SS_FUZZ_REQUIRE(condition, detail)                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not %s: %s\n", __FILE__, __LINE__, #condition, detail);        \
            abort();                                                                               \
        }                                                                                          \
    } while (0)
