#include "core/sobol/directions.h"

#include <curand.h>
#include <string.h>

ss_status ss_directions_curand(ss_directions *directions, int count, ss_error *err)
{
    curandDirectionVectors64_t *vectors;
    unsigned long long *shifts;
    if (curandGetDirectionVectors64(&vectors, CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6) ||
        curandGetScrambleConstants64(&shifts))
        return ss_fail(err, "cuRAND did not give its scrambled direction vectors");
    for (int d = 0; d < count; d++) {
        memcpy(directions[d].vectors, vectors[d], sizeof directions[d].vectors);
        directions[d].shift = shifts[d];
    }
    return SS_OK;
}
