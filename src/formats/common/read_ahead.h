/*
 * Reading many small files in turn waits for the disk once for each. Naming the next ones to the
 * kernel lets those waits overlap.
 */
#ifndef RF_FORMATS_COMMON_READ_AHEAD_H
#define RF_FORMATS_COMMON_READ_AHEAD_H

#include "comm/partition.h"

/* All zeros is the start. */
typedef struct {
    size_t end;       /* of the files considered so far */
    long disk_blocks; /* that this process had read by then */
} rf_read_ahead;

/*
 * Returns the unread files that should be announced now. That is none for as long as all files come
 * from the cache.
 */
rf_partition rf_read_ahead_due(rf_read_ahead *state, rf_partition unread);

/* Asks for the start of a file, without waiting for it. A fault is left for the reader to find. */
void rf_read_ahead_announce(const char *path);

#endif
