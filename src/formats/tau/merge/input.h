/* Reads the input records of a merge. Every record, and so every timestamp, passes through here. */
#ifndef RF_FORMATS_TAU_MERGE_INPUT_H
#define RF_FORMATS_TAU_MERGE_INPUT_H

#include "formats/tau/trace/files.h"

/*
 * As rf_tau_read_records(), opening `opened` if it is closed. Records that do not say whose they
 * are get the file's location, since after merging nothing else will tell.
 */
bool rf_tau_merge_read(const rf_tau_file *file, rf_file *opened, uint64_t first, size_t count,
                       rf_tau_record *records, rf_error *error);

/* Where the copy of the file with that number is. The caller frees it. */
char *rf_tau_merge_name_copy(const char *directory, size_t file);

/* Zeros, where a crashed node wrote nothing, are given this id, which no file can define. */
enum { RF_MERGE_HOLE = -1 };

/* Sorts by rank, then thread. */
static inline uint32_t rf_tau_merge_location(uint32_t rank, uint32_t thread)
{
    return rank << 16 | thread;
}

#endif
