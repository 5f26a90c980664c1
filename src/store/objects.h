/* Summaries, zlib-packed and named by the SHA-256 of their unpacked bytes. */
#ifndef RF_STORE_OBJECTS_H
#define RF_STORE_OBJECTS_H

#include "store/digest.h"
#include "store/store.h"

/* Returns the path of an object, which the caller frees. */
char *rf_object_path(const rf_store *store, const char *object);

/* The store must be locked. Storing a file again repairs a damaged object. */
bool rf_object_store(const rf_store *store, const char *path, rf_digest *object, rf_error *error);

/* Unpacks to a new file, checking the hash. With `path` NULL it only checks. */
bool rf_object_extract(const rf_store *store, const char *object, const char *path,
                       rf_error *error);

#endif
