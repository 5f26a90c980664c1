/* Streams a file through zlib. */
#ifndef RF_STORE_ZLIB_FILE_H
#define RF_STORE_ZLIB_FILE_H

#include "base/text.h"

typedef struct {
    bool (*take)(void *state, rf_span bytes, rf_error *error);
    void *state;
} rf_byte_sink;

/* `plain` sees the file as it is, and `packed` gets it as one zlib stream. */
bool rf_deflate_file(const char *path, rf_byte_sink plain, rf_byte_sink packed, rf_error *error);

/* Fails unless the file is exactly one whole zlib stream. */
bool rf_inflate_file(const char *path, rf_byte_sink plain, rf_error *error);

#endif
