/* The sorted names in a directory. */
#ifndef RF_IO_LISTING_H
#define RF_IO_LISTING_H

#include "base/error.h"

#include <stddef.h>

typedef struct {
    char **names;        /* sorted bytewise, without "." and ".." */
    bool *is_plain_file; /* false for a link too, and where the file system does not say */
    size_t count;
} rf_listing;

/* On failure the listing is empty. */
bool rf_listing_read(rf_listing *listing, const char *directory, rf_error *error);
void rf_listing_release(rf_listing *listing);

#endif
