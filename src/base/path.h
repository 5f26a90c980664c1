/* File names and directory listings. */
#ifndef RF_BASE_PATH_H
#define RF_BASE_PATH_H

#include "base/error.h"

#include <stddef.h>

/* Points into `path`, after its last slash. */
const char *rf_path_base(const char *path);

/* The caller frees these. */
char *rf_path_join(const char *directory, const char *name);
char *rf_path_directory(const char *path);
char *rf_path_beside(const char *path, const char *name);

bool rf_path_exists(const char *path);
bool rf_path_is_directory(const char *path);

/* True if both exist and `path` is `directory` itself or lies below it, links resolved. */
bool rf_path_is_within(const char *path, const char *directory);

/* Removes a file or a whole tree, following no link. */
bool rf_path_remove(const char *path, rf_error *error);

typedef struct {
    char **names; /* sorted bytewise, without "." and ".." */
    size_t count;
} rf_listing;

bool rf_listing_read(rf_listing *listing, const char *directory, rf_error *error);
void rf_listing_release(rf_listing *listing);

#endif
