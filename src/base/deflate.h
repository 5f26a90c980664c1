/* Fast zlib streams, through libdeflate where the build has it. */
#ifndef RF_BASE_DEFLATE_H
#define RF_BASE_DEFLATE_H

#include "base/buffer.h"

typedef struct rf_deflater rf_deflater;

rf_deflater *rf_deflater_create(void);
void rf_deflater_destroy(rf_deflater *deflater);

/*
 * Appends one zlib stream of `data`, which must be under 2 GiB. Its first `stored` bytes are
 * copied as they are: compressing noise takes most of the time and gains nothing.
 */
void rf_deflate(rf_deflater *deflater, rf_span data, size_t stored, rf_buffer *out);

#endif
