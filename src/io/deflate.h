/* Fast zlib streams, through libdeflate where the build has it. */
#ifndef RF_IO_DEFLATE_H
#define RF_IO_DEFLATE_H

#include "base/buffer.h"

typedef struct rf_deflater rf_deflater;

rf_deflater *rf_deflater_create(void);
void rf_deflater_destroy(rf_deflater *deflater);

/* Appends one zlib stream of `data`, which must be under 2 GiB. */
void rf_deflate(rf_deflater *deflater, rf_span data, rf_buffer *out);

/*
 * These do the same in two steps. Between them, the caller appends its own deflate blocks for the
 * first `done` bytes.
 */
void rf_deflate_begin(rf_buffer *out);
void rf_deflate_finish(rf_deflater *deflater, rf_span data, size_t done, rf_buffer *out);

#endif
