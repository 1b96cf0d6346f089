/* What the benchmarks of the engines share: the form of their lines, which run.py reads. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Prints the rate of the work called `name`, which has no colon. `items` names what is counted. */
static inline void bench_report(const char *name, double per_second, const char *items)
{
    printf("%s: %.4g %s/s\n", name, per_second, items);
}

/* Returns whether the last argument is --quick, which asks for sizes too small to mean anything. */
static inline bool bench_is_quick(int argc, char **argv)
{
    return strcmp(argv[argc - 1], "--quick") == 0;
}
