/* The files that a job reads. A stamp tells a run whether one has been written to since the job was
 * checked, and a fingerprint tells a later run whether its contents are the same. */
#pragma once

#include "core/workload.h"

/* A list that has each input once, in the order in which the points first name them. Initialise it
 * to {0}. */
typedef struct {
    ss_pool pool;
    ss_bytes list; /* An array of pointers to the entries, which are defined in inputs_entry.h. */
    void *by_path; /* A tsearch tree of the same entries. */
    /* The inputs of each point. It is NULL if no point has any. */
    struct ss_inputs_entry *(*of_point)[SS_MAX_INPUTS];
    uint64_t checks; /* How often ss_inputs_check_unchanged has been called. */
} ss_inputs;

/* Notes the files that one of the job's `points` reads. Each file is stamped when it is first
 * named. */
ss_status ss_inputs_add(ss_inputs *inputs, size_t point, size_t points, const ss_input_file *files,
                        int count, ss_error *err);
void ss_inputs_free(ss_inputs *inputs);

/* Says whether the path leads to one of the inputs, or to the metadata of one. */
bool ss_inputs_include(const ss_inputs *inputs, const char *path);

/* Says whether every file of `other` is one of the inputs. */
bool ss_inputs_contain(const ss_inputs *inputs, const ss_inputs *other);

/* Says whether no input has been written to since it was stamped. */
bool ss_inputs_are_unchanged(ss_inputs *inputs);

/* Fails if an input of these points has been written to, replaced or removed since it was stamped.
 * A write changes the stamp before the data, so whatever was read before this call is as it was
 * then. */
ss_status ss_inputs_check_unchanged(ss_inputs *inputs, size_t first_point, size_t points,
                                    ss_error *err);

/* The fingerprint of a job's inputs is three texts, each with a line for each input. */
typedef struct {
    /* The file's size, the hash of its metadata, and a hash of its first and last MiB. */
    const char *ends;
    /* A hash of what lies between those. Up to 64 MiB of it is read, in evenly spaced blocks. This
     * is NULL in a result of release 1.0. */
    const char *middles;
    /* The modification time of a file of which `middles` covers only a part, or else 0. It is NULL
     * with `middles`. */
    const char *times;
} ss_inputs_fingerprint;

/* Reads the inputs for their fingerprint, whose texts live as long as `inputs`. */
ss_status ss_inputs_read_fingerprint(ss_inputs *inputs, ss_inputs_fingerprint *fingerprint,
                                     ss_error *err);

/* Refuses a fingerprint that differs from another one. The message names the input and says what
 * has changed. */
ss_status ss_inputs_compare(const ss_inputs *inputs, const ss_inputs_fingerprint *own,
                            const ss_inputs_fingerprint *other, ss_error *err);

/* Returns an input that has the size and the ends of one in the other fingerprint, but may have
 * been edited where nothing was hashed, or NULL if there is none. The inputs' own fingerprint must
 * have been read. */
const char *ss_inputs_find_doubtful(const ss_inputs *inputs, const ss_inputs_fingerprint *other);

/* Returns one checksum of the fingerprints of a point's inputs, which must have been read. It is 0
 * for a point without inputs. Without `middles`, it equals the checksum of an `ends` text of those
 * inputs. */
uint64_t ss_inputs_point_checksum(const ss_inputs *inputs, size_t point, bool middles);
uint64_t ss_inputs_ends_checksum(const char *ends);

/* Says whether the file has the size and the ends of one of the inputs in such a text. */
bool ss_inputs_ends_include(const char *ends, const char *path);
