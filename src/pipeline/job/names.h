/* Lists of names, and the paths that a job makes of them. */
#ifndef RF_PIPELINE_JOB_NAMES_H
#define RF_PIPELINE_JOB_NAMES_H

#include "base/text.h"

/* All zeros is an empty list. It owns the strings. */
typedef struct {
    char **items;
    size_t count;
    size_t capacity;
} rf_names;

void rf_names_release(rf_names *names);
void rf_names_take(rf_names *names, char *name);

/*
 * `path` as seen from `directory`, with no "." or empty parts; "~/" is the home directory.
 * The caller frees it.
 */
char *rf_path_from(const char *directory, const char *path);

bool rf_path_has_part(const char *path, const char *part);

/* Creates the missing directories above `path`. */
bool rf_path_prepare(const char *path, rf_error *error);

#endif
