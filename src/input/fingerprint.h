/* Tells whether files have changed, from their names, sizes and times alone. */
#ifndef RF_INPUT_FINGERPRINT_H
#define RF_INPUT_FINGERPRINT_H

#include "io/file_list.h"

/* All zeros if there are no files. It is the same wherever the files are moved to. */
typedef struct {
    uint64_t bytes;
    uint64_t shape; /* a hash of the names and sizes */
    uint64_t stamp; /* a hash of the names, sizes and times */
} rf_fingerprint;

/*
 * Of a directory's files, or of a file and those that belong to it, such as an OTF2 anchor's.
 * Leaves out hidden files, and the directory `ignored` unless that is NULL.
 */
rf_fingerprint rf_fingerprint_of(const char *path, const char *ignored);

/* Adds the same files to `files`, by their paths and without flags. */
void rf_fingerprint_list(const char *path, const char *ignored, rf_file_list *files);

#endif
