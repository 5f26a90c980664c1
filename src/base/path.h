/* File names and directory listings. */
#ifndef RF_BASE_PATH_H
#define RF_BASE_PATH_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Points into `path`, after its last slash. */
const char *rf_path_base(const char *path);

/* The caller frees these. */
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
const char *rf_temporary_directory(void);

/* A word by which a shell starts this same program. The caller frees it. */
char *rf_own_program(void);

bool rf_path_exists(const char *path);
bool rf_path_is_directory(const char *path);

/* The size of a file, or 0 if there is none. */
uint64_t rf_path_bytes(const char *path);

/* True if both exist and `path` is `directory` itself or lies below it, links resolved. */
bool rf_path_is_within(const char *path, const char *directory);

/* As `mkdir -p`, of that directory or of the one that holds `path`. Several may try at once. */
bool rf_path_make_directories(const char *directory, rf_error *error);
bool rf_path_make_parents(const char *path, rf_error *error);

/* Removes a file or a whole tree, following no link. */
bool rf_path_remove(const char *path, rf_error *error);

typedef struct {
    char **names;        /* sorted bytewise, without "." and ".." */
    bool *is_plain_file; /* false for a link too, and where the file system does not say */
    size_t count;
} rf_listing;

/* On failure the listing is empty. */
bool rf_listing_read(rf_listing *listing, const char *directory, rf_error *error);
void rf_listing_release(rf_listing *listing);

#endif
