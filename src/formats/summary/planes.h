/*
 * Deflates shuffled numbers, one byte plane at a time. Most planes are either noise or one byte
 * repeated, and a compressor would spend most of its time on those for nothing.
 */
#ifndef RF_FORMATS_SUMMARY_PLANES_H
#define RF_FORMATS_SUMMARY_PLANES_H

#include "io/deflate.h"

typedef struct rf_plane_deflater rf_plane_deflater;

rf_plane_deflater *rf_plane_deflater_create(void);
void rf_plane_deflater_destroy(rf_plane_deflater *deflater);

/* Appends one zlib stream of `data`, which is `plane_count` planes of equal length. */
void rf_planes_deflate(rf_plane_deflater *deflater, rf_span data, size_t plane_count,
                       bool may_be_noise, rf_buffer *out);

#endif
