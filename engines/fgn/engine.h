/* The engine for fractional Gaussian noise (fGn). It uses circulant embedding, which is also known
 * as the Davies-Harte method. docs/fgn.md gives the formulas.
 *
 * A path's increments are the first `length` values of the inverse FFT of a random Hermitian
 * spectrum of `size` bins. Bin k, for 0 < k < size / 2, is its amplitude times a complex normal of
 * unit power. Bins 0 and size / 2 are real: they take the two parts of one such normal, times
 * sqrt(2). Position j of the path's Philox sequence gives the normals of bins 2j and 2j + 1.
 *
 * Paths 2p and 2p + 1 form a pair. They are the real and imaginary parts of one complex
 * transform. */
#pragma once

#include "core/device.h"
#include "engines/fgn/covariance.h"
#include "math/complex.h"
#include "math/random.h"

/* The lag sum at lag k is the sum of x[i] x[i + k] over the increments x of some paths. The engine
 * computes lag sums in groups of this many lags. */
enum { SS_FGN_LAG_GROUP = 8 };

/* What the engine is asked to compute. */
typedef struct {
    double hurst;    /* The Hurst exponent H, between 0 and 1. */
    int length;      /* The number of steps in a path. */
    int size;        /* The size of the circulant and its FFTs, from ss_fgn_size(length). */
    int lags;        /* The number of lag sums: a multiple of SS_FGN_LAG_GROUP, or 0. */
    bool f64;        /* The transforms and samples are doubles instead of floats. */
    bool cumulative; /* The samples are the running sums of the increments. */
    double scale;    /* The factor on the samples. The lag sums are not scaled. */
    uint64_t seed;
} ss_fgn_spec;

/* A GPU can keep a transform in shared memory if its size is a power of two in this range. */
enum { SS_FGN_MIN_FUSED_SIZE = 512, SS_FGN_MAX_FUSED_SIZE = 16384 };

/* Returns the size of the circulant for paths of `length` steps. Any size of at least twice the
 * length gives the exact covariance. This is the least such size that is a multiple of 32 and has
 * no prime factor above 5, because those FFTs are fast. However, the least power of two is
 * preferred if it lies in the range above. */
SS_INLINE int ss_fgn_size(int length)
{
    int64_t best = INT64_MAX;
    for (int64_t fives = 32; fives < best; fives *= 5)
        for (int64_t odd = fives; odd < best; odd *= 3) {
            int64_t size = odd;
            while (size < 2 * (int64_t)length)
                size *= 2;
            best = ss_min(best, size);
            if (odd == 32 && size >= SS_FGN_MIN_FUSED_SIZE && size <= SS_FGN_MAX_FUSED_SIZE)
                return (int)size;
        }
    return (int)best;
}

/* Returns the size of one real number in the spec's precision. */
SS_INLINE size_t ss_fgn_real_bytes(const ss_fgn_spec *spec)
{
    return spec->f64 ? sizeof(double) : sizeof(float);
}

/* The consecutive paths that one call makes. A path's number selects its Philox sequence. */
typedef struct {
    uint64_t first;
    int count;
    /* If this is not 0, each group of so many paths gets its own lag sums, with the bits that a
     * call for that group alone would give. It and `first` must then be even. */
    int group;
    /* If this is not 0, the call stands for one call for each chunk of so many pairs, and the lag
     * sums get the bits of those calls. It then has no groups and no samples. */
    int chunk_pairs;
} ss_fgn_paths;

/* Returns the number of pairs that hold the paths. The first and the last may be only half used. */
SS_INLINE int ss_fgn_pairs(ss_fgn_paths paths)
{
    return ((int)(paths.first % 2) + paths.count + 1) / 2;
}

/* Returns the number of pairs in a group. Without groups, all pairs form one. */
SS_INLINE int ss_fgn_group_pairs(ss_fgn_paths paths)
{
    return paths.group ? paths.group / 2 : ss_fgn_pairs(paths);
}

/* Returns the index, among the call's paths, of the real (`part` 0) or imaginary (`part` 1) part of
 * a pair. It returns -1 if the call does not ask for that path. */
SS_INLINE int ss_fgn_path_row(ss_fgn_paths paths, int pair, int part)
{
    const int row = 2 * pair + part - (int)(paths.first % 2);
    return row < paths.count ? row : -1;
}

/* Returns the number of the path that is one part of a pair. In this form a compiler sees that both
 * numbers have the same high word, and computes Philox's first rounds once for the pair. */
SS_INLINE uint64_t ss_fgn_path_number(ss_fgn_paths paths, int pair, int part)
{
    return (paths.first / 2 + (uint32_t)pair) * 2 | (uint32_t)part;
}

/* Returns the random words of bins 2 position and 2 position + 1, for one path of a pair. */
SS_INLINE ss_random_bits ss_fgn_random_bits(uint64_t seed, ss_fgn_paths paths, int pair, int part,
                                            int position)
{
    return ss_random(seed, SS_RANDOM_FGN, ss_fgn_path_number(paths, pair, part),
                     (uint64_t)position);
}

/* Estimates the bytes of workspace that a generator holds for calls of up to `pairs` pairs. It
 * counts the amplitudes and the transforms, whose buffer also holds the circulant's row in f64. */
SS_INLINE double ss_fgn_workspace_bytes(const ss_fgn_spec *spec, int pairs)
{
    const double real_bytes = (double)ss_fgn_real_bytes(spec), size = spec->size;
    const double transforms = fmax(2 * real_bytes * pairs, 2.0 * sizeof(double)) * size;
    return transforms + real_bytes * size / 2;
}

/* A generator holds a back end's amplitudes, FFT plans and workspace. It can serve any spec after
 * any other. */
typedef struct ss_fgn_generator ss_fgn_generator;

typedef struct {
    /* Returns a new generator, or NULL after filling `err`. */
    ss_fgn_generator *(*create)(ss_device *device, ss_error *err);
    void (*destroy)(ss_fgn_generator *generator);
    /* Makes the paths, and writes them to samples[path][step] unless that is NULL. It adds their
     * lag sums to lag_sums[group][lag], which may be NULL if the spec has no lags. Both arrays lie
     * on the device. The number of pairs times the circulant's size must not exceed 2^29. */
    ss_status (*generate)(ss_fgn_generator *generator, const ss_fgn_spec *spec, ss_fgn_paths paths,
                          void *samples, double *lag_sums, ss_error *err);
    /* Says whether `generate` takes groups of paths for this spec. */
    bool (*takes_groups)(const ss_fgn_generator *generator, const ss_fgn_spec *spec);
    /* Returns the most chunks that one call of `generate` should stand for, which is at least 1. */
    int (*most_chunks)(const ss_fgn_generator *generator, const ss_fgn_spec *spec);
} ss_fgn_engine;

/* Says whether two specs have the same amplitudes, so that a generator can keep them. */
SS_INLINE bool ss_fgn_same_embedding(const ss_fgn_spec *a, const ss_fgn_spec *b)
{
    return a->hurst == b->hurst && a->size == b->size && a->f64 == b->f64;
}
