/* Streams a file through zlib. */
#ifndef RF_STORE_ZLIB_FILE_H
#define RF_STORE_ZLIB_FILE_H

#include "base/text.h"

typedef struct {
    bool (*take)(void *state, rf_span bytes, rf_error *error);
    void *state;
} rf_byte_sink;

/*
 * Reads a file once, and passes its bytes to `plain` and the same bytes as one zlib stream to
 * `packed`.
 */
bool rf_zlib_file_deflate(const char *path, rf_byte_sink plain, rf_byte_sink packed,
                          rf_error *error);

/*
 * Passes the inflated bytes to `plain`. It fails unless the file is exactly one whole zlib stream.
 */
bool rf_zlib_file_inflate(const char *path, rf_byte_sink plain, rf_error *error);

#endif
