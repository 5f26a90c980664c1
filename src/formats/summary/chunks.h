/*
 * Encodes chunks as HDF5's shuffle and deflate filters would, so that all processes can take part
 * in compressing.
 */
#ifndef RF_FORMATS_SUMMARY_CHUNKS_H
#define RF_FORMATS_SUMMARY_CHUNKS_H

#include "formats/summary/planes.h"

/* How many of `count` values go into a chunk. The last one is then nearly full. */
size_t rf_chunk_length(size_t count);

/* All zeros is ready for use. */
typedef struct {
    rf_plane_deflater *deflater;
    rf_buffer shuffled;
} rf_chunk_encoder;

void rf_chunk_encoder_release(rf_chunk_encoder *encoder);

/*
 * Appends the encoded chunk of `count` values, each of 4 or 8 bytes. Appends nothing if all are
 * zero, which is what a chunk that was never written reads as.
 */
void rf_chunk_encode(rf_chunk_encoder *encoder, const void *values, size_t count,
                     size_t value_bytes, bool is_real, rf_buffer *out);

#endif
