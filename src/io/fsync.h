/* Makes an output survive a crash, before its inputs are deleted. */
#ifndef RF_IO_FSYNC_H
#define RF_IO_FSYNC_H

#include "base/error.h"

/*
 * Writes a file or a whole tree through to the disk. Its pages are dropped from the cache, so that
 * whoever reads it next sees what was stored.
 */
bool rf_sync_content(const char *path, rf_error *error);

/* Does the same for the directory entry that names it. */
bool rf_sync_name(const char *path, rf_error *error);

#endif
