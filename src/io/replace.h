/*
 * Replaces a directory or several files, which one rename() cannot do, so that a kill leaves all of
 * the old or all of the new.
 */
#ifndef RF_IO_REPLACE_H
#define RF_IO_REPLACE_H

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const char *temporary; /* lies beside `path` */
    const char *path;
} rf_replacement;

/*
 * Puts one directory, or any number of files, in place. The caller removes whatever is left under
 * the temporaries' names. On a file system that has no atomic way, the old ones first step aside
 * to NAME.rankfold-old-*, where a kill would leave them; the last path is then the first to go and
 * the last to come.
 */
bool rf_replace_all(const rf_replacement *items, size_t count, rf_error *error);

/* Completes or undoes what killed processes were replacing in the directory of `path`. */
void rf_replace_recover(const char *path);

#endif
