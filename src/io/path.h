/* Builds, examines and removes paths. */
#ifndef RF_IO_PATH_H
#define RF_IO_PATH_H

#include "base/error.h"
#include "io/listing.h"

#include <stddef.h>
#include <stdint.h>

/* Points into `path`, after its last slash. */
const char *rf_path_base(const char *path);

/* These build paths, which the caller frees. The last gives `name` in the directory of `path`. */
char *rf_path_join(const char *directory, const char *name);
char *rf_path_directory(const char *path);
char *rf_path_beside(const char *path, const char *name);

/*
 * `path` as seen from `directory`, with no "." or empty parts; "~/" is the home directory.
 * The caller frees it.
 */
char *rf_path_from(const char *directory, const char *path);

bool rf_path_has_part(const char *path, const char *part);

/* A pattern for glob() that matches only this path. The caller frees it. */
char *rf_path_escape_wildcards(const char *path);

/* $TMPDIR, or /tmp. */
const char *rf_path_temporary_directory(void);

/* Returns a word with which a shell starts this same program. The caller frees it. */
char *rf_path_own_program(void);

bool rf_path_exists(const char *path);
bool rf_path_is_directory(const char *path);

/* The size of a file, or 0 if there is none. */
uint64_t rf_path_bytes(const char *path);

/* True if both exist and `path` is `directory` itself or lies below it, links resolved. */
bool rf_path_is_within(const char *path, const char *directory);

/*
 * These create that directory, or the one that holds `path`, as `mkdir -p` does. Several processes
 * may call them at once.
 */
bool rf_path_make_directories(const char *directory, rf_error *error);
bool rf_path_make_parents(const char *path, rf_error *error);

/* Removes a file or a whole tree, following no link. */
bool rf_path_remove(const char *path, rf_error *error);

#endif
